//! mcplog's own logs: what `record` and `evidence` write. Each line is one record with a version.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{
    Format, Grouping, Matching, Sample, Vantage, all,
    reader::{Out, Reader, Skip, Source, fields, stamp},
    recording::Recording,
};
use crate::{
    input::Line,
    json::Json,
    model::{
        AgentEvent, Call, Detail, Diagnostic, Fault, Location, Millis, Needs, Outcome, Record,
        Report, Run, ServerEvent, Stamp, TaskEvent, Unlogged, VERSION,
    },
};

const NATIVE: Format = Format {
    skippable_when_old: false,
    client: Some("mcplog record"),
    // One connection can last for days, and there is a file for each.
    grouping: Grouping::Folder,
    matching: Matching::new("mcplog-recorder", Vantage::Proxy),
    ..Format::new::<Native>("mcplog-recorder", |sample| sample.has_keys(["mcplog", "type"]))
};

pub static RECORDER: Format = NATIVE;
pub static EVIDENCE: Format = Format {
    name: "mcplog-evidence",
    recognises: is_evidence,
    client: None,
    grouping: Grouping::EachFile,
    matching: Matching::new("mcplog-evidence", Vantage::Excerpt),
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
struct Native(Recording);

struct Stored<'a> {
    line: Json<'a>,
    /// The client that first logged it.
    client: Json<'a>,
    content: Content<'a>,
}

enum Content<'a> {
    /// Calls are nearly all of a log, so only their details go through serde.
    Call(Outcome, Option<Stamp>, Option<Millis>, [Json<'a>; 6]),
    /// A rarer record, by its type.
    Other(Json<'a>),
    Newer,
}

fn add_context(call: &mut Call, line: Json, needs: Needs) {
    let [agent, session, resource, names] =
        line.object().pick(["agent", "session", "resource", "argument_names"]);
    (call.agent, call.session, call.resource) = (agent.name(), session.name(), resource.text());
    call.argument_names = names.is_array().then(|| names.items().filter_map(Json::name).collect());
    let mut detail: Detail = serde_json::from_slice(line.raw()).unwrap_or_default();
    detail.arguments.take_if(|_| !needs.values);
    detail.edit.take_if(|_| !needs.edits);
    call.detail = Some(Box::new(detail));
}

fn decode<T: DeserializeOwned>(line: &[u8], locate: impl FnOnce(&mut T)) -> Result<T, Skip> {
    let mut record = serde_json::from_slice(line).map_err(|_| Skip::Damaged)?;
    locate(&mut record);
    Ok(record)
}

impl Reader for Native {
    type Event<'a> = Stored<'a>;

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Stored<'a>, Skip> {
        let [version, record_type, client, time, outcome, duration, fields @ ..] = fields(
            line,
            [
                "mcplog",
                "type",
                "client",
                "time",
                "outcome",
                "duration_ms",
                "server",
                "tool",
                "kind",
                "error",
                "blind_spot",
                "attempts",
            ],
        )?;
        let content = match version.float().ok_or(Skip::Ignored)? as u32 {
            VERSION if record_type.is("call") => {
                let outcome =
                    outcome.name().and_then(|name| name.parse().ok()).ok_or(Skip::Damaged)?;
                Content::Call(outcome, stamp(time), duration.float().and_then(Millis::new), fields)
            }
            VERSION => Content::Other(record_type),
            _ => Content::Newer,
        };
        Ok(Stored { line: Json::new(line.text), client, content })
    }

    #[inline(always)]
    fn accept(
        &mut self,

        Stored { line, client, content }: Stored,
        out: &mut Out,
    ) -> Result<(), Skip> {
        let credit = |location: &mut Location| {
            if client.exists() {
                Arc::make_mut(&mut location.origin).client =
                    all().filter_map(|format| format.client).find(|known| client.is(known));
            }
        };
        match content {
            Content::Call(
                outcome,
                stamp,
                duration,
                [server, tool, kind, error, blind_spot, attempts],
            ) => {
                let (needs, time) = (out.source.needs, out.time(stamp));
                let is_held = self.0.holds(outcome) && out.source.format.is(&RECORDER);
                let mut held = None;
                let call = if is_held {
                    held.insert(Call::new(outcome, time, out.location()))
                } else {
                    out.new_call(outcome, time)
                };
                credit(&mut call.location);
                call.client = call.location.origin.client;
                (call.server, call.tool, call.kind) = (server.name(), tool.name(), kind.name());
                (call.error, call.duration) = (error.text(), duration);
                call.blind_spot = blind_spot.name().and_then(|name| name.parse().ok());
                if needs.context_of(call.failed()) || attempts.exists() || is_held {
                    add_context(call, line, needs);
                }
                held.into_iter().for_each(|call| self.0.call(call, out));
            }
            Content::Other(record_type) => {
                let mut here = out.location();
                credit(&mut here);
                let record = other(record_type, line.raw(), here)?;
                if out.source.format.is(&RECORDER) {
                    self.0.event(record, out)
                } else {
                    out.emit(record)
                }
            }
            Content::Newer => {
                out.stats.problem =
                    Some("a newer mcplog wrote some of it; upgrade to read those lines".into());
                return Err(Skip::Ignored);
            }
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.0.pause(out);
    }

    fn close(self, out: &mut Out) {
        self.0.close(out);
    }
}

fn other(record_type: Json, line: &[u8], here: Location) -> Result<Record, Skip> {
    Ok(match record_type.keyword() {
        b"fault" => Record::Fault(decode(line, |it: &mut Box<Fault>| it.location = here)?),
        b"server" => Record::Server(decode(line, |it: &mut ServerEvent| it.location = here)?),
        b"diagnostic" => {
            Record::Diagnostic(decode(line, |it: &mut Box<Diagnostic>| it.location = here)?)
        }
        b"report" => Record::Report(decode(line, |it: &mut Report| it.location = here)?.into()),
        b"agent" => Record::Agent(decode(line, |it: &mut Box<AgentEvent>| it.location = here)?),
        b"run" => Record::Run(decode(line, |it: &mut Box<Run>| it.location = here)?),
        b"task" => Record::Task(decode(line, |it: &mut Box<TaskEvent>| it.location = here)?),
        b"unlogged" => Record::Unlogged(decode(line, |it: &mut Unlogged| it.location = here)?),
        _ => return Err(Skip::Ignored),
    })
}
