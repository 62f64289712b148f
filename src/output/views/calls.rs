//! `failures` and `activity`.

use serde_json::Value;

use super::{
    Columns, clipped, failure_count, kind, location_columns, message, name, plain, say_if_cut,
    say_if_folds_cut, server_column, suggest, summary::template, tally_failures, unlogged_words,
};
use crate::{
    analysis::{
        calls::{CallList, Restart},
        correlate::was_told_to_wait,
        errors::ErrorGroup,
    },
    model::{Call, Edit, Outcome, State, Time, UNKNOWN},
    output::{
        columns::{Cell, Column, data, shown, table},
        document::{Document, Fit, Span, Tone},
        words::{RenderOptions, brief, millis, number},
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

/// The columns of a failure, for an entry that stands for its repeats too.
fn folded_columns() -> Vec<Column<ErrorGroup>> {
    let repeats = |group: &ErrorGroup, options: &RenderOptions| {
        let first = options.moment(group.period.first, group.period.last);
        let since = if first.is_empty() { first } else { format!(" since {first}") };
        plain(if group.count > 1 {
            format!("×{}{since}", number(group.count))
        } else {
            String::new()
        })
    };
    let agents = |group: &ErrorGroup, _: &RenderOptions| {
        let named = group.agents.iter().take(ErrorGroup::MOST_AGENTS - 1).map(|it| it.as_str());
        let more = (group.agents.len() == ErrorGroup::MOST_AGENTS).then_some("…");
        plain(named.chain(more).collect::<Vec<_>>().join(", "))
    };
    let replace = |column: Column<Call>| match column.title() {
        "TIME" => vec![
            shown("TIME", Fit::Fixed, |it: &ErrorGroup, options| {
                plain(options.second(it.period.last))
            }),
            shown("REPEATS", Fit::Wraps, repeats),
        ],
        "AGENT" => vec![shown("AGENT", Fit::Wraps, agents)],
        "MESSAGE" => vec![shown("MESSAGE", Fit::Below, template)],
        _ => vec![column.within(|group: &ErrorGroup| &group.example)],
    };
    Call::columns().into_iter().flat_map(replace).collect()
}

pub fn draw_failures(all: &CallList<Call>, options: &RenderOptions, document: &mut Document) {
    let advice = |call: &'_ Call| call.detail().and_then(|detail| detail.troubleshooting.clone());
    let failures = &all.list;
    if let Some(groups) = &all.folded {
        document.table(0, table(&folded_columns(), groups, options));
        say_if_folds_cut(groups.iter().map(|group| group.count).sum(), failures.total, document);
    } else {
        document.table(0, table(&Call::columns(), &failures.rows, options));
        say_if_cut(failures, "newest", document);
    }
    if options.streaming {
        return;
    }
    tally_failures(failure_count(failures.total), all.unseen, options, document);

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
    let name = call
        .detail()
        .and_then(|detail| detail.task_name.as_deref())
        .map(|name| format!("'{}'", brief(name, 60)));
    // People say and type a short id such as TASK-0174, but never a hash.
    let id = call.resource.as_deref().filter(|id| name.is_none() || id.len() <= 12);
    let words: Vec<_> = [Some(verb), id, name.as_deref()].into_iter().flatten().collect();
    words.join(" ") + &fields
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
            Tone::Faint.of(if call.failed() && !call.is_harmless() {
                call.location.to_string()
            } else {
                String::new()
            }),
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

fn restart(restart: &Restart, options: &RenderOptions, document: &mut Document) {
    let (tone, words) = match restart.state {
        State::FailedStart => (Tone::Bad, "failed to start"),
        State::Disconnected => (Tone::Bad, "died"),
        State::Stopped => (Tone::Strong, "stopped"),
        _ => (Tone::Strong, "started"),
    };
    let (indent, time) = if options.streaming {
        (0, options.second(restart.time))
    } else {
        (2, options.clock(restart.time))
    };
    let server = restart.server.as_deref().unwrap_or(UNKNOWN);
    document.line(indent, [Tone::Faint.of(time), tone.of(format!("── {server} {words} ──"))]);
}

pub fn draw_activity(all: &CallList<Call>, options: &RenderOptions, document: &mut Document) {
    let (calls, mut rest) = (&all.list, &all.list.rows[..]);
    if calls.total == 0 && !options.streaming {
        document.text(0, Tone::Strong, "No calls.");
    }
    let mut day = None;
    let mut enter_day = |time: Option<Time>, document: &mut Document| {
        let date = time.map(|time| options.zone.local(time).format("%F %A").to_string());
        if !options.streaming && day.replace(date.clone()) != Some(date.clone()) {
            document.heading(date.as_deref().unwrap_or("No time in the log"));
        }
    };
    for next in all.restarts.iter().filter(|it| it.time.is_some()).map(Some).chain([None]) {
        let before;
        (before, rest) =
            rest.split_at(rest.partition_point(|call| next.is_none_or(|it| call.time <= it.time)));
        for run in before.chunk_by(|a, b| options.date(a.time) == options.date(b.time)) {
            enter_day(run[0].time, document);
            with_diffs(run, &calls.rows, options.streaming, options, document);
        }
        if let Some(next) = next {
            enter_day(next.time, document);
            restart(next, options, document);
        }
    }
    say_if_cut(calls, "newest", document);
    if let Some(words) = unlogged_words(all.unseen.unlogged) {
        document.gap();
        document.text(0, Tone::Warning, words + ".");
    }
}

pub fn draw_slowest(calls: &CallList<Call>, options: &RenderOptions, document: &mut Document) {
    let calls = &calls.list;
    if calls.total == 0 {
        document.text(0, Tone::Strong, "No call here has a duration.");
    }
    with_diffs(&calls.rows, &calls.rows, true, options, document);
    say_if_cut(calls, "slowest", document);
}
