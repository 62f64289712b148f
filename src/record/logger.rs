//! The thread that turns what went by into records, masks them and writes them.

use std::{
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant, SystemTime},
};

use super::{
    Recording,
    queue::{Queue, Seen},
};
use crate::{
    formats::{lifecycle::Moment, rpc::content_text, verdict::Failure},
    json::Json,
    model::{Call, Context, Map, Name, Needs, Record, Time, kind},
    output::native::write_recording,
};

/// Standard error is written out once it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(100);
/// A call is written as unanswered once it has been open this long, in case it or the recorder never ends.
const SLOW: Duration = Duration::from_millis(500);
/// The most standard error that is kept in a minute.
const STDERR_ALLOWANCE: usize = 256 << 10;
/// Clients kill a server two seconds after they close its input.
const LAST_WRITES: Duration = Duration::from_millis(1500);

/// Follows one transport's traffic.
pub trait Observe: Send + 'static {
    type Event: Seen;

    /// Gives `true` if nothing more will come.
    fn observe(&mut self, event: Self::Event, at: &Moment) -> bool;

    /// Nothing has come for a moment.
    fn pause(&mut self, at: &Moment);

    fn take_records(&mut self) -> Vec<Record>;

    /// Each call that has no answer yet, with its server and its session.
    fn open_calls(&self) -> impl Iterator<Item = (&Call, &Option<Name>, &Option<Name>)>;
}

pub struct Logger<E> {
    pub queue: Arc<Queue<E>>,
    thread: JoinHandle<()>,
}

impl<E: Seen> Logger<E> {
    pub fn start(observer: impl Observe<Event = E>, recording: Recording) -> Self {
        let queue = Arc::new(Queue::new());
        let (writer, events) =
            (Writer { recording, written: Map::default(), stderr_kept: (0, 0) }, queue.clone());
        Self { queue, thread: std::thread::spawn(move || writer.run(observer, &events)) }
    }

    /// Waits for the last event to be written, but not for a disk that hangs.
    pub fn finish(self) {
        let deadline = Instant::now() + LAST_WRITES;
        while !self.thread.is_finished() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// A call's session, id and start.
type Identity = ([Option<Name>; 2], Option<Time>);

struct Writer {
    recording: Recording,
    /// The open calls that have been written, each with when, and with what last progress.
    written: Map<Identity, (Time, Option<Time>)>,
    /// The current minute, and the standard error met in it.
    stderr_kept: (i64, usize),
}

impl Writer {
    fn run<O: Observe>(mut self, mut observer: O, queue: &Queue<O::Event>) {
        let (mut patience, mut is_over, mut looked) = (Some(Duration::ZERO), false, Instant::now());
        while !is_over {
            let (events, now) = (queue.take(patience), Time::from(SystemTime::now()));
            let is_quiet = events.is_empty();
            if is_quiet {
                observer.pause(&at(now));
            }
            for (time, event) in events {
                is_over |= observer.observe(event, &at(time));
            }
            let mut records = observer.take_records();
            self.limit_stderr(&mut records);
            if looked.elapsed() >= QUIET {
                records.extend(self.slow_calls(&observer, now));
                looked = Instant::now();
            }
            patience = (!is_quiet || observer.open_calls().next().is_some()).then_some(QUIET);
            let mut lines = Vec::new();
            if write_recording(&self.recording.redactor.apply(records), &mut lines).is_ok()
                && !lines.is_empty()
            {
                self.recording.journal.append(&lines, now);
            }
        }
    }

    /// The open calls that are due to be written: once, and again when they have shown progress.
    fn slow_calls(&mut self, observer: &impl Observe, now: Time) -> Vec<Record> {
        let (mut earlier, mut due) = (std::mem::take(&mut self.written), Vec::new());
        for (call, server, session) in observer.open_calls() {
            let Some(age) = call.time.map(|start| now.since(start)).filter(|&age| age >= SLOW)
            else {
                continue;
            };
            let (id, progress) =
                call.detail().map_or((None, None), |it| (it.id.clone(), it.last_progress));
            let key = ([session.clone(), id], call.time);
            // A long call is written less and less often.
            let interval = (age / 20).clamp(SLOW, Duration::from_secs(30));
            let standing = earlier
                .remove(&key)
                .filter(|&(when, known)| known == progress || now.since(when) < interval);
            if standing.is_none() {
                due.push(Record::Call(Call {
                    server: server.clone(),
                    session: session.clone(),
                    ..call.clone()
                }));
            }
            self.written.insert(key, standing.unwrap_or((now, progress)));
        }
        due
    }

    fn limit_stderr(&mut self, records: &mut Vec<Record>) {
        records.retain_mut(|record| {
            let Record::Diagnostic(stderr) = record else { return true };
            let minute = stderr.time.seconds() / 60;
            let before = if self.stderr_kept.0 == minute { self.stderr_kept.1 } else { 0 };
            self.stderr_kept = (minute, before + stderr.text.len());
            if self.stderr_kept.1 > STDERR_ALLOWANCE {
                stderr.text = "[… the rest of this minute's standard error is left out …]".into();
            }
            before <= STDERR_ALLOWANCE
        });
    }
}

pub fn at(time: Time) -> Moment {
    Moment { time: Some(time), ..Moment::default() }
}

pub fn needs(values: bool) -> Needs {
    Needs { context: Context::All, values, diagnostics: true, ..Needs::default() }
}

/// A name for this run of the recorder.
pub fn run_name() -> Name {
    format!("{:x}-{:x}", Time::from(SystemTime::now()).nanos() / 1_000_000, std::process::id())
        .into()
}

/// Some servers, Marcus among them, report a failure as `success: false` in an ordinary result.
pub fn says_it_failed(call: &mut Call, result: Json) {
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
