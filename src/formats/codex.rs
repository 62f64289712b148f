//! Codex rollouts. A call is a request, its output and, in newer files, an event with its outcome.

use std::time::Duration;

use indexmap::IndexMap;

use super::{
    Format, Matching, Sample, Spelling, Vantage,
    lifecycle::{Lifecycles, is_disconnect, is_timeout},
    reader::{Out, Reader, Skip, Source, object_if, set_arguments, stamp},
    rpc::{content_text, tool_error_text},
};
use crate::{
    input::{Line, holds},
    json::{Json, Object},
    model::{
        BlindSpot, Call, Clues, Map, Millis, Name, Names, Outcome, Stamp, Text, Time, fingerprint,
        kind, mark,
    },
};

pub static FORMAT: Format = Format {
    // A fork copies history under new times, so only the original says when a call was made.
    skippable_when_old: false,
    matching: Matching {
        repeats_calls: true,
        servers: Spelling::Underscores,
        tools: Spelling::Underscores,
        ..Matching::new("codex", Vantage::Client)
    },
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
    /// With the session that it was forked from.
    Session(Json<'a>),
    Request {
        server: Name,
        tool: Name,
        arguments: Json<'a>,
    },
    Output(Json<'a>),
    End {
        names: [Json<'a>; 3],
        duration: Option<Millis>,
        ending: Ending<'a>,
    },
}

pub(super) enum Ending<'a> {
    Success,
    ToolError(Json<'a>),
    ClientError(Json<'a>),
}

impl<'a> Ending<'a> {
    pub fn new(result: Json<'a>, error: Json<'a>, failed: bool) -> Self {
        match () {
            () if error.is_set() => Self::ClientError(error.get("message").or(error)),
            () if failed || result.object().get("isError").is_true() => Self::ToolError(result),
            () => Self::Success,
        }
    }

    pub fn apply(self, call: &mut Call) {
        match self {
            Self::Success => call.outcome = Outcome::Ok,
            Self::ToolError(result) => {
                let text = tool_error_text(result).or(result.get("structured_content").text());
                call.fail(kind::TOOL_ERROR, text)
            }
            Self::ClientError(error) => apply_client_error(call, &error.str().unwrap_or_default()),
        }
    }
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

fn end<'a>(invocation: &Object<'a>, duration: Json, ending: Ending<'a>) -> Item<'a> {
    let [seconds, nanos] =
        duration.object().pick(["secs", "nanos"]).map(|count| Some(count.float()? as u32));
    let duration = seconds.map(|seconds| Millis(Duration::new(seconds.into(), nanos.unwrap_or(0))));
    Item::End { names: invocation.pick(["server", "tool", "arguments"]), duration, ending }
}

/// Applies an error of the client's own.
fn apply_client_error(call: &mut Call, error: &str) {
    const NEVER_RAN: [&str; 5] = [
        "user cancelled MCP tool call",
        "user rejected",
        "unsupported call",
        "MCP tool call blocked by",
        "MCP tool call requires approval",
    ];
    let cause = error.split_once("Caused by:").map_or(error, |(_, cause)| cause).trim();
    let kind = match () {
        () if NEVER_RAN.iter().any(|start| error.starts_with(start)) => {
            return call.outcome = Outcome::NeverRan;
        }
        () if error.starts_with("aborted by user") => return call.outcome = Outcome::Cancelled,
        () if call.outcome == Outcome::Unknown && !error.starts_with(CLIENT_ERROR) => return,
        () if is_disconnect(cause) => kind::DISCONNECT,
        () if is_timeout(cause) => kind::TIMEOUT,
        () => kind::PROTOCOL_ERROR,
    };
    call.fail(kind, Some(cause.into()));
}

/// Some models number their calls from `call_0` in every turn. Random ids are longer than this.
const LONGEST_COUNTED_ID: usize = 16;

#[derive(Default)]
struct Codex {
    /// The file's own session, and the one that its history began in.
    session: Option<Name>,
    first_session: Option<Name>,
    /// Requests without an end event so far. Those that have had their output are not `Unanswered`.
    open: IndexMap<u64, Call, foldhash::fast::RandomState>,
    /// How many calls have ended under each id, and when the last did.
    settled: Map<u64, (u32, Option<Time>)>,
    /// The real names of servers, which end events give, by their spelling in requests.
    names: Map<Name, Name>,
    lives: Lifecycles,
}

impl Codex {
    fn new_call(&self, id: Json, time: Option<Time>, arguments: Json, out: &Out) -> Call {
        let mut call = Call::new(Outcome::Unanswered, time, out.location());
        let repeat = self.settled.get(&fingerprint(id.raw())).map(|(count, _)| count);
        let scope = (id.raw().len() <= LONGEST_COUNTED_ID).then_some((&self.first_session, repeat));
        call.clues = out.clues(|| Clues {
            id: mark((id.raw(), scope)),
            request: mark(id.raw()),
            session: self.session.as_deref().and_then(mark),
            not_before: time,
            ..Clues::default()
        });
        if out.source.needs.context_of(true) {
            // In a request the arguments are JSON inside a string.
            let inner = arguments.str();
            set_arguments(
                &mut call,
                inner.as_ref().map_or(arguments, |text| Json::new(text.as_bytes())),
                out.source.needs,
            );
            (call.session, call.detail_mut().id) = (self.session.clone(), id.text());
        }
        call
    }

    fn note_ending(&mut self, key: u64, call: &Call) {
        let (count, time) = self.settled.entry(key).or_default();
        (*count, *time) = (*count + 1, call.time);
    }

    fn settle(&mut self, key: u64, mut call: Call, out: &mut Out) {
        self.note_ending(key, &call);
        call.server = self.names.get(call.server_name()).cloned().or(call.server);
        self.lives.call(call, out);
    }

    /// Gives out the calls that have had their output, for which no end event will come now.
    fn settle_answered(&mut self, out: &mut Out) {
        let answered: Vec<_> =
            self.open.extract_if(.., |_, call| call.outcome != Outcome::Unanswered).collect();
        answered.into_iter().for_each(|(key, call)| self.settle(key, call, out));
    }

    fn output(
        &mut self,
        key: u64,
        output: Json,
        time: Option<Time>,
        out: &Out,
    ) -> Result<(), Skip> {
        let call = match self.open.get_mut(&key) {
            Some(call) if call.outcome == Outcome::Unanswered => call,
            None if !self.settled.contains_key(&key) && out.may_defer() => {
                return Err(Skip::Deferred);
            }
            _ => return Err(Skip::Ignored),
        };
        (call.outcome, call.time, call.location) =
            (Outcome::Unknown, time.or(call.time), out.location());
        let text = output_text(output).unwrap_or_default();
        apply_client_error(call, text.find(CLIENT_ERROR).map_or(&text, |at| &text[at..]));
        call.blind_spot = (call.outcome <= Outcome::Failed || call.outcome == Outcome::Unknown)
            .then_some(BlindSpot::Successes);
        Ok(())
    }
}

impl Reader for Codex {
    type Event<'a> = (Option<Stamp>, Json<'a>, Item<'a>);

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip> {
        let may_matter = holds!(line.text, "\"call_id\"")
            || holds!(line.text, "\"McpToolCall\"")
            || holds!(line.text, "\"session_meta\"");
        let [row_type, timestamp, payload] =
            object_if(line, source, may_matter)?.pick(["type", "timestamp", "payload"]);
        let payload = payload.object();
        let [payload_type, call_id] = payload.pick(["type", "call_id"]);
        let (id, item) = match payload_type.keyword() {
            _ if row_type.is("session_meta") => {
                (payload.get("id"), Item::Session(payload.get("forked_from_id")))
            }
            b"function_call" => (call_id, request(&payload).ok_or(Skip::Ignored)?),
            b"function_call_output" => (call_id, Item::Output(payload.get("output"))),
            b"mcp_tool_call_end" => {
                let [invocation, duration, result] =
                    payload.pick(["invocation", "duration", "result"]);
                let [ok, error] = result.object().pick(["Ok", "Err"]);
                (call_id, end(&invocation.object(), duration, Ending::new(ok, error, false)))
            }
            b"item_completed" => {
                let item = payload.get("item").object();
                let [item_type, id, status, duration, result, error] =
                    item.pick(["type", "id", "status", "duration", "result", "error"]);
                item_type.is("McpToolCall").then_some(()).ok_or(Skip::Ignored)?;
                (id, end(&item, duration, Ending::new(result, error, status.is("failed"))))
            }
            _ => return Err(Skip::Ignored),
        };
        Ok((stamp(timestamp), id, item))
    }

    fn accept(&mut self, (stamp, id, item): Self::Event<'_>, out: &mut Out) -> Result<(), Skip> {
        let (key, time) = (fingerprint(id.raw()), out.time(stamp));
        let may_be_reused = id.raw().len() <= LONGEST_COUNTED_ID;
        if may_be_reused && matches!(item, Item::Request { .. }) {
            self.settle_answered(out);
        }
        match item {
            // A fork names its own session first, and then those that it came from.
            Item::Session(parent) => {
                self.session = self.session.take().or(id.text());
                self.first_session = parent.or(id).text();
            }
            Item::Output(output) => return self.output(key, output, time, out),
            _ if self
                .settled
                .get(&key)
                .is_some_and(|(_, ended)| !may_be_reused || time <= *ended) =>
            {
                return Err(Skip::Ignored);
            }
            Item::Request { .. } if self.open.contains_key(&key) => return Err(Skip::Ignored),
            Item::Request { server, tool, arguments } => {
                if self.open.len() % 1024 == 1023 {
                    self.settle_answered(out);
                }
                let call = Call {
                    server: Some(server),
                    tool: Some(tool),
                    ..self.new_call(id, time, arguments, out)
                };
                if out.has_room(self.open.len()) {
                    self.open.insert(key, call);
                } else {
                    self.settle(key, Call { outcome: Outcome::Unknown, ..call }, out);
                }
            }
            Item::End { names: [server, tool, arguments], duration, ending } => {
                self.open.swap_remove(&key);
                let mut call = self.new_call(id, time, arguments, out);
                (call.server, call.tool, call.duration) = (server.name(), tool.name(), duration);
                call.clues
                    .iter_mut()
                    .for_each(|clues| (clues.names, clues.not_before) = (Names::Real, None));
                ending.apply(&mut call);
                let real = call.server_name();
                self.names.entry(Spelling::Underscores.apply(real)).or_insert_with(|| real.into());
                self.note_ending(key, &call);
                self.lives.call(call, out);
            }
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.settle_answered(out);
        self.lives.pause(out);
    }

    fn close(mut self, out: &mut Out) {
        for (key, call) in std::mem::take(&mut self.open) {
            self.settle(key, call, out);
        }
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
