//! Gathers what the verdict will rest on: the history for its incidents, and the figures of its window.

use std::{sync::Arc, time::Duration};

use super::{Thresholds, Window};
use crate::{
    analysis::{
        Analysis, correlate::was_told_to_wait, groups::Groups, incidents::History,
        latency::Latency, tally::spoils_rate,
    },
    model::{Call, FaultKind, Needs, Outcome, Record, Selection, Text, Time, UNKNOWN, kind},
};

/// A call can be logged while the logs are being read, and clocks differ a little.
const CLOCK_SLACK: Duration = Duration::from_secs(30);

/// How many calls or faults of some sort there were, and the latest.
#[derive(Clone, Default)]
pub(super) struct Sightings {
    pub count: u64,
    order: (Option<Time>, (usize, u64)),
    pub message: Option<Text>,
}

impl Sightings {
    fn add(&mut self, order: (Option<Time>, (usize, u64)), message: impl FnOnce() -> Option<Text>) {
        self.count += 1;
        if order >= self.order {
            (self.order, self.message) = (order, message());
        }
    }

    fn add_call(&mut self, call: &Call) {
        self.add(call.order(), || {
            call.error.clone().or_else(|| call.kind.as_deref().map(Text::from))
        });
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        if other.count > 0 && other.order >= self.order {
            (self.order, self.message) = (other.order, other.message);
        }
    }

    pub fn last(&self) -> Option<Time> {
        self.order.0
    }
}

#[derive(Clone, Default)]
pub(super) struct Tool {
    pub calls: u64,
    /// The calls that are in its rate, and the failures among them.
    pub rated: u64,
    pub failures: Sightings,
    /// Calls from logs that cannot show a rate, and the failures among them.
    pub unrated: u64,
    pub unrated_failures: Sightings,
    pub unknown: u64,
    pub ignored: u64,
    pub told_to_wait: u64,
    pub pool_exhausted: Sightings,
    pub latency: Latency,
}

impl Tool {
    fn merge(&mut self, other: Self) {
        self.calls += other.calls;
        self.rated += other.rated;
        self.failures.merge(other.failures);
        self.unrated += other.unrated;
        self.unrated_failures.merge(other.unrated_failures);
        self.ignored += other.ignored;
        self.told_to_wait += other.told_to_wait;
        self.unknown += other.unknown;
        self.pool_exhausted.merge(other.pool_exhausted);
        self.latency.merge(other.latency);
    }
}

#[derive(Clone)]
pub struct Watch {
    pub(super) window: Window,
    /// The window ends now, so nothing can have happened after it.
    is_live: bool,
    pub(super) thresholds: Arc<Thresholds>,
    pub(super) history: History,
    pub(super) tools: Groups<Tool>,
    /// By server.
    pub(super) disconnects: Groups<Sightings>,
    pub(super) future: Sightings,
    pub(super) last_call: Option<Time>,
    pub(super) unlogged: u64,
}

impl Watch {
    pub fn new(window: Window, is_live: bool, thresholds: Thresholds) -> Self {
        let (tools, disconnects, future, last_call, unlogged) = Default::default();
        let thresholds = Arc::new(thresholds);
        let history = History::new(Some(window.until), thresholds.clone());
        Self {
            window,
            is_live,
            thresholds,
            history,
            tools,
            disconnects,
            future,
            last_call,
            unlogged,
        }
    }

    #[inline]
    fn add_call(&mut self, call: &Call, selection: Selection) {
        if call.time < Some(self.window.until) {
            self.last_call = self.last_call.max(call.time);
        } else if self.is_live && call.time > Some(self.window.until + CLOCK_SLACK) {
            self.future.add(call.order(), || Some(call.location.to_string().into()));
        }
        if selection != Selection::Selected {
            return;
        }
        let Some(tool) = self.tools.entry([call.server_name(), call.tool_name()]) else { return };
        let verdict = self.thresholds.counts_as_failure(call);
        tool.calls += 1;
        tool.rated += u64::from(verdict.is_some());
        tool.unrated += u64::from(spoils_rate(call));
        tool.unknown += u64::from(call.outcome == Outcome::Unknown);
        call.duration.into_iter().for_each(|duration| tool.latency.add(duration));
        if self.thresholds.ignores(call) {
            tool.ignored += 1;
            tool.told_to_wait += u64::from(was_told_to_wait(call));
        } else if call.failed() {
            if verdict.is_some() { &mut tool.failures } else { &mut tool.unrated_failures }
                .add_call(call);
            if call.has_kind(kind::POOL_EXHAUSTED) {
                tool.pool_exhausted.add_call(call);
            }
        }
    }
}

impl Analysis for Watch {
    fn needs(&self) -> Needs {
        self.history.needs()
    }

    #[inline]
    fn add(&mut self, record: &Record, selection: Selection) {
        self.history.add(record, selection);
        match (record, selection) {
            (_, Selection::Rejected) => {}
            (Record::Call(call), _) => self.add_call(call, selection),
            (Record::Unlogged(unlogged), Selection::Selected) => self.unlogged += unlogged.count,
            (Record::Fault(fault), Selection::Selected) if fault.kind == FaultKind::Disconnect => {
                let seen = self.disconnects.entry([fault.server.as_deref().unwrap_or(UNKNOWN), ""]);
                seen.into_iter().for_each(|seen| seen.add(fault.order(), || Some(fault.reason())));
            }
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.history.merge(other.history);
        self.tools.merge(other.tools, Tool::merge);
        self.disconnects.merge(other.disconnects, Sightings::merge);
        self.future.merge(other.future);
        self.last_call = self.last_call.max(other.last_call);
        self.unlogged += other.unlogged;
    }
}
