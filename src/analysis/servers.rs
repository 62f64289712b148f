//! Each server: who talks to it, how it was last seen, and its faults.

use anyhow::Result;
use serde::Serialize;

use super::{Analysis, groups::Groups, wording::Keys};
use crate::formats::is_proxy;
use crate::model::{Fault, Name, Record, Redact, Selection, State, Time, UNKNOWN, fingerprint};

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Server {
    pub server: Name,
    /// All that use it, separated by commas.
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

/// A sign of a server's state, with when and where it was logged.
type Sign = (Option<Time>, (usize, u64), State);

/// What the logs show of one server with one client.
#[derive(Clone, Default)]
struct Seen {
    latest: Sign,
    last_seen: Option<Time>,
    calls: u64,
    failures: u64,
    faults: Vec<Fault>,
}

impl Seen {
    fn merge(&mut self, other: Self) {
        (self.latest, self.last_seen) =
            (self.latest.max(other.latest), self.last_seen.max(other.last_seen));
        (self.calls, self.failures) = (self.calls + other.calls, self.failures + other.failures);
        self.faults.extend(other.faults);
    }
}

/// By server and client.
#[derive(Clone, Default)]
pub struct Servers(Groups<Seen>);

impl Analysis for Servers {
    fn add(&mut self, record: &Record, selection: Selection) {
        let server = match (record, selection) {
            (Record::Call(call), Selection::Selected) => &call.server,
            (Record::Server(event), Selection::Selected) => &event.server,
            (Record::Fault(fault), Selection::Selected) => &fault.server,
            _ => return,
        };
        let key = [server.as_deref().unwrap_or(UNKNOWN), record.client().unwrap_or_default()];
        let (Some(seen), (time, location)) = (self.0.entry(key), record.place()) else { return };
        seen.last_seen = seen.last_seen.max(time);
        if let Some((_, state)) = record.server_state() {
            seen.latest = seen.latest.max((time, location.order(), state));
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
        self.0.merge(other.0, Seen::merge);
    }
}

impl Servers {
    /// One row a server. Those that are broken come first.
    pub fn finish(self) -> Result<Vec<Server>> {
        let all: Vec<_> = self.0.finish()?.collect();
        let mut servers: Vec<_> = all.chunk_by(|a, b| a.0[0] == b.0[0]).map(Server::new).collect();
        servers.sort_by_key(|server| (!server.state.is_broken(), server.faults.is_empty()));
        Ok(servers)
    }
}

impl Server {
    fn new(by_client: &[([Name; 2], Seen)]) -> Self {
        let is_real = |client: &Name| !client.is_empty() && !is_proxy(client);
        let (real, others): (Vec<_>, Vec<_>) =
            by_client.iter().partition(|([_, client], _)| is_real(client));
        // Each client starts a server in its own way, so one's good start does not mend another's.
        let latest_other = others.iter().map(|(_, seen)| seen.latest).max();
        let fails_for_one = real.iter().any(|(_, seen)| {
            seen.latest.2 == State::FailedStart && Some(seen.latest) > latest_other
        });
        let named = if real.is_empty() { &others } else { &real };
        let clients: Vec<_> = named
            .iter()
            .map(|([_, client], _)| client.as_str())
            .filter(|it| !it.is_empty())
            .collect();

        let mut all = Seen::default();
        by_client.iter().for_each(|(_, seen)| all.merge(seen.clone()));
        all.faults.sort_by_key(Fault::order);
        let Seen { latest: (.., latest), last_seen, calls, failures, faults } = all;
        Self {
            server: by_client[0].0[0].clone(),
            client: (!clients.is_empty()).then(|| clients.join(", ").into()),
            state: if fails_for_one { State::FailedStart } else { latest },
            last_seen,
            calls,
            failures,
            faults,
        }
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
