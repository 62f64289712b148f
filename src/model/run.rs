//! One traced agent run: a tree of steps, and what was observed of its effects.

use serde::{Deserialize, Serialize};

use super::{Location, Millis, Name, Redact, Text, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Ok,
    Failed,
    #[default]
    Unfinished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Run {
    pub id: Name,
    pub name: Option<Name>,
    pub start: Option<Time>,
    #[serde(rename = "duration_ms")]
    pub duration: Option<Millis>,
    pub status: Status,
    pub error: Option<Text>,
    /// In order of start.
    pub steps: Vec<Step>,
    pub observations: Vec<Observation>,
    /// How many rows of the trace belong to it.
    pub events: u64,
    pub schemas: Vec<Name>,
    /// What was odd about the rows, such as a completion with no start.
    pub warnings: Vec<String>,
    #[serde(skip_deserializing)]
    pub location: Location,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Step {
    pub id: Name,
    pub parent: Option<Name>,
    pub name: Name,
    #[serde(rename = "type")]
    pub category: Name,
    pub status: Status,
    pub start: Option<Time>,
    #[serde(rename = "duration_ms")]
    pub duration: Option<Millis>,
    pub error: Option<Text>,
    pub tool: Option<Name>,
    pub server: Option<Name>,
    pub model: Option<Name>,
    pub tokens: Option<Tokens>,
    pub line: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub total: u64,
}

/// A check that the agent made of the world after acting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Observation {
    pub id: Name,
    pub parent: Option<Name>,
    pub name: Name,
    pub time: Option<Time>,
    pub failed: bool,
    pub expectation: Option<Text>,
    pub actual: Option<Text>,
}
