//! One connection to a server: its messages, turned into calls and steps in the server's life.

use super::{
    Inspect, Message, Reply, Side,
    requests::{Requests, Settled},
};
use crate::{
    formats::{
        lifecycle::{Lifecycle, Moment, is_timeout},
        reader::{OPEN_LIMIT, Out},
        stderr::PIPE_LAG,
    },
    json::Json,
    model::{Call, Cause, Diagnostic, FaultKind, Name, Needs, Outcome, Record, State, Text, Time},
};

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

/// Start it, and pause or close it, through its own methods, which also settle the open requests.
#[derive(Default)]
pub struct Connection {
    pub life: Lifecycle,
    pub session: Option<Name>,
    requests: Requests,
    /// The call that ended last, since what it wrote may be read just after its answer.
    last_call: Option<(Name, Time)>,
}

impl Connection {
    pub fn new(server: Option<Name>, needs: Needs, inspect: Option<Inspect>) -> Self {
        let mut connection = Self { life: Lifecycle::new(server), ..Self::default() };
        (connection.requests.needs, connection.requests.inspect) = (needs, inspect);
        connection
    }

    pub fn is_connected(&self) -> bool {
        self.life.state() == State::Up
    }

    /// How many requests have had no answer yet.
    pub fn waiting(&self) -> usize {
        self.requests.len()
    }

    pub fn open_calls(&self) -> impl Iterator<Item = &Call> {
        self.requests.open_calls()
    }

    /// Hands what has been settled to a reader's output.
    pub fn drain_into(&mut self, out: &mut Out) {
        out.has_room(self.waiting());
        self.life.drain_into(out);
    }

    pub fn message(&mut self, from: Option<Side>, message: &Message, at: &Moment) {
        if message.method == b"notifications/message" {
            return self.log_message(message.params, at);
        }
        self.life.saw_message();
        if message.method == b"initialize" && self.life.state() != State::Starting {
            self.start(at);
        }
        match self.requests.read(from, message, at, self.waiting() < OPEN_LIMIT) {
            None => {}
            Some(Settled::Call(call)) => {
                // The stateless revision has no handshake.
                if let Some(Reply::Result(result, _)) =
                    message.reply.filter(|_| self.life.state() <= State::Starting)
                {
                    self.learn_name(result);
                    self.life.connect(at);
                }
                self.call(call);
            }
            Some(Settled::Handshake(result)) => {
                self.learn_name(result);
                self.life.connect(at);
            }
            Some(Settled::HandshakeRefused(error)) => {
                self.life.refuse(error.unwrap_or_default(), at)
            }
            Some(Settled::HandshakeAbandoned(Some(reason))) if is_timeout(&reason) => {
                self.life.die(reason, at)
            }
            Some(Settled::HandshakeAbandoned(_)) => {}
            Some(Settled::ToolsRefused(error)) => {
                self.life.fault(FaultKind::ToolUnavailable, error.unwrap_or_default(), at)
            }
            Some(Settled::Orphan(error)) => {
                self.life.fault(FaultKind::ProtocolError, error.unwrap_or_default(), at)
            }
        }
    }

    /// A server may send the cause of a failure as a log message, and only a bland error after it.
    fn log_message(&mut self, params: Json, at: &Moment) {
        let [level, data] = params.object().pick(["level", "data"]);
        if !matches!(level.keyword(), b"debug" | b"info" | b"notice")
            && let Some(text) = data.get("message").or(data.get("msg")).or(data).text::<Text>()
        {
            text.lines().for_each(|line| self.stderr(line, at));
        }
    }

    fn learn_name(&mut self, result: Json) {
        let Lifecycle { server, records, .. } = &mut self.life;
        if server.is_none() {
            let [info, meta] = result.object().pick(["serverInfo", "_meta"]);
            *server = info.or(meta.get("io.modelcontextprotocol/serverInfo")).get("name").text();
            for record in records.iter_mut().take_while(|_| server.is_some()) {
                match record {
                    Record::Call(call) => call.server.clone_from(server),
                    Record::Fault(fault) => fault.server.clone_from(server),
                    _ => {}
                }
            }
        }
    }

    #[inline(always)]
    fn call(&mut self, mut call: Call) {
        if self.requests.needs.context_of(call.failed()) {
            call.session = self.session.clone();
        }
        self.last_call = call.detail().and_then(|detail| detail.id.clone()).zip(call.time);
        self.life.call(call);
    }

    /// Ids start again with the next connection, so whatever is open ends here.
    fn close_calls(&mut self) {
        for mut call in self.requests.close() {
            if call.outcome == Outcome::Unanswered {
                self.life.cut_short(&mut call);
            }
            self.call(call);
        }
    }

    pub fn start(&mut self, at: &Moment) {
        self.close_calls();
        self.life.start(at);
    }

    /// The server's process has ended without being asked to.
    pub fn exit(&mut self, message: Text, at: &Moment) {
        self.life.die(message, at);
        if let Some(death) = self.life.death().filter(|death| death.kind == FaultKind::FailedStart)
            && self.requests.is_probing()
        {
            death.cause = death.cause.or(Some(Cause::EndedOnProbe));
        }
    }

    /// A line that was read from its own pipe, and so may have overtaken an answer.
    pub fn piped_stderr(&mut self, line: &str, at: &Moment) {
        self.life.stderr.piped_at = at.time;
        self.stderr(line, at);
    }

    pub fn stderr(&mut self, line: &str, at: &Moment) {
        let Self { life, session, requests, last_call } = self;
        let link_to_calls = |diagnostic: &mut Diagnostic| {
            if session.is_some() {
                let open = requests.open_calls().filter_map(|call| call.detail()?.id.clone());
                diagnostic.calls = open.collect();
                let just_ended =
                    last_call.clone().filter(|(_, end)| diagnostic.time.since(*end) <= PIPE_LAG);
                diagnostic
                    .calls
                    .extend(just_ended.filter(|_| diagnostic.calls.is_empty()).map(|(id, _)| id));
                diagnostic.session = session.clone();
            }
        };
        life.wrote(line, at, requests.needs.diagnostics.then_some(&link_to_calls));
    }

    pub fn pause(&mut self) {
        // What failed to start had no calls. Any that are open belong to another copy of the server.
        if self.life.is_ending() {
            self.close_calls();
        }
        self.life.pause();
    }

    pub fn close(&mut self) {
        self.close_calls();
        self.life.close();
    }
}
