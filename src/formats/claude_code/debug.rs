//! Claude Code's debug log, in which the entries of every server's `mcp-logs` stand among others.

use std::{borrow::Cow, path::Path};

use bstr::ByteSlice;
use indexmap::IndexMap;

use super::logs::McpLog;
use crate::{
    formats::{
        Sample,
        lifecycle::Moment,
        reader::{Out, Reader, Skip, Source},
    },
    input::Line,
    json::Json,
    model::{Name, Stamp},
};

pub fn recognises(sample: &Sample) -> bool {
    sample.any_line(|line| matches!(event(line), Event::Entry(_)))
}

pub struct Entry<'a> {
    stamp: Option<Stamp>,
    is_error: bool,
    server: Name,
    text: Cow<'a, str>,
}

pub enum Event<'a> {
    Entry(Entry<'a>),
    /// An entry that is not about a server.
    Unrelated,
    /// In 2025 an entry went on in lines with no header.
    Bare(&'a [u8]),
}

/// `TIME [LEVEL] MCP server "NAME": TEXT`. An error has no colon, and early logs have no time.
fn event(line: &[u8]) -> Event<'_> {
    const LEVELS: [&str; 5] = ["[DEBUG] ", "[ERROR] ", "[WARN] ", "[INFO] ", "[VERBOSE] "];
    let (stamp, rest) = match Stamp::split(line) {
        Some((stamp, rest)) => (Some(stamp), rest.trim_ascii_start()),
        None => (None, line),
    };
    let Some(text) = LEVELS.iter().find_map(|level| rest.strip_prefix(level.as_bytes())) else {
        return Event::Bare(line);
    };
    let parts = if text.starts_with(b"MCP server \"") {
        split(text.to_str_lossy())
    } else if text.starts_with(b"\"MCP server \\\"") {
        Json::new(text).str().and_then(split)
    } else {
        None
    };
    let is_error = rest.starts_with(b"[ERROR]");
    parts.map_or(Event::Unrelated, |(server, text)| {
        Event::Entry(Entry { stamp, is_error, server, text })
    })
}

fn split(entry: Cow<str>) -> Option<(Name, Cow<str>)> {
    fn parts(entry: &str) -> Option<(Name, &str)> {
        let (server, text) = entry.strip_prefix("MCP server \"")?.split_once('"')?;
        Some((server.into(), text.strip_prefix(": ").or(text.strip_prefix(' '))?))
    }
    match entry {
        Cow::Borrowed(entry) => parts(entry).map(|(server, text)| (server, text.into())),
        Cow::Owned(entry) => parts(&entry).map(|(server, text)| (server, text.to_owned().into())),
    }
}

/// The file is named by its session's UUID.
fn session_in_path(path: &Path) -> Option<Name> {
    let is_uuid =
        |it: &&str| it.len() == 36 && it.bytes().all(|c| c == b'-' || c.is_ascii_hexdigit());
    path.file_name()?.to_str()?.split('.').next().filter(is_uuid).map(Name::from)
}

#[derive(Default)]
pub struct DebugLog {
    servers: IndexMap<Name, McpLog, foldhash::fast::RandomState>,
    /// The entry that a bare line would continue: its server, how it began, and when.
    last: Option<(usize, Name, Moment)>,
}

impl Reader for DebugLog {
    type Event<'a> = Event<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Event<'a>, Skip> {
        Ok(event(line.text))
    }

    fn accept(&mut self, event: Event, out: &mut Out) -> Result<(), Skip> {
        match event {
            Event::Unrelated => {
                self.last = None;
                Err(Skip::Ignored)
            }
            Event::Bare(line) => {
                let (index, first, at) = self.last.as_ref().ok_or(Skip::Ignored)?;
                let line =
                    Some(line.to_str_lossy()).filter(|line| !line.is_empty() && line != "```");
                self.servers[*index].continue_entry(first, &line.ok_or(Skip::Ignored)?, at, out)
            }
            Event::Entry(Entry { stamp, is_error, server, text }) => {
                let slot = self.servers.entry(server.clone());
                let (index, time) = (slot.index(), out.time(stamp));
                let log =
                    slot.or_insert_with(|| McpLog::of(server, session_in_path(&out.source.path)));
                let at = out.at(time);
                let used = log.read(&text, is_error, &at, out);
                self.last = used.ok().map(|()| (index, text.chars().take(20).collect(), at));
                used
            }
        }
    }

    fn pause(&mut self, out: &mut Out) {
        self.servers.values_mut().for_each(|log| log.pause(out));
    }

    fn close(self, out: &mut Out) {
        self.servers.into_values().for_each(|log| log.close(out));
    }
}
