//! Each server: who talks to it, how it was last seen, and its faults.

use anyhow::Result;
use serde::Serialize;

use super::{Analysis, errors::Keys, groups::Groups};
use crate::model::{
    Fault, FaultKind, Name, Outcome, Phase, Record, Redact, Selection, Time, UNKNOWN, fingerprint,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    #[default]
    Unknown,
    Starting,
    /// Connected, or answering calls, when the log last showed it.
    Up,
    Stopped,
    Disconnected,
    FailedStart,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Server {
    pub server: Name,
    pub client: Option<Name>,
    pub state: State,
    pub last_seen: Option<Time>,
    pub calls: u64,
    pub failures: u64,
    pub faults: Vec<Fault>,
}

impl Server {
    /// Its faults with repeats folded: how many there were, and the latest, in time order.
    pub fn distinct_faults(&self) -> Vec<(u64, &Fault)> {
        let (mut keys, mut folded) = (Keys::default(), indexmap::IndexMap::new());
        for fault in self.faults.iter().rev() {
            let last_words = fault
                .stderr
                .as_deref()
                .and_then(|stderr| stderr.lines().last())
                .unwrap_or_default();
            let key = (
                fault.kind,
                fingerprint(keys.pattern(&fault.message)),
                fingerprint(keys.pattern(last_words)),
            );
            folded.entry(key).or_insert((0, fault)).0 += 1;
        }
        folded.into_values().rev().collect()
    }
}

#[derive(Clone, Default)]
struct Seen {
    /// The latest sign of its state, with where that stands in the logs.
    state: (Option<Time>, (usize, u64), State),
    last_seen: Option<Time>,
    calls: u64,
    failures: u64,
    faults: Vec<Fault>,
}

#[derive(Clone, Default)]
pub struct Servers(Groups<Seen>);

impl Analysis for Servers {
    fn add(&mut self, record: &Record, selection: Selection) {
        let (server, state) = match (record, selection) {
            // An error may be the client's own, about a server that has gone.
            (Record::Call(call), Selection::Selected) => {
                let answered = call.outcome == Outcome::Ok || call.location.origin.client.is_none();
                (&call.server, answered.then_some(State::Up))
            }
            (Record::Server(event), Selection::Selected) => {
                (&event.server, Some(state_in(event.phase)))
            }
            (Record::Fault(fault), Selection::Selected) => (&fault.server, state_after(fault.kind)),
            _ => return,
        };
        let (time, location) = record.place();
        let Some(seen) = self.0.entry([
            server.as_deref().unwrap_or(UNKNOWN),
            location.origin.client.unwrap_or_default(),
        ]) else {
            return;
        };
        seen.last_seen = seen.last_seen.max(time);
        if let Some(state) = state {
            seen.state = seen.state.max((time, location.order(), state));
        }
        match record {
            Record::Call(call) => {
                (seen.calls, seen.failures) =
                    (seen.calls + 1, seen.failures + u64::from(call.failed()))
            }
            Record::Fault(fault) => seen.faults.push((**fault).clone()),
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0, |seen, other| {
            (seen.state, seen.last_seen) =
                (seen.state.max(other.state), seen.last_seen.max(other.last_seen));
            (seen.calls, seen.failures) =
                (seen.calls + other.calls, seen.failures + other.failures);
            seen.faults.extend(other.faults);
        });
    }
}

fn state_in(phase: Phase) -> State {
    match phase {
        Phase::Starting => State::Starting,
        Phase::Connected => State::Up,
        Phase::Stopped => State::Stopped,
    }
}

fn state_after(fault: FaultKind) -> Option<State> {
    match fault {
        FaultKind::FailedStart => Some(State::FailedStart),
        FaultKind::Disconnect => Some(State::Disconnected),
        _ => None,
    }
}

impl Servers {
    /// Those that are down come first.
    pub fn finish(self) -> Result<Vec<Server>> {
        let server = |([server, client], mut seen): ([Name; 2], Seen)| {
            seen.faults.sort_by_key(Fault::order);
            let Seen { state: (.., state), last_seen, calls, failures, faults } = seen;
            Server {
                server,
                client: Some(client).filter(|name| !name.is_empty()),
                state,
                last_seen,
                calls,
                failures,
                faults,
            }
        };
        let mut servers: Vec<_> = self.0.finish()?.map(server).collect();
        servers
            .sort_by_key(|server| (server.state < State::Disconnected, server.faults.is_empty()));
        Ok(servers)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct FaultCount {
    pub server: Name,
    pub kind: Name,
    pub faults: u64,
}

/// Counts faults by server and kind.
#[derive(Clone, Default)]
pub struct FaultTally(Groups<u64>);

impl FaultTally {
    pub fn add(&mut self, fault: &Fault) {
        let key = [fault.server.as_deref().unwrap_or(UNKNOWN), fault.kind.into()];
        self.0.entry(key).into_iter().for_each(|count| *count += 1);
    }

    pub fn merge(&mut self, other: Self) {
        self.0.merge(other.0, |count, other| *count += other);
    }

    /// The commonest first.
    pub fn finish(self) -> Result<Vec<FaultCount>> {
        let mut counts: Vec<_> = self
            .0
            .finish()?
            .map(|([server, kind], faults)| FaultCount { server, kind, faults })
            .collect();
        counts.sort_by_key(|count| std::cmp::Reverse(count.faults));
        Ok(counts)
    }
}
