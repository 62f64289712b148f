//! The fixed messages of the Python MCP SDK, of FastMCP and of FastMCP's middleware.

use std::borrow::Cow;

use super::entries::TRACEBACK;
use crate::{
    formats::Sample,
    input::holds,
    json::Json,
    model::{Millis, Time, kind},
};

const REFUSAL: &str = "Failed to validate request: ";

/// How each message starts.
pub const OPENINGS: [&str; 16] = [
    "Processing request of type",
    "Starting MCP server",
    "Error calling tool",
    "Error validating tool",
    "Invalid arguments for tool",
    REFUSAL,
    "Tool ",
    "Request tools/call ",
    "Processing message:",
    "Completed message:",
    "Failed message: tools/call",
    "Error in tools/call",
    "event=request_",
    "event=notification_start",
    "{\"event\": \"request_",
    "{\"event\": \"notification_start",
];

pub fn recognises(sample: &Sample) -> bool {
    let named_tool = |line: &[u8]| {
        holds!(line, "Tool '")
            && !holds!(line, "MCP server \"")
            && (holds!(line, "' completed in")
                || holds!(line, "' failed")
                || holds!(line, "' raised an")
                || holds!(line, "' rejected arg"))
    };
    let crashed = || {
        sample.any_line(|line| line == TRACEBACK.as_bytes())
            && sample.any_line(|line| holds!(line, "mcp"))
    };
    // A log line quoted in a document or a JSON string is not a log.
    sample.objects.len() * 2 <= sample.lines.len()
        && (sample.any_line(|line| {
            named_tool(line)
                || holds!(line, "Processing request of type")
                || holds!(line, "Starting MCP server '")
                || holds!(line, "Error calling tool")
                || holds!(line, "Error validating tool")
                || holds!(line, "Invalid arguments for tool")
                || holds!(line, "Failed to validate request: Received request before")
                || holds!(line, "Request tools/call ")
                || holds!(line, "tools/call") && holds!(line, "request_start")
        }) || crashed())
}

/// Who logged the end of a call. With stacked middleware each of them does, innermost first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Logger {
    /// The server's own code, in words such as `Tool search failed: ...`.
    Own,
    Server,
    DetailedTiming,
    Timing,
    Logging,
    ErrorHandling,
}

pub struct Ending<'a> {
    pub logger: Logger,
    pub tool: Option<&'a str>,
    /// The kind and the message.
    pub failure: Option<(&'static str, Cow<'a, str>)>,
    pub duration: Option<Millis>,
    /// When the call began, where the line repeats that.
    pub began: Option<Time>,
}

pub enum Event<'a> {
    Serving(Option<&'a str>),
    /// SDK 1.x took a call, of which it says nothing more.
    Received,
    Started {
        params: Cow<'a, str>,
        began: Option<Time>,
    },
    Cancelled {
        reason: Option<String>,
    },
    Ended(Ending<'a>),
    /// The SDK turned down a request, whose method it does not give.
    Refused,
}

pub fn read(text: &str) -> Option<Event<'_>> {
    let ended = |logger, tool, failure, duration| {
        Some(Event::Ended(Ending { logger, tool, failure, duration, began: None }))
    };
    let error = |message| Some((kind::TOOL_ERROR, Cow::Borrowed(before_traceback(message))));
    if let Some(request) = text.strip_prefix("Processing request of type") {
        Some(if request.trim_start().starts_with("CallToolRequest") {
            Event::Received
        } else {
            Event::Serving(None)
        })
    } else if let Some(rest) = text.strip_prefix("Starting MCP server") {
        Some(Event::Serving(quoted(rest).map(|(name, _)| name)))
    } else if let Some((tool, rest)) = text.strip_prefix("Error calling tool").and_then(quoted) {
        ended(Logger::Server, Some(tool), Some((kind::EXCEPTION, cause(rest).into())), None)
    } else if text.starts_with(REFUSAL) {
        Some(Event::Refused)
    } else if let Some((tool, _)) = ["Invalid arguments for tool", "Error validating tool"]
        .iter()
        .find_map(|lead| quoted(text.strip_prefix(lead)?))
    {
        ended(
            Logger::Server,
            Some(tool),
            Some(("invalid-arguments", before_traceback(text).into())),
            None,
        )
    } else if let Some((tool, rest)) = text.strip_prefix("Tool").and_then(quoted) {
        if let Some((duration, message)) = timed(rest) {
            ended(Logger::DetailedTiming, Some(tool), message.and_then(error), duration)
        } else if rest.starts_with("raised an unexpected") {
            ended(Logger::Server, Some(tool), Some((kind::EXCEPTION, cause(rest).into())), None)
        } else if rest.starts_with("rejected arguments") {
            ended(
                Logger::Server,
                Some(tool),
                Some(("invalid-arguments", before_traceback(rest).into())),
                None,
            )
        } else {
            let message = before_traceback(rest.strip_prefix("failed:")?);
            ended(Logger::Server, Some(tool), error(without_quotes(message)), None)
        }
    } else if let Some(rest) = text.strip_prefix("Tool ") {
        let (tool, rest) = rest.split_once(' ').filter(|(word, _)| is_tool_name(word))?;
        match timed(rest) {
            Some((duration, message)) => {
                ended(Logger::Own, Some(tool), message.and_then(error), duration)
            }
            None => ended(Logger::Own, Some(tool), error(rest.strip_prefix("failed:")?), None),
        }
    } else if let Some(rest) = text.strip_prefix("Request ") {
        match rest.strip_prefix("tools/call").and_then(|rest| timed(rest.trim_start())) {
            Some((duration, message)) => {
                ended(Logger::Timing, None, message.and_then(error), duration)
            }
            None => rest
                .split_once(' ')?
                .1
                .starts_with("cancelled - ")
                .then_some(Event::Cancelled { reason: None }),
        }
    } else if let Some(message) = text.strip_prefix("Failed message: tools/call -") {
        ended(Logger::Logging, None, error(message), None)
    } else if let Some(message) = text.strip_prefix("Error in tools/call:") {
        ended(Logger::ErrorHandling, None, error(message), None)
    } else {
        let fields = ["Processing message:", "Completed message:"]
            .iter()
            .find_map(|lead| text.strip_prefix(lead));
        middleware(fields.unwrap_or(text).trim_start())
    }
}

/// Without quotes, only a `_` or a `-` tells a tool's name from a word such as "call" or "setup".
fn is_tool_name(word: &str) -> bool {
    word.contains(['_', '-'])
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
}

/// `'name' rest`.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.trim_start().strip_prefix('\'')?.split_once('\'')?;
    Some((name, rest.trim_start()))
}

fn without_quotes(text: &str) -> &str {
    ['\'', '"']
        .iter()
        .find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

/// `completed in 2.63ms` or `failed after 14.55ms: message`.
fn timed(text: &str) -> Option<(Option<Millis>, Option<&str>)> {
    let failed = text.strip_prefix("failed after");
    let (number, rest) = failed.or_else(|| text.strip_prefix("completed in"))?.split_once("ms")?;
    Some((
        number.trim().parse().ok().and_then(Millis::new),
        failed.map(|_| rest.trim_start_matches(':')),
    ))
}

fn before_traceback(message: &str) -> &str {
    let begins_one = |&at: &usize| {
        ["\nTraceback (most", "\n╭"].iter().any(|start| message[at..].starts_with(start))
    };
    let end = memchr::memchr_iter(b'\n', message.as_bytes()).find(begins_one);
    message[..end.unwrap_or(message.len())].trim()
}

/// The exception that a traceback ends with. Of a chain it is the first, which the rest only wrap.
pub fn cause(text: &str) -> &str {
    let links = ["\nThe above exception", "\nDuring handling of"];
    let first =
        &text[..links.iter().filter_map(|link| text.find(link)).min().unwrap_or(text.len())];
    let is_exception = |line: &&str| {
        let name = line.split(':').next().unwrap_or_default();
        let class = name.rsplit('.').next().unwrap_or_default();
        class.starts_with(char::is_uppercase)
            && name.chars().all(|c| c.is_alphanumeric() || "._".contains(c))
    };
    let frames =
        first.rfind('╯').or_else(|| first.rfind("File ")).or_else(|| first.find("Traceback (most"));
    match frames {
        Some(at) => first[at..]
            .lines()
            .skip(1)
            .find(is_exception)
            .or(first.trim_end().lines().last())
            .unwrap_or_default(),
        None => first.strip_prefix(':').unwrap_or_default().trim(),
    }
}

/// A line of the logging middleware, as `key=value` pairs or as JSON.
fn middleware(text: &str) -> Option<Event<'_>> {
    const KEYS: [&str; 6] = ["event", "method", "timestamp", "duration_ms", "payload", "error"];
    let [event, method, stamp, duration, payload, error] = match Json::leading(text.as_bytes()) {
        Some(json) => json.object().pick(KEYS).map(Json::text::<Cow<str>>),
        None => pairs(text, KEYS),
    };
    let (event, method, payload) = (event?, method?, payload.unwrap_or_default());
    let began = stamp.and_then(|stamp| Time::parse(stamp.as_bytes()));
    let ended = |failure| {
        let duration = duration.and_then(|number| Millis::new(number.parse().ok()?));
        Some(Event::Ended(Ending { logger: Logger::Logging, tool: None, failure, duration, began }))
    };
    match (&*event, &*method) {
        ("request_start", "tools/call") => Some(Event::Started { params: payload, began }),
        ("request_success", "tools/call") => ended(None),
        ("request_error", "tools/call") => {
            ended(Some((kind::TOOL_ERROR, error.unwrap_or_default())))
        }
        ("request_start", _) => Some(Event::Serving(None)),
        ("notification_start", "notifications/cancelled") => {
            let payload = Json::leading(payload.as_bytes()).unwrap_or_default();
            Some(Event::Cancelled {
                reason: payload.get("params").or(payload).get("reason").text(),
            })
        }
        _ => None,
    }
}

/// A payload or an error comes last and holds spaces, so other keys are sought only before it.
fn pairs<'a, const N: usize>(mut text: &'a str, keys: [&str; N]) -> [Option<Cow<'a, str>>; N] {
    let mut values = [const { None }; N];
    while let Some(equals) = memchr::memchr(b'=', text.as_bytes()) {
        let start =
            memchr::memrchr2(b' ', b'\n', &text.as_bytes()[..equals]).map_or(0, |at| at + 1);
        let (key, after) = (&text[start..equals], &text[equals + 1..]);
        let value;
        (value, text) = match key {
            "payload" | "error" => (before_traceback(after), ""),
            _ => after
                .split_at(memchr::memchr2(b' ', b'\n', after.as_bytes()).unwrap_or(after.len())),
        };
        if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
            values[index].get_or_insert(value.into());
        }
    }
    values
}
