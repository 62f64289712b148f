//! How grave things can be, and the limits past which they are.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use crate::model::{Call, Name, Outcome, Redact, kind};

/// A failure rate is that of the calls within this long.
pub const RATE_SPAN: Duration = Duration::from_secs(3600);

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

impl ToolLimits {
    /// How grave so many failures in so many calls are, however few the calls.
    pub fn status(&self, failures: u64, calls: u64) -> Status {
        match 100.0 * failures as f64 / calls as f64 {
            _ if failures == 0 => Status::Ok,
            percent if percent >= self.critical => Status::Critical,
            percent if percent >= self.warning => Status::Warning,
            _ => Status::Ok,
        }
    }
}

impl Thresholds {
    pub fn of_tool(&self, tool: &str) -> &ToolLimits {
        self.tools.get(tool).unwrap_or(&self.any_tool)
    }

    pub fn ignores(&self, call: &Call) -> bool {
        call.failed() && call.kind.as_ref().is_some_and(|kind| self.ignored_kinds.contains(kind))
    }

    /// Whether a call counts as a failure in a rate. `None` if it is in no rate.
    #[inline]
    pub fn counts_as_failure(&self, call: &Call) -> Option<bool> {
        match call.outcome {
            _ if call.blind_spot.is_some() => None,
            Outcome::Ok => Some(false),
            // A server that tells an agent to wait has answered as it should.
            Outcome::Failed if self.ignores(call) => call.is_harmless().then_some(false),
            Outcome::Failed => Some(true),
            _ => None,
        }
    }
}
