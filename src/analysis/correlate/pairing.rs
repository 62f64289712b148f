//! Which Diagnostic Report belongs to which failure.

use std::time::Duration;

use crate::model::Time;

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
