//! Python's tracebacks: plain, chained, grouped, and as Rich draws them.

use super::{
    StatedError,
    lines::{Line, sentence},
    pattern,
};

struct Raised {
    error: StatedError,
    /// It only passes on another exception.
    is_wrapper: bool,
}

#[derive(Default)]
struct Frames {
    own: Option<String>,
    /// The innermost is in an MCP SDK.
    ends_in_sdk: bool,
    /// The outermost is the SDK's code that runs a tool, so the exception stopped there.
    was_caught: Option<bool>,
    /// How far the innermost is indented. Its source is indented further, and the exception less.
    indent: usize,
}

/// The exception of the last traceback.
pub fn error(lines: &[Line]) -> Option<StatedError> {
    let lines: Vec<_> = lines.iter().map(without_group_margin).collect();
    let (mut chain, mut frames) = (Vec::<Raised>::new(), None::<Frames>);
    let (mut is_linked, mut is_ignored, mut in_box) = (false, false, false);
    for (at, line) in lines.iter().enumerate() {
        let (words, indent) = (line.words(), line.text.len() - line.text.trim_start().len());
        if words.starts_with(['╭', '╰']) {
            in_box = words.starts_with('╭');
            frames.iter_mut().for_each(|frames| frames.indent = usize::MAX);
        } else if let Some((file, number)) = frame(words) {
            let frames = frames.get_or_insert_default();
            frames.ends_in_sdk = pattern!(r"-packages[/\\](?:fast)?mcp[/\\]").is_match(file);
            frames.indent = indent;
            let runs_tools = pattern!(r"-packages[/\\](?:fast)?mcp[/\\].*\btools[/\\]");
            frames.was_caught.get_or_insert_with(|| runs_tools.is_match(file));
            if !is_library(file) {
                frames.own = Some(format!("{file}:{number}"));
            }
        } else if is_link(words) {
            is_linked = true;
        } else if words.starts_with("Exception ignored ") {
            is_ignored = true;
        } else if !in_box
            && is_exception(words)
            && (is_linked || frames.is_some())
            && frames.as_ref().is_none_or(|it| indent <= it.indent)
        {
            let Frames { own, ends_in_sdk, was_caught, .. } = frames.take().unwrap_or_default();
            if std::mem::take(&mut is_ignored) {
                continue;
            } else if !std::mem::take(&mut is_linked) {
                chain.clear();
            }
            let wraps = pattern!(
                r"^[\w.]*(?:ExceptionGroup|ToolError|SystemExit|CancelledError|WouldBlock)\b"
            );
            let is_wrapper = wraps.is_match(words) || ends_in_sdk && !chain.is_empty();
            let was_caught = was_caught == Some(true) || words.contains("ToolError: ");
            let error = StatedError {
                frame: own,
                was_caught,
                ..StatedError::new(sentence(&lines, at), line)
            };
            chain.push(Raised { error, is_wrapper });
        }
    }
    telling(chain)
}

/// The last exception that says something of its own, with the first that led to it.
fn telling(mut chain: Vec<Raised>) -> Option<StatedError> {
    let own_frame = chain.iter().find_map(|raised| raised.error.frame.clone());
    let was_caught = chain.last()?.error.was_caught;
    if chain.iter().any(|raised| !raised.is_wrapper) {
        chain.retain(|raised| !raised.is_wrapper);
    }
    let mut error = chain.pop()?.error;
    (error.frame, error.was_caught) = (error.frame.or(own_frame), was_caught);
    Some(chain.iter().take(1).fold(error, |error, root| error.caused_by(&root.error.text)))
}

fn without_group_margin(line: &Line) -> Line {
    Line { text: pattern!(r"^ *[|+] ").replace(&line.text, "").into(), number: line.number }
}

fn frame(words: &str) -> Option<(&str, &str)> {
    let plain = pattern!(r#"^File "([^"]+)", line ([0-9]+)"#);
    let boxed = pattern!(r"^((?:[/~]|[A-Za-z]:\\).*\.py|\S+\.py):([0-9]+)(?: in(?: \S+)?)?$");
    let (_, [file, number]) = plain.captures(words).or_else(|| boxed.captures(words))?.extract();
    Some((file, number))
}

fn is_library(file: &str) -> bool {
    pattern!(
        r"^<|(?:site|dist)-packages|[/\\]lib(?:64)?[/\\]python[0-9]|[/\\]Lib[/\\]",
        r"|[/\\]bin[/\\][^/\\.]+$|\.exe[/\\]__main__",
    )
    .is_match(file)
}

/// Whether the next exception belongs with the one before.
fn is_link(words: &str) -> bool {
    pattern!(r"^(?:The above exception was|During handling of the|(?:\+-)?\+-{4,} [0-9]+ -)")
        .is_match(words)
}

fn is_exception(words: &str) -> bool {
    pattern!(r"^(?:[\w<>]+\.)*(?:_?[A-Z]\w*|[a-z]*error|timeout)(?::(?: |$)|$)").is_match(words)
}
