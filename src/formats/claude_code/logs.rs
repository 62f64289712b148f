//! Claude Code's `mcp-logs`: one file for each process and server.

use std::{borrow::Cow, path::Path};

use super::{
    log_calls::Calls,
    wording::{fail, is_too_large},
};
use crate::{
    formats::{
        Sample,
        lifecycle::{Lifecycle, Moment},
        reader::{Out, Reader, Skip, Source, fields, stamp},
        rpc::is_json_complaint,
    },
    input::Line,
    json::Json,
    model::{
        Call, Clues, Diagnostic, FaultKind, Millis, Name, Outcome, Stamp, State, Text, kind, mark,
    },
};

pub fn recognises(sample: &Sample) -> bool {
    let in_its_folder =
        || sample.has_keys(["error", "timestamp"]) && server_in_path(sample.path).is_some();
    sample.has_keys(["debug", "timestamp", "sessionId"]) || in_its_folder()
}

pub fn server_in_path(path: &Path) -> Option<Name> {
    let path = std::path::absolute(path).ok()?;
    path.parent()?.file_name()?.to_str()?.strip_prefix("mcp-logs-").map(Name::from)
}

pub struct Entry<'a> {
    stamp: Option<Stamp>,
    session: Json<'a>,
    is_error: bool,
    text: Cow<'a, str>,
}

#[derive(Default)]
pub struct McpLog {
    life: Lifecycle,
    calls: Calls,
    session: Option<Name>,
    has_begun: bool,
    /// An error record written while a call was open. It is the tool's own text if the next line
    /// repeats it. Version 1.0 has no such next line.
    bare_error: Option<(Text, Moment)>,
    logs_failures: bool,
    /// The last transport error, which says more than the line about closing that follows.
    transport_error: Option<Text>,
}

impl Reader for McpLog {
    type Event<'a> = Entry<'a>;

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Entry<'a>, Skip> {
        let [debug, error, timestamp, session] =
            fields(line, ["debug", "error", "timestamp", "sessionId"])?;
        let text = debug.or(error).str().ok_or(Skip::Ignored)?;
        Ok(Entry { stamp: stamp(timestamp), session, is_error: !debug.is_set(), text })
    }

    fn accept(&mut self, entry: Entry, out: &mut Out) -> Result<(), Skip> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.life.server = server_in_path(&out.source.path);
        }
        if self.session.as_ref().is_none_or(|session| !entry.session.is(session)) {
            self.session = entry.session.text();
        }
        let time = out.time(entry.stamp);
        self.read(&entry.text, entry.is_error, &out.at(time), out)
    }

    fn pause(&mut self, out: &mut Out) {
        self.settle_bare_error(out);
        self.calls.pause();
        self.life.pause();
        self.drain(out);
    }

    fn close(mut self, out: &mut Out) {
        self.calls.interrupt(|_| {});
        self.life.close();
        self.pause(out);
    }
}

impl McpLog {
    /// For one server's entries in a log that names the server on each.
    pub fn of(server: Name, session: Option<Name>) -> Self {
        Self { life: Lifecycle::new(Some(server)), session, has_begun: true, ..Self::default() }
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        text: &str,
        is_error: bool,
        at: &Moment,
        out: &mut Out,
    ) -> Result<(), Skip> {
        let used = if let Some((tool, rest)) = named("Tool '", text).filter(|_| !is_error) {
            self.ending(tool, rest, at, out)
        } else {
            self.settle_bare_error(out);
            if is_error { self.error(text, at, out) } else { self.debug(text, at, out) }
        };
        self.drain(out);
        used
    }

    /// The error of the call that has just ended.
    pub fn last_error(&mut self) -> Option<&mut Text> {
        self.calls.last_error()
    }

    /// Calls are given out late, since a retry may follow, so `life` hears of them when they end.
    #[inline]
    fn drain(&mut self, out: &mut Out) {
        for mut call in self.calls.done.drain(..) {
            call.server = self.life.server.clone();
            if out.source.needs.context_of(call.failed()) {
                call.session = self.session.clone();
            }
            out.call(call);
        }
        self.life.drain_into(out);
    }

    fn calling(&mut self, tool: &str, at: &Moment, out: &mut Out) {
        // The client also calls a server that it knows to be dead.
        if !self.life.state().is_broken() {
            self.life.connect(at);
        }
        let mut call = Call::boxed(Outcome::Unanswered, at.time, at.location.clone());
        call.tool = Some(tool.into());
        call.clues = out.clues(|| Clues {
            session: self.session.as_deref().and_then(mark),
            ..Clues::default()
        });
        self.calls.begin(call, out);
    }

    /// What follows `Tool 'NAME'`.
    fn ending(&mut self, tool: &str, rest: &str, at: &Moment, out: &mut Out) -> Result<(), Skip> {
        let (took, failure) = match rest
            .strip_prefix(" failed after ")
            .and_then(|rest| rest.split_once(": "))
        {
            Some((took, message)) => (took, Some(message)),
            None => (rest.strip_prefix(" completed successfully in ").ok_or(Skip::Ignored)?, None),
        };
        self.logs_failures = true;
        let is_the_tools = self.bare_error.take_if(|(error, _)| failure == Some(error)).is_some();
        self.settle_bare_error(out);
        // The client refuses a result only after it has logged the call as a success.
        if let Some(message) = failure.filter(|message| is_too_large(message))
            && let Some(call) = self.calls.just_succeeded(tool)
        {
            fail(call, message);
            return Ok(());
        }
        let stated = match took.strip_suffix("ms") {
            Some(millis) => Json::new(millis.as_bytes()).float().and_then(Millis::new),
            None => humantime::parse_duration(took).ok().map(Millis),
        };
        self.calls.expect_ending(tool, failure.is_some(), at);
        let call = self.calls.end(Some(tool), stated, at, out)?;
        // From a second up, and for every failure, the stated time is rounded down.
        if took.ends_with("ms") || call.duration.is_none() {
            call.duration = stated.or(call.duration);
        }
        match failure {
            Some(message) => fail(call, message),
            None => call.outcome = Outcome::Ok,
        }
        if is_the_tools && call.has_kind(kind::DISCONNECT) {
            call.kind = Some(kind::TOOL_ERROR.into());
        }
        if call.was_answered() {
            self.life.connect(at);
            self.life.stderr.forget_before(at.time);
        } else if call.has_kind(kind::DISCONNECT) && self.life.state() == State::Up {
            self.life.die(failure.unwrap_or_default().into(), at);
        }
        Ok(())
    }

    fn error(&mut self, text: &str, at: &Moment, out: &Out) -> Result<(), Skip> {
        if self.calls.any_open() {
            self.bare_error = Some((text.into(), at.clone()));
            Ok(())
        } else if text.starts_with("Connection failed") && self.life.state() != State::Up {
            self.life.fail_to_start(after_colon(text).into(), at);
            Ok(())
        } else {
            self.clients_error(text, at, out)
        }
    }

    fn clients_error(&mut self, text: &str, at: &Moment, out: &Out) -> Result<(), Skip> {
        if let Some(stderr) = text.strip_prefix("Server stderr: ") {
            let describe = |it: &mut Diagnostic| it.session.clone_from(&self.session);
            for line in stderr.lines() {
                self.life.wrote(line, at, out.source.needs.diagnostics.then_some(&describe));
            }
        } else if text.starts_with("Ignoring non-JSON line on stdout") {
            self.life.stray_output(text.into(), at);
        } else if text.starts_with("Failed to fetch tools") {
            self.life.fault(FaultKind::ToolUnavailable, text.into(), at);
        } else {
            return Err(Skip::Ignored);
        }
        Ok(())
    }

    fn settle_bare_error(&mut self, out: &mut Out) {
        if let Some((message, at)) = self.bare_error.take()
            && self.clients_error(&message, &at, out).is_err()
            && !self.logs_failures
            && let Ok(call) = self.calls.end(None, None, &at, out)
        {
            fail(call, &message);
        }
    }

    fn debug(&mut self, text: &str, at: &Moment, out: &mut Out) -> Result<(), Skip> {
        let (first_word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let is_remote = matches!(first_word, "HTTP" | "SSE");
        self.life.launch.http |= is_remote || text.starts_with("Initializing HTTP transport");
        if let Some(tool) = text.strip_prefix("Calling MCP tool: ") {
            self.calling(tool, at, out);
        } else if text.starts_with("Tool call succeeded") {
            self.calls.end(None, None, at, out)?.outcome = Outcome::Ok;
        } else if text.starts_with("Starting connection") {
            self.logs_failures |= text.contains("with timeout");
            self.interrupt_calls();
            // The line that names the transport can come first.
            let http = self.life.launch.http;
            self.life.start(at);
            self.life.launch.http = http;
        } else if text.starts_with("Successfully connected") {
            self.life.launch.http = text.contains("http") || text.contains("sse");
            self.life.connect(at);
        } else if text.starts_with("Connection failed")
            || is_remote && rest.starts_with("Connection failed")
        {
            self.life.fail_to_start(after_colon(text).into(), at);
        } else if text.starts_with("Connection timeout triggered") {
            self.life.suspect(text.replacen("timeout triggered", "timed out", 1).into(), at);
        } else if let Some(error) = text.strip_prefix("Connection error: ") {
            if is_json_complaint(error) {
                self.life.stray_output(error.into(), at);
            } else {
                self.transport_error = Some(error.into());
            }
        } else if rest.starts_with("connection closed after") {
            // "(cleanly)" only means that no transport error came first, so a crash over stdio has it too.
            let error = self.transport_error.take();
            // Over HTTP the client closes without a signal.
            if self.life.launch.http && rest.ends_with("(cleanly)") {
                self.life.stop(at);
            } else {
                self.life.die(error.unwrap_or_else(|| text.into()), at);
            }
            self.interrupt_calls();
        } else if text.starts_with("Sending SIG") || text.starts_with("Terminating MCP server") {
            if self.life.state() == State::Up {
                self.life.stop(at);
            }
        } else if let Some((tool, _)) = named("Retrying tool '", text) {
            self.calls.retrying.push(tool.into());
        } else {
            return Err(Skip::Ignored);
        }
        Ok(())
    }

    fn interrupt_calls(&mut self) {
        self.calls.interrupt(|call| self.life.cut_short(call));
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
