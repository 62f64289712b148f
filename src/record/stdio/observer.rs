//! Turns the bytes that went by into records, with the same pairing that reads captured traffic.

use std::{ffi::OsString, process::ExitStatus, time::SystemTime};

use bstr::ByteSlice;

use crate::{
    formats::{
        lifecycle::Moment,
        rpc::{Connection, Message, Side},
    },
    input::LINE_LIMIT,
    model::{Call, Name, Record, Text},
    record::{
        logger::{Observe, at, needs, run_name, says_it_failed},
        queue::Seen,
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Input,
    Output,
    Errors,
}

pub enum Event {
    Bytes(Channel, Vec<u8>),
    /// Some bytes were not queued.
    Gap(Channel),
    InputEnded,
    #[cfg_attr(not(unix), expect(dead_code))]
    Signalled,
    Exited(ExitStatus),
    NotStarted(String),
}

impl Seen for Event {
    fn size(&self) -> usize {
        if let Self::Bytes(_, bytes) = self { bytes.len() } else { 0 }
    }

    fn without_traffic(self) -> Self {
        if let Self::Bytes(channel, _) = self { Self::Gap(channel) } else { self }
    }

    fn repeats(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::Gap(one), Self::Gap(other)) if one == other)
    }
}

/// A line that has not ended yet.
#[derive(Default)]
struct Partial {
    bytes: Vec<u8>,
    /// Some of it is missing, because it was too long or the queue was full.
    is_cut: bool,
}

pub struct Observer {
    connection: Connection,
    partial: [Partial; 3],
    client_left: bool,
    signalled: bool,
}

impl Observe for Observer {
    type Event = Event;

    fn observe(&mut self, event: Event, at: &Moment) -> bool {
        let is_last = matches!(event, Event::Exited(_) | Event::NotStarted(_));
        match event {
            Event::Bytes(channel, bytes) => self.split(channel, &bytes, at),
            Event::Gap(channel) => self.partial[channel as usize].is_cut = true,
            Event::InputEnded => {
                self.end_line(Channel::Input, at);
                self.client_left = true;
            }
            Event::Signalled => self.signalled = true,
            Event::NotStarted(why) => self.end(Some(why), at),
            Event::Exited(status) => {
                let was_asked_to = self.signalled || self.client_left && status.success();
                self.end(
                    (!was_asked_to).then(|| format!("the server ended by itself ({status})")),
                    at,
                );
            }
        }
        is_last
    }

    fn pause(&mut self, _: &Moment) {
        self.connection.pause();
    }

    fn take_records(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.connection.life.records)
    }

    fn open_calls(&self) -> impl Iterator<Item = (&Call, &Option<Name>, &Option<Name>)> {
        let Connection { life, session, .. } = &self.connection;
        self.connection.open_calls().map(move |call| (call, &life.server, session))
    }
}

impl Observer {
    pub fn new(name: Name, command: &[OsString], values: bool) -> Self {
        let mut connection = Connection::new(Some(name), needs(values), Some(says_it_failed));
        connection.session = Some(run_name());
        connection.start(&at(SystemTime::now().into()));
        command.iter().for_each(|word| connection.life.launch.push(&word.to_string_lossy()));
        Self { connection, partial: Default::default(), client_left: false, signalled: false }
    }

    fn end(&mut self, fault: Option<String>, at: &Moment) {
        [Channel::Output, Channel::Errors]
            .into_iter()
            .for_each(|channel| self.end_line(channel, at));
        match fault {
            Some(message) => self.connection.exit(message.into(), at),
            None => self.connection.life.stop(at),
        }
        self.connection.close();
    }

    fn split(&mut self, channel: Channel, bytes: &[u8], at: &Moment) {
        for piece in bytes.lines_with_terminator() {
            let partial = &mut self.partial[channel as usize];
            partial.is_cut |= partial.bytes.len() > LINE_LIMIT;
            // Of a cut line the end is still wanted, where some clients put the id.
            if !partial.is_cut || piece.ends_with(b"\n") {
                partial.bytes.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                self.end_line(channel, at);
            }
        }
    }

    fn end_line(&mut self, channel: Channel, at: &Moment) {
        let Partial { bytes, is_cut } = std::mem::take(&mut self.partial[channel as usize]);
        let line = bytes.trim_ascii_end();
        let from = match channel {
            _ if line.is_empty() => return,
            Channel::Errors => {
                return self.connection.piped_stderr(
                    &anstream::adapter::strip_bytes(line).into_vec().to_str_lossy(),
                    at,
                );
            }
            Channel::Input => Side::Client,
            Channel::Output => Side::Server,
        };
        let messages = if is_cut {
            Message::salvage(line).map(|message| [message].into())
        } else {
            Message::all(line)
        };
        match messages {
            Some(messages) => {
                messages.iter().for_each(|message| self.connection.message(Some(from), message, at))
            }
            None if from == Side::Server && !is_cut => {
                self.connection.life.stray_output(without_message(line), at)
            }
            None => {}
        }
    }
}

/// Stray text without a line end runs into a message, or breaks one, and that may hold a result.
fn without_message(line: &[u8]) -> Text {
    let has_message = ["jsonrpc", "result", "content", "params", "text"]
        .iter()
        .any(|key| line.contains_str(format!("\"{key}\"")));
    let end = if has_message { line.find_byteset(b"{\"") } else { None };
    end.map_or_else(
        || line.to_str_lossy().into(),
        |end| format!("{}{{…}}", line[..end].to_str_lossy()).into(),
    )
}
