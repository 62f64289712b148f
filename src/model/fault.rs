//! What happens to a server as a whole, and what it writes about it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Call, Clues, Launch, Location, Name, Redact, Text, Time,
    cause::{StatedError, last_words},
    kind,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FaultKind {
    /// It died or timed out before the handshake.
    FailedStart,
    Disconnect,
    StdoutPollution,
    ProtocolError,
    ToolUnavailable,
    Gridlock,
}

/// A cause that the client names in a fixed line of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Redact!)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    CommandNotFound,
    HandshakeTimeout,
    /// It ended while the client was asking which protocol it speaks, as some old servers do.
    EndedOnProbe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Fault {
    pub time: Option<Time>,
    pub server: Option<Name>,
    /// The one tool that it affects, if it leaves the others working.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Name>,
    pub kind: FaultKind,
    pub cause: Option<Cause>,
    pub message: Text,
    /// The last that the server wrote before it.
    pub stderr: Option<Text>,
    #[serde(flatten)]
    pub launch: Launch,
    #[serde(skip_deserializing)]
    pub location: Location,
    #[serde(skip)]
    pub clues: Option<Box<Clues>>,
}

impl Fault {
    pub fn new(kind: FaultKind, time: Option<Time>, message: Text, location: Location) -> Self {
        let (server, tool, cause, stderr, launch, clues) = Default::default();
        Self { time, server, tool, kind, cause, message, stderr, launch, location, clues }
    }

    /// A server's own log has the error in the message. A client's only says that the server ended.
    fn unread_stderr(&self) -> Option<&str> {
        self.stderr.as_deref().filter(|_| self.location.origin.client.is_some())
    }

    /// The error that its standard error states, unless that cannot have caused it.
    pub fn stated_error(&self) -> Option<StatedError> {
        let client_left = self.cause == Some(Cause::HandshakeTimeout);
        StatedError::find(self.unread_stderr()?)
            .filter(|it| !(it.was_caught || client_left && it.is_aftermath()))
    }

    /// Why it happened, in one line: the server's error first, and then what the client saw.
    pub fn reason(&self) -> Text {
        self.reason_given(self.stated_error().as_ref())
    }

    /// [`Self::reason`], for a caller that has [`Self::stated_error`] already.
    pub fn reason_given(&self, error: Option<&StatedError>) -> Text {
        let message = &*self.message;
        match error.map(|error| &error.text) {
            Some(error) if message.contains(error) => message.into(),
            Some(error) if error.contains(message) => error.into(),
            Some(error) => format!("{error} ({message})").into(),
            None => match self.unread_stderr().and_then(last_words) {
                Some(words) => format!("{message}; its last words: {words}").into(),
                None => message.into(),
            },
        }
    }

    /// Whether it came while `call` was open. A death can be logged a little after the call that it ended.
    pub fn fell_within(&self, call: &Call) -> bool {
        const LAG: Duration = Duration::from_secs(2);
        let was_ended = self.kind == FaultKind::Disconnect && call.has_kind(kind::DISCONNECT);
        let lag = if was_ended { LAG } else { Duration::ZERO };
        let span = call.start().zip(call.time).zip(self.time);
        span.is_some_and(|((start, end), time)| start <= time && time <= end + lag)
    }

    pub fn order(&self) -> (Option<Time>, (usize, u64)) {
        (self.time, self.location.order())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Redact!)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Starting,
    Connected,
    Stopped,
}

/// A step in a server's life that went as it should.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct ServerEvent {
    pub time: Option<Time>,
    pub server: Option<Name>,
    pub phase: Phase,
    /// Its log need not show the server's calls, so that a lack of them means nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hides_calls: bool,
    #[serde(skip_deserializing)]
    pub location: Location,
}

/// An error, a traceback or a stretch of standard error that a server wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Redact!)]
pub struct Diagnostic {
    pub time: Time,
    /// The stamp named no zone, so `time` is only as right as the zone assumed.
    #[serde(skip)]
    pub zoneless: bool,
    pub server: Option<Name>,
    pub text: Text,
    /// The session and its calls that were open, where the writer knew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Name>,
    #[serde(skip_deserializing)]
    pub location: Location,
}

impl Diagnostic {
    pub fn new(time: Time, server: Option<Name>, text: Text, location: Location) -> Self {
        Self { time, zoneless: false, server, text, session: None, calls: Vec::new(), location }
    }
}

/// Where a server is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    #[default]
    Unknown,
    Starting,
    /// Connected, or answering calls.
    Up,
    /// It was ended on purpose.
    Stopped,
    /// It died.
    Disconnected,
    FailedStart,
}

impl State {
    pub fn is_broken(self) -> bool {
        matches!(self, Self::Disconnected | Self::FailedStart)
    }
}

impl Phase {
    pub fn state(self) -> State {
        match self {
            Self::Starting => State::Starting,
            Self::Connected => State::Up,
            Self::Stopped => State::Stopped,
        }
    }
}

impl FaultKind {
    /// `None` for a fault that the server lives through.
    pub fn state(self) -> Option<State> {
        match self {
            Self::FailedStart => Some(State::FailedStart),
            Self::Disconnect => Some(State::Disconnected),
            _ => None,
        }
    }
}
