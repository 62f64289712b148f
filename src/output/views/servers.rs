//! `servers`.

use super::{Columns, advice::advice, clipped, plain, say_if_cut, stderr};
use crate::{
    analysis::{
        calls::List,
        servers::{FaultRow, Server, Waiting},
    },
    model::{State, UNKNOWN, lasting},
    output::{
        columns::{Cell, Column, data, table, text},
        document::{Document, Fit, Tone},
        words::{RenderOptions, number, number_if_any},
    },
};

impl Columns for Server {
    fn columns() -> Vec<Column<Self>> {
        let state = |it: &Self, _: &_| {
            if it.state.is_broken() { Tone::Bad } else { Tone::Plain }.of(state_words(it))
        };
        vec![
            text("server", "SERVER", Fit::Wraps, |it: &Self| Some(&it.server)),
            text("client", "CLIENT", Fit::Fixed, |it: &Self| it.client.as_deref()),
            data("state", |it: &Self| Cell::word(it.state)).shown("STATE", Fit::Fixed, state),
            data("last_seen", |it: &Self| it.last_seen.into()).shown(
                "LAST SEEN",
                Fit::Fixed,
                |it, options| plain(options.minute(it.last_seen)),
            ),
            data("calls", |it: &Self| it.calls.into()).shown("CALLS", Fit::Number, |it, _| {
                plain(if it.shows_calls || it.state.is_broken() {
                    number(it.calls)
                } else {
                    "-".into()
                })
            }),
            data("failures", |it: &Self| it.failures.into()).shown(
                "FAILED",
                Fit::OptionalNumber(2),
                |it, _| plain(number_if_any(it.failures)),
            ),
            data("faults_kind", |it: &Self| {
                Cell::list(it.faults.iter().map(|it| Cell::word(it.fault.kind)))
            })
            .shown("FAULTS", Fit::OptionalNumber(1), |it, _| {
                plain(number_if_any(it.faults.len() as u64))
            }),
            data("faults_time", |it: &Self| Cell::list(it.faults.iter().map(|it| it.fault.time))),
            data("faults_message", |it: &Self| {
                Cell::list(it.faults.iter().map(|it| &it.fault.message))
            }),
            data("faults_reason", |it: &Self| Cell::list(it.faults.iter().map(|it| &it.reason))),
        ]
    }
}

pub fn state_words(server: &Server) -> &'static str {
    match server.state {
        State::Up | State::Stopped if server.calls == 0 && server.shows_calls => "never called",
        State::FailedStart => "failed to start",
        state => state.into(),
    }
}

/// What is known of a fault beside its reason, a sentence each.
pub fn facts(row: &FaultRow) -> Vec<String> {
    let frame = row.frame.as_deref().map(|frame| format!("At: {frame}"));
    let tools: Vec<_> = row
        .open_calls
        .iter()
        .map(|tool| if tool == UNKNOWN { "a tool that the log does not name" } else { tool })
        .collect();
    let open =
        (!tools.is_empty()).then(|| format!("It died during a call to {}.", tools.join(", ")));
    let command = row.fault.launch.command.as_deref().map(|it| format!("Started as: {it}"));
    [frame, open, command].into_iter().flatten().collect()
}

pub fn recovery_words(server: &Server) -> Option<&'static str> {
    server.has_recovered().then_some("It has started since.")
}

pub fn waiting_words(waiting: &Waiting) -> String {
    match waiting.waited.filter(|waited| waited.0.as_secs() > 0) {
        Some(waited) => format!("No handshake after {}, when its log ends.", lasting(waited.0)),
        None => "Its log ends before the handshake.".into(),
    }
}

fn draw_fault(count: u64, row: &FaultRow, options: &RenderOptions, document: &mut Document) {
    let fault = &row.fault;
    let repeats = (count > 1).then(|| plain(format!("{} times, this the latest", number(count))));
    let heading = [plain(options.second(fault.time)), Tone::Bad.of(<&str>::from(fault.kind))];
    document.line(2, heading.into_iter().chain(repeats));
    if let Some(error) = row.error.as_ref().filter(|error| !fault.message.contains(&***error)) {
        document.text(4, Tone::Strong, clipped(error, options));
    }
    document.text(4, Tone::Plain, clipped(&fault.message, options));
    facts(row).iter().for_each(|fact| document.text(4, Tone::Plain, clipped(fact, options)));
    if let Some(text) = fault.stderr.as_ref().filter(|text| Some(*text) != row.error.as_ref()) {
        stderr::draw(text, 4, options, document);
    }
    if let Some(advice) = advice(row) {
        document.text(4, Tone::Warning, format!("Try: {advice}"));
    }
    document.text(4, Tone::Faint, &fault.location);
}

fn draw_waiting(waiting: &Waiting, options: &RenderOptions, document: &mut Document) {
    document.line(2, [plain(options.second(waiting.since)), Tone::Warning.of("starting")]);
    waiting.error.iter().for_each(|error| document.text(4, Tone::Strong, clipped(error, options)));
    document.text(4, Tone::Plain, waiting_words(waiting));
    if let Some(text) = waiting.stderr.as_ref().filter(|_| waiting.stderr != waiting.error) {
        stderr::draw(text, 4, options, document);
    }
    document.text(4, Tone::Faint, &waiting.location);
}

pub fn draw(servers: &List<Server>, options: &RenderOptions, document: &mut Document) {
    if servers.total == 0 {
        document.text(0, Tone::Strong, "No servers.");
    }
    document.table(0, table(&Server::columns(), &servers.rows, options));
    say_if_cut(servers, "first", document);

    const MOST_FAULTS: usize = 5;
    for server in servers.rows.iter().filter(|server| server.has_trouble()) {
        document.heading(&server.server);
        let faults =
            List::newest(server.distinct_faults(), Some(MOST_FAULTS).filter(|_| !options.full));
        if faults.total > faults.rows.len() as u64 {
            document.text(
                2,
                Tone::Faint,
                format!("… {} earlier ones (--full)", faults.total - faults.rows.len() as u64),
            );
        }
        faults.rows.iter().for_each(|(count, row)| draw_fault(*count, row, options, document));
        server.waiting.iter().for_each(|waiting| draw_waiting(waiting, options, document));
        recovery_words(server).iter().for_each(|words| document.text(2, Tone::Good, words));
    }
}
