//! Finds the line of a server's standard error that states its error, by the shape that each
//! runtime gives one.
//!
//! The mask runs on what is found here. So lines are taken whole, and a secret keeps the name
//! that stands before it.

mod lines;
mod panics;
mod python;
mod stacks;
#[cfg(test)]
mod tests;
mod tools;
mod unwrap;

use lines::Line;
pub use lines::{nearby_heading, writes};
pub use unwrap::Unwrap;

/// A fixed pattern, compiled when it is first used.
macro_rules! pattern {
    ($($part:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!($($part),+)).expect("a fixed pattern")
        });
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// An error as a runtime or a tool stated it.
#[derive(Clone, Debug, PartialEq)]
pub struct StatedError {
    pub text: String,
    /// `FILE:LINE` of the innermost frame that is not a library's.
    pub frame: Option<String>,
    /// Where in the text it stands, counting lines from 0.
    pub line: usize,
    /// An MCP SDK caught it from a tool, so the server lived on.
    pub was_caught: bool,
}

impl StatedError {
    fn new(text: impl Into<String>, line: &Line) -> Self {
        Self { text: text.into(), frame: None, line: line.number, was_caught: false }
    }

    /// Adds the error that led to this one, unless this one quotes it.
    fn caused_by(mut self, root: &str) -> Self {
        let words = root.split_once(": ").map_or(root, |(_, words)| words);
        if !self.text.contains(words) {
            self.text = format!("{}; caused by {root}", self.text);
        }
        self
    }

    /// `None` if no shape fits, or if the text is that of several programs.
    pub fn find(stderr: &str) -> Option<Self> {
        let lines = lines::of_one_program(stderr)?;
        // A script goes on after a command fails, and a package manager quotes its builds' errors.
        let launcher = tools::shell(&lines).or_else(|| tools::uv(&lines));
        launcher.or_else(|| crash(&lines)).or_else(|| tools::any(&lines))
    }

    /// Whether it is what any program says once its client has hung up.
    pub fn is_aftermath(&self) -> bool {
        pattern!(
            "EPIPE|BrokenPipeError|KeyboardInterrupt|(?:Broken|Closed)ResourceError",
            "|I/O operation on closed file",
        )
        .is_match(&self.text)
    }
}

/// The last error that has a stack, unless the program went on to fail of something else.
fn crash(lines: &[Line]) -> Option<StatedError> {
    /// More lines than a runtime prints on its way out.
    const WENT_ON: usize = 4;
    let found = [python::error(lines), stacks::error(lines), panics::error(lines)];
    let error = found.into_iter().flatten().max_by_key(|error| error.line)?;
    let is_of_stack = |line: &Line| {
        line.number <= error.line || line.is_indented() || line.text.contains("ToolError: ")
    };
    let end = lines.iter().rposition(is_of_stack).unwrap_or(0);
    let skipped = if error.was_caught { 0 } else { WENT_ON };
    let later = lines.get(end + 1 + skipped..).and_then(tools::any);
    later.or(Some(error))
}

/// The last line that says anything, for where no error is stated.
pub fn last_words(stderr: &str) -> Option<String> {
    let lines = lines::of_one_program(stderr)?;
    let lines = &lines[..tools::usage(&lines).filter(|&at| at > 0).unwrap_or(lines.len())];
    let says_nothing = pattern!(r"^(?:\W*$|at \S|Node\.js v\d)");
    let at = lines.iter().rposition(|line| !says_nothing.is_match(line.words()))?;
    // It may be a value, which only the line above shows to be a secret.
    let above = at.checked_sub(1).map_or("", |above| lines[above].words());
    let is_value = above.ends_with([':', '=']) || lines[at].is_indented();
    let is_token = !lines[at].words().contains(' ') && !above.is_empty();
    (!is_value && !is_token).then(|| lines[at].words().into())
}
