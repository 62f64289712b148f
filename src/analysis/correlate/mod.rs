//! Each failure with its Diagnostic Report, or else with what the server wrote around that time.

mod pairing;
mod surroundings;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use regex::Regex;
use serde::Serialize;

use super::{
    Analysis,
    calls::{List, keep_weightiest},
    keep_last,
    unseen::Unseen,
    wording::Keys,
};
use crate::model::{
    AgentEvent, Call, Context, Diagnostic, Fault, FaultKind, Name, Needs, Record, Redact, Report,
    Selection, Set, TASK_REQUEST, Time, Zone, fingerprint, kind,
};

use crate::reconcile::zone::{ZoneShift, unkeyed};
use pairing::pair;
use surroundings::Surroundings;

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Correlation {
    #[serde(flatten)]
    pub list: List<Row>,
    /// How many of the failures have a report.
    pub paired: u64,
    pub unpaired_reports: u64,
    /// How many of the paired reports name each issue, the commonest first.
    pub issues: Vec<IssueCount>,
    pub clock_shifts: Vec<ClockShift>,
    #[serde(flatten)]
    pub unseen: Unseen,
    /// No log that could hold a report was read.
    #[serde(skip)]
    pub lacks_python_log: bool,
    /// A failure with nothing beside it is from a log that cannot hold the server's words.
    #[serde(skip)]
    pub lacks_stderr: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Row {
    pub failure: Call,
    pub report: Option<Arc<Report>>,
    /// From the report to the failure; negative if the report came later.
    pub gap_ms: Option<f64>,
    /// Written by the server during this very call, as the recorder saw.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub linked: Vec<Diagnostic>,
    /// Close in time, which need not mean related.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nearby: Vec<Diagnostic>,
    /// A crash or stray output of its server while the call was open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registration: Option<Box<AgentEvent>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_assignment: Option<Box<AgentEvent>>,
    /// In a table: how many earlier failures it stands for as well, and when the first was.
    #[serde(skip)]
    pub repeats: u64,
    #[serde(skip)]
    pub first: Option<Time>,
}

impl Row {
    /// What the server wrote beside the failure.
    fn texts(&self) -> impl Iterator<Item = &str> {
        let report = self.report.iter().filter_map(|report| report.text.as_deref());
        let stderr = self.faults.iter().filter_map(|fault| fault.stderr.as_deref());
        report.chain(self.linked.iter().chain(&self.nearby).map(|it| &*it.text)).chain(stderr)
    }

    /// Whether nothing that the server wrote stands beside it.
    pub fn is_bare(&self) -> bool {
        self.report.is_none() && self.texts().next().is_none()
    }
}

/// Keeps the latest of the rows that say the same, with a count of the others.
fn fold(rows: Vec<Row>) -> Vec<Row> {
    let (mut keys, mut folded) = (Keys::default(), indexmap::IndexMap::new());
    for row in rows.into_iter().rev() {
        let issues: BTreeSet<_> =
            row.report.iter().flat_map(|it| &it.issues).map(|it| &it.title).collect();
        let diagnostics: Vec<_> = row
            .linked
            .iter()
            .chain(&row.nearby)
            .map(|it| fingerprint(keys.pattern(&it.text)))
            .collect();
        let faults: Vec<_> =
            row.faults.iter().map(|it| fingerprint(keys.pattern(&it.reason()))).collect();
        let key = (
            keys.of_repeat(&row.failure),
            fingerprint((row.report.is_some(), issues, diagnostics, faults)),
        );
        let first = row.failure.time;
        folded
            .entry(key)
            .and_modify(|kept: &mut Row| (kept.repeats, kept.first) = (kept.repeats + 1, first))
            .or_insert(row);
    }
    folded.into_values().rev().collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct IssueCount {
    pub title: Name,
    pub reports: u64,
}

/// A log whose stamps name no zone, and the zone in which they meet the failures.
#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct ClockShift {
    pub path: String,
    pub utc_offset_seconds: i64,
}

pub fn was_told_to_wait(call: &Call) -> bool {
    call.has_kind(kind::RETRY_LATER) && call.tool_name() == TASK_REQUEST
}

#[derive(Clone)]
pub struct Correlator {
    window: Duration,
    full: bool,
    /// The user has not said which zone the logs are in.
    find_zones: bool,
    /// Pairing comes before filtering, so failures that the filter rejects are here too.
    failures: Vec<(Call, bool)>,
    reports: Vec<Arc<Report>>,
    diagnostics: Vec<Diagnostic>,
    faults: Vec<Fault>,
    agents: Vec<AgentEvent>,
    unseen: Unseen,
    /// Keep only the failures that match, or whose report or diagnostics do.
    pub grep: Option<Regex>,
    /// Fold the rows that repeat each other.
    pub folds: bool,
}

impl Analysis for Correlator {
    fn needs(&self) -> Needs {
        Needs {
            context: Context::Failures,
            diagnostics: true,
            report_text: self.full || self.grep.is_some(),
            ..Needs::default()
        }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        self.unseen.add(record, selection);
        let selected = selection == Selection::Selected;
        match record {
            Record::Call(call) if call.failed() && (selected || was_told_to_wait(call)) => {
                self.failures.push((call.clone(), selected))
            }
            Record::Report(report) => self.reports.push(report.clone()),
            Record::Diagnostic(diagnostic) => self.diagnostics.push((**diagnostic).clone()),
            // A filter on tools or kinds rejects them, and is meant for the failures.
            Record::Fault(fault)
                if matches!(fault.kind, FaultKind::Disconnect | FaultKind::StdoutPollution) =>
            {
                self.faults.push((**fault).clone())
            }
            Record::Agent(event) => self.agents.push((**event).clone()),
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.failures.extend(other.failures);
        self.reports.extend(other.reports);
        self.diagnostics.extend(other.diagnostics);
        self.faults.extend(other.faults);
        self.agents.extend(other.agents);
        self.unseen.merge(other.unseen);
    }
}

impl Correlator {
    pub fn new(window: Duration, full: bool, find_zones: bool) -> Self {
        let (failures, reports, diagnostics, faults, agents, unseen, grep, folds) =
            Default::default();
        Self {
            window,
            full,
            find_zones,
            failures,
            reports,
            diagnostics,
            faults,
            agents,
            unseen,
            grep,
            folds,
        }
    }

    /// Moves the stamps of each zoneless log by the offset that its pairs show.
    fn correct_clocks(&mut self, waits: &[Time]) -> Vec<ClockShift> {
        let mut by_source: BTreeMap<usize, Vec<&mut Report>> = BTreeMap::new();
        for report in self.reports.iter_mut().filter(|report| report.zoneless) {
            by_source.entry(report.location.origin.index).or_default().push(Arc::make_mut(report));
        }
        let (waits, mut shifts) = (unkeyed(waits.iter().copied()), Vec::new());
        for (source, mut reports) in by_source {
            reports.sort_by_key(|report| report.location.line);
            let times = unkeyed(reports.iter().map(|report| report.time));
            let Some(shift) = ZoneShift::find(&waits, &times, self.window) else { continue };
            reports.iter_mut().for_each(|report| report.time = shift.apply((0, report.time)));
            let same_log = |diagnostic: &&mut Diagnostic| {
                diagnostic.zoneless && diagnostic.location.origin.index == source
            };
            self.diagnostics
                .iter_mut()
                .filter(same_log)
                .for_each(|it| it.time = it.time.shifted(shift.seconds()));
            if shift.seconds() != 0 {
                shifts.push(ClockShift {
                    path: reports[0].location.origin.path.clone(),
                    utc_offset_seconds: Zone::Local.seconds_east(times[0].1) - shift.seconds(),
                });
            }
        }
        shifts
    }

    /// Unpaired reports count where `in_period` holds for their time.
    pub fn finish(mut self, limit: Option<usize>, in_period: impl Fn(Time) -> bool) -> Correlation {
        self.failures.sort_by_cached_key(|(call, _)| call.order());
        let wait_time = |call: &Call| call.time.filter(|_| was_told_to_wait(call));
        let waits: Vec<Time> =
            self.failures.iter().filter_map(|(call, _)| wait_time(call)).collect();
        let clock_shifts = if self.find_zones { self.correct_clocks(&waits) } else { Vec::new() };
        self.reports.sort_by_cached_key(|report| (report.time, report.location.order()));
        let report_times: Vec<_> = self.reports.iter().map(|report| report.time).collect();
        let mut pairs = pair(&waits, &report_times, self.window).into_iter();
        let mut reports: Vec<_> = self.reports.into_iter().map(Some).collect();

        let mut rows = Vec::with_capacity(self.failures.len());
        for (failure, selected) in self.failures {
            let report = wait_time(&failure).and_then(|_| reports[pairs.next()??].take());
            if selected {
                let gap_ms = failure
                    .time
                    .zip(report.as_ref())
                    .map(|(time, report)| time.millis_after(report.time));
                rows.push(Row {
                    failure,
                    report,
                    gap_ms,
                    linked: Vec::new(),
                    nearby: Vec::new(),
                    faults: Vec::new(),
                    registration: None,
                    last_assignment: None,
                    repeats: 0,
                    first: None,
                });
            }
        }
        let surroundings =
            Surroundings::new(self.diagnostics, self.faults, self.agents, self.window);
        let looks_at_all = self.folds || self.grep.is_some();
        let unseen =
            if looks_at_all { 0 } else { rows.len().saturating_sub(limit.unwrap_or(usize::MAX)) };
        rows[unseen..].iter_mut().for_each(|row| surroundings.add_to(row));
        if let Some(grep) = &self.grep {
            rows.retain(|row| {
                row.failure
                    .searched()
                    .into_iter()
                    .flatten()
                    .chain(row.texts())
                    .any(|text| grep.is_match(text))
            });
            for report in
                rows.iter_mut().filter_map(|row| row.report.as_mut()).filter(|_| !self.full)
            {
                Arc::make_mut(report).text = None;
            }
        }
        let mut issues: BTreeMap<Name, u64> = BTreeMap::new();
        for report in rows.iter().filter_map(|row| row.report.as_ref()) {
            let titles: BTreeSet<_> = report.issues.iter().map(|issue| &issue.title).collect();
            titles.into_iter().for_each(|title| *issues.entry(title.clone()).or_default() += 1);
        }
        let paired = rows.iter().filter(|row| row.report.is_some()).count() as u64;
        let mut issues: Vec<_> =
            issues.into_iter().map(|(title, reports)| IssueCount { title, reports }).collect();
        issues.sort_by_key(|issue| std::cmp::Reverse(issue.reports));

        let list = match rows.len() as u64 {
            total if self.folds => List {
                total,
                rows: keep_weightiest(fold(rows), limit, |row| row.failure.is_harmless()),
            },
            _ => List::newest(rows, limit),
        };

        let unpaired_reports =
            reports.iter().flatten().filter(|report| in_period(report.time)).count() as u64;
        Correlation {
            list,
            paired,
            unpaired_reports,
            issues,
            clock_shifts,
            unseen: self.unseen,
            lacks_python_log: false,
            lacks_stderr: false,
        }
    }

    /// For logs that are still growing: takes out the failures for which `is_due` holds, with their
    /// reports, and forgets what is too old to matter to any that may follow.
    pub fn take_due(&mut self, mut is_due: impl FnMut(&Call) -> bool) -> Vec<Row> {
        const KEPT: usize = 2000;
        let due: Set<_> = self
            .failures
            .iter()
            .map(|(call, _)| call)
            .filter(|call| is_due(call))
            .map(Call::order)
            .collect();
        if due.is_empty() {
            return Vec::new();
        }
        let mut all = self.clone();
        let selected: Set<_> = self
            .failures
            .iter()
            .filter(|(_, selected)| *selected)
            .map(|(call, _)| call.order())
            .collect();
        all.failures.iter_mut().for_each(|(_, selected)| *selected = true);
        let mut rows = all.finish(None, |_| true).list.rows;
        rows.retain(|row| due.contains(&row.failure.order()));

        let taken: Set<_> =
            rows.iter().filter_map(|row| Some(row.report.as_ref()?.location.order())).collect();
        self.reports.retain(|report| !taken.contains(&report.location.order()));
        self.failures.retain(|(call, _)| !due.contains(&call.order()));
        self.reports.sort_by_key(|report| report.time);
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.time);
        self.agents.sort_by_key(|event| event.time);
        keep_last(&mut self.reports, Some(KEPT));
        keep_last(&mut self.diagnostics, Some(KEPT));
        self.faults.sort_by_key(Fault::order);
        keep_last(&mut self.faults, Some(KEPT));
        keep_last(&mut self.agents, Some(10 * KEPT));
        rows.retain(|row| selected.contains(&row.failure.order()));
        rows
    }
}
