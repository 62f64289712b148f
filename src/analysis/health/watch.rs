//! Gathers what the verdict will rest on.

use std::{sync::Arc, time::Duration};

use super::{Thresholds, Window};
use crate::{
    analysis::{
        Analysis, correlate::was_told_to_wait, groups::Groups, latency::Latency, servers::Servers,
        tally::spoils_rate,
    },
    model::{
        Call, Name, Needs, Outcome, Record, Report, Selection, TASK_REQUEST, Text, Time, Zone, kind,
    },
    reconcile::zone::{ZoneShift, unkeyed},
};

/// A server that failed to start stays broken, though nothing more is logged. After a day it is
/// more likely to have been removed.
pub(super) const SERVER_MEMORY: Duration = Duration::from_secs(24 * 3600);

/// How many calls of some sort there were, and the latest.
#[derive(Clone, Default)]
pub(super) struct Sightings {
    pub count: u64,
    order: (Option<Time>, (usize, u64)),
    pub message: Option<Text>,
}

impl Sightings {
    fn add(&mut self, call: &Call) {
        self.count += 1;
        if call.order() >= self.order {
            (self.order, self.message) =
                (call.order(), call.error.clone().or_else(|| call.kind.as_deref().map(Text::from)));
        }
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
    /// Successes and counted failures from logs that can show both.
    pub rated: u64,
    pub failures: Sightings,
    /// Calls from logs that cannot, and the failures among them.
    pub unrated: u64,
    pub unrated_failures: Sightings,
    pub unknown: u64,
    pub ignored: u64,
    pub pool_exhausted: Sightings,
    pub overdue: Sightings,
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
        self.unknown += other.unknown;
        self.pool_exhausted.merge(other.pool_exhausted);
        self.overdue.merge(other.overdue);
        self.latency.merge(other.latency);
    }
}

#[derive(Clone)]
pub struct Watch {
    pub(super) window: Window,
    pub(super) thresholds: Arc<Thresholds>,
    pub(super) tools: Groups<Tool>,
    pub(super) servers: Servers,
    /// When agents asked for work: true if they got some, false if they were told to wait.
    pub(super) requests: Vec<(i64, bool)>,
    pub(super) last_assignment: Option<Time>,
    pub(super) last_call: Option<Time>,
    pub(super) report: Option<Arc<Report>>,
    /// Reports whose stamps name no zone, and which would lie in the window in some zone.
    zoneless: Vec<Arc<Report>>,
}

impl Watch {
    pub fn new(window: Window, thresholds: Thresholds) -> Self {
        let (tools, servers, requests) = Default::default();
        Self {
            window,
            thresholds: thresholds.into(),
            tools,
            servers,
            requests,
            last_assignment: None,
            last_call: None,
            report: None,
            zoneless: Vec::new(),
        }
    }

    /// How long before the window a wait or a gridlock can have begun and still be seen.
    pub fn lookback(&self) -> Duration {
        self.thresholds.max_wait.saturating_mul(2).max(Duration::from_secs(3600))
    }

    pub(super) fn remembers(&self, time: Time, memory: Duration) -> bool {
        time < self.window.until && self.window.since.is_none_or(|since| time >= since - memory)
    }

    fn add_call(&mut self, call: &Call, selection: Selection) {
        let time = call.time.filter(|&time| time < self.window.until);
        if selection != Selection::Rejected {
            self.last_call = self.last_call.max(time);
        }
        if let Some(time) = time.filter(|&time| {
            call.tool_name() == TASK_REQUEST
                && self.remembers(time, self.lookback().max(SERVER_MEMORY))
        }) {
            let is_recent = self.remembers(time, self.lookback());
            // A task handed to any agent ends a wait, whichever agent the filter picks.
            if call.outcome == Outcome::Ok {
                self.requests.extend(is_recent.then_some((time.seconds(), true)));
                self.last_assignment = self.last_assignment.max(Some(time));
            } else if is_recent
                && was_told_to_wait(call)
                && selection != Selection::Rejected
                && call.blind_spot.is_none()
            {
                self.requests.push((time.seconds(), false));
            }
        }
        if selection != Selection::Selected {
            return;
        }
        let Some(tool) = self.tools.entry([call.server_name(), call.tool_name()]) else { return };
        let is_ignored = |kind: &Name| self.thresholds.ignored_kinds.contains(kind);
        let is_overdue = |start: Time| start + self.thresholds.call_timeout <= self.window.until;
        tool.calls += 1;
        tool.unrated += u64::from(spoils_rate(call));
        call.duration.into_iter().for_each(|duration| tool.latency.add(duration));
        match call.outcome {
            Outcome::Failed if call.kind.as_ref().is_some_and(is_ignored) => tool.ignored += 1,
            Outcome::Failed => {
                if call.has_kind(kind::POOL_EXHAUSTED) {
                    tool.pool_exhausted.add(call);
                }
                tool.rated += u64::from(call.blind_spot.is_none());
                if call.blind_spot.is_none() {
                    &mut tool.failures
                } else {
                    &mut tool.unrated_failures
                }
                .add(call);
            }
            Outcome::Ok => tool.rated += u64::from(call.blind_spot.is_none()),
            Outcome::Unknown => tool.unknown += 1,
            Outcome::Unanswered if call.time.is_some_and(is_overdue) => tool.overdue.add(call),
            _ => {}
        }
    }

    /// Moves the zoneless reports to where they meet the waits, as `correlate` does.
    pub(super) fn place_zoneless_reports(&mut self) {
        let waits = self.requests.iter().filter(|(_, got_task)| !got_task);
        let waits = unkeyed(waits.filter_map(|&(seconds, _)| Time::from_seconds(seconds)));
        let mut reports = std::mem::take(&mut self.zoneless);
        reports.sort_by_key(|report| report.location.order());
        let times = unkeyed(reports.iter().map(|report| report.time));
        let shift = ZoneShift::find(&waits, &times, Duration::from_secs(2));
        for mut report in reports {
            Arc::make_mut(&mut report).time =
                report.time.shifted(shift.as_ref().map_or(0, ZoneShift::seconds));
            self.keep_later(&report);
        }
    }

    fn keep_later(&mut self, report: &Arc<Report>) {
        let order = |report: &Report| (report.time, report.location.order());
        if self.remembers(report.time, Duration::ZERO)
            && self.report.as_deref().is_none_or(|kept| order(kept) < order(report))
        {
            self.report = Some(report.clone());
        }
    }
}

impl Analysis for Watch {
    fn needs(&self) -> Needs {
        Needs { diagnostics: true, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        match record {
            Record::Call(call) => self.add_call(call, selection),
            Record::Report(report) if report.zoneless => {
                let earliest = report.time.shifted(-Zone::FARTHEST_APART);
                if self.remembers(earliest, Duration::from_secs(2 * Zone::FARTHEST_APART as u64)) {
                    self.zoneless.push(report.clone());
                }
            }
            Record::Report(report) => self.keep_later(report),
            _ => {}
        }
        // Only a client's log has a server's comings and goings, and so a use for its calls.
        let (time, location) = record.place();
        if location.origin.client.is_some() || !matches!(record, Record::Call(_)) {
            let remembered = selection == Selection::OutOfPeriod
                && time.is_some_and(|time| self.remembers(time, SERVER_MEMORY));
            self.servers.add(record, if remembered { Selection::Selected } else { selection });
        }
    }

    fn merge(&mut self, other: Self) {
        self.tools.merge(other.tools, Tool::merge);
        self.servers.merge(other.servers);
        self.requests.extend(other.requests);
        self.zoneless.extend(other.zoneless);
        self.last_assignment = self.last_assignment.max(other.last_assignment);
        self.last_call = self.last_call.max(other.last_call);
        other.report.into_iter().for_each(|report| self.keep_later(&report));
    }
}
