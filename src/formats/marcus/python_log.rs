//! Marcus's standard error, which holds the Diagnostic Reports and any tracebacks.

use bstr::ByteSlice;

use super::{SERVER, report};
use crate::{
    formats::{
        Sample,
        python::{Dialect, Entries, Entry, Header, Level, LogLine},
        reader::{Out, Reader, Skip, Source},
    },
    input::{Line, holds},
    model::Record,
};

pub fn recognises(sample: &Sample) -> bool {
    let named = sample.file_name().starts_with("marcus_");
    sample.any_line(|line| match LogLine::parse(line) {
        LogLine::Header(header) => {
            named
                || is_report(header.message)
                || header.logger.starts_with(b"src.marcus_mcp.")
                || header.logger.starts_with(b"src.core.task_")
        }
        LogLine::Other(text) => {
            line.trim_ascii().starts_with(b"Marcus MCP Server")
                || holds!(text, "INFO     Diagnostic Report")
        }
    })
}

fn is_report(message: &[u8]) -> bool {
    matches!(
        message.lines().next().map(<[u8]>::trim_ascii),
        Some(b"Diagnostic Report (for operators):" | b"Diagnostic Report:")
    )
}

#[derive(Default)]
pub struct PythonLog {
    entries: Entries<Self>,
}

impl Dialect for PythonLog {
    fn wants(header: &Header) -> bool {
        header.level >= Level::Error || header.message.starts_with(b"Diagnostic Report")
    }

    fn is_unfinished(text: &str) -> bool {
        is_report(text.as_bytes()) && report::lacks_its_end(text)
    }

    fn begins_line(text: &str) -> bool {
        report::begins_line(text)
    }
}

impl Reader for PythonLog {
    type Event<'a> = LogLine<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<LogLine<'a>, Skip> {
        Ok(LogLine::parse(line.text))
    }

    fn accept(&mut self, line: LogLine, out: &mut Out) -> Result<(), Skip> {
        if let Some(entry) = self.entries.push(line, out) {
            use_entry(entry, out);
        }
        Err(Skip::Buffered)
    }

    fn pause(&mut self, out: &mut Out) {
        if let Some(entry) = self.entries.take() {
            use_entry(entry, out);
        }
    }
}

fn use_entry(entry: Entry, out: &mut Out) {
    let record = if is_report(entry.text.as_bytes()) {
        report::parse(&entry, out.source).map(|report| Record::Report(report.into()))
    } else {
        entry.diagnostic(Some(SERVER))
    };
    if let Some(record) = record {
        out.used(entry.lines);
        out.emit(record);
    }
}
