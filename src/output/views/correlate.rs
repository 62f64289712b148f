//! `correlate`.

use super::{
    Columns, clipped, failure_count, kind, location_columns, message, name, plain,
    say_if_folds_cut, stderr, tally_failures,
};
use crate::{
    analysis::{
        calls::List,
        correlate::{Correlation, Row, was_told_to_wait},
    },
    model::{Diagnostic, FaultKind, Report, TASK_REQUEST},
    output::{
        Tabular,
        columns::{Cell, Column, data},
        document::{Document, Fit, Tone},
        words::{RenderOptions, counted, millis, number},
    },
};

impl Columns for Row {
    fn columns() -> Vec<Column<Self>> {
        fn report(row: &Row) -> impl Iterator<Item = &Report> {
            row.report.as_deref().into_iter()
        }
        let mut columns = vec![
            data("failure_time", |row: &Self| row.failure.time.into()),
            data("failure_server", |row: &Self| row.failure.server.as_ref().into()),
            data("failure_tool", |row: &Self| row.failure.tool.as_ref().into()),
            data("failure_agent", |row: &Self| row.failure.agent.as_ref().into()),
            data("failure_kind", |row: &Self| row.failure.kind.as_ref().into()),
            data("failure_error", |row: &Self| row.failure.error.as_ref().into()),
        ];
        columns.extend(location_columns("failure_", |row: &Self| Some(&row.failure.location)));
        columns.extend([
            data("gap_ms", |row: &Self| row.gap_ms.into()),
            data("report_time", |row| Cell::list(report(row).map(|it| it.time))),
            data("report_tasks_total", |row| Cell::list(report(row).map(|it| it.tasks.total))),
            data("report_tasks_available", |row| {
                Cell::list(report(row).map(|it| it.tasks.available))
            }),
            data("report_tasks_blocked", |row| Cell::list(report(row).map(|it| it.tasks.blocked))),
            data("report_issues_title", |row| {
                Cell::list(report(row).flat_map(|it| &it.issues).map(|it| &it.title))
            }),
            data("report_recommendations", |row| {
                Cell::list(report(row).flat_map(|it| &it.recommendations))
            }),
        ]);
        columns
            .extend(location_columns("report_", |row: &Self| Some(&row.report.as_ref()?.location)));
        columns.extend([
            data("linked_text", |row: &Self| Cell::list(row.linked.iter().map(|it| &it.text))),
            data("nearby_text", |row: &Self| Cell::list(row.nearby.iter().map(|it| &it.text))),
            data("faults_message", |row: &Self| {
                Cell::list(row.faults.iter().map(|it| &it.message))
            }),
        ]);
        columns
    }
}

impl Tabular for Correlation {
    type Row = Row;

    fn rows(&self) -> &[Row] {
        &self.list.rows
    }

    fn columns(&self) -> Vec<Column<Row>> {
        self.list.columns()
    }
}

/// `0 available, 3 blocked, 4 tasks`.
pub fn task_counts(report: &Report) -> String {
    let tasks = &report.tasks;
    let counts = [
        (tasks.available, "available"),
        (tasks.blocked, "blocked"),
        (tasks.in_progress, "in progress"),
        (tasks.total, "tasks in all"),
    ];
    counts
        .iter()
        .filter_map(|(count, what)| Some(format!("{} {what}", (*count)?)))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The blocked tasks joined into chains, in which each waits for the next.
pub fn chains(report: &Report) -> Vec<Vec<&str>> {
    let mut chains: Vec<Vec<&str>> = Vec::new();
    for link in &report.blocked_tasks {
        let (task, blocker) = (&*link.task, &*link.blocked_by);
        let is_open = |chain: &&mut Vec<&str>| chain.first() != chain.last();
        match chains
            .iter_mut()
            .filter(is_open)
            .find(|chain| chain.last() == Some(&task) || chain.first() == Some(&blocker))
        {
            Some(chain) if chain.last() == Some(&task) => chain.push(blocker),
            Some(chain) => chain.insert(0, task),
            None => chains.push(vec![task, blocker]),
        }
    }
    chains
}

/// With the worst `most` of its issues, and as many lines of advice.
pub(super) fn report_body(
    report: &Report,
    most: usize,
    indent: usize,
    options: &RenderOptions,
    document: &mut Document,
) {
    if let Some(text) = &report.text
        && options.full
    {
        return document.verbatim(indent, text.lines().map(plain));
    }
    report_issues(report, most, indent, options, document);
    let advice = report.recommendations.iter().take(most).enumerate().map(|(at, advice)| {
        [
            Tone::Faint.of(format!("{:8}", if at == 0 { "Advice" } else { "" })),
            plain(clipped(advice, options)),
        ]
    });
    document.aligned(indent, [Fit::Fixed, Fit::Wraps], advice);
}

pub(super) fn report_issues(
    report: &Report,
    most: usize,
    indent: usize,
    options: &RenderOptions,
    document: &mut Document,
) {
    let rows = report.issues.iter().take(most).map(|issue| {
        let tone = match issue.severity.as_str() {
            "CRITICAL" => Tone::Bad,
            "HIGH" => Tone::Warning,
            _ => Tone::Plain,
        };
        [tone.of(&issue.severity), plain(&issue.title), plain(clipped(&issue.description, options))]
    });
    document.aligned(indent, [Fit::Fixed, Fit::Fixed, Fit::Wraps], rows);
    // Where there are issues, the chains were read from them.
    let chains = chains(report)
        .into_iter()
        .filter(|_| report.issues.is_empty())
        .map(|chain| ("Blocked", chain.join(" → ")));
    let hidden = report.issues.len().saturating_sub(most) as u64;
    let more = (hidden > 0)
        .then(|| ("", format!("and {} (correlate --full)", counted(hidden, "more issue"))));
    let rows = more.into_iter().chain(chains).map(|(label, text)| {
        [Tone::Faint.of(format!("{label:8}")), plain(clipped(&text, options))]
    });
    document.aligned(indent, [Fit::Fixed, Fit::Wraps], rows);
}

fn relative(millis_before: f64) -> String {
    format!(
        "{} {}",
        millis(millis_before.abs()),
        if millis_before < 0.0 { "later" } else { "earlier" }
    )
}

/// A report that says the same as the `previous` one is not spelled out again.
pub(super) fn row(
    row: &Row,
    previous: Option<&Report>,
    options: &RenderOptions,
    document: &mut Document,
) {
    let failure = &row.failure;
    let server = if failure.client.is_some() { name(&failure.server) } else { plain("") };
    let repeats = (row.repeats > 0).then(|| {
        let since =
            row.first.map(|_| format!(" since {}", options.moment(row.first, failure.time)));
        format!("the latest of {}{}", number(row.repeats + 1), since.unwrap_or_default())
    });
    document.gap();
    document.line(
        0,
        [
            plain(options.second(failure.time)),
            server,
            Tone::Strong.of(failure.tool_name()),
            name(&failure.agent),
            kind(failure),
            plain(repeats.unwrap_or_default()),
        ],
    );
    document.line(2, [message(failure, options)]);
    document.text(2, Tone::Faint, &failure.location);
    let registered = row.registration.as_ref().map(|event| {
        format!(
            "registered {} as {}",
            options.minute(Some(event.time)),
            clipped(&event.description, options)
        )
    });
    let assigned = row.last_assignment.as_ref().map(|event| {
        format!(
            "last given '{}' at {}",
            clipped(&event.description, options),
            options.minute(Some(event.time))
        )
    });
    let news: Vec<_> = registered.into_iter().chain(assigned).collect();
    if !news.is_empty() {
        document.text(2, Tone::Faint, format!("Agent {}", news.join("; ")));
    }
    if let Some((report, gap)) = row.report.as_ref().zip(row.gap_ms) {
        document.text(
            2,
            Tone::Plain,
            format!("Report {}, {}: {}", relative(gap), report.location, task_counts(report)),
        );
        let is_same = |it: &Report| {
            (&it.issues, &it.blocked_tasks, &it.recommendations)
                == (&report.issues, &report.blocked_tasks, &report.recommendations)
        };
        if previous.is_some_and(is_same) && !options.full {
            document.text(4, Tone::Faint, "The same issues and advice as in the report before.");
        } else {
            report_body(report, 8, 4, options, document);
        }
    } else if was_told_to_wait(failure) {
        document.text(2, Tone::Faint, "No report in the window.");
    }

    for fault in &row.faults {
        let what =
            if fault.kind == FaultKind::Disconnect { "The server died" } else { "Stray output" };
        document.text(2, Tone::Faint, format!("{what} during this call, {}:", fault.location));
        document.text(4, Tone::Plain, clipped(&fault.reason(), options));
        if let Some(text) =
            fault.stderr.as_ref().filter(|_| row.linked.is_empty() && row.nearby.is_empty())
        {
            stderr::draw(text, 4, options, document);
        }
    }
    let mut show = |label: String, diagnostic: &Diagnostic| {
        document.text(2, Tone::Faint, format!("{label}, {}:", diagnostic.location));
        stderr::draw_with_error(&diagnostic.text, 4, options, document);
    };
    row.linked.iter().for_each(|diagnostic| show("Written during this call".into(), diagnostic));
    for (diagnostic, time) in
        row.nearby.iter().filter_map(|diagnostic| Some((diagnostic, failure.time?)))
    {
        show(format!("Nearby, {}", relative(time.millis_after(diagnostic.time))), diagnostic);
    }
}

pub fn draw_rows(rows: &List<Row>, options: &RenderOptions, document: &mut Document) {
    rows.rows.iter().fold(None, |previous, one| {
        row(one, previous, options, document);
        one.report.as_deref().or(previous)
    });
    document.gap();
}

pub fn draw(correlation: &Correlation, options: &RenderOptions, document: &mut Document) {
    let Correlation {
        list,
        paired,
        unpaired_reports,
        issues,
        clock_shifts,
        unseen,

        lacks_python_log,
        lacks_stderr,
    } = correlation;
    draw_rows(list, options, document);
    say_if_folds_cut(list.rows.iter().map(|row| row.repeats + 1).sum(), list.total, document);
    let mut tally = match list.total {
        0 => String::new(),

        total
            if *paired == 0
                && !list.rows.iter().any(|row| row.failure.tool_name() == TASK_REQUEST) =>
        {
            failure_count(total).unwrap_or_default()
        }
        total => format!(
            "{} of {} {} a report.",
            number(*paired),
            counted(total, "failure"),
            if *paired == 1 { "has" } else { "have" }
        ),
    };
    if *unpaired_reports > 0 || *paired > 0 {
        tally += &format!(" {} left unpaired.", counted(*unpaired_reports, "report"));
    }
    tally_failures((list.total > 0).then_some(tally), *unseen, options, document);
    if !issues.is_empty() {
        let issues: Vec<_> = issues
            .iter()
            .map(|issue| format!("{} {}", issue.title, number(issue.reports)))
            .collect();
        document.text(0, Tone::Plain, format!("Issues: {}", issues.join(", ")));
    }
    if list.rows.iter().any(|row| was_told_to_wait(&row.failure) && row.report.is_none()) {
        let (tone, why) = match lacks_python_log {
            true => (
                Tone::Warning,
                "No Python log was read. Reports are in Marcus's standard error: logs/marcus_*.log, or wherever its client keeps that.",
            ),
            false => (
                Tone::Faint,
                "Marcus writes a report only if TODO tasks exist, and only at log level INFO.",
            ),
        };
        document.text(0, tone, why);
    }
    if *lacks_stderr {
        document.text(0, Tone::Faint, "This client's log does not keep what a server writes during a call. A recording would: `mcplog record` ties a local server's standard error to each call.");
    }

    for shift in clock_shifts {
        let zone = chrono::FixedOffset::east_opt(shift.utc_offset_seconds as i32)
            .map(|offset| offset.to_string())
            .unwrap_or_default();
        let note = format!(
            "The stamps in {} name no zone. Their pairs show the offset UTC{zone}, which was used; --log-tz overrides it.",
            shift.path
        );
        document.text(0, Tone::Warning, note);
    }
}
