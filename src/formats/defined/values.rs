//! The fields of one line, still as they were written.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::spec::Unit;
use crate::{
    json::Json,
    model::{Millis, Name},
};

/// A field's place in [`Values`]. Those of [`ROLES`] come first, then a definition's own.
pub type Slot = usize;
pub const SLOTS: usize = 30;

/// The fields that mean something to mcplog.
pub const ROLES: [&str; 17] = [
    "time",
    "message",
    "label",
    "tool",
    "id",
    "duration",
    "error",
    "kind",
    "server",
    "server_ending",
    "session",
    "agent",
    "resource",
    "arguments",
    "stderr",
    "command",
    "transport",
];
pub const TIME: Slot = 0;
pub const MESSAGE: Slot = 1;
pub const LABEL: Slot = 2;
pub const TOOL: Slot = 3;
pub const ID: Slot = 4;
pub const DURATION: Slot = 5;
pub const ERROR: Slot = 6;
pub const KIND: Slot = 7;
pub const SERVER: Slot = 8;
pub const SERVER_ENDING: Slot = 9;
pub const SESSION: Slot = 10;
pub const AGENT: Slot = 11;
pub const RESOURCE: Slot = 12;
pub const ARGUMENTS: Slot = 13;
pub const STDERR: Slot = 14;
pub const COMMAND: Slot = 15;
pub const TRANSPORT: Slot = 16;

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Json(Json<'a>),
    Plain(&'a [u8]),
}

impl<'a> Value<'a> {
    /// Without quotes, but with any escapes.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Json(json) => match json.raw() {
                [b'"', inside @ .., b'"'] => inside,
                raw => raw,
            },
            Self::Plain(bytes) => bytes,
        }
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Json(json) => json.text().unwrap_or_default(),
            Self::Plain(bytes) => bytes.to_str_lossy(),
        }
    }

    #[inline(always)]
    pub fn name(self) -> Option<Name> {
        match self {
            Self::Json(json) => json.name(),
            Self::Plain(bytes) => Some(Name::from_utf8_lossy(bytes)),
        }
    }

    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        Json::new(self.bytes()).float().filter(|number| number.is_finite())
    }

    /// A number in `unit`, or text that names its own, such as `12 ms` or Go's `1m2.5s`.
    #[inline(always)]
    pub fn duration(self, unit: Option<Unit>) -> Option<Millis> {
        match self.number() {
            Some(number) => Millis::new(number * unit?.millis()?),
            None => with_unit(&self.text()),
        }
    }

    /// Whether it is one of the ways in which loggers write that there is no value.
    #[inline(always)]
    pub fn is_nothing(self) -> bool {
        matches!(self.bytes(), b"" | b"null" | b"<nil>" | b"None" | b"undefined")
    }
}

fn with_unit(text: &str) -> Option<Millis> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    // humantime refuses the digits below a nanosecond that a float prints.
    match (number.trim().parse::<f64>(), unit.parse::<Unit>()) {
        (Ok(number), Ok(unit)) => Millis::new(number * unit.millis()?),
        _ => Millis::new(humantime::parse_duration(text).ok()?.as_secs_f64() * 1e3),
    }
}

#[derive(Clone, Default)]
pub struct Values<'a> {
    raw: [Option<&'a [u8]>; SLOTS],
    /// Of the keys that a field may have, the one listed first counts.
    ranks: [u8; SLOTS],
    /// A bit for each slot that has a value.
    pub present: u32,
    plain: u32,
}

impl<'a> Values<'a> {
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<Value<'a>> {
        let raw = self.raw[slot]?;
        let is_plain = self.plain >> slot & 1 == 1;
        Some(if is_plain { Value::Plain(raw) } else { Value::Json(Json::trimmed(raw)) })
    }

    /// Empty if the line lacks it.
    #[inline(always)]
    pub fn bytes(&self, slot: Slot) -> &'a [u8] {
        self.get(slot).map_or(b"", Value::bytes)
    }

    #[inline(always)]
    pub fn name(&self, slot: Slot) -> Option<Name> {
        self.get(slot)?.name()
    }

    #[inline(always)]
    pub fn offer(&mut self, slot: Slot, rank: u8, value: Value<'a>) {
        let is_no_error = || matches!(value.bytes(), b"false" | b"False" | b"0" | b"{}" | b"[]");
        let is_outranked = self.raw[slot].is_some() && self.ranks[slot] < rank;
        if is_outranked || value.is_nothing() || slot == ERROR && is_no_error() {
            return;
        }
        let (raw, is_plain) = match value {
            Value::Json(json) => (json.raw(), false),
            Value::Plain(bytes) => (bytes, true),
        };
        (self.raw[slot], self.ranks[slot]) = (Some(raw), rank);
        self.present |= 1 << slot;
        self.plain = self.plain & !(1 << slot) | u32::from(is_plain) << slot;
    }
}
