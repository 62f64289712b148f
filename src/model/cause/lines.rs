//! Standard error as the lines that its program wrote, without colours, margins or wrapping.

use super::{Unwrap, pattern};

const NEARBY: &str = "[written nearby by ";

pub struct Line {
    pub text: String,
    /// Of the first row that it stood on.
    pub number: usize,
}

impl Line {
    pub fn words(&self) -> &str {
        self.text.trim()
    }

    pub fn is_indented(&self) -> bool {
        self.text.starts_with([' ', '\t'])
    }
}

/// Heads lines that a client logged under a command's name, and not a server's.
pub fn nearby_heading(command: &str) -> String {
    format!("{NEARBY}{command}]")
}

/// The text cut before each such heading.
pub fn writes(stderr: &str) -> Vec<&str> {
    let heading = format!("\n{NEARBY}");
    let ends = stderr.match_indices(&heading).map(|(at, _)| at + 1).chain([stderr.len()]);
    let mut start = 0;
    ends.map(|end| &stderr[std::mem::replace(&mut start, end)..end]).collect()
}

/// The lines that are not blank. `None` if several programs wrote them.
pub fn of_one_program(stderr: &str) -> Option<Vec<Line>> {
    (writes(stderr).len() == 1).then_some(())?;
    let (mut lines, mut rich, mut is_key) = (Vec::<Line>::new(), Rich::default(), false);
    for (number, row) in stderr.lines().enumerate() {
        let row = pattern!(r"\x1b\[[0-9;]*[A-Za-z]|^(?:\[[0-9]+\] )+").replace_all(row, "");
        // Only its first line shows a private key for what it is.
        let was_key = is_key;
        is_key = (is_key || row.contains("-----BEGIN ")) && !row.contains("-----END ");
        if was_key || row.starts_with(NEARBY) || row.starts_with("[… ") {
            continue;
        }
        match (rich.read(&row), lines.last_mut()) {
            ((_, text), _) if text.trim().is_empty() => {}
            (("\n", text), _) | ((_, text), None) => lines.push(Line { text: text.into(), number }),
            ((separator, text), Some(last)) => last.text.extend([separator, text]),
        }
    }
    Some(lines)
}

/// Python's Rich sets text in a column or a box, and wraps it even inside words.
#[derive(Default)]
struct Rich {
    /// The margin and the width of the text at hand.
    column: Option<(usize, Unwrap)>,
    /// The last row was part of a box, and whether one word filled it.
    boxed: Option<bool>,
    /// The last box was a traceback, and not a banner.
    is_traceback: bool,
}

impl Rich {
    /// What joins the row to the one before, and its text.
    fn read<'a>(&mut self, row: &'a str) -> (&'static str, &'a str) {
        let head = pattern!(
            r"^(?:\[[0-9][^\]]{7,20}\] | {20})?(?:DEBUG {4}|INFO {5}|WARNING {2}|ERROR {4}|CRITICAL )"
        );
        let above = self.boxed.take();
        if let Some(margin) = head.find(row) {
            let (unwrap, text) = Unwrap::start(&row[margin.end()..]);
            self.column = Some((margin.end(), unwrap));
            return ("\n", row[..margin.end() + text.len()].trim_start());
        }
        let words = row.trim();
        if let Some(inside) = words.strip_prefix("│ ").and_then(|it| it.strip_suffix(" │")) {
            self.boxed = Some(!inside.contains(' '));
            return (if above == Some(true) { "" } else { "\n" }, inside.trim_end());
        } else if words.starts_with(['╭', '╰']) && words.ends_with(['╮', '╯']) {
            self.is_traceback =
                words.contains("Traceback") || self.is_traceback && words.starts_with('╰');
            // The exception under a traceback is wrapped to the box's width.
            let margin = row.len() - row.trim_start().len();
            self.column = self.is_traceback.then(|| (margin, Unwrap::start(words).0));
            self.boxed = Some(false);
            return ("\n", words);
        }
        let text = self.column.as_ref().and_then(|(margin, _)| row.split_at_checked(*margin));
        match (text.filter(|(margin, _)| margin.trim().is_empty()), &mut self.column) {
            (Some((margin, text)), Some((_, unwrap))) => {
                let begins_line = pattern!(
                    r"^(?:Traceback \(|The above exception|During handling",
                    r"|[\w.]*(?:Error|Exception|ExceptionGroup)(?::|$))",
                );
                let text = text.trim_end();
                let separator = unwrap.separator(text, begins_line.is_match(text));
                // With no margin, nothing else shows where Rich's text ends.
                self.column.take_if(|_| margin.is_empty() && above.is_none() && separator == "\n");
                (if above.is_some() { "\n" } else { separator }, text)
            }
            _ => {
                self.column.take_if(|_| !words.is_empty());
                ("\n", row.trim_end())
            }
        }
    }
}

/// The words of the line at `at`, with those of the next lines if it only introduces them.
pub fn sentence(lines: &[Line], at: usize) -> String {
    const LONGEST_DUMP: usize = 10;
    let first = lines[at].words();
    let more = match () {
        () if pattern!(r"[0-9] validation errors? for \S+$").is_match(first) => 2,
        () if first.ends_with(':') => 1,
        () if first.ends_with(['[', '{']) => LONGEST_DUMP,
        () => 0,
    };
    let is_stack = pattern!(r#"^(?:at \S|File "|Traceback \()"#);
    let is_part = |line: &&Line| {
        !is_stack.is_match(line.words()) && (more < LONGEST_DUMP || line.is_indented())
    };
    let rest = lines[at + 1..].iter().take(more).take_while(is_part).map(Line::words);
    // Pydantic goes on to quote all of its input.
    let rest = rest.map(|words| words.split_once(" [type=").map_or(words, |(words, _)| words));
    [first].into_iter().chain(rest).collect::<Vec<_>>().join(" ")
}
