//! Errors above a stack of `at` lines, as Node, Deno, Bun, Java and .NET print them.

use super::{
    StatedError,
    lines::{Line, sentence},
    pattern,
};

/// How many lines of its message can stand between an error and its stack.
const LONGEST_MESSAGE: usize = 40;

pub fn error(lines: &[Line]) -> Option<StatedError> {
    of_last_stack(lines).or_else(|| thrown(lines))
}

/// Node prints whatever was thrown under the source that threw it, be it an error or not.
fn thrown(lines: &[Line]) -> Option<StatedError> {
    let is_nodes = pattern!(r"^Node\.js v[0-9]|--trace-uncaught");
    let end = lines.iter().position(|line| is_nodes.is_match(line.words()))?;
    let at = 1 + lines[..end].iter().rposition(|line| line.words().chars().all(|c| c == '^'))?;
    let error = StatedError::new(sentence(lines, at), &lines[at]);
    (at < end).then(|| StatedError { frame: source_above(&lines[..at]), ..error })
}

fn of_last_stack(lines: &[Line]) -> Option<StatedError> {
    let mut error: Option<StatedError> = None;
    // The innermost error that it names as its cause.
    let mut root = None;
    let (mut stack_end, mut is_its_stack) = (0, false);
    for (at, line) in lines.iter().enumerate() {
        let words = line.words();
        if let Some(cause) = cause(words).filter(|_| error.is_some()) {
            (root, stack_end) = (Some(cause), at + 1);
        } else if is_frame(line) {
            let above = stack_end.max(at.saturating_sub(LONGEST_MESSAGE))..at;
            // An indented error is a field in the dump of the one before.
            let is_head = |&at: &usize| {
                is_error(lines[at].words())
                    && cause(lines[at].words()).is_none()
                    && (error.is_none() || !lines[at].is_indented())
            };
            if let Some(head) = above.clone().rfind(is_head) {
                let frame = source_above(&lines[above.start..head]);
                let text = without_lead(&sentence(lines, head));
                error = Some(StatedError { frame, ..StatedError::new(text, &lines[head]) });
                root = lines[head..at].iter().rev().find_map(|line| cause(line.words()));
                is_its_stack = true;
            } else if lines[above].iter().any(|line| line.words().contains("Warning: ")) {
                is_its_stack = false;
            }
            if let Some(error) = error.as_mut().filter(|it| is_its_stack && it.frame.is_none()) {
                error.frame = own_frame(words);
            }
            stack_end = at + 1;
        }
    }
    Some(root.into_iter().fold(error?, StatedError::caused_by))
}

/// Some clients take the indentation off each line.
fn is_frame(line: &Line) -> bool {
    line.words().starts_with("at ") && (line.is_indented() || line.text.contains([':', '(']))
}

fn is_error(words: &str) -> bool {
    pattern!(r"(?:Error|Exception|^error)(?: \[\w+\])?(?: \([^)]*\))?(?::|$)").is_match(words)
        && !words.starts_with("throw ")
        && !words.starts_with("npm ")
}

fn cause(words: &str) -> Option<&str> {
    let found =
        pattern!(r"^(?:Caused by:|--->|\[cause\]:|cause:) (\S.*?)(?: \{)?$").captures(words)?;
    Some(found.get(1)?.as_str()).filter(|cause| is_error(cause))
}

fn without_lead(text: &str) -> String {
    pattern!(r#"^(?:Exception in thread "[^"]*"|Unhandled [eE]xception[.:]|error: Uncaught(?: \(in promise\))?) "#)
        .replace(text, "")
        .into()
}

/// Node quotes the source above an uncaught error. For a syntax error no frame names that file.
fn source_above(lines: &[Line]) -> Option<String> {
    let [.., place, _, carets] = lines else { return None };
    let place = place.words().trim_start_matches("file://");
    let is_place = pattern!(r"^(?:/|[A-Za-z]:\\).*:[0-9]+$").is_match(place);
    (is_place && carets.words().starts_with('^') && !is_library(place)).then(|| place.into())
}

fn own_frame(words: &str) -> Option<String> {
    let dotnet = pattern!(r"\) in (.+):line ([0-9]+)$");
    let java = pattern!(r"\((\w+\.(?:java|kt|scala)):([0-9]+)\)");
    let node = pattern!(r"^at (?:[^(]*\(|async )?(?:file://)?(.+?):([0-9]+):[0-9]+\)?(?: \{)?$");
    let found = [dotnet, java, node].into_iter().find_map(|shape| shape.captures(words))?;
    let (_, [file, number]) = found.extract();
    (!is_library(words)).then(|| format!("{file}:{number}"))
}

fn is_library(frame: &str) -> bool {
    pattern!(
        r"node_modules|[( ](?:node:|internal/|ext:|bun:|native:|https?://|[a-z_]+\.js:)",
        r"|^at (?:javax?|jdk|sun|jakarta|kotlinx?|scala|reactor|System|Microsoft|ModelContextProtocol)\.",
        r"|^at (?:org\.(?:springframework|apache)|io\.(?:modelcontextprotocol|netty|quarkus)|com\.fasterxml)\.",
    )
    .is_match(frame)
}
