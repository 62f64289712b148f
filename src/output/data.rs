//! JSON, JSON lines and CSV.

use std::{
    fmt::Write as _,
    io::{self, Write},
};

use rayon::prelude::*;
use serde::Serialize;

use super::{
    columns::{Cell, Column},
    terminal::{is_dangerous, printable},
};

/// A result that has rows.
pub trait Tabular {
    type Row: Serialize + Sync + 'static;

    fn rows(&self) -> &[Self::Row];

    fn columns(&self) -> Vec<Column<Self::Row>>;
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
    let (names, getters): (Vec<_>, Vec<_>) =
        result.columns().into_iter().filter_map(|column| column.data).unzip();
    if header {
        writeln!(out, "{}", names.join(","))?;
    }
    let format = |rows: &[T::Row]| {
        let (mut csv, mut text) =
            (csv::Writer::from_writer(Vec::with_capacity(rows.len() * 256)), String::new());
        for row in rows {
            for get in &getters {
                text.clear();
                write_cell(&get(row), &mut text);
                csv.write_field(&text)?;
            }
            csv.write_record(None::<&str>)?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    };
    write_rows(result.rows(), format, out)
}

fn write_cell(cell: &Cell, text: &mut String) {
    match cell {
        Cell::Empty => {}
        Cell::Text(words) => {
            // A spreadsheet would run these as formulas, even after spaces.
            let is_formula = words.trim_start().starts_with(['=', '+', '-', '@'])
                || words.starts_with(['\t', '\n']);
            text.extend(is_formula.then_some('\''));
            text.push_str(&printable(words, &['\n', '\t']));
        }
        Cell::Count(count) => _ = write!(text, "{count}"),
        Cell::Number(number) => _ = write!(text, "{number:?}"),
        Cell::Flag(flag) => _ = write!(text, "{flag}"),
        Cell::Time(time) => _ = write!(text, "{time}"),
        Cell::List(items) => {
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index > 0 { "; " } else { "" });
                write_cell(item, text);
            }
        }
    }
}
