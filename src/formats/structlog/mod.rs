//! A structlog server with retries. A chain of attempts is one call, and so is a prompt request.

mod fields;

use std::{collections::VecDeque, time::Duration};

use bstr::ByteSlice;
use indexmap::IndexMap;

use super::{
    Format, Grouping, Sample,
    reader::{Out, Reader, Skip, Source, may_skip},
};
use crate::{
    input::{Line, holds},
    model::{BlindSpot, Call, Diagnostic, Name, Outcome, Record, Stamp, Text, Time},
};
use fields::{Event, Field};

pub static FORMAT: Format = Format {
    grouping: Grouping::Rotations,
    caveat: Some(
        "A retried operation that succeeds at its first attempt logs nothing, so such operations have no rate.",
    ),
    ..Format::new::<Process>("structlog", recognises)
};

/// The line that explains a failure follows it at once.
const ADJACENT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum EventKind {
    Retrying,
    Recovered,
    Exhausted,
    GaveUp,
    Explained,
    Requested,
    Loaded,
    LoadFailed,
    OtherError,
}

fn event_kind(name: &[u8]) -> Option<EventKind> {
    Some(match name {
        b"retrying_after_failure" => EventKind::Retrying,
        b"retry_succeeded" => EventKind::Recovered,
        b"retry_exhausted" => EventKind::Exhausted,
        b"non_retryable_error" => EventKind::GaveUp,
        b"mcp_prompt_error" | b"unexpected_error" => EventKind::Explained,
        b"generator_prompt_requested" => EventKind::Requested,
        b"generator_prompt_loaded" => EventKind::Loaded,
        b"generator_prompt_load_failed" => EventKind::LoadFailed,
        _ => return None,
    })
}

fn recognises(sample: &Sample) -> bool {
    let is_its = |level: &[u8], name: &[u8]| {
        !level.is_empty() && (event_kind(name).is_some() || name == b"prompt_registry_initialized")
    };
    // Many programs log an `unexpected_error`, but not with the type of the error beside it.
    let is_telling = |Event { name, fields: [.., error_type, _, _], .. }: Event| {
        name != b"unexpected_error" || error_type.name().is_some()
    };
    sample.any_line(|text| {
        Event::read(&Line { text, ..Line::default() }, is_its).is_ok_and(is_telling)
    })
}

struct Entry<'a> {
    what: EventKind,
    stamp: Option<Stamp>,
    /// The operation or the prompt.
    tool: Option<Name>,
    attempt: Option<u32>,
    error: Field<'a>,
    error_type: Field<'a>,
    uri: Field<'a>,
    troubleshooting: Field<'a>,
    line: &'a [u8],
}

#[derive(Default)]
struct Process {
    /// Chains and prompt requests under way, by name, oldest first.
    open: IndexMap<Name, VecDeque<Box<Call>>, foldhash::fast::RandomState>,
    waiting: usize,
    /// Failed chains that wait for the line that explains them.
    failed: VecDeque<Call>,
}

fn attempts(call: &Call) -> Option<u32> {
    call.detail()?.attempts
}

impl Process {
    /// The open call that a line carries on. Of several it is the latest that fits, so that one which
    /// was never answered does not hold up the rest.
    fn take_open(&mut self, entry: &Entry, time: Option<Time>, out: &Out) -> Option<Box<Call>> {
        const SEARCHED: usize = 256;
        let previous = entry.attempt.map(|attempt| attempt.saturating_sub(1));
        let open = self.open.get_mut(entry.tool.as_ref()?)?;
        let recent = || {
            let latest = open.iter().enumerate().rev().take(SEARCHED);
            latest.filter(|(_, call)| out.can_follow(call.time, time))
        };
        // A chain may have lost a line.
        let earlier =
            || recent().find(|(_, call)| attempts(call).is_some_and(|done| Some(done) < previous));
        let (at, _) = recent().find(|(_, call)| attempts(call) == previous).or_else(earlier)?;
        self.waiting -= 1;
        open.remove(at)
    }

    /// The call that a line begins or carries on. If its beginning is lost, it has no start.
    fn resume(
        &mut self,
        entry: &Entry,
        time: Option<Time>,
        out: &mut Out,
    ) -> Result<Box<Call>, Skip> {
        let is_first = entry.what == EventKind::Requested || entry.attempt == Some(1);
        let known = if is_first { None } else { self.take_open(entry, time, out) };
        if known.is_none() && !is_first && out.may_defer() {
            return Err(Skip::Deferred);
        }
        let mut call = known.unwrap_or_else(|| {
            let mut call = Call::boxed(Outcome::Unanswered, None, out.location());
            (call.server, call.tool) = (out.container(), entry.tool.clone());
            call
        });
        if matches!(entry.what, EventKind::Requested | EventKind::Loaded | EventKind::LoadFailed) {
            if out.source.needs.context_of(true) {
                call.detail_mut().method = Some("prompts/get".into());
            }
        } else {
            call.blind_spot = Some(BlindSpot::Successes);
            call.detail_mut().attempts = entry.attempt;
        }
        if let Some(error_type) = entry.error_type.name() {
            (call.kind, call.error) = (Some(error_type), entry.error.text());
        }
        Ok(call)
    }

    fn release_failed(&mut self, before: Option<Time>, out: &mut Out) {
        let is_stale = |call: &mut Call| {
            before.zip(call.time).is_none_or(|(now, then)| now.distance(then) > ADJACENT)
        };
        while let Some(call) = self.failed.pop_front_if(is_stale) {
            out.call(call);
        }
    }

    fn explain(&mut self, entry: &Entry, time: Option<Time>, out: &mut Out) -> Result<(), Skip> {
        let (kind, error) = (entry.error_type.text::<Name>(), entry.error.text::<Text>());
        let explained =
            self.failed.iter().rposition(|call| call.kind == kind && call.error == error);
        if explained.is_none() && out.may_defer() {
            return Err(Skip::Deferred);
        }
        let mut call = explained.and_then(|at| self.failed.remove(at)).unwrap_or_else(|| {
            let alone = Call::new(Outcome::Failed, time, out.location());
            Call {
                server: out.container(),
                tool: entry.tool.clone(),
                kind,
                error,
                blind_spot: Some(BlindSpot::Successes),
                ..alone
            }
        });
        if out.source.needs.context_of(true) {
            call.resource = entry.uri.text();
            call.detail_mut().troubleshooting = entry.troubleshooting.text();
        }
        out.call(call);
        Ok(())
    }
}

impl Reader for Process {
    type Event<'a> = Entry<'a>;

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Entry<'a>, Skip> {
        // Each name that `event_kind` knows has one of these in it, and so has each level that matters.
        let text = line.text;
        let may_matter = holds!(text, "retry")
            || holds!(text, "error")
            || holds!(text, "generator_prompt")
            || source.needs.diagnostics && holds!(text, "critical");
        if !may_matter && may_skip(line, source) {
            return Err(Skip::Ignored);
        }
        let is_wanted = |level: &[u8], name: &[u8]| {
            event_kind(name).is_some()
                || source.needs.diagnostics && matches!(level, b"error" | b"critical")
        };
        let Event { stamp, name, fields } = Event::read(line, is_wanted)?;
        let [
            operation,
            artifact,
            generator,
            attempt,
            error,
            message,
            error_type,
            uri,
            troubleshooting,
        ] = fields;
        let mut what = event_kind(name).unwrap_or(EventKind::OtherError);
        // The HTTP handlers log another `unexpected_error`, which is about no operation.
        if what == EventKind::Explained && matches!(error_type, Field::Absent) {
            what = EventKind::OtherError;
        }
        let prompt = || {
            artifact
                .or(generator)
                .text::<Name>()
                .map(|name| ["generator/", &name].into_iter().collect())
        };
        let attempt = attempt.count();
        let tool = operation.name().or_else(prompt);
        Ok(Entry {
            what,
            stamp,
            tool,
            attempt,
            error: error.or(message),
            error_type,
            uri,
            troubleshooting,
            line: line.text,
        })
    }

    #[inline(always)]
    fn accept(&mut self, entry: Entry, out: &mut Out) -> Result<(), Skip> {
        const MOST_UNEXPLAINED: usize = 64;
        let time = out.time(entry.stamp);
        if !self.failed.is_empty() && (entry.what != EventKind::Explained || out.was_deferred()) {
            self.release_failed(time.filter(|_| self.failed.len() < MOST_UNEXPLAINED), out);
        }
        match entry.what {
            EventKind::Explained => self.explain(&entry, time, out)?,
            EventKind::OtherError => {
                let diagnostic = Diagnostic::new(
                    time.ok_or(Skip::Ignored)?,
                    out.container(),
                    entry.line.to_str_lossy().into(),
                    out.location(),
                );
                out.emit(Record::Diagnostic(Box::new(diagnostic)));
            }
            EventKind::Retrying | EventKind::Requested => {
                let mut call = self.resume(&entry, time, out)?;
                call.time = call.time.or(time);
                if out.has_room(self.waiting) {
                    self.waiting += 1;
                    self.open.entry(call.tool_name().into()).or_default().push_back(call);
                }
            }
            EventKind::Recovered
            | EventKind::Loaded
            | EventKind::Exhausted
            | EventKind::GaveUp
            | EventKind::LoadFailed => {
                let mut call = self.resume(&entry, time, out)?;
                call.end(time, out.location());
                if matches!(entry.what, EventKind::Recovered | EventKind::Loaded) {
                    (call.outcome, call.error) = (Outcome::Ok, None);
                } else {
                    call.outcome = Outcome::Failed;
                }
                if matches!(entry.what, EventKind::Exhausted | EventKind::GaveUp) {
                    call.detail_mut().exhausted = entry.what == EventKind::Exhausted;
                    self.failed.push_back(*call);
                } else {
                    out.call(*call);
                }
            }
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.release_failed(None, out);
    }

    fn close(self, out: &mut Out) {
        self.open.into_values().flatten().for_each(|call| out.call(*call));
    }
}
