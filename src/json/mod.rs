//! Picks fields out of JSON without building the rest.
//!
//! Log lines are mostly payload that no one asked for, and they hold what strict parsers refuse:
//! Python's `NaN`, lone surrogates, bytes that are not UTF-8. An [`Object`] is checked to be whole
//! and well formed at its own level; the values in it stay raw bytes until they are read.

mod names;
mod outline;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use bstr::ByteSlice;
use serde::Deserializer;
use serde_json::Value;

pub use outline::simd_level;
use outline::{Outline, outline};

/// One value, unparsed. An absent value is empty, so that lookups chain without unwrapping.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Json<'a>(&'a [u8]);

/// An object whose keys have been located.
#[derive(Default)]
pub struct Object<'a> {
    bytes: &'a [u8],
    marks: Outline,
}

impl<'a> Json<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.trim_ascii())
    }

    /// For bytes that came from [`Json::raw`].
    #[inline(always)]
    pub fn trimmed(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The object or array that `bytes` starts with, whatever follows it.
    pub fn leading(bytes: &'a [u8]) -> Option<Self> {
        let (bytes, mut marks) = (bytes.trim_ascii_start(), Outline::default());
        let whole = matches!(bytes, [b'{' | b'[', ..]) && outline(bytes, &mut marks);
        Some(Self(&bytes[..=*marks.last().filter(|_| whole)? as usize]))
    }

    pub fn raw(self) -> &'a [u8] {
        self.0
    }

    /// Present, even if null.
    pub fn exists(self) -> bool {
        !self.0.is_empty()
    }

    /// Present and not null.
    pub fn is_set(self) -> bool {
        self.exists() && self.0 != b"null"
    }

    /// This value if it is set, else `other`.
    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with(b"{")
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with(b"[")
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    pub fn is_false(self) -> bool {
        self.0 == b"false"
    }

    /// What stands between a string's quotes, escapes and all: enough to compare with a keyword.
    #[inline]
    pub fn keyword(self) -> &'a [u8] {
        match self.0 {
            [b'"', inside @ .., b'"'] => inside,
            _ => b"",
        }
    }

    #[inline(always)]
    pub fn is(self, keyword: &str) -> bool {
        self.keyword() == keyword.as_bytes()
    }

    #[inline]
    pub fn str(self) -> Option<Cow<'a, str>> {
        match self.0 {
            [b'"', inside @ .., b'"'] if memchr::memchr(b'\\', inside).is_some() => {
                // A logger that shortens a line can cut an escape in two. The rest is still worth showing.
                Some(unescape(self.0).map_or_else(|| inside.to_str_lossy(), Cow::Owned))
            }
            [b'"', inside @ .., b'"'] => Some(inside.to_str_lossy()),
            _ => None,
        }
    }

    /// A string's text, or any other value as it was written. Null and `""` say nothing.
    #[inline]
    pub fn text<T: From<Cow<'a, str>>>(self) -> Option<T> {
        let text = self.str().or_else(|| self.is_set().then(|| self.0.to_str_lossy()))?;
        (!text.is_empty()).then(|| text.into())
    }

    /// It may stand in quotes.
    pub fn number<N: std::str::FromStr>(self) -> Option<N> {
        if self.0.starts_with(b"\"") { self.keyword() } else { self.0 }.to_str().ok()?.parse().ok()
    }

    /// Like [`Json::number`], and quicker for short decimals, which one division gives exactly.
    #[inline]
    pub fn float(self) -> Option<f64> {
        let (mut digits, mut scale, mut step) = (0i64, 1i64, 1);
        for (at, byte) in self.0.iter().enumerate() {
            match byte {
                b'0'..=b'9' if at < 15 => {
                    (digits, scale) = (digits * 10 + i64::from(byte - b'0'), scale * step)
                }
                b'.' if step == 1 && at > 0 => step = 10,
                _ => return self.number(),
            }
        }
        self.exists().then(|| digits as f64 / scale as f64)
    }

    /// Anything but a whole object has no fields.
    #[inline(always)]
    pub fn object(self) -> Object<'a> {
        let mut object = Object { bytes: self.0, marks: Outline::default() };
        if !(matches!(self.0, [b'{', .., b'}']) && object.find_members()) {
            object.marks.clear();
        }
        object
    }

    /// One field. For several of the same object, [`Json::object`] walks it only once.
    #[inline(always)]
    pub fn get(self, key: &str) -> Self {
        self.first_string(key).unwrap_or_else(|| self.object().get(key))
    }

    /// Spares the walk when the wanted field comes first and is a plain string.
    #[inline(always)]
    fn first_string(self, key: &str) -> Option<Self> {
        let after_key = self.0.strip_prefix(b"{\"")?.strip_prefix(key.as_bytes())?;
        let value = after_key.strip_prefix(b"\":")?.trim_ascii_start();
        let inside = value.strip_prefix(b"\"")?;
        let end = memchr::memchr2(b'"', b'\\', inside)?;
        (inside[end] == b'"').then(|| Self(&value[..end + 2]))
    }

    /// Anything but a whole array has no items.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut marks = Outline::default();
        if !(self.is_array() && outline(self.0, &mut marks)) {
            marks.clear();
        }
        (1..marks.len())
            .map(move |end| between(self.0, marks[end - 1], marks[end]))
            .filter(|item| item.exists())
    }

    /// The whole value, for display. What serde_json would refuse is kept as its text.
    pub fn to_value(self) -> Value {
        self.to_value_within(32)
    }

    fn to_value_within(self, depth: u32) -> Value {
        match self.0.first() {
            None => Value::Null,
            Some(b'{' | b'[') if depth == 0 => "(nested too deeply)".into(),
            Some(b'{') => self
                .object()
                .fields()
                .map(|(key, value)| (key, value.to_value_within(depth - 1)))
                .collect(),
            Some(b'[') => self.items().map(|item| item.to_value_within(depth - 1)).collect(),
            Some(b'"') => self.str().into(),
            Some(_) => {
                serde_json::from_slice(self.0).unwrap_or_else(|_| self.0.to_str_lossy().into())
            }
        }
    }
}

impl<'a> Object<'a> {
    /// `None` unless `bytes` is exactly one whole object.
    #[inline(always)]
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        Some(Json::new(bytes).object()).filter(Self::is_whole)
    }

    pub fn is_whole(&self) -> bool {
        !self.marks.is_empty()
    }

    /// The first members of an object. `None` unless `bytes` ends with the comma after one of them.
    #[inline(always)]
    pub fn start(bytes: &'a [u8]) -> Option<Self> {
        let mut object = Self { bytes, marks: Outline::default() };
        (matches!(bytes, [b'{', .., b',']) && object.find_members()).then_some(object)
    }

    /// Whether they go up to the last byte.
    fn find_members(&mut self) -> bool {
        let is_closed = outline(self.bytes, &mut self.marks);
        is_closed == self.bytes.ends_with(b"}")
            && self.marks.last() == Some(&(self.bytes.len() as u32).wrapping_sub(1))
            && self.alternates()
    }

    pub fn json(&self) -> Json<'a> {
        Json(self.bytes)
    }

    /// Whether the separators go `:` `,` `:`, as those of an object must.
    #[inline]
    fn alternates(&self) -> bool {
        let byte = |mark: u32| self.bytes[mark as usize];
        match self.marks[1..].as_chunks() {
            ([], [end]) => !between(self.bytes, 0, *end).exists(),
            (pairs, []) => {
                pairs.iter().all(|&[colon, end]| byte(colon) == b':' && byte(end) != b':')
            }
            _ => false,
        }
    }

    /// Each key, as a string value, with its value.
    #[inline]
    pub fn members(&self) -> impl DoubleEndedIterator<Item = (Json<'a>, Json<'a>)> {
        let (bytes, marks) = (self.bytes, &*self.marks);
        (0..marks.len().saturating_sub(1) / 2).map(move |member| {
            let (start, colon, end) =
                (marks[2 * member], marks[2 * member + 1], marks[2 * member + 2]);
            (between(bytes, start, colon), between(bytes, colon, end))
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        self.members().filter_map(|(key, value)| Some((key.str()?, value)))
    }

    #[inline(always)]
    pub fn get(&self, key: &str) -> Json<'a> {
        let [value] = self.pick([key]);
        value
    }

    /// Several fields in one pass. Of a repeated key the last counts.
    #[inline(always)]
    pub fn pick<const N: usize>(&self, keys: [&str; N]) -> [Json<'a>; N] {
        let mut values = [Json::default(); N];
        let mut start = 0;
        for &[colon, end] in self.marks.get(1..).unwrap_or_default().as_chunks().0 {
            let key = match &self.bytes[start as usize + 1..colon as usize] {
                [b'"', key @ .., b'"'] | [b' ', b'"', key @ .., b'"'] => key,
                spaced => Json::new(spaced).keyword(),
            };
            assign(
                &keys,
                key,
                &mut values,
                #[inline(always)]
                || between(self.bytes, colon, end),
            );
            start = end;
        }
        values
    }
}

/// Unrolled, so that each comparison is with a constant and each value has a fixed place. Storing by
/// a variable index makes some processors stall when the values are read back.
#[inline(always)]
fn assign<'a, const N: usize>(
    keys: &[&str; N],
    key: &[u8],
    values: &mut [Json<'a>; N],
    value: impl FnOnce() -> Json<'a>,
) {
    macro_rules! try_each {
        ($($index:literal)*) => {
            $(if $index < N && keys[$index % N].as_bytes() == key {
                return values[$index % N] = value();
            })*
        };
    }
    const { assert!(N <= 20) };
    try_each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
}

#[inline(always)]
fn between(bytes: &[u8], after: u32, before: u32) -> Json<'_> {
    match &bytes[after as usize + 1..before as usize] {
        // The usual spacings, which need no loop.
        value @ [b'!'..=255, .., b'!'..=255] => Json(value),
        [b' ', value @ ..] if matches!(value, [b'!'..=255, .., b'!'..=255]) => Json(value),
        value => Json::new(value),
    }
}

/// serde_json lets lone surrogates through only when it is asked for bytes.
fn unescape(quoted: &[u8]) -> Option<String> {
    struct Lossy;

    impl serde::de::Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(bytes.to_str_lossy().into_owned())
        }
    }

    serde_json::Deserializer::from_slice(quoted).deserialize_bytes(Lossy).ok()
}
