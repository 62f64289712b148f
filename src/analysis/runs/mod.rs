//! Traced agent runs: the list of them, and one of them in detail.

mod contract;
mod diff;
mod failure;
mod tree;

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

pub use contract::{Contract, Finding};
pub use diff::{Change, Difference, RunComparison, compare};
pub use failure::{FailureKind, FirstFailure};

use super::{Analysis, calls::List, keep_last};
use crate::model::{
    Location, Millis, Name, Needs, Observation, Record, Redact, Run, Selection, Status, Step, Time,
    Tokens,
};
use tree::Tree;

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Row {
    pub id: Name,
    pub name: Option<Name>,
    pub status: Status,
    pub start: Option<Time>,
    #[serde(rename = "duration_ms")]
    pub duration: Option<Millis>,
    pub first_failure: Option<FirstFailure>,
    pub findings: Vec<Finding>,
    pub location: Location,
    #[serde(flatten)]
    pub detail: Option<Detail>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Detail {
    /// Depth first, so that each step follows its parent.
    pub steps: Vec<Node>,
    /// From a root to a leaf, taking the slowest step at each level.
    pub slowest_path: Vec<Node>,
    pub failed_observations: Vec<Observation>,
    pub facts: Facts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Node {
    pub depth: usize,
    /// From the start of the run.
    #[serde(rename = "offset_ms")]
    pub offset: Option<Millis>,
    #[serde(flatten)]
    pub step: Step,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Facts {
    pub events: u64,
    pub steps: u64,
    pub unfinished_steps: u64,
    /// In the order in which they were called, with repeats.
    pub tools: Vec<Name>,
    pub model_calls: u64,
    pub tokens: Option<Tokens>,
    pub observations: u64,
    pub schemas: Vec<Name>,
    pub warnings: Vec<String>,
}

impl Facts {
    fn new(run: &Run) -> Self {
        let count =
            |test: fn(&Step) -> bool| run.steps.iter().filter(|step| test(step)).count() as u64;
        let add = |sum: Tokens, next: Tokens| Tokens {
            input: sum.input.saturating_add(next.input),
            output: sum.output.saturating_add(next.output),
            total: sum.total.saturating_add(next.total),
        };
        // A wrapper may repeat the tokens of the model calls within it.
        let tokens = |models_only: bool| {
            run.steps
                .iter()
                .filter(|step| !models_only || step.category == "llm")
                .filter_map(|step| step.tokens)
                .reduce(add)
        };
        Self {
            events: run.events,
            steps: run.steps.len() as u64,
            unfinished_steps: count(|step| step.status == Status::Unfinished),
            tools: run.steps.iter().filter_map(|step| step.tool.clone()).collect(),
            model_calls: count(|step| step.category == "llm"),
            tokens: tokens(true).or_else(|| tokens(false)),
            observations: run.observations.len() as u64,
            schemas: run.schemas.clone(),
            warnings: run.warnings.clone(),
        }
    }
}

impl Row {
    pub fn new(run: &Run, contract: &Contract, detailed: bool) -> Self {
        let (tree, facts) = (Tree::new(&run.steps), Facts::new(run));
        let findings = contract.check(run, &facts);
        let node = |(depth, index): (usize, usize)| {
            let step = run.steps[index].clone();
            Node { depth, offset: Millis::between(run.start, step.start), step }
        };
        Self {
            id: run.id.clone(),
            name: run.name.clone(),
            status: run.status,
            start: run.start,
            duration: run.duration,
            first_failure: FirstFailure::find(run, &tree, &findings),
            findings,
            location: run.location.clone(),
            detail: detailed.then(|| Detail {
                steps: tree.depth_first().map(node).collect(),
                slowest_path: tree
                    .slowest_path(&run.steps)
                    .into_iter()
                    .enumerate()
                    .map(node)
                    .collect(),
                failed_observations: run
                    .observations
                    .iter()
                    .filter(|observation| observation.failed)
                    .cloned()
                    .collect(),
                facts,
            }),
        }
    }

    fn order(&self) -> (Option<Time>, (usize, u64)) {
        (self.start, self.location.order())
    }
}

/// Lists runs, the newest last.
#[derive(Clone)]
pub struct Runs {
    contract: Arc<Contract>,
    detailed: bool,
    only_failing: bool,
    limit: Option<usize>,
    total: u64,
    /// Whether any run breaks the contract, even one that the limit leaves out.
    pub has_findings: bool,
    rows: Vec<Row>,
}

impl Runs {
    pub fn new(
        contract: Contract,
        detailed: bool,
        only_failing: bool,
        limit: Option<usize>,
    ) -> Self {
        Self {
            contract: contract.into(),
            detailed,
            only_failing,
            limit,
            total: 0,
            has_findings: false,
            rows: Vec::new(),
        }
    }

    fn prune(&mut self) {
        self.rows.sort_by_key(Row::order);
        keep_last(&mut self.rows, self.limit);
    }

    pub fn finish(mut self) -> List<Row> {
        self.prune();
        List { total: self.total, rows: self.rows }
    }
}

impl Analysis for Runs {
    fn needs(&self) -> Needs {
        Needs { runs: true, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        let (Record::Run(run), Selection::Selected) = (record, selection) else { return };
        let row = Row::new(run, &self.contract, self.detailed);
        self.has_findings |= !row.findings.is_empty();
        if !self.only_failing || row.first_failure.is_some() {
            self.total += 1;
            self.rows.push(row);
        }
        if self.limit.is_some_and(|limit| self.rows.len() / 4 > limit.max(64)) {
            self.prune();
        }
    }

    fn merge(&mut self, other: Self) {
        (self.total, self.has_findings) =
            (self.total + other.total, self.has_findings || other.has_findings);
        self.rows.extend(other.rows);
    }
}

/// Finds runs by id, or as `latest` or `latest-failed`.
#[derive(Clone)]
pub struct Finder<const N: usize> {
    wanted: [(Name, Option<Run>); N],
    seen: u64,
}

impl<const N: usize> Finder<N> {
    pub fn new(wanted: [&str; N]) -> Self {
        Self { wanted: wanted.map(|name| (name.into(), None)), seen: 0 }
    }

    fn offer(name: &str, found: &mut Option<Run>, run: &Run) {
        let fits = run.id == name
            || name == "latest"
            || name == "latest-failed" && run.status == Status::Failed;
        let order = |run: &Run| (run.start, run.location.order());
        if fits && found.as_ref().is_none_or(|found| order(found) < order(run)) {
            *found = Some(run.clone());
        }
    }

    pub fn finish(self) -> Result<[Run; N]> {
        if let Some((name, _)) = self.wanted.iter().find(|(_, found)| found.is_none()) {
            bail!(
                "there is no run '{name}' among the {} that were read. `mcplog runs` lists them.",
                self.seen
            );
        }
        Ok(self.wanted.map(|(_, found)| found.expect("checked just above")))
    }
}

impl<const N: usize> Analysis for Finder<N> {
    fn needs(&self) -> Needs {
        Needs { runs: true, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        if let (Record::Run(run), Selection::Selected) = (record, selection) {
            self.seen += 1;
            self.wanted.iter_mut().for_each(|(name, found)| Self::offer(name, found, run));
        }
    }

    fn merge(&mut self, other: Self) {
        self.seen += other.seen;
        for ((name, found), (_, theirs)) in self.wanted.iter_mut().zip(other.wanted) {
            theirs.iter().for_each(|run| Self::offer(name, found, run));
        }
    }
}
