//! One structlog event, from its JSON renderer or its console renderer.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::{
    formats::reader::{Skip, fields},
    input::Line,
    json::Json,
    model::{Name, Stamp},
};

/// A field's value, still as its renderer wrote it.
#[derive(Clone, Copy, Default)]
pub enum Field<'a> {
    #[default]
    Absent,
    Json(Json<'a>),
    Python(&'a [u8]),
}

impl<'a> Field<'a> {
    #[inline(always)]
    pub fn name(self) -> Option<Name> {
        match self {
            Self::Absent => None,
            Self::Json(json) => json.name(),
            Self::Python(_) => self.text(),
        }
    }

    #[inline(always)]
    pub fn count(self) -> Option<u32> {
        let number = match self {
            Self::Absent => return None,
            Self::Json(json) => json,
            Self::Python(digits) => Json::new(digits),
        };
        number.float().map(|count| count as u32)
    }

    pub fn text<T: From<Cow<'a, str>>>(self) -> Option<T> {
        match self {
            Self::Absent | Self::Python(b"None") => None,
            Self::Json(json) => json.text(),
            Self::Python([b'\'', inside @ .., b'\''] | [b'"', inside @ .., b'"']) => {
                Some(unescape(inside).into())
            }
            Self::Python(bare) => Some(bare.to_str_lossy().into()),
        }
    }

    pub fn or(self, other: Self) -> Self {
        if matches!(self, Self::Absent) { other } else { self }
    }
}

fn unescape(quoted: &[u8]) -> Cow<'_, str> {
    if !quoted.contains(&b'\\') {
        return quoted.to_str_lossy();
    }
    // Python's escapes are those of bstr, but for the quotes.
    let text = quoted.to_str_lossy();
    let pieces: Vec<_> =
        text.split("\\\\").map(|piece| piece.replace("\\'", "'").replace("\\\"", "\"")).collect();
    <Vec<u8> as bstr::ByteVec>::unescape_bytes(pieces.join("\\\\"))
        .to_str_lossy()
        .into_owned()
        .into()
}

const KEYS: [&str; 13] = [
    "event",
    "level",
    "timestamp",
    "context",
    "operation",
    "artifact_name",
    "generator_name",
    "attempt",
    "error",
    "message",
    "error_type",
    "prompt_uri",
    "troubleshooting",
];

pub struct Event<'a> {
    pub stamp: Option<Stamp>,
    pub name: &'a [u8],
    /// The values of [`KEYS`], from `operation` on.
    pub fields: [Field<'a>; 9],
}

impl<'a> Event<'a> {
    /// The event on a line, if it `is_wanted` by its level and name.
    #[inline(always)]
    pub fn read(line: &Line<'a>, is_wanted: impl Fn(&[u8], &[u8]) -> bool) -> Result<Self, Skip> {
        if !line.text.trim_ascii_start().starts_with(b"{") {
            return Self::console(line.text, is_wanted).ok_or(Skip::Ignored);
        }
        let [name, level, stamp, context, mut values @ ..] = fields(line, KEYS)?;
        if !is_wanted(level.keyword(), name.keyword()) {
            return Err(Skip::Ignored);
        }
        // The caller's context is at the top level in the code, and under `context` in the manual.
        if context.is_object() {
            let [_, _, _, _, nested @ ..] = context.object().pick(KEYS);
            values.iter_mut().zip(nested).for_each(|(value, nested)| *value = value.or(nested));
        }
        let mut event = Self {
            stamp: Stamp::parse(stamp.keyword()),
            name: name.keyword(),
            fields: Default::default(),
        };
        for (field, value) in
            event.fields.iter_mut().zip(values).filter(|(_, value)| value.is_set())
        {
            *field = Field::Json(value);
        }
        Ok(event)
    }

    /// `TIME [level   ] event   key=value ...`.
    fn console(line: &'a [u8], is_wanted: impl Fn(&[u8], &[u8]) -> bool) -> Option<Self> {
        let (stamp, rest) = Stamp::split(line)?;
        let rest = rest.strip_prefix(b" [")?;
        let (level, rest) = rest.split_at(rest.find_byte(b']')?);
        let rest = rest.strip_prefix(b"] ")?;
        let (name, mut pairs) = rest.split_at(rest.find_byte(b' ').unwrap_or(rest.len()));
        is_wanted(level.trim_ascii(), name).then_some(())?;
        let mut event = Self { stamp: Some(stamp), name, fields: Default::default() };
        while let Some(equals) = pairs.find_byte(b'=') {
            let (key, rest) = (pairs[..equals].trim_ascii(), &pairs[equals + 1..]);
            let value;
            (value, pairs) = rest.split_at(literal_length(rest));
            if let Some(index) = KEYS[4..].iter().position(|wanted| wanted.as_bytes() == key) {
                event.fields[index] = Field::Python(value);
            }
        }
        Some(event)
    }
}

/// How far a Python literal runs: to the first space outside its quotes and brackets.
fn literal_length(text: &[u8]) -> usize {
    if !matches!(text.first(), Some(b'\'' | b'"' | b'{' | b'[' | b'(')) {
        return text.find_byte(b' ').unwrap_or(text.len());
    }
    let (mut quote, mut depth, mut escaped) = (None, 0usize, false);
    let end = text.iter().position(|&byte| {
        match (quote, byte) {
            _ if std::mem::take(&mut escaped) => {}
            (Some(_), b'\\') => escaped = true,
            (Some(open), _) => quote = Some(open).filter(|&open| open != byte),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{' | b'[' | b'(') => depth += 1,
            (None, b'}' | b']' | b')') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        byte == b' ' && quote.is_none() && depth == 0
    });
    end.unwrap_or(text.len())
}
