//! Time zones, and the reading of stamps that name none.

use std::{fmt, str::FromStr, time::Duration};

use chrono::{DateTime, FixedOffset, Local, NaiveDate, NaiveTime, Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};

use super::{Stamp, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Zone {
    #[default]
    Local,
    Named(Tz),
    Fixed(FixedOffset),
}

impl Zone {
    pub const UTC: Self = Self::Named(Tz::UTC);

    /// In seconds.
    pub const FARTHEST_APART: i64 = 26 * 3600;

    /// The seconds by which two zones can differ, which are whole quarters of an hour.
    pub fn differences() -> impl Iterator<Item = i64> {
        (-Self::FARTHEST_APART..=Self::FARTHEST_APART).step_by(900)
    }

    fn offset(self, time: Time) -> FixedOffset {
        let utc = time.utc().naive_utc();
        match self {
            Self::Local => Local.offset_from_utc_datetime(&utc),
            Self::Named(zone) => zone.offset_from_utc_datetime(&utc).fix(),
            Self::Fixed(offset) => offset,
        }
    }

    /// Seconds east of UTC at that instant.
    pub fn seconds_east(self, time: Time) -> i64 {
        self.offset(time).local_minus_utc().into()
    }

    pub fn local(self, time: Time) -> DateTime<FixedOffset> {
        time.utc().with_timezone(&self.offset(time))
    }

    /// The earlier and the later instant at which clocks here showed `wall`. They differ only in
    /// the hour that autumn repeats. A reading that spring skips is taken as not yet changed.
    fn instants(self, wall: Time) -> (Time, Time) {
        const DAY: i64 = 86_400;
        let [before, after] = [-DAY, DAY].map(|side| self.seconds_east(wall.shifted(side)));
        let holds = |east: i64| self.seconds_east(wall.shifted(-east)) == east;
        let (first, second) = if before == after || !holds(after) {
            (before, before)
        } else if holds(before) {
            (before, after)
        } else {
            (after, after)
        };
        (wall.shifted(-first), wall.shifted(-second))
    }

    #[inline]
    pub fn resolve(self, stamp: Stamp) -> Time {
        stamp.instant().unwrap_or_else(|| self.instants(stamp.wall).0)
    }

    pub fn midnight(self, date: NaiveDate) -> Option<Time> {
        Stamp::zoneless(date.and_time(NaiveTime::MIN)).map(|stamp| self.resolve(stamp))
    }

    pub fn start_of_day(self, time: Time) -> Time {
        self.midnight(self.local(time).date_naive()).unwrap_or(time)
    }

    /// The start of the local stretch of `seconds` that holds `time`. A repeated hour has two.
    pub fn floor(self, time: Time, seconds: i64) -> Time {
        let into = (time.seconds() + self.seconds_east(time)).rem_euclid(seconds);
        Time::from_seconds(time.seconds() - into).unwrap_or(time)
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case("local") {
            return Ok(Self::Local);
        }
        let named = TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(name));
        let fixed = || name.parse().ok().map(Self::Fixed);
        named.copied().map(Self::Named).or_else(fixed).ok_or_else(|| {
            format!("unknown time zone '{name}'; use an IANA name such as Europe/Berlin, or UTC, local or +05:30")
        })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Local => f.write_str("local"),
            Self::Named(zone) => f.write_str(zone.name()),
            Self::Fixed(offset) => offset.fmt(f),
        }
    }
}

/// Reads the stamps of one log in order, which tells the two passes of a repeated hour apart.
#[derive(Default)]
pub struct Clock {
    last: Option<Time>,
    /// The last minute looked up, and the seconds that lead from it to its two instants.
    minute: Option<(i64, [i64; 2])>,
}

impl Clock {
    /// Whether it has had to assume a zone.
    pub fn is_zoneless(&self) -> bool {
        self.minute.is_some()
    }

    /// Threads write lines slightly out of order; a longer step back is the clocks changing.
    const DISORDER: Duration = Duration::from_secs(120);

    #[inline(always)]
    pub fn read(&mut self, stamp: Stamp, zone: Zone) -> Time {
        stamp.instant().unwrap_or_else(|| self.read_zoneless(stamp.wall, zone))
    }

    fn read_zoneless(&mut self, wall: Time, zone: Zone) -> Time {
        let minute = wall.seconds().div_euclid(60);
        let shifts = match self.minute {
            Some((known, shifts)) if known == minute => shifts,
            _ => <[Time; 2]>::from(zone.instants(wall)).map(|time| time.seconds() - wall.seconds()),
        };
        self.minute = Some((minute, shifts));
        let [earlier, later] = shifts.map(|shift| wall.shifted(shift));
        let stepped_back = self.last.is_some_and(|last| last.since(earlier) > Self::DISORDER);
        *self.last.insert(if stepped_back { later } else { earlier })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_in_berlin(stamps: &[&str]) -> Vec<String> {
        let (mut clock, zone) = (Clock::default(), "Europe/Berlin".parse().unwrap());
        let read =
            |text: &&str| clock.read(Stamp::parse(text.as_bytes()).unwrap(), zone).to_string();
        stamps.iter().map(read).collect()
    }

    #[test]
    fn the_repeated_hour_is_read_in_order() {
        assert_eq!(
            read_in_berlin(&[
                "2026-10-25 02:10:00",
                "2026-10-25 02:50:00",
                "2026-10-25 02:10:00",
                "2026-10-25 03:00:00"
            ]),
            [
                "2026-10-25T00:10:00Z",
                "2026-10-25T00:50:00Z",
                "2026-10-25T01:10:00Z",
                "2026-10-25T02:00:00Z"
            ]
        );
    }

    #[test]
    fn a_stamp_in_the_skipped_hour_is_kept() {
        assert_eq!(
            read_in_berlin(&["2026-03-29 01:59:00", "2026-03-29 02:30:00", "2026-03-29 03:31:00"]),
            ["2026-03-29T00:59:00Z", "2026-03-29T01:30:00Z", "2026-03-29T01:31:00Z"]
        );
    }
}
