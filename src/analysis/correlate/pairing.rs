//! Which Diagnostic Report belongs to which failure, and which zone a report's clock was in.

use std::time::Duration;

use crate::model::{Time, Zone};

/// For each failure, the index of its report. Both lists are in time order.
///
/// Marcus writes a report just before it tells an agent to wait. With several agents asking at
/// once the nearest report is often another's, so they are paired in order instead: each report
/// goes to the first unpaired failure after it, or failing that to the last one before it.
pub fn pair(failures: &[Time], reports: &[Time], window: Duration) -> Vec<Option<usize>> {
    let mut paired = vec![None; failures.len()];
    let (mut next, mut passed) = (0, Vec::new());
    for (report, &time) in reports.iter().enumerate() {
        while failures.get(next).is_some_and(|&failure| failure < time) {
            passed.push(next);
            next += 1;
        }
        if failures.get(next).is_some_and(|&failure| failure <= time + window) {
            paired[next] = Some(report);
            next += 1;
        } else if let Some(before) = passed.pop_if(|before| failures[*before] >= time - window) {
            paired[before] = Some(report);
        }
    }
    paired
}

const HOUR: i64 = 3600;

/// Works out how far the clock of one log is from the failures', given that it is off by a zone.
pub struct ZoneShift<'a> {
    failures: &'a [Time],
    /// A report is written milliseconds before its failure, so only a close fit is evidence.
    tolerance: Duration,
    seconds: i64,
}

impl<'a> ZoneShift<'a> {
    /// `None` unless one shift, and no other as well, makes most of the reports meet a failure.
    pub fn find(failures: &'a [Time], reports: &[Time], window: Duration) -> Option<Self> {
        let close = window.min(Duration::from_secs(1));
        Self::within(failures, reports, close).or_else(|| Self::within(failures, reports, window))
    }

    fn within(failures: &'a [Time], reports: &[Time], tolerance: Duration) -> Option<Self> {
        const SAMPLE: usize = 500;
        let mut shift = Self { failures, tolerance, seconds: 0 };
        let sample: Vec<_> = reports.iter().copied().step_by(reports.len() / SAMPLE + 1).collect();
        // More fits are better, and then closer ones.
        let score = |seconds: i64| {
            let gaps = sample.iter().filter_map(|report| shift.gap(report.shifted(seconds)));
            gaps.fold((0, std::cmp::Reverse(Duration::ZERO)), |(fits, total), gap| {
                (fits + 1, std::cmp::Reverse(total.0 + gap))
            })
        };
        let mut scores: Vec<_> =
            Zone::differences().map(|seconds| (score(seconds), seconds)).collect();
        scores.sort_unstable_by(|a, b| b.cmp(a));
        let [(best, seconds), (second_best, _), ..] = scores[..] else { return None };
        let as_it_is = score(0).0;
        shift.seconds = if as_it_is == best.0 { 0 } else { seconds };
        let fitting =
            sample.iter().filter(|&&report| shift.gap(shift.apply(report)).is_some()).count();
        // The log may reach further than the failures do, and its other reports prove nothing.
        let period = *failures.first()? - tolerance..=*failures.last()? + tolerance;
        let among = sample.iter().filter(|&&report| period.contains(&shift.apply(report))).count();
        let is_most = fitting * 2 > if fitting >= 3 { among } else { sample.len() };
        (is_most && (shift.seconds == 0 || best > second_best)).then_some(shift)
    }

    pub fn seconds(&self) -> i64 {
        self.seconds
    }

    /// The report's true time. One of the two clocks may have changed for summer along the way.
    pub fn apply(&self, report: Time) -> Time {
        let usual = report.shifted(self.seconds);
        let close = |time: &Time| self.gap(*time).is_some_and(|gap| gap <= self.tolerance / 10);
        if self.gap(usual).is_some() {
            usual
        } else {
            [usual.shifted(HOUR), usual.shifted(-HOUR)].into_iter().find(close).unwrap_or(usual)
        }
    }

    fn gap(&self, report: Time) -> Option<Duration> {
        let after = self.failures.partition_point(|&failure| failure < report);
        let neighbours = self.failures[after.saturating_sub(1)..].iter().take(2);
        neighbours
            .map(|failure| failure.distance(report))
            .min()
            .filter(|gap| *gap <= self.tolerance)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const WINDOW: Duration = Duration::from_secs(2);

    fn times(millis: &[i64]) -> Vec<Time> {
        millis.iter().map(|&millis| Time::from_millis(millis).unwrap()).collect()
    }

    #[test]
    fn reports_are_paired_in_order_and_not_by_nearness() {
        assert_eq!(pair(&times(&[60, 68]), &times(&[22, 42]), WINDOW), [Some(0), Some(1)]);
    }

    #[test]
    fn a_report_falls_back_on_the_failure_just_before_it() {
        assert_eq!(pair(&times(&[0, 900, 9000]), &times(&[1000]), WINDOW), [None, Some(0), None]);
    }

    #[test]
    fn a_zone_is_found_only_where_the_pairs_agree_on_one() {
        let failures = times(&[20_000_030, 20_047_020, 20_311_010]);
        let find = |reports: &[i64]| {
            ZoneShift::find(&failures, &times(reports), WINDOW).map(|shift| shift.seconds())
        };
        assert_eq!(find(&[200_000, 247_000, 511_000]), Some(19_800));
        assert_eq!(find(&[200_000, 260_000, 400_000]), None);
        assert_eq!(find(&[198_500, 245_500, 509_500]), Some(19_800), "with gaps of 1.5 s");
        assert_eq!(
            find(&[1000, 9000, 70_000, 90_000, 200_000, 247_000, 511_000]),
            Some(19_800),
            "with older reports"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn pairing_follows_the_rule_as_it_is_written(
            mut failures in prop::collection::vec(0..20_000i64, 0..20),
            mut reports in prop::collection::vec(0..20_000i64, 0..20),
        ) {
            failures.sort();
            reports.sort();
            let mut expected = vec![None; failures.len()];
            for (report, &time) in reports.iter().enumerate() {
                let free = |range: std::ops::RangeInclusive<i64>| {
                    (0..failures.len()).filter(|&at| expected[at].is_none() && range.contains(&failures[at])).collect::<Vec<_>>()
                };
                if let Some(&at) = free(time..=time + 2000).first().or(free(time - 2000..=time - 1).last()) {
                    expected[at] = Some(report);
                }
            }
            prop_assert_eq!(pair(&times(&failures), &times(&reports), WINDOW), expected);
        }
    }
}
