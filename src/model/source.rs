//! Where records came from, and how much of each source was understood.

use std::{fmt, sync::Arc};

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::{Mask, Period, Redact, Redactable};

/// What every record of one source has in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The source's place among all sources.
    pub index: usize,
    pub path: String,
    /// The MCP client that wrote the log, if a client did.
    pub client: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub origin: Arc<Origin>,
    pub line: u64,
}

impl Location {
    pub fn order(&self) -> (usize, u64) {
        (self.origin.index, self.line)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.origin.path, self.line)
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Location", 2)?;
        fields.serialize_field("path", &self.origin.path)?;
        fields.serialize_field("line", &self.line)?;
        fields.end()
    }
}

impl Redactable for Location {
    fn redact(&mut self, mask: &dyn Mask) {
        if let Some(masked) = mask.name(&self.origin.path) {
            Arc::make_mut(&mut self.origin).path = masked;
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct LineCounts {
    pub lines: u64,
    pub used: u64,
    pub ignored: u64,
    pub damaged: u64,
}

impl LineCounts {
    /// Lines that are neither used nor damaged are ignored, so the three always add up.
    pub fn add(&mut self, other: Self) {
        self.lines += other.lines;
        self.used += other.used;
        self.damaged += other.damaged;
        self.ignored = self.lines.saturating_sub(self.used + self.damaged);
    }
}

/// How much of a source, or of a piece of one, was read and understood.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct ReadStats {
    pub bytes: u64,
    #[serde(flatten)]
    pub counts: LineCounts,
    pub first_damaged_line: Option<u64>,
    #[serde(flatten)]
    pub period: Period,
    /// Why it was not read whole.
    pub problem: Option<String>,
    /// Its stamps name no zone, so its times are only as right as the zone assumed.
    #[serde(skip)]
    pub is_zoneless: bool,
}

impl ReadStats {
    pub fn merge(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.is_zoneless |= other.is_zoneless;
        self.counts.add(other.counts);
        self.first_damaged_line =
            self.first_damaged_line.into_iter().chain(other.first_damaged_line).min();
        self.period.merge(other.period);
        self.problem = self.problem.take().into_iter().chain(other.problem).min();
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct SourceReport {
    pub path: String,
    pub format: Option<&'static str>,
    #[serde(flatten)]
    pub stats: ReadStats,
    /// Why it was not read at all.
    pub passed_over: Option<String>,
}

/// What an answer rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Coverage {
    pub files: u64,
    pub passed_over: u64,
    #[serde(flatten)]
    pub total: LineCounts,
    pub bytes: u64,
    /// Of the records read, before any filter.
    #[serde(flatten)]
    pub period: Period,
    /// What could not be read, a sentence each.
    pub problems: Vec<String>,
    /// A path that the user named could not be read at all.
    #[serde(skip)]
    pub incomplete: bool,
}

impl Coverage {
    pub fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.passed_over += other.passed_over;
        self.total.add(other.total);
        self.bytes += other.bytes;
        self.period.merge(other.period);
        self.problems.extend(other.problems);
        self.incomplete |= other.incomplete;
    }
}
