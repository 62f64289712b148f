//! `servers`.

use super::{Columns, last_lines, name, plain, said, say_if_cut};
use crate::{
    analysis::{
        calls::List,
        servers::{Server, State},
    },
    model::{Cause, Fault, FaultKind},
    output::{
        document::{Document, Fit, Tone},
        words::{Look, number, number_if_any},
    },
};

impl Columns for Server {
    const COLUMNS: &str =
        "server client state last_seen calls failures faults.kind faults.time faults.message";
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

pub fn draw(servers: &List<Server>, look: &Look, document: &mut Document) {
    if servers.total == 0 {
        document.text(0, Tone::Strong, "No servers.");
    }
    let columns = [
        ("SERVER", Fit::Wraps),
        ("CLIENT", Fit::Fixed),
        ("STATE", Fit::Fixed),
        ("LAST SEEN", Fit::Fixed),
        ("CALLS", Fit::Number),
        ("FAILED", Fit::OptionalNumber(2)),
        ("FAULTS", Fit::OptionalNumber(1)),
    ];
    let rows = servers.rows.iter().map(|server| {
        let tone = if server.state >= State::Disconnected { Tone::Bad } else { Tone::Plain };
        let (failures, faults) =
            (number_if_any(server.failures), number_if_any(server.faults.len() as u64));
        let state = tone.of(state_words(server));
        [
            plain(&server.server),
            name(&server.client),
            state,
            plain(look.minute(server.last_seen)),
            plain(number(server.calls)),
            plain(failures),
            plain(faults),
        ]
    });
    document.table(0, columns, rows);
    say_if_cut(servers, "first", document);

    const MOST_FAULTS: usize = 5;
    for server in servers.rows.iter().filter(|server| !server.faults.is_empty()) {
        document.heading(&server.server);
        let faults =
            List::newest(server.distinct_faults(), Some(MOST_FAULTS).filter(|_| !look.full));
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
                    plain(look.second(fault.time)),
                    Tone::Bad.of(<&str>::from(fault.kind)),
                    plain(repeats),
                ],
            );
            document.text(4, Tone::Plain, said(&fault.message, look));
            fault.stderr.iter().for_each(|stderr| document.verbatim(4, last_lines(stderr, look)));
            advice(fault)
                .into_iter()
                .for_each(|advice| document.text(4, Tone::Warning, format!("Try: {advice}")));
            document.text(4, Tone::Faint, &fault.location);
        }
    }
}
