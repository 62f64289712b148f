//! VS Code's output channel for one MCP server. It shows traffic only at debug level.

mod lines;

use std::{path::Path, time::Duration};

use bstr::ByteSlice;

use super::{
    Format, Grouping, Matching, Sample, Vantage,
    lifecycle::Moment,
    reader::{Out, Reader, Skip, Source},
    rpc::Connection,
};
use crate::{
    input::{Line, rotation_stem},
    model::{Cause, FaultKind, Name, State, Time, UNKNOWN},
};
use lines::{Header, Meaning, Traffic, meaning};

pub static FORMAT: Format = Format {
    json: false,
    skippable_when_old: false,
    grouping: Grouping::Rotations,
    client: Some("VS Code"),
    holds_stderr: true,
    matching: Matching::new("vscode", Vantage::Client),
    server_in_path,
    ..Format::new::<VsCode>("vscode", recognises)
};

/// VS Code waits for the handshake without end, and says so at this interval.
const WAITING_INTERVAL: Duration = Duration::from_secs(5);
/// A start that is left unanswered for as long as other clients allow has failed.
const LONGEST_START: Duration = Duration::from_secs(30);

fn recognises(sample: &Sample) -> bool {
    let is_its = |header: Header| {
        let is_only_its = |meaning| {
            use Meaning::*;
            matches!(meaning, Launching | Stderr(_) | Waiting | ExitedEarly)
        };
        header.text.starts_with(b"Connection state: ")
            || header.traffic().is_some()
            || is_only_its(meaning(header.level, header.text.to_str_lossy().trim_end()))
    };
    sample.any_line(|line| Header::parse(line).is_some_and(is_its))
}

/// `mcpServer.mcp.config.usrlocal.NAME.log`.
fn server_in_path(path: &Path) -> Option<Name> {
    let file = path.file_name()?.to_str()?;
    let scoped = rotation_stem(file).strip_prefix("mcpServer.")?.strip_suffix(".log")?;
    Some(
        scoped
            .strip_prefix("mcp.config.")
            .and_then(|rest| rest.split_once('.'))
            .map_or(scoped, |(_, name)| name)
            .into(),
    )
}

#[derive(Default)]
struct VsCode {
    connection: Connection,
    has_begun: bool,
    attempt: Attempt,
    /// The log puts `[server stderr]` before standard error, as all but the first versions do.
    marks_stderr: bool,
    /// The last entry, if it was standard error, which lines with no header carry on.
    writing: Option<Moment>,
    /// The last two lines that were not understood. In a translated log they begin a start.
    unknown: [String; 2],
    /// The log's words for `Connection state`, once a start has shown them.
    state_label: Option<String>,
}

/// What is known of the current start.
#[derive(Default)]
struct Attempt {
    /// Its first line was in English, and its second is yet to come.
    is_announced: bool,
    /// A line in English has said that the transport is open, and none yet lists the tools.
    is_running: bool,
    began: Option<Time>,
    /// When the handshake was sent, until a line shows that it is still awaited.
    asked: Option<Moment>,
    /// The last line on waiting for the handshake.
    waiting: Option<Moment>,
    /// An error that was survived, such as a failed sign-in, and may explain the next.
    warning: Option<String>,
}

enum Event<'a> {
    Entry(Header<'a>, Option<Traffic<'a>>),
    Continuation(&'a [u8]),
}

impl Reader for VsCode {
    type Event<'a> = Event<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Self::Event<'a>, Skip> {
        let Some(header) = Header::parse(line.text) else {
            return Ok(Event::Continuation(line.text));
        };
        let traffic = header.traffic();
        Ok(Event::Entry(header, traffic))
    }

    fn accept(&mut self, event: Event, out: &mut Out) -> Result<(), Skip> {
        let (header, traffic) = match (event, self.writing.take()) {
            (Event::Entry(header, traffic), _) => (header, traffic),
            (Event::Continuation(text), Some(at)) if !text.starts_with(b"```") => {
                self.wrote(&text.to_str_lossy(), &at);
                return Ok(());
            }
            (Event::Continuation(_), _) => return Err(Skip::Ignored),
        };
        if !std::mem::replace(&mut self.has_begun, true) {
            self.connection =
                Connection::new(server_in_path(&out.source.path), out.source.needs, None);
            self.connection.life.hides_calls = true;
        }
        // Traffic shows that the log is at debug level.
        self.connection.life.hides_calls &= traffic.is_none();
        let time = out.time(Some(header.stamp));
        let at = out.at(time);
        match traffic {
            Some((from, messages)) => {
                messages.iter().for_each(|it| self.connection.message(Some(from), it, &at))
            }
            None => self.read(header.level, header.text.to_str_lossy().trim_end(), &at)?,
        }
        out.saw(time);
        self.connection.drain_into(out);
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.connection.pause();
        self.connection.drain_into(out);
    }

    fn close(mut self, out: &mut Out) {
        self.give_up_waiting();
        self.connection.close();
        self.connection.drain_into(out);
    }
}

impl VsCode {
    fn read(&mut self, level: &[u8], text: &str, at: &Moment) -> Result<(), Skip> {
        let life = &mut self.connection.life;
        let meaning = meaning(level, text);
        // Where the tools were cached, the only sign of a handshake is that no line awaits it.
        let is_overdue = |asked: &mut Moment| {
            at.time
                .zip(asked.time)
                .is_some_and(|(now, then)| now.since(then) > 2 * WAITING_INTERVAL)
        };
        if let Some(asked) = self.attempt.asked.take_if(is_overdue)
            && life.state() == State::Starting
            && meaning != Meaning::Waiting
        {
            life.connect(&asked);
        }
        // In a translated log, VS Code's own lines could not be told from the server's.
        let may_be_stderr = !self.marks_stderr
            && self.attempt.is_running
            && !life.is_over()
            && !life.launch.http
            && !text.starts_with("Connection state: ");
        match meaning {
            Meaning::Running => {
                (self.attempt.asked, self.attempt.is_running) = (Some(at.clone()), true)
            }
            Meaning::Starting(name) => {
                self.start(Some(name.into()), at);
                self.attempt.is_announced = true;
            }
            Meaning::Launching => self.launching(at),
            Meaning::Command(command) => life.launch.command = Some(command.into()),
            Meaning::Stderr(line) => {
                self.marks_stderr = true;
                self.wrote(line, at);
            }
            Meaning::Waiting => self.wait(at),
            Meaning::Http => life.launch.http = true,
            Meaning::Unparsed => life.stray_output(text.into(), at),
            Meaning::Connected => {
                life.connect(at);
                (self.attempt.warning, self.attempt.is_running) = (None, false);
            }
            Meaning::Stopping => {
                self.give_up_waiting();
                self.connection.life.stop(at);
            }
            Meaning::Stopped if life.state() == State::Up => life.stop(at),
            Meaning::Died(why) => self.die(why, at),
            Meaning::ExitedEarly => match life.death() {
                // A paste may lack the start, so the line above was taken for a crash.
                Some(death) => death.kind = FaultKind::FailedStart,
                None => life.fail_to_start(text.into(), at),
            },
            // A refused handshake is logged as an error, and no change of state follows.
            Meaning::Error if level == b"error" && life.state() == State::Starting => {
                life.suspect(text.into(), at);
                self.attempt.asked = None;
            }
            Meaning::Error if level == b"warning" => self.attempt.warning = Some(text.into()),
            Meaning::Other if level == b"info" && may_be_stderr => self.wrote(text, at),
            Meaning::Other if level == b"info" => return self.translated(text, at),
            Meaning::Stopped | Meaning::Error | Meaning::Other => return Err(Skip::Ignored),
        }
        Ok(())
    }

    fn wrote(&mut self, line: &str, at: &Moment) {
        self.connection.stderr(line, at);
        self.writing = Some(at.clone());
    }

    fn start(&mut self, name: Option<Name>, at: &Moment) {
        self.give_up_waiting();
        self.connection.close();
        let server = &mut self.connection.life.server;
        *server = name.or(server.take());
        self.connection.start(at);
        self.attempt = Attempt { began: at.time, ..Attempt::default() };
    }

    fn launching(&mut self, at: &Moment) {
        let [first, second] = std::mem::take(&mut self.unknown);
        if std::mem::take(&mut self.attempt.is_announced) {
            return;
        }
        self.state_label = lines::state(&second).map(|(label, _)| label.into());
        let is_named = self.connection.life.server.is_some();
        let name =
            lines::translated_name(&first).filter(|_| !is_named && self.state_label.is_some());
        self.start(name.map(Name::from), at);
    }

    /// Any state but `Error` that follows the handshake is `Stopped`, or `Starting` anew.
    fn translated(&mut self, text: &str, at: &Moment) -> Result<(), Skip> {
        self.unknown = [std::mem::take(&mut self.unknown[1]), text.into()];
        let label = lines::state(text).map(|(label, _)| label);
        let is_state = label.is_some() && label == self.state_label.as_deref();
        if !is_state || !self.connection.is_connected() {
            return Err(Skip::Ignored);
        }
        self.connection.life.stop(at);
        Ok(())
    }

    fn die(&mut self, why: &str, at: &Moment) {
        let life = &mut self.connection.life;
        let warning = self.attempt.warning.take().filter(|_| life.state() != State::Up);
        let message = warning.map_or(why.into(), |warning| format!("{warning}\n{why}").into());
        if life.state() == State::Unknown && why.starts_with("spawn ") {
            life.fail_to_start(message, at);
        } else {
            life.die(message, at);
        }
    }

    fn wait(&mut self, at: &Moment) {
        if self.connection.life.state() == State::Unknown {
            // A paste may lack the start. Without a name the state would not be reported.
            self.connection.life.server.get_or_insert(UNKNOWN.into());
            let began = at.time.map(|time| time - WAITING_INTERVAL);
            // Its standard error so far belongs to this start.
            let stderr = std::mem::take(&mut self.connection.life.stderr);
            let launch = std::mem::take(&mut self.connection.life.launch);
            self.connection.start(&Moment { time: began, ..at.clone() });
            (self.connection.life.stderr, self.attempt.began) = (stderr, began);
            self.connection.life.launch = launch;
        }
        (self.attempt.asked, self.attempt.waiting) = (None, Some(at.clone()));
    }

    fn give_up_waiting(&mut self) {
        let life = &mut self.connection.life;
        if let Some(at) = self.attempt.waiting.take().filter(|_| life.state() == State::Starting)
            && let Some(waited) =
                at.time.zip(self.attempt.began).map(|(now, began)| now.since(began))
            && waited >= LONGEST_START
        {
            let waited = humantime::format_duration(Duration::from_secs(waited.as_secs()));
            self.die(&format!("No response to the `initialize` request after {waited}"), &at);
            if let Some(death) = self.connection.life.death() {
                death.cause = Some(Cause::HandshakeTimeout);
            }
        }
    }
}
