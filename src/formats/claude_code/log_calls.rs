//! Pairs the lines of `mcp-logs` that begin and end calls, which have no ids.

use std::time::Duration;

use crate::{
    formats::{
        lifecycle::Moment,
        reader::{Out, Skip},
    },
    model::{Call, Millis, Name, Outcome, Text},
};

#[derive(Default)]
pub struct Calls {
    #[expect(clippy::vec_box, reason = "a call is moved several times, and is large")]
    open: Vec<Box<Call>>,
    /// Calls that were open when the server died. Their own endings may yet be logged.
    cut_short: Vec<(Call, Call)>,
    /// Held back, since a retry reopens it and a second ending is no second call.
    ended: Option<Box<Call>>,
    /// It failed just after a success of the same tool, which may be the call that the line meant.
    is_doubtful: bool,
    /// The tool of the last call that ended, even once that has been given out.
    last_ended: Option<Name>,
    /// Earlier failures, held back since calls made side by side are retried side by side.
    failed: Vec<Call>,
    pub retrying: Vec<Name>,
    /// Those that are final, for the reader to take.
    pub done: Vec<Call>,
}

impl Calls {
    pub fn any_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn begin(&mut self, mut call: Box<Call>, out: &mut Out) {
        self.release_ended();
        if let Some(retry) = self.retrying.iter().position(|tool| tool == call.tool_name()) {
            self.retrying.remove(retry);
            let same_tool = |other: &Call| other.tool == call.tool;
            let failed = self.failed.iter().rposition(same_tool).map(|at| self.failed.remove(at));
            let cut = || {
                Some(
                    self.cut_short
                        .remove(self.cut_short.iter().position(|(open, _)| same_tool(open))?)
                        .0,
                )
            };
            let open =
                || Some(*self.open.remove(self.open.iter().position(|open| same_tool(open))?));
            if let Some(first) = failed.or_else(cut).or_else(open) {
                call.detail_mut().attempts =
                    Some(first.detail().and_then(|it| it.attempts).unwrap_or(1) + 1);
            }
        } else {
            self.retrying.clear();
            self.release_failed();
        }
        if out.has_room(self.open.len()) {
            self.open.push(call);
        }
    }

    /// The success of `tool` that was the last thing logged.
    pub fn just_succeeded(&mut self, tool: &str) -> Option<&mut Call> {
        self.ended
            .as_deref_mut()
            .filter(|call| call.outcome == Outcome::Ok && call.tool_name() == tool)
    }

    /// The error of the call that has just ended.
    pub fn last_error(&mut self) -> Option<&mut Text> {
        self.ended.as_mut()?.error.as_mut()
    }

    /// To be told of each ending before [`Calls::end`]. A success with no call left to end shows
    /// that a failure just before it was only a second ending of another call.
    pub fn expect_ending(&mut self, tool: &str, failed: bool, at: &Moment) {
        let has_none_open = || self.open.iter().all(|call| call.tool_name() != tool);
        let was_second_ending = |call: &mut Box<Call>| {
            !failed
                && self.is_doubtful
                && call.failed()
                && call.tool_name() == tool
                && has_none_open()
        };
        if let Some(mut call) = self.ended.take_if(was_second_ending) {
            (call.time, call.kind, call.error) = (call.start(), None, None);
            self.open.push(call);
        }
        let is_recent = |call: &mut Call| {
            Millis::between(call.time, at.time).is_some_and(|gap| gap.0 < Duration::from_secs(1))
        };
        self.is_doubtful = failed && self.just_succeeded(tool).is_some_and(is_recent);
    }

    /// Ends the open call of `tool` whose start fits best, unless it has only just ended.
    pub fn end(
        &mut self,
        tool: Option<&str>,
        stated: Option<Millis>,
        at: &Moment,
        out: &Out,
    ) -> Result<&mut Call, Skip> {
        const SEARCHED: usize = 256;
        let fits = |call: &Call| {
            tool.is_none_or(|tool| call.tool_name() == tool && out.can_follow(call.time, at.time))
        };
        let misfit = |call: &Call| Some(Millis::between(call.time, at.time)?.0.abs_diff(stated?.0));
        let recent = self.open.iter().enumerate().rev().take(SEARCHED);
        let best = recent.filter(|(_, call)| fits(call)).min_by_key(|(_, call)| misfit(call));
        let has_just_ended =
            || self.last_ended.as_ref().is_some_and(|ended| tool.is_none_or(|tool| ended == tool));
        let mut call = match (best, self.cut_short.iter().position(|(open, _)| fits(open))) {
            (Some((index, _)), _) => self.open.remove(index),
            (None, Some(index)) => Box::new(self.cut_short.remove(index).0),
            _ if !out.was_deferred() && has_just_ended() => return Err(Skip::Ignored),
            _ if tool.is_some() && out.may_defer() => {
                self.last_ended = tool.map(Name::from);
                return Err(Skip::Deferred);
            }
            _ => Box::new(Call {
                tool: tool.map(Name::from),
                ..Call::new(Outcome::Unknown, None, at.location.clone())
            }),
        };
        call.end(at.time, at.location.clone());
        self.release_ended();
        self.last_ended = Some(call.tool_name().into());
        Ok(self.ended.insert(call))
    }

    /// The connection has ended. `fail` says what becomes of a call whose ending is never logged.
    pub fn interrupt(&mut self, fail: impl Fn(&mut Call)) {
        for open in self.open.drain(..) {
            let mut failed = (*open).clone();
            fail(&mut failed);
            self.cut_short.push((*open, failed));
        }
    }

    fn release_ended(&mut self) {
        if let Some(call) = self.ended.take() {
            if call.failed() { self.failed.push(*call) } else { self.done.push(*call) }
        }
    }

    fn release_failed(&mut self) {
        self.done.append(&mut self.failed);
        for (_, call) in self.cut_short.drain(..) {
            self.last_ended.clone_from(&call.tool);
            self.done.push(call);
        }
    }

    pub fn pause(&mut self) {
        self.release_ended();
        self.release_failed();
    }
}
