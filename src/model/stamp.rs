//! Dates and times as logs write them.

use std::cell::Cell;

use chrono::{NaiveDate, NaiveDateTime, SecondsFormat};

use super::time::{SECOND, Time};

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
            let text = chrono::DateTime::from_timestamp_nanos(nanos).with_timezone(&zone).to_rfc3339();
            prop_assert_eq!(Time::parse(text.as_bytes()).map(Time::nanos), Some(nanos));
        }
    }
}
