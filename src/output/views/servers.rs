//! `servers`.

use super::{Columns, clipped, last_lines, plain, say_if_cut};
use crate::{
    analysis::{calls::List, servers::Server},
    model::{Cause, Fault, FaultKind, State},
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
            data("calls", |it: &Self| it.calls.into())
                .shown("CALLS", Fit::Number, |it, _| plain(number(it.calls))),
            data("failures", |it: &Self| it.failures.into()).shown(
                "FAILED",
                Fit::OptionalNumber(2),
                |it, _| plain(number_if_any(it.failures)),
            ),
            data("faults_kind", |it: &Self| {
                Cell::list(it.faults.iter().map(|it| Cell::word(it.kind)))
            })
            .shown("FAULTS", Fit::OptionalNumber(1), |it, _| {
                plain(number_if_any(it.faults.len() as u64))
            }),
            data("faults_time", |it: &Self| Cell::list(it.faults.iter().map(|it| it.time))),
            data("faults_message", |it: &Self| Cell::list(it.faults.iter().map(|it| &it.message))),
        ]
    }
}

pub fn state_words(server: &Server) -> &'static str {
    match server.state {
        State::Up | State::Stopped if server.calls == 0 => "never called",
        State::FailedStart => "failed to start",
        state => state.into(),
    }
}

/// What to try, for the faults whose remedy is well known.
pub fn advice(fault: &Fault) -> Option<&'static str> {
    Some(match (fault.cause, fault.kind) {
        (Some(Cause::CommandNotFound), _) => {
            "The command was not found. A client does not have your shell's PATH, so put the command's absolute path in \
             its configuration (`which COMMAND` prints it), and restart the client."
        }
        (Some(Cause::HandshakeTimeout), _) => {
            "The server did not answer the handshake in time. Run its command in a terminal to see what it waits for. \
             A first `npx` or `uvx` run may still be downloading, so install it beforehand."
        }
        (_, FaultKind::StdoutPollution) => {
            "Standard output must carry nothing but JSON-RPC. Send prints and logs to standard error: console.error \
             in JavaScript, print(..., file=sys.stderr) in Python."
        }
        _ => return None,
    })
}

pub fn draw(servers: &List<Server>, options: &RenderOptions, document: &mut Document) {
    if servers.total == 0 {
        document.text(0, Tone::Strong, "No servers.");
    }
    document.table(0, table(&Server::columns(), &servers.rows, options));
    say_if_cut(servers, "first", document);

    const MOST_FAULTS: usize = 5;
    for server in servers.rows.iter().filter(|server| !server.faults.is_empty()) {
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
        for (count, fault) in faults.rows {
            let repeats = if count > 1 {
                format!("{} times, this the latest", number(count))
            } else {
                String::new()
            };
            document.line(
                2,
                [
                    plain(options.second(fault.time)),
                    Tone::Bad.of(<&str>::from(fault.kind)),
                    plain(repeats),
                ],
            );
            document.text(4, Tone::Plain, clipped(&fault.message, options));
            fault
                .stderr
                .iter()
                .for_each(|stderr| document.verbatim(4, last_lines(stderr, options)));
            advice(fault)
                .into_iter()
                .for_each(|advice| document.text(4, Tone::Warning, format!("Try: {advice}")));
            document.text(4, Tone::Faint, &fault.location);
        }
    }
}
