//! `hung-call`: a call showed no sign of life for too long.

use std::time::Duration;

use super::{Fact, Incident, Kind, Status, history::ServerHistory};
use crate::model::{Call, Outcome, Phase, Sentence, Time, sentence};

pub(super) fn find(server: &ServerHistory, timeout: Duration, until: Time) -> Vec<Incident> {
    server.slow_calls.iter().filter_map(|call| incident(call, server, timeout, until)).collect()
}

fn incident(
    call: &Call,
    server: &ServerHistory,
    timeout: Duration,
    until: Time,
) -> Option<Incident> {
    // Only its latest progress is known. If that came after `until`, the call was alive.
    let progress = call.detail().and_then(|detail| detail.last_progress);
    let start = progress.or(call.start())?;
    let tool = call.tool.as_ref().map_or_else(|| sentence!["a call"], Sentence::from);
    let ending = match call.outcome {
        Outcome::Unanswered if call.duration.is_none() => connection_end(call, start, server),
        outcome => {
            let error = call.error.as_ref().map(|error| sentence![": ", error]);
            Some(Fact::new(
                call.time,
                sentence!["it ended as ", <&str>::from(outcome), error],
                &call.location,
            ))
        }
    };
    let ending = ending.filter(|fact| fact.time < Some(until));
    if ending.as_ref().and_then(|fact| fact.time).unwrap_or(until).since(start) < timeout {
        return None;
    }
    let words = if progress.is_some() { " last showed progress" } else { " was called" };
    let fact = Fact::new(Some(start), sentence![tool, words], &call.location);
    let id = call.detail().and_then(|detail| detail.id.as_deref()).unwrap_or_default();
    let mut incident = Incident::open(
        Kind::HungCall,
        Status::Warning,
        &server.name,
        &format!("{}/{id}", call.tool_name()),
        fact,
    );
    (incident.client, incident.tool) = (call.client, call.tool.clone());
    incident.subject = call.tool.as_ref().map(Sentence::from);
    incident.cause = sentence!["no answer and no progress"];
    ending.into_iter().for_each(|fact| incident.close(fact));
    Some(incident)
}

/// A call with no answer is over once its connection is.
fn connection_end(call: &Call, start: Time, server: &ServerHistory) -> Option<Fact> {
    let events = &server.events[server.events.partition_point(|it| it.time < Some(start))..];
    let faults = &server.faults[server.faults.partition_point(|it| it.0.time < Some(start))..];
    let is_its = |client| call.client.is_none() || client == call.client;
    let event = events
        .iter()
        .find(|it| {
            is_its(it.location.origin.client)
                && (it.phase == Phase::Stopped || it.time > Some(start))
        })
        .map(|it| {
            let words = if it.phase == Phase::Stopped {
                "the server was stopped"
            } else {
                "the server was started anew"
            };
            Fact::new(it.time, sentence![words], &it.location)
        });
    let death = faults
        .iter()
        .find(|(it, _)| it.kind.state().is_some() && is_its(it.location.origin.client));
    let death = death.map(|(it, _)| Fact::new(it.time, sentence!["the server died"], &it.location));
    event.into_iter().chain(death).min_by_key(|fact| fact.time)
}
