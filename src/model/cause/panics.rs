//! The panics of Go and Rust.

use super::{StatedError, lines::Line, pattern};

/// The first, since a panic in one thread brings on others.
pub fn error(lines: &[Line]) -> Option<StatedError> {
    (0..lines.len()).find_map(|at| rust(&lines[at..]).or_else(|| go(&lines[at..])))
}

fn rust(lines: &[Line]) -> Option<StatedError> {
    let (first, rest) = lines.split_first()?;
    let panicked =
        pattern!(r"^thread '.*?'(?: \([0-9]+\))? panicked at (?:'(.*)', )?(.+:[0-9]+):[0-9]+:?$");
    let found = panicked.captures(first.words())?;
    // The message has had a line of its own since Rust 1.73.
    let message = found.get(1).map(|it| it.as_str()).or(rest.first().map(Line::words))?;
    let is_own = !pattern!(r"\.cargo[/\\]|^/rustc/|^library/").is_match(&found[2]);
    let frame = is_own.then(|| found[2].into());
    Some(StatedError { frame, ..StatedError::new(format!("panic: {message}"), first) })
}

fn go(lines: &[Line]) -> Option<StatedError> {
    let (first, rest) = lines.split_first()?;
    let has_stack = || rest.iter().any(|line| line.words().starts_with("goroutine "));
    let words = first.words();
    (words.starts_with("panic: ") || words.starts_with("fatal error: ") && has_stack()).then(|| {
        let is_library =
            pattern!(r"/pkg/mod/|@v[0-9]|/(?:go|golang|libexec|go-[0-9.]+)/src/[a-z]+/|^runtime/");
        let frames = rest.iter().filter_map(|line| pattern!(r"^.+\.go:[0-9]+").find(line.words()));
        let frame = frames.map(|it| it.as_str()).find(|frame| !is_library.is_match(frame));
        StatedError { frame: frame.map(String::from), ..StatedError::new(words, first) }
    })
}
