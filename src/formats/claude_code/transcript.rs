//! Claude Code's transcripts. They are mostly chat, of which nothing is kept.

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::wording::{fail, is_too_large};
use crate::{
    formats::{
        Sample,
        lifecycle::{Lifecycles, cause_in},
        reader::{Out, Reader, Skip, Source, object_if, set_arguments, stamp},
        rpc::content_text,
    },
    input::{Line, holds},
    json::Json,
    model::{
        Call, Clues, Fault, FaultKind, Millis, Name, Outcome, Record, Set, Stamp, Text, Time,
        fingerprint, mark,
    },
};

/// How the result of a request that never ran begins.
const NEVER_RAN: [&str; 6] = [
    "The user doesn't want to",
    "Permission for this tool use was denied",
    "Permission to use",
    "Claude requested permissions to use",
    "<tool_use_error>InputValidationError",
    NO_SUCH_TOOL,
];
const NO_SUCH_TOOL: &str = "<tool_use_error>Error: No such tool available";

pub fn recognises(sample: &Sample) -> bool {
    // Gemini CLI's list of prompts has the same keys, but its messages are strings.
    let has_messages = || sample.objects.iter().any(|row| row.get("message").is_object());
    sample.has_keys(["type", "uuid", "sessionId", "parentUuid"])
        || sample.has_keys(["type", "sessionId", "message", "timestamp"]) && has_messages()
}

pub struct Row<'a> {
    stamp: Option<Stamp>,
    session: Json<'a>,
    /// The session that the row was first written in.
    first_session: Json<'a>,
    /// Each with its `tool_use` id, or the row's own.
    blocks: SmallVec<[(Json<'a>, Block<'a>); 1]>,
}

enum Block<'a> {
    Use {
        name: Json<'a>,
        input: Json<'a>,
    },
    /// With the outcome, where a field of the row gives it.
    Result {
        outcome: Option<Outcome>,
        is_error: bool,
        content: Json<'a>,
    },
    Took(Option<Millis>),
    FailedServers(Json<'a>),
}

#[derive(Default)]
pub struct Transcript {
    open: IndexMap<u64, Call, foldhash::fast::RandomState>,
    settled: Set<u64>,
    lives: Lifecycles,
    /// The servers that the last row of that sort listed as failed. Every later one repeats them.
    failed_servers: Vec<Name>,
}

impl Reader for Transcript {
    type Event<'a> = Row<'a>;

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Row<'a>, Skip> {
        let text = line.text;
        let may_matter = holds!(text, "\"tool_use_id\"")
            || holds!(text, "\"mcp_")
            || holds!(text, "\"failedMcpServers\"");
        let [
            row_type,
            row_id,
            timestamp,
            session,
            forked_from,
            message,
            denial,
            ended,
            data,
            use_id,
            parent_use_id,
            attachment,
        ] = object_if(line, source, may_matter)?.pick([
            "type",
            "uuid",
            "timestamp",
            "sessionId",
            "forkedFrom",
            "message",
            "toolDenialKind",
            "toolCallEnded",
            "data",
            "toolUseID",
            "parentToolUseID",
            "attachment",
        ]);
        let mut blocks = SmallVec::new();
        if row_type.is("progress") {
            let [data_type, status, elapsed] =
                data.object().pick(["type", "status", "elapsedTimeMs"]);
            if data_type.is("mcp_progress") && matches!(status.keyword(), b"completed" | b"failed")
            {
                let ids = [use_id, parent_use_id].into_iter().filter(|id| id.is_set());
                blocks
                    .extend(ids.map(|id| (id, Block::Took(elapsed.float().and_then(Millis::new)))));
            }
        }
        let failed_servers = attachment.get("failedMcpServers");
        blocks.extend(
            failed_servers.is_array().then_some((row_id, Block::FailedServers(failed_servers))),
        );
        let outcome = match ended.keyword() {
            b"stopped_during_run" => Some(Outcome::Cancelled),
            b"target_unavailable" => Some(Outcome::NeverRan),
            _ => denial.is_set().then_some(Outcome::NeverRan),
        };
        for block in message.get("content").items() {
            let [block_type, id, name, input, use_id, is_error, content] = block.object().pick([
                "type",
                "id",
                "name",
                "input",
                "tool_use_id",
                "is_error",
                "content",
            ]);
            match block_type.keyword() {
                b"tool_use" if name.keyword().starts_with(b"mcp__") => {
                    blocks.push((id, Block::Use { name, input }))
                }
                b"tool_result" => blocks.push((
                    use_id,
                    Block::Result { outcome, is_error: is_error.is_true(), content },
                )),
                _ => {}
            }
        }
        let first_session = forked_from.get("sessionId").or(session);
        let row = Row { stamp: stamp(timestamp), session, first_session, blocks };
        if row.blocks.is_empty() { Err(Skip::Ignored) } else { Ok(row) }
    }

    fn accept(&mut self, row: Row, out: &mut Out) -> Result<(), Skip> {
        let (time, mut fate) = (out.time(row.stamp), Err(Skip::Ignored));
        for (id, block) in &row.blocks {
            let key = fingerprint(id.raw());
            match *block {
                _ if self.settled.contains(&key) => continue,
                Block::Use { .. } if self.open.contains_key(&key) => continue,
                Block::Use { name, input } => {
                    let Some(call) = new_call(&row, *id, name, input, time, out) else { continue };
                    if out.has_room(self.open.len()) {
                        self.open.insert(key, call);
                    } else {
                        self.settled.insert(key);
                        out.call(Call { outcome: Outcome::Unknown, ..call });
                    }
                }
                Block::Took(took) => match self.open.get_mut(&key) {
                    Some(call) => call.duration = took,
                    None => continue,
                },
                Block::Result { outcome, is_error, content } => {
                    let Some(mut call) = self.open.swap_remove(&key) else {
                        fate = fate.or(Err(if out.may_defer() {
                            Skip::Deferred
                        } else {
                            Skip::Ignored
                        }));
                        continue;
                    };
                    self.settled.insert(key);
                    // The time between the two rows includes the permission prompt, so it is no latency.
                    (call.time, call.location) = (time.or(call.time), out.location());
                    settle(&mut call, outcome, is_error, content, out);
                    self.lives.call(call, out);
                }
                Block::FailedServers(list) => self.note_failed_servers(list, *id, time, out),
            }
            fate = Ok(());
        }
        fate
    }

    fn pause(&mut self, out: &mut Out) {
        self.lives.pause(out);
    }

    fn close(self, out: &mut Out) {
        self.open.into_values().for_each(|call| out.call(call));
    }
}

impl Transcript {
    fn note_failed_servers(&mut self, list: Json, row_id: Json, time: Option<Time>, out: &mut Out) {
        /// The row is written with the first prompt, which can be long after the start.
        const EARLIEST: std::time::Duration = std::time::Duration::from_secs(24 * 3600);
        let known = std::mem::take(&mut self.failed_servers);
        for [name, error] in list.items().map(|server| server.object().pick(["name", "error"])) {
            let Some(name) = name.text::<Name>() else { continue };
            if !known.contains(&name) {
                let message = error.text::<Text>().unwrap_or_default();
                let clues = out.clues(|| Clues {
                    id: mark((row_id.raw(), &name)),
                    not_before: time.map(|time| time - EARLIEST),
                    ..Clues::default()
                });
                let (server, cause) = (Some(name.clone()), cause_in(&message));
                let fault = Fault::new(FaultKind::FailedStart, time, message, out.location());
                out.emit(Record::Fault(Box::new(Fault { server, cause, clues, ..fault })));
            }
            self.failed_servers.push(name);
        }
    }
}

fn new_call(
    row: &Row,
    id: Json,
    name: Json,
    input: Json,
    time: Option<Time>,
    out: &Out,
) -> Option<Call> {
    let name = name.str()?;
    let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
    let mut call = Call::new(Outcome::Unanswered, time, out.location());
    (call.server, call.tool) = (Some(server.into()), Some(tool.into()));
    call.clues = out.clues(|| Clues {
        id: mark(id.raw()),
        session: row.first_session.str().as_deref().and_then(mark),
        not_before: time,
        ..Clues::default()
    });
    if out.source.needs.context_of(true) {
        set_arguments(&mut call, input, out.source.needs);
        (call.session, call.detail_mut().id) = (row.session.text(), id.text());
    }
    Some(call)
}

fn settle(call: &mut Call, outcome: Option<Outcome>, is_error: bool, content: Json, out: &mut Out) {
    // A result that was too large has no `is_error`. Others can be long, and are not decoded.
    let start = &content.raw()[..content.raw().len().min(300)];
    let message = (is_error || holds!(start, "exceeds maximum allowed tokens"))
        .then(|| content_text(content).unwrap_or_default());
    call.outcome = outcome.unwrap_or(Outcome::Ok);
    let Some(message) = message.filter(|message| is_error || is_too_large(message)) else { return };
    if message.starts_with(NO_SUCH_TOOL) {
        let text = format!("No such tool available: {}", call.tool_name()).into();
        let fault = Fault::new(FaultKind::ToolUnavailable, call.time, text, call.location.clone());
        let (server, clues) = (call.server.clone(), call.clues.clone());
        out.emit(Record::Fault(Box::new(Fault { server, clues, ..fault })));
    }
    match outcome {
        Some(_) => {}
        None if NEVER_RAN.iter().any(|start| message.starts_with(start)) => {
            call.outcome = Outcome::NeverRan
        }
        None if message.starts_with("[Request interrupted by user") => {
            call.outcome = Outcome::Cancelled
        }
        None => fail(call, &message),
    }
}
