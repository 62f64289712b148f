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
    Header { stderr: &'a [u8], header: Headed<'a>, said: Said<'a> },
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

impl Server {
    fn is_covered(&self, time: Time, slack: Duration, live: bool) -> bool {
        self.covered
            .iter()
            .any(|&(_, first, last)| time >= first - slack && (live || time <= last + slack))
    }

    fn cover(&mut self, source: usize, time: Time) {
        match self.covered.last_mut().filter(|(index, ..)| *index == source) {
            Some((_, first, last)) => (*first, *last) = (time.min(*first), time.max(*last)),
            None => self.covered.push((source, time, time)),
        }
    }

    fn hear_combined(&mut self, said: &Said, time: Time, at: &Moment, live: bool) {
        let covered = self.is_covered(time, Duration::ZERO, live);
        let Said::Traffic(from, messages) = said else { return hear(&mut self.combined, said, at) };
        for message in messages {
            let is_call = message.method == b"tools/call";
            if !(covered && is_call) {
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
                || record.place().0.is_none_or(|time| !self.is_covered(time, SKEW, live))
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
        Ok(
            match Headed::parse(line.text)
                .map(|header| (&[][..], header))
                .or_else(|| Headed::find(line.text))
            {
                Some((stderr, header)) => Event::Header { stderr, said: header.said(), header },
                None => Event::Other(line.text),
            },
        )
    }

    fn accept(&mut self, file: &mut File, event: Event, out: &mut Out) -> Result<(), Skip> {
        let per_server = out.source.format.is(&PER_SERVER);
        let (header, said) = match event {
            Event::Other(text) => return self.other(file, text, out),
            Event::Header { stderr, header, said } => {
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
            server.cover(out.source.origin.index, header.time);
            hear(&mut server.own, &said, &at);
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
