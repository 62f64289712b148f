//! Codex rollouts. A call is a request, its output and, in newer files, an event with its outcome.

use std::time::Duration;

use indexmap::IndexMap;

use super::{
    Company, Format, Sample,
    reader::{Out, Reader, Skip, Source, object_if, set_arguments},
    rpc::{self, content_text},
};
use crate::{
    input::{Line, holds},
    json::{Json, Object},
    model::{
        BlindSpot, Call, Map, Millis, Name, Outcome, Record, Set, Text, Time, fingerprint, kind,
        slug,
    },
};

pub static FORMAT: Format = Format {
    // A fork copies history under new times, so only the original says when a call was made.
    ages: false,
    company: Company::Always("codex"),
    client: Some("Codex"),
    caveat: Some(
        "Older Codex rollouts do not save whether a call succeeded, so those calls are unknown. Newer Codex versions do.",
    ),
    ..Format::new::<Codex>("codex", recognises)
};

const CLIENT_ERROR: &str = "tool call error: tool call failed for `";

fn recognises(sample: &Sample) -> bool {
    sample.objects.iter().any(|line| {
        let [row_type, payload] = line.pick(["type", "payload"]);
        payload.is_object()
            && matches!(row_type.keyword(), b"session_meta" | b"response_item" | b"event_msg")
    })
}

enum Item<'a> {
    Session,
    Request { server: Name, tool: Name, arguments: Json<'a> },
    Output(Json<'a>),
    End { names: [Json<'a>; 3], duration: Option<Millis>, ending: Ending<'a> },
}

enum Ending<'a> {
    Success,
    ToolError(Json<'a>),
    ClientError(Json<'a>),
}

fn request<'a>(payload: &Object<'a>) -> Option<Item<'a>> {
    let [name, namespace, arguments] = payload.pick(["name", "namespace", "arguments"]);
    let (name, namespace) = (name.str()?, namespace.str());
    let (server, tool) = match namespace.as_deref() {
        Some(namespace) => (namespace.strip_prefix("mcp__")?.trim_end_matches("__"), &*name),
        None => name.strip_prefix("mcp__").unwrap_or(&name).split_once("__")?,
    };
    Some(Item::Request { server: server.into(), tool: tool.into(), arguments })
}

fn end<'a>(
    invocation: &Object<'a>,
    duration: Json,
    result: Json<'a>,
    error: Json<'a>,
    failed: bool,
) -> Item<'a> {
    let [content, is_error] = result.object().pick(["content", "isError"]);
    let ending = match () {
        () if error.is_set() => Ending::ClientError(error),
        () if failed || is_error.is_true() => Ending::ToolError(content),
        () => Ending::Success,
    };
    let [seconds, nanos] =
        duration.object().pick(["secs", "nanos"]).map(|count| Some(count.float()? as u32));
    let duration = seconds.map(|seconds| Millis(Duration::new(seconds.into(), nanos.unwrap_or(0))));
    Item::End { names: invocation.pick(["server", "tool", "arguments"]), duration, ending }
}

/// Applies an error of the client's own. False if it says that the call never ran.
fn apply_client_error(call: &mut Call, error: &str) -> bool {
    let cause = error.split_once("Caused by:").map_or(error, |(_, cause)| cause).trim();
    let kind = if rpc::is_timeout(cause) { kind::TIMEOUT } else { kind::PROTOCOL_ERROR };
    call.fail(kind, Some(cause.into()));
    !was_declined(error)
}

fn was_declined(text: &str) -> bool {
    text.starts_with("user cancelled MCP tool call") || text.starts_with("user rejected")
}

#[derive(Default)]
struct Codex {
    /// Requests without an end event so far. Those that have had their output are not `Unanswered`.
    open: IndexMap<u64, Call, foldhash::fast::RandomState>,
    settled: Set<u64>,
    /// Requests spell a server's name as a slug, and end events as it is.
    names: Map<Name, Name>,
}

impl Codex {
    fn new_call(
        id: Json,
        time: Option<Time>,
        arguments: Json,
        session: &Option<Name>,
        out: &Out,
    ) -> Call {
        let mut call = Call {
            session: session.clone(),
            ..Call::new(Outcome::Unanswered, time, out.location())
        };
        if out.source.needs.context_of(true) {
            // In a request the arguments are JSON inside a string.
            let inner = arguments.str();
            set_arguments(
                &mut call,
                inner.as_ref().map_or(arguments, |text| Json::new(text.as_bytes())),
                out.source.needs,
            );
            call.detail_mut().id = id.text();
        }
        call
    }

    fn release(&mut self, mut call: Call) -> Record {
        call.server = self.names.get(&slug(call.server_name())).cloned().or(call.server);
        Record::Call(call)
    }

    /// Lets go of the calls that have had their output, for which no end event will come now.
    fn release_answered(&mut self, out: &mut Out) {
        let answered: Vec<_> =
            self.open.extract_if(.., |_, call| call.outcome != Outcome::Unanswered).collect();
        for (key, call) in answered {
            self.settled.insert(key);
            out.emit(self.release(call));
        }
    }
}

impl Reader for Codex {
    type Event<'a> = (Option<Time>, Json<'a>, Item<'a>);
    /// The session: a fork names its own first, then its parent's.
    type Stream = Option<Name>;

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip> {
        let may_matter = holds!(line.text, "\"call_id\"")
            || holds!(line.text, "\"McpToolCall\"")
            || holds!(line.text, "\"session_meta\"");
        let [row_type, timestamp, payload] =
            object_if(line, source, may_matter)?.pick(["type", "timestamp", "payload"]);
        let payload = payload.object();
        let [payload_type, call_id] = payload.pick(["type", "call_id"]);
        let (id, item) = match payload_type.keyword() {
            _ if row_type.is("session_meta") => (payload.get("id"), Item::Session),
            b"function_call" => (call_id, request(&payload).ok_or(Skip::Ignored)?),
            b"function_call_output" => (call_id, Item::Output(payload.get("output"))),
            b"mcp_tool_call_end" => {
                let [invocation, duration, result] =
                    payload.pick(["invocation", "duration", "result"]);
                let [ok, error] = result.object().pick(["Ok", "Err"]);
                (call_id, end(&invocation.object(), duration, ok, error, false))
            }
            b"item_completed" => {
                let item = payload.get("item").object();
                let [item_type, id, status, duration, result, error] =
                    item.pick(["type", "id", "status", "duration", "result", "error"]);
                item_type.is("McpToolCall").then_some(()).ok_or(Skip::Ignored)?;
                (
                    id,
                    end(
                        &item,
                        duration,
                        result,
                        error.get("message").or(error),
                        status.is("failed"),
                    ),
                )
            }
            _ => return Err(Skip::Ignored),
        };
        Ok((source.time(timestamp), id, item))
    }

    fn accept(
        &mut self,
        session: &mut Option<Name>,
        (time, id, item): Self::Event<'_>,
        out: &mut Out,
    ) -> Result<(), Skip> {
        let key = fingerprint(id.raw());
        match item {
            Item::Session => *session = session.take().or(id.text()),
            _ if self.settled.contains(&key) => return Err(Skip::Ignored),
            Item::Request { .. } if self.open.contains_key(&key) => return Err(Skip::Ignored),
            Item::Request { server, tool, arguments } => {
                if self.open.len() % 1024 == 1023 {
                    self.release_answered(out);
                }
                let call = Call {
                    server: Some(server),
                    tool: Some(tool),
                    ..Self::new_call(id, time, arguments, session, out)
                };
                if out.has_room(self.open.len()) {
                    self.open.insert(key, call);
                } else {
                    self.settled.insert(key);
                    out.call(Call { outcome: Outcome::Unknown, ..call });
                }
            }
            Item::Output(_) if !self.open.contains_key(&key) => {
                return out.defer().and(Err(Skip::Ignored));
            }
            Item::Output(output) => {
                let call = self
                    .open
                    .get_mut(&key)
                    .filter(|call| call.outcome == Outcome::Unanswered)
                    .ok_or(Skip::Ignored)?;
                (call.outcome, call.blind_spot) = (Outcome::Unknown, Some(BlindSpot::Successes));
                (call.time, call.location) = (time.or(call.time), out.location());
                let text = output_text(output).unwrap_or_default();
                let text = text.find(CLIENT_ERROR).map_or(&*text, |at| &text[at..]);
                if was_declined(text)
                    || text.starts_with(CLIENT_ERROR) && !apply_client_error(call, text)
                {
                    self.open.swap_remove(&key);
                    self.settled.insert(key);
                }
            }
            Item::End { names: [server, tool, arguments], duration, ending } => {
                self.open.swap_remove(&key);
                self.settled.insert(key);
                let mut call = Self::new_call(id, time, arguments, session, out);
                (call.server, call.tool, call.duration) = (server.text(), tool.text(), duration);
                self.names
                    .entry(slug(call.server_name()))
                    .or_insert_with(|| call.server_name().into());
                match ending {
                    Ending::Success => call.outcome = Outcome::Ok,
                    Ending::ToolError(content) => {
                        call.fail(kind::TOOL_ERROR, content_text(content))
                    }
                    Ending::ClientError(error)
                        if apply_client_error(&mut call, &error.str().unwrap_or_default()) => {}
                    Ending::ClientError(_) => return Ok(()),
                }
                out.call(call);
            }
        }
        Ok(())
    }

    fn pause(&mut self, _: &mut Option<Name>, out: &mut Out) {
        if out.source.needs.live {
            self.release_answered(out);
        }
    }

    fn finish(&mut self, records: &mut Vec<Record>) {
        records.extend(std::mem::take(&mut self.open).into_values().map(|call| self.release(call)));
    }
}

/// An output is a list of blocks, plain text, or such a list written as a string.
fn output_text(output: Json) -> Option<Text> {
    let text = content_text(output)?;
    Some(Json::new(text.as_bytes()))
        .filter(|inner| inner.is_array())
        .and_then(content_text)
        .or(Some(text))
}
