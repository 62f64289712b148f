//! Lines of the audit log, which has durations and the calls that the conversation log misses.

use super::{
    calls::{Event, Logged},
    response::{Failure, succeeded},
};
use crate::{
    formats::{
        Sample,
        reader::{Skip, Source, fields},
    },
    input::Line,
    json::Json,
    model::{Millis, kind},
};

pub struct Audited<'a> {
    pub call: Logged<'a>,
    pub duration: Option<Millis>,
    pub client: Json<'a>,
    /// The kind and message of a call that was refused or raised.
    pub thrown: Option<(&'static str, Json<'a>)>,
    /// Only a call that returned a dictionary reaches the conversation log.
    pub also_logged: bool,
}

pub fn recognises(sample: &Sample) -> bool {
    sample.has_keys(["event_type", "client_id", "tool_name", "details"])
}

pub fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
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
    let also_logged = thrown.is_none() && result.is_object();
    let result = result.object();
    let failure = (also_logged && !succeeded(&result))
        .then(|| Failure::new(&result, Json::default(), Json::default()));
    let call =
        Logged { time: source.time(timestamp), tool, data: details, failure, blind_spot: None };
    let duration = duration.float().and_then(Millis::new);
    Ok(Event::Audited(Box::new(Audited { call, duration, client, thrown, also_logged })))
}
