//! A Marcus Diagnostic Report: why an agent was given no task.

use serde::{Deserialize, Serialize};

use super::{Location, Name, Redact, Text, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Report {
    pub time: Time,
    /// The stamp named no zone, so `time` is only as right as the zone assumed.
    #[serde(skip)]
    pub zoneless: bool,
    #[serde(skip_deserializing)]
    pub location: Location,
    pub tasks: TaskCounts,
    pub issues: Vec<Issue>,
    pub blocked_tasks: Vec<BlockedTask>,
    pub recommendations: Vec<Text>,
    /// The report as logged, when that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Redact!)]
pub struct TaskCounts {
    pub total: Option<u32>,
    pub available: Option<u32>,
    pub blocked: Option<u32>,
    pub todo: Option<u32>,
    pub in_progress: Option<u32>,
    pub completed: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Issue {
    pub severity: Name,
    pub title: Name,
    pub description: Text,
    pub affected_tasks: Option<u32>,
    pub advice: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct BlockedTask {
    pub task: Text,
    pub blocked_by: Text,
}
