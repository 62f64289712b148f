//! Each stretch of time in which one thing was wrong, with its facts in order.
//!
//! [`History`] gathers what happened. Each kind of incident is then found in one server's part of it.

mod context;
mod failing;
mod history;
mod hung;
mod limits;
mod outage;
mod silence;
mod stall;

use serde::Serialize;

pub use history::{History, Picture};
pub use limits::{RATE_SPAN, Status, Thresholds, ToolLimits};

use crate::model::{Location, Name, Redact, Sentence, Text, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, EnumString, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Gridlock,
    NoProgress,
    Failing,
    FailedStart,
    Crash,
    Silent,
    HungCall,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Fact {
    pub time: Option<Time>,
    pub text: Sentence,
    pub location: Location,
    /// It belongs in an account of a few lines.
    #[serde(skip)]
    pub is_key: bool,
}

impl Fact {
    pub fn new(time: Option<Time>, text: Sentence, location: &Location) -> Self {
        Self { time, text, location: location.clone(), is_key: false }
    }

    fn key(self) -> Self {
        Self { is_key: true, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Incident {
    /// It comes from the first evidence, so it is the same in every run.
    pub id: Name,
    pub kind: Kind,
    pub server: Name,
    pub client: Option<&'static str>,
    /// The tool or the task that it is about, if it is about one.
    pub subject: Option<Sentence>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    /// In seconds, so far if it is open.
    pub lasted: Option<u64>,
    /// How grave it is, or was at its worst.
    pub status: Status,
    /// What the logs show of why, in a few words.
    pub cause: Sentence,
    /// What showed that it was over.
    pub ending: Option<Sentence>,
    /// How many calls, notices or faults it is about, and out of how many calls.
    pub count: u64,
    pub out_of: u64,
    /// The latest of them, and what it said.
    pub last: Option<Time>,
    pub message: Option<Text>,
    pub facts: Vec<Fact>,
    #[serde(skip)]
    pub tool: Option<Name>,
    /// In a log with no times, an incident that is over has no end either.
    #[serde(rename = "open")]
    pub is_open: bool,
    /// When the logs showed that it was over, which can be some calls after its end.
    #[serde(skip)]
    pub closed: Option<Time>,
    /// It ended only for want of further calls.
    #[serde(skip)]
    pub has_lapsed: bool,
    /// A blocker on some task explains it.
    #[serde(skip)]
    pub is_blocked: bool,
    /// Its cause says what came just before it.
    #[serde(skip)]
    pub is_just_after: bool,
}

impl Incident {
    /// `detail` tells it from another of its kind that starts at the same moment.
    fn open(kind: Kind, status: Status, server: &Name, detail: &str, first: Fact) -> Self {
        let start = first.time;
        let identity =
            format!("{}/{server}/{detail}/{:?}", <&str>::from(kind), start.map(Time::nanos));
        let hash = <sha2::Sha256 as sha2::Digest>::digest(identity);
        Self {
            id: hex::encode(&hash[..4]).into(),
            kind,
            server: server.clone(),
            client: None,
            subject: None,
            start,
            end: None,
            lasted: None,
            status,
            cause: Sentence::default(),
            ending: None,
            count: 1,
            out_of: 0,
            last: start,
            message: None,
            facts: vec![first],
            tool: None,
            is_open: true,
            closed: None,
            has_lapsed: false,
            is_blocked: false,
            is_just_after: false,
        }
    }

    fn close(&mut self, last: Fact) {
        (self.end, self.closed, self.is_open) = (last.time, last.time, false);
        self.ending = Some(last.text.clone());
        self.facts.push(last);
    }

    /// Whether it was still open at `time`, or opened later.
    pub fn reaches(&self, time: Option<Time>) -> bool {
        self.is_open || self.closed >= time
    }
}
