//! One tool call.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Clues, Location, Millis, Name, Redact, Text, Time};

/// What stands for a name that the log does not give.
pub const UNKNOWN: &str = "(unknown)";

/// The kinds that more than one part of mcplog knows by name. The set is open.
pub mod kind {
    pub const RETRY_LATER: &str = "retry-later";
    pub const NO_VERDICT: &str = "no-verdict";
    pub const DENIED: &str = "denied";
    pub const EXCEPTION: &str = "exception";
    pub const TOOL_ERROR: &str = "tool-error";
    pub const PROTOCOL_ERROR: &str = "protocol-error";
    pub const TIMEOUT: &str = "timeout";
    /// The server died under the call.
    pub const DISCONNECT: &str = "disconnect";
    /// The client refused the result.
    pub const TOO_LARGE: &str = "too-large";
    /// An HTTP status of 400 or more came in place of an answer.
    pub const HTTP_ERROR: &str = "http-error";
    pub const POOL_EXHAUSTED: &str = "pool-exhausted";
    /// Failures that a healthy server logs all day.
    pub const HARMLESS: [&str; 2] = [RETRY_LATER, NO_VERDICT];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, IntoStaticStr, EnumString, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Ok,
    Failed,
    Cancelled,
    /// The log or the connection ended first.
    Unanswered,
    /// The log cannot tell.
    Unknown,
    /// The client never sent the request, so it is no call. See [`super::Record::NeverRan`].
    NeverRan,
}

/// What the log that holds a call cannot show. Such calls give no failure rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, EnumString, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum BlindSpot {
    Successes,
    Failures,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Redact!)]
pub struct Call {
    /// Its end, else its start.
    pub time: Option<Time>,
    pub server: Option<Name>,
    pub client: Option<&'static str>,
    pub tool: Option<Name>,
    pub outcome: Outcome,
    pub kind: Option<Name>,
    pub error: Option<Text>,
    #[serde(rename = "duration_ms")]
    pub duration: Option<Millis>,
    pub agent: Option<Name>,
    pub session: Option<Name>,
    pub resource: Option<Name>,
    pub argument_names: Option<Vec<Name>>,
    pub location: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blind_spot: Option<BlindSpot>,
    #[serde(flatten)]
    pub detail: Option<Box<Detail>>,
    #[serde(skip)]
    pub clues: Option<Box<Clues>>,
}

/// What only some logs hold, boxed so that the common call stays small.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Redact!)]
#[serde(default)]
pub struct Detail {
    /// The request's id, unique within its session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Name>,
    /// The MCP method, where it is not `tools/call`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Name>,
    /// The JSON-RPC error code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempts: Option<u32>,
    /// The call failed because it had no attempt left.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exhausted: bool,
    /// When it last showed progress, or was reported as still working.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_progress: Option<Time>,
    /// The server's own advice on the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub troubleshooting: Option<Text>,
    /// What it did to its resource, as a verb in the past tense.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegated_by: Option<Name>,
    /// The name of the task that is its resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_name: Option<Text>,
    /// Present only when values were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    /// Present only when edits were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
}

/// A fragment of a document before and after a call changed it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Redact!)]
pub struct Edit {
    pub old: Text,
    pub new: Text,
}

impl Call {
    #[inline(always)]
    pub fn new(outcome: Outcome, time: Option<Time>, location: Location) -> Self {
        Self {
            time,
            server: None,
            client: location.origin.client,
            tool: None,
            outcome,
            kind: None,
            error: None,
            duration: None,
            agent: None,
            session: None,
            resource: None,
            argument_names: None,
            location,
            blind_spot: None,
            detail: None,
            clues: None,
        }
    }

    /// Quicker than `Box::new`, which builds the call on the stack and then copies it.
    #[inline(always)]
    pub fn boxed(outcome: Outcome, time: Option<Time>, location: Location) -> Box<Self> {
        Box::write(Box::new_uninit(), Self::new(outcome, time, location))
    }

    pub fn fail(&mut self, kind: &str, error: Option<Text>) {
        self.outcome = Outcome::Failed;
        self.kind = Some(kind.into());
        self.error = error;
    }

    /// Moves a call that was stamped with its start to its end.
    pub fn end(&mut self, time: Option<Time>, location: Location) {
        self.duration = Millis::between(self.time, time);
        self.time = time.or(self.time);
        self.location = location;
    }

    pub fn start(&self) -> Option<Time> {
        self.time.map(|end| end - self.duration.unwrap_or_default().0)
    }

    pub fn failed(&self) -> bool {
        self.outcome == Outcome::Failed
    }

    /// Whether the server itself ended the call, which shows that it was up.
    pub fn was_answered(&self) -> bool {
        match self.outcome {
            Outcome::Ok | Outcome::Unknown => true,
            Outcome::Failed => !self.has_kind(kind::TIMEOUT) && !self.has_kind(kind::DISCONNECT),
            Outcome::Cancelled | Outcome::Unanswered | Outcome::NeverRan => false,
        }
    }

    pub fn has_kind(&self, kind: &str) -> bool {
        self.kind.as_deref() == Some(kind)
    }

    pub fn is_harmless(&self) -> bool {
        kind::HARMLESS.iter().any(|kind| self.has_kind(kind))
    }

    /// What `--grep` looks at.
    pub fn searched(&self) -> [Option<&str>; 5] {
        let [tool, agent, resource, kind] =
            [&self.tool, &self.agent, &self.resource, &self.kind].map(Option::as_deref);
        [self.error.as_deref(), tool, agent, resource, kind]
    }

    pub fn tool_name(&self) -> &str {
        self.tool.as_deref().unwrap_or(UNKNOWN)
    }

    pub fn server_name(&self) -> &str {
        self.server.as_deref().unwrap_or(UNKNOWN)
    }

    pub fn detail(&self) -> Option<&Detail> {
        self.detail.as_deref()
    }

    pub fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }

    /// Oldest first, and the same however the work was shared between threads.
    pub fn order(&self) -> (Option<Time>, (usize, u64)) {
        (self.time, self.location.order())
    }
}
