//! Lists of calls: the failures, or all of them, by time or by duration.

use serde::Serialize;

use super::{Analysis, keep_last};
use crate::model::{Call, Context, Needs, Record, Redact, Selection};

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct List<T> {
    /// How many there are, including those that a limit left out of `rows`.
    pub total: u64,
    pub rows: Vec<T>,
}

impl<T> List<T> {
    /// The last `limit` of `rows`.
    pub fn newest(mut rows: Vec<T>, limit: Option<usize>) -> Self {
        Self { total: keep_last(&mut rows, limit), rows }
    }

    /// The first `limit` of `rows`.
    pub fn top(mut rows: Vec<T>, limit: Option<usize>) -> Self {
        let total = rows.len() as u64;
        rows.truncate(limit.unwrap_or(usize::MAX));
        Self { total, rows }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Which {
    Failures,
    All,
    /// Those with a duration, the slowest first.
    Slowest,
}

#[derive(Clone)]
pub struct Calls {
    which: Which,
    edits: bool,
    limit: Option<usize>,
    total: u64,
    kept: Vec<Call>,
}

impl Calls {
    pub fn new(which: Which, edits: bool, limit: Option<usize>) -> Self {
        Self { which, edits, limit, total: 0, kept: Vec::new() }
    }

    fn prune(&mut self) {
        let by_duration = self.which == Which::Slowest;
        self.kept.sort_by_cached_key(|call| (call.duration.filter(|_| by_duration), call.order()));
        keep_last(&mut self.kept, self.limit);
    }

    pub fn finish(mut self) -> List<Call> {
        self.prune();
        if self.which == Which::Slowest {
            self.kept.reverse();
        }
        List { total: self.total, rows: self.kept }
    }
}

impl Analysis for Calls {
    fn needs(&self) -> Needs {
        let context = if self.which == Which::Failures { Context::Failures } else { Context::All };
        Needs { context, edits: self.edits, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        let (Record::Call(call), Selection::Selected) = (record, selection) else { return };
        if self.which == Which::All
            || if self.which == Which::Failures { call.failed() } else { call.duration.is_some() }
        {
            self.total += 1;
            self.kept.push(call.clone());
            if self.limit.is_some_and(|limit| self.kept.len() / 4 > limit.max(64)) {
                self.prune();
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.total += other.total;
        self.kept.extend(other.kept);
    }
}
