//! Figures for a metrics system, with a cap on how many label values they can give it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{
    Analysis,
    groups::Groups,
    servers::{FaultCount, FaultTally},
    tally::{Figures, Tally},
};
use crate::model::{Name, Outcome, Record, Redact, Selection};

/// The busiest tools keep their names, and the rest are added up under [`OTHER`].
const MOST_TOOLS: usize = 200;
const MOST_KINDS: usize = 10;
const MOST_FAULTY_SERVERS: usize = 200;
const OTHER: &str = "(other)";

#[derive(Debug, Redact!)]
pub struct Metrics {
    pub tools: Vec<ToolMetrics>,
    pub faults: Vec<FaultCount>,
}

#[derive(Debug, Redact!)]
pub struct ToolMetrics {
    pub server: Name,
    pub tool: Name,
    pub figures: Figures,
    pub endings: Vec<Ending>,
}

#[derive(Debug, Redact!)]
pub struct Ending {
    pub outcome: Outcome,
    /// Empty if there is none.
    pub kind: Name,
    pub calls: u64,
}

#[derive(Clone, Default)]
struct Tool {
    tally: Tally,
    endings: BTreeMap<(Outcome, Name), u64>,
}

impl Tool {
    fn merge(&mut self, other: Self) {
        self.tally.merge(other.tally);
        other
            .endings
            .into_iter()
            .for_each(|(ending, calls)| *self.endings.entry(ending).or_default() += calls);
    }

    fn finish(self, [server, tool]: [Name; 2]) -> ToolMetrics {
        let mut endings: Vec<_> = self
            .endings
            .into_iter()
            .map(|((outcome, kind), calls)| Ending { outcome, kind, calls })
            .collect();
        endings.sort_by_key(|ending| (!ending.kind.is_empty(), std::cmp::Reverse(ending.calls)));
        endings
            .iter_mut()
            .filter(|ending| !ending.kind.is_empty())
            .skip(MOST_KINDS)
            .for_each(|ending| ending.kind = OTHER.into());
        ToolMetrics { server, tool, figures: self.tally.finish(), endings }
    }
}

#[derive(Clone, Default)]
pub struct MetricsBuilder {
    tools: Groups<Tool>,
    faults: FaultTally,
}

impl Analysis for MetricsBuilder {
    fn add(&mut self, record: &Record, selection: Selection) {
        match (record, selection) {
            (Record::Call(call), Selection::Selected) => {
                let Some(tool) = self.tools.entry([call.server_name(), call.tool_name()]) else {
                    return;
                };
                tool.tally.add(call);
                *tool
                    .endings
                    .entry((call.outcome, call.kind.clone().unwrap_or_default()))
                    .or_default() += 1;
            }
            (Record::Fault(fault), Selection::Selected) => self.faults.add(fault),
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.tools.merge(other.tools, Tool::merge);
        self.faults.merge(other.faults);
    }
}

impl MetricsBuilder {
    pub fn finish(self) -> Result<Metrics> {
        let mut tools: Vec<_> = self.tools.finish()?.collect();
        tools.sort_by_key(|(_, tool)| std::cmp::Reverse(tool.tally.calls()));
        if tools.len() > MOST_TOOLS {
            let mut rest = Tool::default();
            tools.drain(MOST_TOOLS..).for_each(|(_, tool)| rest.merge(tool));
            tools.push(([OTHER.into(), OTHER.into()], rest));
        }
        let mut faults = self.faults.finish()?;
        faults.iter_mut().skip(MOST_FAULTY_SERVERS).for_each(|count| count.server = OTHER.into());
        Ok(Metrics {
            tools: tools.into_iter().map(|(names, tool)| tool.finish(names)).collect(),
            faults,
        })
    }
}
