//! Records in, plain results out. Nothing here prints or reads a clock.

pub mod activity;
pub mod answer;
pub mod calls;
pub mod compare;
pub mod correlate;
pub mod errors;
pub mod excerpt;
mod groups;
pub mod health;
pub mod incidents;
mod latency;
pub mod metrics;
pub mod overview;
pub mod runs;
pub mod servers;
pub mod show;
pub mod summary;
pub mod tally;
pub mod tasks;
pub mod timeline;
pub mod unseen;
pub mod wording;

use crate::model::{Needs, Record, Selection};

/// A fold over records. The result must not depend on how they were shared out or ordered.
pub trait Analysis: Clone + Send {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    fn add(&mut self, record: &Record, selection: Selection);

    fn merge(&mut self, other: Self);
}

/// Two analyses in one pass.
impl<A: Analysis, B: Analysis> Analysis for (A, B) {
    fn needs(&self) -> Needs {
        self.0.needs().and(self.1.needs())
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        self.0.add(record, selection);
        self.1.add(record, selection);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
        self.1.merge(other.1);
    }
}

/// Reads every line and keeps nothing, for the account of the sources alone.
#[derive(Clone)]
pub struct LineCheck;

impl Analysis for LineCheck {
    fn needs(&self) -> Needs {
        Needs { every_line: true, diagnostics: true, runs: true, ..Needs::default() }
    }

    fn add(&mut self, _: &Record, _: Selection) {}

    fn merge(&mut self, _: Self) {}
}

/// Keeps the last `limit` of `items`, and returns how many there were.
fn keep_last<T>(items: &mut Vec<T>, limit: Option<usize>) -> u64 {
    let total = items.len();
    items.drain(..total.saturating_sub(limit.unwrap_or(total)));
    total as u64
}
