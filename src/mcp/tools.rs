//! The tools: each is a question, the arguments that it takes, and the part of the answer that it gives.

use std::sync::Arc;

use anyhow::{Result, bail};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use crate::{
    output::bounds,
    scan::Progress,
    service::{Query, Question, Service},
};

const DEFAULT_ROWS: usize = 20;
const MOST_ROWS: usize = 500;
const LONGEST_TEXT: usize = 2000;
/// Clients refuse, or an assistant drowns in, much more than this.
const MOST_BYTES: usize = 60_000;

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    question: Question,
    /// Separated by spaces. A `!` marks one that is required.
    arguments: &'static str,
    /// For a question about one run: the fields of the run to give.
    run_fields: &'static str,
    pub needs_traces: bool,
}

const fn tool(
    name: &'static str,
    question: Question,
    arguments: &'static str,
    description: &'static str,
) -> Tool {
    Tool { name, description, question, arguments, run_fields: "", needs_traces: false }
}

const fn traces(tool: Tool) -> Tool {
    Tool { needs_traces: true, ..tool }
}

const fn of_run(name: &'static str, run_fields: &'static str, description: &'static str) -> Tool {
    Tool { run_fields, ..traces(tool(name, Question::Runs, "runId!", description)) }
}

/// `FILTERS` stands for these.
const FILTERS: &str = "tool server agent kind since until";

#[rustfmt::skip]
pub static TOOLS: &[Tool] = &[
    tool("get_tool_summary", Question::Summary, "FILTERS by limit",
        "Calls, failures, failure rate and latency for each tool, with the commonest errors. A good first call."),
    tool("list_failed_calls", Question::Failures, "FILTERS group limit",
        "The newest failed calls, with their errors and where they stand in the logs."),
    tool("correlate_failures", Question::Correlate, "FILTERS window limit",
        "Failed calls with the Diagnostic Report, standard error or traceback that the server wrote at that moment."),
    tool("get_health", Question::Health, "FILTERS",
        "A verdict (ok, warning, critical or unknown) with its evidence, on the last hour unless `since` is given."),
    tool("list_server_faults", Question::Servers, "server kind since until limit",
        "Each server's state and faults, such as failed starts and crashes, with its standard error from that moment."),
    tool("list_activity", Question::Activity, "FILTERS task slowest limit",
        "The newest calls of any outcome, or the slowest: who did what to which resource."),
    tool("compare_periods", Question::Compare, "at! period FILTERS limit",
        "Whether things got worse after a moment such as a deploy: volume, failure rate and p95 by tool, and new errors."),
    tool("create_share_checked_evidence", Question::Evidence, "FILTERS task runId",
        "A Markdown summary for a bug report, redacted and checked for secrets. It writes nothing."),
    traces(tool("list_recent_runs", Question::Runs, "since until limit",
        "Traced agent runs, the newest last, with status and first failure.")),
    traces(tool("list_recent_failures", Question::FailedRuns, "since until limit",
        "Traced agent runs in which something failed, even if they recovered, the newest last.")),
    of_run("get_run_summary", "name start duration_ms first_failure findings facts", "One run's status, first failure and counts."),
    of_run("get_execution_tree", "steps", "One run's steps, depth first, each with its depth, parent, status and duration."),
    of_run("get_first_causal_failure", "first_failure", "One run's first failure, with its evidence and the rule that chose it."),
    of_run("get_slowest_path", "slowest_path", "The slowest chain of steps in one run, from a root to a leaf."),
    of_run("get_contract_failures", "findings", "Where one run breaks the built-in contract: every step finishes, and the run ends well."),
    of_run("get_failed_observations", "failed_observations", "The checks of its own effects that failed in one run."),
    of_run("get_trace_facts", "facts", "One run's events, tools, model calls and tokens."),
    traces(tool("compare_runs", Question::Compare, "leftRunId! rightRunId!",
        "Where two runs first diverge, then the steps that were added, removed or changed.")),
    of_run("get_adapter_diagnostics", "facts/events facts/schemas facts/warnings",
        "How one run's trace was read: its schema versions, and any rows that did not fit."),
];

fn schema(argument: &str) -> Value {
    let text = |description: &str| json!({"type": "string", "description": description});
    let switch = |description: &str| json!({"type": "boolean", "description": description});
    match argument {
        "since" => text("From this time on: 2h, today, 2026-05-26, RFC 3339, or all"),
        "until" => text("Up to this time, which is excluded"),
        "at" => text("The moment that splits before from after, spelled like `since`"),
        "period" => text("How much to compare on each side, such as 1d"),
        "window" => text("How close in time counts as near, 2s by default"),
        "group" => switch("Fold errors that differ only in numbers, ids or quoted names"),
        "slowest" => switch("Rank by duration"),
        "by" => {
            json!({"type": "string", "enum": ["tool", "server", "agent", "kind", "hour", "day"], "description": "What to group by"})
        }
        "limit" => {
            json!({"type": "integer", "minimum": 1, "maximum": MOST_ROWS, "default": DEFAULT_ROWS, "description": "The most rows to give"})
        }
        "runId" | "leftRunId" | "rightRunId" => text("A run's id, or latest, or latest-failed"),
        name => text(&format!("Only this {name}")),
    }
}

impl Tool {
    /// Each name, and whether it is required.
    fn arguments(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let names = self
            .arguments
            .split(' ')
            .flat_map(|name| if name == "FILTERS" { FILTERS } else { name }.split(' '));
        names.map(|name| (name.trim_end_matches('!'), name.ends_with('!')))
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let properties: JsonObject =
            self.arguments().map(|(name, _)| (name.into(), schema(name))).collect();
        let required: Vec<_> =
            self.arguments().filter(|(_, required)| *required).map(|(name, _)| name).collect();
        let input = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let annotations = ToolAnnotations::new()
            .read_only(true)
            .destructive(false)
            .idempotent(true)
            .open_world(false);
        rmcp::model::Tool::new(self.name, self.description, rmcp::model::object(input))
            .annotate(annotations)
    }

    pub fn call(
        &self,
        service: &Service,
        mut arguments: JsonObject,
        progress: Arc<Progress>,
    ) -> Result<Value> {
        arguments.retain(|_, value| !value.is_null());
        if let Some(unknown) =
            arguments.keys().find(|key| self.arguments().all(|(name, _)| name != *key))
        {
            bail!(
                "there is no argument '{unknown}'; it takes {}",
                self.arguments().map(|(name, _)| name).collect::<Vec<_>>().join(", ")
            );
        } else if let Some((missing, _)) =
            self.arguments().find(|(name, required)| *required && !arguments.contains_key(*name))
        {
            bail!("the argument '{missing}' is required");
        }
        let mut query: Query = serde_json::from_value(arguments.into())?;
        query.limit = Some(query.limit.unwrap_or(DEFAULT_ROWS).clamp(1, MOST_ROWS));
        let mut answer = service.answer(self.question, &query, progress)?;
        if !self.run_fields.is_empty() {
            let run = answer["rows"][0].take();
            let paths = "id status location".split(' ').chain(self.run_fields.split(' '));
            let fields = paths.map(|path| {
                (
                    path.rsplit('/').next().unwrap_or(path),
                    run.pointer(&format!("/{path}")).cloned().unwrap_or_default(),
                )
            });
            answer = fields.chain(["notes", "read"].map(|key| (key, answer[key].take()))).collect();
        }

        let rows = answer["rows"].as_array().map_or(0, Vec::len) as u64;
        let was_limited = answer["total"].as_u64().is_some_and(|total| total > rows)
            || answer["hidden_rows"].as_u64() > Some(0);
        let is_ranked = query.group
            || query.slowest
            || matches!(self.question, Question::Summary | Question::Compare | Question::Health);
        let longest_text =
            if self.question == Question::Evidence { MOST_BYTES / 2 } else { LONGEST_TEXT };
        let was_clipped = bounds::clip_strings(&mut answer, longest_text);
        let was_shortened =
            bounds::fit(&mut answer, MOST_BYTES, !is_ranked && self.run_fields.is_empty());
        answer["truncated"] = (was_limited || was_clipped || was_shortened).into();
        Ok(answer)
    }
}
