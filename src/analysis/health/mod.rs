//! A verdict on one window of time, with the evidence for it.

mod judge;
mod watch;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

pub use watch::Watch;

use crate::model::{Name, Redact, Report, Text, Time, kind};

/// In rising order of alarm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum, IntoStaticStr, Redact!)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Status {
    #[default]
    Ok,
    Unknown,
    Warning,
    Critical,
}

impl Status {
    /// As Nagios has them.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::Warning => 1,
            Self::Critical => 2,
            Self::Unknown => 3,
        }
    }
}

/// When one tool is in trouble. Rates are in percent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToolLimits {
    pub warning: f64,
    pub critical: f64,
    /// Of fewer calls, a rate is mostly chance.
    pub min_calls: u64,
    pub p95: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thresholds {
    pub any_tool: ToolLimits,
    pub tools: BTreeMap<Name, ToolLimits>,
    /// Failures of these kinds are shown but not counted.
    pub ignored_kinds: Vec<Name>,
    /// How long agents may ask for work in vain.
    pub max_wait: Duration,
    pub gridlock: Status,
    pub max_disconnects: u64,
    pub call_timeout: Duration,
    pub idle_ok: bool,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            any_tool: ToolLimits { warning: 10.0, critical: 25.0, min_calls: 10, p95: None },
            tools: BTreeMap::new(),
            ignored_kinds: kind::HARMLESS.map(Name::from).into(),
            max_wait: Duration::from_secs(30 * 60),
            gridlock: Status::Critical,
            max_disconnects: 3,
            // Longer than any client waits for a tool by default.
            call_timeout: Duration::from_secs(5 * 60),
            idle_ok: false,
        }
    }
}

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
    Gridlock,
    FailedStart,
    #[default]
    FailureRate,
    Capacity,
    Waiting,
    Disconnects,
    Unanswered,
    Latency,
    NoCalls,
    NoRate,
    Unreadable,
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
}

impl Indicator {
    /// The same for as long as the same thing is wrong.
    pub fn key(&self) -> String {
        let name = |name: &Option<Name>| name.clone().unwrap_or_default();
        format!("{}/{}/{}", <&str>::from(self.check), name(&self.server), name(&self.tool))
    }
}

impl Health {
    pub fn breaches(&self) -> impl Iterator<Item = &Indicator> {
        self.indicators.iter().filter(|indicator| indicator.status != Status::Ok)
    }

    /// For logs that could not be read. A breach in what could be read still stands above it.
    pub fn add_unreadable(&mut self, why: &str) {
        let message = Some(why.into());
        self.indicators.push(Indicator {
            status: Status::Unknown,
            check: Check::Unreadable,
            message,
            ..Indicator::default()
        });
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
            warning,
            critical,
            indicators: Vec::new(),
        }
    }

    fn settle(&mut self) {
        self.indicators.sort_by(|a, b| {
            let worse = b.value.unwrap_or(0.0).total_cmp(&a.value.unwrap_or(0.0));
            b.status.cmp(&a.status).then(a.check.cmp(&b.check)).then(worse)
        });
        self.status = self.indicators.first().map_or(Status::Ok, |worst| worst.status);
    }
}
