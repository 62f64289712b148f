//! A result together with what was read for it.

use serde::Serialize;

use super::{calls::List, overview::Overview};
use crate::model::{Coverage, Redact, SourceReport};

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct Answer<T> {
    #[serde(flatten)]
    pub result: T,
    pub notes: Vec<String>,
    pub read: Coverage,
}

impl<T> Answer<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { result: change(self.result), notes: self.notes, read: self.read }
    }
}

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct Sources {
    #[serde(flatten)]
    pub list: List<SourceReport>,
    /// Where mcplog looked, if no path was named.
    pub looked_in: Vec<LookedIn>,
}

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct LookedIn {
    pub writer: &'static str,
    pub path: String,
    pub exists: bool,
}

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct Page {
    #[serde(flatten)]
    pub overview: Overview,
    pub sources: List<SourceReport>,
}
