//! `failures` and `activity`.

use serde_json::Value;

use super::{
    Columns, clipped, kind, location_columns, message, name, plain, say_if_cut, server_column,
    suggest,
};
use crate::{
    analysis::{calls::List, correlate::was_told_to_wait},
    model::{Call, Edit, Outcome},
    output::{
        columns::{Cell, Column, data, shown, table},
        document::{Document, Fit, Span, Tone},
        words::{RenderOptions, brief, counted, millis},
    },
};

impl Columns for Call {
    fn columns() -> Vec<Column<Self>> {
        let advice = |call: &Self, options: &RenderOptions| {
            let advice = call.detail().and_then(|detail| detail.troubleshooting.as_deref());
            plain(
                advice
                    .filter(|_| options.full)
                    .map(|advice| brief(advice, usize::MAX))
                    .unwrap_or_default(),
            )
        };
        let mut columns: Vec<Column<Self>> = vec![
            data("time", |call: &Self| call.time.into()).shown(
                "TIME",
                Fit::Fixed,
                |call, options| plain(options.second(call.time)),
            ),
            data("server", |call: &Self| call.server.as_ref().into())
                .shown("SERVER", Fit::Wraps, |call, _| plain(call.server_name()))
                .only_if_varied(),
            shown("CLIENT", Fit::Optional(2), |call: &Self, _| {
                plain(call.client.unwrap_or_default())
            }),
            data("tool", |call: &Self| call.tool.as_ref().into()).shown(
                "TOOL",
                Fit::Wraps,
                |call, _| Tone::Strong.of(call.tool_name()),
            ),
            shown("AGENT", Fit::Wraps, |call: &Self, _| name(&call.agent)),
            data("outcome", |call: &Self| Cell::word(call.outcome)),
            data("kind", |call: &Self| call.kind.as_ref().into()).shown(
                "KIND",
                Fit::Wraps,
                |call, _| kind(call),
            ),
            shown("TRIES", Fit::Optional(1), |call, _| plain(attempts(call))),
            data("error", |call: &Self| call.error.as_ref().into()).shown(
                "MESSAGE",
                Fit::Below,
                message,
            ),
            data("duration_ms", |call: &Self| call.duration.into()),
            data("agent", |call: &Self| call.agent.as_ref().into()),
            data("session", |call: &Self| call.session.as_ref().into()),
            data("resource", |call: &Self| call.resource.as_ref().into()),
            data("argument_names", |call: &Self| Cell::list(call.argument_names.iter().flatten())),
            data("attempts", |call: &Self| call.detail().and_then(|it| it.attempts).into()),
            data("arguments", |call: &Self| {
                call.detail().and_then(|it| Some(it.arguments.as_ref()?.to_string())).into()
            })
            .shown("ARGUMENTS", Fit::Below, |call, options| plain(argument_line(call, options))),
            shown("TROUBLESHOOTING", Fit::Below, advice),
            shown("WHERE", Fit::Below, |call: &Self, _| Tone::Faint.of(&call.location)),
        ];
        columns.extend(location_columns("", |call: &Self| Some(&call.location)));
        columns.push(data("client", |call: &Self| call.client.into()));
        columns
    }
}

/// A call's arguments as `name: value`, where their values were asked for.
pub fn arguments(call: &Call) -> Vec<(String, String)> {
    fn words(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) if items.is_empty() => "(none)".into(),
            Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, value)| format!("{key}: {}", words(value)))
                .collect::<Vec<_>>()
                .join(", "),
            other => other.to_string(),
        }
    }
    let Some(detail) = call.detail() else { return Vec::new() };
    let fields = detail.arguments.iter().filter_map(Value::as_object).flatten();
    // The diff says that better.
    fields
        .filter(|(key, _)| detail.edit.is_none() || *key != "operation")
        .map(|(key, value)| (key.clone(), words(value)))
        .collect()
}

fn argument_line(call: &Call, options: &RenderOptions) -> String {
    let most = if options.full { usize::MAX } else { 100 };
    arguments(call)
        .iter()
        .map(|(key, value)| format!("{key}: {}", brief(value, most)))
        .collect::<Vec<_>>()
        .join("; ")
}

fn attempts(call: &Call) -> String {
    call.detail()
        .and_then(|detail| detail.attempts)
        .filter(|&count| count > 1)
        .map(|count| format!("{count} attempts"))
        .unwrap_or_default()
}

pub fn draw_failures(failures: &List<Call>, options: &RenderOptions, document: &mut Document) {
    let advice = |call: &'_ Call| call.detail().and_then(|detail| detail.troubleshooting.clone());
    document.table(0, table(&Call::columns(), &failures.rows, options));
    if options.streaming {
        return;
    }
    say_if_cut(failures, "newest", document);
    document.gap();
    document.text(
        0,
        Tone::Strong,
        if failures.total == 0 {
            "No failures.".into()
        } else {
            counted(failures.total, "failure") + "."
        },
    );
    if !options.full && failures.rows.iter().any(|call| advice(call).is_some()) {
        document.text(0, Tone::Faint, "--full adds the server's own troubleshooting steps.");
    }
    if failures.rows.iter().any(was_told_to_wait) {
        suggest("correlate --tool request_next_task", options, document);
    }
}

/// What a call did, such as `completed TASK-0001` or `get_task_context T3`.
pub fn action(call: &Call) -> String {
    let action = call.detail().and_then(|detail| detail.action.as_deref());
    let verb = action.filter(|_| call.outcome == Outcome::Ok).unwrap_or(call.tool_name());
    let fields =
        call.argument_names.iter().flatten().filter(|name| verb == "updated" && *name != "id");
    let fields = fields.map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
    let fields = if fields.is_empty() { fields } else { format!(" ({fields})") };
    format!("{verb} {}{fields}", call.resource.as_deref().unwrap_or_default()).trim_end().into()
}

pub fn actor(call: &Call) -> String {
    match (call.agent.as_deref(), call.detail().and_then(|detail| detail.delegated_by.as_deref())) {
        (Some(agent), Some(person)) => format!("{agent} for {person}"),
        (agent, _) => agent.unwrap_or_default().into(),
    }
}

fn outcome(call: &Call) -> Span {
    let word = <&str>::from(call.outcome);
    match call.outcome {
        Outcome::Failed if call.is_harmless() => kind(call),
        Outcome::Failed => Tone::Bad.of(word),
        Outcome::Ok if attempts(call).is_empty() => {
            Tone::Faint.of(call.kind.as_deref().unwrap_or(word))
        }
        Outcome::Ok => Tone::Warning.of(format!("ok, {}", attempts(call))),
        _ => Tone::Warning.of(word),
    }
}

/// Lines of a unified diff. Only the fragment is known, so line numbers count within it.
pub fn diff(edit: &Edit) -> Vec<(char, String)> {
    let (old, new): (Vec<_>, Vec<_>) = (edit.old.lines().collect(), edit.new.lines().collect());
    let diff = similar::group_diff_ops(
        similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new),
        5,
    );
    let mut lines = Vec::new();
    for hunk in diff {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let range = |start: usize, end: usize| {
            format!("{},{}", start + usize::from(end > start), end - start)
        };
        let (old_lines, new_lines) = (
            range(first.old_range().start, last.old_range().end),
            range(first.new_range().start, last.new_range().end),
        );
        lines.push(('@', format!("@ -{old_lines} +{new_lines} @@")));
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            let sign = change.tag().to_string().chars().next().unwrap_or(' ');
            lines.push((sign, change.value().to_string()));
        }
    }
    lines
}

fn activity_table(
    calls: &[Call],
    all: &[Call],
    dated: bool,
    options: &RenderOptions,
    document: &mut Document,
) {
    let fits = [
        Fit::Fixed,
        Fit::Wraps,
        Fit::Wraps,
        Fit::Wraps,
        Fit::Number,
        Fit::Fixed,
        Fit::Below,
        Fit::Below,
    ];
    let server = server_column(all.iter().map(Call::server_name));
    let rows = calls.iter().map(|call| {
        [
            Tone::Faint.of(if dated {
                options.second(call.time)
            } else {
                options.clock(call.time)
            }),
            server(call.server_name()),
            plain(actor(call)),
            plain(action(call)),
            plain(call.duration.map(|took| millis(took.get())).unwrap_or_default()),
            outcome(call),
            plain(clipped(
                call.error
                    .as_deref()
                    .or(call.kind.as_deref().filter(|_| call.failed()))
                    .unwrap_or_default(),
                options,
            )),
            plain(argument_line(call, options)),
        ]
    });
    document.aligned(2 * usize::from(!dated), fits, rows);
}

fn edit_of(call: &Call) -> Option<&Edit> {
    call.detail()?.edit.as_ref()
}

fn with_diffs(
    calls: &[Call],
    all: &[Call],
    dated: bool,
    options: &RenderOptions,
    document: &mut Document,
) {
    for calls in calls.split_inclusive(|call| edit_of(call).is_some()) {
        activity_table(calls, all, dated, options, document);
        if let Some(edit) = calls.last().and_then(edit_of) {
            let tone = |sign| match sign {
                '+' => Tone::Good,
                '-' => Tone::Bad,
                _ => Tone::Faint,
            };
            document.verbatim(
                4,
                diff(edit).into_iter().map(|(sign, text)| tone(sign).of(format!("{sign}{text}"))),
            );
        }
    }
}

pub fn draw_activity(calls: &List<Call>, options: &RenderOptions, document: &mut Document) {
    if options.streaming {
        return with_diffs(&calls.rows, &calls.rows, true, options, document);
    } else if calls.total == 0 {
        document.text(0, Tone::Strong, "No calls.");
    }
    for day in calls.rows.chunk_by(|a, b| options.date(a.time) == options.date(b.time)) {
        let date = day[0].time.map(|time| options.zone.local(time).format("%F %A").to_string());
        document.heading(date.as_deref().unwrap_or("No time in the log"));
        with_diffs(day, &calls.rows, false, options, document);
    }
    say_if_cut(calls, "newest", document);
}

pub fn draw_slowest(calls: &List<Call>, options: &RenderOptions, document: &mut Document) {
    if calls.total == 0 {
        document.text(0, Tone::Strong, "No call here has a duration.");
    }
    with_diffs(&calls.rows, &calls.rows, true, options, document);
    say_if_cut(calls, "slowest", document);
}
