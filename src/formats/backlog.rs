//! backlog-mcp's `operations.jsonl`: every write to a backlog, in the shapes of all its versions.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{
    Format,
    reader::{Out, Reader, Skip, Source, fields, set_arguments, stamp},
    rpc::content_text,
};
use crate::{
    input::Line,
    json::Json,
    model::{
        BlindSpot, Call, Edit, Name, Needs, Outcome, Record, Stamp, TaskEvent, TaskNews, Text, kind,
    },
};

pub static FORMAT: Format = Format {
    caveat: Some(
        "Newer backlog-mcp versions log only the writes that succeeded, so they give no rate. `mcplog record` sees every call.",
    ),
    ..Format::new::<Backlog>("backlog", |sample| {
        sample.has_keys(["ts", "tool", "params", "result"])
    })
};

#[derive(Default)]
struct Backlog;

struct Operation<'a> {
    stamp: Option<Stamp>,
    tool: Json<'a>,
    /// `None` in the versions that log no failures.
    verdict: Option<Result<(), Option<Text>>>,
    line: Json<'a>,
}

impl Reader for Backlog {
    type Event<'a> = Operation<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Operation<'a>, Skip> {
        let [time, tool, result] = fields(line, ["ts", "tool", "result"])?;
        let [content, is_error] = result.object().pick(["content", "isError"]);
        let verdict = match () {
            () if !tool.exists() => return Err(Skip::Ignored),
            () if is_error.is_true() => Some(Err(content_text(content))),
            () if !content.is_array() => None,
            () if tool.is("write_resource") => Some(edit_verdict(content)),
            () => Some(Ok(())),
        };
        Ok(Operation { stamp: stamp(time), tool, verdict, line: Json::new(line.text) })
    }

    fn accept(&mut self, operation: Operation, out: &mut Out) -> Result<(), Skip> {
        let mut call = Call::new(Outcome::Ok, out.time(operation.stamp), out.location());
        (call.server, call.tool) = (Some(Name::const_new("backlog-mcp")), operation.tool.name());
        match operation.verdict {
            None => call.blind_spot = Some(BlindSpot::Failures),
            Some(Err(message)) => call.fail(kind::TOOL_ERROR, message),
            Some(Ok(())) => {}
        }
        if out.source.needs.context_of(call.failed()) || out.source.needs.tasks {
            add_context(&mut call, operation.line, out.source.needs);
        }
        if out.source.needs.tasks && !call.failed() {
            emit_task(&call, operation.line, out);
        }
        out.call(call);
        Ok(())
    }
}

/// An old `write_resource` has no `isError`; its text is JSON that says whether it worked.
fn edit_verdict(content: Json) -> Result<(), Option<Text>> {
    let text = content_text(content).unwrap_or_default();
    let [success, error, message] =
        Json::new(text.as_bytes()).object().pick(["success", "error", "message"]);
    if success.is_false() { Err(error.or(message).text()) } else { Ok(()) }
}

fn add_context(call: &mut Call, line: Json, needs: Needs) {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(TASK|EPIC|FLDR|ARTF|MLST|CRON)-[0-9]+").expect("a fixed pattern")
    });
    let id_in = |json: Json| ID.find(json.raw()).map(|id| Name::from_utf8_lossy(id.as_bytes()));

    let [params, result, resource, mutation, actor] =
        line.object().pick(["params", "result", "resourceId", "mutation", "actor"]);
    let [id, uri, status, operation] = params.object().pick(["id", "uri", "status", "operation"]);
    let action = match (mutation.keyword(), call.tool_name(), status.keyword()) {
        (b"create", ..) | (b"", "backlog_create", _) => Some("created"),
        (b"delete", ..) | (b"", "backlog_delete", _) => Some("deleted"),
        (b"resource-edit", ..) | (b"", "write_resource", _) => Some("edited"),
        (.., b"done") => Some("completed"),
        (.., b"in_progress") => Some("started"),
        (.., b"blocked") => Some("blocked"),
        (b"update", ..) | (b"", "backlog_update", _) => Some("updated"),
        _ => None,
    };
    let created = || {
        (action == Some("created")).then(|| result.get("id").text().or_else(|| id_in(result)))?
    };
    call.resource =
        resource.or(id).text().or_else(|| id_in(uri)).or_else(created).or_else(|| uri.text());
    call.agent = actor.get("name").text();
    set_arguments(call, params, needs);

    let detail = call.detail_mut();
    (detail.action, detail.delegated_by) =
        (action.map(Name::const_new), actor.get("delegatedBy").text());
    if needs.edits && operation.is_object() {
        let [old, new, whole] = operation.object().pick(["old_str", "new_str", "file_text"]);
        detail.edit = Some(Edit {
            old: old.text().unwrap_or_default(),
            new: new.or(whole).text().unwrap_or_default(),
        });
    }
}

/// What a write that succeeded did to a task.
fn emit_task(call: &Call, line: Json, out: &mut Out) {
    let (Some(server), Some(id)) = (&call.server, &call.resource) else { return };
    let params = line.get("params");
    let field = |name| params.get(name).or(params.get("fields").get(name));
    let reasons = field("blocked_reason");
    let reason = || {
        let list: Vec<_> = reasons.items().filter_map(Json::str).collect();
        if list.is_empty() {
            reasons.text().filter(|_| !reasons.is_array())
        } else {
            Some(list.join("; ").into())
        }
    };
    let news = match (call.detail().and_then(|it| it.action.as_deref()), field("status").keyword())
    {
        _ if !id.starts_with("TASK-") => return,
        (Some("deleted"), _) | (_, b"cancelled") => TaskNews::Deleted,
        (_, b"done") => TaskNews::Done,
        (_, b"in_progress") => TaskNews::Started,
        (_, b"blocked") => TaskNews::Blocked(reason()),
        (Some("updated"), b"open") => TaskNews::Reopened,
        _ => TaskNews::Named,
    };
    let event = TaskEvent::new(news, server.clone(), call.time, out.location());
    let (task, name, agent) = (Some(id.clone()), field("title").text(), call.agent.clone());
    out.emit(Record::Task(Box::new(TaskEvent { task, name, agent, ..event })));
}
