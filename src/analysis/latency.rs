//! Percentiles of durations: exact while there are few, and within 1% in bounded memory after that.

use std::time::Duration;

use hdrhistogram::Histogram;

use crate::model::Millis;

const MOST_EXACT: usize = 10_000;

/// With two, a bin is at most 1/128 of its value wide.
const SIGNIFICANT_DIGITS: u8 = 2;

/// In nanoseconds.
#[derive(Clone, Default)]
pub struct Latency {
    exact: Vec<u64>,
    bins: Option<Box<Histogram<u64>>>,
    longest: u64,
}

impl Latency {
    #[inline]
    pub fn add(&mut self, duration: Millis) {
        self.add_nanos(duration.nanos() as u64);
    }

    #[inline]
    fn add_nanos(&mut self, nanos: u64) {
        self.longest = self.longest.max(nanos);
        if self.bins.is_none() && self.exact.len() < MOST_EXACT {
            self.exact.push(nanos);
        } else {
            self.bins().record(nanos).ok();
        }
    }

    /// They widen as needed, so adding to them cannot fail.
    #[inline]
    fn bins(&mut self) -> &mut Histogram<u64> {
        self.bins.get_or_insert_with(|| {
            let mut bins = Histogram::new(SIGNIFICANT_DIGITS).expect("a fixed precision");
            std::mem::take(&mut self.exact).into_iter().for_each(|nanos| bins += nanos);
            Box::new(bins)
        })
    }

    pub fn merge(&mut self, other: Self) {
        self.longest = self.longest.max(other.longest);
        other.exact.into_iter().for_each(|nanos| self.add_nanos(nanos));
        if let Some(bins) = other.bins {
            self.bins().add(&*bins).ok();
        }
    }

    pub fn count(&self) -> usize {
        self.bins.as_ref().map_or(self.exact.len(), |bins| bins.len() as usize)
    }

    /// In milliseconds, by nearest rank: the least duration that so many percent do not exceed.
    pub fn percentile(&mut self, percent: usize) -> Option<f64> {
        let count = self.count();
        let index = (count * percent).div_ceil(100).checked_sub(1)?;
        let nanos = match &self.bins {
            None => *self.exact.select_nth_unstable(index).1,
            Some(_) if index + 1 == count => self.longest,
            // It rounds its rank up, so aim at the middle of the one wanted.
            Some(bins) => bins
                .median_equivalent(bins.value_at_quantile((index as f64 + 0.5) / count as f64))
                .min(self.longest),
        };
        Some(Millis(Duration::from_nanos(nanos)).get())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(millis: &[f64]) -> Latency {
        let mut latency = Latency::default();
        millis.iter().for_each(|&millis| latency.add(Millis::new(millis).unwrap()));
        latency
    }

    #[test]
    fn few_durations_give_exact_percentiles() {
        let mut latency = of(&[40.0, 10.0, 30.0, 20.0]);
        assert_eq!(
            [50, 95, 100].map(|percent| latency.percentile(percent)),
            [Some(20.0), Some(40.0), Some(40.0)]
        );
        assert_eq!(Latency::default().percentile(50), None);
    }

    proptest! {
        #![proptest_config(crate::seeded(6))]

        #[test]
        fn many_are_within_one_percent_however_they_were_split(
            exponents in prop::collection::vec(-2.0..7.0f64, 10_001..25_000),
            at: prop::sample::Index,
        ) {
            let mut millis: Vec<f64> = exponents.iter().map(|&exponent| 10f64.powf(exponent)).collect();
            let (left, right) = millis.split_at(at.index(millis.len()));
            let (mut merged, mut whole) = (of(left), of(&millis));
            merged.merge(of(right));
            millis.sort_by(f64::total_cmp);
            for percent in [50, 95, 99, 100] {
                let truth = millis[(millis.len() * percent).div_ceil(100) - 1];
                prop_assert_eq!(merged.percentile(percent), whole.percentile(percent));
                prop_assert!((merged.percentile(percent).unwrap() / truth - 1.0).abs() < 0.01);
            }
        }
    }
}
