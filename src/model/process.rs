//! What a server's log shows of it as a whole when its lines have no stamps and name no calls.

use serde::{Deserialize, Serialize};

use super::{Location, Name, Record, Redact, Time};

/// Only the server's other logs can place this in time, so it goes no further than `reconcile`.
#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    pub server: Name,
    /// When it was started, if the file's name says.
    pub launch: Option<Time>,
    /// At some moments, how many tool requests had come before the one then being served.
    pub earlier_requests: Vec<(Time, u64)>,
    pub requests: u64,
    /// The stop or failed start with which the log ends, with the last time that stands above it.
    pub ending: Option<Record>,
    pub location: Location,
}

/// Tool requests that a server received, but whose calls no log describes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Unlogged {
    /// They had come by then.
    pub time: Option<Time>,
    pub server: Name,
    pub count: u64,
    #[serde(skip_deserializing)]
    pub location: Location,
}
