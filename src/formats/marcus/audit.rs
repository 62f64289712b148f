//! The audit log, which has durations and the calls that the conversation log misses.

use super::call::CallLine;
use crate::{
    formats::{
        Sample,
        reader::{Out, Reader, Skip, Source, fields, stamp},
        verdict::{Failure, succeeded},
    },
    input::Line,
    json::Json,
    model::{Millis, kind},
};

pub fn recognises(sample: &Sample) -> bool {
    sample.has_keys(["event_type", "client_id", "tool_name", "details"])
}

pub struct Entry<'a> {
    call: CallLine<'a>,
    duration: Option<Millis>,
    client: Json<'a>,
    /// The kind and message of a call that was refused or raised.
    thrown: Option<(&'static str, Json<'a>)>,
}

#[derive(Default)]
pub struct Audit;

impl Reader for Audit {
    type Event<'a> = Entry<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Entry<'a>, Skip> {
        let [event, timestamp, tool, client, returned, details, error] = fields(
            line,
            ["event_type", "timestamp", "tool_name", "client_id", "success", "details", "error"],
        )?;
        let [result, reason, duration] = details.object().pick(["result", "reason", "duration_ms"]);
        let thrown = match event.keyword() {
            b"access_denied" => Some((kind::DENIED, reason)),
            b"tool_call" => returned.is_false().then_some((kind::EXCEPTION, error)),
            _ => return Err(Skip::Ignored),
        };
        let failure = Some(result.object())
            .filter(|object| thrown.is_none() && result.is_object() && !succeeded(object))
            .map(|object| Failure::new(&object, Json::default(), Json::default()));
        let call = CallLine { stamp: stamp(timestamp), tool, data: details, failure };
        Ok(Entry { call, duration: duration.float().and_then(Millis::new), client, thrown })
    }

    fn accept(&mut self, entry: Entry, out: &mut Out) -> Result<(), Skip> {
        let failed = entry.call.failure.is_some() || entry.thrown.is_some();
        let wants_context = out.source.needs.context_of(failed);
        let call = entry.call.emit(failed, out);
        call.duration = entry.duration;
        if let Some((kind, message)) = entry.thrown {
            call.fail(kind, message.text());
        }
        if wants_context && call.agent.is_none() {
            call.agent = entry.client.text();
        }
        Ok(())
    }
}
