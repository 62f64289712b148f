//! `summary` and `failures --group`.

use super::{
    Columns, clipped, kind, location_columns, message, plain, say_if_cut, suggest, tally_failures,
    unlogged_words,
};
use crate::{
    analysis::{
        calls::CallList,
        errors::ErrorGroup,
        servers::FaultCount,
        summary::{By, Row, Summary},
        tally::{Counts, Figures},
        wording::Placeholder,
    },
    model::Time,
    output::{
        Tabular,
        columns::{Column, data, shown, table, text},
        document::{Document, Fit, Span, Tone},
        words::{
            RenderOptions, brief, counted, flag, millis, number, number_if_any, percent, sparkline,
        },
    },
};

impl Tabular for Summary {
    type Row = Row;

    fn rows(&self) -> &[Row] {
        &self.rows
    }

    fn columns(&self) -> Vec<Column<Row>> {
        let (by, key) = (self.by, <&str>::from(self.by));
        let by_time = matches!(by, By::Hour | By::Day);
        let mut columns = Vec::new();
        if by == By::Tool {
            let server = text("server", "SERVER", Fit::Wraps, |row: &Row| Some(row.name("server")));
            // A server with faults and no calls is named above the table, and must not be taken for this one.
            let has_others = self
                .faults
                .iter()
                .any(|it| self.rows.iter().all(|row| row.name("server") != it.server));
            columns.push(if has_others { server } else { server.only_if_varied() });
        }
        let count = |name, get: fn(&Counts) -> u64| {
            data(name, move |row: &Row| get(&row.figures.counts).into())
        };
        let latency = |name, get: fn(&Figures) -> Option<f64>| {
            data(name, move |row: &Row| get(&row.figures).into())
        };
        let if_any = |get: fn(&Counts) -> u64| {
            move |row: &Row, _: &RenderOptions| plain(number_if_any(get(&row.figures.counts)))
        };
        let period = self.period;
        columns.extend([
            data(key, move |row: &Row| row.name(key).into()).shown(
                title(by),
                Fit::Wraps,
                move |row, options| {
                    let hour = Time::parse(row.name(key).as_bytes()).filter(|_| by_time);
                    plain(hour.map_or_else(|| row.name(key).into(), |hour| options.hour(hour)))
                },
            ),
            count("calls", |it| it.calls)
                .shown("CALLS", Fit::Number, |row, _| plain(number(row.figures.counts.calls))),
            count("ok", |it| it.ok),
            count("failures", |it| it.failures)
                .shown("FAILED", Fit::Number, |row, _| plain(number(row.figures.counts.failures))),
            count("cancelled", |it| it.cancelled),
            count("unanswered", |it| it.unanswered),
            count("unknown", |it| it.unknown),
            data("failure_rate", |row: &Row| row.figures.failure_rate.into()).shown(
                "RATE",
                Fit::Number,
                |row, _| rate(&row.figures),
            ),
            count("told_to_wait", |it| it.told_to_wait).shown(
                "WAIT",
                Fit::Number,
                if_any(|it| it.told_to_wait),
            ),
            count("no_verdict", |it| it.no_verdict),
            shown(
                "OTHER",
                Fit::OptionalNumber(6),
                if_any(|it| it.cancelled + it.unanswered + it.unknown),
            ),
            count("retries", |it| it.retries).shown(
                "RETRIES",
                Fit::OptionalNumber(5),
                if_any(|it| it.retries),
            ),
            count("recovered", |it| it.recovered),
            count("exhausted", |it| it.exhausted),
            latency("p50_ms", |it| it.p50_ms).shown("P50", Fit::OptionalNumber(1), |row, _| {
                plain(row.figures.p50_ms.map(millis).unwrap_or_default())
            }),
            latency("p95_ms", |it| it.p95_ms).shown("P95", Fit::OptionalNumber(4), |row, _| {
                plain(row.figures.p95_ms.map(millis).unwrap_or_default())
            }),
            latency("p99_ms", |it| it.p99_ms),
            latency("max_ms", |it| it.max_ms),
            shown("TREND", Fit::Optional(2), move |row: &Row, _| {
                plain(if by_time { String::new() } else { sparkline(&row.trend) })
            }),
            data("last_call", |row: &Row| row.figures.last_call.into()),
            data("last_failure", |row: &Row| row.figures.last_failure.into()).shown(
                "LAST FAILURE",
                Fit::Optional(3),
                move |row, options| {
                    // The heading has the date, and leaving it out makes room for the trend.
                    let is_one_day = options.date(period.first) == options.date(period.last);
                    let time = row.figures.last_failure;
                    Tone::Faint.of(if is_one_day {
                        options.clock(time)
                    } else {
                        options.minute(time)
                    })
                },
            ),
        ]);
        columns
    }
}

impl Columns for ErrorGroup {
    fn columns() -> Vec<Column<Self>> {
        let mut columns = vec![
            data("count", |it: &Self| it.count.into())
                .shown("COUNT", Fit::Number, |it, _| plain(number(it.count))),
            shown("SERVER", Fit::Optional(2), |it: &Self, _| plain(it.example.server_name()))
                .only_if_varied(),
            shown("TOOL", Fit::Wraps, |it: &Self, _| Tone::Strong.of(it.example.tool_name())),
            shown("KIND", Fit::Optional(1), |it: &Self, _| kind(&it.example)),
            data("first", |it: &Self| it.period.first.into()).shown(
                "FIRST",
                Fit::Fixed,
                |it, options| plain(options.minute(it.period.first)),
            ),
            data("last", |it: &Self| it.period.last.into()).shown(
                "LAST",
                Fit::Fixed,
                |it, options| plain(options.minute(it.period.last)),
            ),
            data("example_server", |it: &Self| it.example.server.as_ref().into()),
            data("example_tool", |it: &Self| it.example.tool.as_ref().into()),
            data("example_kind", |it: &Self| it.example.kind.as_ref().into()),
            data("example_error", |it: &Self| it.example.error.as_ref().into()),
            shown("MESSAGE", Fit::Below, template),
            shown("VALUES", Fit::Below, |it: &Self, _| Tone::Faint.of(commonest_values(it))),
            shown("WHERE", Fit::Below, |it: &Self, _| Tone::Faint.of(&it.example.location)),
        ];
        columns.extend(location_columns("example_", |it: &Self| Some(&it.example.location)));
        columns.push(data("message", |it: &Self| it.wordings.template().message.into()));
        columns
    }
}

/// A group's message, with a placeholder for what varies.
pub fn template(group: &ErrorGroup, options: &RenderOptions) -> Span {
    match group.example.error {
        Some(_) => plain(clipped(&group.wordings.template().message, options)),
        None => message(&group.example, options),
    }
}

/// `<name>: 'Maps' 108, 'Fares' 17 and 4 more`, for each placeholder.
pub fn commonest_values(group: &ErrorGroup) -> String {
    let words = |it: &Placeholder| {
        let most = if it.placeholder.starts_with("<name") { it.values.len() } else { 3 };
        let values: Vec<_> = it
            .values
            .iter()
            .take(most)
            .map(|it| format!("{} ×{}", brief(&it.value, 40), number(it.count)))
            .collect();
        let more = it.distinct - values.len() as u64;
        let more = if more > 0 { format!(" and {} more", number(more)) } else { String::new() };
        format!("{}: {}{more}", it.placeholder, values.join(", "))
    };
    group.wordings.template().placeholders.iter().take(4).map(words).collect::<Vec<_>>().join("; ")
}

/// The rate, and what it is out of unless that is all the calls.
fn rate_words(figures: &Figures) -> Option<String> {
    let Counts { calls, ok, failures, .. } = figures.counts;
    let out_of = if ok + failures < calls {
        format!(" of {}", number(ok + failures))
    } else {
        String::new()
    };
    figures.failure_rate.map(|rate| percent(rate) + &out_of)
}

/// The totals in a sentence.
pub fn headline(totals: &Figures) -> String {
    let counts = &totals.counts;
    let rate = rate_words(totals).map(|rate| format!(" ({rate})")).unwrap_or_default();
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
    rate_words(figures).map_or_else(|| Tone::Faint.of("-"), |rate| tone.of(rate))
}

pub fn draw(summary: &Summary, options: &RenderOptions, document: &mut Document) {
    let counts = &summary.totals.figures.counts;
    let unlogged = unlogged_words(summary.totals.unlogged).map(|words| format!("; {words}"));
    if counts.calls == 0 {
        let none = unlogged
            .map_or("No tool calls.".into(), |words| format!("No logged tool calls{words}."));
        document.text(0, Tone::Strong, none);
    } else {
        document.text(
            0,
            Tone::Strong,
            headline(&summary.totals.figures) + &unlogged.unwrap_or_default(),
        );
        document.text(0, Tone::Faint, options.span(summary.period.first, summary.period.last));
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
    document.table(0, table(&summary.columns(), &summary.rows, options));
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
                template(group, options)
            };
            [
                plain(number(group.count)),
                plain(example.tool_name()),
                Span { text: brief(&text.text, 110), ..text },
                Tone::Faint.of(&example.location),
            ]
        });
        document.aligned(2, [Fit::Number, Fit::Wraps, Fit::Wraps, Fit::Below], rows);
    }
    document.gap();
    let worst = summary
        .rows
        .iter()
        .rev()
        .max_by_key(|row| (row.figures.counts.real_failures(), row.figures.counts.failures));
    if let Some(worst) = worst.filter(|row| row.figures.counts.failures > 0) {
        let which = worst.group.get("tool").map_or("--group".into(), |tool| flag("tool", tool));
        suggest(&format!("failures {which}"), options, document);
    }
    if !summary.faults.is_empty() {
        suggest("servers", options, document);
    }
}

fn title(by: By) -> &'static str {
    match by {
        By::Tool => "TOOL",
        By::Server => "SERVER",
        By::Client => "CLIENT",
        By::Agent => "AGENT",
        By::Kind => "KIND",
        By::Hour => "HOUR",
        By::Day => "DAY",
    }
}

pub(super) fn error_table(
    groups: &[ErrorGroup],
    indent: usize,
    options: &RenderOptions,
    document: &mut Document,
) {
    document.table(indent, table(&ErrorGroup::columns(), groups, options));
}

pub fn draw_groups(
    groups: &CallList<ErrorGroup>,
    options: &RenderOptions,
    document: &mut Document,
) {
    error_table(&groups.list.rows, 0, options, document);
    say_if_cut(&groups.list, "commonest", document);
    let tally = (groups.list.total > 0).then(|| counted(groups.list.total, "distinct error") + ".");
    tally_failures(tally, groups.unseen, options, document);
}
