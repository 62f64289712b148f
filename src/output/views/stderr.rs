//! A traceback or a stretch of standard error, cut to the part that holds its cause.

use super::{clipped, plain};
use crate::{
    model::cause::{StatedError, writes},
    output::{
        document::{Document, Tone},
        words::{RenderOptions, counted},
    },
};

const SHOWN: usize = 8;
/// Above an error, Python and Node both quote the source in about this many lines.
const ABOVE: usize = 3;
const LONGEST_LINE: usize = 300;

/// The lines around the error, or else the last ones.
pub fn draw(text: &str, indent: usize, options: &RenderOptions, document: &mut Document) {
    let left_out = |count: usize, which: &str| {
        let words = format!("│ … {} (--full)", counted(count as u64, &format!("{which} line")));
        (count > 0).then(|| Tone::Faint.of(words))
    };
    let clip = |line: &&str| match line.char_indices().nth(LONGEST_LINE).filter(|_| !options.full) {
        Some((end, _)) => plain(format!("│ {}…", &line[..end])),
        None => plain(format!("│ {line}")),
    };
    let writes = writes(text);
    for write in &writes {
        let lines: Vec<_> = write.lines().collect();
        // Where several programs wrote, the first line says which.
        let (heading, lines) = lines.split_at(usize::from(writes.len() > 1).min(lines.len()));
        let shown = if options.full { lines.len() } else { lines.len().min(SHOWN) };
        let error =
            StatedError::find(write).map(|error| error.line.saturating_sub(ABOVE + heading.len()));
        let start = error.unwrap_or(usize::MAX).min(lines.len() - shown);
        let spans = (heading.iter().map(clip).chain(left_out(start, "earlier")))
            .chain(lines[start..start + shown].iter().map(clip))
            .chain(left_out(lines.len() - start - shown, "later"));
        document.verbatim(indent, spans);
    }
}

/// As [`draw`], with the error first if the text is too long to take in at a glance.
pub fn draw_with_error(
    text: &str,
    indent: usize,
    options: &RenderOptions,
    document: &mut Document,
) {
    if let Some(error) = StatedError::find(text).filter(|_| text.lines().count() > SHOWN) {
        let frame = error.frame.map(|frame| Tone::Faint.of(format!("at {frame}")));
        document.line(indent, [plain(clipped(&error.text, options))].into_iter().chain(frame));
    }
    draw(text, indent, options, document);
}
