//! `correlate`.

use super::{Columns, kind, last_lines, message, name, plain, said, say_if_cut};
use crate::{
    analysis::{
        calls::List,
        correlate::{Correlation, Row, was_told_to_wait},
    },
    model::{Diagnostic, Report, TASK_REQUEST},
    output::{
        Tabular,
        document::{Document, Fit, Tone},
        words::{Look, counted, millis, number, seconds},
    },
};

impl Columns for Row {
    const COLUMNS: &str = "failure.time failure.server failure.tool failure.agent failure.kind failure.error failure.location.path \
        failure.location.line gap_ms report.time report.tasks.total report.tasks.available report.tasks.blocked report.issues.title \
        report.recommendations report.location.path report.location.line linked.text nearby.text";
}

impl Tabular for Correlation {
    type Row = Row;

    fn rows(&self) -> &[Row] {
        &self.list.rows
    }

    fn columns(&self) -> Vec<String> {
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

pub(super) fn report_body(report: &Report, indent: usize, look: &Look, document: &mut Document) {
    if let Some(text) = &report.text
        && look.full
    {
        return document.verbatim(indent, text.lines().map(plain));
    }
    let rows = report.issues.iter().map(|issue| {
        let tone = match issue.severity.as_str() {
            "CRITICAL" => Tone::Bad,
            "HIGH" => Tone::Warning,
            _ => Tone::Plain,
        };
        [tone.of(&issue.severity), plain(&issue.title), plain(said(&issue.description, look))]
    });
    document.table(indent, [("", Fit::Fixed), ("", Fit::Fixed), ("", Fit::Wraps)], rows);
    // Where there are issues, the chains were read from them.
    let chains = chains(report)
        .into_iter()
        .filter(|_| report.issues.is_empty())
        .map(|chain| ("Blocked", chain.join(" → ")));
    let advice = report.recommendations.iter().map(|advice| ("Advice", advice.to_string()));
    let rows = chains
        .chain(advice)
        .map(|(label, text)| [Tone::Faint.of(format!("{label:8}")), plain(said(&text, look))]);
    document.table(indent, [("", Fit::Fixed), ("", Fit::Wraps)], rows);
}

fn relative(millis_before: f64) -> String {
    format!(
        "{} {}",
        millis(millis_before.abs()),
        if millis_before < 0.0 { "later" } else { "earlier" }
    )
}

pub(super) fn row(row: &Row, look: &Look, document: &mut Document) {
    let failure = &row.failure;
    let server =
        if failure.location.origin.client.is_some() { name(&failure.server) } else { plain("") };
    document.gap();
    document.line(
        0,
        [
            plain(look.second(failure.time)),
            server,
            Tone::Strong.of(failure.tool_name()),
            name(&failure.agent),
            kind(failure),
        ],
    );
    document.line(2, [message(failure, look)]);
    let registered = row.registration.as_ref().map(|event| {
        format!(
            "registered {} as {}",
            look.minute(Some(event.time)),
            said(&event.description, look)
        )
    });
    let assigned = row.last_assignment.as_ref().map(|event| {
        format!(
            "last given {} '{}' at {}",
            event.task.as_deref().unwrap_or("task"),
            said(&event.description, look),
            look.minute(Some(event.time))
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
        report_body(report, 4, look, document);
    } else if was_told_to_wait(failure) {
        document.text(
            2,
            Tone::Faint,
            "No report in the window: Marcus writes one only if TODO tasks exist.",
        );
    } else if failure.tool_name() == TASK_REQUEST {
        document.text(
            2,
            Tone::Faint,
            "No report: Marcus writes one only when it tells an agent to wait.",
        );
    }
    let mut show = |label: String, diagnostic: &Diagnostic| {
        document.text(2, Tone::Faint, format!("{label}, {}:", diagnostic.location));
        document.verbatim(4, last_lines(&diagnostic.text, look));
    };
    row.linked
        .iter()
        .for_each(|diagnostic| show("Standard error during this call".into(), diagnostic));
    for (diagnostic, time) in
        row.nearby.iter().filter_map(|diagnostic| Some((diagnostic, failure.time?)))
    {
        show(format!("Nearby, {}", relative(time.millis_after(diagnostic.time))), diagnostic);
    }
}

pub fn draw_rows(rows: &List<Row>, look: &Look, document: &mut Document) {
    rows.rows.iter().for_each(|one| row(one, look, document));
    document.gap();
}

pub fn draw(correlation: &Correlation, look: &Look, document: &mut Document) {
    let Correlation { list, paired, unpaired_reports, issues, clock_shifts } = correlation;
    draw_rows(list, look, document);
    say_if_cut(list, "newest", document);
    document.gap();
    let mut tally = match list.total {
        0 => "No failures.".into(),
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
    document.text(0, Tone::Strong, tally);
    if !issues.is_empty() {
        let issues: Vec<_> = issues
            .iter()
            .map(|issue| format!("{} {}", issue.title, number(issue.reports)))
            .collect();
        document.text(0, Tone::Plain, format!("Issues: {}", issues.join(", ")));
    }
    for shift in clock_shifts {
        let (by, way) = (
            seconds(shift.seconds.abs() as f64),
            if shift.seconds > 0 { "later" } else { "earlier" },
        );
        let note = format!(
            "The stamps in {} name no zone. They meet the failures when read as {by} {way}, so that offset was used; --log-tz sets the zone instead.",
            shift.path
        );
        document.text(0, Tone::Warning, note);
    }
}
