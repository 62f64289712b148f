//! Finds which calls of a log the audit trail has too. The two share no id.

use std::time::Duration;

use crate::model::{Call, Map, Period, Time, Zone};

/// An audited call: its time, and the last source that was found to hold it.
type Audited = (Time, usize);

/// Calls are known by a key made of all that both have in common, but for the time.
#[derive(Default)]
pub struct Trail {
    /// Each list is in time order.
    calls: Map<u64, Vec<Audited>>,
    period: Period,
    /// Logged calls whose stamps name no zone. They wait until all can show which it is.
    zoneless: Vec<(u64, Time, Call)>,
}

/// A log's stamp is cut to the second, and is taken a moment after the trail's.
fn around(calls: &[Audited], time: Time) -> std::ops::Range<usize> {
    calls.partition_point(|call| call.0 < time.shifted(-1))
        ..calls.partition_point(|call| call.0 <= time.shifted(2))
}

impl Trail {
    pub fn add(&mut self, key: u64, time: Time, source: usize) {
        let calls = self.calls.entry(key).or_default();
        calls.insert(calls.partition_point(|call| call.0 <= time), (time, source));
        self.period.include(Some(time));
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// Whether it has such a call that `source` has not been matched with yet.
    pub fn claim(&mut self, key: u64, time: Option<Time>, source: usize) -> bool {
        let Some(calls) = self.calls.get_mut(&key) else { return false };
        let near = time.map_or(0..calls.len(), |time| around(calls, time));
        calls[near].iter_mut().find(|call| call.1 != source).map(|call| call.1 = source).is_some()
    }

    fn covers(&self, time: Time, slack: Duration) -> bool {
        self.period
            .first
            .zip(self.period.last)
            .is_some_and(|(first, last)| (first - slack..=last + slack).contains(&time))
    }

    /// Whether it could have a call with that stamp, if the stamp were in some other zone.
    pub fn may_hold(&self, time: Time) -> bool {
        self.covers(time, Duration::from_secs(Zone::FARTHEST_APART as u64 + 2))
    }

    pub fn postpone(&mut self, key: u64, time: Time, call: Call) {
        self.zoneless.push((key, time, call));
    }

    /// How far the logs' clock is behind. Some calls are alike by chance at any distance, but at
    /// the true one most of those that fall within the trail are.
    fn offset(&self) -> i64 {
        const SAMPLE: usize = 2000;
        let sample = || self.zoneless.iter().step_by(self.zoneless.len() / SAMPLE + 1);
        let has =
            |key, time| self.calls.get(key).is_some_and(|calls| !around(calls, time).is_empty());
        let matches =
            |offset| sample().filter(|(key, time, _)| has(key, time.shifted(offset))).count();
        let within = |offset| {
            sample()
                .filter(|(_, time, _)| self.covers(time.shifted(offset), Duration::ZERO))
                .count()
        };
        let best = Zone::differences().max_by_key(|&offset| (matches(offset), -offset.abs()));
        best.filter(|&offset| 2 * matches(offset) > within(offset)).unwrap_or(0)
    }

    /// Those of the postponed calls that only a log has.
    pub fn finish(&mut self) -> impl Iterator<Item = Call> {
        let offset = self.offset();
        std::mem::take(&mut self.zoneless).into_iter().filter_map(move |(key, time, call)| {
            (!self.claim(key, Some(time.shifted(offset)), call.location.origin.index))
                .then_some(call)
        })
    }
}
