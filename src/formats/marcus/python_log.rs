//! Marcus's standard error, which holds the Diagnostic Reports, any tracebacks, and the signs of its life.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;

use super::{
    SERVER,
    process::{Life, OPENINGS, Sign},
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
    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<LogLine<'a>, Skip> {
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

    /// Nine lines in ten are the text of reports, which counting calls does not need.
    fn skim(text: &[u8], source: &Source) -> Option<Vec<usize>> {
        /// These belong to entries of several lines, or show colour, padding or Rich's layout.
        const UNUSUAL: [&str; 8] = [
            "Traceback",
            "ERROR",
            "  File \"",
            "KeyboardInterrupt",
            "\x1b[0m",
            "\0\0\0\0",
            "INFO    ",
            "            ",
        ];
        static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
            let words = UNUSUAL.iter().chain(&OPENINGS).chain(&["Timestamp: "]);
            AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok()
        });
        let words = WORDS.as_ref().filter(|_| !source.needs.diagnostics && !source.needs.tasks)?;
        words
            .find_iter(text)
            .map(|word| (word.pattern().as_usize() >= UNUSUAL.len()).then(|| word.start()))
            .collect()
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
        let wants_text = out.source.needs.diagnostics;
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
            let Some(diagnostic) = entry.diagnostic(Some(SERVER)).filter(|_| wants_text) else {
                return;
            };
            out.emit(diagnostic);
        }
        // Skimming sees only some of an entry's lines.
        out.used(if wants_text { entry.lines } else { 1 });
    }
}
