//! What the two ends of a conversation line show, when it is laid out as Marcus itself writes it.
//! A property test holds this to a full reading of the line.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::call::CallLine;
use crate::{
    formats::verdict::Failure,
    input::holds,
    json::{Json, Object},
    model::Stamp,
};

pub enum LineKind<'a> {
    /// Neither a call nor a gridlock, as three lines in four are.
    NoCall,
    /// No call either, but a message between Marcus and an agent.
    Message,
    Call(CallLine<'a>),
    /// It must be parsed.
    Unclear,
}

#[inline(always)]
pub fn classify(line: &[u8]) -> LineKind<'_> {
    let call = match line.split_at_checked(THOUGHT.len()) {
        Some((start, thought)) if equals(start, THOUGHT) => {
            match thought.strip_prefix(b"MCP tool ") {
                Some(rest) => rest.strip_prefix(b"'").and_then(success),
                None if thought.first().is_some_and(u8::is_ascii_alphabetic) => {
                    return LineKind::NoCall;
                }
                None => None,
            }
        }
        _ if line.ends_with(br#", "level": "info"}"#) => {
            return if line.ends_with(br#""worker", "level": "info"}"#) {
                LineKind::Message
            } else {
                LineKind::NoCall
            };
        }
        _ => failure(line),
    };
    call.map_or(LineKind::Unclear, LineKind::Call)
}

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
fn split_stamp(text: &[u8]) -> Option<(&[u8], Stamp)> {
    let (text, stamp) = text.split_last_chunk::<{ "2026-01-01T00:00:00.000000Z".len() }>()?;
    Some((text, Stamp::split(stamp).filter(|(_, rest)| rest.is_empty())?.0))
}

/// A success in Marcus's own layout, from the two ends of what follows `MCP tool '`. The payload
/// between them is only searched for the start of another line, which would show that it was cut.
#[inline(always)]
fn success(text: &[u8]) -> Option<CallLine<'_>> {
    let (text, end) = text.split_last_chunk::<{ THOUGHT_END.len() }>()?;
    let (text, stamp) = split_stamp(text).filter(|_| equals(end, THOUGHT_END))?;
    let (name, text) = text.split_at(memchr::memchr3(b'\'', b'"', b'\\', text)?);
    let context =
        text.strip_prefix(br#"' succeeded", "context": "#)?.strip_suffix(br#", "timestamp": ""#)?;
    let (tool, payload) =
        context.strip_prefix(br#"{"tool_name": "#)?.split_at_checked(name.len() + 2)?;
    let (tool, data) = (Json::new(tool), Json::new(context));
    let is_whole =
        !name.is_empty() && tool.keyword() == name && !holds!(payload, r#"{"conversation_type""#);
    is_whole.then_some(CallLine { stamp: Some(stamp), tool, data, failure: None })
}

/// A failure in Marcus's own layout. Knowing where its response ends spares walking that twice.
#[inline(never)]
fn failure(line: &[u8]) -> Option<CallLine<'_>> {
    const RESPONSE: &[u8] = br#", "response": "#;
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(RESPONSE));
    let (text, stamp) = split_stamp(line.strip_suffix(br#""}"#)?)?;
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
    Some(CallLine { stamp: Some(stamp), tool, data: Json::new(line), failure })
}
