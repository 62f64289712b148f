//! Adds to each incident what came just before it and what happened meanwhile. Nearness is not called a cause.

use std::{sync::Arc, time::Duration};

use super::{Fact, Incident, Kind, history::ServerHistory};
use crate::model::{Issue, Phase, Report, Sentence, Time, sentence};

const JUST_BEFORE: Duration = Duration::from_secs(10 * 60);
/// Of each sort of fact from around it, an incident gets so many of the first and of the last.
const MOST: usize = 15;

/// The items from just before an incident to its end.
fn around<'a, T>(
    items: &'a [T],
    time: impl Fn(&T) -> Option<Time>,
    incident: &Incident,
) -> &'a [T] {
    let from = incident.start.map(|start| start - JUST_BEFORE);
    let items = &items[items.partition_point(|it| time(it) < from)..];
    &items[..items.partition_point(|it| incident.is_open || time(it) < incident.end)]
}

/// The first and the last of them, with a word on those in between.
fn ends(facts: Vec<Fact>) -> Vec<Fact> {
    let left_out = facts.len().saturating_sub(2 * MOST);
    if left_out < 2 {
        return facts;
    }
    let mut kept = facts;
    let gap = Fact::new(
        kept[MOST].time,
        sentence!["(", left_out as u64, " more facts of this sort are left out)"],
        &kept[MOST].location,
    );
    kept.splice(MOST..MOST + left_out, [gap]);
    kept
}

/// Its starts and clean stops, each with a few words for it.
fn restarts(server: &ServerHistory) -> Vec<(Fact, &'static str)> {
    let mut facts: Vec<(Fact, _)> = Vec::new();
    let first_call = server.calls.first().map(|(_, call)| call.time);
    for (at, event) in server.events.iter().enumerate() {
        let is_again = first_call.is_some_and(|time| time < event.time);
        let is_said = at > 0
            && server.events[at - 1].phase == Phase::Starting
            && event.phase == Phase::Connected;
        let (text, words) = match event.phase {
            _ if is_said => continue,
            Phase::Stopped => ("the server was stopped cleanly", "a clean stop"),
            _ if is_again => ("the server was restarted", "a restart"),
            _ => ("the server was started", "the start"),
        };
        facts.push((Fact::new(event.time, sentence![text], &event.location), words));
    }
    facts
}

/// How the issues differ from one report to the next.
fn report_changes(reports: &[Arc<Report>]) -> Vec<Fact> {
    let change = |before: &[Issue], report: &Report| {
        let lacks = |issues: &[Issue], issue: &Issue| {
            issues
                .iter()
                .all(|it| (&it.title, &it.description) != (&issue.title, &issue.description))
        };
        let new = report.issues.iter().filter(|issue| lacks(before, issue));
        let new: Vec<_> =
            new.map(|issue| sentence![&issue.title, " (", &issue.description, ")"]).collect();
        let mut gone: Vec<_> = before
            .iter()
            .map(|issue| &issue.title)
            .filter(|title| report.issues.iter().all(|it| it.title != **title))
            .collect();
        gone.dedup();
        let new = (!new.is_empty()).then(|| sentence!["now has ", Sentence::list(new)]);
        let gone = (!gone.is_empty()).then(|| {
            sentence!["no longer has ", Sentence::list(gone.into_iter().map(Sentence::from))]
        });
        let text = new.into_iter().chain(gone).reduce(|new, gone| sentence![new, "; it ", gone])?;
        Some(Fact::new(Some(report.time), sentence!["the report ", text], &report.location))
    };
    let befores = [&[][..]].into_iter().chain(reports.iter().map(|report| &report.issues[..]));
    befores.zip(reports).filter_map(|(before, report)| change(before, report)).collect()
}

pub(super) fn add(
    incidents: &mut [Incident],
    server: &ServerHistory,
    setbacks: &[Fact],
    reports: &[Arc<Report>],
) {
    if incidents.is_empty() {
        return;
    }
    let restarts = restarts(server);
    for incident in incidents {
        let is_stall = matches!(incident.kind, Kind::Gridlock | Kind::NoProgress);
        let mut facts = ends(std::mem::take(&mut incident.facts));
        let restarts = around(&restarts, |(fact, _)| fact.time, incident);
        let setbacks = around(setbacks, |fact| fact.time, incident);
        let before = restarts.iter().filter(|(fact, _)| fact.time <= incident.start);
        let nearest = before
            .max_by_key(|(fact, _)| fact.time)
            .filter(|_| incident.kind == Kind::Failing && incident.client.is_none());
        if let Some(((fact, words), start)) = nearest.zip(incident.start) {
            let error = incident.message.as_ref().map(|error| sentence![": ", error]);
            incident.is_just_after = true;
            incident.cause = sentence![
                "from ",
                fact.time.map(|time| start.since(time)),
                " after ",
                *words,
                error
            ];
        }
        for near in
            [restarts.iter().map(|(fact, _)| fact).collect::<Vec<_>>(), setbacks.iter().collect()]
        {
            let is_new = |fact: &&Fact| facts.iter().all(|own| own.location != fact.location);
            let new = near
                .into_iter()
                .filter(is_new)
                .map(|fact| Fact { is_key: fact.is_key && is_stall, ..fact.clone() });
            let new = ends(new.collect());
            facts.extend(new);
        }
        if is_stall {
            let near = around(reports, |report| Some(report.time), incident);
            let last_before =
                near.partition_point(|report| Some(report.time) < incident.start).saturating_sub(1);
            facts.extend(ends(report_changes(&near[last_before..])));
        }
        facts.sort_by_key(|fact| fact.time);
        incident.facts = facts;
    }
}
