//! Lists of calls: the failures, or all of them, by time or by duration.

use serde::Serialize;

use super::{
    Analysis,
    errors::{ErrorGroup, Errors},
    keep_last,
    tasks::TaskNames,
    unseen::Unseen,
};
use crate::model::{Call, Context, Location, Name, Needs, Record, Redact, Selection, State, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct List<T> {
    /// How many there are, including those that a limit left out of `rows`.
    pub total: u64,
    pub rows: Vec<T>,
}

impl<T> List<T> {
    /// The last `limit` of `rows`.
    pub fn newest(mut rows: Vec<T>, limit: Option<usize>) -> Self {
        Self { total: keep_last(&mut rows, limit), rows }
    }

    /// The first `limit` of `rows`.
    pub fn top(mut rows: Vec<T>, limit: Option<usize>) -> Self {
        let total = rows.len() as u64;
        rows.truncate(limit.unwrap_or(usize::MAX));
        Self { total, rows }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Which {
    Failures,
    All,
    /// Those with a duration, the slowest first.
    Slowest,
}

/// Keeps `limit` of `items`, which are in order of time: the newest, but real errors before harmless ones.
pub fn keep_weightiest<T>(
    items: Vec<T>,
    limit: Option<usize>,
    is_harmless: impl Fn(&T) -> bool,
) -> Vec<T> {
    let harmless = items.iter().filter(|it| is_harmless(it)).count();
    let excess = items.len().saturating_sub(limit.unwrap_or(usize::MAX));
    let mut to_drop = [excess.saturating_sub(harmless), excess.min(harmless)];
    let keeps = |item: &T| {
        let left = &mut to_drop[usize::from(is_harmless(item))];
        std::mem::replace(left, left.saturating_sub(1)) == 0
    };
    items.into_iter().filter(keeps).collect()
}

/// A list of calls or of their errors, with what its rows cannot show.
#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct CallList<T> {
    #[serde(flatten)]
    pub list: List<T>,
    #[serde(flatten)]
    pub unseen: Unseen,
    /// The starts, stops and deaths of servers since the first row.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restarts: Vec<Restart>,
    /// The failures with their repeats folded, for a table.
    #[serde(skip)]
    pub folded: Option<Vec<ErrorGroup>>,
}

impl<T> CallList<T> {
    pub fn new(list: List<T>, unseen: Unseen) -> Self {
        Self { list, unseen, restarts: Vec::new(), folded: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Restart {
    pub time: Option<Time>,
    pub server: Option<Name>,
    /// What it came to.
    pub state: State,
    pub location: Location,
}

/// The starts, stops and deaths of servers.
#[derive(Clone, Default)]
pub struct Restarts(Vec<Restart>);

impl Restarts {
    /// In order of time. A start that went well is one entry.
    pub fn finish(mut self) -> Vec<Restart> {
        self.0.sort_by_key(|it| (it.server.clone(), it.time, it.location.order()));
        self.0.dedup_by(|next, start| {
            let is_its_end = start.state == State::Starting
                && start.server == next.server
                && matches!(next.state, State::Up | State::FailedStart);
            start.state = if is_its_end { next.state } else { start.state };
            is_its_end
        });
        self.0.sort_by_key(|it| (it.time, it.location.order()));
        self.0
    }
}

impl Analysis for Restarts {
    fn needs(&self) -> Needs {
        // Without its Python log, Marcus shows its starts only among its events.
        Needs { tasks: true, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        if selection == Selection::Selected
            && !matches!(record, Record::Call(_))
            && let Some((server, state)) = record.server_state()
        {
            let (time, location) = record.place();
            self.0.push(Restart {
                time,
                server: server.map(Name::from),
                state,
                location: location.clone(),
            });
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

#[derive(Clone)]
pub struct Calls {
    which: Which,
    edits: bool,
    limit: Option<usize>,
    total: u64,
    kept: Vec<Call>,
    repeats: Option<Errors>,
    unseen: Unseen,
    restarts: Restarts,
    names: TaskNames,
}

impl Calls {
    pub fn new(which: Which, edits: bool, limit: Option<usize>) -> Self {
        let (total, kept, repeats, unseen, restarts, names) = Default::default();
        Self { which, edits, limit, total, kept, repeats, unseen, restarts, names }
    }

    /// Also folds the failures that repeat each other.
    pub fn folding(self) -> Self {
        Self { repeats: Some(Errors::of_repeats()), ..self }
    }

    fn prune(&mut self) {
        let by_duration = self.which == Which::Slowest;
        self.kept.sort_by_cached_key(|call| (call.duration.filter(|_| by_duration), call.order()));
        keep_last(&mut self.kept, self.limit);
    }

    /// Gives what has come so far, and keeps the names of tasks for what is to come.
    pub fn take(&mut self) -> CallList<Call> {
        self.prune();
        let mut rows = std::mem::take(&mut self.kept);
        if self.which == Which::Slowest {
            rows.reverse();
        }
        rows.iter_mut().for_each(|call| self.names.name(call));

        let list = List { total: std::mem::take(&mut self.total), rows };
        let mut restarts = std::mem::take(&mut self.restarts).finish();
        let from = list
            .rows
            .first()
            .filter(|_| list.total > list.rows.len() as u64)
            .and_then(|call| call.time);
        restarts.retain(|restart| restart.time >= from);
        keep_last(&mut restarts, self.limit);
        // Too many distinct messages are left unfolded.
        let folded =
            self.repeats.take().and_then(|repeats| repeats.finish().ok()).map(|mut groups| {
                groups.sort_by_key(|group| (group.period.last, group.example.order()));
                keep_weightiest(groups, self.limit, |group| group.example.is_harmless())
            });
        CallList { list, unseen: self.unseen, restarts, folded }
    }
}

impl Analysis for Calls {
    fn needs(&self) -> Needs {
        let is_all = self.which != Which::Failures;
        let context = if is_all { Context::All } else { Context::Failures };
        Needs { context, edits: self.edits, tasks: is_all, ..Needs::default() }
    }

    #[inline]
    fn add(&mut self, record: &Record, selection: Selection) {
        self.unseen.add(record, selection);
        let Record::Call(call) = record else {
            self.names.add(record, selection);
            if self.which == Which::All {
                self.restarts.add(record, selection);
            }
            return;
        };
        let is_wanted = match self.which {
            Which::All => true,
            Which::Failures => call.failed(),
            Which::Slowest => call.duration.is_some(),
        };
        if is_wanted && selection == Selection::Selected {
            self.total += 1;
            self.kept.push(call.clone());
            self.repeats.iter_mut().for_each(|repeats| repeats.add_failure(call));
            if self.limit.is_some_and(|limit| self.kept.len() / 4 > limit.max(64)) {
                self.prune();
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.total += other.total;
        self.kept.extend(other.kept);
        self.repeats.iter_mut().zip(other.repeats).for_each(|(own, other)| own.merge(other));
        self.unseen.merge(other.unseen);
        self.restarts.merge(other.restarts);
        self.names.merge(other.names);
    }
}
