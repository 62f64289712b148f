//! The life of a server as its client sees it: starts, calls, noise, standard error and deaths.

use std::time::Duration;

use super::{
    Inspect, Message, Side, is_timeout,
    requests::{Requests, Settled},
};
use crate::{
    formats::reader::{OPEN_LIMIT, Out},
    json::Json,
    model::{
        Call, Cause, Diagnostic, Fault, FaultKind, Location, Name, Needs, Outcome, Phase, Record,
        ServerEvent, Text, Time, kind,
    },
};

/// Stray lines this close together are one incident.
const BURST: Duration = Duration::from_secs(1);

/// Standard output and error are two pipes, so what comes through one can overtake the other.
const PIPE_LAG: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub time: Option<Time>,
    pub location: Location,
}

impl Out<'_> {
    pub fn at(&self, time: Option<Time>) -> Moment {
        Moment { time, location: self.location() }
    }
}

/// Whether a client's error is its JSON parser choking on the server's standard output.
pub fn is_json_complaint(error: &str) -> bool {
    [
        "is not valid JSON",
        "Unexpected end of JSON",
        " JSON at position ",
        "JSON Parse error",
        "invalid_union",
    ]
    .iter()
    .any(|wording| error.contains(wording))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Life {
    /// The log began in the middle of it.
    #[default]
    Unseen,
    Starting,
    Connected,
    /// By a fault or on purpose. Either way, what is logged next is an echo.
    Over,
}

#[derive(Default)]
pub struct Connection {
    pub server: Option<Name>,
    pub session: Option<Name>,
    /// What has been settled, for the owner to take.
    pub records: Vec<Record>,
    requests: Requests,
    life: Life,
    /// The fault that ended it, held back since standard error often arrives later.
    death: Option<Fault>,
    /// Why it may be about to die.
    suspicion: Option<(Text, Moment)>,
    /// The time of the last stray line, if nothing proper has come since.
    noise: Option<Option<Time>>,
    /// Standard error since the server last answered.
    stderr: LastLines,
    /// When it was last written to, if it came through a pipe.
    stderr_time: Option<Time>,
    /// Standard error that has not been reported yet.
    fresh: Option<(Box<Diagnostic>, LastLines)>,
    /// The call that ended last, since what it wrote may be read just after its answer.
    last_call: Option<(Name, Time)>,
}

impl Connection {
    pub fn new(server: Option<Name>, needs: Needs, inspect: Option<Inspect>) -> Self {
        let mut connection = Self { server, ..Self::default() };
        (connection.requests.needs, connection.requests.inspect) = (needs, inspect);
        connection
    }

    pub fn is_connected(&self) -> bool {
        self.life == Life::Connected
    }

    /// How many requests have had no answer yet.
    pub fn waiting(&self) -> usize {
        self.requests.len()
    }

    /// Hands what has been settled to a reader's output.
    pub fn drain_into(&mut self, out: &mut Out) {
        out.has_room(self.waiting());
        if !self.records.is_empty() {
            out.emit_all(&mut self.records);
        }
    }

    pub fn message(&mut self, from: Option<Side>, message: &Message, at: &Moment) {
        self.flush_stderr();
        self.noise = None;
        if message.method == b"initialize" {
            self.close_calls();
            if self.life != Life::Starting {
                self.start(at);
            }
        }
        match self.requests.read(from, message, at, self.waiting() < OPEN_LIMIT) {
            None => {}
            Some(Settled::Call(call)) => {
                if let Some(super::Reply::Result(result, _)) =
                    message.reply.filter(|_| self.life != Life::Connected)
                {
                    // The stateless revision has no handshake.
                    self.learn_name(result);
                    self.connect(at);
                }
                self.call(call);
            }
            Some(Settled::Handshake(result)) => {
                self.learn_name(result);
                self.connect(at);
            }
            Some(Settled::HandshakeRefused(error)) => self.die(error.unwrap_or_default(), at),
            Some(Settled::HandshakeAbandoned(Some(reason))) if is_timeout(&reason) => {
                self.die(reason, at)
            }
            Some(Settled::HandshakeAbandoned(_)) => {}
            Some(Settled::ToolsRefused(error)) => {
                self.fault(FaultKind::ToolUnavailable, error.unwrap_or_default(), at)
            }
            Some(Settled::Orphan(error)) => {
                self.fault(FaultKind::ProtocolError, error.unwrap_or_default(), at)
            }
        }
    }

    fn learn_name(&mut self, result: Json) {
        if self.server.is_none() {
            let [info, meta] = result.object().pick(["serverInfo", "_meta"]);
            self.server =
                info.or(meta.get("io.modelcontextprotocol/serverInfo")).get("name").text();
            for record in self.records.iter_mut().take_while(|_| self.server.is_some()) {
                match record {
                    Record::Call(call) => call.server.clone_from(&self.server),
                    Record::Fault(fault) => fault.server.clone_from(&self.server),
                    _ => {}
                }
            }
        }
    }

    #[inline(always)]
    pub fn call(&mut self, mut call: Call) {
        call.server = self.server.clone();
        if self.requests.needs.context_of(call.failed()) {
            call.session = self.session.clone();
        }
        let answered = matches!(call.outcome, Outcome::Ok | Outcome::Unknown)
            || call.has_kind(kind::TOOL_ERROR);
        if answered {
            self.forget_stderr(call.time);
        }
        self.last_call = call.detail().and_then(|detail| detail.id.clone()).zip(call.time);
        self.records.push(Record::Call(call));
    }

    /// The server has answered, so what it wrote before says nothing of a later death.
    #[inline]
    fn forget_stderr(&mut self, answered: Option<Time>) {
        if self
            .stderr_time
            .zip(answered)
            .is_none_or(|(written, then)| then.since(written) > PIPE_LAG)
        {
            self.stderr.0.clear();
        }
    }

    fn close_calls(&mut self) {
        self.requests.close().into_iter().for_each(|call| self.call(call));
    }

    fn announce(&mut self, phase: Phase, at: &Moment) {
        // A capture names its server only in the answer to the handshake.
        if self.server.is_some() {
            let (time, location) = (at.time, at.location.clone());
            self.records.push(Record::Server(ServerEvent {
                time,
                server: self.server.clone(),
                phase,
                location,
            }));
        }
    }

    pub fn start(&mut self, at: &Moment) {
        self.close();
        self.stderr.0.clear();
        self.life = Life::Starting;
        self.announce(Phase::Starting, at);
    }

    pub fn connect(&mut self, at: &Moment) {
        if self.life != Life::Connected {
            self.pause();
            // What a server prints while it starts well is a banner.
            self.forget_stderr(at.time);
            (self.life, self.suspicion) = (Life::Connected, None);
            self.announce(Phase::Connected, at);
        }
    }

    /// The client ends the connection on purpose.
    pub fn stop(&mut self, at: &Moment) {
        self.confirm_suspicion();
        if self.life != Life::Over {
            self.life = Life::Over;
            self.announce(Phase::Stopped, at);
        }
    }

    /// An error that is a failed start if no handshake follows it.
    pub fn suspect(&mut self, message: Text, at: &Moment) {
        if self.life == Life::Starting {
            self.suspicion.get_or_insert((message, at.clone()));
        }
    }

    fn confirm_suspicion(&mut self) {
        if let Some((message, at)) = self.suspicion.take() {
            self.die(message, &at);
        }
    }

    /// The client says that a start failed, whether or not the log showed it beginning.
    pub fn fail_to_start(&mut self, message: Text, at: &Moment) {
        if self.life != Life::Over || self.death.is_none() {
            self.life = Life::Starting;
        }
        self.die(message, at);
    }

    /// The server is gone. However often a client says so, it is one fault.
    pub fn die(&mut self, message: Text, at: &Moment) {
        let kind = match std::mem::replace(&mut self.life, Life::Over) {
            Life::Over => return,
            Life::Starting => FaultKind::FailedStart,
            Life::Unseen | Life::Connected => FaultKind::Disconnect,
        };
        self.suspicion = None;
        let cause = if message.contains("spawn ") && message.contains(" ENOENT") {
            Some(Cause::CommandNotFound)
        } else {
            (kind == FaultKind::FailedStart && is_timeout(&message))
                .then_some(Cause::HandshakeTimeout)
        };
        self.death =
            Some(Fault { cause, ..Fault::new(kind, at.time, message, at.location.clone()) });
    }

    pub fn fault(&mut self, kind: FaultKind, message: Text, at: &Moment) {
        let fault = Fault::new(kind, at.time, message, at.location.clone());
        self.records.push(Record::Fault(Box::new(Fault { server: self.server.clone(), ..fault })));
    }

    /// Something on standard output that is no message.
    pub fn noise(&mut self, message: Text, at: &Moment) {
        let goes_on = |last: Option<Time>| {
            last.zip(at.time).is_none_or(|(last, now)| now.since(last) <= BURST)
        };
        if !self.noise.replace(at.time).is_some_and(goes_on) {
            self.fault(FaultKind::StdoutPollution, message, at);
        }
    }

    /// A line that was read from its own pipe, and so may have overtaken an answer.
    pub fn piped_stderr(&mut self, line: &str, at: &Moment) {
        self.stderr_time = at.time;
        self.stderr(line, at);
    }

    pub fn stderr(&mut self, line: &str, at: &Moment) {
        self.stderr.push(line);
        let Some(time) = at.time.filter(|_| self.requests.needs.diagnostics) else { return };
        if self.fresh.as_ref().is_some_and(|(fresh, _)| time.since(fresh.time) > BURST) {
            self.flush_stderr();
        }
        if self.fresh.is_none() {
            let mut diagnostic =
                Diagnostic::new(time, self.server.clone(), Text::default(), at.location.clone());
            if self.session.is_some() {
                const MOST_LINKS: usize = 64;
                let open = self.requests.open_calls().filter_map(|call| call.detail()?.id.clone());
                diagnostic.calls = open.take(MOST_LINKS).collect();
                let just_ended =
                    self.last_call.clone().filter(|(_, end)| time.since(*end) <= PIPE_LAG);
                diagnostic
                    .calls
                    .extend(just_ended.filter(|_| diagnostic.calls.is_empty()).map(|(id, _)| id));
                diagnostic.session = self.session.clone();
            }
            self.fresh = Some((Box::new(diagnostic), LastLines::default()));
        }
        if let Some((_, lines)) = &mut self.fresh {
            lines.push(line);
        }
    }

    fn flush_stderr(&mut self) {
        if let Some((diagnostic, lines)) = self.fresh.take()
            && let Some(text) = lines.text()
        {
            self.records.push(Record::Diagnostic(Box::new(Diagnostic { text, ..*diagnostic })));
        }
    }

    /// Lets go of what was waiting for more standard error.
    pub fn pause(&mut self) {
        self.flush_stderr();
        if let Some(fault) = self.death.take() {
            // What failed to start had no calls. Any that are open belong to another copy of the server.
            if fault.kind == FaultKind::Disconnect {
                self.close_calls();
            }
            self.records.push(Record::Fault(Box::new(Fault {
                server: self.server.clone(),
                stderr: self.stderr.text(),
                ..fault
            })));
        }
    }

    pub fn close(&mut self) {
        self.confirm_suspicion();
        self.pause();
        self.close_calls();
    }
}

/// The end of a stretch of text. It is cut only between lines or words, so no secret is cut in two
/// and thereby hidden from the mask.
#[derive(Default)]
struct LastLines(String);

impl LastLines {
    const KEPT: usize = 8 << 10;

    fn push(&mut self, line: &str) {
        if line.len() > Self::KEPT {
            let words = &line[..line.floor_char_boundary(Self::KEPT)];
            self.0.extend([words.rsplit_once(' ').map_or("", |(whole, _)| whole), " …\n"]);
        } else {
            self.0.extend([line, "\n"]);
        }
        if self.0.len() > 4 * Self::KEPT {
            self.0.drain(..self.start());
        }
    }

    fn start(&self) -> usize {
        let excess = self.0.len().saturating_sub(Self::KEPT);
        memchr::memrchr(b'\n', &self.0.as_bytes()[..excess]).map_or(0, |at| at + 1)
    }

    fn text(&self) -> Option<Text> {
        Some(self.0[self.start()..].trim_matches('\n'))
            .filter(|text| !text.trim().is_empty())
            .map(Text::from)
    }
}
