//! An alert: the news of one incident, or of one other breach.

mod services;

use serde::{Deserialize, Serialize};

pub use services::{Post, Service};

use super::{Redacted, RenderOptions, printable, views::health as words, words::brief};
use crate::{
    analysis::{
        answer::Answer,
        health::{Check, Health, Indicator, Status},
    },
    model::Time,
};

/// This is the generic body, and also what the state file keeps of an alert.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub version: u32,
    /// The incident's id, or else the check, server and tool. It is the same from opening to closing.
    pub key: String,
    pub host: String,
    pub status: Status,
    pub previous_status: Status,
    pub summary: String,
    pub window: AlertWindow,
    /// One, or none once it is over.
    pub breaches: Vec<Breach>,
    #[serde(default)]
    pub facts: Vec<String>,
    #[serde(default)]
    pub start: Option<Time>,
    #[serde(default)]
    pub end: Option<Time>,
    pub next: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AlertWindow {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    pub key: String,
    pub status: Status,
    pub subject: String,
    pub value: Option<f64>,
    pub threshold: Option<f64>,
    pub evidence: String,
}

/// All that one run of `health` could tell.
pub struct News {
    /// The gravest first.
    pub standing: Vec<Alert>,
    /// Each with when it was seen to be over.
    pub recovered: Vec<(Alert, Option<Time>)>,
    /// Some logs could not be read, so what is missing from `standing` need not be over.
    pub is_partial: bool,
    /// The verdict as a whole, from which to word the end of something that left no trace.
    pub verdict: Alert,
}

impl News {
    pub fn new(answer: &Redacted<Answer<Health>>, host: String, options: &RenderOptions) -> Self {
        let (health, window) = (&answer.result, answer.result.window);
        let verdict = Alert {
            host,
            status: health.status,
            summary: words::headline(health, options),
            window: AlertWindow { since: window.since, until: Some(window.until) },
            version: 1,
            ..Alert::default()
        };
        let alert = |indicator: &Indicator| {
            let breach = Breach {
                key: indicator.key(),
                status: indicator.status,
                subject: brief(indicator.tool.as_deref().unwrap_or(words::subject(indicator)), 100),
                value: indicator.value,
                threshold: indicator.threshold,
                evidence: words::evidence(indicator, window, options),
            };
            Alert {
                key: indicator.key(),
                status: indicator.status,
                summary: words::finding(indicator, window, options),
                breaches: (indicator.status != Status::Ok).then_some(breach).into_iter().collect(),
                facts: words::key_facts(indicator, window, options),
                start: indicator.incident.as_ref().and_then(|incident| incident.start),
                end: indicator.recovery().and_then(|incident| incident.end),
                next: words::next_command(indicator, options),
                ..verdict.clone()
            }
        };
        // That there are no calls is no further news of a server that is down.
        let is_down =
            health.breaches().any(|it| matches!(it.check, Check::Silent | Check::FailedStart));
        let standing = health.breaches().filter(|it| !(is_down && it.check == Check::NoCalls));
        let recovery = |it: &Indicator| {
            let incident = it.recovery()?;
            Some((Alert { previous_status: incident.status, ..alert(it) }, incident.closed))
        };
        Self {
            standing: standing.map(alert).collect(),
            recovered: health.indicators.iter().filter_map(recovery).collect(),
            is_partial: health.breaches().any(|it| it.check == Check::Unreadable),
            verdict,
        }
    }

    /// The message that closes an alert that was told.
    pub fn closing(&self, told: &Alert) -> Alert {
        let known =
            self.recovered.iter().map(|(alert, _)| alert).find(|alert| alert.key == told.key);
        let traceless = || Alert {
            key: told.key.clone(),
            status: Status::Ok,
            summary: format!("no longer so: {}", told.summary),
            start: told.start,
            ..self.verdict.clone()
        };
        self.beside_verdict(Alert {
            previous_status: told.status,
            ..known.cloned().unwrap_or_else(traceless)
        })
    }

    /// Good news must not be taken for news that all is well.
    pub fn beside_verdict(&self, mut alert: Alert) -> Alert {
        let Alert { status, summary, .. } = &self.verdict;
        let still = (*status != Status::Ok)
            .then(|| format!("Overall it is {}: {summary}", <&str>::from(*status)));
        alert.facts.extend(still);
        alert
    }
}

impl Alert {
    fn title(&self) -> String {
        let (status, previous) = (<&str>::from(self.status), <&str>::from(self.previous_status));
        let host = printable(&brief(&self.host, 64), &[]).into_owned();
        match (self.status, self.previous_status) {
            (Status::Ok, _) => format!("mcplog on {host}: recovered from {previous}"),
            (_, Status::Ok) => format!("mcplog {status} on {host}"),
            _ => format!("mcplog {status} on {host}, up from {previous}"),
        }
    }

    fn lines(&self) -> Vec<String> {
        let lines = [&self.summary].into_iter().chain(&self.facts).chain(&self.next);
        lines.map(|line| printable(&brief(line, 400), &[]).into()).collect()
    }

    pub fn plain(&self) -> String {
        format!("{}\n{}", self.title(), self.lines().join("\n"))
    }
}
