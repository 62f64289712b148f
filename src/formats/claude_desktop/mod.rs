//! Claude Desktop, which writes each message to `mcp.log` and again to the server's own file.
//!
//! The two rotate separately, and only a server's own files have its standard error. So those are
//! read first, and `mcp.log` counts only for the stretches of time that they do not cover.

mod lines;

use std::{path::PathBuf, time::Duration};

use bstr::ByteSlice;
use indexmap::IndexMap;

use super::{
    Company, Format, Sample,
    reader::{Out, Reader, Skip, Source},
    rpc::{Connection, Moment, Side},
};
use crate::{
    input::{Line, holds},
    model::{BlindSpot, Map, Name, Record, Time},
};
use lines::{Headed, Said};

const DESKTOP: Format = Format {
    json: false,
    ages: false,
    company: Company::Always("claude-desktop"),
    client: Some("Claude Desktop"),
    caveat: Some(
        "Current Claude Desktop logs hide tool names and tool errors, so those calls are unknown. For the full \
         picture, record the server: mcplog mcp configure --client claude-desktop --record SERVER",
    ),
    ..Format::new::<Desktop>("claude-desktop", |sample| recognises(sample, false))
};

pub static COMBINED: Format = DESKTOP;
pub static PER_SERVER: Format = Format {
    name: "claude-desktop-server",
    recognises: |sample| recognises(sample, true),
    ..DESKTOP
};

/// The two files stamp an error up to a tenth of a second apart.
const SKEW: Duration = Duration::from_secs(1);

fn recognises(sample: &Sample, per_server: bool) -> bool {
    let is_its =
        |header: Headed| header.per_server == per_server && !matches!(header.said(), Said::Other);
    sample.any_line(|line| Headed::parse(line).is_some_and(is_its))
}

enum Event<'a> {
    Header { line: &'a [u8], stderr: &'a [u8], header: Headed<'a>, said: Said<'a> },
    Other(&'a [u8]),
}

#[derive(Default)]
struct Desktop {
    /// By folder and name, since logs of several machines may be read at once.
    servers: IndexMap<(Option<PathBuf>, Vec<u8>), Server>,
}

struct Server {
    /// As its own files tell it, and as `mcp.log` does.
    own: Connection,
    combined: Connection,
    /// Each of its own files, with its first and last time.
    covered: Vec<(usize, Time, Time)>,
    /// The calls at the very start of those files, where times alone cannot tell what they hold.
    first_calls: Vec<(Time, Vec<u8>)>,
}

#[derive(Default)]
struct File {
    /// The server of the last header, and its moment.
    last: Option<(usize, Moment)>,
    /// Inside an object dump; true if it may be a list of schema errors.
    dump: Option<bool>,
    /// Where each server that it has named stands in `Desktop::servers`.
    seen: Map<Vec<u8>, usize>,
}

impl File {
    /// A server's standard error can have a stamp and brackets of its own.
    fn is_stderr(&self, header: &Headed, said: &Said, source: &Source) -> bool {
        let is_one_servers = || {
            source
                .path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"mcp-server-"))
        };
        match said {
            Said::Traffic(..) => false,
            Said::Other => !header.is_the_clients(),
            _ => {
                !self.seen.is_empty() && !self.seen.contains_key(header.server) && is_one_servers()
            }
        }
    }
}

impl Server {
    fn is_covered(&self, time: Time, live: bool) -> bool {
        self.covered
            .iter()
            .any(|&(_, first, last)| time >= first - SKEW && (live || time <= last + SKEW))
    }

    fn hear_own(&mut self, said: &Said, time: Time, at: &Moment) {
        let source = at.location.origin.index;
        let (_, first, last) = match self.covered.last_mut().filter(|(index, ..)| *index == source)
        {
            Some(known) => known,
            None => self.covered.push_mut((source, time, time)),
        };
        (*first, *last) = (time.min(*first), time.max(*last));
        if let Said::Traffic(_, messages) = said
            && time <= *first + 2 * SKEW
        {
            let calls = messages.iter().filter(|message| message.method == b"tools/call");
            self.first_calls.extend(calls.map(|call| (time, call.id.raw().to_vec())));
        }
        hear(&mut self.own, said, at);
    }

    /// Whether one of its own files has this call of `mcp.log`.
    fn has_call(&self, id: &[u8], time: Time, live: bool) -> bool {
        let is_inside =
            |&(_, first, last): &(_, Time, Time)| time > first + SKEW && (live || time <= last);
        self.covered.iter().any(is_inside)
            || self
                .first_calls
                .iter()
                .any(|(then, known)| then.distance(time) <= SKEW && known == id)
    }

    fn hear_combined(&mut self, said: &Said, time: Time, at: &Moment, live: bool) {
        let Said::Traffic(from, messages) = said else { return hear(&mut self.combined, said, at) };
        for message in messages {
            if message.method != b"tools/call" || !self.has_call(message.id.raw(), time, live) {
                self.combined.message(Some(*from), message, at);
            }
            // The server's own file may have been copied just before the answer reached it.
            let is_later = self.covered.iter().all(|&(.., last)| time > last);
            if is_later && !live && *from == Side::Server && message.reply.is_some() {
                self.own.message(Some(*from), message, at);
            }
        }
    }

    fn drain(&mut self, live: bool, emit: &mut dyn FnMut(Record)) {
        let mut combined = std::mem::take(&mut self.combined.records);
        combined.retain(|record| {
            matches!(record, Record::Call(_))
                || record.place().0.is_none_or(|time| !self.is_covered(time, live))
        });
        for mut record in self.own.records.drain(..).chain(combined) {
            // A failure in the compact wording shows, but the successes around it do not.
            if let Record::Call(call) = &mut record
                && call.tool.is_none()
            {
                call.blind_spot = Some(BlindSpot::Successes);
            }
            emit(record);
        }
    }
}

fn hear(connection: &mut Connection, said: &Said, at: &Moment) {
    match said {
        Said::Traffic(from, messages) => {
            messages.iter().for_each(|message| connection.message(Some(*from), message, at))
        }
        Said::Starting => connection.start(at),
        Said::Connected => connection.connect(at),
        Said::Stopping => connection.stop(at),
        Said::Closed => {
            connection.suspect("Server transport closed before the handshake".into(), at)
        }
        Said::Died(message) => connection.die(message.to_str_lossy().into(), at),
        Said::CopyFailed(message) => connection.suspect(message.to_str_lossy().into(), at),
        Said::Noise(message) => connection.noise(message.to_str_lossy().into(), at),
        Said::Other => {}
    }
}

impl Desktop {
    fn server_index(&mut self, file: &mut File, name: &[u8], source: &Source) -> usize {
        if let Some(index) = file.seen.get(name) {
            return *index;
        }
        let entry = self.servers.entry((source.path.parent().map(PathBuf::from), name.to_vec()));
        let index = entry.index();
        let connection = || Connection::new(Some(Name::from_utf8_lossy(name)), source.needs, None);
        entry.or_insert_with(|| Server {
            own: connection(),
            combined: connection(),
            covered: Vec::new(),
            first_calls: Vec::new(),
        });
        file.seen.insert(name.to_vec(), index);
        index
    }

    /// A line with no header: the rest of an object dump, or standard error.
    fn other(&mut self, file: &mut File, text: &[u8], out: &mut Out) -> Result<(), Skip> {
        let (index, header) = file.last.as_ref().ok_or(Skip::Ignored)?;
        let (server, per_server) = (&mut self.servers[*index], out.source.format.is(&PER_SERVER));
        if let Some(is_error_list) =
            file.dump.filter(|_| matches!(text.first(), None | Some(b' ' | b'\t' | b'}' | b']')))
        {
            if is_error_list && holds!(text, "invalid_union") {
                let connection = if per_server { &mut server.own } else { &mut server.combined };
                connection
                    .noise("JSON that is not a JSON-RPC message (invalid_union)".into(), header);
            }
            file.dump.take_if(|_| matches!(text, [b'}' | b']', ..]) && !text.ends_with(b"{"));
            return Err(Skip::Ignored);
        }
        file.dump = None;
        if !per_server || text.is_empty() {
            return Err(Skip::Ignored);
        }
        server.own.stderr(&text.to_str_lossy(), &out.at(header.time));
        Ok(())
    }
}

impl Reader for Desktop {
    type Event<'a> = Event<'a>;
    type Stream = File;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Event<'a>, Skip> {
        let found = Headed::parse(line.text)
            .map(|header| (&[][..], header))
            .or_else(|| Headed::find(line.text));
        Ok(found.map_or(Event::Other(line.text), |(stderr, header)| Event::Header {
            line: line.text,
            stderr,
            said: header.said(),
            header,
        }))
    }

    fn accept(&mut self, file: &mut File, event: Event, out: &mut Out) -> Result<(), Skip> {
        let per_server = out.source.format.is(&PER_SERVER);
        let (header, said) = match event {
            Event::Other(text) => return self.other(file, text, out),
            Event::Header { line, header, said, .. }
                if per_server && file.is_stderr(&header, &said, out.source) =>
            {
                return self.other(file, line, out);
            }
            Event::Header { stderr, header, said, .. } => {
                if !stderr.is_empty() {
                    self.other(file, stderr, out).ok();
                }
                (header, said)
            }
        };
        let (index, at) =
            (self.server_index(file, header.server, out.source), out.at(Some(header.time)));
        let (server, live) = (&mut self.servers[index], out.source.needs.live);
        if per_server {
            server.hear_own(&said, header.time, &at);
        } else {
            server.hear_combined(&said, header.time, &at, live);
        }
        server.drain(live, &mut |record| out.emit(record));
        out.has_room(server.own.waiting().max(server.combined.waiting()));
        out.saw(at.time);
        file.dump = header.opens_dump().then(|| header.opens_error_list());
        file.last = Some((index, at));
        if matches!(said, Said::Other) { Err(Skip::Ignored) } else { Ok(()) }
    }

    fn pause(&mut self, _: &mut File, out: &mut Out) {
        let live = out.source.needs.live;
        for server in self.servers.values_mut().take_while(|_| live) {
            server.own.pause();
            server.combined.pause();
            server.drain(true, &mut |record| out.records.push(record));
        }
    }

    fn finish(&mut self, records: &mut Vec<Record>) {
        for server in self.servers.values_mut() {
            server.own.close();
            server.combined.close();
            server.drain(false, &mut |record| records.push(record));
        }
    }
}
