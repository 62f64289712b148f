//! Counts over time, for a period that is not known until the last record.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Analysis;
use crate::model::{Map, Period, Record, Redact, Selection, Stamp, Time, Zone};

/// The shape of a run of events. Its cells widen as needed, so it stays small.
#[derive(Clone, Default)]
pub struct Trend {
    /// Each cell is two to this power nanoseconds wide.
    shift: u32,
    cells: Vec<(i64, u64)>,
}

impl Trend {
    const MOST_CELLS: usize = 512;

    #[inline]
    pub fn add(&mut self, time: Time) {
        self.add_to_cell(time.nanos() >> self.shift, 1);
    }

    #[inline]
    fn add_to_cell(&mut self, cell: i64, count: u64) {
        if let Some(last) = self.cells.last_mut().filter(|last| last.0 == cell) {
            return last.1 += count;
        }
        match self.cells.binary_search_by_key(&cell, |&(cell, _)| cell) {
            Ok(at) => self.cells[at].1 += count,
            Err(at) => self.cells.insert(at, (cell, count)),
        }
        while self.cells.len() > Self::MOST_CELLS {
            self.widen();
        }
    }

    fn widen(&mut self) {
        self.shift += 1;
        self.cells.iter_mut().for_each(|(cell, _)| *cell >>= 1);
        self.cells.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
    }

    pub fn merge(&mut self, other: Self) {
        while self.shift < other.shift {
            self.widen();
        }
        for (cell, count) in other.cells {
            self.add_to_cell(cell >> (self.shift - other.shift), count);
        }
    }

    /// The counts in `parts` equal parts of `period`.
    pub fn finish(&self, period: Period, parts: usize) -> Vec<u64> {
        let Some((first, last)) = period.first.zip(period.last) else { return Vec::new() };
        let (first, mut counts) = (i128::from(first.nanos()), vec![0; parts]);
        let length = i128::from(last.nanos()) - first + 1;
        for &(cell, count) in &self.cells {
            let middle = (i128::from(cell) << self.shift) + ((1 << self.shift) >> 1);
            counts[((middle - first) * parts as i128 / length).clamp(0, parts as i128 - 1)
                as usize] += count;
        }
        counts
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Load {
    pub calls: u64,
    pub failures: u64,
    /// Those of the failures that are harmless.
    pub harmless: u64,
}

impl Load {
    fn merge(&mut self, other: Self) {
        *self = Self {
            calls: self.calls + other.calls,
            failures: self.failures + other.failures,
            harmless: self.harmless + other.harmless,
        };
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Bucket {
    pub start: Time,
    #[serde(flatten)]
    pub load: Load,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Chart {
    pub step_seconds: i64,
    /// Without gaps.
    pub buckets: Vec<Bucket>,
}

/// Calls and failures by the minute, to be drawn in steps of a round length.
#[derive(Clone, Default)]
pub struct Timeline(Map<i64, Load>);

impl Analysis for Timeline {
    fn add(&mut self, record: &Record, selection: Selection) {
        if let (Record::Call(call), Selection::Selected) = (record, selection)
            && let Some(time) = call.time
        {
            let load = Load {
                calls: 1,
                failures: call.failed().into(),
                harmless: (call.failed() && call.is_harmless()).into(),
            };
            self.0.entry(time.seconds().div_euclid(60)).or_default().merge(load);
        }
    }

    fn merge(&mut self, other: Self) {
        other
            .0
            .into_iter()
            .for_each(|(minute, load)| self.0.entry(minute).or_default().merge(load));
    }
}

impl Timeline {
    pub fn finish(self, zone: Zone) -> Chart {
        const MOST_BUCKETS: i64 = 72;
        const DAY: i64 = 24 * 60;
        let Some((&first, &last)) = self.0.keys().min().zip(self.0.keys().max()) else {
            return Chart::default();
        };
        let needed = (last - first) / MOST_BUCKETS + 1;
        let minutes =
            [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].into_iter().find(|&step| step >= needed);
        let minutes = minutes.unwrap_or((needed + DAY - 1) / DAY * DAY);

        // Buckets go by the wall clock, so a day of 23 or 25 hours is still one day.
        let time = |minute: i64| Time::from_seconds(minute * 60);
        let bucket = |minute: i64| {
            Some((minute + zone.seconds_east(time(minute)?) / 60).div_euclid(minutes))
        };
        let mut loads: BTreeMap<i64, Load> = BTreeMap::new();
        self.0.iter().for_each(|(&minute, &load)| {
            loads.entry(bucket(minute).unwrap_or(0)).or_default().merge(load)
        });
        let range =
            loads.keys().next().copied().unwrap_or(0)..=loads.keys().last().copied().unwrap_or(0);
        let buckets = range.take(2 * MOST_BUCKETS as usize).filter_map(|number| {
            let start = zone.resolve(Stamp { wall: time(number * minutes)?, offset: None });
            Some(Bucket { start, load: loads.get(&number).copied().unwrap_or_default() })
        });
        Chart { step_seconds: minutes * 60, buckets: buckets.collect() }
    }
}
