//! A server's standard error: its last words for a fault, and stretches of it to show beside calls.

use std::time::Duration;

use crate::model::{Diagnostic, Text, Time};

/// Lines this close together belong together.
pub const BURST: Duration = Duration::from_secs(1);
/// Standard output and error are two pipes, so what comes through one can overtake the other.
pub const PIPE_LAG: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Stderr {
    /// All since the server last answered.
    recent: Excerpt<{ 4 << 10 }, { 8 << 10 }>,
    /// When it was last written to, if it came through a pipe of its own.
    pub piped_at: Option<Time>,
    /// The stretch that has not been reported yet.
    stretch: Option<(Diagnostic, Excerpt<{ 64 << 10 }, { 64 << 10 }>)>,
}

impl Stderr {
    pub fn push(&mut self, line: &str) {
        self.recent.push(line);
        if let Some((_, lines)) = &mut self.stretch {
            lines.push(line);
        }
    }

    /// Whether a line written at `time` is part of the current stretch.
    pub fn continues(&self, time: Time) -> bool {
        self.stretch.as_ref().is_some_and(|(start, _)| time.since(start.time) <= BURST)
    }

    pub fn begin_stretch(&mut self, diagnostic: Diagnostic) {
        self.stretch = Some((diagnostic, Excerpt::default()));
    }

    #[inline]
    pub fn take_stretch(&mut self) -> Option<Diagnostic> {
        let (diagnostic, lines) = self.stretch.take()?;
        Some(Diagnostic { text: lines.text()?, ..diagnostic })
    }

    /// The server has answered, so what it wrote before says nothing of a later death.
    #[inline]
    pub fn forget_before(&mut self, answered: Option<Time>) {
        if self.piped_at.zip(answered).is_none_or(|(written, then)| then.since(written) > PIPE_LAG)
        {
            self.recent.clear();
        }
    }

    pub fn last_words(&self) -> Option<Text> {
        self.recent.text()
    }
}

/// The start and the end of some text. It is cut only between lines or words, so no secret is cut
/// in two and thereby hidden from the mask.
#[derive(Default)]
struct Excerpt<const START: usize, const END: usize> {
    start: String,
    end: String,
    has_gap: bool,
}

impl<const START: usize, const END: usize> Excerpt<START, END> {
    fn clear(&mut self) {
        self.start.clear();
        self.end.clear();
        self.has_gap = false;
    }

    fn push(&mut self, line: &str) {
        let is_start = self.end.is_empty() && self.start.len() + line.len() < START;
        let part = if is_start { &mut self.start } else { &mut self.end };
        if line.len() > END {
            let words = &line[..line.floor_char_boundary(END)];
            part.extend([words.rsplit_once(' ').map_or("", |(whole, _)| whole), " …\n"]);
        } else {
            part.extend([line, "\n"]);
        }
        if self.end.len() > 4 * END {
            self.end.drain(..self.cut());
            self.has_gap = true;
        }
    }

    fn cut(&self) -> usize {
        let excess = self.end.len().saturating_sub(END);
        memchr::memrchr(b'\n', &self.end.as_bytes()[..excess]).map_or(0, |at| at + 1)
    }

    fn text(&self) -> Option<Text> {
        let gap = if self.has_gap || self.cut() > 0 { "[… lines left out …]\n" } else { "" };
        let text = [&self.start, gap, &self.end[self.cut()..]].concat();
        Some(text.trim_matches('\n')).filter(|text| !text.trim().is_empty()).map(Text::from)
    }
}
