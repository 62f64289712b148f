//! Pairs two lists of times, one to one.

/// When something happened, in nanoseconds: at `time`, or for all its log knows as early as `from`.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub from: i64,
    pub time: i64,
    /// How far the log's clock may be off.
    pub slack: i64,
}

/// A choice among more than this would be a guess, and would cost time for every call of a burst.
const MOST_TRIED: usize = 32;

/// For each of `spans`, the index of its partner in `points`. Both are sorted by `time`.
///
/// Pairing the nearest first goes wrong in a burst, where one log's lag exceeds the gap between
/// calls, and leaves calls over at both ends. So each span takes the earliest free point that fits,
/// which leaves the fewest over. Pairs then move to nearer partners that stayed free.
pub fn align(
    spans: &[Span],
    points: &[Span],
    agree: impl Fn(usize, usize) -> bool,
) -> Vec<Option<usize>> {
    let widest = points.iter().map(|point| point.slack).max().unwrap_or(0);
    let fits = |span: usize, point: usize| {
        let (Span { from, time, slack }, other) = (spans[span], points[point]);
        let slack = slack.max(other.slack);
        (from.saturating_sub(slack)..=time.saturating_add(slack)).contains(&other.time)
            && agree(span, point)
    };
    let mut free = FreeList((0..=points.len()).collect());
    let mut partners: Vec<_> = (spans.iter().enumerate())
        .map(|(at, span)| {
            let slack = span.slack.max(widest);
            let mut next =
                points.partition_point(|point| point.time < span.from.saturating_sub(slack));
            let candidates = std::iter::from_fn(|| {
                let point = free.first_from(next);
                next = point + 1;
                points
                    .get(point)
                    .filter(|it| it.time <= span.time.saturating_add(slack))
                    .map(|_| point)
            });
            let point = candidates.take(MOST_TRIED).find(|&point| fits(at, point))?;
            free.0[point] = point + 1;
            Some(point)
        })
        .collect();

    let mut is_taken = vec![false; points.len()];
    partners.iter().flatten().for_each(|&point| is_taken[point] = true);
    let gap = |span: usize, point: usize| spans[span].time.abs_diff(points[point].time);
    for first in (0..spans.len()).rev() {
        let Some(mut point) = partners[first].take() else { continue };
        let mut span = first;
        is_taken[point] = false;
        loop {
            let is_better = |to, other| gap(to, other) < gap(span, point) && fits(to, other);
            if is_taken.get(point + 1) == Some(&false) && is_better(span, point + 1) {
                point += 1;
            } else if partners.get(span + 1) == Some(&None) && is_better(span + 1, point) {
                span += 1;
            } else {
                break;
            }
        }
        (partners[span], is_taken[point]) = (Some(point), true);
    }
    partners
}

/// For each index, one that is no further than the first free index from it on.
struct FreeList(Vec<usize>);

impl FreeList {
    fn first_from(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn aligned(left: &[i64], right: &[i64]) -> Vec<Option<usize>> {
        let spans = |times: &[i64]| {
            times.iter().map(|&time| Span { from: time, time, slack: 100 }).collect::<Vec<_>>()
        };
        align(&spans(left), &spans(right), |_, _| true)
    }

    #[test]
    fn a_log_that_begins_later_is_paired_with_the_nearest() {
        assert_eq!(aligned(&[0, 40, 80], &[41, 81]), [None, Some(0), Some(1)]);
        assert_eq!(aligned(&[41, 81], &[0, 40, 80]), [Some(1), Some(2)]);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_steady_lag_leaves_nothing_over(mut times in prop::collection::vec(0..500i64, 0..60), lag in -100..=100i64) {
            times.sort();
            let lagging: Vec<_> = times.iter().map(|time| time + lag).collect();
            prop_assert_eq!(aligned(&times, &lagging), (0..times.len()).map(Some).collect::<Vec<_>>());
        }
    }
}
