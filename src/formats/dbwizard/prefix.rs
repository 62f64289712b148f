//! Finds the time in whatever a Java logger put before a record.

use bstr::ByteSlice;
use chrono::NaiveDate;

use crate::model::Stamp;

/// `Sep 14, 2026 11:52:19 AM class method`, the line that java.util.logging puts above each record.
pub fn header_line(line: &[u8]) -> Option<Stamp> {
    let mut words = line.split(|&byte| byte == b' ');
    let month = words.next()?;
    let day = number(words.next()?.strip_suffix(b",")?)?;
    let (year, clock) = (number(words.next()?)?, words.next()?);
    // Newer JDKs put a narrow no-break space before AM and PM.
    let (clock, half) =
        clock.split_once_str("\u{202f}").or_else(|| Some((clock, words.next()?)))?;
    let [hour, minute, second] = numbers(clock, b':')?;
    let hour = match half {
        b"AM" | b"am" => hour % 12,
        b"PM" | b"pm" => hour % 12 + 12,
        _ => return None,
    };
    Stamp::zoneless(
        NaiveDate::from_ymd_opt(year as i32, month_number(month)?, day)?
            .and_hms_opt(hour, minute, second)?,
    )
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

/// A stamp in the text before a record, in the console backend's layout or an ISO one.
pub fn in_prefix(prefix: &[u8]) -> Option<Stamp> {
    console(prefix).or_else(|| Stamp::find(prefix))
}

/// `2026/09/14 07:52:19.10 EDT:Information:`. The milliseconds are not padded: `.10` is 10 ms.
fn console(prefix: &[u8]) -> Option<Stamp> {
    let mut words = prefix.splitn(3, |&byte| byte == b' ');
    let [year, month, day] = numbers(words.next()?, b'/')?;
    let (clock, millis) = words.next()?.split_once_str(".")?;
    let [hour, minute, second] = numbers(clock, b':')?;
    let wall = NaiveDate::from_ymd_opt(year as i32, month, day)?.and_hms_milli_opt(
        hour,
        minute,
        second,
        number(millis)?,
    )?;
    Some(Stamp { offset: words.next().and_then(zone_offset), ..Stamp::zoneless(wall)? })
}

/// Abbreviations that mean different things in different countries, such as CST and IST, are left
/// to `--log-tz`.
fn zone_offset(zone: &[u8]) -> Option<i32> {
    if let [b'G', b'M', b'T', b'+' | b'-', ..] = zone {
        return Some(
            zone.get(3..9)?.to_str().ok()?.parse::<chrono::FixedOffset>().ok()?.local_minus_utc(),
        );
    }
    let hours = match zone.split(|&byte| byte == b':').next()? {
        b"PST" => -8,
        b"PDT" | b"MST" => -7,
        b"MDT" => -6,
        b"CDT" | b"EST" => -5,
        b"EDT" => -4,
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

fn number(digits: &[u8]) -> Option<u32> {
    digits.to_str().ok()?.parse().ok()
}

fn numbers(text: &[u8], separator: u8) -> Option<[u32; 3]> {
    let mut parts = text.splitn(3, |&byte| byte == separator).map(number);
    Some([parts.next()??, parts.next()??, parts.next()??])
}
