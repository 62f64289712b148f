//! One module for each kind of log: lines in, records out. It knows no command.

mod agent_inspect;
mod backlog;
mod claude_code;
mod claude_desktop;
mod codex;
mod dbwizard;
mod deferred;
mod detect;
mod jsonrpc;
mod lane;
pub mod marcus;
pub mod native;
mod python;
mod reader;
pub mod rpc;
mod structlog;
mod vscode;

pub use detect::{Detected, Sample, detect};
pub use lane::Lane;
pub use reader::Source;

/// Every format. The first to recognise a source reads it, and sources that are read together are
/// read in this order.
pub static FORMATS: &[&Format] = &[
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
    &dbwizard::LOG,
    &structlog::FORMAT,
    &marcus::PYTHON_LOG,
    &jsonrpc::CAPTURE,
    &python::SERVER,
];

#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    pub recognises: fn(&Sample) -> bool,
    /// Starts a reader for sources of the given formats.
    pub open: fn(&[&'static Format]) -> Box<dyn Lane>,
    /// Its records are JSON, and so may have been indented over many lines.
    pub json: bool,
    /// Its lines also turn up inside other logs, so a few of them prove nothing.
    pub embeds: bool,
    /// Without calls it is read only for questions that need diagnostics.
    pub holds_calls: bool,
    /// What its old files hold cannot change the answer about a later period.
    pub ages: bool,
    pub company: Company,
    /// Marks that a source shares with one that holds all of its records, and more.
    pub twin_marks: Option<fn(&Sample) -> Vec<u64>>,
    /// It is passed over when a source of this format has one of its marks.
    pub part_of: Option<&'static str>,
    /// The MCP client that writes it.
    pub client: Option<&'static str>,
    /// Shown when some of its calls have a blind spot: why, and how to see more.
    pub caveat: Option<&'static str>,
}

/// Whether a source must be read by the same reader as others that may hold the same calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Company {
    Alone,
    /// With the files rotated from the same log, since a call can begin in one and end in the next.
    Rotations,
    Always(&'static str),
    /// Only if a source that is always in this group is present.
    Joins(&'static str),
}

impl Format {
    const fn new<R: reader::Reader>(name: &'static str, recognises: fn(&Sample) -> bool) -> Self {
        Self {
            name,
            recognises,
            open: lane::open::<R>,
            json: true,
            embeds: false,
            holds_calls: true,
            ages: true,
            company: Company::Alone,
            twin_marks: None,
            part_of: None,
            client: None,
            caveat: None,
        }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().copied().find(|format| format.name == name)
    }

    pub fn rank(&self) -> Option<usize> {
        FORMATS.iter().position(|format| self.is(format))
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
