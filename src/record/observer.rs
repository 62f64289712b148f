//! Turns the bytes that went by into records, with the same pairing that reads captured traffic.

use std::time::{Duration, SystemTime};

use bstr::ByteSlice;

use super::{
    Recording,
    queue::{Channel, Event, Queue},
};
use crate::{
    formats::{
        lifecycle::Moment,
        rpc::{Connection, Message, Side, content_text},
        verdict::Failure,
    },
    input::LINE_LIMIT,
    json::Json,
    model::{Call, Context, Name, Needs, Record, Time, kind},
    output::native::write_recording,
};

/// Standard error is written out once it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(100);
/// The most standard error that is kept in a minute.
const STDERR_ALLOWANCE: usize = 256 << 10;

/// A line that has not ended yet.
#[derive(Default)]
struct Partial {
    bytes: Vec<u8>,
    /// Some of it is missing, because it was too long or the queue was full.
    is_cut: bool,
}

pub struct Observer {
    connection: Connection,
    recording: Recording,
    partial: [Partial; 3],
    client_left: bool,
    signalled: bool,
    /// The current minute, and the standard error kept in it.
    stderr_kept: (i64, usize),
}

impl Observer {
    pub fn new(name: Name, recording: Recording) -> Self {
        let needs = Needs {
            context: Context::All,
            values: recording.values,
            diagnostics: true,
            ..Needs::default()
        };
        let mut connection = Connection::new(Some(name), needs, Some(says_it_failed));
        let now = Time::from(SystemTime::now());
        connection.session =
            Some(format!("{:x}-{:x}", now.nanos() / 1_000_000, std::process::id()).into());
        connection.start(&at(now));
        Self {
            connection,
            recording,
            partial: Default::default(),
            client_left: false,
            signalled: false,
            stderr_kept: (0, 0),
        }
    }

    pub fn run(mut self, queue: &Queue) {
        let (mut patience, mut is_over) = (Some(Duration::ZERO), false);
        while !is_over {
            let events = queue.take(patience);
            patience = (!events.is_empty()).then_some(QUIET);
            if events.is_empty() {
                self.connection.pause();
            }
            for (time, event) in events {
                is_over |= matches!(event, Event::Exited(_) | Event::NotStarted(_));
                self.observe(event, &at(time));
            }
            self.write();
        }
        self.recording.journal.finish();
    }

    fn observe(&mut self, event: Event, at: &Moment) {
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
                // Stray text without a line end runs into the message after it, and that may hold values.
                let stray =
                    line.find("{\"jsonrpc\"").filter(|&at| at > 0).map_or(line, |at| &line[..at]);
                self.connection.life.stray_output(stray.to_str_lossy().into(), at);
            }
            None => {}
        }
    }

    fn write(&mut self) {
        let mut records = std::mem::take(&mut self.connection.life.records);
        records.retain(|record| {
            let Record::Diagnostic(stderr) = record else { return true };
            let (minute, kept) = (stderr.time.seconds() / 60, &mut self.stderr_kept);
            *kept = (minute, stderr.text.len() + if kept.0 == minute { kept.1 } else { 0 });
            kept.1 <= STDERR_ALLOWANCE
        });
        let mut lines = Vec::new();
        if write_recording(&self.recording.redactor.apply(records), &mut lines).is_ok()
            && !lines.is_empty()
        {
            self.recording.journal.append(&lines, SystemTime::now().into());
        }
    }
}

fn at(time: Time) -> Moment {
    Moment { time: Some(time), ..Moment::default() }
}

/// Some servers, Marcus among them, report a failure as `success: false` in an ordinary result.
fn says_it_failed(call: &mut Call, result: Json) {
    let [structured, content] = result.object().pick(["structuredContent", "content"]);
    let text =
        (content.items().count() == 1).then(|| content_text(content)).flatten().unwrap_or_default();
    // FastMCP wraps what a tool returns under `result` when it has no schema of its own.
    let answers = [structured, structured.get("result"), Json::new(text.as_bytes())];
    if let Some(answer) =
        answers.into_iter().find(|answer| answer.object().get("success").is_false())
    {
        Failure::new(&answer.object(), Json::default(), Json::default()).apply(call);
        call.kind.get_or_insert(kind::TOOL_ERROR.into());
    }
}
