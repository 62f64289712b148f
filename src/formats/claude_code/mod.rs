//! Claude Code, whose `mcp-logs` and transcripts hold the same calls.
//!
//! The logs have true latencies and failed starts, so they are read first, and a transcript counts
//! only for the calls that they do not cover.

mod logs;
mod transcript;

use std::{collections::BTreeSet, ops::RangeInclusive, time::Duration};

use super::{
    Company, Format,
    reader::{Out, Reader, Skip, Source},
    rpc,
};
use crate::{
    input::Line,
    model::{Call, Map, Name, Outcome, Record, Time, kind, slug},
};

const CLAUDE_CODE: Format = Format {
    ages: false,
    company: Company::Always("claude-code"),
    client: Some("Claude Code"),
    ..Format::new::<ClaudeCode>("claude-code-logs", logs::recognises)
};

pub static LOGS: Format = CLAUDE_CODE;
pub static TRANSCRIPT: Format = Format {
    name: "claude-code-transcript",
    recognises: transcript::recognises,
    ages: true,
    ..CLAUDE_CODE
};

/// Ends a call with an error in the client's wording, which tells whose failure it was.
fn fail(call: &mut Call, message: &str) {
    let from_client =
        message.starts_with("MCP error -32001") || message.starts_with("MCP server \"");
    let is_limit = message.starts_with("tool \"") || message.starts_with("Request timed out");
    if (from_client || is_limit) && rpc::is_timeout(message) {
        call.fail(kind::TIMEOUT, Some(message.into()));
    } else if from_client && message.contains("AbortError") || message.starts_with("AbortError") {
        (call.outcome, call.error) = (Outcome::Cancelled, Some(message.into()));
    } else {
        let kind = if message.starts_with("MCP error -") {
            kind::PROTOCOL_ERROR
        } else {
            kind::TOOL_ERROR
        };
        call.fail(kind, Some(message.into()));
    }
}

/// What the `mcp-logs` have shown. Servers go by their slugs, as each log spells them differently.
#[derive(Default)]
struct Logged {
    /// The first spelling met of each server.
    names: Map<Name, Name>,
    /// The real names of tools that transcripts spell with `_` for other signs, by server and that spelling.
    tools: Map<(Name, Name), Name>,
    /// The stretches for which each session and server has a log.
    sessions: Map<(Name, Name), Vec<RangeInclusive<Time>>>,
    /// When each tool of each server was called. A resumed session changes its id, but not these.
    starts: Map<(Name, Name), BTreeSet<(Time, u64)>>,
    has_transcripts: bool,
}

impl Logged {
    const SLACK: Duration = Duration::from_secs(1);

    fn name(&mut self, server: &str) -> Name {
        self.names.entry(slug(server)).or_insert_with(|| server.into()).clone()
    }

    fn tool(&self, server: &str, tool: &str) -> Name {
        self.tools.get(&(slug(server), tool.into())).cloned().unwrap_or_else(|| tool.into())
    }

    fn note_session(&mut self, session: &Name, server: &str, stretch: RangeInclusive<Time>) {
        self.sessions.entry((session.clone(), slug(server))).or_default().push(stretch);
    }

    fn note_call(&mut self, server: &str, tool: &str, time: Time, line: u64) {
        if self.has_transcripts {
            self.starts.entry((slug(server), slug(tool))).or_default().insert((time, line));
            let is_odd = |c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c);
            if tool.contains(is_odd) {
                self.tools.insert((slug(server), tool.replace(is_odd, "_").into()), tool.into());
            }
        }
    }

    /// Whether a transcript's call, asked for at `asked` in one of `sessions`, is in the logs.
    fn covers(&mut self, call: &Call, asked: Option<Time>, sessions: [Option<&Name>; 2]) -> bool {
        let Some(asked) = asked.filter(|_| !self.sessions.is_empty()) else { return false };
        let server = slug(call.server_name());
        let answered = call.time.filter(|&time| time > asked).unwrap_or(asked + Self::SLACK);
        let by_time =
            self.starts.get_mut(&(server.clone(), slug(call.tool_name()))).is_some_and(|starts| {
                let twin =
                    starts.range((asked - Self::SLACK, 0)..=(answered, u64::MAX)).next().copied();
                twin.is_some_and(|twin| starts.remove(&twin))
            });
        let stretches = |session: &Name| self.sessions.get(&(session.clone(), server.clone()));
        let overlaps = |logged: &RangeInclusive<Time>| {
            *logged.start() <= answered + Self::SLACK && asked <= *logged.end()
        };
        by_time || sessions.into_iter().flatten().filter_map(stretches).flatten().any(overlaps)
    }
}

enum Event<'a> {
    Log(logs::Entry<'a>),
    Transcript(transcript::Row<'a>),
}

#[derive(Default)]
struct ClaudeCode {
    logged: Logged,
    transcripts: transcript::Transcripts,
}

impl Reader for ClaudeCode {
    type Event<'a> = Event<'a>;
    type Stream = Option<logs::Log>;

    fn new(formats: &[&'static Format]) -> Self {
        let has_transcripts = formats.iter().any(|format| format.is(&TRANSCRIPT));
        Self { logged: Logged { has_transcripts, ..Logged::default() }, ..Self::default() }
    }

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
        if source.format.is(&LOGS) {
            logs::parse(line, source).map(Event::Log)
        } else {
            transcript::parse(line, source).map(Event::Transcript)
        }
    }

    #[inline(always)]
    fn accept(
        &mut self,
        log: &mut Option<logs::Log>,
        event: Event,
        out: &mut Out,
    ) -> Result<(), Skip> {
        match event {
            Event::Log(entry) => log
                .get_or_insert_with(|| logs::Log::new(out.source, &mut self.logged))
                .accept(entry, &mut self.logged, out),
            Event::Transcript(row) => self.transcripts.accept(row, &mut self.logged, out),
        }
    }

    fn pause(&mut self, log: &mut Option<logs::Log>, out: &mut Out) {
        if let Some(log) = log {
            log.pause(&mut self.logged, out);
        }
    }

    fn close(&mut self, log: Option<logs::Log>, out: &mut Out) {
        if let Some(log) = log {
            log.close(out);
        }
    }

    fn finish(&mut self, records: &mut Vec<Record>) {
        self.transcripts.finish(&mut self.logged, records);
    }
}
