//! Records as the lines that `formats::native` reads back.

use std::io::{self, Write};

use serde::Serialize;

use super::{Redacted, bounds::clip_strings, write_json_lines};
use crate::model::{Record, VERSION};

#[derive(Serialize)]
struct Line<'a> {
    mcplog: u32,
    #[serde(flatten)]
    record: &'a Record,
    #[serde(skip_serializing_if = "Option::is_none")]
    client: Option<&'static str>,
}

fn line(record: &Record) -> Line<'_> {
    // A call has the key itself.
    let client = record.client().filter(|_| !matches!(record, Record::Call(_)));
    Line { mcplog: VERSION, record, client }
}

/// Whole, with where each was first read.
pub fn write_excerpt(records: &Redacted<Vec<Record>>, out: &mut dyn Write) -> io::Result<()> {
    write_json_lines(&records.iter().map(line).collect::<Vec<_>>(), out)
}

/// As the recorder keeps them: without what is null, and with a bound on each text.
pub fn write_recording(records: &Redacted<Vec<Record>>, out: &mut dyn Write) -> io::Result<()> {
    const LONGEST_TEXT: usize = 16 << 10;
    let mut lines = Vec::new();
    for record in records.iter() {
        let mut line = serde_json::to_value(line(record))?;
        line.as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|key, value| key != "location" && !value.is_null()));
        clip_strings(&mut line, LONGEST_TEXT);
        lines.push(line);
    }
    write_json_lines(&lines, out)
}
