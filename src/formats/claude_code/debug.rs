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
    let text = text.trim_ascii_end();
    let parts = if text.starts_with(b"MCP server \"") {
        split(text.to_str_lossy())
    } else if text.starts_with(b"\"MCP server \\\"") {
        // A paste may have cut the string short.
        let mended = || Json::new(&[text, b"\""].concat()).str().map(|it| it.into_owned().into());
        Json::new(text).str().or_else(mended).and_then(split)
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
    unfinished: Option<Unfinished>,
}

/// The last entry, if its further lines are worth keeping.
struct Unfinished {
    server: usize,
    /// The lines that its server's log has not been given yet.
    text: String,
    /// Set for an error, which waits whole. Otherwise it ended a call, and `text` continues that error.
    error_at: Option<Moment>,
}

impl DebugLog {
    fn finish_entry(&mut self, out: &mut Out) {
        let Some(Unfinished { server, text, error_at }) = self.unfinished.take() else { return };
        let (log, text) = (&mut self.servers[server], text.trim_end());
        if let Some(at) = error_at {
            log.read(text, true, &at, out).ok();
        } else if let Some(error) = log.last_error() {
            *error = [&**error, text].concat().into();
        }
    }
}

impl Reader for DebugLog {
    type Event<'a> = Event<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Event<'a>, Skip> {
        Ok(event(line.text))
    }

    fn accept(&mut self, event: Event, out: &mut Out) -> Result<(), Skip> {
        const LONGEST_ENTRY: usize = 1 << 20;
        if let Event::Bare(line) = event
            && !line.starts_with(b"```")
        {
            let entry = self.unfinished.as_mut().filter(|it| it.text.len() < LONGEST_ENTRY);
            entry.ok_or(Skip::Ignored)?.text.extend(["\n", &line.to_str_lossy()]);
            return Ok(());
        }
        self.finish_entry(out);
        let Event::Entry(Entry { stamp, is_error, server: name, text }) = event else {
            return Err(Skip::Ignored);
        };
        let slot = self.servers.entry(name.clone());
        let (server, time) = (slot.index(), out.time(stamp));
        let log = slot.or_insert_with(|| McpLog::of(name, session_in_path(&out.source.path)));
        let at = out.at(time);
        if is_error {
            self.unfinished = Some(Unfinished { server, text: text.into(), error_at: Some(at) });
        } else {
            log.read(&text, false, &at, out)?;
            let rest = Unfinished { server, text: String::new(), error_at: None };
            self.unfinished = text.starts_with("Tool '").then_some(rest);
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.finish_entry(out);
        self.servers.values_mut().for_each(|log| log.pause(out));
    }

    fn close(self, out: &mut Out) {
        self.servers.into_values().for_each(|log| log.close(out));
    }
}
