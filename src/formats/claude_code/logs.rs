//! Claude Code's `mcp-logs`: one file for each process and server, with no call ids.

use std::{borrow::Cow, time::Duration};

use super::{Logged, fail};
use crate::{
    formats::{
        Sample,
        reader::{Out, Skip, Source, fields},
        rpc::{Connection, Moment, is_json_complaint},
    },
    input::Line,
    json::Json,
    model::{Call, FaultKind, Millis, Name, Outcome, Period, Text, Time},
};

pub fn recognises(sample: &Sample) -> bool {
    let in_its_folder =
        || sample.has_keys(["error", "timestamp"]) && server_in_path(sample.path).is_some();
    sample.has_keys(["debug", "timestamp", "sessionId"]) || in_its_folder()
}

fn server_in_path(path: &std::path::Path) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    path.parent()?.file_name()?.to_str()?.strip_prefix("mcp-logs-").map(String::from)
}

pub struct Entry<'a> {
    time: Option<Time>,
    session: Json<'a>,
    is_error: bool,
    text: Cow<'a, str>,
}

#[inline(always)]
pub fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Entry<'a>, Skip> {
    let [debug, error, timestamp, session] =
        fields(line, ["debug", "error", "timestamp", "sessionId"])?;
    let text = debug.or(error).str().ok_or(Skip::Ignored)?;
    Ok(Entry { time: source.time(timestamp), session, is_error: !debug.is_set(), text })
}

pub struct Log {
    connection: Connection,
    #[expect(clippy::vec_box, reason = "a call is moved several times, and is large")]
    open: Vec<Box<Call>>,
    /// Held back, since a retry reopens it and a second ending is no second call.
    ended: Option<Box<Call>>,
    /// It failed just after a success of the same tool, which may be the call that the line meant.
    is_doubtful: bool,
    /// The tool of the last call that ended, even once that has been let go.
    last_ended: Option<Name>,
    /// Earlier failures, held back since calls made side by side are retried side by side.
    failed: Vec<Call>,
    retrying: Vec<Name>,
    /// The times of the session's lines that `Logged` has not been told of.
    period: Period,
    /// Version 1.0 logs a failure as nothing but an error record. Later ones repeat it properly.
    bare_error: Option<(Text, Moment)>,
    logs_failures: bool,
    /// The last transport error, which says more than the line about closing that follows.
    transport_error: Option<Text>,
}

impl Log {
    pub fn new(source: &Source, logged: &mut Logged) -> Self {
        let server = server_in_path(&source.path).map(|name| logged.name(&name));
        let connection = Connection::new(server, source.needs, None);
        Self {
            connection,
            open: Vec::new(),
            ended: None,
            is_doubtful: false,
            last_ended: None,
            failed: Vec::new(),
            retrying: Vec::new(),
            period: Period::default(),
            bare_error: None,
            logs_failures: false,
            transport_error: None,
        }
    }

    pub fn accept(&mut self, entry: Entry, logged: &mut Logged, out: &mut Out) -> Result<(), Skip> {
        let at = out.at(entry.time);
        if self.connection.session.as_ref().is_none_or(|session| !entry.session.is(session)) {
            self.note_session(logged, out);
            self.connection.session = entry.session.text();
        }
        self.period.include(entry.time);
        let text = &*entry.text;
        if !text.starts_with("Tool '") {
            self.settle_bare_error(out);
        }
        let used = if entry.is_error {
            self.error(text, &at)
        } else if let Some(tool) = text.strip_prefix("Calling MCP tool: ") {
            if let (Some(server), Some(time)) = (&self.connection.server, entry.time) {
                logged.note_call(server, tool, time, at.location.line);
            }
            self.calling(tool, &at, out);
            Ok(())
        } else {
            self.ending(text, &at, out).or_else(|_| self.lifecycle(text, &at))
        };
        self.connection.drain_into(out);
        used
    }

    /// A log that is still being written covers all that is to come.
    fn note_session(&mut self, logged: &mut Logged, out: &Out) {
        if let (Some(session), Some(server), Period { first: Some(first), last: Some(last) }) =
            (&self.connection.session, &self.connection.server, std::mem::take(&mut self.period))
        {
            logged.note_session(
                session,
                server,
                first..=if out.source.needs.live { last + Duration::MAX } else { last },
            );
        }
    }

    fn calling(&mut self, tool: &str, at: &Moment, out: &mut Out) {
        self.connection.connect(at);
        let mut call = Call::boxed(Outcome::Unanswered, at.time, at.location.clone());
        call.tool = Some(tool.into());
        self.release_ended();
        if let Some(retry) = self.retrying.iter().position(|retried| retried == tool) {
            self.retrying.remove(retry);
            let failed = self
                .failed
                .iter()
                .rposition(|failed| failed.tool == call.tool)
                .map(|at| self.failed.remove(at));
            let open = || {
                self.open
                    .iter()
                    .position(|open| open.tool == call.tool)
                    .map(|at| *self.open.remove(at))
            };
            if let Some(first) = failed.or_else(open) {
                call.detail_mut().attempts =
                    Some(first.detail().and_then(|detail| detail.attempts).unwrap_or(1) + 1);
            }
        } else {
            self.retrying.clear();
            self.release_failed();
        }
        if out.has_room(self.open.len()) {
            self.open.push(call);
        }
    }

    fn ending(&mut self, text: &str, at: &Moment, out: &mut Out) -> Result<(), Skip> {
        if text.starts_with("Tool call succeeded") {
            self.end(None, None, at, out)?.outcome = Outcome::Ok;
            return Ok(());
        }
        let (tool, rest) = named("Tool '", text).ok_or(Skip::Ignored)?;
        let (took, failure) = match rest
            .strip_prefix(" failed after ")
            .and_then(|rest| rest.split_once(": "))
        {
            Some((took, message)) => (took, Some(message)),
            None => (rest.strip_prefix(" completed successfully in ").ok_or(Skip::Ignored)?, None),
        };
        (self.logs_failures, self.bare_error) = (true, None);
        let stated = match took.strip_suffix("ms") {
            Some(millis) => Json::new(millis.as_bytes()).float().and_then(Millis::new),
            None => humantime::parse_duration(took).ok().map(Millis),
        };
        if failure.is_none() {
            self.reopen_doubtful(tool);
        }
        let follows_success = self.ended.as_ref().is_some_and(|ended| {
            ended.outcome == Outcome::Ok
                && ended.tool_name() == tool
                && Millis::between(ended.time, at.time)
                    .is_some_and(|gap| gap.0 < Duration::from_secs(1))
        });
        self.is_doubtful = failure.is_some() && follows_success;
        let call = self.end(Some(tool), stated, at, out)?;
        // From a second up, and for every failure, the stated time is rounded down.
        if took.ends_with("ms") || call.duration.is_none() {
            call.duration = stated.or(call.duration);
        }
        match failure {
            Some(message) => fail(call, message),
            None => call.outcome = Outcome::Ok,
        }
        Ok(())
    }

    /// A success with no call left to end shows that the failure before it was a second ending.
    fn reopen_doubtful(&mut self, tool: &str) {
        let has_none_open = || self.open.iter().all(|call| call.tool_name() != tool);
        if let Some(mut call) = self.ended.take_if(|call| {
            self.is_doubtful && call.failed() && call.tool_name() == tool && has_none_open()
        }) {
            (call.time, call.kind, call.error) = (call.start(), None, None);
            self.open.push(call);
        }
    }

    /// Ends the open call of `tool` whose start fits best, unless it has only just ended.
    fn end(
        &mut self,
        tool: Option<&str>,
        stated: Option<Millis>,
        at: &Moment,
        out: &mut Out,
    ) -> Result<&mut Call, Skip> {
        const SEARCHED: usize = 256;
        let has_just_ended =
            || self.last_ended.as_ref().is_some_and(|ended| tool.is_none_or(|tool| ended == tool));
        let misfit = |call: &Call| Some(Millis::between(call.time, at.time)?.0.abs_diff(stated?.0));
        let recent = self.open.iter().enumerate().rev().take(SEARCHED);
        let fitting = recent.filter(|(_, call)| {
            tool.is_none_or(|tool| call.tool_name() == tool && out.can_follow(call.time, at.time))
        });
        let mut call = match fitting.min_by_key(|(_, call)| misfit(call)) {
            Some((index, _)) => self.open.remove(index),
            None if !out.was_deferred() && has_just_ended() => {
                return Err(Skip::Ignored);
            }
            None => {
                let call = Call {
                    tool: tool.map(Name::from),
                    ..Call::new(Outcome::Unknown, None, at.location.clone())
                };
                self.last_ended = Some(call.tool_name().into());
                if tool.is_some() {
                    out.defer()?;
                }
                Box::new(call)
            }
        };
        call.end(at.time, at.location.clone());
        self.release_ended();
        self.last_ended = Some(call.tool_name().into());
        Ok(self.ended.insert(call))
    }

    fn error(&mut self, text: &str, at: &Moment) -> Result<(), Skip> {
        if let Some(stderr) = text.strip_prefix("Server stderr: ") {
            stderr.lines().for_each(|line| self.connection.stderr(line, at));
        } else if text.starts_with("Ignoring non-JSON line on stdout") {
            self.connection.noise(text.into(), at);
        } else if text.starts_with("Failed to fetch tools") {
            self.connection.fault(FaultKind::ToolUnavailable, text.into(), at);
        } else if !self.open.is_empty() {
            // A tool's error text can look like anything, a failed connection included.
            self.bare_error = (!self.logs_failures).then(|| (text.into(), at.clone()));
        } else if text.starts_with("Connection failed") && !self.connection.is_connected() {
            self.connection.fail_to_start(after_colon(text).into(), at);
        } else {
            return Err(Skip::Ignored);
        }
        Ok(())
    }

    fn lifecycle(&mut self, text: &str, at: &Moment) -> Result<(), Skip> {
        let (first_word, rest) = text.split_once(' ').unwrap_or((text, ""));
        if text.starts_with("Starting connection") {
            self.logs_failures |= text.contains("with timeout");
            if self.retrying.is_empty() {
                self.close_calls();
            }
            self.connection.start(at);
        } else if text.starts_with("Successfully connected") {
            self.connection.connect(at);
        } else if text.starts_with("Connection failed")
            || matches!(first_word, "HTTP" | "SSE") && rest.starts_with("Connection failed")
        {
            self.connection.fail_to_start(after_colon(text).into(), at);
        } else if text.starts_with("Connection timeout triggered") {
            self.connection.suspect(text.replacen("timeout triggered", "timed out", 1).into(), at);
        } else if let Some(error) = text.strip_prefix("Connection error: ") {
            if is_json_complaint(error) {
                self.connection.noise(error.into(), at);
            } else {
                self.transport_error = Some(error.into());
            }
        } else if rest.starts_with("connection closed after") {
            // "(cleanly)" only means that no transport error came first.
            self.connection.die(self.transport_error.take().unwrap_or_else(|| text.into()), at);
        } else if text.starts_with("Sending SIG") || text.starts_with("Terminating MCP server") {
            if self.connection.is_connected() {
                self.connection.stop(at);
            }
        } else if let Some((tool, _)) = named("Retrying tool '", text) {
            self.retrying.push(tool.into());
        } else {
            return Err(Skip::Ignored);
        }
        Ok(())
    }

    fn settle_bare_error(&mut self, out: &mut Out) {
        if let Some((message, at)) = self.bare_error.take()
            && let Ok(call) = self.end(None, None, &at, out)
        {
            fail(call, &message);
        }
    }

    fn release_ended(&mut self) {
        if let Some(call) = self.ended.take() {
            if call.failed() { self.failed.push(*call) } else { self.connection.call(*call) }
        }
    }

    fn release_failed(&mut self) {
        self.failed.drain(..).for_each(|call| self.connection.call(call));
    }

    fn close_calls(&mut self) {
        self.open.drain(..).for_each(|call| self.connection.call(*call));
    }

    pub fn pause(&mut self, logged: &mut Logged, out: &mut Out) {
        self.note_session(logged, out);
        self.settle_bare_error(out);
        self.release_ended();
        self.release_failed();
        self.connection.pause();
        self.connection.drain_into(out);
    }

    pub fn close(mut self, out: &mut Out) {
        self.close_calls();
        self.connection.close();
        self.connection.drain_into(out);
    }
}

/// The quoted name that follows `lead`, and the text after its closing quote.
#[inline(always)]
fn named<'a>(lead: &str, text: &'a str) -> Option<(&'a str, &'a str)> {
    let rest = text.strip_prefix(lead)?;
    let quote = memchr::memchr(b'\'', rest.as_bytes())?;
    Some((&rest[..quote], &rest[quote + 1..]))
}

fn after_colon(text: &str) -> &str {
    text.split_once(": ").map_or(text, |(_, message)| message)
}
