//! `failed-start` and `crash`: a server is down, and a log says so.

use std::time::Duration;

use super::{Fact, Incident, Kind, Status, history::ServerHistory};
use crate::{
    formats::is_proxy,
    model::{Fault, FaultKind, Location, Map, Phase, ServerEvent, Time, sentence},
};

/// A client starts its servers within this long of each other.
const TOGETHER: Duration = Duration::from_secs(20);
/// And it gives up on one that does not answer within this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// A proxy has no say in which servers are started.
fn real(client: Option<&'static str>) -> Option<&'static str> {
    client.filter(|client| !is_proxy(client))
}

/// When each client started servers afresh, rather than again after a fault. In order of time.
pub(super) struct ClientStarts<'a>(Map<&'static str, Vec<&'a ServerEvent>>);

impl<'a> ClientStarts<'a> {
    pub fn new(servers: impl Iterator<Item = &'a ServerHistory<'a>>) -> Self {
        let mut starts: Map<_, Vec<_>> = Map::default();
        for server in servers {
            let is_retry = |event: &ServerEvent| {
                let earlier = &server.faults
                    [..server.faults.partition_point(|(it, _)| it.time <= event.time)];
                earlier
                    .last()
                    .is_some_and(|(fault, _)| fault.time.map(|time| time + PATIENCE) > event.time)
            };
            for &event in
                server.events.iter().filter(|it| it.phase != Phase::Stopped && !is_retry(it))
            {
                real(event.location.origin.client)
                    .into_iter()
                    .for_each(|client| starts.entry(client).or_default().push(event));
            }
        }
        starts.values_mut().for_each(|events| events.sort_by_key(|event| event.time));
        Self(starts)
    }

    /// The first time after `fault`, and before `limit`, that its client started with no sign of its server.
    fn without(&self, server: &ServerHistory, fault: &Fault, limit: Option<Time>) -> Option<Fact> {
        let client = real(fault.location.origin.client)?;
        let (starts, from) = (self.0.get(client)?, fault.time? + TOGETHER);
        let has_sign = |time: Time| {
            let (from, to) = (Some(time - TOGETHER), Some(time + PATIENCE));
            let event = server
                .events
                .get(server.events.partition_point(|it| it.time < from))
                .map(|it| it.time);
            let fault = server
                .faults
                .get(server.faults.partition_point(|it| it.0.time < from))
                .map(|it| it.0.time);
            event.into_iter().chain(fault).any(|time| time <= to)
        };
        let later = &starts[starts.partition_point(|it| it.time < Some(from))..];
        let start = later
            .iter()
            .take_while(|it| limit.is_none() || it.time < limit)
            .find(|it| !it.time.is_some_and(has_sign))?;
        Some(Fact::new(start.time, sentence![client, " started without it"], &start.location))
    }
}

/// A good start or an answered call.
struct Up<'a> {
    time: Option<Time>,
    client: Option<&'static str>,
    location: &'a Location,
    words: &'static str,
}

pub(super) fn find(server: &ServerHistory, client_starts: &ClientStarts) -> Vec<Incident> {
    let faults: Vec<_> = server
        .faults
        .iter()
        .filter(|(fault, fits)| *fits && fault.kind.state().is_some())
        .map(|it| &it.0)
        .collect();
    if faults.is_empty() {
        return Vec::new();
    }
    let starts =
        server.events.iter().filter(|event| event.phase == Phase::Connected).map(|it| Up {
            time: it.time,
            client: it.location.origin.client,
            location: &it.location,
            words: "it started",
        });
    let answers = server.calls.iter().filter(|(_, call)| call.was_answered).map(|(_, it)| Up {
        time: it.time,
        client: it.client,
        location: &it.location,
        words: "it answered a call",
    });
    let mut ups: Vec<_> = starts.chain(answers).collect();
    ups.sort_by_key(|up| (up.time, up.location.order()));

    let mut incidents: Vec<Incident> = Vec::new();
    let mut open: Map<_, (usize, &Fault)> = Map::default();
    // Closes an incident if something between its latest fault and the next one does.
    let try_closing = |incident: &mut Incident, last: &Fault, next: Option<&Fault>| {
        // Each client starts a server in its own way, so one's good start does not mend another's.
        let mends = |up: &&Up| {
            incident.kind == Kind::Crash
                || real(up.client).zip(incident.client).is_none_or(|(a, b)| a == b)
        };
        let later =
            &ups[ups.partition_point(|up| (up.time, up.location.order()) <= last.order())..];
        let before_next =
            |up: &&Up| next.is_none_or(|next| (up.time, up.location.order()) < next.order());
        let up = later
            .iter()
            .take_while(before_next)
            .find(mends)
            .map(|up| Fact::new(up.time, sentence![up.words], up.location));
        let limit = up.as_ref().map_or(next.and_then(|next| next.time), |up| up.time);
        let closing = client_starts.without(server, last, limit).or(up);
        closing.map(|fact| incident.close(fact)).is_some()
    };
    for fault in faults {
        let (kind, status, verb) = match fault.kind {
            FaultKind::FailedStart => (Kind::FailedStart, Status::Critical, "it failed to start: "),
            _ => (Kind::Crash, Status::Warning, "it died: "),
        };
        let (client, reason) = (real(fault.location.origin.client), fault.reason());
        let fact = Fact::new(fault.time, sentence![verb, &reason], &fault.location);
        let key = (kind as u8, client);
        let at = match open.get(&key) {
            Some(&(at, last)) if !try_closing(&mut incidents[at], last, Some(fault)) => {
                incidents[at].count += 1;
                incidents[at].facts.push(fact);
                at
            }
            _ => {
                incidents.push(Incident {
                    client,
                    ..Incident::open(kind, status, &server.name, client.unwrap_or_default(), fact)
                });
                incidents.len() - 1
            }
        };
        (incidents[at].cause, incidents[at].last, incidents[at].message) =
            (sentence![&reason], fault.time, Some(reason));
        open.insert(key, (at, fault));
    }
    for (at, last) in open.into_values() {
        try_closing(&mut incidents[at], last, None);
    }
    incidents
}
