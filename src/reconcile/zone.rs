//! Works out the zone of a log whose stamps name none, from the events that it shares with another.

use std::{cmp::Reverse, time::Duration};

use crate::model::{Period, Time, Zone};

const HOUR: i64 = 3600;

/// A time, with a key that its counterpart in the other log must have too.
pub type Keyed = (u64, Time);

pub struct ZoneShift<'a> {
    /// Sorted.
    certain: &'a [Keyed],
    tolerance: Duration,
    seconds: i64,
}

impl<'a> ZoneShift<'a> {
    /// `None` unless one shift, and no other as well, makes most of `doubtful` meet `certain`, which
    /// must be sorted. A close fit is tried first, since it is better evidence.
    pub fn find(certain: &'a [Keyed], doubtful: &[Keyed], window: Duration) -> Option<Self> {
        let close = window.min(Duration::from_secs(1));
        let mut period = Period::default();
        certain.iter().for_each(|(_, time)| period.include(Some(*time)));
        let period = period.first? - window..=period.last? + window;
        [close, window]
            .into_iter()
            .find_map(|tolerance| Self { certain, tolerance, seconds: 0 }.search(doubtful, &period))
    }

    fn search(
        mut self,
        doubtful: &[Keyed],
        period: &std::ops::RangeInclusive<Time>,
    ) -> Option<Self> {
        const SAMPLE: usize = 500;
        let sample: Vec<_> =
            doubtful.iter().copied().step_by(doubtful.len() / SAMPLE + 1).collect();
        // More fits are better, and then closer ones.
        let score = |seconds: i64| {
            let gaps =
                sample.iter().filter_map(|&(key, time)| self.gap((key, time.shifted(seconds))));
            gaps.fold((0, Reverse(Duration::ZERO)), |(fits, total), gap| {
                (fits + 1, Reverse(total.0 + gap))
            })
        };
        let as_it_is = score(0).0;
        if as_it_is > 0 && as_it_is == sample.len() {
            return Some(self);
        }
        let mut scores: Vec<_> =
            Zone::differences().map(|seconds| (score(seconds), seconds)).collect();
        scores.sort_unstable_by(|a, b| b.cmp(a));
        let [(best, seconds), (second_best, _), ..] = scores[..] else { return None };
        self.seconds = if as_it_is == best.0 { 0 } else { seconds };
        // All of them decide, since a regular sample can fall in step with regular traffic.
        let fitting =
            doubtful.iter().filter(|&&it| self.gap((it.0, self.apply(it))).is_some()).count();
        // The log may reach further than the other does, and what it has there proves nothing.
        let among = doubtful.iter().filter(|&&it| period.contains(&self.apply(it))).count();
        let is_most =
            fitting * 2 > if fitting >= 3 { among } else { doubtful.len().min(self.certain.len()) };
        (is_most && (self.seconds == 0 || best > second_best)).then_some(self)
    }

    pub fn seconds(&self) -> i64 {
        self.seconds
    }

    /// The true time. One of the two clocks may have changed for summer along the way.
    pub fn apply(&self, (key, time): Keyed) -> Time {
        let usual = time.shifted(self.seconds);
        let is_close =
            |time: &Time| self.gap((key, *time)).is_some_and(|gap| gap <= self.tolerance / 10);
        if self.gap((key, usual)).is_some() {
            usual
        } else {
            [usual.shifted(HOUR), usual.shifted(-HOUR)].into_iter().find(is_close).unwrap_or(usual)
        }
    }

    fn gap(&self, (key, time): Keyed) -> Option<Duration> {
        let after = self.certain.partition_point(|other| *other < (key, time));
        let neighbours = self.certain[after.saturating_sub(1)..].iter().take(2);
        let gaps = neighbours.filter(|other| other.0 == key).map(|other| other.1.distance(time));
        gaps.min().filter(|gap| *gap <= self.tolerance)
    }
}

/// Times that all have the same key.
pub fn unkeyed(times: impl IntoIterator<Item = Time>) -> Vec<Keyed> {
    times.into_iter().map(|time| (0, time)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_is_found_only_where_the_pairs_agree_on_one() {
        let times =
            |millis: &[i64]| unkeyed(millis.iter().map(|&it| Time::from_millis(it).unwrap()));
        let certain = times(&[20_000_030, 20_047_020, 20_311_010]);
        let find = |doubtful: &[i64]| {
            ZoneShift::find(&certain, &times(doubtful), Duration::from_secs(2))
                .map(|it| it.seconds())
        };
        assert_eq!(find(&[200_000, 247_000, 511_000]), Some(19_800));
        assert_eq!(find(&[200_000, 260_000, 400_000]), None);
        assert_eq!(find(&[198_500, 245_500, 509_500]), Some(19_800), "with gaps of 1.5 s");
        assert_eq!(
            find(&[1000, 9000, 70_000, 90_000, 200_000, 247_000, 511_000]),
            Some(19_800),
            "with older lines"
        );
    }
}
