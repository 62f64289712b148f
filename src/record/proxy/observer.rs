//! Turns HTTP exchanges into records.

use std::time::Duration;

use bstr::ByteSlice;
use hyper::StatusCode;

use super::events::{Ending, Event, Part};
use crate::{
    formats::{
        lifecycle::{Lifecycle, Moment},
        reader::OPEN_LIMIT,
        rpc::{Message, Reply, Requests, Settled, Side},
    },
    input::LINE_LIMIT,
    json::Json,
    model::{Call, FaultKind, Map, Name, Outcome, Record, State, Text, Time, kind},
    record::logger::{Observe, needs, run_name, says_it_failed},
};

/// Within a session a client that gives up also says so, in a request of its own that may come later.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Exchange {
    session: Option<u64>,
    ends_session: bool,
    /// The ids of its requests, as the session knows them.
    ids: Vec<String>,
    is_handshake: bool,
    status: Option<StatusCode>,
    is_stream: bool,
    /// The body so far, or in a stream the line so far.
    pending: Vec<u8>,
    /// The data of the stream's current event.
    data: Vec<u8>,
    is_cut: bool,
    /// An error that named no request, such as "Session not found".
    complaint: Option<Text>,
}

struct Session {
    name: Option<Name>,
    requests: Requests,
}

pub struct Observer {
    life: Lifecycle,
    run: Name,
    values: bool,
    /// Those with open requests. Clients that have no session share `None`.
    sessions: Map<Option<u64>, Session>,
    exchanges: Map<u64, Exchange>,
    /// Exchanges that their clients left, and when.
    left: Vec<(Exchange, Option<Time>)>,
}

impl Observe for Observer {
    type Event = Event;

    fn observe(&mut self, event: Event, at: &Moment) -> bool {
        match event {
            Event::Part(number, part) => self.part(number, part, at),
            Event::Closing => {
                let sessions: Vec<_> = self.sessions.keys().copied().collect();
                sessions.into_iter().for_each(|session| self.end_session(session, at));
                self.life.pause();
                return true;
            }
        }
        false
    }

    fn pause(&mut self, at: &Moment) {
        let is_due = |(_, when): &mut (_, Option<Time>)| when.map(|when| when + GRACE) <= at.time;
        for (exchange, time) in self.left.extract_if(.., is_due).collect::<Vec<_>>() {
            self.end_calls(&exchange, &Moment { time, ..at.clone() }, |_| {});
        }
    }

    fn take_records(&mut self) -> Vec<Record> {
        self.life.pause();
        self.sessions.retain(|_, session| !session.requests.is_empty());
        std::mem::take(&mut self.life.records)
    }

    fn open_calls(&self) -> impl Iterator<Item = (&Call, &Option<Name>, &Option<Name>)> {
        self.sessions
            .values()
            .flat_map(|it| it.requests.open_calls().map(|call| (call, &self.life.server, &it.name)))
    }
}

impl Observer {
    pub fn new(name: Option<Name>, values: bool) -> Self {
        let (sessions, exchanges, left) = Default::default();
        let mut life = Lifecycle::new(name);
        life.launch.http = true;
        Self { life, run: run_name(), values, sessions, exchanges, left }
    }

    fn session(&mut self, key: Option<u64>) -> &mut Session {
        self.sessions.entry(key).or_insert_with(|| {
            let mut requests = Requests::default();
            requests.needs = needs(self.values);
            requests.inspect = Some(says_it_failed);
            Session {
                name: Some(
                    key.map_or_else(|| self.run.clone(), |key| format!("{key:016x}").into()),
                ),
                requests,
            }
        })
    }

    fn part(&mut self, number: u64, part: Part, at: &Moment) {
        let mut exchange = self.exchanges.remove(&number).unwrap_or_default();
        match part {
            Part::Request { session, ends_session, body } => {
                (exchange.session, exchange.ends_session) = (session, ends_session);
                self.messages(Side::Client, &body, number, &mut exchange, at);
            }
            Part::Head { status, is_stream } => {
                (exchange.status, exchange.is_stream) = (Some(status), is_stream);
                // A gateway in front of the server answers with 5xx while that is down.
                if !status.is_server_error() {
                    self.life.connect(at);
                }
            }
            Part::Chunk(bytes) if exchange.is_stream => {
                self.stream(&bytes, number, &mut exchange, at)
            }
            Part::Chunk(bytes) if exchange.pending.len() < LINE_LIMIT => {
                exchange.pending.extend(bytes)
            }
            Part::Chunk(_) | Part::Gap => exchange.is_cut = true,
            Part::End(ending) => return self.end(ending, number, exchange, at),
        }
        self.exchanges.insert(number, exchange);
    }

    /// Server-sent events: `data:` lines, up to a blank one.
    fn stream(&mut self, bytes: &[u8], number: u64, exchange: &mut Exchange, at: &Moment) {
        for piece in bytes.lines_with_terminator() {
            let has_room = exchange.pending.len() + exchange.data.len() < LINE_LIMIT;
            exchange.is_cut |= !has_room;
            exchange.pending.extend(if has_room { piece } else { b"" });
            if !piece.ends_with(b"\n") {
                continue;
            }
            let line = std::mem::take(&mut exchange.pending);
            if let Some(data) = line.strip_prefix(b"data:") {
                exchange.data.extend(data);
            } else if line.trim_ascii().is_empty() {
                let data = std::mem::take(&mut exchange.data);
                self.messages(Side::Server, &data, number, exchange, at);
            }
        }
    }

    fn messages(
        &mut self,
        from: Side,
        body: &[u8],
        number: u64,
        exchange: &mut Exchange,
        at: &Moment,
    ) {
        for message in Message::all(body.trim_ascii()).into_iter().flatten() {
            // Clients without a session all count their ids from the same start.
            let id = match exchange.session {
                None if message.id.is_set() => {
                    format!("\"{number}-{}\"", message.id.raw().to_str_lossy().trim_matches('"'))
                }
                _ => message.id.raw().to_str_lossy().into(),
            };
            let is_request = from == Side::Client && message.id.is_set() && message.reply.is_none();
            exchange.is_handshake |= message.method == b"initialize";
            let session = self.session(exchange.session);
            let message = Message {
                id: if id.is_empty() { message.id } else { Json::new(id.as_bytes()) },
                ..message
            };
            match session.requests.read(
                Some(from),
                &message,
                at,
                session.requests.len() < OPEN_LIMIT,
            ) {
                Some(Settled::Call(call)) => {
                    let session = session.name.clone();
                    self.life.call(Call { session, ..call });
                }
                Some(Settled::HandshakeRefused(error)) if exchange.is_handshake => {
                    self.life.fault(FaultKind::ProtocolError, error.unwrap_or_default(), at);
                }
                Some(Settled::ToolsRefused(error)) => {
                    self.life.fault(FaultKind::ToolUnavailable, error.unwrap_or_default(), at)
                }
                _ => {}
            }
            if let Some(Reply::Error { message, .. }) = message.reply {
                exchange.complaint = message.text();
            }
            exchange.ids.extend(is_request.then_some(id));
        }
    }

    fn end(&mut self, ending: Ending, number: u64, mut exchange: Exchange, at: &Moment) {
        if !exchange.is_stream {
            let body = std::mem::take(&mut exchange.pending);
            self.messages(Side::Server, &body, number, &mut exchange, at);
        }
        let refusal = exchange.status.filter(|status| status.as_u16() >= 400).map(|status| {
            let complaint = exchange.complaint.as_deref().map(|words| format!(": {words}"));
            Text::from(format!("HTTP {status}{}", complaint.unwrap_or_default()))
        });
        match (ending, refusal) {
            (Ending::Lost(why), _) => {
                let cut = self.end_calls(&exchange, at, |call| {
                    call.fail(kind::DISCONNECT, Some(why.as_str().into()))
                });
                // An idle stream also breaks when a server is stopped on purpose, or a gateway tires of it.
                let is_idle = exchange.status.is_some() && cut == 0;
                match self.life.state() {
                    _ if is_idle => {}
                    State::Unknown => self.life.fail_to_start(why.as_str().into(), at),
                    _ => self.life.die(why.as_str().into(), at),
                }
            }
            (_, Some(refusal)) => {
                if exchange.is_handshake
                    && exchange.status.is_some_and(|status| status.is_server_error())
                {
                    self.life.fault(FaultKind::ProtocolError, refusal.clone(), at);
                }
                self.end_calls(&exchange, at, |call| {
                    call.fail(kind::HTTP_ERROR, Some(refusal.clone()))
                });
            }
            // The client sends it again, to the new address.
            _ if exchange.status.is_some_and(|status| status.is_redirection()) => {
                drop(self.abandon(&exchange))
            }
            _ if exchange.ends_session && exchange.session.is_some() => {
                self.end_session(exchange.session, at)
            }
            // Without a session, closing the stream is how a client cancels.
            (Ending::ClientLeft, _) if exchange.session.is_none() => {
                self.end_calls(&exchange, at, |call| call.outcome = Outcome::Cancelled);
            }
            (Ending::ClientLeft, _) if self.sessions.contains_key(&exchange.session) => {
                self.left.push((exchange, at.time))
            }
            // A server may end a stream early, and answer on the one with which the client resumes it.
            _ if exchange.is_stream && exchange.session.is_some() && !exchange.is_cut => {}
            _ => {
                self.end_calls(&exchange, at, |call| call.outcome = Outcome::Unknown);
            }
        }
        self.pause(at);
    }

    /// The calls of an exchange that are still open, which are waited for no longer.
    fn abandon(&mut self, exchange: &Exchange) -> Vec<Call> {
        let Session { name, requests } = self.session(exchange.session);
        let calls = exchange.ids.iter().filter_map(|id| requests.abandon(Json::new(id.as_bytes())));
        calls.map(|call| Call { session: name.clone(), ..call }).collect()
    }

    /// Gives how many were still open.
    fn end_calls(&mut self, exchange: &Exchange, at: &Moment, judge: impl Fn(&mut Call)) -> usize {
        let calls = self.abandon(exchange);
        let count = calls.len();
        for mut call in calls {
            call.end(at.time, at.location.clone());
            judge(&mut call);
            self.record(call);
        }
        count
    }

    fn end_session(&mut self, key: Option<u64>, at: &Moment) {
        let Some(Session { name, mut requests }) = self.sessions.remove(&key) else { return };
        for mut call in requests.close() {
            if call.outcome == Outcome::Unanswered {
                call.end(at.time, at.location.clone());
            }
            self.record(Call { session: name.clone(), ..call });
        }
    }

    /// For a call that the server did not answer, and which so says nothing of its life.
    fn record(&mut self, call: Call) {
        self.life.records.push(Call { server: self.life.server.clone(), ..call }.into());
    }
}
