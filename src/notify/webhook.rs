//! Tells of each incident when it opens, worsens and closes.

use std::{path::PathBuf, time::SystemTime};

use super::{
    http::{Endpoint, Retry},
    state::{Memory, State},
};
use crate::output::alert::{Alert, News, Service};

/// More new alerts than this in one run would be a flood. The rest are told in later runs.
const MOST_NEW: usize = 10;
/// The oldest are given up when a service stays down.
const MOST_UNDELIVERED: usize = 100;

pub struct Webhook {
    pub endpoint: Endpoint,
    pub service: Service,
    pub routing_key: String,
    pub state: PathBuf,
    /// In how many runs in a row something must stand before it is told.
    pub sustained: u32,
}

impl Webhook {
    /// Sends what is news, and gives what went wrong. An alert that does not get through is kept for the next run.
    pub fn consider(&self, news: &News) -> Vec<String> {
        let mut memory = Memory::open(&self.state);
        // Runs cannot be counted without a memory, and repeating an alert is better than losing it.
        let sustained = if memory.problem.is_some() { 1 } else { self.sustained };
        let state = &mut memory.state;
        let changes = changes(state, news, sustained);
        let is_changed = |told: &&Alert| changes.iter().any(|it| it.key == told.key);
        let repeats =
            state.told.iter().filter(|told| self.service.wants_repeats() && !is_changed(told));
        let repeats: Vec<_> =
            repeats.map(|told| Alert { previous_status: told.status, ..told.clone() }).collect();
        state.undelivered.extend(changes);
        state.undelivered.drain(..state.undelivered.len().saturating_sub(MOST_UNDELIVERED));

        let mut problems = Vec::new();
        let mut queue = state.undelivered.iter().chain(&repeats).enumerate();
        let failure = queue.find_map(|(at, alert)| self.send(alert).err().map(|why| (at, why)));
        let sent = failure.as_ref().map_or(usize::MAX, |(at, _)| *at);
        state.undelivered.drain(..sent.min(state.undelivered.len()));
        if let Some((_, why)) = failure {
            let alerts: String =
                state.undelivered.iter().map(|alert| format!("\n{}", alert.plain())).collect();
            problems.push(format!(
                "an alert was not delivered, and will be tried again on the next run: {why}{alerts}"
            ));
        }
        problems.extend(memory.save());
        problems
    }

    fn send(&self, alert: &Alert) -> Result<String, String> {
        let post = self.service.post(alert, &self.routing_key, SystemTime::now().into());
        self.endpoint.post(&post, Retry::AnyServerError).map_err(|refusal| refusal.why)
    }
}

/// Brings `state` up to date, and gives the alerts that tell of the change.
fn changes(state: &mut State, news: &News, sustained: u32) -> Vec<Alert> {
    let stands = |key: &str| news.standing.iter().any(|it| it.key == key);
    let is_over = |told: &mut Alert| {
        !stands(&told.key)
            && (!news.is_partial || news.recovered.iter().any(|(it, _)| it.key == told.key))
    };
    let mut alerts: Vec<_> =
        state.told.extract_if(.., is_over).map(|told| news.closing(&told)).collect();

    // An incident that began and ended between two runs is told once, as over.
    let was_missed = |(alert, closed): &&(Alert, _)| {
        sustained <= 1
            && state.last_run.is_some()
            && *closed >= state.last_run
            && alerts.iter().all(|it| it.key != alert.key)
    };
    let missed: Vec<_> = news
        .recovered
        .iter()
        .filter(was_missed)
        .take(MOST_NEW)
        .map(|(it, _)| news.beside_verdict(it.clone()))
        .collect();
    alerts.extend(missed);
    state.last_run = news.verdict.window.until;

    state.bad_runs.retain(|key, _| stands(key));
    let mut new = 0;
    for alert in &news.standing {
        let runs = state.bad_runs.entry(alert.key.clone()).or_default();
        *runs = runs.saturating_add(1);
        match state.told.iter_mut().find(|told| told.key == alert.key) {
            Some(told) if alert.status > told.status => {
                alerts.push(Alert { previous_status: told.status, ..alert.clone() });
                *told = alert.clone();
            }
            // It keeps the gravest status that was told, so that a rate near a limit is not told again and again.
            Some(told) => *told = Alert { status: told.status, ..alert.clone() },
            None if *runs >= sustained && new < MOST_NEW => {
                new += 1;
                alerts.push(alert.clone());
                state.told.push(alert.clone());
            }
            None => {}
        }
    }
    alerts
}
