//! Coding clients whose logs need a reader of their own.

mod codex_database;
mod codex_exec;
mod copilot;
mod gemini;
mod open_calls;
mod opencode;

use super::{Format, Sample, claude_code};

pub static FORMATS: &[&Format] = &[
    &codex_database::FORMAT,
    &opencode::FORMAT,
    &codex_exec::FORMAT,
    &copilot::FORMAT,
    &gemini::FORMAT,
    &claude_code::DEBUG,
];

/// The input layer starts the rows of a database with a line that names its client.
fn is_database_of(client: &str, sample: &Sample) -> bool {
    sample.objects.first().is_some_and(|first| first.get("database_of").is(client))
}
