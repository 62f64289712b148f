//! `tasks`.

use super::{Columns, clipped, incidents, plain, say_if_cut, suggest};
use crate::{
    analysis::tasks::{Agent, AgentState, Row, StateCounts, TaskState, Tasks},
    model::Time,
    output::{
        Tabular,
        columns::{Cell, Column, data, shown, table, text},
        document::{Document, Fit, Tone},
        words::{RenderOptions, brief, counted, number, number_if_any, quoted},
    },
};

fn name(row: &Row) -> &str {
    row.task.name.as_deref().or(row.task.id.as_deref()).unwrap_or_default()
}

/// The blocker in its own words, the last progress, or what the task waits on.
fn note(row: &Row, day: Option<Time>, options: &RenderOptions) -> String {
    let task = &row.task;
    let remark = task.blocker.as_ref().or(task
        .progress
        .as_ref()
        .filter(|it| task.state == TaskState::Held && it.time >= task.since));
    if let Some(remark) = remark {
        let opening = match (&task.blocker, remark.percent) {
            (Some(_), _) => remark.agent.as_deref().unwrap_or("blocked").into(),
            (None, Some(percent)) => format!("{percent}% at {}", options.moment(remark.time, day)),
            (None, None) => format!("progress at {}", options.moment(remark.time, day)),
        };
        return remark
            .text
            .as_ref()
            .map_or(opening.clone(), |text| format!("{opening}: {}", clipped(text, options)));
    }
    let names: Vec<_> = row.waits_on.iter().map(|name| format!("'{}'", brief(name, 60))).collect();
    match task.state {
        TaskState::Held if task.handouts > 0 => "no progress reported".into(),
        _ if names.is_empty() => String::new(),
        _ => clipped(&format!("waits on {}", names.join(", ")), options),
    }
}

impl Tabular for Tasks {
    type Row = Row;

    fn rows(&self) -> &[Row] {
        &self.list.rows
    }

    fn columns(&self) -> Vec<Column<Row>> {
        let day = self.as_of;
        let state = |row: &Row, _: &_| {
            let tone = match row.task.state {
                TaskState::Blocked => Tone::Bad,
                TaskState::Done => Tone::Faint,
                TaskState::Held | TaskState::Todo => Tone::Plain,
            };
            tone.of(<&str>::from(row.task.state))
        };
        let count = |name, title, rank, get: fn(&Row) -> u64| {
            data(name, move |row: &Row| get(row).into()).shown(
                title,
                Fit::OptionalNumber(rank),
                move |row, _| plain(number_if_any(get(row))),
            )
        };
        vec![
            data("id", |row: &Row| row.task.id.as_ref().into()).shown(
                "ID",
                Fit::Optional(1),
                |row, _| {
                    // People say and type a short id, but never a hash.
                    plain(
                        row.task
                            .id
                            .as_deref()
                            .filter(|id| id.len() <= 12 && row.task.name.is_some())
                            .unwrap_or_default(),
                    )
                },
            ),
            data("name", |row: &Row| row.task.name.as_ref().into()).shown(
                "TASK",
                Fit::Wraps,
                |row, _| Tone::Strong.of(brief(name(row), 80)),
            ),
            text("server", "SERVER", Fit::Optional(2), |row: &Row| Some(&row.server))
                .only_if_varied(),
            data("state", |row: &Row| Cell::word(row.task.state)).shown("STATE", Fit::Fixed, state),
            text("holder", "HOLDER", Fit::Wraps, |row: &Row| row.task.holder.as_deref()),
            data("since", |row: &Row| row.task.since.into()).shown(
                "SINCE",
                Fit::Fixed,
                move |row, options| plain(options.moment(row.task.since, day)),
            ),
            count("waiting", "BLOCKS", 5, |row| row.waiting),
            count("handouts", "HAND-OUTS", 3, |row| row.task.handouts),
            count("lost_leases", "LOST", 4, |row| row.task.lost_leases),
            data("waits_on", |row: &Row| Cell::list(&row.waits_on)),
            data("progress_percent", |row: &Row| {
                row.task.progress.as_ref().and_then(|it| it.percent).into()
            }),
            data("blocker_text", |row: &Row| {
                row.task.blocker.as_ref().and_then(|it| it.text.as_ref()).into()
            }),
            shown("LATEST", Fit::Below, move |row: &Row, options| plain(note(row, day, options))),
        ]
    }
}

impl Columns for Agent {
    fn columns() -> Vec<Column<Self>> {
        let state = |it: &Self, _: &_| {
            if it.state == AgentState::Failing { Tone::Bad } else { Tone::Plain }
                .of(<&str>::from(it.state))
        };
        vec![
            shown("AGENT", Fit::Wraps, |it: &Self, _| Tone::Strong.of(&it.name)),
            shown("SERVER", Fit::Optional(1), |it: &Self, _| plain(&it.server)).only_if_varied(),
            shown("STATE", Fit::Fixed, state),
            shown("SINCE", Fit::Fixed, |it: &Self, options| {
                plain(options.moment(it.since, it.last_seen))
            }),
            shown("LAST SEEN", Fit::Fixed, |it: &Self, options| {
                plain(options.second(it.last_seen))
            }),
            shown("WHAT", Fit::Below, |it: &Self, options| {
                plain(clipped(&it.detail.to_string(), options))
            }),
            shown("WHERE", Fit::Below, |it: &Self, _| {
                Tone::Faint.of(it.location.as_ref().map(ToString::to_string).unwrap_or_default())
            }),
        ]
    }
}

pub fn headline(tasks: &Tasks, options: &RenderOptions) -> String {
    let StateCounts { blocked, held, todo, done } = tasks.states;
    let states = [(blocked, "blocked"), (held, "held"), (todo, "to do"), (done, "done")];
    let states: Vec<_> = states
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{} {word}", number(*count)))
        .collect();
    let as_of = tasks.as_of.map(|_| format!(" as of {}", options.second(tasks.as_of)));
    format!(
        "{}{}: {}",
        counted(tasks.list.total, "task"),
        as_of.unwrap_or_default(),
        states.join(", ")
    )
}

pub fn draw(tasks: &Tasks, options: &RenderOptions, document: &mut Document) {
    let rows = &tasks.list.rows;
    if rows.is_empty() {
        document.text(
            0,
            Tone::Strong,
            "No tasks. Marcus's conversation log and backlog-mcp's operations show them.",
        );
    } else {
        document.text(0, Tone::Strong, headline(tasks, options));
    }
    document.gap();
    document.table(0, table(&tasks.columns(), rows, options));
    say_if_cut(&tasks.list, "first", document);
    for row in rows.iter().filter(|row| !row.history.is_empty()) {
        document.heading(format!("History of '{}'", brief(name(row), 80)));
        incidents::facts(&row.history, tasks.as_of, options, document);
    }
    document.gap();
    document.table(0, table(&Agent::columns(), &tasks.agents, options));
    if let Some(first) =
        rows.first().filter(|row| row.history.is_empty() && row.task.state < TaskState::Todo)
    {
        document.gap();
        let word =
            Some(name(first)).filter(|name| !name.starts_with('-')).or(first.task.id.as_deref());
        suggest(&format!("tasks {}", quoted(word.unwrap_or_default())), options, document);
    }
}
