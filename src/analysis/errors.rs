//! Failures grouped by what they say, leaving aside numbers, ids and quoted names.

use serde::Serialize;

use super::{
    Analysis,
    wording::{Keys, Wordings},
};
use crate::model::{Call, Context, Map, Name, Needs, Period, Record, Redact, Selection};

const MESSAGE_LIMIT: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct ErrorGroup {
    pub count: u64,
    #[serde(flatten)]
    pub period: Period,
    #[serde(flatten)]
    pub wordings: Wordings,
    /// The first of them.
    pub example: Call,
    /// The first few in the alphabet.
    #[serde(skip)]
    pub agents: Vec<Name>,
    #[serde(skip)]
    pub key: u64,
}

impl ErrorGroup {
    /// One more than are named, to show that there are others.
    pub const MOST_AGENTS: usize = 5;

    #[inline]
    fn add_agent(&mut self, agent: &Name) {
        if let Err(at) = self.agents.binary_search(agent) {
            self.agents.insert(at, agent.clone());
            self.agents.truncate(Self::MOST_AGENTS);
        }
    }
}

#[derive(Clone, Default)]
pub struct Errors {
    /// Group only the failures that repeat each other.
    is_strict: bool,
    groups: Map<u64, Box<ErrorGroup>>,
    overflowed: bool,
    keys: Keys,
}

impl Errors {
    pub fn of_repeats() -> Self {
        Self { is_strict: true, ..Self::default() }
    }

    #[inline]
    pub fn add_failure(&mut self, call: &Call) {
        if self.overflowed {
            return;
        }
        let key = if self.is_strict { self.keys.of_repeat(call) } else { self.keys.of(call) };
        let group = self.groups.entry(key).or_insert_with(|| {
            let (count, period, wordings, agents) = Default::default();
            Box::new(ErrorGroup { count, period, wordings, example: call.clone(), agents, key })
        });
        group.count += 1;
        group.period.include(call.time);
        call.error.iter().for_each(|message| group.wordings.add(message, 1));
        call.agent.iter().for_each(|agent| group.add_agent(agent));
        if call.order() < group.example.order() {
            group.example = call.clone();
        }
        self.bound();
    }

    /// Past the limit everything is let go, since which groups came first depends on the threads.
    #[inline]
    fn bound(&mut self) {
        if self.overflowed || self.groups.len() > MESSAGE_LIMIT {
            (self.overflowed, self.groups) = (true, Map::default());
        }
    }

    /// The commonest first, or else why there is no such list.
    pub fn finish(self) -> Result<Vec<ErrorGroup>, String> {
        if self.overflowed {
            return Err(format!(
                "There are more than {MESSAGE_LIMIT} distinct error messages, which is the limit for grouping them. \
                 Narrow the question with --tool or --since."
            ));
        }
        let mut groups: Vec<_> = self.groups.into_values().collect();
        groups.sort_by_key(|group| {
            (std::cmp::Reverse(group.count), group.example.order(), group.key)
        });
        Ok(groups.into_iter().map(|group| *group).collect())
    }
}

impl Analysis for Errors {
    fn needs(&self) -> Needs {
        Needs { context: Context::Failures, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        if let (Record::Call(call), Selection::Selected) = (record, selection)
            && call.failed()
        {
            self.add_failure(call);
        }
    }

    fn merge(&mut self, other: Self) {
        self.overflowed |= other.overflowed;
        for (key, other) in other.groups {
            if let Some(group) = self.groups.get_mut(&key) {
                group.count += other.count;
                group.period.merge(other.period);
                group.wordings.merge(other.wordings);
                other.agents.iter().for_each(|agent| group.add_agent(agent));
                if other.example.order() < group.example.order() {
                    group.example = other.example;
                }
            } else {
                self.groups.insert(key, other);
            }
        }
        self.bound();
    }
}
