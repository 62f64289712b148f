//! Finds the time in whatever a Java logger put before a record.

use std::cell::RefCell;

use bstr::ByteSlice;
use chrono::NaiveDate;

use crate::model::Stamp;

/// `Sep 14, 2026 11:52:19 AM class method`, the line that java.util.logging puts above each record.
pub fn header_line(line: &[u8]) -> Option<Stamp> {
    thread_local! {
        /// The last date read, as it was written: lines in a row share it.
        static LAST: RefCell<Option<(Vec<u8>, NaiveDate)>> = const { RefCell::new(None) };
    }
    let (date, rest) = LAST.with_borrow_mut(|last| {
        if last.as_ref().is_none_or(|(written, _)| !line.starts_with(written)) {
            let (date, rest) = date(line)?;
            *last = Some((line[..line.len() - rest.len()].into(), date));
        }
        last.as_ref().map(|(written, date)| (*date, &line[written.len()..]))
    })?;
    let (hour, rest) = number(rest, b":")?;
    let (minute, rest) = number(rest, b":")?;
    // Newer JDKs put a narrow no-break space before AM and PM.
    let (second, half) = number(rest, b" ").or_else(|| number(rest, "\u{202f}".as_bytes()))?;
    let hour = match half {
        [b'A' | b'a', b'M' | b'm', ..] | [b'a', b'.', ..] => hour % 12,
        [b'P' | b'p', b'M' | b'm', ..] | [b'p', b'.', ..] => hour % 12 + 12,
        _ => hour,
    };
    Stamp::zoneless(date.and_hms_opt(hour, minute, second)?)
}

/// `Sep 14, 2026 `, and what follows it.
fn date(line: &[u8]) -> Option<(NaiveDate, &[u8])> {
    let (month, rest) = line.split_at(line.find_byte(b' ')?);
    let (day, rest) = number(&rest[1..], b", ")?;
    let (year, rest) = number(rest, b" ")?;
    Some((NaiveDate::from_ymd_opt(year as i32, month_number(month)?, day)?, rest))
}

/// Whether a line is such a header, even in a locale whose date is not understood.
pub fn is_header_line(line: &[u8]) -> bool {
    line.ends_with(b"JulLog writeMessage")
}

/// English, German, French, Spanish, Italian, Portuguese and Dutch abbreviations.
fn month_number(word: &[u8]) -> Option<u32> {
    const MONTHS: [&[&str]; 12] = [
        &["jan", "jän", "ene", "gen"],
        &["feb", "fév", "fev"],
        &["mar", "mär", "mrz", "mrt"],
        &["apr", "avr", "abr"],
        &["may", "mai", "mag", "mei"],
        &["jun", "juin", "giu"],
        &["jul", "juil", "lug"],
        &["aug", "aoû", "ago"],
        &["sep", "set"],
        &["oct", "okt", "ott", "out"],
        &["nov"],
        &["dec", "dez", "déc", "dic"],
    ];
    let starts = |name: &&str| {
        word.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
    };
    MONTHS.iter().position(|names| names.iter().any(starts)).map(|index| index as u32 + 1)
}

/// A stamp in the text before a record, with any zone that follows it.
pub fn in_prefix(prefix: &[u8]) -> Option<Stamp> {
    let (stamp, rest) = own_layout(prefix)
        .or_else(|| Stamp::find_with_rest(prefix))
        .or_else(|| Some((header_line(prefix)?, &[][..])))?;
    Some(Stamp { offset: stamp.offset.or_else(|| zone_offset(rest.trim_ascii_start())), ..stamp })
}

/// The console backend's `2026/09/14 07:52:19.10`, whose milliseconds are not padded, so that this
/// is 10 ms. Also log4j's `14 Sep 2026 07:52:19,010`, and Tomcat's, which has dashes.
fn own_layout(prefix: &[u8]) -> Option<(Stamp, &[u8])> {
    let (year, month, day, rest) = if let Some((year, rest)) = number(prefix, b"/") {
        let (month, rest) = number(rest, b"/")?;
        let (day, rest) = number(rest, b" ")?;
        (year, month, day, rest)
    } else {
        let (day, rest) = number(prefix, b" ").or_else(|| number(prefix, b"-"))?;
        let (year, clock) = number(rest.get(4..)?, b" ")?;
        (year, month_number(rest)?, day, clock)
    };
    let (hour, rest) = number(rest, b":")?;
    let (minute, rest) = number(rest, b":")?;
    let (second, rest) = number(rest, b"")?;
    let fraction = rest.strip_prefix(b".").or(rest.strip_prefix(b","));
    let (millis, rest) = fraction.and_then(|digits| number(digits, b"")).unwrap_or((0, rest));
    let wall = NaiveDate::from_ymd_opt(year as i32, month, day)?
        .and_hms_milli_opt(hour, minute, second, millis)?;
    Some((Stamp::zoneless(wall)?, rest))
}

/// Abbreviations that mean different things in different countries, such as CST and IST, are left
/// to `--log-tz`.
fn zone_offset(zone: &[u8]) -> Option<i32> {
    if let offset @ [b'+' | b'-', ..] = zone.strip_prefix(b"GMT").unwrap_or(zone) {
        let written = offset.get(..if offset.get(3) == Some(&b':') { 6 } else { 5 })?;
        return Some(written.to_str().ok()?.parse::<chrono::FixedOffset>().ok()?.local_minus_utc());
    }
    let hours = match zone.split(|byte| !byte.is_ascii_uppercase()).next()? {
        b"HST" => -10,
        b"AKST" => -9,
        b"AKDT" | b"PST" => -8,
        b"PDT" | b"MST" => -7,
        b"MDT" => -6,
        b"CDT" | b"EST" => -5,
        b"EDT" => -4,
        b"BRT" | b"ART" => -3,
        b"UTC" | b"GMT" | b"WET" => 0,
        b"BST" | b"CET" | b"MEZ" | b"WEST" => 1,
        b"CEST" | b"MESZ" | b"EET" => 2,
        b"EEST" | b"MSK" => 3,
        b"SGT" | b"HKT" | b"AWST" => 8,
        b"JST" | b"KST" => 9,
        b"AEST" => 10,
        b"AEDT" => 11,
        b"NZST" => 12,
        b"NZDT" => 13,
        _ => return None,
    };
    Some(hours * 3600)
}

/// A number of up to four digits that `end` follows, and the text after that.
#[inline(always)]
fn number<'a>(text: &'a [u8], end: &[u8]) -> Option<(u32, &'a [u8])> {
    let (digits, rest) =
        text.split_at(text.iter().take(4).take_while(|byte| byte.is_ascii_digit()).count());
    let value =
        digits.iter().map(|digit| u32::from(digit - b'0')).reduce(|sum, digit| sum * 10 + digit);
    value.zip(rest.strip_prefix(end))
}
