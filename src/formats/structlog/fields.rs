//! One structlog event, from its JSON renderer or its console renderer.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::{
    json::{Json, Object},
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
    fn new(value: Json<'a>) -> Self {
        if value.is_set() { Self::Json(value) } else { Self::Absent }
    }

    #[inline(always)]
    pub fn name(self) -> Option<Name> {
        match self {
            Self::Absent => None,
            Self::Json(json) => json.name(),
            Self::Python(_) => self.text(),
        }
    }

    pub fn count(self) -> Option<u32> {
        match self {
            Self::Absent => None,
            Self::Json(json) => json.float().map(|count| count as u32),
            Self::Python(digits) => Self::Json(Json::new(digits)).count(),
        }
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

/// The values of [`KEYS`], from `operation` on.
pub type Fields<'a> = [Field<'a>; 9];

pub enum Event<'a> {
    Json(Object<'a>),
    Console { stamp: Stamp, level: &'a [u8], name: &'a [u8], pairs: &'a [u8] },
}

impl<'a> Event<'a> {
    /// `TIME [level   ] event   key=value ...`.
    pub fn console(line: &'a [u8]) -> Option<Self> {
        let (stamp, rest) = Stamp::split(line)?;
        let rest = rest.strip_prefix(b" [")?;
        let (level, rest) = rest.split_at(rest.find_byte(b']')?);
        let rest = rest.strip_prefix(b"] ")?;
        let (name, pairs) = rest.split_at(rest.find_byte(b' ').unwrap_or(rest.len()));
        Some(Self::Console { stamp, level: level.trim_ascii(), name, pairs })
    }

    /// Its stamp, name and fields, if it `is_wanted` by its level and name.
    #[inline(always)]
    pub fn read(
        &self,
        is_wanted: impl Fn(&[u8], &[u8]) -> bool,
    ) -> Option<(Option<Stamp>, &'a [u8], Fields<'a>)> {
        match *self {
            Self::Json(ref object) => {
                let [name, level, stamp, context, top @ ..] = object.pick(KEYS);
                is_wanted(level.keyword(), name.keyword()).then_some(())?;
                let mut fields = top.map(Field::new);
                // The caller's context is at the top level in the code, and under `context` in the manual.
                if context.is_object() {
                    let [_, _, _, _, nested @ ..] = context.object().pick(KEYS);
                    fields
                        .iter_mut()
                        .zip(nested)
                        .for_each(|(field, nested)| *field = field.or(Field::new(nested)));
                }
                Some((Stamp::parse(stamp.keyword()), name.keyword(), fields))
            }
            Self::Console { stamp, level, name, mut pairs } => {
                is_wanted(level, name).then_some(())?;
                let mut fields = Fields::default();
                while let Some(equals) = pairs.find_byte(b'=') {
                    let (key, rest) = (pairs[..equals].trim_ascii(), &pairs[equals + 1..]);
                    let value;
                    (value, pairs) = rest.split_at(literal_length(rest));
                    if let Some(index) =
                        KEYS[4..].iter().position(|wanted| wanted.as_bytes() == key)
                    {
                        fields[index] = Field::Python(value);
                    }
                }
                Some((Some(stamp), name, fields))
            }
        }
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
