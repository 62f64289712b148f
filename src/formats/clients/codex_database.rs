//! The rows of Codex's log database, which show its servers' starts and their standard error.

use std::{borrow::Cow, collections::VecDeque, time::Duration};

use crate::{
    formats::{
        Format, Matching, Vantage,
        lifecycle::{Lifecycles, Moment},
        reader::{Out, Reader, Skip, Source, fields},
        stderr::BURST,
    },
    input::Line,
    json::Json,
    model::{Clues, Launch, Map, Name, Time, cause::nearby_heading, fingerprint, mark},
};

pub static FORMAT: Format = Format {
    skippable_when_old: false,
    matching: Matching { rank: 3, ..Matching::new("codex", Vantage::Client) },
    client: Some("Codex"),
    ..Format::new::<CodexDatabase>("codex-database", |it| super::is_database_of("codex", it))
};

/// The lines of one write are logged closer together than this.
const ONE_WRITE: Duration = Duration::from_millis(10);
/// Of writes this close together, any may be that of the server that then failed.
const CONFUSABLE: Duration = Duration::from_millis(100);
const MOST_WRITES: usize = 64;
const MOST_LINES: usize = 2000;

struct Row<'a> {
    time: Option<Time>,
    process: u64,
    body: Cow<'a, str>,
}

/// Lines of standard error that came together. Codex names their command, which servers can share.
struct Write {
    process: u64,
    command: String,
    start: Time,
    end: Time,
    lines: Vec<String>,
}

#[derive(Default)]
struct CodexDatabase {
    lives: Lifecycles,
    writes: VecDeque<Write>,
    /// When each server last failed to start.
    failed: Map<Name, Time>,
}

impl Reader for CodexDatabase {
    type Event<'a> = Row<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Row<'a>, Skip> {
        let [micros, process, body] = fields(line, ["micros", "process", "body"])?;
        let (time, body) = (micros.number().and_then(Time::from_micros), body.str());
        Ok(Row { time, process: fingerprint(process.raw()), body: body.ok_or(Skip::Ignored)? })
    }

    fn accept(&mut self, row: Row, out: &mut Out) -> Result<(), Skip> {
        let (time, body) = (row.time.ok_or(Skip::Ignored)?, &*row.body);
        let at = out.at(row.time);
        let stderr = body.split_once("MCP server stderr (").and_then(|it| it.1.split_once("):"));
        if let Some((command, line)) = stderr {
            self.wrote(row.process, command, line.strip_prefix(' ').unwrap_or(line), time);
        } else if let Some((server, why)) = failed_start(body) {
            self.fail(row.process, server, &why, time, &at, out);
        } else {
            let life = self.lives.of(Some(good_start(body).ok_or(Skip::Ignored)?.into()));
            life.connect(&at);
            life.drain_into(out);
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.lives.pause(out);
    }

    fn close(self, out: &mut Out) {
        self.lives.close(out);
    }
}

impl CodexDatabase {
    fn wrote(&mut self, process: u64, command: &str, line: &str, time: Time) {
        let goes_on = |write: &&mut Write| {
            write.process == process
                && write.command == command
                && time.since(write.end) <= ONE_WRITE
        };
        if let Some(write) = self.writes.iter_mut().rev().find(goes_on) {
            write.end = time;
            if write.lines.len() < MOST_LINES {
                write.lines.push(line.into());
            }
            return;
        }
        if self.writes.len() == MOST_WRITES {
            self.writes.pop_front();
        }
        let (command, lines) = (command.into(), vec![line.into()]);
        self.writes.push_back(Write { process, command, start: time, end: time, lines });
    }

    /// The standard error just before a server's exit at `time`, under the names of its commands.
    /// If there is only one, that command too.
    fn take_nearby(&mut self, process: u64, time: Time) -> (Vec<String>, Option<String>) {
        let is_near = |write: &Write| write.process == process && time.since(write.end) <= BURST;
        let Some(last) = self.writes.iter().rposition(is_near) else { return Default::default() };
        let start = self.writes[last].start;
        let nearby: Vec<_> = (self.writes.iter())
            .filter(|write| is_near(write) && start.since(write.end) <= CONFUSABLE)
            .collect();
        let mut lines = Vec::new();
        for write in &nearby {
            lines.push(nearby_heading(&write.command));
            lines.extend_from_slice(&write.lines);
        }
        // Where there are several, the others may belong to a failure that is yet to be logged.
        let only = if nearby.len() == 1 { self.writes.remove(last) } else { None };
        (lines, only.map(|write| write.command))
    }

    fn fail(
        &mut self,
        process: u64,
        server: Name,
        why: &str,
        time: Time,
        at: &Moment,
        out: &mut Out,
    ) {
        // One failure can be logged under two targets.
        if self.failed.insert(server.clone(), time).is_some_and(|last| time.since(last) <= BURST) {
            return;
        }
        let has_exited = why.contains("connection closed") || why.contains("Broken pipe");
        let (stderr, command) =
            if has_exited { self.take_nearby(process, time) } else { Default::default() };
        let life = self.lives.of(Some(server));
        life.stderr.forget_before(None);
        life.launch = Launch { command: command.map(Into::into), http: false };
        stderr.iter().for_each(|line| life.stderr.push(line));
        life.fail_to_start(why.into(), at);
        if let Some(death) = life.death() {
            death.clues = out.clues(|| Clues { id: mark((process, time)), ..Clues::default() });
        }
        life.pause();
        life.drain_into(out);
    }
}

/// `MCP server startup failed server_name="NAME" error=WHY`, or `unavailable` with `reason="WHY"`.
fn failed_start(body: &str) -> Option<(Name, Cow<'_, str>)> {
    let leads = ["MCP server startup failed server_name=", "MCP server unavailable server_name="];
    let rest = leads.iter().find_map(|lead| Some(body.split_once(lead)?.1))?;
    let (server, rest) = rest
        .strip_prefix('"')
        .and_then(|it| it.split_once('"'))
        .or_else(|| Some(rest.split_once(' ').unwrap_or((rest, ""))))?;
    let why = ["error=", "reason="].iter().find_map(|key| Some(rest.split_once(key)?.1));
    let why = why.unwrap_or("MCP server startup failed");
    Some((server.into(), Json::new(why.as_bytes()).str().unwrap_or(why.into())))
}

/// `...start_server_task{server_name=NAME}:serve_inner: Service initialized as client`.
fn good_start(body: &str) -> Option<&str> {
    let (spans, _) = body.split_once(": Service initialized as client")?;
    Some(spans.rsplit_once("{server_name=")?.1.split_once('}')?.0.trim_matches('"'))
}
