//! `key=value` pairs, with any text before and between them.

use bstr::ByteSlice;
use memchr::{memchr, memchr2};

use super::values::Value;
use crate::json::Json;

fn is_in_key(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.-@".contains(byte)
}

/// Where the next key starts, and where its `=` stands.
fn next_key(text: &[u8]) -> Option<(usize, usize)> {
    memchr::memchr_iter(b'=', text).find_map(|equals| {
        let start = text[..equals].iter().rposition(|byte| !is_in_key(byte)).map_or(0, |at| at + 1);
        let stands_alone = start == 0 || b" \t,([".contains(&text[start - 1]);
        (start < equals && stands_alone).then_some((start, equals))
    })
}

/// The length of the string that `text` opens with `quote`, if it is closed.
fn quoted_length(text: &[u8], quote: u8) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr2(quote, b'\\', text.get(at..)?)?;
        if text[at] == quote {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// A value with quotes or brackets around it, and its length.
fn enclosed(text: &[u8]) -> Option<(Value<'_>, usize)> {
    match *text.first()? {
        quote @ (b'"' | b'\'') => Some(match quoted_length(text, quote) {
            Some(length) if quote == b'"' => (Value::Json(Json::new(&text[..length])), length),
            Some(length) => (Value::Plain(&text[1..length - 1]), length),
            None => (Value::Plain(&text[1..]), text.len()),
        }),
        _ => Json::leading(text).map(|json| (Value::Json(json), json.raw().len())),
    }
}

/// Calls `visit` with each pair, and gives the text before the first. A bare value ends at a space,
/// unless its key `is_prose`: then it runs up to the next key.
pub fn pairs<'a>(
    line: &'a [u8],
    is_prose: impl Fn(&[u8]) -> bool,
    mut visit: impl FnMut(&'a [u8], Value<'a>),
) -> &'a [u8] {
    let (mut rest, mut lead) = (line, None);
    while let Some((start, equals)) = next_key(rest) {
        lead.get_or_insert(&rest[..start]);
        let (key, after) = (&rest[start..equals], &rest[equals + 1..]);
        let is_empty = after.first().is_none_or(u8::is_ascii_whitespace);
        let (value, length) = (!is_empty).then(|| enclosed(after)).flatten().unwrap_or_else(|| {
            let word = memchr2(b' ', b'\t', after).unwrap_or(after.len());
            let end = if is_prose(key) && !Value::Plain(&after[..word]).is_nothing() {
                next_key(&after[word..]).map_or(after.len(), |(start, _)| word + start)
            } else {
                word
            };
            let bare = after[..end].trim_ascii_end();
            (Value::Plain(bare.strip_suffix(b",").unwrap_or(bare)), end)
        });
        visit(key, value);
        rest = &after[length..];
    }
    lead.unwrap_or(line)
}

/// Splits a line that ends in a JSON object into the text before it and that object.
pub fn split_at_json(line: &[u8]) -> (&[u8], Json<'_>) {
    let start = line.find(b"{\"").filter(|&at| memchr(b'=', &line[..at]).is_none());
    match start.filter(|_| line.trim_ascii_end().ends_with(b"}")) {
        Some(at) => (&line[..at], Json::new(&line[at..])),
        None => (line, Json::default()),
    }
}
