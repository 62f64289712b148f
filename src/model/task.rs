//! What happens to the tasks that agents are handed.

use serde::{Deserialize, Serialize};

use super::{Location, Mask, Name, Redact, Redactable, Text, Time};

/// The tool with which a Marcus agent asks for work.
pub const TASK_REQUEST: &str = "request_next_task";

/// Several lines can tell of one event, and each gives a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct TaskEvent {
    pub time: Option<Time>,
    pub server: Name,
    /// A line names a task by its id, by its name, or by both.
    pub task: Option<Name>,
    pub name: Option<Text>,
    pub agent: Option<Name>,
    pub news: TaskNews,
    #[serde(skip_deserializing)]
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskNews {
    /// It exists, or has this name from now on.
    Named,
    /// It cannot start before the tasks with these ids are done.
    WaitsOn(Vec<Name>),
    HandedOut,
    /// Someone took it without asking for work.
    Started,
    Progress {
        percent: Option<u32>,
        message: Option<Text>,
    },
    Blocked(Option<Text>),
    LeaseLost,
    Reopened,
    Done,
    Deleted,
    /// Of no one task: an agent asked for work and got none.
    ToldToWait,
    /// Of no one task: the server said again that all are blocked, and no notice may have followed.
    Gridlocked(Text),
    /// Of no one task: so many are not done.
    Remaining(u32),
}

impl Redactable for TaskNews {
    fn redact(&mut self, mask: &dyn Mask) {
        match self {
            Self::WaitsOn(ids) => ids.redact(mask),
            Self::Progress { message: text, .. } | Self::Blocked(text) => text.redact(mask),
            Self::Gridlocked(text) => text.redact(mask),
            _ => {}
        }
    }
}

impl TaskEvent {
    pub fn new(news: TaskNews, server: Name, time: Option<Time>, location: Location) -> Self {
        Self { time, server, task: None, name: None, agent: None, news, location }
    }

    pub fn order(&self) -> (Option<Time>, (usize, u64)) {
        (self.time, self.location.order())
    }
}
