//! Two sets of calls side by side: what got worse, what got better, and what only looks different.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::{
    Analysis,
    calls::List,
    errors::ErrorGroup,
    summary::{By, Summary, SummaryBuilder},
    tally::Figures,
};
use crate::model::{Name, Period, Record, Redact, Selection, Set, Time, Zone};

/// Fewer calls than this on either side say nothing about a rate.
const FEWEST_CALLS: u64 = 10;
/// A 95th percentile needs twenty durations to be more than the maximum.
const FEWEST_TIMED: u64 = 20;
/// Two standard errors, which chance exceeds about one time in twenty.
const SIGNIFICANT: f64 = 1.96;
/// Among very many calls a difference can be real and still too small to matter.
const NOTABLE_RATE: f64 = 0.1;
const NOTABLE_LATENCY: f64 = 1.5;
const NOTABLE_MILLIS: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Worse,
    Slower,
    New,
    Gone,
    Better,
    Faster,
    Same,
    TooFewCalls,
    /// A log on one side cannot show both successes and failures.
    NoRate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Comparison {
    pub before: Period,
    pub after: Period,
    pub totals: Change,
    /// The worst first.
    pub rows: Vec<Row>,
    /// How many rows a limit left out.
    pub hidden_rows: u64,
    pub new_errors: Vec<ErrorGroup>,
    pub gone_errors: Vec<ErrorGroup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Row {
    pub server: Name,
    pub tool: Name,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Change {
    pub verdict: Verdict,
    pub before: Figures,
    pub after: Figures,
}

/// The failures and the calls that a verdict rests on. As in `health`, a harmless failure is a good call.
pub fn judged(figures: &Figures) -> (u64, u64) {
    let failures = figures.counts.real_failures();
    (failures, figures.counts.failures + figures.counts.ok)
}

impl Change {
    fn new(before: Figures, after: Figures) -> Self {
        let rate = rate_verdict(&before, &after);
        let verdict = match (rate, latency_verdict(&before, &after)) {
            _ if before.counts.calls == 0 && after.counts.calls > 0 => Verdict::New,
            _ if after.counts.calls == 0 && before.counts.calls > 0 => Verdict::Gone,
            (_, Some(latency)) => rate.min(latency),
            (_, None) => rate,
        };
        Self { verdict, before, after }
    }

    fn rise(&self) -> f64 {
        let rate =
            |figures| super::tally::ratio(judged(figures).0, judged(figures).1).unwrap_or(0.0);
        rate(&self.after) - rate(&self.before)
    }
}

/// A two-proportion z-test with Yates's correction, which keeps small samples from raising alarms.
fn rate_verdict(before: &Figures, after: &Figures) -> Verdict {
    let ((failed_before, calls_before), (failed_after, calls_after)) =
        (judged(before), judged(after));
    if calls_before.min(calls_after) < FEWEST_CALLS {
        return Verdict::TooFewCalls;
    } else if before.failure_rate.and(after.failure_rate).is_none() {
        return Verdict::NoRate;
    }
    let (old, new) =
        (failed_before as f64 / calls_before as f64, failed_after as f64 / calls_after as f64);
    let pooled = (failed_before + failed_after) as f64 / (calls_before + calls_after) as f64;
    let weight = 1.0 / calls_before as f64 + 1.0 / calls_after as f64;
    let difference = (new - old).abs();
    let is_real =
        difference - weight / 2.0 > SIGNIFICANT * (pooled * (1.0 - pooled) * weight).sqrt();
    match is_real && difference >= NOTABLE_RATE * old {
        true if new > old => Verdict::Worse,
        true => Verdict::Better,
        false => Verdict::Same,
    }
}

fn latency_verdict(before: &Figures, after: &Figures) -> Option<Verdict> {
    let (old, new) = before
        .p95_ms
        .zip(after.p95_ms)
        .filter(|_| before.timed.min(after.timed) >= FEWEST_TIMED)?;
    let notable =
        old.max(new) >= NOTABLE_LATENCY * old.min(new) && (new - old).abs() >= NOTABLE_MILLIS;
    notable.then_some(if new > old { Verdict::Slower } else { Verdict::Faster })
}

/// Summarises the calls before a moment and those from it on.
#[derive(Clone)]
pub struct Split {
    at: Time,
    pub sides: [SummaryBuilder; 2],
    /// Calls with no time, which belong to neither.
    pub untimed: u64,
}

pub fn summariser() -> SummaryBuilder {
    SummaryBuilder::new(By::Tool, Zone::UTC)
}

impl Split {
    pub fn new(at: Time) -> Self {
        Self { at, sides: [summariser(), summariser()], untimed: 0 }
    }
}

impl Analysis for Split {
    fn add(&mut self, record: &Record, selection: Selection) {
        match record.place().0 {
            Some(time) => self.sides[usize::from(time >= self.at)].add(record, selection),
            None => {
                self.untimed +=
                    u64::from(selection == Selection::Selected && matches!(record, Record::Call(_)))
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.sides.iter_mut().zip(other.sides).for_each(|(side, other)| side.merge(other));
        self.untimed += other.untimed;
    }
}

pub fn compare(
    [before, after]: [SummaryBuilder; 2],
    limit: Option<usize>,
    notes: &mut Vec<String>,
) -> Result<Comparison> {
    let known = notes.len();
    let (before, after) = (before.finish(usize::MAX, notes)?, after.finish(usize::MAX, notes)?);
    let errors_are_whole = notes.len() == known;
    let mut tools: BTreeMap<[Name; 2], [Figures; 2]> = BTreeMap::new();
    for (side, summary) in [&before, &after].into_iter().enumerate() {
        for row in &summary.rows {
            tools.entry([row.name("server").into(), row.name("tool").into()]).or_default()[side] =
                row.figures.clone();
        }
    }
    let mut rows: Vec<_> = tools
        .into_iter()
        .map(|([server, tool], [old, new])| Row { server, tool, change: Change::new(old, new) })
        .collect();
    rows.sort_by(|a, b| {
        a.change.verdict.cmp(&b.change.verdict).then(b.change.rise().total_cmp(&a.change.rise()))
    });
    let rows = List::top(rows, limit);
    let only_in = |one: &Summary, other: &Summary| {
        let others: Set<u64> = other.errors.iter().map(|group| group.key).collect();
        one.errors
            .iter()
            .filter(|group| errors_are_whole && !others.contains(&group.key))
            .cloned()
            .collect()
    };
    Ok(Comparison {
        new_errors: only_in(&after, &before),
        gone_errors: only_in(&before, &after),
        before: before.period,
        after: after.period,
        totals: Change::new(before.totals.figures, after.totals.figures),
        hidden_rows: rows.total - rows.rows.len() as u64,
        rows: rows.rows,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::tally::Counts;

    fn verdict(before: (u64, u64), after: (u64, u64)) -> Verdict {
        let figures = |(failures, calls)| Figures {
            counts: Counts { calls, failures, ok: calls - failures, ..Counts::default() },
            failure_rate: Some(failures as f64 / calls as f64),
            ..Figures::default()
        };
        Change::new(figures(before), figures(after)).verdict
    }

    #[test]
    fn only_a_real_and_notable_change_is_called_one() {
        assert_eq!(verdict((0, 3), (3, 3)), Verdict::TooFewCalls);
        assert_eq!(verdict((1, 12), (3, 12)), Verdict::Same);
        assert_eq!(verdict((2, 100), (20, 100)), Verdict::Worse);
        assert_eq!(verdict((20, 100), (2, 100)), Verdict::Better);
        assert_eq!(verdict((100_000, 1_000_000), (102_000, 1_000_000)), Verdict::Same);
    }
}
