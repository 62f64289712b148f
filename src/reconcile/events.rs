//! Finds the faults, starts, stops and other records that several logs show.

use std::time::Duration;

use smallvec::SmallVec;

use super::{
    SourceInfo, Sources, calls::Shifts, names::RealNames, overlap::can_share_calls, sighting::Event,
};
use crate::{
    formats::Vantage,
    model::{Map, Record, Time, fingerprint, slug},
};

/// A client notices a start or a death some time after its proxy does.
const LIFE_SLACK: Duration = Duration::from_secs(5);

/// What two logs must agree on, beside the time.
fn key(record: &Record, names: &RealNames) -> u64 {
    let server = |name| names.server(name, record.place().1).as_deref().map(slug);
    match record {
        // A log that missed the start cannot tell a failed start from a crash.
        Record::Fault(fault) if fault.kind.state().is_some() => {
            fingerprint(("death", server(&fault.server)))
        }
        Record::Fault(fault) => fingerprint((fault.kind, server(&fault.server))),
        Record::Server(event) => fingerprint((event.phase, server(&event.server))),
        Record::Diagnostic(diagnostic) => {
            fingerprint((&diagnostic.text, server(&diagnostic.server)))
        }
        Record::Report(report) => fingerprint(("report", report.time)),
        Record::Agent(event) => fingerprint((event.news, &event.agent, &event.task)),
        Record::Run(run) => fingerprint(&run.id),
        Record::Task(event) => fingerprint((&event.news, &event.agent, &event.task, &event.name)),
        Record::Unlogged(unlogged) => fingerprint(("unlogged", unlogged.count)),
        Record::Call(_) | Record::NeverRan(_) | Record::Process(_) => 0,
    }
}

struct Group<'a> {
    from: Option<Time>,
    time: Option<Time>,
    source: &'a SourceInfo,
    members: SmallVec<[usize; 2]>,
}

/// The sightings of each event, as indices. A client's log comes first and takes in all that other
/// logs show of that moment, since a start that fails once for the client can run twice.
pub fn match_events(
    events: &[Event],
    sources: &Sources,
    names: &RealNames,
    shifts: &Shifts,
) -> Vec<SmallVec<[usize; 2]>> {
    let order = |at: &usize| {
        let (time, location) = events[*at].record.place();
        let place = sources.of(location).place();
        (place.0 != Vantage::Client, place, time, &location.origin.path, location.line)
    };
    let mut indices: Vec<_> = (0..events.len()).collect();
    indices.sort_by_key(order);

    // Each list of groups is in time order.
    let (mut groups, mut by_key, mut by_id) =
        (Vec::<Group>::new(), Map::<u64, Vec<usize>>::default(), Map::default());
    for at in indices {
        let (event, key) = (&events[at], key(&events[at].record, names));
        let ((time, location), clues) = (event.record.place(), event.clues());
        let (source, shift) =
            (sources.of(location), shifts.get(&location.origin.index).copied().unwrap_or(0));
        let [time, from] = [time, clues.not_before.or(time)].map(|time| Some(time?.shifted(shift)));
        let alike = by_key.entry(key).or_default();
        let place = alike.partition_point(|&group| groups[group].time <= time);
        let is_same = |&group: &usize| {
            let other = &groups[group];
            let (own, theirs) = (&source.format.matching, &other.source.format.matching);
            let slack = if own.writer == theirs.writer { own.clock_slack } else { LIFE_SLACK };
            let reaches =
                |from: Option<Time>, time: Option<Time>| from <= time.map(|time| time + slack);
            source.place() != other.source.place()
                && can_share_calls(own, theirs)
                && reaches(from, other.time)
                && reaches(other.from, time)
        };
        let near = alike[place.saturating_sub(4)..].iter().copied().take(8).filter(is_same);
        let nearest =
            near.min_by_key(|&group| groups[group].time.zip(time).map(|(a, b)| a.distance(b)));
        let id = clues.id.map(|id| (id, key));
        let group = id.and_then(|id| by_id.get(&id).copied()).or(nearest).unwrap_or_else(|| {
            alike.insert(place, groups.len());
            groups.push(Group { from, time, source, members: SmallVec::new() });
            groups.len() - 1
        });
        by_id.extend(id.map(|id| (id, group)));
        groups[group].members.push(at);
    }
    groups.sort_by_key(|group| group.time);
    groups.into_iter().map(|group| group.members).collect()
}
