//! `failures` and `activity`.

use serde_json::Value;

use super::{Columns, kind, message, name, plain, said, say_if_cut, server_column, suggest};
use crate::{
    analysis::{calls::List, correlate::was_told_to_wait},
    model::{Call, Edit, Outcome},
    output::{
        document::{Document, Fit, Span, Tone},
        words::{Look, brief, counted, millis},
    },
};

impl Columns for Call {
    const COLUMNS: &str = "time server tool outcome kind error duration_ms agent session resource argument_names attempts arguments location.path location.line";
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

fn argument_line(call: &Call, look: &Look) -> String {
    let most = if look.full { usize::MAX } else { 100 };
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

pub fn draw_failures(failures: &List<Call>, look: &Look, document: &mut Document) {
    let columns = [
        ("TIME", Fit::Fixed),
        ("SERVER", Fit::Wraps),
        ("TOOL", Fit::Wraps),
        ("AGENT", Fit::Wraps),
        ("KIND", Fit::Wraps),
        ("TRIES", Fit::Optional(1)),
        ("MESSAGE", Fit::Below),
        ("ARGUMENTS", Fit::Below),
        ("TROUBLESHOOTING", Fit::Below),
        ("WHERE", Fit::Below),
    ];
    let advice = |call: &'_ Call| call.detail().and_then(|detail| detail.troubleshooting.clone());
    let server = server_column(
        failures.rows.iter().map(Call::server_name).chain(look.streaming.then_some("")),
    );
    let rows = failures.rows.iter().map(|call| {
        [
            plain(look.second(call.time)),
            server(call.server_name()),
            Tone::Strong.of(call.tool_name()),
            name(&call.agent),
            kind(call),
            plain(attempts(call)),
            message(call, look),
            plain(argument_line(call, look)),
            plain(
                advice(call)
                    .filter(|_| look.full)
                    .map(|advice| brief(&advice, usize::MAX))
                    .unwrap_or_default(),
            ),
            Tone::Faint.of(&call.location),
        ]
    });
    document.table(0, columns, rows);
    if look.streaming {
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
    if !look.full && failures.rows.iter().any(|call| advice(call).is_some()) {
        document.text(0, Tone::Faint, "--full adds the server's own troubleshooting steps.");
    }
    if failures.rows.iter().any(was_told_to_wait) {
        suggest("correlate --tool request_next_task", look, document);
    }
}

/// What a call did, such as `completed TASK-0001` or `get_task_context T3`.
pub fn deed(call: &Call) -> String {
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

fn activity_table(calls: &[Call], all: &[Call], dated: bool, look: &Look, document: &mut Document) {
    let columns = [
        ("", Fit::Fixed),
        ("", Fit::Wraps),
        ("", Fit::Wraps),
        ("", Fit::Wraps),
        ("", Fit::Number),
        ("", Fit::Fixed),
        ("", Fit::Below),
        ("", Fit::Below),
    ];
    let server = server_column(all.iter().map(Call::server_name));
    let rows = calls.iter().map(|call| {
        [
            Tone::Faint.of(if dated { look.second(call.time) } else { look.clock(call.time) }),
            server(call.server_name()),
            plain(actor(call)),
            plain(deed(call)),
            plain(call.duration.map(|took| millis(took.get())).unwrap_or_default()),
            outcome(call),
            plain(said(
                call.error
                    .as_deref()
                    .or(call.kind.as_deref().filter(|_| call.failed()))
                    .unwrap_or_default(),
                look,
            )),
            plain(argument_line(call, look)),
        ]
    });
    document.table(2 * usize::from(!dated), columns, rows);
}

fn edit_of(call: &Call) -> Option<&Edit> {
    call.detail()?.edit.as_ref()
}

fn with_diffs(calls: &[Call], all: &[Call], dated: bool, look: &Look, document: &mut Document) {
    for calls in calls.split_inclusive(|call| edit_of(call).is_some()) {
        activity_table(calls, all, dated, look, document);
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

pub fn draw_activity(calls: &List<Call>, look: &Look, document: &mut Document) {
    if look.streaming {
        return with_diffs(&calls.rows, &calls.rows, true, look, document);
    } else if calls.total == 0 {
        document.text(0, Tone::Strong, "No calls.");
    }
    for day in calls.rows.chunk_by(|a, b| look.date(a.time) == look.date(b.time)) {
        let date = day[0].time.map(|time| look.zone.local(time).format("%F %A").to_string());
        document.heading(date.as_deref().unwrap_or("No time in the log"));
        with_diffs(day, &calls.rows, false, look, document);
    }
    say_if_cut(calls, "newest", document);
}

pub fn draw_slowest(calls: &List<Call>, look: &Look, document: &mut Document) {
    if calls.total == 0 {
        document.text(0, Tone::Strong, "No call here has a duration.");
    }
    with_diffs(&calls.rows, &calls.rows, true, look, document);
    say_if_cut(calls, "slowest", document);
}
