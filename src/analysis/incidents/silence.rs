//! `silent`: steady traffic in a server's own log stopped, with no clean stop. `kill -9` leaves no other trace.

use std::{collections::BTreeMap, time::Duration};

use super::{Fact, Incident, Kind, RATE_SPAN, Status, history::ServerHistory};
use crate::model::{Location, Phase, Sentence, TaskNews, Time, sentence};

const SHORTEST: Duration = Duration::from_secs(5 * 60);
/// A silence is this many times the usual gap.
const FAR_LONGER: u32 = 5;
/// Traffic is steady once it has had so many gaps, over at least [`SHORTEST`].
const STEADY: usize = 8;

/// The gap such that half of the hour before the last sign passed in longer ones. Weighing gaps by
/// their length keeps bursts of calls from passing for steady traffic.
fn usual_gap(signs: &[(Time, &Location)]) -> Option<Duration> {
    let last = signs.last()?.0;
    let recent = &signs[signs.partition_point(|(time, _)| *time + RATE_SPAN < last)..];
    let mut gaps: Vec<_> = recent.windows(2).map(|pair| pair[1].0.since(pair[0].0)).collect();
    let span = last.since(recent[0].0);
    gaps.sort_unstable();
    let mut passed = Duration::ZERO;
    let usual = gaps.into_iter().find(|&gap| {
        passed += gap;
        passed >= span / 2
    })?;
    (span >= SHORTEST && span >= usual * STEADY as u32).then_some(usual)
}

pub(super) fn find(
    server: &ServerHistory,
    held: &[(Option<Time>, usize, Option<Sentence>)],
    until: Time,
) -> Vec<Incident> {
    if !server.calls.iter().any(|(_, call)| call.fits_filter) {
        return Vec::new();
    }
    // Where calls go unlogged, what they do to tasks still shows.
    let is_request = |news: &TaskNews| {
        matches!(
            news,
            TaskNews::HandedOut | TaskNews::Progress { .. } | TaskNews::Done | TaskNews::ToldToWait
        )
    };
    let steps = server
        .tasks
        .iter()
        .filter(|event| is_request(&event.news))
        .map(|it| (it.time, &it.location));
    let signs = server.calls.iter().map(|(_, call)| (call.time, &call.location)).chain(steps);
    let own = signs.filter(|(_, location)| location.origin.client.is_none());
    let mut signs: Vec<_> = own.filter_map(|(time, location)| Some((time?, location))).collect();
    signs.sort_by_key(|(time, location)| (*time, location.order()));

    let stops = server
        .events
        .iter()
        .filter(|event| event.phase == Phase::Stopped)
        .map(|it| (it.time, &it.location));
    let deaths = server
        .faults
        .iter()
        .filter(|(it, _)| it.kind.state().is_some())
        .map(|(it, _)| (it.time, &it.location));
    let mut endings: Vec<_> = stops.clone().chain(deaths).filter_map(|(time, _)| time).collect();
    endings.sort();

    let (mut incidents, mut holdings, mut changes) =
        (Vec::new(), BTreeMap::new(), held.iter().peekable());
    for (at, &(last, location)) in signs.iter().enumerate() {
        let next = signs.get(at + 1);
        let silence = next.map_or(until, |next| next.0).since(last);
        let Some(usual) = (silence > SHORTEST).then(|| usual_gap(&signs[..=at])).flatten() else {
            continue;
        };
        let limit = SHORTEST.max(usual * FAR_LONGER);
        let ending = endings.get(endings.partition_point(|&time| time < last));
        if silence <= limit || ending.is_some_and(|&time| time <= last + limit) {
            continue;
        }
        // A server that still recovers leases is alive, and the task is then held no longer.
        while let Some((_, task, holding)) =
            changes.next_if(|(time, ..)| *time < Some(last + silence))
        {
            holdings.insert(task, holding);
        }
        let held: Vec<_> = holdings.values().filter_map(|holding| (*holding).clone()).collect();
        let status = if held.is_empty() { Status::Warning } else { Status::Critical };
        let usual = usual.max(Duration::from_secs(1));
        let fact = Fact::new(
            Some(last),
            sentence!["the last call; until then one came about every ", usual],
            location,
        );
        let mut incident = Incident::open(Kind::Silent, status, &server.name, "", fact);
        let held = (!held.is_empty()).then(|| sentence!["; ", Sentence::list(held)]);
        incident.cause =
            sentence!["calls came every ", usual, ", then ceased with no clean stop", held];
        let stop =
            stops.clone().find(|(time, _)| *time > Some(last) && *time < Some(last + silence));
        let closing = stop
            .map(|(time, location)| Fact::new(time, sentence!["it was stopped cleanly"], location));
        let closing = closing.or_else(|| {
            next.map(|&(time, location)| {
                Fact::new(Some(time), sentence!["calls came again"], location)
            })
        });
        closing.into_iter().for_each(|fact| incident.close(fact));
        incidents.push(incident);
    }
    incidents
}
