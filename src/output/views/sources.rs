//! `sources`.

use super::{Columns, plain, say_if_cut};
use crate::{
    analysis::answer::Sources,
    model::SourceReport,
    output::{
        Tabular,
        document::{Document, Fit, Tone},
        words::{Look, number},
    },
};

impl Columns for SourceReport {
    const COLUMNS: &str = "path format first last bytes lines used ignored damaged first_damaged_line problem passed_over";
}

impl Tabular for Sources {
    type Row = SourceReport;

    fn rows(&self) -> &[SourceReport] {
        &self.list.rows
    }

    fn columns(&self) -> Vec<String> {
        self.list.columns()
    }
}

pub fn draw(sources: &Sources, look: &Look, document: &mut Document) {
    let (passed_over, read): (Vec<_>, Vec<_>) =
        sources.list.rows.iter().partition(|source| source.passed_over.is_some());
    let columns = [
        ("FORMAT", Fit::Fixed),
        ("USED", Fit::Number),
        ("IGNORED", Fit::Number),
        ("DAMAGED", Fit::Number),
        ("PERIOD", Fit::Wraps),
        ("FILE", Fit::Below),
        ("NOTE", Fit::Below),
    ];
    let rows = read.iter().map(|SourceReport { path, format, reading, .. }| {
        let counts = reading.counts;
        [
            plain(format.unwrap_or_default()),
            plain(number(counts.used)),
            plain(number(counts.ignored)),
            if counts.damaged > 0 { Tone::Warning } else { Tone::Plain }.of(number(counts.damaged)),
            plain(look.span(reading.period.first, reading.period.last)),
            Tone::Faint.of(path),
            Tone::Warning.of(reading
                .first_damaged_line
                .map(|line| format!("first damaged at line {line}"))
                .unwrap_or_default()),
        ]
    });
    document.table(0, columns, rows);
    if read.is_empty() {
        document.text(0, Tone::Strong, "No file is in a known format.");
    }
    if !passed_over.is_empty() {
        document.heading("Passed over");
        for source in passed_over {
            document.line(
                2,
                [
                    plain(&source.path),
                    Tone::Faint.of(source.passed_over.as_deref().unwrap_or_default()),
                ],
            );
        }
    }
    say_if_cut(&sources.list, "first", document);
    if !sources.looked_in.is_empty() {
        document.heading("Looked in");
        let rows = sources.looked_in.iter().map(|place| {
            [
                plain(place.writer),
                if place.exists { plain("found") } else { Tone::Faint.of("absent") },
                plain(&place.path),
            ]
        });
        document.table(2, [("", Fit::Fixed), ("", Fit::Fixed), ("", Fit::Wraps)], rows);
    }
}
