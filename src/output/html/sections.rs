//! Words each section of the page, with the same phrases that the terminal uses.

use serde_json::{Value, json};

use crate::{
    analysis::{
        activity::Day,
        calls::List,
        correlate,
        health::Health,
        incidents::{Fact, Incident},
        overview::Overview,
        runs,
        servers::Server,
        summary::Summary,
        tasks::Tasks,
    },
    model::{Call, Millis, Report, SourceReport},
    output::{
        Tabular,
        columns::table,
        document::{Fit, Span, Table},
        views,
        words::{RenderOptions, brief, counted, millis, number, percent},
    },
};

fn list<T>(items: impl IntoIterator<Item = T>, each: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(each).collect()
}

/// Says what was left out, if anything was.
fn cut(shown: usize, total: u64, which: &str) -> Option<String> {
    (total > shown as u64).then(|| format!("Showing the {which} {shown} of {}.", number(total)))
}

fn took(duration: Option<Millis>) -> Option<String> {
    duration.map(|took| millis(took.get()))
}

pub fn health(health: &Health, options: &RenderOptions) -> Value {
    const MOST_BREACHES: usize = 20;
    let breaches = list(
        health.breaches().take(MOST_BREACHES),
        |breach| json!({"status": breach.status, "subject": views::health::subject(breach), "evidence": views::health::evidence(breach, health.window, options), "facts": views::health::key_facts(breach, health.window, options)}),
    );
    let cut = cut(MOST_BREACHES, health.breaches().count() as u64, "worst");
    json!({"status": health.status, "headline": views::health::headline(health, options), "breaches": breaches, "cut": cut})
}

pub fn incidents(incidents: &List<Incident>, options: &RenderOptions) -> Value {
    let rows = list(incidents.rows.iter().rev(), |incident| {
        let fact = |fact: &Fact| json!({"time": options.moment(fact.time, incident.start), "text": fact.text, "location": fact.location.to_string()});
        json!({
            "id": incident.id,
            "start": options.second(incident.start),
            "server": incident.server,
            "what": views::incidents::with_cause(views::incidents::title(incident), incident, options),
            "lasted": views::incidents::lasted(incident),
            "status": incident.is_open.then_some(incident.status),
            "facts": list(&incident.facts, fact),
        })
    });
    json!({"rows": rows, "cut": cut(incidents.rows.len(), incidents.total, "newest")})
}

pub fn tasks(tasks: &Tasks, options: &RenderOptions) -> Value {
    const MOST_AGENTS: usize = 50;
    json!({
        "headline": views::tasks::headline(tasks, options),
        "grid": grid(tasks, options),
        "cut": cut(tasks.list.rows.len(), tasks.list.total, "first"),
        "agents": grid(&List::top(tasks.agents.clone(), Some(MOST_AGENTS)), options),
        "agents_cut": cut(MOST_AGENTS, tasks.agents.len() as u64, "first"),
    })
}

pub fn totals(summary: &Summary, options: &RenderOptions) -> Value {
    let (totals, counts) = (&summary.totals.figures, &summary.totals.figures.counts);
    let some = |count: u64| (count > 0).then(|| number(count));
    let tiles = [
        ("Calls", Some(number(counts.calls))),
        ("Failed", Some(number(counts.failures))),
        ("Failure rate", Some(totals.failure_rate.map_or("–".into(), percent))),
        ("Told to wait", some(counts.told_to_wait)),
        ("Unlogged", some(summary.totals.unlogged)),
        ("Unanswered", some(counts.unanswered)),
        ("Unknown", some(counts.unknown)),
        ("Retries", some(counts.retries)),
        ("p95 latency", totals.p95_ms.map(millis)),
        ("Server faults", some(summary.fault_count())),
    ];
    let tiles = list(
        tiles.iter().filter(|(_, value)| value.is_some()),
        |(label, value)| json!({"label": label, "value": value}),
    );
    json!({"tiles": tiles, "period": options.span(summary.period.first, summary.period.last)})
}

/// The columns that the terminal shows, with the numbers to sort them by.
fn grid<T: Tabular>(result: &T, options: &RenderOptions) -> Value {
    let Table { columns, rows, values } = table(&result.columns(), result.rows(), options);
    let is_number = |fit| matches!(fit, Fit::Number | Fit::OptionalNumber(_));
    let cell = |((span, value), (_, fit)): ((Span, Option<f64>), &(_, Fit))| json!({"text": brief(&span.text, 100), "tone": <&str>::from(span.tone), "value": value, "number": is_number(*fit)});
    let title = |title: &str| title[..1].to_owned() + &title[1..].to_lowercase();
    json!({
    "columns": list(&columns, |(name, fit)| json!({"title": title(name), "number": is_number(*fit)})),
    "rows": list(rows.into_iter().zip(values), |(spans, values)| list(spans.into_iter().zip(values).zip(&columns), cell)),
    })
}

pub fn tools(summary: &Summary, options: &RenderOptions) -> Value {
    let shown = summary.rows.len();
    json!({"grid": grid(summary, options), "cut": cut(shown, shown as u64 + summary.hidden_rows, "most failing")})
}

fn report(report: &Report) -> Value {
    const MOST: usize = 12;
    json!({
        "counts": views::correlate::task_counts(report),
        "location": report.location.to_string(),
        "issues": list(report.issues.iter().take(MOST), |issue| json!(issue)),
        "chains": list(views::correlate::chains(report).iter().take(MOST), |chain| json!(chain)),
        "recommendations": list(report.recommendations.iter().take(MOST), |advice| json!(advice)),
        "cut": cut(MOST, report.issues.len() as u64, "worst"),
    })
}

fn example(row: &correlate::Row, options: &RenderOptions) -> Value {
    let labelled = row
        .linked
        .iter()
        .map(|it| ("Written during this call", it))
        .chain(row.nearby.iter().map(|it| ("Nearby in time", it)));
    json!({
        "time": options.second(row.failure.time),
        "agent": row.failure.agent,
        "error": row.failure.error,
        "location": row.failure.location.to_string(),
        "troubleshooting": row.failure.detail().map(|detail| &detail.troubleshooting),
        "report": row.report.as_deref().map(report),
        "diagnostics": list(labelled, |(label, it)| json!({"label": label, "text": it.text, "location": it.location.to_string()})),
    })
}

pub fn errors(overview: &Overview, options: &RenderOptions) -> Value {
    let groups = list(&overview.errors, |error| {
        let (group, first) = (&error.group, &error.group.example);
        json!({
            "key": first.location.to_string(),
            "count": number(group.count),
            "tool": first.tool_name(),
            "kind": first.kind,
            "harmless": first.is_harmless(),
            "message": first.error.as_ref().map(|_| brief(&group.wordings.template().message, 160)),
            "values": views::summary::commonest_values(group),
            "period": options.span(group.period.first, group.period.last),
            "examples": list(&error.examples, |row| example(row, options)),
        })
    });
    json!({"groups": groups, "cut": cut(overview.errors.len(), overview.summary.error_groups, "commonest")})
}

pub fn servers(servers: &List<Server>, options: &RenderOptions) -> Value {
    const MOST_FAULTS: usize = 5;
    let rows = list(servers.rows.iter().filter(|server| server.has_trouble()), |server| {
        let faults = List::newest(server.distinct_faults(), Some(MOST_FAULTS));
        json!({
            "name": server.server,
            "client": server.client,
            "state": views::servers::state_words(server),
            "down": server.state.is_broken(),
            "cut": cut(faults.rows.len(), faults.total, "latest"),
            "faults": list(faults.rows, |(count, row)| json!({
                "time": options.second(row.fault.time),
                "kind": row.fault.kind,
                "count": count,
                "reason": row.reason,
                "facts": views::servers::facts(row),
                "stderr": row.fault.stderr,
                "advice": views::advice::advice(row),
                "location": row.fault.location.to_string(),
            })),
            "waiting": server.waiting.as_ref().map(|waiting| json!({
                "time": options.second(waiting.since),
                "error": waiting.error,
                "words": views::servers::waiting_words(waiting),
                "stderr": waiting.stderr,
            })),
            "recovery": views::servers::recovery_words(server),
        })
    });
    json!({"rows": rows, "cut": cut(servers.rows.len(), servers.total, "first")})
}

pub fn runs(runs: &List<runs::Row>, options: &RenderOptions) -> Value {
    const MOST_STEPS: usize = 100;
    let rows = list(runs.rows.iter().rev(), |run| {
        let steps = run.detail.as_ref().map_or(&[][..], |detail| &detail.steps);
        let length = |duration: Option<Millis>| duration.map_or(0.0, Millis::get);
        let whole = steps
            .iter()
            .map(|node| length(node.offset) + length(node.step.duration))
            .fold(length(run.duration).max(1.0), f64::max);
        let share = |millis: f64| (1000.0 * millis / whole).round() / 10.0;
        json!({
            "id": run.id,
            "name": run.name,
            "status": run.status,
            "start": options.second(run.start),
            "took": took(run.duration),
            "failure": run.first_failure.as_ref().map(|failure| views::runs::failure_words(failure, options)),
            "cut": cut(MOST_STEPS, steps.len() as u64, "first"),
            "steps": list(steps.iter().take(MOST_STEPS), |node| json!({
                "name": brief(&node.step.name, 80),
                "depth": node.depth.min(8),
                "status": node.step.status,
                "took": took(node.step.duration),
                "x": share(length(node.offset)).min(99.5),
                "width": share(length(node.step.duration)).max(0.5),
            })),
        })
    });
    json!({"rows": rows, "cut": cut(runs.rows.len(), runs.total, "newest")})
}

fn call(call: &Call, time: String) -> Value {
    const MOST_LINES: usize = 400;
    let mut diff = call
        .detail()
        .and_then(|detail| detail.edit.as_ref())
        .map(views::calls::diff)
        .unwrap_or_default();
    let diff_cut = cut(MOST_LINES, diff.len() as u64, "first");
    diff.truncate(MOST_LINES);
    json!({
        "time": time,
        "actor": views::calls::actor(call),
        "action": brief(&views::calls::action(call), 160),
        "outcome": call.outcome,
        "harmless": call.is_harmless(),
        "kind": call.kind,
        "took": took(call.duration),
        "tool": call.tool_name(),
        "server": call.server,
        "error": call.error,
        "argument_names": call.argument_names,
        "arguments": views::calls::arguments(call),
        "diff": diff,
        "diff_cut": diff_cut,
        "location": call.location.to_string(),
    })
}

pub fn recent(calls: &List<Call>, options: &RenderOptions) -> Value {
    let rows = list(calls.rows.iter().rev(), |it| call(it, options.second(it.time)));
    json!({"rows": rows, "cut": cut(calls.rows.len(), calls.total, "newest")})
}

pub fn days(days: &[Day], total: u64, options: &RenderOptions) -> Value {
    let shown = days.iter().flat_map(|day| &day.resources).map(|touched| touched.calls.len()).sum();
    let days = list(days, |day| {
        let resources = list(&day.resources, |touched| {
            let calls = list(&touched.calls, |it| call(it, options.clock(it.time)));
            json!({"name": touched.resource, "count": counted(touched.calls.len() as u64, "operation"), "calls": calls})
        });
        json!({"date": day.date, "resources": resources})
    });
    json!({"days": days, "days_cut": cut(shown, total, "newest")})
}

pub fn sources(sources: &List<SourceReport>, options: &RenderOptions) -> Value {
    json!({"grid": grid(sources, options), "cut": cut(sources.rows.len(), sources.total, "first")})
}
