//! Each server: who talks to it, how it was last seen, and its faults.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::{Analysis, groups::Groups, wording::Keys};
use crate::formats::is_proxy;
use crate::model::{
    Call, Diagnostic, Fault, FaultKind, Location, Map, Millis, Name, Needs, Phase, Record, Redact,
    Selection, ServerEvent, State, Text, Time, UNKNOWN, cause::StatedError, fingerprint, kind,
    slug,
};

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Server {
    pub server: Name,
    /// All that use it, separated by commas.
    pub client: Option<Name>,
    pub state: State,
    pub last_seen: Option<Time>,
    pub calls: u64,
    /// Whether a log was read that shows its calls, or would have.
    pub shows_calls: bool,
    pub failures: u64,
    pub faults: Vec<FaultRow>,
    /// Set if its latest start has not ended.
    pub waiting: Option<Waiting>,
}

/// A fault, and what its text and the records around it say of it.
#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct FaultRow {
    #[serde(flatten)]
    pub fault: Fault,
    pub reason: Text,
    /// The line of standard error that states the error, and the user's own frame.
    pub error: Option<Text>,
    pub frame: Option<Text>,
    /// The tools whose calls a crash cut short.
    pub open_calls: Vec<Name>,
    /// It is a failed start or a crash, and the server has been up since.
    pub mended: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Waiting {
    pub since: Option<Time>,
    /// Until its log ends.
    #[serde(rename = "waited_ms")]
    pub waited: Option<Millis>,
    pub error: Option<Text>,
    pub stderr: Option<Text>,
    pub location: Location,
}

impl Server {
    /// Its faults with repeats folded: how many there were, and the latest, in time order.
    pub fn distinct_faults(&self) -> Vec<(u64, &FaultRow)> {
        let (mut keys, mut folded) = (Keys::default(), indexmap::IndexMap::new());
        for row in self.faults.iter().rev() {
            let cause = row.error.as_ref().unwrap_or(&row.reason);
            let key = (row.fault.kind, fingerprint(keys.pattern(cause)), &row.open_calls);
            folded.entry(key).or_insert((0, row)).0 += 1;
        }
        folded.into_values().rev().collect()
    }

    pub fn has_trouble(&self) -> bool {
        !self.faults.is_empty() || self.waiting.is_some()
    }

    /// Whether it has failed to start or died, and been up since.
    pub fn has_recovered(&self) -> bool {
        matches!(self.state, State::Up | State::Stopped)
            && self
                .faults
                .iter()
                .rfind(|row| row.fault.kind.state().is_some())
                .is_some_and(|row| row.mended)
    }
}

/// When and where something was logged.
type Place = (Option<Time>, (usize, u64));

/// A sign of a server's state, with when and where it was logged.
type Sign = (Option<Time>, (usize, u64), State);

/// What the logs show of one server with one client.
#[derive(Clone, Default)]
struct Seen {
    latest: Sign,
    last_up: Option<Place>,
    last_start: Option<ServerEvent>,
    last_seen: Option<Time>,
    calls: u64,
    shows_calls: bool,
    failures: u64,
    faults: Vec<Fault>,
    /// The calls that failed because the server was gone.
    cut_short: Vec<Call>,
}

impl Seen {
    fn merge(&mut self, other: Self) {
        (self.latest, self.last_seen) =
            (self.latest.max(other.latest), self.last_seen.max(other.last_seen));
        (self.calls, self.failures) = (self.calls + other.calls, self.failures + other.failures);
        self.last_up = self.last_up.max(other.last_up);
        self.shows_calls |= other.shows_calls;
        other.last_start.into_iter().for_each(|start| self.started(start));
        self.faults.extend(other.faults);
        self.cut_short.extend(other.cut_short);
    }

    fn started(&mut self, start: ServerEvent) {
        let starts = self.last_start.take().into_iter().chain([start]);
        self.last_start = starts.max_by_key(|start| (start.time, start.location.order()));
    }
}

/// The latest stretches of one server's standard error.
#[derive(Clone, Default)]
struct Written(BTreeMap<(Time, (usize, u64)), Text>);

impl Written {
    const KEPT: usize = 32;

    fn extend(&mut self, more: impl IntoIterator<Item = ((Time, (usize, u64)), Text)>) {
        self.0.extend(more);
        while self.0.len() > Self::KEPT {
            self.0.pop_first();
        }
    }

    fn since(&self, start: Time) -> Option<Text> {
        let texts: Vec<_> = self.0.range((start, (0, 0))..).map(|(_, text)| &**text).collect();
        (!texts.is_empty()).then(|| texts.join("\n").into())
    }
}

#[derive(Clone, Default)]
pub struct Servers {
    /// By server and client.
    seen: Groups<Seen>,
    /// By the slug of the server's name.
    written: Map<Name, Written>,
}

impl Analysis for Servers {
    fn needs(&self) -> Needs {
        Needs { diagnostics: true, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        let server = match (record, selection) {
            (Record::Call(call), Selection::Selected) => &call.server,
            (Record::Server(event), Selection::Selected) => &event.server,
            (Record::Fault(fault), Selection::Selected) => &fault.server,
            (Record::Diagnostic(diagnostic), Selection::Selected) => return self.wrote(diagnostic),
            _ => return,
        };
        let key = [server.as_deref().unwrap_or(UNKNOWN), record.client().unwrap_or_default()];
        let (Some(seen), (time, location)) = (self.seen.entry(key), record.place()) else { return };
        seen.last_seen = seen.last_seen.max(time);
        if let Some((_, state)) = record.server_state() {
            seen.latest = seen.latest.max((time, location.order(), state));
            seen.last_up =
                seen.last_up.max((state == State::Up).then_some((time, location.order())));
        }
        match record {
            Record::Call(call) => {
                (seen.calls, seen.failures) =
                    (seen.calls + 1, seen.failures + u64::from(call.failed()));
                seen.shows_calls = true;
                if call.has_kind(kind::DISCONNECT) {
                    seen.cut_short.push(call.clone());
                }
            }
            Record::Server(event) => {
                seen.shows_calls |= !event.hides_calls;
                if event.phase == Phase::Starting {
                    seen.started(event.clone());
                }
            }
            Record::Fault(fault) => seen.faults.push((**fault).clone()),
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.seen.merge(other.seen, Seen::merge);
        for (server, written) in other.written {
            self.written.entry(server).or_default().extend(written.0);
        }
    }
}

impl Servers {
    fn wrote(&mut self, diagnostic: &Diagnostic) {
        let Diagnostic { server, time, location, text, .. } = diagnostic;
        let written = self.written.entry(slug(server.as_deref().unwrap_or(UNKNOWN))).or_default();
        written.extend([((*time, location.order()), text.clone())]);
    }

    /// One row a server. Those that are broken come first. `log_end` gives the last time in the
    /// log that a location is in.
    pub fn finish(self, log_end: impl Fn(&Location) -> Option<Time>) -> Result<Vec<Server>> {
        let all: Vec<_> = self.seen.finish()?.collect();
        let waiting = |server: &Name, start: ServerEvent| {
            let stderr = self
                .written
                .get(&slug(server))
                .zip(start.time)
                .and_then(|(written, start)| written.since(start));
            Waiting {
                since: start.time,
                waited: Millis::between(start.time, log_end(&start.location)),
                error: stderr.as_deref().and_then(StatedError::find).map(|it| it.text.into()),
                stderr,
                location: start.location,
            }
        };
        let server = |by_client| Server::new(by_client, waiting);
        let mut servers: Vec<_> = all.chunk_by(|a, b| a.0[0] == b.0[0]).map(server).collect();
        servers.sort_by_key(|server| (!server.state.is_broken(), !server.has_trouble()));
        Ok(servers)
    }
}

impl Server {
    fn new(
        by_client: &[([Name; 2], Seen)],
        waiting: impl Fn(&Name, ServerEvent) -> Waiting,
    ) -> Self {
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
        all.cut_short.sort_by_key(Call::order);
        let row = |fault: Fault| {
            let client = fault.location.origin.client.map(Name::from).filter(is_real);
            let mends = |other: &Name| {
                fault.kind == FaultKind::Disconnect
                    || !is_real(other)
                    || client.as_ref().is_none_or(|it| it == other)
            };
            let mended = fault.kind.state().is_some()
                && by_client
                    .iter()
                    .any(|([_, other], seen)| mends(other) && seen.last_up > Some(fault.order()));
            FaultRow::new(fault, &all.cut_short, mended)
        };
        let (server, state) =
            (&by_client[0].0[0], if fails_for_one { State::FailedStart } else { all.latest.2 });
        Self {
            server: server.clone(),
            client: (!clients.is_empty()).then(|| clients.join(", ").into()),
            state,
            last_seen: all.last_seen,
            calls: all.calls,
            shows_calls: all.shows_calls,
            failures: all.failures,
            faults: all.faults.into_iter().map(row).collect(),
            waiting: all
                .last_start
                .filter(|_| state == State::Starting)
                .map(|start| waiting(server, start)),
        }
    }
}

impl FaultRow {
    /// `cut_short` is in the order of time.
    fn new(fault: Fault, cut_short: &[Call], mended: bool) -> Self {
        /// On each side of a crash. Calls to a server that is already dead can be many.
        const SEARCHED: usize = 32;
        let at = cut_short.partition_point(|call| call.time < fault.time);
        let near = cut_short[at.saturating_sub(SEARCHED)..].iter().take(2 * SEARCHED);
        let open =
            near.filter(|call| fault.kind == FaultKind::Disconnect && fault.fell_within(call));
        let mut open_calls: Vec<Name> = open.map(|call| call.tool_name().into()).collect();
        open_calls.sort();
        open_calls.dedup();
        let stated = fault.stated_error();
        let reason = fault.reason_given(stated.as_ref());
        let (error, frame) = stated.map(|it| (it.text.into(), it.frame.map(Text::from))).unzip();
        Self { fault, reason, error, frame: frame.flatten(), open_calls, mended }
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
