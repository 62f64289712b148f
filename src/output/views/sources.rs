//! `sources`.

use super::{Columns, plain, say_if_cut};
use crate::{
    analysis::answer::Sources,
    model::{LineCounts, SourceReport},
    output::{
        Tabular,
        columns::{Column, data, shown, table, text},
        document::{Document, Fit, Tone},
        words::{RenderOptions, number},
    },
};

/// The name of an inferred format goes on, after a colon, to say which keys were used.
fn format(source: &SourceReport) -> (Option<&'static str>, Option<&'static str>) {
    let parts = source.format.and_then(|name| name.split_once(": "));
    (parts.map(|(name, _)| name).or(source.format), parts.map(|(_, keys)| keys))
}

impl Columns for SourceReport {
    fn columns() -> Vec<Column<Self>> {
        let count = |name, title, get: fn(&LineCounts) -> u64| {
            data(name, move |it: &Self| get(&it.stats.counts).into()).shown(
                title,
                Fit::Number,
                move |it, _| {
                    let count = get(&it.stats.counts);
                    let tone =
                        if name == "damaged" && count > 0 { Tone::Warning } else { Tone::Plain };
                    tone.of(if it.passed_over.is_some() { String::new() } else { number(count) })
                },
            )
        };
        let note = |it: &Self, _: &_| match (&it.passed_over, it.stats.first_damaged_line) {
            (Some(reason), _) => Tone::Faint.of(format!("Passed over: {reason}")),
            (None, line) => {
                let damage = line.map(|line| format!("first damaged at line {line}"));
                let notes: Vec<_> = format(it).1.into_iter().chain(damage.as_deref()).collect();
                if damage.is_some() { Tone::Warning } else { Tone::Plain }.of(notes.join("; "))
            }
        };
        vec![
            data("path", |it: &Self| (&it.path).into()),
            text("format", "FORMAT", Fit::Fixed, |it: &Self| format(it).0),
            data("first", |it: &Self| it.stats.period.first.into()),
            data("last", |it: &Self| it.stats.period.last.into()),
            data("bytes", |it: &Self| it.stats.bytes.into()),
            data("lines", |it: &Self| it.stats.counts.lines.into()),
            count("used", "USED", |counts| counts.used),
            count("ignored", "IGNORED", |counts| counts.ignored),
            count("damaged", "DAMAGED", |counts| counts.damaged),
            shown("PERIOD", Fit::Wraps, |it: &Self, options| {
                plain(options.span(it.stats.period.first, it.stats.period.last))
            }),
            shown("FILE", Fit::Below, |it: &Self, _| Tone::Faint.of(&it.path)),
            data("first_damaged_line", |it: &Self| it.stats.first_damaged_line.into()).shown(
                "NOTE",
                Fit::Below,
                note,
            ),
            data("problem", |it: &Self| it.stats.problem.as_ref().into()),
            data("passed_over", |it: &Self| it.passed_over.as_ref().into()),
        ]
    }
}

impl Tabular for Sources {
    type Row = SourceReport;

    fn rows(&self) -> &[SourceReport] {
        &self.list.rows
    }

    fn columns(&self) -> Vec<Column<SourceReport>> {
        self.list.columns()
    }
}

pub fn draw(sources: &Sources, options: &RenderOptions, document: &mut Document) {
    let (passed_over, read): (Vec<_>, Vec<_>) =
        sources.list.rows.iter().partition(|source| source.passed_over.is_some());
    document.table(0, table(&SourceReport::columns(), read.iter().copied(), options));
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
    let is_unknown = |it: &SourceReport| {
        it.format.is_none() && it.passed_over.as_deref() == Some("no known format")
    };
    if sources.list.rows.iter().any(|it| is_unknown(it) || format(it).1.is_some())
        && sources.looked_in.is_empty()
    {
        document.gap();
        document.text(
            0,
            Tone::Faint,
            "`mcplog sources --suggest FILE` drafts a definition for a log.",
        );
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
        document.aligned(2, [Fit::Fixed, Fit::Fixed, Fit::Wraps], rows);
    }
}
