//! What one line states, taken from its fields on any thread.

use super::{
    definition::Definition,
    spec::Event,
    values::{self, Value, Values},
};
use crate::{
    formats::{python, rpc::content_text},
    json::Json,
    model::{Mark, Millis, Name, Needs, Stamp, Text, fingerprint, mark},
};

pub struct Statement {
    pub event: Event,
    /// The number of the rule that fitted.
    pub rule: usize,
    pub stamp: Option<Stamp>,
    pub server: Option<Name>,
    pub tool: Option<Name>,
    /// Of the request's id and its session.
    pub id: Option<Mark>,
    pub duration: Option<Millis>,
    /// Of the message, to tell two lines about one call from the same line about two calls.
    pub wording: u64,
    /// Left out for a call that went well, unless its context is wanted.
    pub more: Option<Box<More>>,
}

#[derive(Default)]
pub struct More {
    pub error: Option<Text>,
    pub message: Option<Text>,
    pub stderr: Option<Text>,
    pub command: Option<Text>,
    pub transport: Option<Name>,
    pub kind: Option<Name>,
    pub server_ending: Option<Name>,
    pub id: Option<Name>,
    pub session: Option<Name>,
    pub agent: Option<Name>,
    pub resource: Option<Name>,
    /// As JSON.
    pub arguments: Vec<u8>,
}

impl Statement {
    #[inline(always)]
    pub fn new(definition: &Definition, rule: usize, values: &Values, needs: Needs) -> Self {
        let event = definition.rules[rule].event;
        // A call that begins or finishes may yet turn out to have failed.
        let wants_context = needs.context_of(event != Event::Ok);
        let is_plain = (event == Event::Call || event.is_success())
            && !wants_context
            && !definition.shows_life;
        let id = values.get(values::ID).map(Value::bytes);
        Self {
            event,
            rule,
            stamp: definition.stamp(values),
            server: values.name(values::SERVER),
            tool: values.name(values::TOOL),
            id: id.and_then(|id| mark((id, values.bytes(values::SESSION)))),
            duration: values
                .get(values::DURATION)
                .and_then(|value| value.duration(definition.spec.duration_unit)),
            wording: fingerprint(values.bytes(values::MESSAGE)),
            more: (!is_plain).then(|| More::new(definition, rule, values, wants_context)),
        }
    }
}

impl More {
    #[inline(never)]
    fn new(definition: &Definition, rule: usize, values: &Values, context: bool) -> Box<Self> {
        let rule = &definition.spec.rules[rule];
        let text = |slot| values.get(slot).map(|value| Text::from(value.text()));
        let name = |slot| values.name(slot).filter(|_| context);
        let error = values.get(values::ERROR).and_then(error_text);
        let needs_message = error.is_none() && rule.event == Event::Failed;
        Box::new(Self {
            message: (needs_message || !rule.event.is_of_call())
                .then(|| text(values::MESSAGE))
                .flatten(),
            error,
            stderr: text(values::STDERR),
            command: text(values::COMMAND),
            transport: values.name(values::TRANSPORT),
            kind: rule.kind.as_deref().map(Name::from).or_else(|| values.name(values::KIND)),
            server_ending: values.name(values::SERVER_ENDING),
            id: name(values::ID),
            session: name(values::SESSION),
            agent: name(values::AGENT),
            resource: name(values::RESOURCE),
            arguments: values
                .get(values::ARGUMENTS)
                .filter(|_| context)
                .map_or(Vec::new(), |value| value.text().as_bytes().into()),
        })
    }
}

/// The words of an error that is logged as text, an object, MCP content or a Python traceback.
fn error_text(value: Value) -> Option<Text> {
    let text = match value {
        Value::Json(json) if json.is_array() => content_text(json).or_else(|| json.text())?,
        Value::Json(json) if json.is_object() => {
            let words = json.object().pick(["message", "Message", "msg", "error", "value"]);
            words.into_iter().fold(Json::default(), Json::or).or(json).text()?
        }
        _ if value.bytes().eq_ignore_ascii_case(b"true") => return None,
        _ => value.text().into(),
    };
    Some(if text.starts_with(python::TRACEBACK) { python::cause(&text).into() } else { text })
}
