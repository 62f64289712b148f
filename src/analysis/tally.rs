//! The counts and latencies of a set of calls.

use serde::Serialize;

use super::latency::Latency;
use crate::model::{Call, Outcome, Redact, Time, kind};

#[derive(Clone, Default)]
pub struct Tally {
    counts: Counts,
    /// Successes and failures from a log that cannot show both.
    unrated: u64,
    latency: Latency,
    last_call: Option<Time>,
    last_failure: Option<Time>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Counts {
    pub calls: u64,
    pub ok: u64,
    pub failures: u64,
    pub cancelled: u64,
    pub unanswered: u64,
    pub unknown: u64,
    /// Failures that only told an idle agent to poll.
    pub told_to_wait: u64,
    /// Failures whose response gave no verdict.
    pub no_verdict: u64,
    pub retries: u64,
    /// Calls that succeeded after a retry.
    pub recovered: u64,
    /// Calls that ran out of attempts.
    pub exhausted: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Figures {
    #[serde(flatten)]
    pub counts: Counts,
    /// From 0 to 1. Null unless every log behind it can show both successes and failures.
    pub failure_rate: Option<f64>,
    /// How many calls have a duration.
    pub timed: u64,
    pub p50_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub max_ms: Option<f64>,
    pub last_call: Option<Time>,
    pub last_failure: Option<Time>,
}

impl Counts {
    /// The failures that are not harmless.
    pub fn real_failures(&self) -> u64 {
        self.failures - self.told_to_wait - self.no_verdict
    }

    fn merge(&mut self, other: Self) {
        self.calls += other.calls;
        self.ok += other.ok;
        self.failures += other.failures;
        self.cancelled += other.cancelled;
        self.unanswered += other.unanswered;
        self.unknown += other.unknown;
        self.told_to_wait += other.told_to_wait;
        self.no_verdict += other.no_verdict;
        self.retries += other.retries;
        self.recovered += other.recovered;
        self.exhausted += other.exhausted;
    }
}

impl Tally {
    #[inline]
    pub fn add(&mut self, call: &Call) {
        let counts = &mut self.counts;
        counts.calls += 1;
        match call.outcome {
            Outcome::Ok => counts.ok += 1,
            Outcome::Failed => {
                counts.failures += 1;
                counts.told_to_wait += u64::from(call.has_kind(kind::RETRY_LATER));
                counts.no_verdict += u64::from(call.has_kind(kind::NO_VERDICT));
                self.last_failure = self.last_failure.max(call.time);
            }
            Outcome::Cancelled => counts.cancelled += 1,
            Outcome::Unanswered => counts.unanswered += 1,
            Outcome::Unknown | Outcome::NeverRan => counts.unknown += 1,
        }
        self.last_call = self.last_call.max(call.time);
        self.unrated += u64::from(spoils_rate(call));
        if let Some(duration) = call.duration {
            self.latency.add(duration);
        }
        if let Some(detail) = call.detail() {
            let retries = detail.attempts.unwrap_or(1).saturating_sub(1);
            counts.retries += u64::from(retries);
            counts.recovered += u64::from(retries > 0 && call.outcome == Outcome::Ok);
            counts.exhausted += u64::from(detail.exhausted);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.counts.merge(other.counts);
        self.unrated += other.unrated;
        self.latency.merge(other.latency);
        self.last_call = self.last_call.max(other.last_call);
        self.last_failure = self.last_failure.max(other.last_failure);
    }

    pub fn calls(&self) -> u64 {
        self.counts.calls
    }

    pub fn finish(mut self) -> Figures {
        let Counts { ok, failures, .. } = self.counts;
        let [p50_ms, p95_ms, p99_ms, max_ms] =
            [50, 95, 99, 100].map(|percent| self.latency.percentile(percent));
        Figures {
            counts: self.counts,
            failure_rate: ratio(failures, ok + failures).filter(|_| self.unrated == 0),
            timed: self.latency.count() as u64,
            p50_ms,
            p95_ms,
            p99_ms,
            max_ms,
            last_call: self.last_call,
            last_failure: self.last_failure,
        }
    }
}

pub fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The one rule for "no rate": a success or a failure from a log that cannot show the other.
/// Calls with any other outcome are in no rate, and so spoil none.
pub fn spoils_rate(call: &Call) -> bool {
    call.blind_spot.is_some() && call.outcome <= Outcome::Failed
}
