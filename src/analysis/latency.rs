//! Percentiles of durations: exact while there are few, and within 1% in bounded memory after that.

use sketches_ddsketch::{Config, DDSketch};

use crate::model::Millis;

const MOST_EXACT: usize = 10_000;
/// Half the promised error. The bins then span 17 orders of magnitude, so none is ever collapsed.
const RELATIVE_ERROR: f64 = 0.005;
const BINS: u32 = 4096;

#[derive(Clone, Default)]
pub struct Latency {
    exact: Vec<f64>,
    sketch: Option<Box<DDSketch>>,
}

impl Latency {
    #[inline]
    pub fn add(&mut self, duration: Millis) {
        self.add_millis(duration.get());
    }

    #[inline]
    fn add_millis(&mut self, millis: f64) {
        if self.sketch.is_none() && self.exact.len() < MOST_EXACT {
            self.exact.push(millis);
        } else {
            self.sketch().add(millis);
        }
    }

    fn sketch(&mut self) -> &mut DDSketch {
        self.sketch.get_or_insert_with(|| {
            let mut sketch = DDSketch::new(Config::new(RELATIVE_ERROR, BINS, 1e-7));
            std::mem::take(&mut self.exact).into_iter().for_each(|millis| sketch.add(millis));
            Box::new(sketch)
        })
    }

    pub fn merge(&mut self, other: Self) {
        other.exact.into_iter().for_each(|millis| self.add_millis(millis));
        if let Some(sketch) = other.sketch {
            self.sketch().merge(&sketch).expect("all sketches are configured alike");
        }
    }

    pub fn count(&self) -> usize {
        self.sketch.as_ref().map_or(self.exact.len(), |sketch| sketch.count())
    }

    /// By nearest rank: the smallest duration that at least so many percent do not exceed.
    pub fn percentile(&mut self, percent: usize) -> Option<f64> {
        let count = self.count();
        let index = (count * percent).div_ceil(100).checked_sub(1)?;
        match &self.sketch {
            None => Some(*self.exact.select_nth_unstable_by(index, f64::total_cmp).1),
            Some(sketch) if index + 1 == count => sketch.max(),
            // The sketch rounds its rank down, so aim at the middle of the one wanted.
            Some(sketch) => Some(
                sketch
                    .quantile((index as f64 + 0.5) / (count - 1) as f64)
                    .ok()??
                    .clamp(sketch.min()?, sketch.max()?),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(millis: &[f64]) -> Latency {
        let mut latency = Latency::default();
        millis.iter().for_each(|&millis| latency.add_millis(millis));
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
