//! Everything that the page shows, from one pass over the logs.

use anyhow::Result;
use serde::Serialize;

use super::{
    Analysis,
    calls::{Calls, List, Which},
    correlate::{self, Correlator},
    errors::ErrorGroup,
    health::{Health, Watch},
    incidents::Incident,
    runs::{self, Contract, Runs},
    servers::{Server, Servers},
    summary::{By, Summary, SummaryBuilder},
    tasks::{Tasks, TasksBuilder},
    timeline::{Chart, Timeline},
    wording::Keys,
};
use crate::model::{Call, Context, Filter, Map, Needs, Record, Redact, Selection, Zone};

const MOST_TOOLS: usize = 200;
const MOST_INCIDENTS: usize = 20;
const MOST_TASKS: usize = 50;
const MOST_SERVERS: usize = 50;
const MOST_ERRORS: usize = 25;
const EXAMPLES: usize = 3;
const MOST_RUNS: usize = 20;
const MOST_CALLS: usize = 50;

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct Overview {
    pub health: Health,
    pub incidents: List<Incident>,
    pub tasks: Tasks,
    pub summary: Summary,
    pub chart: Chart,
    pub errors: Vec<Explained>,
    pub servers: List<Server>,
    pub runs: List<runs::Row>,
    pub activity: List<Call>,
}

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct Explained {
    pub group: ErrorGroup,
    /// The latest, preferring those with a report or other text beside them.
    pub examples: Vec<correlate::Row>,
}

#[derive(Clone)]
pub struct OverviewBuilder {
    zone: Zone,
    edits: bool,
    watch: Watch,
    tasks: TasksBuilder,
    summariser: SummaryBuilder,
    timeline: Timeline,
    correlator: Correlator,
    servers: Servers,
    runs: Runs,
    calls: Calls,
}

impl OverviewBuilder {
    pub fn new(
        watch: Watch,
        tasks: TasksBuilder,
        correlator: Correlator,
        zone: Zone,
        edits: bool,
    ) -> Self {
        Self {
            zone,
            edits,
            watch,
            tasks,

            summariser: SummaryBuilder::new(By::Tool, zone),
            timeline: Timeline::default(),
            correlator,
            servers: Servers::default(),
            runs: Runs::new(Contract::default(), true, false, Some(MOST_RUNS)),
            calls: Calls::new(Which::All, false, Some(MOST_CALLS)),
        }
    }

    pub fn finish(self, filter: &Filter, notes: &mut Vec<String>) -> Result<Overview> {
        let Self {
            zone,
            watch,
            tasks,
            summariser,
            timeline,
            correlator,
            servers,
            runs,
            mut calls,
            ..
        } = self;
        let mut summary = summariser.finish(MOST_ERRORS, notes)?;
        summary.limit(Some(MOST_TOOLS));
        let mut examples: Map<u64, Vec<correlate::Row>> =
            summary.errors.iter().map(|group| (group.key, Vec::new())).collect();
        let rows = correlator.finish(None, |_| true).list.rows;
        let mut keys = Keys::default();
        for explained_only in [true, false] {
            let is_explained = |row: &correlate::Row| {
                row.report.is_some() || !row.linked.is_empty() || !row.nearby.is_empty()
            };
            for row in rows.iter().rev().filter(|row| is_explained(row) == explained_only) {
                if let Some(kept) =
                    examples.get_mut(&keys.of(&row.failure)).filter(|kept| kept.len() < EXAMPLES)
                {
                    kept.push(row.clone());
                }
            }
        }
        let explain = |group: ErrorGroup| Explained {
            examples: examples.remove(&group.key).unwrap_or_default(),
            group,
        };
        let (health, mut picture) = watch.finish()?;
        picture.incidents.retain(|incident| incident.reaches(filter.since));
        Ok(Overview {
            health,
            incidents: List::newest(picture.incidents, Some(MOST_INCIDENTS)),
            tasks: tasks.finish(filter, Some(MOST_TASKS)),
            errors: std::mem::take(&mut summary.errors).into_iter().map(explain).collect(),
            summary,
            chart: timeline.finish(zone),
            servers: List::top(servers.finish(|_| None)?, Some(MOST_SERVERS)),
            runs: runs.finish(),
            activity: calls.take().list,
        })
    }
}

impl Analysis for OverviewBuilder {
    fn needs(&self) -> Needs {
        Needs {
            context: Context::All,
            diagnostics: true,
            runs: true,
            tasks: true,
            edits: self.edits,
            ..Needs::default()
        }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        self.watch.add(record, selection);
        self.tasks.add(record, selection);
        self.summariser.add(record, selection);
        self.timeline.add(record, selection);
        self.correlator.add(record, selection);
        self.servers.add(record, selection);
        self.runs.add(record, selection);
        self.calls.add(record, selection);
    }

    fn merge(&mut self, other: Self) {
        self.watch.merge(other.watch);
        self.tasks.merge(other.tasks);
        self.summariser.merge(other.summariser);
        self.timeline.merge(other.timeline);
        self.correlator.merge(other.correlator);
        self.servers.merge(other.servers);
        self.runs.merge(other.runs);
        self.calls.merge(other.calls);
    }
}
