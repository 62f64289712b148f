//! Marcus's standard error, which holds the Diagnostic Reports, any tracebacks, and the signs of its life.

use bstr::ByteSlice;

use super::{
    SERVER,
    process::{Life, Sign},
    report,
};
use crate::{
    formats::{
        Sample,
        python::{Dialect, Entries, Entry, Header, Level, LogLine},
        reader::{Out, Reader, Skip, Source},
    },
    input::{Line, holds},
    model::{Record, Time},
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
                || text.starts_with(b"  File ") && holds!(text, "marcus_mcp/server.py")
                || named && text.starts_with(b"Traceback (most recent call last):")
        }
    })
}

fn is_report(message: &[u8]) -> bool {
    matches!(
        message.lines().next().map(<[u8]>::trim_ascii),
        Some(b"Diagnostic Report (for operators):" | b"Diagnostic Report:")
    )
}

/// Whether a line can be a header, a clock or the outline of a traceback. Nine in ten are the text of reports.
#[inline(always)]
fn may_show_life(line: &[u8]) -> bool {
    match line {
        [b'I' | b'W' | b'E' | b'C' | b'D', b'A'..=b'Z', ..] | [b'[' | b'K', ..] => true,
        [b'T', b'i' | b'r', ..] | [b'0'..=b'9', b'0'..=b'9', ..] | [b' ', b' ', b'F', ..] => true,
        _ => line.starts_with(b"         "),
    }
}

#[derive(Default)]
pub struct PythonLog {
    entries: Entries<Self>,
    life: Life,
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

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<LogLine<'a>, Skip> {
        if !source.needs.diagnostics && !may_show_life(line.text) {
            return Err(Skip::Ignored);
        }
        Ok(LogLine::parse(line.text))
    }

    #[inline(always)]
    fn accept(&mut self, line: LogLine, out: &mut Out) -> Result<(), Skip> {
        let sign = match &line {
            // Unless reports are wanted, all that matters of one is its time.
            LogLine::Header(header)
                if !out.source.needs.diagnostics && is_report(header.message) =>
            {
                self.pause(out);
                return Err(Skip::Ignored);
            }
            LogLine::Header(header) => Sign::of(header.message).map(|sign| (sign, header.stamp)),
            LogLine::Other(text) => {
                let stamp =
                    text.strip_prefix(b"Timestamp: ").filter(|_| !out.source.needs.diagnostics);
                if let Some(time) = stamp.and_then(Time::parse) {
                    out.saw(Some(time));
                    self.life.saw_report(time, out);
                }
                None
            }
        };
        if let Some(entry) = self.entries.push(line, out) {
            self.use_entry(entry, out);
        }
        let (sign, stamp) = sign.ok_or(Skip::Buffered)?;
        let time = out.time(stamp);
        self.life.read(sign, time, out);
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        if let Some(entry) = self.entries.take() {
            self.use_entry(entry, out);
        }
    }

    fn close(self, out: &mut Out) {
        self.life.close(out);
    }
}

impl PythonLog {
    fn use_entry(&mut self, entry: Entry, out: &mut Out) {
        if is_report(entry.text.as_bytes()) {
            let Some(report) = report::parse(&entry, out.source) else { return };
            if !report.zoneless {
                self.life.saw_report(report.time, out);
            }
            out.emit(Record::Report(report.into()));
        } else if let Some(sign) = Sign::of(entry.text.as_bytes()) {
            // Rich's rows come only as whole entries.
            self.life.read(sign, entry.time, out);
        } else if !self.life.read_error(&entry, out) {
            let Some(diagnostic) = entry.diagnostic(Some(SERVER)) else { return };
            out.emit(diagnostic);
        }
        out.used(entry.lines);
    }
}
