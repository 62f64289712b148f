//! JSON, JSON lines and CSV.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use rayon::prelude::*;
use serde::Serialize;

use super::terminal::{is_dangerous, printable};
use crate::json::Json;

/// A result that has rows.
pub trait Tabular {
    type Row: Serialize + Sync;

    fn rows(&self) -> &[Self::Row];

    /// The CSV columns, as dotted paths into a row's JSON.
    fn columns(&self) -> Vec<String>;
}

/// Escapes the control characters that JSON allows raw, since it may well be sent to a terminal.
fn escape_controls(json: Vec<u8>) -> Vec<u8> {
    let (mut escaped, mut copied) = (Vec::new(), 0);
    for at in memchr::memchr3_iter(0x7f, 0xc2, 0xe2, &json) {
        if let (Some(c), length) = bstr::decode_utf8(&json[at..])
            && is_dangerous(c)
        {
            escaped.extend_from_slice(&json[copied..at]);
            escaped.extend(format!("\\u{:04x}", u32::from(c)).bytes());
            copied = at + length;
        }
    }
    if copied == 0 { json } else { [&escaped, &json[copied..]].concat() }
}

pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut json = serde_json::to_vec_pretty(value)?;
    json.push(b'\n');
    out.write_all(&escape_controls(json))
}

/// Formats batches of rows on all cores, and writes them in order.
fn write_rows<R: Sync>(
    rows: &[R],
    format: impl Fn(&[R]) -> io::Result<Vec<u8>> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    const BATCH: usize = 256;
    if rows.len() <= BATCH {
        return out.write_all(&format(rows)?);
    }
    for rows in rows.chunks(32 * BATCH) {
        let batches: io::Result<Vec<_>> = rows.par_chunks(BATCH).map(&format).collect();
        batches?.iter().try_for_each(|batch| out.write_all(batch))?;
    }
    Ok(())
}

pub fn write_json_lines<R: Serialize + Sync>(rows: &[R], out: &mut dyn Write) -> io::Result<()> {
    let format = |rows: &[R]| {
        let mut lines = Vec::with_capacity(rows.len() * 512);
        for row in rows {
            serde_json::to_writer(&mut lines, row)?;
            lines.push(b'\n');
        }
        Ok(escape_controls(lines))
    };
    write_rows(rows, format, out)
}

pub fn write_csv<T: Tabular>(result: &T, header: bool, out: &mut dyn Write) -> io::Result<()> {
    let columns = result.columns();
    if header {
        writeln!(out, "{}", columns.join(",").replace('.', "_"))?;
    }
    let paths: Vec<Vec<_>> = columns.iter().map(|path| path.split('.').collect()).collect();
    let format = |rows: &[T::Row]| {
        let (mut csv, mut json, mut text) =
            (csv::Writer::from_writer(Vec::new()), Vec::new(), String::new());
        for row in rows {
            json.clear();
            serde_json::to_writer(&mut json, row)?;
            let row = Json::new(&json).object();
            let fields: Vec<_> = row.members().map(|(key, value)| (key.keyword(), value)).collect();
            for path in &paths {
                text.clear();
                let found = fields.iter().find(|(key, _)| *key == path[0].as_bytes());
                found.into_iter().for_each(|(_, value)| cell(*value, &path[1..], &mut text));
                csv.write_field(&text)?;
            }
            csv.write_record(None::<&str>)?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    };
    write_rows(result.rows(), format, out)
}

/// A path through a list gives all that it finds there.
fn cell(value: Json, path: &[&str], text: &mut String) {
    if value.is_array() {
        for (index, item) in value.items().enumerate() {
            text.push_str(if index > 0 { "; " } else { "" });
            cell(item, path, text);
        }
    } else if let [key, rest @ ..] = path {
        cell(value.get(key), rest, text);
    } else if let Some(words) = value.text::<Cow<str>>() {
        // A spreadsheet would run these as formulas, even after spaces.
        let is_formula =
            words.trim_start().starts_with(['=', '+', '-', '@']) || words.starts_with(['\t', '\n']);
        text.extend((is_formula && value.raw().starts_with(b"\"")).then_some('\''));
        text.push_str(&printable(&words, &['\n', '\t']));
    }
}
