//! What Marcus's standard error shows of the process: its starts and stops, its requests and its leases.
//!
//! The lines have no stamps. Each gets the last time that stands above it, which is the launch in the
//! file's name, a report's `Timestamp:` or the end of a lease's grace.

use std::path::Path;

use bstr::ByteSlice;
use chrono::NaiveDateTime;

use super::{SERVER, tasks};
use crate::{
    formats::{python::Entry, reader::Out},
    model::{
        Fault, FaultKind, Location, Map, Name, Phase, Process, Record, ServerEvent, TaskEvent,
        TaskNews, Time, fingerprint,
    },
};

/// So that a log of endless names cannot use up memory.
const MOST_TASKS: usize = 100_000;

/// The time in `marcus_20260309_140000.log`, which is UTC.
fn launch(path: &Path) -> Option<Time> {
    let stamp = path.file_name()?.to_str()?.split_once("marcus_")?.1;
    let (wall, _) = NaiveDateTime::parse_and_remainder(stamp, "%Y%m%d_%H%M%S").ok()?;
    Time::from_seconds(wall.and_utc().timestamp())
}

const REQUEST: &str = "Processing request of type CallToolRequest";
const BUILT: &str = "Assignment lease system initialized";
const LISTENING: &str = "Uvicorn running on ";
const STOPPING: &str = "Shutting down";
/// Over stdio there is no other sign of a clean stop.
const MONITOR_STOPPED: &str = "Lease monitor cancelled";
const LEASE_EXPIRED: &str = "Found expired lease: ";
/// How the messages begin that matter even if tasks do not.
pub const OPENINGS: [&str; 6] =
    [REQUEST, BUILT, LISTENING, STOPPING, MONITOR_STOPPED, LEASE_EXPIRED];

/// A message that tells of the process.
#[derive(Clone, Copy)]
pub enum Sign<'a> {
    Request,
    /// Marcus has been built. Over HTTP it has yet to bind its port.
    Built,
    Listening,
    Stopping,
    /// What follows `Found expired lease: `.
    LeaseExpired(&'a [u8]),
    /// What follows `Recovering task `.
    LeaseLost(&'a [u8]),
    /// What follows `Task '`.
    Waiting(&'a [u8]),
    /// What follows `GRIDLOCK DETECTED: `. Unlike the notice, it is not held back for ten minutes.
    Gridlock(&'a [u8]),
}

impl<'a> Sign<'a> {
    #[inline]
    pub fn of(message: &'a [u8]) -> Option<Self> {
        let starts = |start: &str| message.starts_with(start.as_bytes());
        let after = |start: &str| message.strip_prefix(start.as_bytes());
        match message.first()? {
            b'P' => starts(REQUEST).then_some(Self::Request),
            b'A' => starts(BUILT).then_some(Self::Built),
            b'U' => starts(LISTENING).then_some(Self::Listening),
            b'S' => starts(STOPPING).then_some(Self::Stopping),
            b'L' => starts(MONITOR_STOPPED).then_some(Self::Stopping),
            b'F' => after(LEASE_EXPIRED).map(Self::LeaseExpired),
            b'R' => after("Recovering task ").map(Self::LeaseLost),
            b'T' => after("Task '").map(Self::Waiting),
            _ => after("🚨 GRIDLOCK DETECTED: ").map(Self::Gridlock),
        }
    }
}

#[derive(Default)]
pub struct Life {
    clock: Option<Time>,
    is_serving: bool,
    requests: u64,
    earlier_requests: Vec<(Time, u64)>,
    last_request: Option<Location>,
    /// Held until it is known whether anything follows it.
    ending: Option<Record>,
    /// What each task was last said to wait on, since that is said again for every request.
    waits: Map<u64, u64>,
    /// It gets the time of the report that the same request goes on to write.
    gridlock: Option<Box<TaskEvent>>,
    has_served: bool,
}

impl Life {
    fn now(&mut self, out: &Out) -> Option<Time> {
        self.clock = self.clock.or_else(|| launch(&out.source.path));
        self.clock
    }

    /// A report was written at this time, while a request was being served.
    pub fn saw_report(&mut self, time: Time, out: &mut Out) {
        const SPACING: std::time::Duration = std::time::Duration::from_secs(10);
        self.clock = self.clock.max(Some(time));
        if let Some(mut event) = self.gridlock.take() {
            event.time = Some(time);
            out.emit(Record::Task(event));
        }
        if self.earlier_requests.last().is_none_or(|&(last, _)| last + SPACING <= time) {
            self.earlier_requests.push((time, self.requests.saturating_sub(1)));
        }
    }

    /// `stamp` is the line's own time, in the layouts that have one.
    #[inline]
    pub fn read(&mut self, sign: Sign, stamp: Option<Time>, out: &mut Out) {
        match sign {
            Sign::Request => {
                self.requests += 1;
                self.last_request.get_or_insert_with(|| out.location()).line = out.line();
                if !self.is_serving {
                    self.serve(out);
                }
            }
            other => self.read_rare(other, stamp, out),
        }
    }

    fn read_rare(&mut self, sign: Sign, stamp: Option<Time>, out: &mut Out) {
        let time = stamp.or(self.now(out));
        let event = |phase| ServerEvent {
            time,
            server: Some(SERVER),
            phase,
            hides_calls: true,
            location: out.location(),
        };
        match sign {
            Sign::Request => {}
            Sign::Built => self.is_serving = false,
            Sign::Listening => {
                let started = event(Phase::Connected);
                self.serve(out);
                // Without a launch time, the last report of the process before it is no time for it.
                if stamp.is_some() || time == launch(&out.source.path) && time.is_some() {
                    out.emit(Record::Server(started));
                }
            }
            Sign::Stopping if self.is_serving => {
                (self.is_serving, self.ending) =
                    (false, Some(Record::Server(event(Phase::Stopped))));
            }
            Sign::Stopping => {}
            Sign::LeaseExpired(text) => {
                let grace =
                    text.split_once_str("grace ended: ").and_then(|(_, it)| it.strip_suffix(b")"));
                self.clock = self.clock.max(grace.and_then(Time::parse));
            }
            Sign::LeaseLost(text) if out.source.needs.tasks => self.lose_lease(text, out),
            Sign::Waiting(text) if out.source.needs.tasks => self.wait(text, out),
            Sign::Gridlock(text) if out.source.needs.tasks => {
                self.gridlock =
                    Some(tasks::event(TaskNews::Gridlocked(text.to_str_lossy().into()), None, out))
            }
            Sign::LeaseLost(_) | Sign::Waiting(_) | Sign::Gridlock(_) => {}
        }
    }

    /// The server is up, so an ending above was not the last.
    #[cold]
    fn serve(&mut self, out: &mut Out) {
        (self.is_serving, self.has_served) = (true, true);
        self.ending.take().into_iter().for_each(|ending| out.emit(ending));
    }

    /// `ID from agent AGENT (expired: TIME)`.
    fn lose_lease(&mut self, text: &[u8], out: &mut Out) {
        let text = text.to_str_lossy();
        let Some((id, rest)) = text.split_once(" from agent ") else { return };
        let (agent, expiry) = rest.rsplit_once(" (expired: ").unwrap_or((rest, ""));
        self.clock = self.clock.max(Time::parse(expiry.trim_end_matches(')').as_bytes()));
        let mut event = tasks::event(TaskNews::LeaseLost, self.clock, out);
        (event.task, event.agent) = (Some(id.into()), Some(agent.into()));
        out.emit(Record::Task(event));
    }

    /// `NAME' has incomplete dependencies: ['ID', 'ID'] (original: ...`.
    fn wait(&mut self, text: &[u8], out: &mut Out) {
        let Some((name, rest)) = text.rsplit_once_str("' has incomplete dependencies: [") else {
            return;
        };
        let Some((ids, _)) = rest.split_once_str("]") else { return };
        if self.waits.len() < MOST_TASKS
            && self.waits.insert(fingerprint(name), fingerprint(ids)) != Some(fingerprint(ids))
        {
            let ids = ids.split_str("'").skip(1).step_by(2).map(Name::from_utf8_lossy).collect();
            let mut event = tasks::event(TaskNews::WaitsOn(ids), self.clock, out);
            event.name = Some(name.to_str_lossy().into());
            out.emit(Record::Task(event));
        }
    }

    /// Whether an error or a traceback is one that kept the server from starting.
    pub fn read_error(&mut self, entry: &Entry, out: &mut Out) -> bool {
        let is_bind = entry.text.contains("] error while attempting to bind on address");
        // Only the traceback of an exception that nothing caught begins in the module that was run.
        let is_uncaught = entry
            .text
            .split("Traceback (most recent call last):\n")
            .skip(1)
            .filter_map(|frames| frames.lines().next())
            .any(|frame| {
                frame.ends_with(", in <module>") || frame.ends_with(", in _run_module_as_main")
            });
        let has_stopped =
            matches!(self.ending, Some(Record::Server(_))) && launch(&out.source.path).is_some();
        if !(is_bind || is_uncaught)
            || has_stopped
            || entry.text.trim_end().ends_with("KeyboardInterrupt")
        {
            return false;
        }
        let kind = if self.is_serving { FaultKind::Disconnect } else { FaultKind::FailedStart };
        let (message, stderr) = match is_bind {
            true => (entry.text.lines().next().unwrap_or_default().into(), None),
            false => (reason(&entry.text), Some(entry.text.trim_end().into())),
        };
        let fault =
            Fault::new(kind, entry.time.or(self.now(out)), message.into(), entry.location.clone());
        self.serve(out);
        self.is_serving = false;
        self.ending =
            Some(Record::Fault(Box::new(Fault { server: Some(SERVER), stderr, ..fault })));
        true
    }

    pub fn close(self, out: &mut Out) {
        let Self { requests, earlier_requests, ending, last_request, has_served, .. } = self;
        if let time @ Some(_) =
            launch(&out.source.path).filter(|_| !has_served && earlier_requests.is_empty())
        {
            let location = Location { line: 1, ..out.location() };
            out.emit(Record::Server(ServerEvent {
                hides_calls: false,
                time,
                server: Some(SERVER),
                phase: Phase::Starting,
                location,
            }));
        }
        let (launch, location) =
            (launch(&out.source.path), last_request.unwrap_or_else(|| out.location()));
        let process =
            Process { server: SERVER, launch, earlier_requests, requests, ending, location };
        out.emit(Record::Process(Box::new(process)));
    }
}

/// A traceback's last exception. One that ends in a colon gives its reason in the next paragraph.
fn reason(traceback: &str) -> String {
    let last_frame = traceback.rfind("\n  File ").map_or(0, |at| at + 1);
    let mut lines = traceback[last_frame..].lines().skip_while(|line| line.starts_with(' '));
    let exception = lines.next().unwrap_or_default();
    let more = lines
        .skip_while(|line| line.is_empty())
        .take_while(|line| exception.ends_with(':') && !line.is_empty());
    [exception].into_iter().chain(more).collect::<Vec<_>>().join(" ")
}
