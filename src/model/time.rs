//! Instants, durations and periods.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::{Add, Sub},
    time::{Duration, SystemTime},
};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Redact, Redactable, Stamp};

pub(super) const SECOND: i64 = 1_000_000_000;

/// An instant. It prints with the precision that its log had, which comparisons ignore.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    pub(super) nanos: i64,
    pub(super) precision: SecondsFormat,
}

impl Time {
    pub fn from_seconds(seconds: i64) -> Option<Self> {
        Self::scaled(seconds, SECOND, SecondsFormat::Secs)
    }

    pub fn from_millis(millis: i64) -> Option<Self> {
        Self::scaled(millis, 1_000_000, SecondsFormat::Millis)
    }

    /// Seconds, milliseconds, microseconds or nanoseconds since 1970: the first of these units
    /// that gives a date before the year 5000.
    pub fn from_epoch(count: f64) -> Option<Self> {
        match count {
            ..1e11 => Self::from_millis((count * 1e3).round() as i64),
            ..1e14 => Self::from_millis(count as i64),
            ..1e17 => Self::from_micros(count as i64),
            _ => Self::from_micros((count / 1e3) as i64),
        }
    }

    pub fn from_micros(micros: i64) -> Option<Self> {
        Self::scaled(micros, 1_000, SecondsFormat::Micros)
    }

    fn scaled(count: i64, unit: i64, precision: SecondsFormat) -> Option<Self> {
        let nanos = count.checked_mul(unit)?;
        Some(Self { nanos, precision })
    }

    /// Reads RFC 3339. A stamp that names no zone is no instant; see [`Stamp`].
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        Stamp::parse(text)?.instant()
    }

    pub fn nanos(self) -> i64 {
        self.nanos
    }

    pub fn seconds(self) -> i64 {
        self.nanos.div_euclid(SECOND)
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_nanos(self.nanos)
    }

    pub fn shifted(self, seconds: i64) -> Self {
        let nanos = self.nanos.saturating_add(seconds.saturating_mul(SECOND));
        Self { nanos, ..self }
    }

    /// How long after `earlier` this is; zero if it is not later.
    pub fn since(self, earlier: Self) -> Duration {
        if self > earlier { self.distance(earlier) } else { Duration::ZERO }
    }

    pub fn distance(self, other: Self) -> Duration {
        Duration::from_nanos(self.nanos.abs_diff(other.nanos))
    }

    /// Milliseconds from `earlier` to this, negative if it is in fact later.
    pub fn millis_after(self, earlier: Self) -> f64 {
        self.nanos.saturating_sub(earlier.nanos) as f64 / 1e6
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        let epoch = Self { nanos: 0, precision: SecondsFormat::Micros };
        epoch + time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
    }
}

fn whole_nanos(duration: Duration) -> i64 {
    duration.as_nanos().try_into().unwrap_or(i64::MAX)
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self { nanos: self.nanos.saturating_add(whole_nanos(duration)), ..self }
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self { nanos: self.nanos.saturating_sub(whole_nanos(duration)), ..self }
    }
}

impl PartialEq for Time {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Time {}

impl Ord for Time {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl PartialOrd for Time {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Time {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.nanos.hash(state);
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.utc().to_rfc3339_opts(self.precision, true))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(String::deserialize(deserializer)?.as_bytes())
            .ok_or_else(|| D::Error::custom("not an RFC 3339 time"))
    }
}

impl Redactable for Time {}

/// How long something took. It serialises as a number of milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Millis(pub Duration);

impl Millis {
    /// `None` for what no clock measures: negative, infinite or not a number.
    pub fn new(millis: f64) -> Option<Self> {
        let nanos = millis * 1e6;
        (0.0..i64::MAX as f64)
            .contains(&nanos)
            .then(|| Self(Duration::from_nanos((nanos + 0.5) as i64 as u64)))
    }

    pub fn between(start: Option<Time>, end: Option<Time>) -> Option<Self> {
        Some(Self(end?.since(start?)))
    }

    #[inline]
    pub fn nanos(self) -> i64 {
        whole_nanos(self.0)
    }

    pub fn get(self) -> f64 {
        self.nanos() as f64 / 1e6
    }
}

impl Serialize for Millis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.get())
    }
}

impl<'de> Deserialize<'de> for Millis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(f64::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("not a duration"))
    }
}

impl Redactable for Millis {}

/// The earliest and the latest of the times seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Period {
    pub first: Option<Time>,
    pub last: Option<Time>,
}

impl Period {
    #[inline]
    pub fn include(&mut self, time: Option<Time>) {
        if let Some(time) = time {
            self.first = Some(self.first.map_or(time, |first| first.min(time)));
            self.last = self.last.max(Some(time));
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.include(other.first);
        self.include(other.last);
    }
}
