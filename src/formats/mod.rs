//! One module for each kind of log: lines in, records out. It knows no command.

mod agent_inspect;
mod backlog;
mod claude_code;
mod claude_desktop;
mod clients;
mod codex;
mod dbwizard;
mod deferred;
mod defined;
mod detect;
mod format;
mod jsonrpc;
pub mod lifecycle;
mod log;
mod marcus;
mod native;
mod otel;
pub mod payload;
mod python;
pub mod reader;
mod recording;
pub mod rpc;
mod stderr;
mod structlog;
pub mod verdict;
mod vscode;

use defined::builtin;
pub use defined::{Mistake, Suggestion, define, inferred, suggest};
pub use detect::{Detected, Sample, detect};
pub use format::{Format, Grouping, Matching, Spelling, Vantage};
pub use log::{Log, Sink, Turn};
pub use marcus::TASK_SERVER;
pub use reader::Source;

static FORMATS: &[&Format] = &[
    &native::EVIDENCE,
    &native::RECORDER,
    &marcus::AUDIT,
    &marcus::DECISIONS,
    &marcus::CONVERSATION,
    &marcus::EVENTS,
    &backlog::FORMAT,
    &agent_inspect::FORMAT,
    &claude_code::LOGS,
    &claude_code::TRANSCRIPT,
    &codex::FORMAT,
    &claude_desktop::PER_SERVER,
    &claude_desktop::COMBINED,
    &vscode::FORMAT,
    &jsonrpc::MCPSNOOP,
    &dbwizard::AUDIT,
    &dbwizard::PROXY,
    &dbwizard::LOG,
    &otel::FORMAT,
    &builtin::CONTEXTFORGE,
    &builtin::CURSOR,
    &builtin::ZED,
    &builtin::CODEX,
    &builtin::OPENCODE,
    &builtin::COPILOT,
    &builtin::GEMINI,
    &builtin::DOCKER_GATEWAY,
    &builtin::MCP_REMOTE,
    &structlog::FORMAT,
    &marcus::PYTHON_LOG,
    &jsonrpc::CAPTURE,
    &python::SERVER,
];

/// Every format but those inferred. The first to recognise a source reads it.
pub fn all() -> impl Iterator<Item = &'static Format> + Clone {
    defined::own().into_iter().chain(built_in())
}

fn built_in() -> impl Iterator<Item = &'static Format> + Clone {
    clients::FORMATS.iter().chain(FORMATS).copied()
}

pub fn named(name: &str) -> Option<&'static Format> {
    all().chain(inferred()).find(|format| format.name == name)
}

/// Whether a name under `client` is that of a proxy, which stands for any of the real clients.
pub fn is_proxy(client: &str) -> bool {
    let is_it = |format: &&Format| format.client == Some(client);
    all().find(is_it).is_some_and(|it| it.matching.vantage == Vantage::Proxy)
}
