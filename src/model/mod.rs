//! The words that every other layer speaks: calls, reports, faults, runs and filters.

mod call;
pub mod cause;
mod clues;
mod fault;
mod filter;
mod launch;
mod process;
mod record;
mod report;
mod run;
mod sentence;
mod source;
mod stamp;
mod task;
mod text;
mod time;
mod typed;
mod zone;

pub use call::{BlindSpot, Call, Detail, Edit, Outcome, UNKNOWN, kind};
pub use clues::{Clues, Mark, Names, mark};
pub use fault::{Cause, Diagnostic, Fault, FaultKind, Phase, ServerEvent, State};
pub use filter::{Filter, Selection};
pub use launch::Launch;
pub use process::{Process, Unlogged};
pub use record::{AgentEvent, AgentNews, Context, Needs, Record, VERSION};
pub use report::{BlockedTask, Issue, Report, TaskCounts};
pub use run::{Observation, Run, Status, Step, Tokens};
pub(crate) use sentence::sentence;
pub use sentence::{Sentence, counted, lasting, number};
pub use source::{Coverage, LineCounts, Location, Origin, ReadStats, SourceReport};
pub use stamp::Stamp;
pub use task::{TASK_REQUEST, TaskEvent, TaskNews};
pub(crate) use text::Redact;
pub use text::{Mask, Name, Redactable, Text, slug};
pub use time::{Millis, Period, Time};
pub use typed::{parse_duration, parse_since, parse_time};
pub use zone::{Clock, Zone};

/// The hash map used throughout: keys come from logs, so it is seeded, and it is fast on short ones.
pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<K> = foldhash::HashSet<K>;

/// A hash that is the same in every run, for joins whose result must not vary.
pub fn fingerprint(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}
