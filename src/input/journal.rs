//! The forms in which `journalctl` prints an entry.

use bstr::ByteSlice;
use bumpalo::Bump;
use chrono::{Datelike, NaiveDateTime};

use super::{
    Loss,
    line::holds,
    wrapper::{DOCKER_PIECE, Inner, after_space, decoded},
};
use crate::{
    json::{Json, Object},
    model::{Stamp, Time},
};

/// journald's default `LineMax`, at which it starts a new entry.
const LINE_MAX: usize = 48 << 10;

const FIELDS: [&str; 7] = [
    "MESSAGE",
    "__REALTIME_TIMESTAMP",
    "SYSLOG_IDENTIFIER",
    "_LINE_BREAK",
    "CONTAINER_PARTIAL_ID",
    "CONTAINER_PARTIAL_LAST",
    "CONTAINER_PARTIAL_MESSAGE",
];

/// From the values of [`FIELDS`], which are empty if they are absent.
fn from_fields(fields: [&[u8]; 7]) -> Inner<'_> {
    let [text, micros, stream, line_break, partial_id, is_last, is_partial] = fields;
    let micros = micros.to_str().ok().and_then(|micros| micros.parse().ok());
    Inner {
        text,
        stamp: micros.and_then(Time::from_micros).map(Stamp::from),
        stream,
        channel: partial_id,
        // Docker before 18.06 marks only the pieces that go on.
        continues: line_break == b"line-max"
            || is_last == b"false"
            || is_last.is_empty() && is_partial == b"true",
        loss: is_blob(text).then_some(Loss::JournalBlob),
    }
}

/// `[48.0K blob data]` stands for a message with bytes that are not printable.
fn is_blob(text: &[u8]) -> bool {
    text.len() < 24 && text.starts_with(b"[") && text.ends_with(b" blob data]")
}

/// `-o json`, `json-seq`, `json-sse` and `json-pretty`.
pub fn json<'a>(entry: &'a [u8], arena: &'a Bump) -> Option<Inner<'a>> {
    holds!(entry, "\"__REALTIME_TIMESTAMP\"").then_some(())?;
    let entry = entry.strip_prefix(b"\x1e").or(entry.strip_prefix(b"data: ")).unwrap_or(entry);
    let values = Object::parse(entry)?.pick(FIELDS);
    let (message, mut fields) = (values[0], values.map(Json::keyword));
    // A message with control characters comes as an array of bytes.
    fields[0] = decoded(message, arena).unwrap_or_else(|| {
        arena.alloc_slice_copy(&message.items().filter_map(Json::number).collect::<Vec<u8>>())
    });
    let is_null = message.exists() && !message.is_set();
    Some(Inner { loss: is_null.then_some(Loss::JournalLong), ..from_fields(fields) })
}

/// The `short` forms and `with-unit`: `TIME host tag[pid]: text`, where the host may be absent.
pub fn short<'a>(line: &'a [u8], latest: Time, arena: &'a Bump) -> Option<Inner<'a>> {
    let (stamp, rest) = split_time(line, latest)?;
    let (header, text) =
        rest[..rest.len().min(512)].find("]:").map(|at| (&rest[..at], &rest[at + 2..]))?;
    let (names, pid) = header.strip_prefix(b" ")?.rsplit_once_str("[")?;
    let stream = names.split_once_str(" ").map_or(names, |(_host, tag)| tag);
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.@/:\\()+ ".contains(byte);
    let is_header = names.iter().all(is_name) && !stream.is_empty() && !stream.contains(&b' ');
    (is_header && !pid.is_empty() && pid.iter().all(u8::is_ascii_digit)).then_some(())?;
    let mut text = after_space(text);
    // Only its length shows that a line was split. journald drops the spaces at the end of a piece.
    let continues =
        matches!(LINE_MAX.checked_sub(text.len()), Some(..4)) || text.len() == DOCKER_PIECE;
    let continues = continues && Object::parse(text).is_none();
    if continues && text.len() > DOCKER_PIECE {
        text = arena.alloc_slice_copy(&[text, &b"    "[..LINE_MAX - text.len()]].concat());
    }
    Some(Inner {
        text,
        stamp,
        stream,
        channel: pid,
        continues,
        loss: is_blob(text).then_some(Loss::JournalBlob),
    })
}

/// Takes any of journalctl's times off the front of a line. Not all of them tell the date.
fn split_time(line: &[u8], latest: Time) -> Option<(Option<Stamp>, &[u8])> {
    if let Some((stamp, rest)) = Stamp::split(line) {
        return stamp.offset.map(|_| (Some(stamp), rest));
    } else if let Some((stamp, rest)) = full_time(line) {
        return Some((Some(stamp), rest));
    } else if let Some(rest) = line.strip_prefix(b"[") {
        let (since_boot, rest) = rest.split_once_str("]")?;
        let is_number = since_boot.iter().all(|byte| b"0123456789. <>*".contains(byte));
        return (is_number && since_boot.contains(&b'.')).then_some((None, rest));
    }
    let (word, rest) = line.split_at(line.find_byte(b' ')?);
    if let [b'0'..=b'9', .., b'.', _, _, _, _, _, _] = word {
        let micros = word.to_str().ok()?.replace('.', "").parse().ok()?;
        return Some((Time::from_micros(micros).map(Stamp::from), rest));
    }
    let [b' ', _, b'0'..=b'9', b' ', _, _, b':', _, _, b':', after @ ..] = rest else {
        return None;
    };
    let (written, rest) = line.split_at(line.len() - after.len() + after.find_byte(b' ')?);
    let written = written.to_str().ok()?;
    let in_year = |year: i32| {
        Stamp::zoneless(
            NaiveDateTime::parse_from_str(&format!("{year} {written}"), "%Y %b %e %T%.f").ok()?,
        )
    };
    // A month in another language gives no time, which leaves the log's own.
    let mut years = (0..8).filter_map(|ago| in_year(latest.utc().year() - ago));
    Some((years.find(|stamp| stamp.wall <= latest), rest))
}

/// `Tue 2026-09-01 10:00:00 UTC`. Other abbreviations can each mean several zones.
fn full_time(line: &[u8]) -> Option<(Stamp, &[u8])> {
    let (weekday, rest) = line.split_once_str(" ")?;
    let (stamp, rest) = Stamp::split(rest).filter(|_| (2..8).contains(&weekday.len()))?;
    let rest = rest.strip_prefix(b" ")?;
    let (zone, rest) = rest.split_at(rest.find_byte(b' ')?);
    let offset = match zone {
        b"UTC" | b"GMT" => Some(0),
        [b'+' | b'-', ..] => {
            let offset = format!("{:0<5}", zone.to_str().ok()?).parse::<chrono::FixedOffset>();
            Some(offset.ok()?.local_minus_utc())
        }
        _ => None,
    };
    Some((Stamp { offset, ..stamp }, rest))
}

/// The forms that give each field of an entry a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fields {
    Pretty,
    Export,
    Verbose,
}

impl Fields {
    pub fn detect(sample: &[&[u8]]) -> Option<Self> {
        let has =
            |start: &str| sample.iter().any(|line| line.trim_ascii().starts_with(start.as_bytes()));
        let forms = [
            (Self::Pretty, "\"__REALTIME_TIMESTAMP\""),
            (Self::Export, "__REALTIME_TIMESTAMP="),
            (Self::Verbose, "_BOOT_ID="),
        ];
        let is_it = |(form, field): &(Self, &str)| {
            sample.iter().any(|line| form.starts_entry(line)) && has(field)
        };
        forms.into_iter().find(is_it).map(|(form, _)| form)
    }

    fn starts_entry(self, line: &[u8]) -> bool {
        match self {
            Self::Pretty => line.trim_ascii_end() == b"{",
            Self::Export => line.starts_with(b"__CURSOR="),
            Self::Verbose => full_time(line).is_some_and(|(_, rest)| rest.starts_with(b" [s=")),
        }
    }

    /// The offsets at which entries start, and then the length of `text`.
    pub fn bounds(self, text: &[u8]) -> Vec<usize> {
        let starts = memchr::memchr_iter(b'\n', text).map(|at| at + 1);
        let starts =
            starts.filter(|&at| text[at..].lines().next().is_some_and(|it| self.starts_entry(it)));
        [0].into_iter().chain(starts).chain([text.len()]).collect()
    }

    pub(super) fn peel<'a>(self, entry: &'a [u8], arena: &'a Bump) -> Option<Inner<'a>> {
        let entry = entry.strip_prefix(b"\xef\xbb\xbf").unwrap_or(entry);
        match self {
            Self::Pretty => json(entry.trim_ascii(), arena),
            Self::Export => {
                Some(from_fields(FIELDS.map(|name| exported(entry, name).unwrap_or_default())))
            }
            Self::Verbose => {
                let fields = FIELDS.map(|name| verbose(entry, name, arena).unwrap_or_default());
                Some(Inner {
                    stamp: full_time(entry).map(|(stamp, _)| stamp),
                    ..from_fields(fields)
                })
            }
        }
    }
}

/// `NAME=value`, or the name on a line and then the value's length in eight bytes and the value.
fn exported<'a>(entry: &'a [u8], name: &str) -> Option<&'a [u8]> {
    memchr::memchr_iter(b'\n', entry).find_map(|at| {
        match entry[at + 1..].strip_prefix(name.as_bytes())? {
            [b'=', rest @ ..] => rest.lines().next(),
            [b'\n', rest @ ..] => {
                let (length, value) = rest.split_first_chunk()?;
                value.get(..u64::from_le_bytes(*length).try_into().ok()?)
            }
            _ => None,
        }
    })
}

/// `    NAME=value`, with the value's further lines indented to match.
fn verbose<'a>(entry: &'a [u8], name: &str, arena: &'a Bump) -> Option<&'a [u8]> {
    let value = |line: &'a [u8]| {
        line.strip_prefix(b"    ")?.strip_prefix(name.as_bytes())?.strip_prefix(b"=")
    };
    let mut lines = entry.lines();
    let first = lines.find_map(value)?;
    let width = "    =".len() + name.len();
    let further = lines.map_while(|line| {
        line.split_at_checked(width).filter(|(margin, _)| margin.trim_ascii().is_empty())
    });
    Some(arena.alloc_slice_copy(&bstr::join(
        "\n",
        [first].into_iter().chain(further.map(|(_, text)| text)),
    )))
}
