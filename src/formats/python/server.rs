//! Calls as the standard error of a Python MCP server shows them.
//!
//! No line has a request id, and up to five loggers each report the same ending. Those lines come
//! one after another as the call unwinds, so an ending joins the one before it unless it has the
//! same logger or disagrees with it.

use std::collections::VecDeque;

use super::{
    Dialect, Entries, Entry, Header, Level, LogLine,
    entries::TRACEBACK,
    server_lines::{Ending, Event, Logger, OPENINGS, cause, read},
};
use crate::{
    formats::{
        reader::{Out, Reader, Skip, Source, set_arguments},
        rpc,
    },
    input::Line,
    json::Json,
    model::{BlindSpot, Call, Fault, FaultKind, Name, Outcome, Phase, Record, ServerEvent, Time},
};

/// Most calls that SDK 1.x takes are never mentioned again, so only so many are kept open.
const MOST_OPEN: usize = 256;

impl Dialect for Process {
    fn wants(header: &Header) -> bool {
        header.level >= Level::Error || Self::begins_entry(header.message)
    }

    fn begins_entry(text: &[u8]) -> bool {
        OPENINGS.iter().any(|opening| text.starts_with(opening.as_bytes()))
            || matches!(text.strip_prefix(b"Request "), Some([b'0'..=b'9', ..]))
    }
}

#[derive(Default)]
pub struct Process {
    entries: Entries<Self>,
    name: Option<Name>,
    serving: bool,
    logs_successes: bool,
    /// Outcome `Unknown` until middleware shows the start, and so promises to show the end.
    open: VecDeque<Call>,
    ended: Option<(Call, Vec<Logger>)>,
}

impl Process {
    fn new_call(&self, entry: &Entry, out: &Out) -> Call {
        let server = self.name.clone().or_else(|| out.container());
        Call {
            server,
            blind_spot: Some(BlindSpot::Successes),
            ..Call::new(Outcome::Unknown, entry.time, entry.location.clone())
        }
    }

    fn use_entry(&mut self, entry: &Entry, out: &mut Out) {
        let server = self.name.clone().or_else(|| out.container());
        if let Some(event) = read(&entry.text) {
            self.apply(event, entry, out);
            self.serving = true;
        } else if !self.serving && entry.level.is_none() && entry.text.starts_with(TRACEBACK) {
            let fault = Fault::new(
                FaultKind::FailedStart,
                entry.time,
                cause(&entry.text).into(),
                entry.location.clone(),
            );
            out.emit(Record::Fault(Box::new(Fault {
                server,
                stderr: Some(entry.text.trim_end().into()),
                ..fault
            })));
            return out.used(entry.lines);
        } else if entry.diagnostic(None).is_none() {
            return;
        }
        // A one-line error from middleware only repeats the failure that it would stand beside.
        let repeats = || self.ended.is_some() && !entry.text.contains("Traceback (most");
        if out.source.needs.diagnostics
            && !repeats()
            && let Some(diagnostic) = entry.diagnostic(server)
        {
            out.emit(diagnostic);
        }
        out.used(entry.lines);
    }

    fn apply(&mut self, event: Event, entry: &Entry, out: &mut Out) {
        if !matches!(&event, Event::Ended(ending) if self.is_repeat(ending)) {
            self.flush(out);
        }
        match event {
            Event::Serving(None) => {}
            Event::Serving(Some(name)) => {
                self.open.drain(..).for_each(|call| out.call(call));
                self.name = Some(name.into());
                let (time, location) = (entry.time, entry.location.clone());
                out.emit(Record::Server(ServerEvent {
                    hides_calls: true,
                    time,
                    server: self.name.clone(),
                    phase: Phase::Connected,
                    location,
                }));
            }
            Event::Received => self.keep_open(self.new_call(entry, out), out),
            Event::Started { params, began } => {
                self.open.pop_back_if(|call| call.outcome == Outcome::Unknown);
                let mut call = Call {
                    outcome: Outcome::Unanswered,
                    blind_spot: None,
                    ..self.new_call(entry, out)
                };
                let params =
                    Json::leading(params.as_bytes()).unwrap_or(Json::new(params.as_bytes()));
                let params = params.get("params").or(params);
                (call.tool, call.time) = (params.get("name").text(), began.or(call.time));
                if out.source.needs.context_of(true) {
                    set_arguments(&mut call, params.get("arguments"), out.source.needs);
                }
                self.keep_open(call, out);
            }
            Event::Cancelled { reason } => {
                let oldest = self.open.iter().position(|call| call.outcome == Outcome::Unanswered);
                if let Some(mut call) =
                    oldest.and_then(|at| self.open.remove(at)).or_else(|| self.open.pop_back())
                {
                    call.location = entry.location.clone();
                    call.time = entry.time.or(call.time);
                    rpc::cancel(&mut call, reason.map(Into::into));
                    out.call(call);
                }
            }
            Event::Ended(ending) => self.end(ending, entry, out),
            Event::Refused => {
                let (message, location) = (entry.text.trim_end().into(), entry.location.clone());
                let fault = Fault::new(FaultKind::ProtocolError, entry.time, message, location);
                let server = self.name.clone().or_else(|| out.container());
                out.emit(Record::Fault(Box::new(Fault { server, ..fault })));
            }
        }
    }

    fn keep_open(&mut self, call: Call, out: &mut Out) {
        self.open.push_back(call);
        if self.open.len() > MOST_OPEN
            && let Some(oldest) = self.open.pop_front()
        {
            out.call(oldest);
        }
    }

    fn is_repeat(&self, ending: &Ending) -> bool {
        self.ended.as_ref().is_some_and(|(call, loggers)| {
            // The server's own code logs first, and then the SDK.
            ending.logger != Logger::Own
                && (ending.logger != Logger::Server || *loggers == [Logger::Own])
                && !loggers.contains(&ending.logger)
                && call.failed() == ending.failure.is_some()
                && names_agree(call, ending)
        })
    }

    /// The open call that fits an ending best: by name, then by when it must have begun, else the latest.
    fn take_open(&mut self, ending: &Ending, time: Option<Time>) -> Option<Call> {
        let began = ending.began.or_else(|| Some(time? - ending.duration?.0));
        let fitting =
            self.open.iter().enumerate().rev().filter(|(_, call)| names_agree(call, ending));
        let distance =
            |call: &Call| began.zip(call.time).map(|(began, start)| began.distance(start));
        let (at, _) =
            fitting.min_by_key(|(_, call)| (call.outcome == Outcome::Unknown, distance(call)))?;
        self.open.remove(at)
    }

    fn end(&mut self, ending: Ending, entry: &Entry, out: &mut Out) {
        let (mut call, mut loggers) = self.ended.take().unwrap_or_else(|| {
            let call =
                self.take_open(&ending, entry.time).unwrap_or_else(|| self.new_call(entry, out));
            (
                Call {
                    outcome: Outcome::Ok,
                    time: entry.time.or(call.time),
                    location: entry.location.clone(),
                    ..call
                },
                Vec::new(),
            )
        });
        call.tool = call.tool.or(ending.tool.map(Name::from));
        call.duration = call.duration.or(ending.duration);
        if let Some((kind, message)) = ending.failure.filter(|_| call.error.is_none()) {
            let kind = call.kind.take().unwrap_or(kind.into());
            call.fail(&kind, (!message.is_empty()).then(|| message.into()));
        }
        self.logs_successes |= !call.failed();
        let sees_both = match ending.logger {
            Logger::Server | Logger::ErrorHandling => false,
            Logger::Own => self.logs_successes,
            _ => true,
        };
        if sees_both {
            call.blind_spot = None;
        }
        loggers.push(ending.logger);
        self.ended = Some((call, loggers));
    }

    fn flush(&mut self, out: &mut Out) {
        if let Some((call, _)) = self.ended.take() {
            out.call(call);
        }
    }
}

fn names_agree(call: &Call, ending: &Ending) -> bool {
    call.tool.as_ref().zip(ending.tool).is_none_or(|(known, named)| known == named)
}

impl Reader for Process {
    type Event<'a> = LogLine<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<LogLine<'a>, Skip> {
        Ok(LogLine::parse(line.text))
    }

    fn accept(&mut self, line: LogLine, out: &mut Out) -> Result<(), Skip> {
        if let Some(entry) = self.entries.push(line, out) {
            self.use_entry(&entry, out);
        }
        Err(Skip::Buffered)
    }

    fn pause(&mut self, out: &mut Out) {
        if let Some(entry) = self.entries.take() {
            self.use_entry(&entry, out);
        }
        self.flush(out);
    }

    fn close(self, out: &mut Out) {
        self.open.into_iter().for_each(|call| out.call(call));
    }
}
