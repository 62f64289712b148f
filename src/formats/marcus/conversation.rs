//! Lines of the conversation log, which is the main record of Marcus's calls.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{
    DECISIONS,
    calls::{Event, Logged},
    response::Failure,
};
use crate::{
    formats::{
        Sample,
        reader::{Skip, Source, may_skip, object},
    },
    input::{Line, holds, rotation_stem},
    json::{Json, Object},
    model::{BlindSpot, Stamp, Text, Time, fingerprint},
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

/// How Marcus itself begins and ends a thought. A line in any other layout is simply parsed.
const THOUGHT: &[u8] = br#"{"conversation_type": "internal_thinking", "thought": ""#;
const THOUGHT_END: &[u8] = br#"", "event": "pm_thinking", "logger": "marcus", "level": "debug"}"#;

/// Compared in pieces this short, a constant needs no call to `memcmp`.
#[inline(always)]
fn equals(text: &[u8], constant: &[u8]) -> bool {
    let (text, constant) = (text.split_at(32), constant.split_at(32));
    text.0 == constant.0 && text.1 == constant.1
}

/// Takes a stamp such as Marcus writes off the end of `text`.
#[inline(always)]
fn split_stamp(text: &[u8]) -> Option<(&[u8], Time)> {
    let (text, stamp) = text.split_last_chunk::<{ "2026-01-01T00:00:00.000000Z".len() }>()?;
    Some((text, Stamp::split(stamp).filter(|(_, rest)| rest.is_empty())?.0.instant()?))
}

/// A success in Marcus's own layout, from the two ends of what follows `MCP tool '`. The payload
/// between them is only searched for the start of another line, which would show that it was cut.
#[inline(always)]
fn success(text: &[u8]) -> Option<Logged<'_>> {
    let (text, end) = text.split_last_chunk::<{ THOUGHT_END.len() }>()?;
    let (text, time) = split_stamp(text).filter(|_| equals(end, THOUGHT_END))?;
    let (name, text) = text.split_at(memchr::memchr3(b'\'', b'"', b'\\', text)?);
    let context =
        text.strip_prefix(br#"' succeeded", "context": "#)?.strip_suffix(br#", "timestamp": ""#)?;
    let (tool, payload) =
        context.strip_prefix(br#"{"tool_name": "#)?.split_at_checked(name.len() + 2)?;
    let (tool, data) = (Json::new(tool), Json::new(context));
    let is_whole =
        !name.is_empty() && tool.keyword() == name && !holds!(payload, r#"{"conversation_type""#);
    is_whole.then_some(Logged { time: Some(time), tool, data, failure: None, blind_spot: None })
}

/// A failure in Marcus's own layout. Knowing where its response ends spares walking that twice.
#[inline(never)]
fn failure(line: &[u8]) -> Option<Logged<'_>> {
    const RESPONSE: &[u8] = br#", "response": "#;
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(RESPONSE));
    let (text, time) = split_stamp(line.strip_suffix(br#""}"#)?)?;
    let text = text.strip_suffix(
        br#"' returned failure", "logger": "marcus", "level": "warning", "timestamp": ""#,
    )?;
    let comma = FINDER.find(text)?;
    let [tool, error, retry_reason] =
        Object::start(&text[..=comma])?.pick(["tool_name", "error", "retry_reason"]);
    let name = Some(tool.keyword()).filter(|name| !name.is_empty())?;
    let response = text[comma + RESPONSE.len()..]
        .strip_suffix(name)?
        .strip_suffix(br#", "event": "MCP tool '"#)?;
    let failure = Some(Failure::new(&Object::parse(response)?, error, retry_reason));
    Some(Logged { time: Some(time), tool, data: Json::new(line), failure, blind_spot: None })
}

/// Three lines in four are neither a call nor a gridlock, which their two ends show.
#[inline(always)]
pub fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Event<'a>, Skip> {
    let (is_chatter, call) = match line.text.split_at_checked(THOUGHT.len()) {
        Some((start, thought)) if equals(start, THOUGHT) => {
            match thought.strip_prefix(b"MCP tool ") {
                Some(rest) => (false, rest.strip_prefix(b"'").and_then(success)),
                None => (thought.first().is_some_and(u8::is_ascii_alphabetic), None),
            }
        }
        _ if line.text.ends_with(br#", "level": "info"}"#) => (true, None),
        _ => (false, failure(line.text)),
    };
    match call {
        _ if is_chatter && may_skip(line, source) => Err(Skip::Ignored),
        Some(call) if !source.format.is(&DECISIONS) => Ok(Event::Logged(call)),
        _ => parse_whole(line.text, source),
    }
}

#[inline(never)]
fn parse_whole<'a>(text: &'a [u8], source: &Source) -> Result<Event<'a>, Skip> {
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
    Ok(Event::Logged(call(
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
            is_rotated: false,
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
