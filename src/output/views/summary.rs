//! `summary` and `failures --group`.

use super::{Columns, kind, message, paths, plain, say_if_cut, server_column, suggest};
use crate::{
    analysis::{
        calls::List,
        errors::ErrorGroup,
        servers::FaultCount,
        summary::{By, Row, Summary},
        tally::Figures,
    },
    model::Time,
    output::{
        Tabular,
        document::{Document, Fit, Span, Tone},
        words::{Look, brief, counted, flag, millis, number, number_if_any, percent, sparkline},
    },
};

impl Tabular for Summary {
    type Row = Row;

    fn rows(&self) -> &[Row] {
        &self.rows
    }

    fn columns(&self) -> Vec<String> {
        let group = if self.by == By::Tool { "server tool" } else { self.by.into() };
        paths(&format!(
            "{group} calls ok failures cancelled unanswered unknown failure_rate told_to_wait no_verdict retries recovered \
             exhausted p50_ms p95_ms p99_ms max_ms last_call last_failure"
        ))
    }
}

impl Columns for ErrorGroup {
    const COLUMNS: &str = "count first last example.server example.tool example.kind example.error example.location.path example.location.line";
}

/// The totals in a sentence.
pub fn headline(totals: &Figures) -> String {
    let counts = &totals.counts;
    let rate = totals.failure_rate.map(|rate| format!(" ({})", percent(rate))).unwrap_or_default();
    let mut line =
        format!("{}, {} failed{rate}", counted(counts.calls, "call"), number(counts.failures));
    let parts = |parts: &[(u64, &str)]| {
        let present = parts.iter().filter(|(count, _)| *count > 0);
        present.map(|(count, what)| format!("{} {what}", number(*count))).collect::<Vec<_>>()
    };
    let harmless =
        parts(&[(counts.told_to_wait, "told to wait"), (counts.no_verdict, "with no verdict")]);
    if !harmless.is_empty() {
        line += &format!(", of which {}", harmless.join(" and "));
    }
    let others = parts(&[
        (counts.cancelled, "cancelled"),
        (counts.unanswered, "unanswered"),
        (counts.unknown, "unknown"),
    ]);
    if !others.is_empty() {
        line += &format!("; {}", others.join(", "));
    }
    line
}

pub(super) fn rate(figures: &Figures) -> Span {
    let tone = if figures.counts.real_failures() > 0 { Tone::Bad } else { Tone::Plain };
    figures.failure_rate.map_or_else(|| Tone::Faint.of("-"), |rate| tone.of(percent(rate)))
}

pub fn draw(summary: &Summary, look: &Look, document: &mut Document) {
    let counts = &summary.totals.counts;
    if counts.calls == 0 {
        document.text(0, Tone::Strong, "No tool calls.");
    } else {
        document.text(0, Tone::Strong, headline(&summary.totals));
        document.text(0, Tone::Faint, look.span(summary.period.first, summary.period.last));
    }
    if counts.retries > 0 {
        let retries = counted(counts.retries, "retry");
        document.text(
            0,
            Tone::Plain,
            format!(
                "{retries}: {} recovered, {} ran out of attempts",
                counted(counts.recovered, "call"),
                counts.exhausted
            ),
        );
    }
    if !summary.faults.is_empty() {
        const NAMED: usize = 6;
        let words = |count: &FaultCount| {
            let times = if count.faults > 1 {
                format!(" ×{}", number(count.faults))
            } else {
                String::new()
            };
            format!("{} {}{times}", count.server, count.kind)
        };
        let named: Vec<_> = summary
            .faults
            .iter()
            .take(NAMED)
            .map(words)
            .chain((summary.faults.len() > NAMED).then(|| "…".into()))
            .collect();
        document.text(
            0,
            Tone::Warning,
            format!("{}: {}", counted(summary.fault_count(), "server fault"), named.join(", ")),
        );
    }
    document.gap();
    rows(summary, look, document);
    if summary.hidden_rows > 0 {
        document.text(
            0,
            Tone::Faint,
            format!("… and {} more (--limit all)", number(summary.hidden_rows)),
        );
    }

    if !summary.errors.is_empty() {
        document.heading("Commonest errors");
        let rows = summary.errors.iter().map(|group| {
            let example = &group.example;
            let text = if example.error.is_none() && example.kind.is_some() {
                kind(example)
            } else {
                message(example, look)
            };
            [
                plain(number(group.count)),
                plain(example.tool_name()),
                Span { text: brief(&text.text, 110), ..text },
            ]
        });
        document.table(2, [("", Fit::Number), ("", Fit::Wraps), ("", Fit::Wraps)], rows);
    }
    document.gap();
    let worst = summary
        .rows
        .iter()
        .rev()
        .max_by_key(|row| (row.figures.counts.real_failures(), row.figures.counts.failures));
    if let Some(worst) = worst.filter(|row| row.figures.counts.failures > 0) {
        let which = worst.group.get("tool").map_or("--group".into(), |tool| flag("tool", tool));
        suggest(&format!("failures {which}"), look, document);
    }
    if !summary.faults.is_empty() {
        suggest("servers", look, document);
    }
}

fn rows(summary: &Summary, look: &Look, document: &mut Document) {
    let title = match summary.by {
        By::Tool => "TOOL",
        By::Server => "SERVER",
        By::Agent => "AGENT",
        By::Kind => "KIND",
        By::Hour => "HOUR",
        By::Day => "DAY",
    };
    let columns = [
        ("SERVER", Fit::Wraps),
        (title, Fit::Wraps),
        ("CALLS", Fit::Number),
        ("FAILED", Fit::Number),
        ("RATE", Fit::Number),
        ("WAIT", Fit::Number),
        ("OTHER", Fit::OptionalNumber(6)),
        ("RETRIES", Fit::OptionalNumber(5)),
        ("P50", Fit::OptionalNumber(1)),
        ("P95", Fit::OptionalNumber(4)),
        ("TREND", Fit::Optional(2)),
        ("LAST FAILURE", Fit::Optional(3)),
    ];
    let others = summary.faults.iter().map(|count| count.server.as_str());
    let server = server_column(summary.rows.iter().map(|row| row.name("server")).chain(others));
    let by_time = matches!(summary.by, By::Hour | By::Day);
    // The heading has the date, and leaving it out makes room for the trend.
    let is_one_day = look.date(summary.period.first) == look.date(summary.period.last);
    let when = if is_one_day { Look::clock } else { Look::minute };
    let rows = summary.rows.iter().map(|row| {
        let (figures, counts, name) =
            (&row.figures, &row.figures.counts, row.name(summary.by.into()));
        let hour = Time::parse(name.as_bytes()).filter(|_| by_time).map(|hour| look.hour(hour));
        [
            server(
                row.group.get("server").filter(|_| summary.by == By::Tool).map_or("", |name| name),
            ),
            plain(hour.as_deref().unwrap_or(name)),
            plain(number(counts.calls)),
            plain(number(counts.failures)),
            rate(figures),
            plain(number_if_any(counts.told_to_wait)),
            plain(number_if_any(counts.cancelled + counts.unanswered + counts.unknown)),
            plain(number_if_any(counts.retries)),
            plain(figures.p50_ms.map(millis).unwrap_or_default()),
            plain(figures.p95_ms.map(millis).unwrap_or_default()),
            plain(if by_time { String::new() } else { sparkline(&row.trend) }),
            Tone::Faint.of(when(look, figures.last_failure)),
        ]
    });
    document.table(0, columns, rows);
}

pub(super) fn error_table(
    groups: &[ErrorGroup],
    indent: usize,
    look: &Look,
    document: &mut Document,
) {
    let columns = [
        ("COUNT", Fit::Number),
        ("SERVER", Fit::Optional(2)),
        ("TOOL", Fit::Wraps),
        ("KIND", Fit::Optional(1)),
        ("FIRST", Fit::Fixed),
        ("LAST", Fit::Fixed),
        ("EXAMPLE", Fit::Below),
        ("WHERE", Fit::Below),
    ];
    let server = server_column(groups.iter().map(|group| group.example.server_name()));
    let rows = groups.iter().map(|ErrorGroup { count, period, example, .. }| {
        let (first, last) = (plain(look.minute(period.first)), plain(look.minute(period.last)));
        let (server, tool) = (server(example.server_name()), Tone::Strong.of(example.tool_name()));
        [
            plain(number(*count)),
            server,
            tool,
            kind(example),
            first,
            last,
            message(example, look),
            Tone::Faint.of(&example.location),
        ]
    });
    document.table(indent, columns, rows);
}

pub fn draw_groups(groups: &List<ErrorGroup>, look: &Look, document: &mut Document) {
    if groups.total == 0 {
        document.text(0, Tone::Strong, "No failures.");
    }
    error_table(&groups.rows, 0, look, document);
    say_if_cut(groups, "commonest", document);
}
