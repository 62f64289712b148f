//! Everything that a format can produce, and how much of it a question needs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Call, Diagnostic, Fault, Location, Mask, Name, Outcome, Process, Redact, Redactable, Report,
    Run, ServerEvent, State, TaskEvent, Text, Time, Unlogged,
};

/// The `mcplog` key of each stored record. Every later release must go on reading this one.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[expect(
    clippy::large_enum_variant,
    reason = "nearly every record is a call, and is built in place"
)]
pub enum Record {
    Call(Call),
    /// A request that was declined, denied by policy, or named no available tool.
    NeverRan(Box<Call>),
    /// Shared, since an analysis that keeps one would otherwise copy its many parts.
    Report(Arc<Report>),
    Fault(Box<Fault>),
    Server(ServerEvent),
    Diagnostic(Box<Diagnostic>),
    Agent(Box<AgentEvent>),
    Run(Box<Run>),
    Task(Box<TaskEvent>),
    Unlogged(Unlogged),
    #[serde(skip)]
    Process(Box<Process>),
}

impl From<Call> for Record {
    #[inline]
    fn from(call: Call) -> Self {
        match call.outcome {
            Outcome::NeverRan => Self::NeverRan(Box::new(call)),
            _ => Self::Call(call),
        }
    }
}

impl Record {
    /// What the record shows of a server's life: its name, and the state that it was in.
    pub fn server_state(&self) -> Option<(Option<&str>, State)> {
        match self {
            Self::Call(call) => call.was_answered().then_some((call.server.as_deref(), State::Up)),
            Self::Server(event) => Some((event.server.as_deref(), event.phase.state())),
            Self::Fault(fault) => Some((fault.server.as_deref(), fault.kind.state()?)),
            _ => None,
        }
    }

    /// The client that it belongs to, or the proxy that logged it.
    pub fn client(&self) -> Option<&'static str> {
        match self {
            Self::Call(call) => call.client,
            other => other.place().1.origin.client,
        }
    }

    #[inline]
    pub fn place(&self) -> (Option<Time>, &Location) {
        match self {
            Self::Call(call) => (call.time, &call.location),
            Self::NeverRan(request) => (request.time, &request.location),
            Self::Report(report) => (Some(report.time), &report.location),
            Self::Fault(fault) => (fault.time, &fault.location),
            Self::Server(event) => (event.time, &event.location),
            Self::Diagnostic(diagnostic) => (Some(diagnostic.time), &diagnostic.location),
            Self::Agent(event) => (Some(event.time), &event.location),
            Self::Run(run) => (run.start, &run.location),
            Self::Task(event) => (event.time, &event.location),
            Self::Unlogged(unlogged) => (unlogged.time, &unlogged.location),
            Self::Process(process) => (None, &process.location),
        }
    }
}

impl Redactable for Record {
    fn redact(&mut self, mask: &dyn Mask) {
        match self {
            Self::Call(call) => call.redact(mask),
            Self::NeverRan(request) => request.redact(mask),
            Self::Report(report) => report.redact(mask),
            Self::Fault(fault) => fault.redact(mask),
            Self::Server(event) => event.redact(mask),
            Self::Diagnostic(diagnostic) => diagnostic.redact(mask),
            Self::Agent(event) => event.redact(mask),
            Self::Run(run) => run.redact(mask),
            Self::Task(event) => event.redact(mask),
            Self::Unlogged(unlogged) => unlogged.redact(mask),
            Self::Process(_) => {}
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Redact!)]
#[serde(rename_all = "kebab-case")]
pub enum AgentNews {
    Registered,
    Assigned,
}

/// A Marcus agent registered or was handed a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct AgentEvent {
    pub time: Time,
    pub agent: Name,
    pub news: AgentNews,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Name>,
    /// The agent's role and skills, or the task's name.
    pub description: Text,
    #[serde(skip_deserializing)]
    pub location: Location,
}

/// For which calls the agent, session, resource, id and argument names are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Context {
    #[default]
    None,
    Failures,
    All,
}

/// Readers leave out whatever is not asked for here, and whole files where they can.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    pub context: Context,
    /// Argument values.
    pub values: bool,
    pub edits: bool,
    /// Reports, diagnostics and agent events.
    pub diagnostics: bool,
    pub report_text: bool,
    pub runs: bool,
    pub tasks: bool,
    /// Check lines for damage even if they cannot hold a record.
    pub every_line: bool,
    /// What it takes to match calls with those of other logs.
    pub clues: bool,
}

impl Needs {
    pub fn and(self, other: Self) -> Self {
        Self {
            context: self.context.max(other.context),
            values: self.values || other.values,
            edits: self.edits || other.edits,
            diagnostics: self.diagnostics || other.diagnostics,
            report_text: self.report_text || other.report_text,
            runs: self.runs || other.runs,
            tasks: self.tasks || other.tasks,
            every_line: self.every_line || other.every_line,
            clues: self.clues || other.clues,
        }
    }

    #[inline]
    pub fn context_of(self, failed: bool) -> bool {
        self.context >= if failed { Context::Failures } else { Context::All }
    }
}
