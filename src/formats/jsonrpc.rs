//! Captured JSON-RPC: one bare message a line, or mcpsnoop's envelopes around them.

use bstr::ByteSlice;
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::{
    Format, Grouping, Matching, Sample, Vantage,
    reader::{Out, Reader, Skip, Source, fields, object, stamp},
    rpc::{Connection, Message, Side},
};
use crate::{
    input::Line,
    json::Json,
    model::{Name, Record, Stamp},
};

pub static CAPTURE: Format = Format {
    embeds: true,
    matching: Matching::new("jsonrpc", Vantage::Proxy),
    stamped_text: |_| None,
    grouping: Grouping::Rotations,
    ..Format::new::<Capture>("jsonrpc", is_capture)
};
pub static MCPSNOOP: Format = Format {
    client: Some("mcpsnoop"),
    matching: Matching::new("mcpsnoop", Vantage::Proxy),
    skippable_when_old: false,
    grouping: Grouping::Rotations,
    ..Format::new::<Snoop>("mcpsnoop", |sample| sample.has_keys(["session_id", "seq", "direction"]))
};

fn is_capture(sample: &Sample) -> bool {
    sample.objects.iter().any(|line| line.get("jsonrpc").is("2.0") && Message::new(line).is_some())
}

#[derive(Default)]
struct Capture(Option<Connection>);

impl Reader for Capture {
    /// A message, or a line that is none.
    type Event<'a> = Result<Message<'a>, &'a [u8]>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Self::Event<'a>, Skip> {
        match object(line) {
            Ok(object) => Ok(Message::new(&object).ok_or(line.text)),
            Err(Skip::Damaged) if !line.text.starts_with(b"{\"") => Ok(Err(line.text)),
            Err(skip) => Err(skip),
        }
    }

    fn accept(&mut self, event: Self::Event<'_>, out: &mut Out) -> Result<(), Skip> {
        // Text above the first message is whoever saved the capture talking, not the server.
        if self.0.is_none() && event.is_err() {
            return Err(Skip::Ignored);
        }
        let connection =
            self.0.get_or_insert_with(|| Connection::new(None, out.source.needs, None));
        let time = out.time(None);
        match event {
            Ok(message) => {
                connection.message(None, &message, &out.at(time));
                if message.method == b"initialize" {
                    // The next server in this capture may be another.
                    connection.life.records.retain(|record| !matches!(record, Record::Server(_)));
                    connection.drain_into(out);
                    connection.life.server = None;
                }
            }
            Err(text) => connection.life.stray_output(text.to_str_lossy().into(), &out.at(time)),
        }
        // Only a result names the server, so the errors and noise before the first one wait for it.
        const MOST_NAMELESS: usize = 1000;
        let may_be_named = !connection.is_connected() && connection.life.server.is_none();
        if !may_be_named || connection.life.records.len().max(connection.waiting()) >= MOST_NAMELESS
        {
            connection.drain_into(out);
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        if let Some(connection) = &mut self.0 {
            connection.pause();
            connection.drain_into(out);
        }
    }

    fn close(self, out: &mut Out) {
        if let Some(mut connection) = self.0 {
            connection.close();
            connection.drain_into(out);
        }
    }
}

/// Its connections, by session and id.
#[derive(Default)]
struct Snoop(IndexMap<[Option<Name>; 2], Connection>);

struct Frame<'a> {
    stamp: Option<Stamp>,
    /// The session, the server's label and the connection.
    names: [Json<'a>; 3],
    content: Content<'a>,
}

enum Content<'a> {
    Messages(Side, SmallVec<[Message<'a>; 1]>),
    Noise(Json<'a>),
    Stderr(Json<'a>),
}

impl Reader for Snoop {
    type Event<'a> = Frame<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Frame<'a>, Skip> {
        let [session, label, connection, time, direction, raw, text, truncated] = fields(
            line,
            [
                "session_id",
                "server_label",
                "conn_id",
                "ts",
                "direction",
                "raw",
                "text",
                "truncated",
            ],
        )?;
        let content = match (direction.keyword(), Message::all(raw.raw())) {
            (b"stderr", _) => Content::Stderr(text.or(raw)),
            (b"c2s", Some(messages)) => Content::Messages(Side::Client, messages),
            (b"s2c", Some(messages)) => Content::Messages(Side::Server, messages),
            (b"s2c", None) if !truncated.is_true() && text.or(raw).is_set() => {
                Content::Noise(text.or(raw))
            }
            _ => return Err(Skip::Ignored),
        };
        Ok(Frame { stamp: stamp(time), names: [session, label, connection], content })
    }

    fn accept(&mut self, frame: Frame, out: &mut Out) -> Result<(), Skip> {
        let [session, label, id] = frame.names.map(Json::text::<Name>);
        let connection = self
            .0
            .entry([session.clone(), id])
            .or_insert_with(|| Connection::new(label, out.source.needs, None));
        connection.session = session;
        let time = out.time(frame.stamp);
        let at = out.at(time);
        match frame.content {
            Content::Messages(from, messages) => {
                messages.iter().for_each(|message| connection.message(Some(from), message, &at))
            }
            Content::Noise(text) => {
                connection.life.stray_output(text.text().unwrap_or_default(), &at)
            }
            Content::Stderr(text) => {
                connection.piped_stderr(text.str().unwrap_or_default().trim_end(), &at)
            }
        }
        connection.drain_into(out);
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        for connection in self.0.values_mut() {
            connection.pause();
            connection.drain_into(out);
        }
    }

    fn close(self, out: &mut Out) {
        for mut connection in self.0.into_values() {
            connection.close();
            connection.drain_into(out);
        }
    }
}
