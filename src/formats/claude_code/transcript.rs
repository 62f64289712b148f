//! Claude Code's transcripts. They are mostly chat, of which nothing is kept.

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::{Logged, fail};
use crate::{
    formats::{
        Sample,
        reader::{Out, Skip, Source, object_if, set_arguments},
        rpc::content_text,
    },
    input::{Line, holds},
    json::Json,
    model::{Call, Fault, FaultKind, Millis, Name, Outcome, Record, Set, Time, fingerprint},
};

/// How the result of a call that never ran begins.
const NOT_RUN: [&str; 4] = [
    "The user doesn't want to",
    "Permission for this tool use was denied",
    "Permission to use",
    "<tool_use_error>InputValidationError",
];
const NO_SUCH_TOOL: &str = "<tool_use_error>Error: No such tool available";

pub fn recognises(sample: &Sample) -> bool {
    sample.has_keys(["type", "uuid", "sessionId", "parentUuid"])
        || sample.has_keys(["type", "sessionId", "message", "timestamp"])
}

pub struct Row<'a> {
    time: Option<Time>,
    session: Json<'a>,
    forked_from: Json<'a>,
    /// Each with its `tool_use` id.
    blocks: SmallVec<[(Json<'a>, Block<'a>); 1]>,
}

enum Block<'a> {
    Use { name: Json<'a>, input: Json<'a> },
    Result { is_error: bool, denied: bool, content: Json<'a> },
    Took(Option<Millis>),
}

pub fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Row<'a>, Skip> {
    let may_matter = holds!(line.text, "\"tool_use_id\"") || holds!(line.text, "\"mcp_");
    let [row_type, timestamp, session, forked_from, message, denial, data, use_id, parent_use_id] =
        object_if(line, source, may_matter)?.pick([
            "type",
            "timestamp",
            "sessionId",
            "forkedFrom",
            "message",
            "toolDenialKind",
            "data",
            "toolUseID",
            "parentToolUseID",
        ]);
    let mut blocks = SmallVec::new();
    if row_type.is("progress") {
        let [data_type, status, elapsed] = data.object().pick(["type", "status", "elapsedTimeMs"]);
        if data_type.is("mcp_progress") && matches!(status.keyword(), b"completed" | b"failed") {
            let ids = [use_id, parent_use_id].into_iter().filter(|id| id.is_set());
            blocks.extend(ids.map(|id| (id, Block::Took(elapsed.float().and_then(Millis::new)))));
        }
    }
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
                Block::Result { is_error: is_error.is_true(), denied: denial.is_set(), content },
            )),
            _ => {}
        }
    }
    if blocks.is_empty() {
        Err(Skip::Ignored)
    } else {
        Ok(Row { time: source.time(timestamp), session, forked_from, blocks })
    }
}

struct Open {
    call: Call,
    forked_from: Option<Name>,
}

/// Resuming and forking copy rows into new files, so calls are known by id across all of them.
#[derive(Default)]
pub struct Transcripts {
    open: IndexMap<u64, Open, foldhash::fast::RandomState>,
    settled: Set<u64>,
}

impl Transcripts {
    pub fn accept(&mut self, row: Row, logged: &mut Logged, out: &mut Out) -> Result<(), Skip> {
        let (mut used, mut is_early) = (Err(Skip::Ignored), false);
        for (id, block) in &row.blocks {
            let key = fingerprint(id.raw());
            match *block {
                Block::Use { name, input }
                    if !self.settled.contains(&key) && !self.open.contains_key(&key) =>
                {
                    let name = name.str().unwrap_or_default();
                    let Some((server, tool)) = name.trim_start_matches("mcp__").split_once("__")
                    else {
                        continue;
                    };
                    let mut call = Call::new(Outcome::Unanswered, row.time, out.location());
                    (call.server, call.tool, call.session) = (
                        Some(logged.name(server)),
                        Some(logged.tool(server, tool)),
                        row.session.text(),
                    );
                    if out.source.needs.context_of(true) {
                        set_arguments(&mut call, input, out.source.needs);
                        call.detail_mut().id = id.text();
                    }
                    if out.has_room(self.open.len()) {
                        self.open.insert(
                            key,
                            Open { call, forked_from: row.forked_from.get("sessionId").text() },
                        );
                    } else {
                        self.settled.insert(key);
                        out.call(Call { outcome: Outcome::Unknown, ..call });
                    }
                }
                Block::Use { .. } => continue,
                Block::Took(took) => match self.open.get_mut(&key) {
                    Some(open) => open.call.duration = took,
                    None => continue,
                },
                Block::Result { is_error, denied, content } => {
                    let Some(open) = self.open.swap_remove(&key) else {
                        is_early |= !self.settled.contains(&key);
                        continue;
                    };
                    self.settled.insert(key);
                    if !denied {
                        settle(open, row.time, is_error.then_some(content), logged, out);
                    }
                }
            }
            used = Ok(());
        }
        if is_early && used.is_err() {
            out.defer()?;
        }
        used
    }

    pub fn finish(&mut self, logged: &mut Logged, records: &mut Vec<Record>) {
        for (_, Open { call, forked_from }) in self.open.drain(..) {
            if !logged.covers(&call, call.time, [call.session.as_ref(), forked_from.as_ref()]) {
                records.push(Record::Call(call));
            }
        }
    }
}

fn settle(
    Open { mut call, forked_from }: Open,
    time: Option<Time>,
    error: Option<Json>,
    logged: &mut Logged,
    out: &mut Out,
) {
    // The time between the two rows includes the permission prompt, so it is no latency.
    let asked = call.time;
    (call.outcome, call.time, call.location) = (Outcome::Ok, time.or(asked), out.location());
    if let Some(message) = error.map(|content| content_text(content).unwrap_or_default()) {
        if message.starts_with(NO_SUCH_TOOL) {
            let message = format!("No such tool available: {}", call.tool_name()).into();
            let fault = Fault::new(FaultKind::ToolUnavailable, call.time, message, call.location);
            return out.emit(Record::Fault(Box::new(Fault { server: call.server, ..fault })));
        } else if NOT_RUN.iter().any(|start| message.starts_with(start)) {
            return;
        } else if message.starts_with("[Request interrupted by user") {
            call.outcome = Outcome::Cancelled;
        } else if !(message.starts_with("Error: result (")
            && message.contains("exceeds maximum allowed tokens"))
        {
            fail(&mut call, &message);
        }
    }
    if !logged.covers(&call, asked, [call.session.as_ref(), forked_from.as_ref()]) {
        out.call(call);
    }
}
