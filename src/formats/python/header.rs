//! The first line of a log entry, in the layouts that Python programs commonly set.

use bstr::ByteSlice;

use crate::model::Stamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Info,
    Warning,
    Error,
}

impl Level {
    /// Takes a level's name off the front of `text`.
    #[inline]
    pub fn split(text: &[u8]) -> Option<(Self, &[u8])> {
        let (level, name): (_, &[u8]) = match text.first()? {
            b'I' => (Self::Info, b"INFO"),
            b'D' => (Self::Info, b"DEBUG"),
            b'W' => (Self::Warning, b"WARNING"),
            b'E' => (Self::Error, b"ERROR"),
            b'C' => (Self::Error, b"CRITICAL"),
            _ => return None,
        };
        Some((level, text.strip_prefix(name)?))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Header<'a> {
    pub stamp: Option<Stamp>,
    pub level: Level,
    pub logger: &'a [u8],
    pub message: &'a [u8],
}

pub enum LogLine<'a> {
    Header(Header<'a>),
    /// The rest of an entry, a bare `print`, or a line of Rich's, which only its neighbours explain.
    Other(&'a [u8]),
}

impl<'a> LogLine<'a> {
    #[inline]
    pub fn parse(line: &'a [u8]) -> Self {
        unstamped(line).or_else(|| stamped(line)).map_or(Self::Other(line), Self::Header)
    }
}

/// `LEVEL:logger:message`, or uvicorn's `LEVEL:   message`.
#[inline]
fn unstamped(line: &[u8]) -> Option<Header<'_>> {
    let (level, rest) = Level::split(line)?;
    let rest = rest.strip_prefix(b":")?;
    let (logger, message) = match rest.find_byte(b':').filter(|_| !rest.starts_with(b" ")) {
        Some(colon) => (&rest[..colon], &rest[colon + 1..]),
        None => (&[][..], rest.trim_ascii_start()),
    };
    Some(Header { stamp: None, level, logger, message })
}

/// A stamp, then a level and perhaps a logger in either order, then the message.
#[inline]
fn stamped(line: &[u8]) -> Option<Header<'_>> {
    let (stamp, rest) = Stamp::split(line.strip_prefix(b"[").unwrap_or(line))?;
    let (mut logger, mut rest) = (&[][..], after_separator(rest));
    if level(rest).is_none() {
        (logger, rest) = rest.split_at(rest.find_byte(b' ')?);
        rest = after_separator(rest);
    }
    let (level, mut message) = level(rest)?;
    if logger.is_empty() {
        let end =
            message.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"._".contains(byte));
        let (name, after) = message.split_at(end.unwrap_or(0));
        if name.contains(&b'.') && (after.starts_with(b" - ") || after.starts_with(b": ")) {
            (logger, message) = (name, after_separator(after));
        }
    }
    Some(Header { stamp: Some(stamp), level, logger, message })
}

fn level(text: &[u8]) -> Option<(Level, &[u8])> {
    let (level, rest) = Level::split(text.strip_prefix(b"[").unwrap_or(text))?;
    rest.first()
        .is_none_or(|next| !next.is_ascii_alphanumeric())
        .then(|| (level, after_separator(rest)))
}

fn after_separator(text: &[u8]) -> &[u8] {
    match text.strip_prefix(b"]").unwrap_or(text).trim_ascii_start() {
        [b'-' | b'|' | b':', rest @ ..] => rest.trim_ascii_start(),
        rest => rest,
    }
}
