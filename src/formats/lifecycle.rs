//! A server's life as one log shows it. Every reader that sees starts, stops or deaths feeds this.

use super::{
    reader::Out,
    stderr::{BURST, Stderr},
};
use crate::model::{
    Call, Cause, Diagnostic, Fault, FaultKind, Launch, Location, Name, Phase, Record, ServerEvent,
    State, Text, Time, kind,
};

/// When something was logged, and where.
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

/// Whether a client's own fixed wording says that it stopped waiting.
pub fn is_timeout(reason: &str) -> bool {
    const WORDINGS: [&str; 10] = [
        // TypeScript, Kotlin and C#
        "Request timed out",
        "Maximum total timeout exceeded",
        // Python
        "Timed out while waiting for response",
        "timed out after ",
        // Rust, and Codex on top of it
        "request timeout",
        "maximum total timeout exceeded",
        "timed out awaiting ",
        // Go
        "context deadline exceeded",
        // Java
        "Did not observe any item or terminal signal within",
        "TimeoutException",
    ];
    WORDINGS.iter().any(|wording| reason.contains(wording))
}

/// Whether an error of the client's own says that the server is gone.
pub fn is_disconnect(error: &str) -> bool {
    let error = error.strip_prefix("MCP error -32000: ").unwrap_or(error);
    matches!(error, "Connection closed" | "Not connected" | "Transport closed" | "fetch failed")
        || ["Transport send error", "ECONNRESET: ", "ECONNREFUSED: "]
            .iter()
            .any(|start| error.starts_with(start))
}

/// An ending that stands unless a later line says otherwise.
enum Pending {
    /// The start went wrong, but the client may yet get through another way.
    FailedStart { message: Text, is_the_cause: bool },
    /// The connection closed, and a line on why may follow.
    Stop,
}

#[derive(Default)]
pub struct Lifecycle {
    pub server: Option<Name>,
    /// What has been settled, for the owner to take.
    pub records: Vec<Record>,
    pub stderr: Stderr,
    /// Of the current start.
    pub launch: Launch,
    /// The log need not show this server's calls.
    pub hides_calls: bool,
    state: State,
    /// The fault that ended it, held back since standard error often arrives later.
    death: Option<Fault>,
    /// The last crash that was given out.
    last_crash: Option<Fault>,
    pending: Option<(Pending, Moment)>,
    /// The time of the last stray line, if nothing proper has come since.
    last_stray: Option<Option<Time>>,
}

impl Lifecycle {
    pub fn new(server: Option<Name>) -> Self {
        Self { server, ..Self::default() }
    }

    /// For a log that need not show the server's calls.
    pub fn hiding_calls(server: Option<Name>) -> Self {
        Self { hides_calls: true, ..Self::new(server) }
    }

    pub fn state(&self) -> State {
        self.state
    }

    /// Whether it has ended, by a fault or on purpose.
    pub fn is_over(&self) -> bool {
        self.state == State::Stopped || self.state.is_broken()
    }

    /// The fault that has just ended it, until that is given out.
    pub fn death(&mut self) -> Option<&mut Fault> {
        self.death.as_mut()
    }

    pub fn drain_into(&mut self, out: &mut Out) {
        if !self.records.is_empty() {
            out.emit_all(&mut self.records);
        }
    }

    fn enter(&mut self, phase: Phase, at: &Moment) {
        self.state = phase.state();
        // A capture names its server only in the answer to the handshake.
        if self.server.is_some() {
            let (time, server, location) = (at.time, self.server.clone(), at.location.clone());
            let event =
                ServerEvent { time, server, phase, hides_calls: self.hides_calls, location };
            self.records.push(Record::Server(event));
        }
    }

    pub fn start(&mut self, at: &Moment) {
        self.close();
        self.stderr.forget_before(None);
        self.launch = Launch::default();
        self.enter(Phase::Starting, at);
    }

    pub fn connect(&mut self, at: &Moment) {
        if self.state != State::Up {
            self.pending = None;
            self.pause();
            // What a server prints while it starts well is a banner.
            self.stderr.forget_before(at.time);
            self.enter(Phase::Connected, at);
        }
    }

    /// The client ends the connection on purpose.
    pub fn stop(&mut self, at: &Moment) {
        self.confirm_pending();
        if !self.is_over() {
            self.enter(Phase::Stopped, at);
        }
    }

    /// The connection closed, and the line does not say why.
    pub fn closed(&mut self, at: &Moment) {
        if self.state == State::Starting {
            self.suspect("Server transport closed before the handshake".into(), at);
        } else if !self.is_over() {
            self.pending = Some((Pending::Stop, at.clone()));
        }
    }

    /// An error that is a failed start if no handshake follows it.
    pub fn suspect(&mut self, message: Text, at: &Moment) {
        if self.state == State::Starting && self.pending.is_none() {
            self.pending =
                Some((Pending::FailedStart { message, is_the_cause: false }, at.clone()));
        }
    }

    /// The server refused a handshake. That is no fault if another version is then agreed on.
    pub fn refuse(&mut self, message: Text, at: &Moment) {
        if self.state != State::Up {
            self.state = State::Starting;
            self.pending = Some((Pending::FailedStart { message, is_the_cause: true }, at.clone()));
        }
    }

    fn confirm_pending(&mut self) {
        match self.pending.take() {
            Some((Pending::FailedStart { message, .. }, at)) => self.die(message, &at),
            Some((Pending::Stop, at)) => self.enter(Phase::Stopped, &at),
            None => {}
        }
    }

    /// The client says that a start failed, whether or not the log showed it beginning.
    pub fn fail_to_start(&mut self, message: Text, at: &Moment) {
        if self.death.is_none() {
            self.state = State::Starting;
        }
        self.die(message, at);
    }

    /// The server is gone. However often a log says so, it is one fault.
    pub fn die(&mut self, message: Text, at: &Moment) {
        let (kind, state) = match self.state {
            _ if self.is_over() => return,
            State::Starting => (FaultKind::FailedStart, State::FailedStart),
            _ => (FaultKind::Disconnect, State::Disconnected),
        };
        let message = match self.pending.take() {
            Some((Pending::FailedStart { message, is_the_cause: true }, _)) => message,
            _ => message,
        };
        let cause = cause_in(&message)
            .filter(|_| kind == FaultKind::FailedStart || message.contains("spawn "));
        self.state = state;
        self.death =
            Some(Fault { cause, ..Fault::new(kind, at.time, message, at.location.clone()) });
    }

    pub fn fault(&mut self, kind: FaultKind, message: Text, at: &Moment) {
        let fault = Fault::new(kind, at.time, message, at.location.clone());
        let (server, launch) = (self.server.clone(), self.launch.clone());
        self.records.push(Record::Fault(Box::new(Fault { server, launch, ..fault })));
    }

    /// Something on standard output that is no message. A burst of such lines is one fault.
    pub fn stray_output(&mut self, message: Text, at: &Moment) {
        let goes_on = |last: Option<Time>| {
            last.zip(at.time).is_none_or(|(last, now)| now.since(last) <= BURST)
        };
        if !self.last_stray.replace(at.time).is_some_and(goes_on) {
            // A server that is reached over HTTP has no standard output to keep clean.
            let kind = if self.launch.http {
                FaultKind::ProtocolError
            } else {
                FaultKind::StdoutPollution
            };
            self.fault(kind, message, at);
        }
    }

    /// A proper message ends a burst of stray output, and a stretch of standard error.
    #[inline]
    pub fn saw_message(&mut self) {
        self.last_stray = None;
        self.flush_stderr();
    }

    /// A line that the server wrote. With `describe`, which says what was going on, it is also
    /// given out as part of a diagnostic.
    pub fn wrote(&mut self, line: &str, at: &Moment, describe: Option<&dyn Fn(&mut Diagnostic)>) {
        if let Some((time, describe)) = at.time.zip(describe)
            && !self.stderr.continues(time)
        {
            self.flush_stderr();
            let mut diagnostic =
                Diagnostic::new(time, self.server.clone(), Text::default(), at.location.clone());
            describe(&mut diagnostic);
            self.stderr.begin_stretch(diagnostic);
        }
        self.stderr.push(line);
    }

    #[inline]
    fn flush_stderr(&mut self) {
        if let Some(diagnostic) = self.stderr.take_stretch() {
            self.records.push(Record::Diagnostic(Box::new(diagnostic)));
        }
    }

    /// Takes in a call that has ended. An answer shows that the server is up, and a disconnect
    /// that it has died.
    #[inline(always)]
    pub fn call(&mut self, mut call: Call) {
        call.server = self.server.clone();
        if call.was_answered() {
            self.stderr.forget_before(call.time);
            if self.state.is_broken()
                && self.death.as_ref().is_none_or(|death| death.time < call.time)
            {
                self.pause();
                self.state = State::Up;
            }
        } else if call.has_kind(kind::DISCONNECT) {
            self.die_under(&call);
        }
        self.records.push(call.into());
    }

    #[cold]
    fn die_under(&mut self, call: &Call) {
        if matches!(self.state, State::Unknown | State::Up) {
            let at = Moment { time: call.time, location: call.location.clone() };
            self.die(call.error.clone().unwrap_or_default(), &at);
            self.death.iter_mut().for_each(|death| death.clues.clone_from(&call.clues));
        }
    }

    /// Fails a call that was open when the server died. Otherwise it stays unanswered.
    pub fn cut_short(&self, call: &mut Call) {
        let current = self.death.as_ref().filter(|_| self.state == State::Disconnected);
        // Where rotated files were joined newest first, the crash stands above the call.
        let above = || {
            self.last_crash
                .as_ref()
                .filter(|crash| !self.is_over() && call.time.is_some() && call.time < crash.time)
        };
        if let Some(death) = current.or_else(above) {
            call.end(death.time, death.location.clone());
            call.fail(kind::DISCONNECT, Some(death.message.clone()));
        }
    }

    /// Whether it has ended, or will have unless the next line says otherwise.
    pub fn is_ending(&self) -> bool {
        matches!(self.state, State::Stopped | State::Disconnected)
            || matches!(self.pending, Some((Pending::Stop, _)))
    }

    /// Gives out what was waiting for more standard error.
    pub fn pause(&mut self) {
        self.flush_stderr();
        if matches!(self.pending, Some((Pending::Stop, _))) {
            self.confirm_pending();
        }
        if let Some(fault) = self.death.take() {
            if fault.kind == FaultKind::Disconnect {
                self.last_crash = Some(fault.clone());
            }
            let (server, stderr) = (self.server.clone(), self.stderr.last_words());
            let mut launch = self.launch.clone();
            launch.http |=
                launch.command.is_none() && stderr.is_none() && is_of_http(&fault.message);
            let fault = Fault { server, stderr, launch, ..fault };
            self.records.push(Record::Fault(Box::new(fault)));
        }
    }

    pub fn close(&mut self) {
        self.confirm_pending();
        self.pause();
    }
}

/// Whether a client's error is that of a request over HTTP.
fn is_of_http(message: &str) -> bool {
    const SIGNS: [&str; 5] = ["http://", "https://", "HTTP ", "SSE error", "fetch failed"];
    !message.contains("spawn ") && SIGNS.iter().any(|sign| message.contains(sign))
}

/// The cause that a client's own fixed wording names.
pub fn cause_in(message: &str) -> Option<Cause> {
    let is_missing = message.contains("spawn ") && message.contains("ENOENT")
        || message.contains("Executable not found in $PATH")
        || message.ends_with("No such file or directory (os error 2)")
        || message.ends_with("program not found");
    match () {
        () if is_missing => Some(Cause::CommandNotFound),
        () => is_timeout(message).then_some(Cause::HandshakeTimeout),
    }
}

/// The lives of the servers of a log that names one on each line.
#[derive(Default)]
pub struct Lifecycles(indexmap::IndexMap<Option<Name>, Lifecycle, foldhash::fast::RandomState>);

impl Lifecycles {
    pub fn of(&mut self, server: Option<Name>) -> &mut Lifecycle {
        self.0.entry(server).or_insert_with_key(|server| Lifecycle::hiding_calls(server.clone()))
    }

    /// Emits a call, and the death that it may show.
    pub fn call(&mut self, call: Call, out: &mut Out) {
        let life = self.of(call.server.clone());
        life.call(call);
        life.drain_into(out);
    }

    pub fn pause(&mut self, out: &mut Out) {
        for life in self.0.values_mut() {
            life.pause();
            life.drain_into(out);
        }
    }

    pub fn close(mut self, out: &mut Out) {
        for life in self.0.values_mut() {
            life.close();
            life.drain_into(out);
        }
    }
}
