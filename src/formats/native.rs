//! mcplog's own logs: what `record` and `evidence` write. Each line is one record with a version.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{
    FORMATS, Format, Sample,
    reader::{Out, Reader, Skip, Source, object},
};
use crate::{
    input::Line,
    json::{Json, Object},
    model::{
        AgentEvent, Call, Detail, Diagnostic, Fault, Location, Millis, Record, Report, Run,
        ServerEvent,
    },
};

/// The value of each line's `mcplog` key. Every later release must go on reading this one.
pub const VERSION: u32 = 1;

const NATIVE: Format = Format {
    ages: false,
    client: Some("mcplog record"),
    ..Format::new::<Native>("mcplog-recorder", |sample| sample.has_keys(["mcplog", "type"]))
};

pub static RECORDER: Format = NATIVE;
pub static EVIDENCE: Format = Format {
    name: "mcplog-evidence",
    recognises: is_evidence,
    client: None,
    caveat: Some(
        "Some of these calls came from a log that cannot show both successes and failures, so they give no rate.",
    ),
    ..NATIVE
};

/// A bundle's records say where they were first read; the recorder's were read nowhere.
fn is_evidence(sample: &Sample) -> bool {
    sample.has_keys(["mcplog", "type", "location"])
}

#[derive(Default)]
struct Native;

enum Event<'a> {
    /// With the client that first logged it.
    Call(Box<Call>, Json<'a>),
    /// Rarer records, with their type.
    Other(Json<'a>, &'a [u8], Json<'a>),
    Newer,
}

/// Calls are nearly all of a log, so only their details go through serde.
fn call(line: &Object, source: &Source) -> Option<Call> {
    let [time, server, tool, outcome, kind, error, duration, blind_spot, attempts] = line.pick([
        "time",
        "server",
        "tool",
        "outcome",
        "kind",
        "error",
        "duration_ms",
        "blind_spot",
        "attempts",
    ]);
    thread_local! {
        static NOWHERE: Location = Location::default();
    }
    let mut call =
        Call::new(outcome.str()?.parse().ok()?, source.time(time), NOWHERE.with(Location::clone));
    (call.server, call.tool, call.kind, call.error) =
        (server.text(), tool.text(), kind.text(), error.text());
    call.duration = duration.number().and_then(Millis::new);
    call.blind_spot = blind_spot.str().and_then(|name| name.parse().ok());
    if source.needs.context_of(call.failed()) || attempts.exists() {
        let [agent, session, resource, names] =
            line.pick(["agent", "session", "resource", "argument_names"]);
        (call.agent, call.session, call.resource) = (agent.text(), session.text(), resource.text());
        call.argument_names =
            names.is_array().then(|| names.items().filter_map(Json::text).collect());
        let mut detail: Detail = serde_json::from_slice(line.json().raw()).unwrap_or_default();
        detail.arguments.take_if(|_| !source.needs.values);
        detail.edit.take_if(|_| !source.needs.edits);
        call.detail = Some(Box::new(detail));
    }
    Some(call)
}

fn decode<T: DeserializeOwned>(line: &[u8], locate: impl FnOnce(&mut T)) -> Result<T, Skip> {
    let mut record = serde_json::from_slice(line).map_err(|_| Skip::Damaged)?;
    locate(&mut record);
    Ok(record)
}

impl Reader for Native {
    type Event<'a> = Event<'a>;
    type Stream = ();

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
        let object = object(line)?;
        let [version, record_type, client] = object.pick(["mcplog", "type", "client"]);
        match version.number::<u32>().ok_or(Skip::Ignored)? {
            VERSION if record_type.is("call") => {
                Ok(Event::Call(Box::new(call(&object, source).ok_or(Skip::Damaged)?), client))
            }
            VERSION => Ok(Event::Other(record_type, line.text, client)),
            _ => Ok(Event::Newer),
        }
    }

    fn accept(&mut self, _: &mut (), event: Event, out: &mut Out) -> Result<(), Skip> {
        let mut here = out.location();
        if let Event::Call(_, client) | Event::Other(.., client) = event
            && client.exists()
        {
            Arc::make_mut(&mut here.origin).client =
                FORMATS.iter().filter_map(|format| format.client).find(|known| client.is(known));
        }
        let record = match event {
            Event::Newer => {
                out.reading.problem =
                    Some("a newer mcplog wrote some of it; upgrade to read those lines".into());
                return Err(Skip::Ignored);
            }
            Event::Call(call, _) => Record::Call(Call { location: here, ..*call }),
            Event::Other(record_type, line, _) => match record_type.keyword() {
                b"fault" => Record::Fault(decode(line, |it: &mut Box<Fault>| it.location = here)?),
                b"server" => {
                    Record::Server(decode(line, |it: &mut ServerEvent| it.location = here)?)
                }
                b"diagnostic" => {
                    Record::Diagnostic(decode(line, |it: &mut Box<Diagnostic>| it.location = here)?)
                }
                b"report" => {
                    Record::Report(decode(line, |it: &mut Report| it.location = here)?.into())
                }
                b"agent" => {
                    Record::Agent(decode(line, |it: &mut Box<AgentEvent>| it.location = here)?)
                }
                b"run" => Record::Run(decode(line, |it: &mut Box<Run>| it.location = here)?),
                _ => return Err(Skip::Ignored),
            },
        };
        out.emit(record);
        Ok(())
    }
}
