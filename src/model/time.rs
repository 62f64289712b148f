//! Instants, durations and the stamps that logs write for them.

use std::{
    cell::Cell,
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::{Add, Sub},
    time::{Duration, SystemTime},
};

use chrono::{DateTime, NaiveDate, NaiveDateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Redact, Redactable};

const SECOND: i64 = 1_000_000_000;

/// An instant. It prints with the precision that its log had, which comparisons ignore.
#[derive(Clone, Copy, Debug)]
pub struct Time {
    nanos: i64,
    precision: SecondsFormat,
}

impl Time {
    pub fn from_seconds(seconds: i64) -> Option<Self> {
        Self::scaled(seconds, SECOND, SecondsFormat::Secs)
    }

    pub fn from_millis(millis: i64) -> Option<Self> {
        Self::scaled(millis, 1_000_000, SecondsFormat::Millis)
    }

    /// Milliseconds since 1970, or seconds if as milliseconds it would be before any log.
    pub fn from_epoch(count: f64) -> Option<Self> {
        Self::from_millis(if count < 1e11 { count * 1000.0 } else { count } as i64)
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

/// A date and time as a log wrote it, with or without a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    /// The clock's reading, held as if it were UTC.
    pub wall: Time,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
}

impl Stamp {
    pub fn zoneless(wall: NaiveDateTime) -> Option<Self> {
        let nanos = wall.and_utc().timestamp_nanos_opt()?;
        let precision =
            if nanos % SECOND == 0 { SecondsFormat::Secs } else { SecondsFormat::Millis };
        Some(Self { wall: Time { nanos, precision }, offset: None })
    }

    pub fn instant(self) -> Option<Time> {
        self.offset.map(|offset| self.wall.shifted(-i64::from(offset)))
    }

    #[inline(always)]
    pub fn parse(text: &[u8]) -> Option<Self> {
        Self::split(text).and_then(|(stamp, rest)| rest.is_empty().then_some(stamp))
    }

    /// Takes a stamp off the front of `text`: RFC 3339, or its common relatives with a space for
    /// the `T`, a comma for the point, `+hhmm` or no zone. chrono's parsers want the exact layout
    /// in advance, and this runs once for every call.
    #[inline(always)]
    pub fn split(text: &[u8]) -> Option<(Self, &[u8])> {
        let (minute, [b':', tens, units, rest @ ..]) = text.split_first_chunk()? else {
            return None;
        };
        let second = two_digits(*tens, *units).filter(|&second| second <= 60)?;
        let seconds = minute_start(minute)? + i64::from(second);
        let (fraction, precision, rest) = split_fraction(rest);
        let (offset, rest) = split_offset(rest);
        let nanos = seconds.checked_mul(SECOND)?.checked_add(fraction)?;
        Some((Self { wall: Time { nanos, precision }, offset }, rest))
    }

    /// The first stamp anywhere in `text`.
    pub fn find(text: &[u8]) -> Option<Self> {
        Self::find_with_rest(text).map(|(stamp, _)| stamp)
    }

    pub fn find_with_rest(text: &[u8]) -> Option<(Self, &[u8])> {
        memchr::memchr_iter(b'-', text).find_map(|dash| Self::split(&text[dash.checked_sub(4)?..]))
    }
}

impl From<Time> for Stamp {
    fn from(wall: Time) -> Self {
        Self { wall, offset: Some(0) }
    }
}

/// The seconds since 1970 of `2026-01-31T10:35`. Lines in a row mostly share their minute.
#[inline(always)]
fn minute_start(text: &[u8; 16]) -> Option<i64> {
    thread_local! {
        static LAST: Cell<([u8; 16], i64)> = const { Cell::new((*b"1970-01-01T00:00", 0)) };
    }
    #[inline(never)]
    fn work_out(text: &[u8; 16]) -> Option<i64> {
        let [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _] = text else {
            return None;
        };
        let pair = |at: usize| two_digits(text[at], text[at + 1]);
        let date = NaiveDate::from_ymd_opt((pair(0)? * 100 + pair(2)?) as i32, pair(5)?, pair(8)?)?;
        let seconds = date.and_hms_opt(pair(11)?, pair(14)?, 0)?.and_utc().timestamp();
        LAST.set((*text, seconds));
        Some(seconds)
    }
    let (last, seconds) = LAST.get();
    if last == *text { Some(seconds) } else { work_out(text) }
}

#[inline]
fn two_digits(tens: u8, units: u8) -> Option<u32> {
    let (tens, units) = (tens.wrapping_sub(b'0'), units.wrapping_sub(b'0'));
    (tens < 10 && units < 10).then(|| u32::from(tens * 10 + units))
}

#[inline(always)]
fn split_fraction(text: &[u8]) -> (i64, SecondsFormat, &[u8]) {
    let [b'.' | b',', digits @ ..] = text else { return (0, SecondsFormat::Secs, text) };
    let (mut nanos, mut rest) = (0, digits);
    // A loop of fixed length unrolls, and each digit then has a constant weight.
    for weight in [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1] {
        let [digit @ b'0'..=b'9', after @ ..] = rest else { break };
        (nanos, rest) = (nanos + weight * i64::from(digit - b'0'), after);
    }
    match digits.len() - rest.len() {
        0 => (0, SecondsFormat::Secs, text),
        1..=3 => (nanos, SecondsFormat::Millis, rest),
        4..=6 => (nanos, SecondsFormat::Micros, rest),
        _ => (
            nanos,
            SecondsFormat::Nanos,
            &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..],
        ),
    }
}

#[inline]
fn split_offset(text: &[u8]) -> (Option<i32>, &[u8]) {
    match text {
        [b'Z' | b'z', rest @ ..] => (Some(0), rest),
        [sign @ (b'+' | b'-'), h1, h2, b':', m1, m2, rest @ ..]
        | [sign @ (b'+' | b'-'), h1, h2, m1, m2, rest @ ..] => {
            match (two_digits(*h1, *h2), two_digits(*m1, *m2)) {
                (Some(hours @ ..24), Some(minutes @ ..60)) => {
                    let seconds = (hours * 3600 + minutes * 60) as i32;
                    (Some(if *sign == b'-' { -seconds } else { seconds }), rest)
                }
                _ => (None, text),
            }
        }
        _ => (None, text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_time_prints_in_utc_with_the_precision_of_its_log() {
        for (logged, printed) in [
            ("2026-03-01T10:00:00Z", "2026-03-01T10:00:00Z"),
            ("2026-03-01T10:00:00.500Z", "2026-03-01T10:00:00.500Z"),
            ("2026-03-01T10:00:00.000100+02:00", "2026-03-01T08:00:00.000100Z"),
            ("2026-03-01 10:00:00,250-0530", "2026-03-01T15:30:00.250Z"),
        ] {
            assert_eq!(Time::parse(logged.as_bytes()).unwrap().to_string(), printed);
        }
    }

    #[test]
    fn impossible_dates_are_no_stamps() {
        for text in ["2026-02-30T10:00:00Z", "2026-03-01T24:00:00Z", "9999-03-01T10:00:00Z"] {
            assert_eq!(Stamp::parse(text.as_bytes()), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn stamps_are_read_as_chrono_reads_them(nanos in 0..4_000_000_000 * SECOND, quarters in -48..56) {
            let zone = chrono::FixedOffset::east_opt(quarters * 900).unwrap();
            let text = DateTime::from_timestamp_nanos(nanos).with_timezone(&zone).to_rfc3339();
            prop_assert_eq!(Time::parse(text.as_bytes()).map(Time::nanos), Some(nanos));
        }
    }
}
