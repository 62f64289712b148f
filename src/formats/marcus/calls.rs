//! Turns conversation and audit lines into calls, counting once those that both logs hold.

use std::time::Duration;

use indexmap::IndexSet;

use super::{AUDIT, SERVER, audit, conversation, response::Failure};
use crate::{
    formats::{
        Format,
        reader::{Out, Reader, Skip, Source, set_arguments},
    },
    input::Line,
    json::Json,
    model::{
        BlindSpot, Call, Fault, FaultKind, Millis, Needs, Outcome, Record, TASK_REQUEST, Text,
        Time, fingerprint,
    },
};

/// An audit line follows its conversation line by a few milliseconds, or more on a busy disk.
const AUDIT_LAG: Duration = Duration::from_secs(2);
const ROUNDING: Duration = Duration::from_millis(5);

pub enum Event<'a> {
    Logged(Logged<'a>),
    Audited(Box<audit::Audited<'a>>),
    Gridlock(Option<Time>, Text),
}

pub struct Logged<'a> {
    pub time: Option<Time>,
    pub tool: Json<'a>,
    /// The object that holds `arguments`, and `response` or `result`.
    pub data: Json<'a>,
    pub failure: Option<Failure<'a>>,
    pub blind_spot: Option<BlindSpot>,
}

impl Logged<'_> {
    #[inline(always)]
    fn describe(&self, call: &mut Call, needs: Needs, failed: bool) {
        call.server = Some(SERVER);
        call.tool = self.tool.name();
        call.blind_spot = self.blind_spot;
        if let Some(failure) = &self.failure {
            failure.apply(call);
        }
        if needs.context_of(failed) {
            self.add_context(call, needs);
        }
    }

    fn add_context(&self, call: &mut Call, needs: Needs) {
        let [arguments, response, result] =
            self.data.object().pick(["arguments", "response", "result"]);
        let [agent, task] = arguments.object().pick(["agent_id", "task_id"]);
        (call.agent, call.resource) = (agent.name(), task.text());
        if self.tool.is(TASK_REQUEST) && !call.failed() {
            call.resource = response.or(result).get("task").get("id").text();
        }
        set_arguments(call, arguments, needs);
    }

    /// Equal for the same tool and arguments, however the two logs were reformatted.
    fn key(&self) -> u64 {
        fingerprint((self.tool.str(), content_hash(self.data.get("arguments"), 8)))
    }
}

fn content_hash(value: Json, depth: u32) -> u64 {
    match value.raw().first() {
        Some(b'{' | b'[') if depth == 0 => 0,
        Some(b'{') => value.object().members().fold(0, |sum, (key, value)| {
            sum.wrapping_add(fingerprint((key.str(), content_hash(value, depth - 1))))
        }),
        Some(b'[') => {
            value.items().fold(1, |hash, item| fingerprint((hash, content_hash(item, depth - 1))))
        }
        Some(b'"') => fingerprint(value.str()),
        _ => value.number::<f64>().map_or_else(|| fingerprint(value.raw()), f64::to_bits),
    }
}

/// An audited call that waits for its conversation line. There is one for nearly every call, so
/// all that is rarely needed is shared.
struct Waiting {
    time: Time,
    key: u64,
    nanos: Option<std::num::NonZeroU64>,
    line: u64,
    /// Its place in `Calls::shapes`, until it is claimed.
    shape: Option<u32>,
}

impl Waiting {
    fn duration(&self) -> Option<Millis> {
        self.nanos.map(|nanos| Millis(Duration::from_nanos(nanos.get() - 1)))
    }
}

/// Audit logs are read first, so that each conversation line can take its duration from them.
#[derive(Default)]
pub struct Calls {
    has_conversations: bool,
    waiting: Vec<Waiting>,
    unsorted: bool,
    shapes: IndexSet<Call, foldhash::fast::RandomState>,
}

impl Calls {
    fn audited(&mut self, audited: &audit::Audited, out: &mut Out) {
        let logged = &audited.call;
        let failed = logged.failure.is_some() || audited.thrown.is_some();
        let mut call = Call::new(Outcome::Ok, logged.time, out.location());
        logged.describe(&mut call, out.source.needs, failed);
        if let Some((kind, message)) = audited.thrown {
            call.fail(kind, message.text());
        }
        if out.source.needs.context_of(failed) {
            call.agent = call.agent.or_else(|| audited.client.text());
        }
        let Some(time) = call.time.take_if(|_| audited.also_logged && self.has_conversations)
        else {
            return out.call(Call { duration: audited.duration, ..call });
        };
        out.saw(Some(time));
        self.unsorted |= self.waiting.last().is_some_and(|last| last.time > time);
        self.waiting.push(Waiting {
            time,
            key: logged.key(),
            nanos: audited.duration.and_then(|took| (took.0.as_nanos() as u64 + 1).try_into().ok()),
            line: std::mem::take(&mut call.location.line),
            shape: Some(self.shapes.insert_full(call).0 as u32),
        });
    }

    fn claim(&mut self, logged: &Logged) -> Option<&Waiting> {
        let time = logged.time?;
        if std::mem::take(&mut self.unsorted) {
            self.waiting.sort_by_key(|waiting| waiting.time);
        }
        let first = self.waiting.partition_point(|waiting| waiting.time < time - ROUNDING);
        let near =
            self.waiting[first..].iter_mut().take_while(|waiting| waiting.time <= time + AUDIT_LAG);
        let key = std::cell::LazyCell::new(|| logged.key());
        let twin =
            near.into_iter().find(|waiting| waiting.shape.is_some() && waiting.key == *key)?;
        twin.shape = None;
        Some(twin)
    }
}

impl Reader for Calls {
    type Event<'a> = Event<'a>;
    type Stream = ();

    fn new(formats: &[&'static Format]) -> Self {
        Self {
            has_conversations: formats.iter().any(|format| !format.is(&AUDIT)),
            ..Self::default()
        }
    }

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
        if source.format.is(&AUDIT) {
            audit::parse(line, source)
        } else {
            conversation::parse(line, source)
        }
    }

    #[inline(always)]
    fn accept(&mut self, _: &mut (), event: Event, out: &mut Out) -> Result<(), Skip> {
        match event {
            Event::Logged(logged) => {
                self.has_conversations = true;
                let (needs, call) = (out.source.needs, out.new_call(Outcome::Ok, logged.time));
                logged.describe(call, needs, logged.failure.is_some());
                if !self.waiting.is_empty()
                    && let Some(twin) = self.claim(&logged)
                {
                    (call.duration, call.blind_spot) = (twin.duration(), None);
                }
            }
            Event::Audited(audited) => self.audited(&audited, out),
            Event::Gridlock(time, message) => {
                let fault = Fault::new(FaultKind::Gridlock, time, message, out.location());
                out.emit(Record::Fault(Box::new(Fault { server: Some(SERVER), ..fault })));
            }
        }
        Ok(())
    }

    /// In a live log the conversation line comes first, so these have been reported already.
    fn pause(&mut self, _: &mut (), out: &mut Out) {
        if out.source.needs.live {
            self.waiting.clear();
            self.shapes.clear();
        }
    }

    fn finish(&mut self, records: &mut Vec<Record>) {
        records.extend(self.waiting.iter().filter_map(|waiting| {
            let mut call = self.shapes[waiting.shape? as usize].clone();
            (call.time, call.duration, call.location.line) =
                (Some(waiting.time), waiting.duration(), waiting.line);
            Some(Record::Call(call))
        }));
    }
}
