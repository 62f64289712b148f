//! Times and durations as people type them.

use std::time::Duration;

use super::{Stamp, Time, Zone};

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text.trim())
        .map_err(|_| format!("'{text}' is not a duration; try 500ms, 2s, 15m, 1h or 7d"))
}

/// Like [`parse_time`], with `all` for no limit.
pub fn parse_since(text: &str, zone: Zone, now: Time) -> Result<Option<Time>, String> {
    if text.trim().eq_ignore_ascii_case("all") {
        Ok(None)
    } else {
        parse_time(text, zone, now).map(Some)
    }
}

/// What names no zone is read in `zone`.
pub fn parse_time(text: &str, zone: Zone, now: Time) -> Result<Time, String> {
    let typed = text.trim();
    let lower = typed.to_ascii_lowercase();
    let ago = || {
        parse_duration(typed.strip_suffix("ago").unwrap_or(typed))
            .ok()
            .map(|duration| now - duration)
    };
    let time =
        if lower == "now" { Some(now) } else { on_the_clock(&lower, zone, now).or_else(ago) };
    time.ok_or_else(|| format!("'{text}' is not a time; try 2h, '2h ago', today, yesterday, 10:35, 2026-05-26, '2026-05-26 10:35' or RFC 3339"))
}

/// A day, a time of day or both, filled out to RFC 3339.
fn on_the_clock(text: &str, zone: Zone, now: Time) -> Option<Time> {
    let today = zone.local(now).date_naive();
    let (date, clock) = match (text.strip_prefix("today"), text.strip_prefix("yesterday")) {
        (Some(clock), _) => (today.to_string(), clock),
        (_, Some(clock)) => (today.pred_opt()?.to_string(), clock),
        _ if text.get(4..5) == Some("-") && !text.get(..4)?.contains(':') => {
            text.split_at_checked(10).map(|(date, clock)| (date.into(), clock))?
        }
        _ if text.contains(':') => (today.to_string(), text),
        _ => return None,
    };
    let clock = clock.trim_start_matches([' ', 't']).replace("utc", "z").replace(' ', "");
    let (hour, rest) = if clock.is_empty() { ("0", "00") } else { clock.split_once(':')? };
    let (minute, rest) = rest.split_at_checked(2)?;
    let seconds = if rest.starts_with(':') { "" } else { ":00" };
    Stamp::parse(format!("{date}T{hour:0>2}:{minute}{seconds}{rest}").as_bytes())
        .map(|stamp| zone.resolve(stamp))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_read() {
        let (zone, now) =
            ("Europe/Berlin".parse().unwrap(), Time::parse(b"2026-03-29T10:00:00Z").unwrap());
        for (typed, meant) in [
            ("2h", "2026-03-29T08:00:00Z"),
            ("90 min ago", "2026-03-29T08:30:00Z"),
            ("now", "2026-03-29T10:00:00Z"),
            ("today", "2026-03-28T23:00:00Z"),
            ("Yesterday", "2026-03-27T23:00:00Z"),
            ("yesterday 18:00", "2026-03-28T17:00:00Z"),
            ("9:35", "2026-03-29T07:35:00Z"),
            ("10:35:22", "2026-03-29T08:35:22Z"),
            ("2026-01-05", "2026-01-04T23:00:00Z"),
            ("2026-01-05 10:35", "2026-01-05T09:35:00Z"),
            ("2026-01-05T10:35:22.250Z", "2026-01-05T10:35:22.250Z"),
            ("2026-10-25 02:00+01:00", "2026-10-25T01:00:00Z"),
            ("2026-01-05 10:35:22 UTC", "2026-01-05T10:35:22Z"),
        ] {
            assert_eq!(parse_time(typed, zone, now).unwrap().to_string(), meant, "{typed}");
        }
        for typed in ["", "soon", "25:00", "2026-13-01", "01/02/2026", "é:éé"] {
            assert!(parse_time(typed, zone, now).is_err(), "{typed}");
        }
    }
}
