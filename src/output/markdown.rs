//! Renders a document as GitHub-flavoured Markdown in which log text stays text.

use super::{
    document::{Block, Document, Fit, Span, Table, Tone},
    terminal::printable,
};

pub fn render(document: &Document, headers: bool) -> String {
    let blocks = document.0.iter().filter_map(|(_, block)| match block {
        Block::Gap => None,
        Block::Paragraph(spans) => Some(spans.iter().map(inline).collect::<Vec<_>>().join(" · ")),
        Block::Command(span) => Some(fenced(std::slice::from_ref(span))),
        Block::Verdict(span, figures) => {
            Some(fenced(&[span.tone.of(format!("{} | {figures}", span.text))]))
        }
        Block::Verbatim(lines) => Some(fenced(lines)),
        Block::Table(table) => Some(grid(table, headers)),
    });
    blocks.collect::<Vec<_>>().join("\n\n") + "\n"
}

fn inline(span: &Span) -> String {
    let text: Vec<char> = printable(span.text.trim(), &[]).chars().collect();
    let digits = text.iter().take_while(|c| c.is_ascii_digit()).count();
    let is_word =
        |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in text.iter().enumerate() {
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => true,
            '_' => !(is_word(at.checked_sub(1)) && is_word(Some(at + 1))),
            '#' | '-' | '+' | '=' => at == 0 && !is_word(Some(1)) && text.len() > 1,
            '.' | ')' => at == digits && at > 0 && !is_word(Some(at + 1)),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    if span.tone == Tone::Strong && !escaped.is_empty() {
        format!("**{escaped}**")
    } else {
        escaped
    }
}

fn fenced(lines: &[Span]) -> String {
    let text =
        lines.iter().map(|line| printable(&line.text, &['\t'])).collect::<Vec<_>>().join("\n");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

fn grid(table: &Table, headers: bool) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule =
        |fit: Fit| if matches!(fit, Fit::Number | Fit::OptionalNumber(_)) { "--:" } else { "---" };
    let header = [
        row(table.columns.iter().map(|(title, _)| title.to_string()).collect()),
        row(table.columns.iter().map(|(_, fit)| rule(*fit).to_string()).collect()),
    ];
    let rows = table.rows.iter().map(|spans| row(spans.iter().map(inline).collect()));
    header.into_iter().filter(|_| headers).chain(rows).collect::<Vec<_>>().join("\n")
}
