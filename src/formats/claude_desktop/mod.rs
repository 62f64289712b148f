//! Claude Desktop, which writes each message to `mcp.log` and again to the server's own file.
//!
//! The two rotate separately, and only a server's own files have its standard error.

mod arguments;
mod gateway;
mod lines;
mod repeats;

use bstr::ByteSlice;
use indexmap::IndexMap;

use super::{
    Format, Grouping, Matching, Sample, Vantage,
    lifecycle::Moment,
    reader::{Out, Reader, Skip, Source},
    rpc::Connection,
};
use crate::{
    input::{Line, holds},
    model::{BlindSpot, Launch, Map, Name, Record, Set, State},
};
use arguments::Arguments;
use gateway::Gateway;
use lines::{Header, Meaning, Title};
use repeats::Repeats;

const DESKTOP: Format = Format {
    json: false,
    skippable_when_old: false,
    grouping: Grouping::Folder,
    matching: Matching::new("claude-desktop", Vantage::Client),
    client: Some("Claude Desktop"),
    caveat: Some(
        "Current Claude Desktop logs hide tool names and tool errors, so those calls are unknown. For the full \
         picture, record the server: mcplog mcp configure --client claude-desktop --record SERVER",
    ),
    ..Format::new::<Desktop>("claude-desktop", |sample| recognises(sample, false))
};

pub static COMBINED: Format =
    Format { matching: Matching { rank: 1, ..DESKTOP.matching }, ..DESKTOP };
pub static PER_SERVER: Format = Format {
    name: "claude-desktop-server",
    recognises: |sample| recognises(sample, true),
    holds_stderr: true,
    ..DESKTOP
};

fn recognises(sample: &Sample, per_server: bool) -> bool {
    let is_its = |header: Header| {
        header.per_server == per_server && !matches!(header.meaning(), Meaning::Other)
    };
    sample.any_line(|line| Header::parse(line).is_some_and(is_its))
}

enum Event<'a> {
    Header { line: &'a [u8], stderr: &'a [u8], header: Header<'a>, meaning: Meaning<'a> },
    Other(&'a [u8]),
}

#[derive(Default)]
struct Desktop {
    servers: IndexMap<Vec<u8>, Connection>,
    files: Map<usize, File>,
    gateway: Gateway,
}

#[derive(Default)]
struct File {
    /// The server of the last header, and its moment.
    last: Option<(usize, Moment)>,
    /// Inside an object dump; true if it may be a list of schema errors.
    dump: Option<bool>,
    /// Set if that dump is the one of a launch.
    arguments: Option<Arguments>,
    /// The servers that it has named.
    seen: Set<Vec<u8>>,
    /// The lines at hand are from a server's own file. In a paste of both files that changes.
    is_per_server: bool,
    /// The lines above its first header, where a paste or a rotated file begins in standard error.
    leading: Vec<String>,
    repeats: Repeats,
}

impl File {
    /// A server's standard error can have a stamp and brackets of its own.
    fn is_stderr(&self, header: &Header, meaning: &Meaning, source: &Source) -> bool {
        let is_one_servers = || {
            source
                .path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"mcp-server-"))
        };
        match meaning {
            Meaning::Traffic(..) => false,
            Meaning::Other => !header.is_the_clients(),
            _ => !self.seen.is_empty() && !self.seen.contains(header.server) && is_one_servers(),
        }
    }
}

fn apply(connection: &mut Connection, meaning: &Meaning, at: &Moment) {
    let life = &mut connection.life;
    match meaning {
        Meaning::Traffic(from, messages) => {
            messages.iter().for_each(|message| connection.message(Some(*from), message, at))
        }
        Meaning::Starting => connection.start(at),
        Meaning::Launched if life.state() == State::Unknown => connection.start(at),
        Meaning::Connected => life.connect(at),
        Meaning::Stopping => life.stop(at),
        Meaning::Closed => life.closed(at),
        Meaning::Died(message)
            if life.state() == State::Unknown && message.starts_with(b"spawn ") =>
        {
            life.fail_to_start(message.to_str_lossy().into(), at)
        }
        Meaning::Died(message) => life.die(message.to_str_lossy().into(), at),
        Meaning::CopyFailed(message) => life.suspect(message.to_str_lossy().into(), at),
        Meaning::Noise(message) => life.stray_output(message.to_str_lossy().into(), at),
        Meaning::Launched | Meaning::Other => {}
    }
}

fn drain(connection: &mut Connection, out: &mut Out) {
    for record in &mut connection.life.records {
        // A failure in the compact wording shows, but the successes around it do not.
        if let Record::Call(call) = record
            && call.tool.is_none()
        {
            call.blind_spot = Some(BlindSpot::Successes);
        }
    }
    connection.drain_into(out);
}

impl File {
    /// A line with no header: the rest of an object dump, or standard error.
    fn other(
        &mut self,
        text: &[u8],
        servers: &mut IndexMap<Vec<u8>, Connection>,
        gateway: &mut Gateway,
        out: &mut Out,
    ) -> Result<(), Skip> {
        const MOST_LEADING: usize = 200;
        if let Some(title) = Title::parse(text) {
            (self.is_per_server, self.dump) = (matches!(title, Title::PerServer(_)), None);
            self.leading.clear();
            if let Title::PerServer(server) = title {
                let last = self.last.take().map(|(_, at)| at);
                self.last = servers.get_index_of(server).zip(last);
            }
            return Err(Skip::Ignored);
        }
        let Some((index, header)) = &self.last else {
            if self.leading.len() < MOST_LEADING && !text.starts_with(b"```") {
                self.leading.push(text.to_str_lossy().into());
            }
            return Err(Skip::Ignored);
        };
        let connection = &mut servers[*index];
        if let Some(is_error_list) =
            self.dump.filter(|_| matches!(text.first(), None | Some(b' ' | b'\t' | b'}' | b']')))
        {
            if let Some(arguments) = &mut self.arguments {
                arguments.read(&text.to_str_lossy(), &mut connection.life.launch);
            }
            if is_error_list && holds!(text, "invalid_union") {
                connection.life.stray_output(
                    "JSON that is not a JSON-RPC message (invalid_union)".into(),
                    header,
                );
            }
            self.dump.take_if(|_| {
                matches!(text, [b'}' | b']', ..]) && !text.trim_ascii_end().ends_with(b"{")
            });
            return Err(Skip::Ignored);
        }
        self.dump = None;
        if !self.is_per_server || text.is_empty() || text.starts_with(b"```") {
            return Err(Skip::Ignored);
        }
        let (text, at) = (text.to_str_lossy(), out.at(header.time));
        connection.stderr(&text, &at);
        gateway.read(&text, &at, out);
        Ok(())
    }
}

impl Reader for Desktop {
    type Event<'a> = Event<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Event<'a>, Skip> {
        let found = Header::parse(line.text)
            .map(|header| (&[][..], header))
            .or_else(|| Header::find(line.text));
        Ok(found.map_or(Event::Other(line.text), |(stderr, header)| Event::Header {
            line: line.text,
            stderr,
            meaning: header.meaning(),
            header,
        }))
    }

    fn accept(&mut self, event: Event, out: &mut Out) -> Result<(), Skip> {
        let Self { servers, files, gateway } = self;
        let file = files.entry(out.source.origin.index).or_insert_with(|| File {
            is_per_server: out.source.format.is(&PER_SERVER),
            ..File::default()
        });
        let (header, meaning) = match event {
            Event::Other(text) => return file.other(text, servers, gateway, out),
            Event::Header { line, header, meaning, .. }
                if file.is_per_server && file.is_stderr(&header, &meaning, out.source) =>
            {
                return file.other(line, servers, gateway, out);
            }
            Event::Header { stderr, header, meaning, .. } => {
                if !stderr.is_empty() {
                    file.other(stderr, servers, gateway, out).ok();
                }
                (header, meaning)
            }
        };
        if !file.seen.contains(header.server) {
            file.seen.insert(header.server.into());
        }
        let index = servers.get_index_of(header.server).unwrap_or_else(|| {
            let name = Some(Name::from_utf8_lossy(header.server));
            servers
                .insert_full(header.server.into(), Connection::new(name, out.source.needs, None))
                .0
        });
        let at = out.at(Some(header.time));
        let connection = &mut servers[index];
        let leading = std::mem::take(&mut file.leading);
        if header.per_server && matches!(meaning, Meaning::Closed | Meaning::Died(_)) {
            leading.iter().for_each(|line| connection.life.stderr.push(line));
        }
        if !file.repeats.is_repeat(&header, &meaning) {
            apply(connection, &meaning, &at);
        } else if header.per_server && matches!(meaning, Meaning::Starting) {
            // `mcp.log` stood first, and its last fault waits for the standard error of this launch.
            connection.life.stderr.forget_before(None);
        }
        file.arguments = header.command().map(|command| {
            connection.life.launch = Launch::default();
            connection.life.launch.push(&command.to_str_lossy());
            Arguments::default()
        });
        drain(connection, out);
        file.is_per_server = header.per_server;
        out.saw(at.time);
        file.dump = header.opens_dump().then(|| header.opens_error_list());
        file.last = Some((index, at));
        if matches!(meaning, Meaning::Other) { Err(Skip::Ignored) } else { Ok(()) }
    }

    fn pause(&mut self, out: &mut Out) {
        for connection in self.servers.values_mut() {
            connection.pause();
            drain(connection, out);
        }
        self.gateway.pause(out);
    }

    fn close(mut self, out: &mut Out) {
        for connection in self.servers.values_mut() {
            connection.close();
            drain(connection, out);
        }
    }
}
