//! One structlog event, from its JSON renderer or its console renderer.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::{
    json::{Json, Object},
    model::Stamp,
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

pub enum Event<'a> {
    Json(Object<'a>),
    Console { stamp: Stamp, level: &'a [u8], name: &'a [u8], pairs: &'a [u8] },
}

impl<'a> Event<'a> {
    /// `TIME [level   ] event   key=value ...`.
    pub fn console(line: &'a [u8]) -> Option<Self> {
        let (stamp, rest) = Stamp::split(line)?;
        let (level, rest) = rest.strip_prefix(b" [")?.split_once_str("] ")?;
        let (name, pairs) = rest.split_at(rest.find_byte(b' ').unwrap_or(rest.len()));
        Some(Self::Console { stamp, level: level.trim_ascii(), name, pairs })
    }

    /// Its stamp, level and name.
    pub fn head(&self) -> (Option<Stamp>, &'a [u8], &'a [u8]) {
        match *self {
            Self::Console { stamp, level, name, .. } => (Some(stamp), level, name),
            Self::Json(ref object) => {
                let [stamp, level, name] =
                    object.pick(["timestamp", "level", "event"]).map(Json::keyword);
                (Stamp::parse(stamp), level, name)
            }
        }
    }

    /// The caller's context is at the top level in the code, and under `context` in the manual.
    #[inline]
    pub fn pick<const N: usize>(&self, keys: [&str; N]) -> [Field<'a>; N] {
        let mut fields = [Field::Absent; N];
        match *self {
            Self::Json(ref object) => {
                let (top, nested) = (object.pick(keys), object.get("context").object().pick(keys));
                for (field, value) in fields
                    .iter_mut()
                    .zip(top.into_iter().zip(nested).map(|(top, nested)| top.or(nested)))
                {
                    *field = if value.is_set() { Field::Json(value) } else { Field::Absent };
                }
            }
            Self::Console { mut pairs, .. } => {
                while let Some(equals) = pairs.find_byte(b'=') {
                    let (key, rest) = (pairs[..equals].trim_ascii(), &pairs[equals + 1..]);
                    let value;
                    (value, pairs) = rest.split_at(literal_length(rest));
                    if let Some(index) = keys.iter().position(|wanted| wanted.as_bytes() == key) {
                        fields[index] = Field::Python(value);
                    }
                }
            }
        }
        fields
    }
}

/// How far a Python literal runs: to the first space outside its quotes and brackets.
fn literal_length(text: &[u8]) -> usize {
    let structured = matches!(text.first(), Some(b'\'' | b'"' | b'{' | b'[' | b'('));
    let (mut quote, mut depth, mut escaped) = (None, 0usize, false);
    let end = text.iter().position(|&byte| {
        match (quote, byte) {
            _ if std::mem::take(&mut escaped) || !structured => {}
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
