//! One row of a trace, with the differences between schemas 0.1, 0.2 and 1.0 smoothed out.

use crate::{
    formats::{Source, reader::stamp},
    json::{Json, Object},
    model::{Millis, Name, Observation, Stamp, Status, Step, Tokens, fingerprint},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Start,
    End,
    /// One row that is the whole step or run.
    Whole,
    /// The same, but it does not say how that ended.
    Unjudged,
}

pub enum Subject {
    Run(Part, Box<Step>),
    /// With the fingerprint of its id.
    Step(Part, u64, Box<Step>),
    Observation(Box<Observation>),
}

pub struct Row<'a> {
    pub run: Json<'a>,
    pub schema: Json<'a>,
    pub stamp: Option<Stamp>,
    pub subject: Subject,
    /// The arguments of an MCP client's call, as JSON text that may be cut short.
    pub arguments: Json<'a>,
    /// The MCP wrapper wrote it, which never looks at a result's `isError`.
    pub hides_errors: bool,
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn new(line: &Object<'a>, source: &Source) -> Option<Self> {
        #[rustfmt::skip]
let [
    schema, run, event, row_kind, timestamp, attributes, name, parent, status, duration, error,
    started, old_started, ended, step_id, step_type, old_type, metadata,
] = line.pick([
    "schemaVersion", "runId", "event", "kind", "timestamp", "attributes", "name", "parentId", "status", "durationMs", "error",
    "startedAt", "startTime", "endedAt", "stepId", "stepType", "type", "metadata",
]);
        run.exists().then_some(())?;
        // What 0.1 has at the top level, later schemas have under `attributes`.
        let inner = if event.exists() { line.json() } else { attributes };
        let [event, step_id, step_type, old_type, metadata] = if event.exists() {
            [event, step_id, step_type, old_type, metadata]
        } else {
            attributes.object().pick(["legacyEvent", "stepId", "stepType", "type", "metadata"])
        };
        let time_in = |field| stamp(field).map(|stamp| source.zone.resolve(stamp));
        let time = time_in(timestamp);
        let written_id = || if step_id.is_set() { step_id } else { line.get("eventId") };
        let id = || written_id().text().unwrap_or_default();
        let row = |subject, arguments, hides_errors| {
            Some(Self { run, schema, stamp: stamp(timestamp), subject, arguments, hides_errors })
        };

        let is_running = status.is("running");
        let status = match status.keyword() {
            b"success" | b"ok" => Status::Ok,
            b"error" | b"failed" => Status::Failed,
            b"" if error.is_set() || row_kind.is("ERROR") => Status::Failed,
            _ => Status::Unfinished,
        };
        let (is_run, part) = match (event.keyword(), row_kind.keyword()) {
            (b"outcome_observed", _) | (_, b"OUTCOME") => {
                let [outcome_id, verdict, expectation, actual, observed] = inner.object().pick([
                    "outcomeId",
                    "outcomeStatus",
                    "expectation",
                    "actual",
                    "observedAt",
                ]);
                let observation = Box::new(Observation {
                    id: outcome_id.text().unwrap_or_else(id),
                    parent: parent.text(),
                    name: name.text().unwrap_or_default(),
                    time: time_in(observed).or(time),
                    failed: if verdict.exists() {
                        verdict.is("failed")
                    } else {
                        status == Status::Failed
                    },
                    expectation: expectation.text(),
                    actual: actual.text(),
                });
                return row(Subject::Observation(observation), Json::default(), false);
            }
            (b"run_started", _) => (true, Part::Start),
            (b"run_completed", _) => (true, Part::End),
            (b"step_started", _) => (false, Part::Start),
            (b"step_completed", _) => (false, Part::End),
            (_, b"") => return None,
            (_, kind) if is_running => (kind == b"RUN", Part::Start),
            (_, kind) if status == Status::Unfinished && kind != b"RUN" => (false, Part::Unjudged),
            (_, kind) => (kind == b"RUN", Part::Whole),
        };
        let mut step = Box::<Step>::default();
        step.status = if part == Part::Unjudged { Status::Ok } else { status };
        step.duration = duration.float().and_then(Millis::new);
        if error.is_set() {
            step.error = error.get("message").or(error).text();
        }
        let (mut arguments, mut hides_errors) = (Json::default(), false);
        if part != Part::End {
            step.start = time_in(started.or(old_started)).or(time);
            step.duration = step.duration.or_else(|| Millis::between(step.start, time_in(ended)));
        }
        let category = match step_type.or(old_type).keyword() {
            b"" => category(row_kind).as_bytes(),
            written => written,
        };
        if category == b"tool" {
            let keys = ["toolName", "tool", "mcpServerName", "argumentSummary", "source"];
            let (own, nested) = (attributes.object().pick(keys), metadata.object().pick(keys));
            step.tool = own[0]
                .or(own[1])
                .or(nested[0])
                .or(nested[1])
                .name()
                .or_else(|| Some(tool_in_name(&name.str().unwrap_or_default())))
                // A client's listing of tools is typed as a tool step, but calls none.
                .filter(|tool| tool != "tools/list");
            hides_errors = own[4].or(nested[4]).get("type").is("mcp-client");
            (step.server, arguments) = (own[2].or(nested[2]).name(), own[3].or(nested[3]));
        }
        if source.needs.runs || source.needs.context_of(true) {
            (step.id, step.name) = (id(), name.name().unwrap_or_default());
        }
        if source.needs.runs {
            (step.parent, step.category) = (parent.text(), Name::from_utf8_lossy(category));
            step.model = attributes.get("model").or(metadata.get("model")).text();
            step.tokens = tokens(line.get("tokenUsage").or(metadata.get("tokens")));
        }
        let subject = if is_run {
            Subject::Run(part, step)
        } else {
            Subject::Step(part, fingerprint(written_id().raw()), step)
        };
        row(subject, arguments, hides_errors)
    }
}

fn category(row_kind: Json) -> &'static str {
    match row_kind.keyword() {
        b"LLM" => "llm",
        b"TOOL" => "tool",
        b"DECISION" => "decision",
        b"RUN" => "run",
        _ => "logic",
    }
}

fn tool_in_name(name: &str) -> Name {
    let bare = ["tool:", "function:", "mcp-tools:", "mcp:"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix));
    bare.unwrap_or(name).into()
}

fn tokens(usage: Json) -> Option<Tokens> {
    let [input, output, total] =
        usage.object().pick(["input", "output", "total"]).map(Json::number::<u64>);
    let total = total.or(usage.number());
    let (input, output) =
        input.or(output).or(total).map(|_| (input.unwrap_or(0), output.unwrap_or(0)))?;
    Some(Tokens { input, output, total: total.unwrap_or(input.saturating_add(output)) })
}
