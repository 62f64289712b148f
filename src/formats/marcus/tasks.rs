//! What the conversation log says of tasks: in tool lines, in messages between Marcus and its agents,
//! and in a gridlock's diagnosis. With `--all-tools` there are only the last two.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{SERVER, call::CallLine};
use crate::{
    formats::reader::Out,
    json::Json,
    model::{Map, Name, Record, Stamp, TASK_REQUEST, TaskEvent, TaskNews, Text, Time},
};

/// Far more than one Marcus serves.
const MOST_AGENTS: usize = 10_000;

pub fn event(news: TaskNews, time: Option<Time>, out: &Out) -> Box<TaskEvent> {
    Box::new(TaskEvent::new(news, SERVER, time, out.location()))
}

/// A report of progress, from the arguments of its call or the metadata of its message.
fn progress(fields: Json, message: Option<Text>, values: bool) -> TaskNews {
    let [status, percent] = fields.object().pick(["status", "progress"]);
    match status.keyword() {
        b"completed" => TaskNews::Done,
        b"blocked" => TaskNews::Blocked(message),
        // Unlike a blocker, it is no error text but the value of an argument.
        _ => TaskNews::Progress {
            percent: percent.float().map(|it| it as u32),
            message: message.filter(|_| values),
        },
    }
}

/// Emits what a call that succeeded did to a task.
pub fn read_call(line: &CallLine, time: Option<Time>, out: &mut Out) {
    let tool = line.tool.keyword();
    if tool != TASK_REQUEST.as_bytes()
        && !matches!(tool, b"report_task_progress" | b"report_blocker")
    {
        return;
    }
    let [arguments, response, result] =
        line.data.object().pick(["arguments", "response", "result"]);
    let [agent, id, message, blocker] =
        arguments.object().pick(["agent_id", "task_id", "message", "blocker_description"]);
    let [handed_id, name, context] =
        response.or(result).get("task").object().pick(["id", "name", "full_context"]);
    let (news, id) = match tool {
        b"report_task_progress" => {
            (progress(arguments, message.text(), out.source.needs.values), id)
        }
        b"report_blocker" => (TaskNews::Blocked(blocker.text()), id),
        _ => (TaskNews::HandedOut, handed_id),
    };
    let mut own = event(news, time, out);
    (own.task, own.name, own.agent) = (id.text(), name.text(), agent.name());
    for dependent in context.get("dependent_tasks").items() {
        let mut waits = event(TaskNews::WaitsOn(id.text().into_iter().collect()), time, out);
        (waits.task, waits.name) =
            (dependent.get("task_id").text(), dependent.get("task_name").text());
        out.emit(Record::Task(waits));
    }
    out.emit(Record::Task(own));
}

/// Emits each `  • NAME (ID: ID)` with its `    Waiting for: ID, ID`.
pub fn read_diagnosis(diagnosis: &str, time: Option<Time>, out: &mut Out) {
    let Some((_, list)) = diagnosis.split_once("\nBLOCKED TASKS (") else { return };
    let mut rest = list;
    // A name can hold anything, so each entry is found by its end.
    while let Some((head, tail)) = rest.split_once(")\n    Waiting for: ") {
        let (ids, after) = tail.split_at(tail.find('\n').unwrap_or(tail.len()));
        rest = after;
        let named = head.split_once("\n  • ").and_then(|(_, it)| it.rsplit_once(" (ID: "));
        let Some((name, id)) = named else { continue };
        let mut waits =
            event(TaskNews::WaitsOn(ids.split(", ").map(Name::from).collect()), time, out);
        (waits.task, waits.name) = (Some(id.into()), Some(name.into()));
        out.emit(Record::Task(waits));
    }
}

/// A `worker_communication` line about a task.
pub struct Message<'a> {
    stamp: Option<Stamp>,
    agent: Json<'a>,
    metadata: Json<'a>,
    says: Says,
}

enum Says {
    News(TaskNews),
    /// What an agent reports, before Marcus has judged it.
    Claim(TaskNews),
    Accepted,
}

impl<'a> Message<'a> {
    /// Spares parsing the lines that are plainly about something else, which are most.
    #[inline]
    pub fn may_be_in(line: &[u8]) -> bool {
        static KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""message": ""#));
        let text = KEY.find(line).map(|at| &line[at + KEY.needle().len()..]);
        text.is_none_or(|text| {
            matches!(text.first_chunk(), Some(b"Task a" | b"No sui" | b"Progre" | b"Report"))
        })
    }

    /// `None` if it says nothing of tasks.
    pub fn new(line: Json<'a>, message: Json, stamp: Option<Stamp>, values: bool) -> Option<Self> {
        let text = message.str()?;
        let [agent, metadata] = line.object().pick(["worker_id", "metadata"]);
        let says = if text.starts_with("Task assigned: ") {
            Says::News(TaskNews::HandedOut)
        } else if text.starts_with("No suitable tasks") {
            Says::News(TaskNews::ToldToWait)
        } else if text.starts_with("Progress update received: ") {
            Says::Accepted
        } else if let Some(update) = text.strip_prefix("Progress update: ") {
            let words = update.rsplit_once(" (").map_or(update, |(words, _)| words);
            Says::Claim(progress(metadata, Some(words.into()), values))
        } else {
            Says::Claim(TaskNews::Blocked(Some(text.strip_prefix("Reporting blocker: ")?.into())))
        };
        Some(Self { stamp, agent, metadata, says })
    }
}

/// Each agent's latest report that has not been judged yet.
#[derive(Default)]
pub struct Claims(Map<Name, Box<TaskEvent>>);

impl Claims {
    pub fn read(&mut self, message: Message, out: &mut Out) {
        let Some(agent) = message.agent.name() else { return };
        let (earlier, time) = (self.0.remove(&agent), out.time(message.stamp));
        let is_claim = matches!(message.says, Says::Claim(_));
        let (Says::News(news) | Says::Claim(news)) = message.says else {
            return earlier.into_iter().for_each(|claim| out.emit(Record::Task(claim)));
        };
        emit_blockers(earlier, out);
        let mut own = event(news, time, out);
        let [id, name] = message.metadata.object().pick(["task_id", "task_name"]);
        (own.task, own.name, own.agent) = (id.text(), name.text(), Some(agent.clone()));
        if is_claim && self.0.len() < MOST_AGENTS {
            self.0.insert(agent, own);
        } else if !is_claim {
            out.emit(Record::Task(own));
        }
    }

    /// A tool line says better what came of the report.
    pub fn settle(&mut self, line: &CallLine) {
        if !self.0.is_empty()
            && line.tool.keyword().starts_with(b"report_")
            && let Some(agent) = line.data.get("arguments").get("agent_id").name()
        {
            self.0.remove(&agent);
        }
    }

    pub fn close(self, out: &mut Out) {
        emit_blockers(self.0.into_values(), out);
    }
}

/// No message confirms a blocker, so one that no tool line has refused stands.
fn emit_blockers(claims: impl IntoIterator<Item = Box<TaskEvent>>, out: &mut Out) {
    let blockers = claims.into_iter().filter(|claim| matches!(claim.news, TaskNews::Blocked(_)));
    blockers.for_each(|claim| out.emit(Record::Task(claim)));
}
