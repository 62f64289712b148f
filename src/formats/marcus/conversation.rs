//! Lines of the conversation log, which is the main record of Marcus's calls.

use super::{
    SERVER,
    call::CallLine,
    fast_path::{LineKind, classify},
    tasks::{self, Claims, Message},
};
use crate::{
    formats::{
        Sample,
        reader::{Out, Reader, Skip, Source, may_skip, object, stamp},
        verdict::Failure,
    },
    input::Line,
    json::Json,
    model::{BlindSpot, Fault, FaultKind, Needs, Record, Stamp, TASK_REQUEST, Text, Time},
};

const GRIDLOCK: &str = "🚨 PROJECT GRIDLOCK DETECTED";

fn has_thought(sample: &Sample) -> bool {
    sample.objects.iter().any(|line| line.get("event").is("pm_thinking"))
}

/// Without a thought in it, a short sample could as well be of the decisions log.
pub fn recognises(sample: &Sample) -> bool {
    is_marcus(sample) && (sample.is_ample || has_thought(sample))
}

fn is_marcus(sample: &Sample) -> bool {
    sample.objects.iter().any(|line| {
        let [event, logger, timestamp] = line.pick(["event", "logger", "timestamp"]);
        let by_logger = matches!(logger.keyword(), b"marcus" | b"worker" | b"kanban");
        timestamp.exists()
            && (by_logger && event.exists()
                || matches!(event.keyword(), b"pm_thinking" | b"pm_logger"))
    })
}

/// By name, or else by the lack of the thoughts that Marcus logs around everything it does.
pub fn recognises_decisions(sample: &Sample) -> bool {
    let infos = || sample.objects.iter().filter(|line| line.get("level").is("info")).count();
    let name = sample.file_name();
    let by_content = || sample.is_ample && !name.starts_with("conversations") && infos() >= 2;
    (name.starts_with("decisions") || by_content()) && is_marcus(sample) && !has_thought(sample)
}

pub enum Event<'a> {
    Call(CallLine<'a>),
    Gridlock(Option<Stamp>, Json<'a>),
    Message(Box<Message<'a>>),
}

/// The decisions log is the conversation log without its successes.
#[derive(Default)]
pub struct Conversation<const HAS_SUCCESSES: bool>(Claims);

impl<const HAS_SUCCESSES: bool> Reader for Conversation<HAS_SUCCESSES> {
    type Event<'a> = Event<'a>;

    #[inline(always)]
    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
        match classify(line.text) {
            LineKind::NoCall if may_skip(line, source) => Err(Skip::Ignored),
            LineKind::Message
                if !(source.needs.tasks && Message::may_be_in(line.text))
                    && may_skip(line, source) =>
            {
                Err(Skip::Ignored)
            }
            LineKind::Call(call) => Ok(Event::Call(call)),
            _ => parse_whole(line.text, &source.needs),
        }
    }

    #[inline(always)]
    fn accept(&mut self, event: Event, out: &mut Out) -> Result<(), Skip> {
        match event {
            Event::Call(line) => {
                let call = line.emit(line.failure.is_some(), out);
                call.blind_spot = (!HAS_SUCCESSES).then_some(BlindSpot::Successes);
                let time = call.time;
                if out.source.needs.tasks {
                    self.0.settle(&line);
                    if line.failure.is_none() {
                        tasks::read_call(&line, time, out);
                    }
                }
            }
            Event::Gridlock(stamp, context) => gridlock(context, out.time(stamp), out),
            Event::Message(message) => self.0.read(*message, out),
        }
        Ok(())
    }

    fn close(self, out: &mut Out) {
        self.0.close(out);
    }
}

#[inline(never)]
fn parse_whole<'a>(text: &'a [u8], needs: &Needs) -> Result<Event<'a>, Skip> {
    let line = object(&Line { text, ..Line::default() })?;
    let [event, timestamp, thought, context, tool, message, level, error, retry_reason, response] =
        line.pick([
            "event",
            "timestamp",
            "thought",
            "context",
            "tool_name",
            "message",
            "level",
            "error",
            "retry_reason",
            "response",
        ]);
    let call = |tool, data, failure| CallLine { stamp: stamp(timestamp), tool, data, failure };
    if event.is("pm_thinking") {
        let thought = thought.or(message);
        let tool = context.get("tool_name");
        return if announces(thought, tool, "succeeded") {
            Ok(Event::Call(call(tool, context, None)))
        } else if thought.str().is_some_and(|thought| thought == GRIDLOCK) {
            Ok(Event::Gridlock(stamp(timestamp), context))
        } else {
            Err(Skip::Ignored)
        };
    }
    if needs.tasks && event.is("worker_communication") {
        let message = Message::new(line.json(), message, stamp(timestamp), needs.values);
        return message.map(|it| Event::Message(Box::new(it))).ok_or(Skip::Ignored);
    }
    let text = if event.is("pm_logger") { message } else { event };
    if level.is("info") || !announces(text, tool, "returned failure") {
        return Err(Skip::Ignored);
    }
    Ok(Event::Call(call(
        tool,
        line.json(),
        Some(Failure::new(&response.object(), error, retry_reason)),
    )))
}

/// Whether `text` is exactly `MCP tool 'TOOL' VERDICT`. Agents' own words can quote that.
#[inline]
fn announces(text: Json, tool: Json, verdict: &str) -> bool {
    let matches = |text: &[u8], tool: &[u8]| {
        let name = || {
            text.strip_prefix(b"MCP tool '")?.strip_suffix(verdict.as_bytes())?.strip_suffix(b"' ")
        };
        name() == Some(tool)
    };
    // Some JSON writers escape apostrophes.
    let decoded = || {
        text.str()
            .zip(tool.str())
            .is_some_and(|(text, tool)| matches(text.as_bytes(), tool.as_bytes()))
    };
    tool.exists() && (matches(text.keyword(), tool.keyword()) || decoded())
}

#[cold]
fn gridlock(context: Json, time: Option<Time>, out: &mut Out) {
    let fault = Fault::new(FaultKind::Gridlock, time, gridlock_message(context), out.location());
    let (server, tool) = (Some(SERVER), Some(TASK_REQUEST.into()));
    out.emit(Record::Fault(Box::new(Fault { server, tool, ..fault })));
    if out.source.needs.tasks {
        tasks::read_diagnosis(&context.get("diagnosis").str().unwrap_or_default(), time, out);
    }
}

fn gridlock_message(context: Json) -> Text {
    let counts =
        context.get("metrics").object().pick(["blocked_tasks", "todo_tasks", "in_progress_tasks"]);
    match counts.map(Json::number::<u32>) {
        [Some(blocked), Some(todo), Some(running)] => {
            format!("{blocked} of {todo} TODO tasks blocked, {running} in progress").into()
        }
        _ => "PROJECT GRIDLOCK DETECTED".into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::{formats::marcus::CONVERSATION, model::Zone};

    /// The tool, and whether it failed.
    fn quickly(text: &[u8]) -> Option<(String, bool)> {
        let source = Source {
            origin: Default::default(),
            path: Default::default(),
            format: &CONVERSATION,
            layout: Default::default(),
            banner: 0,
            zone: Zone::UTC,
            needs: Default::default(),
        };
        match Conversation::<true>::parse(&Line { text, ..Line::default() }, &source) {
            Ok(Event::Call(call)) => Some((call.tool.str()?.into(), call.failure.is_some())),
            _ => None,
        }
    }

    fn with_serde_json(text: &[u8]) -> Option<(String, bool)> {
        let line: Value = serde_json::from_slice(text).ok()?;
        if line["event"] == "pm_thinking" {
            let tool = line["context"]["tool_name"].as_str()?;
            (line["thought"] == format!("MCP tool '{tool}' succeeded"))
                .then(|| (tool.into(), false))
        } else {
            let tool = line["tool_name"].as_str()?;
            (line["event"] == format!("MCP tool '{tool}' returned failure"))
                .then(|| (tool.into(), true))
        }
    }

    /// Lines whose payloads are other lines, nested or quoted.
    fn lines() -> impl Strategy<Value = Value> {
        let payload = "[a-z\"\\\\{}]{0,90}".prop_map(Value::from);
        payload.prop_recursive(3, 8, 1, |inner| {
            (inner, "[a-z_é]{1,9}", 0..5).prop_map(|(payload, tool, shape)| match shape {
                0 => json!({"conversation_type": "internal_thinking", "thought": format!("MCP tool '{tool}' succeeded"),
                    "context": {"tool_name": tool, "response": payload}, "timestamp": "2026-03-01T10:00:00.123456Z",
                    "event": "pm_thinking", "logger": "marcus", "level": "debug"}),
                1 => json!({"tool_name": tool, "arguments": payload, "response": {"success": false, "more": payload},
                    "event": format!("MCP tool '{tool}' returned failure"), "logger": "marcus", "level": "warning", "timestamp": "2026-03-01T10:00:00.123456Z"}),
                2 => json!({"conversation_type": "internal_thinking", "thought": format!("Saw MCP tool '{tool}' succeeded"),
                    "context": {"tool_name": tool, "more": payload}, "event": "pm_thinking", "level": "debug"}),
                3 => json!({"message": payload.to_string(), "event": "worker_communication", "level": "info"}),
                _ => json!({"metadata": payload, "event": "blocker_reported", "level": "warning"}),
            })
        })
    }

    /// Spaced as Python spaces it.
    fn dumps(value: &Value, turn: usize) -> String {
        let Some(object) = value.as_object() else { return value.to_string() };
        let mut fields: Vec<_> =
            object.iter().map(|(key, value)| format!("{key:?}: {}", dumps(value, turn))).collect();
        let turn = turn % fields.len();
        fields.rotate_left(turn);
        format!("{{{}}}", fields.join(", "))
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn the_fast_path_agrees_with_serde_json(line in lines(), turn in prop_oneof![Just(0), 0..5usize], at: prop::sample::Index) {
            let text = dumps(&line, turn).into_bytes();
            prop_assert_eq!(quickly(&text), with_serde_json(&text));
            let cut = &text[..1 + at.index(text.len() - 1)];
            prop_assert_eq!(quickly(cut), None);
            prop_assert_eq!(quickly(&[cut, &text].concat()), None);
        }
    }
}
