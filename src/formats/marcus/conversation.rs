//! Lines of the conversation log, which is the main record of Marcus's calls.

use super::{
    DECISIONS,
    calls::{Event, Logged},
    response::Failure,
};
use crate::{
    formats::{
        Sample,
        reader::{Skip, Source, object, object_if},
    },
    input::{Line, rotation_stem},
    json::{Json, Object, is_balanced},
    model::{BlindSpot, Text, Time, fingerprint},
};

const GRIDLOCK: &str = "🚨 PROJECT GRIDLOCK DETECTED";

pub fn recognises(sample: &Sample) -> bool {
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
    let count =
        |wanted: &str| sample.objects.iter().filter(|line| line.get("level").is(wanted)).count();
    let name = sample.file_name();
    let by_content = || !name.starts_with("conversations") && count("info") >= 2;
    recognises(sample)
        && (name.starts_with("decisions") || by_content())
        && !sample.objects.iter().any(|line| line.get("event").is("pm_thinking"))
}

/// Twins are named alike, and start with the same line but for thoughts.
pub fn twin_marks(sample: &Sample) -> Vec<u64> {
    let name = sample.file_name();
    let stamp = ["conversations", "decisions"]
        .iter()
        .find_map(|prefix| rotation_stem(&name).strip_prefix(prefix));
    let by_name = stamp.map(|stamp| fingerprint((sample.path.parent(), stamp)));
    let first = sample.objects.iter().find(|line| !line.get("level").is("debug"));
    let by_content = first
        .map(|line: &Object| fingerprint(line.pick(["timestamp", "event"]).map(Json::keyword)));
    by_name.into_iter().chain(by_content).collect()
}

/// How Marcus itself begins a thought. A line in any other layout is simply parsed.
const THOUGHT: &[u8] = br#"{"conversation_type": "internal_thinking", "thought": ""#;

/// Whether a line's two ends show that it is neither a call nor a gridlock, as three in four do.
#[inline(always)]
fn is_chatter(line: &[u8]) -> bool {
    match line.strip_prefix(THOUGHT) {
        Some(thought) => {
            thought.first().is_some_and(u8::is_ascii_alphabetic)
                && !thought.starts_with(b"MCP tool ")
        }
        None => line.ends_with(br#", "level": "info"}"#),
    }
}

/// The time, tool and context of a success in Marcus's own layout, from the line's two ends. What
/// lies between them is only checked to be whole.
#[inline(always)]
fn success(line: &[u8]) -> Option<(Time, Json<'_>, Json<'_>)> {
    const STAMP: usize = "2026-01-01T00:00:00.000000Z".len();
    const TOOL: &[u8] = br#"{"tool_name": "#;
    let thought = line.strip_prefix(THOUGHT)?.strip_prefix(b"MCP tool '")?;
    let rest = thought
        .strip_suffix(br#"", "event": "pm_thinking", "logger": "marcus", "level": "debug"}"#)?;
    let (rest, stamp) = rest.split_last_chunk::<STAMP>()?;
    let (name, rest) = rest.split_at(memchr::memchr3(b'\'', b'"', b'\\', rest)?);
    let context =
        rest.strip_prefix(br#"' succeeded", "context": "#)?.strip_suffix(br#", "timestamp": ""#)?;
    let tool = Json::new(context.strip_prefix(TOOL)?.get(..name.len() + 2)?);
    let is_whole = !name.is_empty() && tool.keyword() == name && is_balanced(context);
    Some((Time::parse(stamp).filter(|_| is_whole)?, tool, Json::new(context)))
}

#[inline(always)]
pub fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
    if is_chatter(line.text) {
        return Err(object_if(line, source, false).err().unwrap_or(Skip::Ignored));
    }
    match success(line.text).filter(|_| !source.format.is(&DECISIONS)) {
        Some((time, tool, data)) => Ok(Event::Logged(Logged {
            time: Some(time),
            tool,
            data,
            failure: None,
            blind_spot: None,
        })),
        None => parse_whole(line, source),
    }
}

fn parse_whole<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
    let line = object(line)?;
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
    let blind_spot = source.format.is(&DECISIONS).then_some(BlindSpot::Successes);
    let call = |tool, data, failure| Logged {
        time: source.time(timestamp),
        tool,
        data,
        failure,
        blind_spot,
    };
    if event.is("pm_thinking") {
        let thought = thought.or(message);
        let tool = context.get("tool_name");
        return if announces(thought, tool, "succeeded") {
            Ok(Event::Logged(call(tool, context, None)))
        } else if thought.str().is_some_and(|thought| thought == GRIDLOCK) {
            Ok(Event::Gridlock(source.time(timestamp), gridlock_message(context)))
        } else {
            Err(Skip::Ignored)
        };
    }
    let text = if event.is("pm_logger") { message } else { event };
    if level.is("info") || !announces(text, tool, "returned failure") {
        return Err(Skip::Ignored);
    }
    Ok(Event::Logged(call(tool, line.json(), Some(Failure::new(response, error, retry_reason)))))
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
        match parse(&Line { text, ..Line::default() }, &source) {
            Ok(Event::Logged(call)) => Some((call.tool.str()?.into(), call.failure.is_some())),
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
                1 => json!({"tool_name": tool, "arguments": payload, "response": {"success": false},
                    "event": format!("MCP tool '{tool}' returned failure"), "level": "warning"}),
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
