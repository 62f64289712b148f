//! What was written around a failure: errors, standard error, faults, and news of its agent.

use std::time::Duration;

use super::Row;
use crate::model::{AgentEvent, AgentNews, Diagnostic, Fault, Map, Name, slug};

const MOST_NEARBY: usize = 3;
/// On each side of a failure, so that a flood of errors does not cost time for every one.
const SEARCHED: usize = 200;

pub struct Surroundings {
    window: Duration,
    /// By the slug of their server, in time order.
    diagnostics: Map<Option<Name>, Vec<Diagnostic>>,
    faults: Map<Option<Name>, Vec<Fault>>,
    agents: Map<(Name, AgentNews), Vec<AgentEvent>>,
}

impl Surroundings {
    pub fn new(
        mut diagnostics: Vec<Diagnostic>,
        mut faults: Vec<Fault>,
        mut agents: Vec<AgentEvent>,
        window: Duration,
    ) -> Self {
        let mut indexed = Self {
            window,
            diagnostics: Map::default(),
            faults: Map::default(),
            agents: Map::default(),
        };
        diagnostics.sort_by_key(|diagnostic| (diagnostic.time, diagnostic.location.order()));
        faults.sort_by_key(Fault::order);
        for fault in faults {
            indexed.faults.entry(fault.server.as_deref().map(slug)).or_default().push(fault);
        }
        agents.sort_by_key(|event| (event.time, event.location.order()));
        diagnostics.into_iter().for_each(|it| {
            indexed.diagnostics.entry(it.server.as_deref().map(slug)).or_default().push(it)
        });
        agents
            .into_iter()
            .for_each(|it| indexed.agents.entry((it.agent.clone(), it.news)).or_default().push(it));
        indexed
    }

    pub fn add_to(&self, row: &mut Row) {
        let failure = &row.failure;
        let Some((start, end)) = failure.start().zip(failure.time) else { return };
        let latest = |news| {
            let events = self.agents.get(&(failure.agent.clone()?, news))?;
            events[..events.partition_point(|event| event.time <= end)]
                .last()
                .cloned()
                .map(Box::new)
        };
        (row.registration, row.last_assignment) =
            (latest(AgentNews::Registered), latest(AgentNews::Assigned));
        if !self.faults.is_empty()
            && let Some(all) = self.faults.get(&failure.server.as_deref().map(slug))
        {
            let since = all[all.partition_point(|it| it.time < Some(start))..].iter();
            let within = since.take(SEARCHED).filter(|fault| fault.fell_within(failure));
            row.faults = within.take(MOST_NEARBY).cloned().collect();
        }
        if row.report.is_some() || self.diagnostics.is_empty() {
            return;
        }
        let Some(all) = self.diagnostics.get(&failure.server.as_deref().map(slug)) else { return };
        let at = all.partition_point(|it| it.time <= end);
        let before =
            all[..at].iter().rev().take_while(|it| it.time >= start - self.window).take(SEARCHED);
        let after = all[at..].iter().take_while(|it| it.time <= end + self.window).take(SEARCHED);
        let id = failure.detail().and_then(|detail| detail.id.as_ref());
        let same_session = |it: &&Diagnostic| it.session.is_none() || it.session == failure.session;
        let (linked, mut nearby): (Vec<_>, Vec<_>) = before
            .chain(after)
            .filter(same_session)
            .partition(|it| id.is_some_and(|id| it.calls.contains(id)));
        // What the recorder tied to other calls is not this one's.
        nearby.retain(|it| it.calls.is_empty() && linked.is_empty());
        let nearest = |mut found: Vec<&Diagnostic>| {
            found.sort_by_key(|it| {
                (start.since(it.time) + it.time.since(end), it.time.distance(end))
            });
            found.truncate(MOST_NEARBY);
            found.sort_by_key(|it| (it.time, it.location.order()));
            found.into_iter().cloned().collect()
        };
        (row.linked, row.nearby) = (nearest(linked), nearest(nearby));
    }
}
