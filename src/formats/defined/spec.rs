//! A definition as its TOML gives it. `docs/own-logs.md` explains each key.

use std::{collections::BTreeMap, ops::Deref};

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    pub name: Option<String>,
    pub syntax: Syntax,
    pub client: Option<String>,
    pub caveat: Option<String>,
    pub server: Option<String>,
    pub server_in_path: Option<String>,
    #[serde(default)]
    pub one_server: bool,
    pub header: Option<String>,
    pub time_format: Option<String>,
    pub duration_unit: Option<Unit>,
    pub blind_to: Option<BlindTo>,
    #[serde(default)]
    pub fields: BTreeMap<String, List>,
    #[serde(rename = "line")]
    pub rules: Vec<RuleSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleSpec {
    pub event: Event,
    #[serde(default)]
    pub when: BTreeMap<String, List>,
    #[serde(default)]
    pub has: List,
    #[serde(default)]
    pub lacks: List,
    #[serde(default)]
    pub says: List,
    pub pattern: Option<String>,
    pub kind: Option<String>,
    pub identifies: Option<bool>,
    #[serde(default)]
    pub samples: List,
}

#[derive(Clone, Copy, Debug, Deserialize, IntoStaticStr, PartialEq)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Syntax {
    Json,
    Logfmt,
    Text,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum BlindTo {
    Successes,
    Failures,
}

#[derive(Clone, Copy, Debug, Deserialize, EnumString, IntoStaticStr, PartialEq)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Unit {
    #[strum(to_string = "ns", serialize = "nanos", serialize = "nanoseconds")]
    Ns,
    #[strum(to_string = "us", serialize = "µs", serialize = "micros", serialize = "microseconds")]
    Us,
    #[strum(to_string = "ms", serialize = "millis", serialize = "msec", serialize = "milliseconds")]
    Ms,
    #[strum(to_string = "s", serialize = "sec", serialize = "secs", serialize = "seconds")]
    S,
    /// Bare numbers are left unread.
    Unknown,
}

impl Unit {
    pub fn millis(self) -> Option<f64> {
        match self {
            Self::Ns => Some(1e-6),
            Self::Us => Some(1e-3),
            Self::Ms => Some(1.0),
            Self::S => Some(1e3),
            Self::Unknown => None,
        }
    }
}

/// What a line says has happened.
#[derive(Clone, Copy, Debug, Deserialize, IntoStaticStr, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Event {
    /// A call began.
    Call,
    Ok,
    /// A success, unless the line next to it says that the same call failed.
    Finished,
    Failed,
    Cancelled,
    /// A call ended, and the line does not say how.
    Unknown,
    Start,
    /// It names a server's command or transport, and marks no start.
    Launch,
    Up,
    Stop,
    /// A death if the server was up, and a failed start unless it comes up after all.
    Closed,
    Died,
    FailedStart,
    StrayOutput,
    ProtocolError,
    Stderr,
    /// An error of no call, to show beside failures.
    Error,
    Ignore,
}

impl Event {
    pub fn ends_call(self) -> bool {
        matches!(self, Self::Ok | Self::Finished | Self::Failed | Self::Cancelled | Self::Unknown)
    }

    pub fn is_of_call(self) -> bool {
        self == Self::Call || self.ends_call()
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Ok | Self::Finished)
    }

    pub fn is_of_server(self) -> bool {
        !self.is_of_call() && !matches!(self, Self::Error | Self::Ignore)
    }
}

/// One value or a list of them. Numbers and booleans stand for their text.
#[derive(Default)]
pub struct List(Vec<String>);

impl Deref for List {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde_json::Value;
        let text = |value| match value {
            Value::String(text) => Ok(text),
            Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
            _ => Err(serde::de::Error::custom(
                "expected a string or a list of strings; a key with a dot needs quotes",
            )),
        };
        match Value::deserialize(deserializer)? {
            Value::Array(items) => items.into_iter().map(text).collect(),
            one => text(one).map(|one| vec![one]),
        }
        .map(Self)
    }
}
