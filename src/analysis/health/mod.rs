//! A verdict: the incidents that are open at the end of a window, and whatever limits what can be said of it.

mod judge;
mod watch;

use std::sync::Arc;

use serde::Serialize;

pub use super::incidents::{Status, Thresholds, ToolLimits};
pub use watch::Watch;

use super::incidents::Incident;
use crate::model::{Name, Redact, Report, Text, Time, sentence};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Redact!)]
pub struct Window {
    pub since: Option<Time>,
    pub until: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Health {
    pub status: Status,
    pub window: Window,
    pub calls: u64,
    /// Without the ignored kinds.
    pub failures: u64,
    pub failure_rate: Option<f64>,
    /// Requests that came in the window, and whose calls no log describes.
    pub unlogged: u64,
    /// The rates, in percent, at which a tool is a warning and critical.
    pub warning: f64,
    pub critical: f64,
    /// The most alarming first.
    pub indicators: Vec<Indicator>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Check {
    FailedStart,
    Silent,
    Gridlock,
    Crash,
    #[default]
    FailureRate,
    Capacity,
    Waiting,
    Disconnects,
    Unanswered,
    Latency,
    Unreadable,
    Future,
    NoCalls,
    NoRate,
    Stopped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Indicator {
    pub status: Status,
    pub check: Check,
    pub server: Option<Name>,
    pub tool: Option<Name>,
    /// What was measured, in the unit of the check: percent, seconds, milliseconds or a count.
    pub value: Option<f64>,
    pub threshold: Option<f64>,
    /// How many calls or faults it is about, and out of how many.
    pub count: u64,
    pub out_of: u64,
    /// Failures that were not counted.
    pub ignored: u64,
    /// The latest of them, and what it said.
    pub last: Option<Time>,
    pub message: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Arc<Report>>,
    /// It is open if the status is not OK, and has otherwise recovered or is accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incident: Option<Box<Incident>>,
}

impl Indicator {
    /// The same for as long as the same thing is wrong.
    pub fn key(&self) -> String {
        let name = |name: &Option<Name>| name.clone().unwrap_or_default();
        let by_check =
            || format!("{}/{}/{}", <&str>::from(self.check), name(&self.server), name(&self.tool));
        self.incident.as_ref().map_or_else(by_check, |incident| incident.id.to_string())
    }

    /// Its incident, if that is over.
    pub fn recovery(&self) -> Option<&Incident> {
        self.incident.as_deref().filter(|incident| !incident.is_open && self.status == Status::Ok)
    }
}

impl Health {
    pub fn breaches(&self) -> impl Iterator<Item = &Indicator> {
        self.indicators.iter().filter(|indicator| indicator.status != Status::Ok)
    }

    /// For logs that could not be read. A breach in what could be read still stands above it.
    pub fn add_unreadable(&mut self, why: &str, count: u64) {
        let message = Some(why.into());
        self.indicators.push(Indicator {
            status: Status::Unknown,
            check: Check::Unreadable,
            count,
            message,
            ..Indicator::default()
        });
        self.settle();
    }

    /// A server that its client's configuration no longer holds is not critical. It is not OK either,
    /// since an extension or another project's file may still hold it.
    pub fn discount_dropped(&mut self, has_dropped: impl Fn(&str, &str) -> bool) {
        for indicator in self
            .indicators
            .iter_mut()
            .filter(|it| (it.check, it.status) == (Check::FailedStart, Status::Critical))
        {
            if let Some(incident) = &mut indicator.incident
                && let Some(client) =
                    incident.client.filter(|client| has_dropped(client, &incident.server))
            {
                indicator.status = Status::Warning;
                incident.cause = sentence![
                    client,
                    "'s configuration no longer holds it; ",
                    incident.cause.clone()
                ];
            }
        }
        self.settle();
    }

    pub fn empty(window: Window, thresholds: &Thresholds) -> Self {
        let ToolLimits { warning, critical, .. } = thresholds.any_tool;
        Self {
            status: Status::Ok,
            window,
            calls: 0,
            failures: 0,
            failure_rate: None,
            unlogged: 0,
            warning,
            critical,
            indicators: Vec::new(),
        }
    }

    fn settle(&mut self) {
        self.indicators.sort_by(|a, b| {
            let worse = b.value.unwrap_or(0.0).total_cmp(&a.value.unwrap_or(0.0));
            let rank =
                |it: &Indicator| (std::cmp::Reverse(it.status), it.incident.is_none(), it.check);
            rank(a).cmp(&rank(b)).then(worse)
        });
        self.status = self.indicators.first().map_or(Status::Ok, |worst| worst.status);
    }
}
