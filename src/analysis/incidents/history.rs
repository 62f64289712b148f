//! Gathers what incidents are found in, and shares it out by server.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::Result;

use super::{Fact, Incident, Thresholds, context, failing, hung, outage, silence, stall};
use crate::{
    analysis::{Analysis, groups::Groups, tasks::TaskLog},
    model::{
        Call, Fault, Location, Name, Needs, Outcome, Phase, Record, Report, Selection, Sentence,
        ServerEvent, TaskEvent, TaskNews, Text, Time, UNKNOWN,
    },
    reconcile::zone::{ZoneShift, unkeyed},
};

/// As little of a call as will do.
#[derive(Clone)]
pub(super) struct Beat {
    pub time: Option<Time>,
    pub location: Location,
    pub client: Option<&'static str>,
    /// `None` if it is in no rate, or the filter leaves it out.
    pub failed: Option<bool>,
    pub error: Option<Box<Text>>,
    pub was_answered: bool,
    pub fits_filter: bool,
}

impl Beat {
    pub fn order(&self) -> (Option<Time>, (usize, u64)) {
        (self.time, self.location.order())
    }

    pub fn fact(&self, text: Sentence) -> Fact {
        Fact::new(self.time, text, &self.location)
    }
}

/// One server's part, with every list in order of time.
#[derive(Default)]
pub(super) struct ServerHistory<'a> {
    pub name: Name,
    pub tools: Vec<(&'a Name, &'a [Beat])>,
    /// The calls of all its tools.
    pub calls: Vec<(&'a Name, &'a Beat)>,
    pub events: Vec<&'a ServerEvent>,
    /// Each with whether it fits the filter.
    pub faults: Vec<&'a (Fault, bool)>,
    pub slow_calls: Vec<&'a Call>,
    pub tasks: &'a [TaskEvent],
}

#[derive(Clone)]
pub struct History {
    /// Nothing from then on is looked at.
    until: Option<Time>,
    thresholds: Arc<Thresholds>,
    calls: Groups<Vec<Beat>>,
    /// Those that have no answer, or took longer than the limit.
    slow_calls: Vec<Call>,
    events: Vec<ServerEvent>,
    faults: Vec<(Fault, bool)>,
    tasks: TaskLog,
    reports: Vec<Arc<Report>>,
}

/// How things stood at the end.
pub struct Picture {
    /// In the order of their starts.
    pub incidents: Vec<Incident>,
    /// The servers whose own logs end in a clean stop.
    pub stops: Vec<ServerEvent>,
    pub latest_report: Option<Arc<Report>>,
    pub last_call: Option<Time>,
    /// For each server that hands out tasks, when it did. Nothing before a hand-out bears on a
    /// gridlock after it.
    handouts: Vec<Vec<Time>>,
}

impl Picture {
    /// Whether logs from before `horizon` could not change the incidents that reach `since`.
    pub fn is_settled(&self, since: Time, horizon: Time) -> bool {
        let starts =
            self.incidents.iter().filter(|it| it.reaches(Some(since))).filter_map(|it| it.start);
        let earliest = starts.min().unwrap_or(since).min(since);
        let has_handout =
            |times: &Vec<Time>| times.iter().any(|time| (horizon..=earliest).contains(time));
        horizon + super::RATE_SPAN <= earliest && self.handouts.iter().all(has_handout)
    }
}

impl History {
    pub fn new(until: Option<Time>, thresholds: Arc<Thresholds>) -> Self {
        let (calls, slow_calls, events, faults, reports) = Default::default();
        Self {
            until,
            thresholds,
            calls,
            slow_calls,
            events,
            faults,
            tasks: TaskLog::new(until),
            reports,
        }
    }

    #[inline]
    fn add_call(&mut self, call: &Call, fits_filter: bool) {
        let is_slow = call.duration.is_some_and(|took| took.0 >= self.thresholds.call_timeout);
        if fits_filter && (is_slow || call.outcome == Outcome::Unanswered) {
            self.slow_calls.push(call.clone());
        }
        if !self.tasks.has_happened(call.time) {
            return;
        }
        let failed = self.thresholds.counts_as_failure(call).filter(|_| fits_filter);
        let error = || call.error.clone().or_else(|| call.kind.as_deref().map(Text::from));
        self.calls.entry([call.server_name(), call.tool_name()]).into_iter().for_each(|calls| {
            calls.push(Beat {
                time: call.time,
                location: call.location.clone(),
                client: call.client,
                failed,
                error: failed.filter(|&failed| failed).and_then(|_| error()).map(Box::new),
                was_answered: call.was_answered(),
                fits_filter,
            });
        });
    }

    /// Moves the zoneless reports to where they meet the waits, as `correlate` does.
    fn place_reports(
        mut reports: Vec<Arc<Report>>,
        tasks: &[TaskEvent],
        until: Time,
    ) -> Vec<Arc<Report>> {
        reports.sort_by_key(|report| report.location.order());
        let times = unkeyed(reports.iter().filter(|it| it.zoneless).map(|report| report.time));
        if !times.is_empty() {
            let waits = tasks.iter().filter(|event| event.news == TaskNews::ToldToWait);
            let waits = unkeyed(waits.filter_map(|event| event.time));
            let shift = ZoneShift::find(&waits, &times, Duration::from_secs(2))
                .map_or(0, |it| it.seconds());
            for report in reports.iter_mut().filter(|it| it.zoneless).map(Arc::make_mut) {
                report.time = report.time.shifted(shift);
            }
        }
        reports.retain(|report| report.time < until);
        reports.sort_by_key(|report| report.time);
        reports
    }

    /// With no end of its own it ends `now`.
    pub fn finish(mut self, now: Time) -> Result<Picture> {
        let until = self.until.unwrap_or(now);
        let mut tools: Vec<_> = self.calls.finish()?.collect();
        tools.iter_mut().for_each(|(_, calls)| calls.sort_by_key(Beat::order));
        self.events.sort_by_key(|event| (event.time, event.location.order()));
        self.faults.sort_by_key(|(fault, _)| fault.order());
        self.slow_calls.sort_by_key(Call::order);
        let tasks = self.tasks.finish();
        let reports = Self::place_reports(self.reports, &tasks, until);

        let mut servers = BTreeMap::<&str, ServerHistory>::new();
        fn name(server: &Option<Name>) -> &str {
            server.as_deref().unwrap_or(UNKNOWN)
        }
        for ([server, tool], calls) in &tools {
            let server = servers.entry(server).or_default();
            server.tools.push((tool, calls));
            server.calls.extend(calls.iter().map(|call| (tool, call)));
        }
        self.events
            .iter()
            .for_each(|it| servers.entry(name(&it.server)).or_default().events.push(it));
        self.faults
            .iter()
            .for_each(|it| servers.entry(name(&it.0.server)).or_default().faults.push(it));
        self.slow_calls
            .iter()
            .for_each(|it| servers.entry(name(&it.server)).or_default().slow_calls.push(it));
        for events in tasks.chunk_by(|a, b| a.server == b.server) {
            servers.entry(&events[0].server).or_default().tasks = events;
        }
        for (name, server) in &mut servers {
            server.name = (*name).into();
            server.calls.sort_by_key(|(_, call)| call.order());
        }

        let limits = &*self.thresholds;
        let client_starts = outage::ClientStarts::new(servers.values());
        let mut picture = Picture {
            incidents: Vec::new(),
            stops: Vec::new(),
            latest_report: reports.last().cloned(),
            last_call: tools.iter().filter_map(|(_, calls)| calls.last()?.time).max(),
            handouts: Vec::new(),
        };
        for server in servers.values() {
            let work = stall::find(server, limits);
            let mut incidents = work.incidents;
            incidents.extend(failing::find(server, limits, until));
            incidents.extend(outage::find(server, &client_starts));
            incidents.extend(silence::find(server, &work.held, until));
            incidents.extend(hung::find(server, limits.call_timeout, until));
            context::add(&mut incidents, server, &work.setbacks, &reports);
            picture.incidents.extend(incidents);
            picture.stops.extend(server.clean_stop().cloned());
            picture.handouts.extend(work.handouts);
        }
        for incident in &mut picture.incidents {
            incident.lasted =
                incident.start.map(|start| incident.end.unwrap_or(until).since(start).as_secs());
        }
        picture.incidents.sort_by(|a, b| (a.start, &a.id).cmp(&(b.start, &b.id)));
        Ok(picture)
    }
}

impl ServerHistory<'_> {
    /// The stop with which its own log ends.
    fn clean_stop(&self) -> Option<&ServerEvent> {
        let last = *self.events.last()?;
        let is_last = self.calls.last().is_none_or(|(_, call)| call.time <= last.time)
            && self.faults.last().is_none_or(|(fault, _)| fault.time <= last.time);
        (is_last && last.phase == Phase::Stopped && last.location.origin.client.is_none())
            .then_some(last)
    }
}

impl Analysis for History {
    fn needs(&self) -> Needs {
        Needs { diagnostics: true, ..self.tasks.needs() }
    }

    #[inline]
    fn add(&mut self, record: &Record, selection: Selection) {
        self.tasks.add(record, selection);
        let (time, fits_filter) = (record.place().0, selection != Selection::Rejected);
        // What has no time lies in no period.
        if time.is_none() && selection != Selection::Selected {
            return;
        }
        match record {
            Record::Call(call) => self.add_call(call, fits_filter),
            Record::Report(report) => self.reports.push(report.clone()),
            _ if !self.tasks.has_happened(time) => {}
            Record::Server(event) => self.events.push(event.clone()),
            Record::Fault(fault) => self.faults.push(((**fault).clone(), fits_filter)),
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.calls.merge(other.calls, |calls, more| calls.extend(more));
        self.slow_calls.extend(other.slow_calls);
        self.events.extend(other.events);
        self.faults.extend(other.faults);
        self.tasks.merge(other.tasks);
        self.reports.extend(other.reports);
    }
}
