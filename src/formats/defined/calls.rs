//! Makes calls of statements: pairs a start with its end, and joins two lines about one ending.

use std::{collections::VecDeque, time::Duration};

use super::{
    spec::{BlindTo, Event, Spec},
    statement::{More, Statement},
};
use crate::{
    formats::{
        lifecycle::{is_disconnect, is_timeout},
        reader::{Out, set_arguments},
    },
    json::Json,
    model::{BlindSpot, Call, Mark, Millis, Name, Outcome, Time, kind},
};

/// How many of the latest open calls an ending is compared with.
const SEARCHED: usize = 1024;
/// How many endings wait for a second line. Other calls can end between the two.
const WAITING: usize = 4;
/// Two lines that one function writes in a row.
const AT_ONCE: Duration = Duration::from_millis(2);
/// Two lines with a traceback or a layer of middleware between them.
const SOON: Duration = Duration::from_millis(100);

struct Open {
    call: Call,
    id: Option<Mark>,
    wording: u64,
}

struct Ended {
    call: Call,
    event: Event,
    id: Option<Mark>,
    rule: usize,
    wording: u64,
    stated_duration: Option<Millis>,
    /// It has had its second line.
    is_joined: bool,
    /// Its error came from a field, which says more than a message such as "Tool failed".
    has_error: bool,
}

#[derive(Default)]
pub struct Calls {
    open: VecDeque<Open>,
    ended: VecDeque<Ended>,
    saw_start: bool,
    saw_success: bool,
    saw_failure: bool,
}

/// Whether two values are equal, if both are known.
fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_none() || other.is_none() || one == other
}

fn are_within(gap: Duration, one: Option<Time>, other: Option<Time>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one.distance(other) <= gap)
}

impl Open {
    #[inline(always)]
    fn fits(&self, line: &Statement) -> bool {
        agree(&self.id, &line.id)
            && agree(&self.call.tool, &line.tool)
            && agree(&self.call.server, &line.server)
    }
}

impl Ended {
    /// Whether `line` tells of this same ending. `is_unpaired` if the log shows starts, and has none
    /// for it.
    #[inline(always)]
    fn is_repeated_by(&self, line: &Statement, time: Option<Time>, is_unpaired: bool) -> bool {
        let is_same_line = self.rule == line.rule && self.wording == line.wording;
        if is_same_line
            || self.is_joined
            || !agree(&self.id, &line.id)
            || !agree(&self.call.tool, &line.tool)
            || !agree(&self.call.server, &line.server)
            || !agree(&self.stated_duration, &line.duration)
        {
            return false;
        }
        let within = |gap| are_within(gap, self.call.time, time);
        // A stamp to the second does not show that two lines were written together.
        let is_fine = |time: Time| time.nanos() % 1_000_000_000 != 0;
        let at_once = within(AT_ONCE) && time.into_iter().chain(self.call.time).any(is_fine);
        let same_id = self.id.is_some() && self.id == line.id;
        let one_is_timed = self.stated_duration.is_some() != line.duration.is_some();
        let is_bad = |event| matches!(event, Event::Failed | Event::Cancelled);
        match (self.event, line.event) {
            (one, other) if one == other && is_bad(one) && self.rule != line.rule => within(SOON),
            (Event::Finished, other) | (other, Event::Finished) if is_bad(other) => {
                within(SOON) && is_unpaired || at_once && (same_id || one_is_timed)
            }
            (one, other) if one == other || one.is_success() && other.is_success() => {
                at_once && (same_id || one_is_timed || is_unpaired)
            }
            _ => false,
        }
    }
}

impl Calls {
    #[inline(always)]
    pub fn begin(
        &mut self,
        line: Statement,
        time: Option<Time>,
        spec: &Spec,
        out: &mut Out,
        give: &mut impl FnMut(Call, &mut Out),
    ) {
        self.saw_start = true;
        let is_second_line = self.open.back().is_some_and(|last| {
            last.wording != line.wording
                && last.fits(&line)
                && are_within(5 * AT_ONCE, last.call.time, time)
        });
        if !is_second_line {
            // Where successes go unlogged, nearly every call stays open for good.
            let is_full = self.open.len() >= SEARCHED
                && (self.hides_endings(spec) || !out.has_room(self.open.len()));
            if is_full && let Some(oldest) = self.open.pop_front() {
                give(self.left_open(oldest.call, spec), out);
            }
            let mut call = Call::new(Outcome::Unanswered, time, out.location());
            (call.server, call.tool) = (line.server, line.tool);
            self.open.push_back(Open { call, id: line.id, wording: line.wording });
        }
        if let Some(last) = self.open.back_mut() {
            last.id = last.id.or(line.id);
            line.more.into_iter().for_each(|more| add_context(&mut last.call, *more, out));
        }
    }

    /// The place of the call that `line` ends: by its id, else by when it must have begun, else the
    /// latest, so that one which hangs does not hold up the rest.
    #[inline(always)]
    fn find_open(&self, line: &Statement, time: Option<Time>) -> Option<usize> {
        let latest = self.open.iter().enumerate().rev().take(SEARCHED);
        let mut fitting = latest.filter(|(_, open)| open.fits(line));
        let first = fitting.next()?;
        let began = time.zip(line.duration).map(|(end, duration)| end - duration.0);
        let Some(began) = began.filter(|_| line.id.is_none()) else { return Some(first.0) };
        let distance = |(_, open): &(_, &Open)| open.call.time.map(|start| start.distance(began));
        std::iter::once(first).chain(fitting).min_by_key(distance).map(|(at, _)| at)
    }

    /// False if the line names no tool, and ends no call that is known.
    #[inline(always)]
    pub fn end(
        &mut self,
        mut line: Statement,
        time: Option<Time>,
        spec: &Spec,
        out: &mut Out,
        give: &mut impl FnMut(Call, &mut Out),
    ) -> bool {
        self.saw_success |= line.event.is_success();
        self.saw_failure |= line.event == Event::Failed;
        let open = self.find_open(&line, time);
        let is_unpaired = self.saw_start && open.is_none();
        let mut earlier =
            self.ended.iter_mut().rev().take(if time.is_some() { WAITING } else { 1 });
        if let Some(ended) = earlier.find(|it| it.is_repeated_by(&line, time, is_unpaired)) {
            ended.is_joined = true;
            ended.call.duration = line.duration.or(ended.call.duration);
            ended.call.tool = ended.call.tool.take().or(line.tool.take());
            ended.conclude(line, spec, out);
            return true;
        }
        let mut call = match open.and_then(|at| self.open.remove(at)) {
            Some(Open { mut call, .. }) => {
                call.end(time, out.location());
                call
            }
            None if line.tool.is_none() && line.event != Event::Failed => return false,
            None => Call {
                server: line.server.take(),
                tool: line.tool.take(),
                ..Call::new(Outcome::Unanswered, time, out.location())
            },
        };
        call.duration = line.duration.or(call.duration);
        call.blind_spot = match spec.blind_to {
            Some(BlindTo::Successes) if !self.saw_success => Some(BlindSpot::Successes),
            Some(BlindTo::Failures) if !self.saw_failure => Some(BlindSpot::Failures),
            _ => None,
        };
        let Statement { event, id, rule, wording, duration: stated_duration, .. } = line;
        if self.ended.len() == WAITING
            && let Some(oldest) = self.ended.pop_front()
        {
            give(oldest.call, out);
        }
        let (is_joined, has_error) = (false, false);
        let ended = Ended { call, event, id, rule, wording, stated_duration, is_joined, has_error };
        self.ended.push_back_mut(ended).conclude(line, spec, out);
        true
    }

    /// The endings that were waiting for a second line.
    pub fn take_ended(&mut self) -> impl Iterator<Item = Call> {
        self.ended.drain(..).map(|ended| ended.call)
    }

    /// The open calls of the servers that `is_over` picks.
    pub fn take_open(&mut self, spec: &Spec, is_over: impl Fn(&Option<Name>) -> bool) -> Vec<Call> {
        let (over, rest): (VecDeque<_>, _) =
            self.open.drain(..).partition(|open| is_over(&open.call.server));
        self.open = rest;
        over.into_iter().map(|open| self.left_open(open.call, spec)).collect()
    }

    /// A server may log failures alone. A client that logs a call's start also logs its end.
    fn hides_endings(&self, spec: &Spec) -> bool {
        spec.blind_to == Some(BlindTo::Successes) && !self.saw_success && spec.client.is_none()
    }

    fn left_open(&self, call: Call, spec: &Spec) -> Call {
        if self.hides_endings(spec) {
            Call { outcome: Outcome::Unknown, blind_spot: Some(BlindSpot::Successes), ..call }
        } else {
            call
        }
    }
}

impl Ended {
    /// Takes in what a line says of the ending. A failure stands, whatever its other line says.
    #[inline(always)]
    fn conclude(&mut self, line: Statement, spec: &Spec, out: &Out) {
        let call = &mut self.call;
        if !matches!(call.outcome, Outcome::Failed | Outcome::Cancelled) {
            call.outcome = match line.event {
                Event::Failed => Outcome::Failed,
                Event::Cancelled => Outcome::Cancelled,
                Event::Unknown => Outcome::Unknown,
                _ => Outcome::Ok,
            };
        }
        let Some(mut more) = line.more else { return };
        if matches!(line.event, Event::Failed | Event::Cancelled) && !self.has_error {
            self.has_error = more.error.is_some();
            call.error = more.error.take().or(call.error.take()).or(more.message.take());
        }
        if line.event == Event::Failed && call.kind.is_none() {
            call.kind = more.kind.take().or_else(|| {
                Some(Name::const_new(
                    match call.error.as_deref().filter(|_| spec.client.is_some()) {
                        Some(error) if is_timeout(error) => kind::TIMEOUT,
                        Some(error) if is_disconnect(error) => kind::DISCONNECT,
                        _ => kind::TOOL_ERROR,
                    },
                ))
            });
        }
        add_context(call, *more, out);
    }
}

fn add_context(call: &mut Call, more: More, out: &Out) {
    call.agent = call.agent.take().or(more.agent);
    call.session = call.session.take().or(more.session);
    call.resource = call.resource.take().or(more.resource);
    if more.id.is_some() {
        call.detail_mut().id = more.id;
    }
    set_arguments(call, Json::new(&more.arguments), out.source.needs);
}
