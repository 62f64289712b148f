//! Makes one record of several sightings: who wins, and which log each field comes from.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    Sources,
    calls::{Member, Shifts},
    names::RealNames,
    sighting::{Shapes, Sighting},
};
use crate::{
    formats::Vantage,
    model::{Call, Detail, Location, Names, Outcome, Record, kind},
};

/// A definite outcome beats none, and a failure beats all. Of two failures, the one wins whose kind
/// says more than that there was an error.
pub fn certainty(call: &Call) -> u8 {
    match call.outcome {
        Outcome::NeverRan => 0,
        Outcome::Unanswered => 1,
        Outcome::Unknown => 2,
        Outcome::Ok => 3,
        Outcome::Cancelled => 4,
        Outcome::Failed if call.has_kind(kind::TOOL_ERROR) || call.kind.is_none() => 5,
        Outcome::Failed => 6,
    }
}

fn shift(location: &Location, shifts: &Shifts) -> i64 {
    shifts.get(&location.origin.index).copied().unwrap_or(0)
}

pub fn calls(
    group: &[Member],
    sightings: &[Sighting],
    shapes: &Shapes,
    sources: &Sources,
    names: &RealNames,
    shifts: &Shifts,
) -> Call {
    let account = |member: &Member| {
        let sighting = &sightings[member.index];
        let (mut call, trust) = (sighting.to_call(shapes), sighting.clues.names);
        call.time = call.time.map(|time| time.shifted(shift(&call.location, shifts)));
        names.rename(&mut call, trust);
        (call, trust)
    };
    let mut accounts: SmallVec<[_; 3]> =
        group.iter().filter(|member| !member.is_repeat).map(account).collect();
    if accounts.len() == 1 {
        return accounts.swap_remove(0).0;
    }
    accounts.sort_by_key(|(call, _)| sources.of(&call.location).place());
    let all = || accounts.iter().map(|(call, _)| call);
    let best_named = |which: usize| {
        let has_name = |call: &Call| [&call.server, &call.tool][which].is_some();
        let trusted = accounts.iter().filter(|(call, _)| has_name(call));
        trusted.min_by_key(|(call, trust)| {
            (*trust == Names::MadeUp, names.spellings(&call.location, *trust)[which])
        })
    };
    let is_client =
        |call: &&Call| sources.of(&call.location).format.matching.vantage == Vantage::Client;

    let mut call = all().rev().max_by_key(|call| certainty(call)).unwrap_or(&accounts[0].0).clone();
    if call.outcome == Outcome::Unanswered && all().any(|it| it.outcome == Outcome::NeverRan) {
        // The transcript words a Ctrl-C as it does a refusal, but the call was under way.
        call.outcome = Outcome::Cancelled;
    }
    call.error = call
        .error
        .or_else(|| all().filter(|it| it.outcome == call.outcome).find_map(|it| it.error.clone()));
    call.server = best_named(0).and_then(|(it, _)| it.server.clone());
    call.tool = best_named(1).and_then(|(it, _)| it.tool.clone());
    call.client = all().filter(is_client).chain(all()).find_map(|it| it.client);
    call.duration = all().find_map(|it| it.duration);
    call.agent = all().find_map(|it| it.agent.clone());
    call.resource = all().find_map(|it| it.resource.clone());
    call.argument_names = all().find_map(|it| it.argument_names.clone());
    call.session = all().find_map(|it| it.session.clone());
    call.blind_spot = call.blind_spot.filter(|_| all().all(|it| it.blind_spot.is_some()));
    call.detail = all()
        .filter_map(|it| it.detail.clone())
        .reduce(|best, other| Box::new(fill(*best, *other)));
    call
}

fn fill(best: Detail, other: Detail) -> Detail {
    Detail {
        id: best.id.or(other.id),
        method: best.method.or(other.method),
        code: best.code.or(other.code),
        request_bytes: best.request_bytes.or(other.request_bytes),
        response_bytes: best.response_bytes.or(other.response_bytes),
        attempts: best.attempts.or(other.attempts),
        exhausted: best.exhausted || other.exhausted,
        last_progress: best.last_progress.max(other.last_progress),
        troubleshooting: best.troubleshooting.or(other.troubleshooting),
        action: best.action.or(other.action),
        task_name: best.task_name.or(other.task_name),
        delegated_by: best.delegated_by.or(other.delegated_by),
        arguments: best.arguments.or(other.arguments),
        edit: best.edit.or(other.edit),
    }
}

/// The most trusted log's record, with the standard error and the client that others know.
pub fn events<'a>(
    group: impl Iterator<Item = &'a Record> + Clone,
    sources: &Sources,
    names: &RealNames,
    shifts: &Shifts,
) -> Record {
    let mut accounts: Vec<_> = group.clone().collect();
    accounts.sort_by_key(|record| sources.of(record.place().1).place());
    let mut record = accounts[0].clone();
    // The group starts with a client's record, if it has one.
    let client = group.clone().find_map(Record::client);
    let seconds = shift(record.place().1, shifts);
    let faults = || {
        accounts
            .iter()
            .filter_map(|it| if let Record::Fault(fault) = it { Some(fault) } else { None })
    };
    let (server, time, location) = match &mut record {
        Record::Fault(fault) => {
            fault.stderr = faults().find_map(|it| it.stderr.clone());
            fault.cause = faults().find_map(|it| it.cause);
            fault.launch.command = faults().find_map(|it| it.launch.command.clone());
            fault.launch.http = faults().any(|it| it.launch.http);
            (&mut fault.server, fault.time.as_mut(), &mut fault.location)
        }
        Record::Server(event) => (&mut event.server, event.time.as_mut(), &mut event.location),
        Record::Diagnostic(it) => (&mut it.server, Some(&mut it.time), &mut it.location),
        _ => return record,
    };
    *server = names.server(server, location);
    time.into_iter().for_each(|time| *time = time.shifted(seconds));
    if location.origin.client != client {
        Arc::make_mut(&mut location.origin).client = client;
    }
    record
}
