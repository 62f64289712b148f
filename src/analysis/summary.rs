//! Calls, failures, rates and latency for each tool, or for each of some other grouping.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::{
    Analysis,
    calls::List,
    errors::{ErrorGroup, Errors},
    groups::Groups,
    servers::{FaultCount, FaultTally},
    tally::{Figures, Tally},
    timeline::Trend,
};
use crate::model::{
    Call, Context, Name, Needs, Period, Record, Redact, Selection, Time, UNKNOWN, Zone,
};

/// As many as fit into 80 columns beside Marcus's tool names.
const TREND_PARTS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize, clap::ValueEnum, schemars::JsonSchema, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum By {
    #[default]
    Tool,
    Server,
    Client,
    Agent,
    Kind,
    Hour,
    Day,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Summary {
    pub by: By,
    #[serde(flatten)]
    pub period: Period,
    pub totals: Totals,
    pub rows: Vec<Row>,
    /// How many rows a limit left out.
    pub hidden_rows: u64,
    /// The commonest first.
    pub errors: Vec<ErrorGroup>,
    pub error_groups: u64,
    pub faults: Vec<FaultCount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Totals {
    #[serde(flatten)]
    pub figures: Figures,
    /// Requests that the client never sent. They are no calls.
    pub never_ran: u64,
    /// Requests that a server received, but whose calls no log describes.
    pub unlogged: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Row {
    /// `server` and `tool`, or whatever else the rows are grouped by.
    #[serde(flatten)]
    pub group: BTreeMap<&'static str, Name>,
    #[serde(flatten)]
    pub figures: Figures,
    /// Failures in equal parts of the summary's period.
    pub trend: Vec<u64>,
}

impl Summary {
    pub fn fault_count(&self) -> u64 {
        self.faults.iter().map(|count| count.faults).sum()
    }

    /// Keeps the newest hours or days, or else the rows with the most failures.
    pub fn limit(&mut self, limit: Option<usize>) {
        let rows = std::mem::take(&mut self.rows);
        let list = if matches!(self.by, By::Hour | By::Day) {
            List::newest(rows, limit)
        } else {
            List::top(rows, limit)
        };
        (self.hidden_rows, self.rows) = (list.total - list.rows.len() as u64, list.rows);
    }
}

impl Row {
    pub fn name(&self, key: &str) -> &str {
        self.group.get(key).map_or(UNKNOWN, Name::as_str)
    }
}

#[derive(Clone)]
pub struct SummaryBuilder {
    by: By,
    zone: Zone,
    groups: Groups<(Tally, Trend)>,
    period: Period,
    errors: Errors,
    faults: FaultTally,
    never_ran: u64,
    unlogged: u64,
    /// The last quarter of an hour met, and the name of its hour or day. No zone splits one.
    bucket: Option<(i64, Name)>,
}

impl SummaryBuilder {
    pub fn new(by: By, zone: Zone) -> Self {
        let (groups, period, errors, faults) = Default::default();
        Self { by, zone, groups, period, errors, faults, never_ran: 0, unlogged: 0, bucket: None }
    }

    fn enter_bucket(&mut self, time: Time) {
        let quarter = time.seconds().div_euclid(900);
        if self.bucket.as_ref().is_none_or(|(known, _)| *known != quarter) {
            let name = match self.by {
                By::Hour => self.zone.floor(time, 3600).to_string(),
                _ => self.zone.local(time).date_naive().to_string(),
            };
            self.bucket = Some((quarter, name.into()));
        }
    }

    #[inline]
    fn add_call(&mut self, call: &Call) {
        let key = match (self.by, call.time) {
            (By::Tool, _) => [call.server_name(), call.tool_name()],
            (By::Server, _) => ["", call.server_name()],
            (By::Client, _) => ["", call.client.unwrap_or(UNKNOWN)],
            (By::Agent, _) => ["", call.agent.as_deref().unwrap_or(UNKNOWN)],
            (By::Kind, _) => ["", call.kind.as_deref().unwrap_or("(none)")],
            (By::Hour | By::Day, None) => ["", UNKNOWN],
            (By::Hour | By::Day, Some(time)) => {
                self.enter_bucket(time);
                ["", self.bucket.as_ref().map_or("", |(_, name)| name)]
            }
        };
        let Some((tally, trend)) = self.groups.entry(key) else { return };
        tally.add(call);
        self.period.include(call.time);
        if call.failed() {
            call.time.into_iter().for_each(|time| trend.add(time));
            self.errors.add_failure(call);
        }
    }

    /// With up to `most_errors` error groups. What could not be worked out is added to `notes`.
    pub fn finish(self, most_errors: usize, notes: &mut Vec<String>) -> Result<Summary> {
        let (mut totals, mut rows) = (Tally::default(), Vec::new());
        for ([server, name], (tally, trend)) in self.groups.finish()? {
            totals.merge(tally.clone());
            let mut group = BTreeMap::from([(self.by.into(), name)]);
            group.extend((self.by == By::Tool).then_some(("server", server)));
            rows.push(Row {
                group,
                figures: tally.finish(),
                trend: trend.finish(self.period, TREND_PARTS),
            });
        }
        if !matches!(self.by, By::Hour | By::Day) {
            rows.sort_by_key(|row| {
                std::cmp::Reverse((row.figures.counts.failures, row.figures.counts.calls))
            });
        }
        let mut errors = self.errors.finish().map_err(|why| notes.push(why)).unwrap_or_default();
        let error_groups = errors.len() as u64;
        errors.truncate(most_errors);
        Ok(Summary {
            by: self.by,
            period: self.period,
            totals: Totals {
                figures: totals.finish(),
                never_ran: self.never_ran,
                unlogged: self.unlogged,
            },
            rows,
            hidden_rows: 0,
            errors,
            error_groups,
            faults: self.faults.finish()?,
        })
    }
}

impl Analysis for SummaryBuilder {
    fn needs(&self) -> Needs {
        Needs {
            context: if self.by == By::Agent { Context::All } else { Context::None },
            ..Needs::default()
        }
    }

    #[inline]
    fn add(&mut self, record: &Record, selection: Selection) {
        match (record, selection) {
            (Record::Call(call), Selection::Selected) => self.add_call(call),
            (Record::Fault(fault), Selection::Selected) => self.faults.add(fault),
            (Record::NeverRan(_), Selection::Selected) => self.never_ran += 1,
            (Record::Unlogged(unlogged), Selection::Selected) => self.unlogged += unlogged.count,
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.groups.merge(other.groups, |(tally, trend), other| {
            tally.merge(other.0);
            trend.merge(other.1);
        });
        self.period.merge(other.period);
        self.never_ran += other.never_ran;
        self.unlogged += other.unlogged;
        self.errors.merge(other.errors);
        self.faults.merge(other.faults);
    }
}
