//! The tools: each is a question, the arguments that it takes, and the part of the answer that it gives.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, bail};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::{
    evidence::Bundle,
    output::bounds,
    query::{Command, Params, Request, Settings},
    scan::Progress,
};

const DEFAULT_ROWS: usize = 20;
const MOST_ROWS: usize = 500;
const LONGEST_TEXT: usize = 2000;
/// Clients refuse, or an assistant drowns in, much more than this.
const MOST_BYTES: usize = 60_000;

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    /// `None` for the evidence bundle, which has no rows.
    command: Option<Command>,
    /// Fields of [`Params`], beside the usual filters if it `takes_filters`.
    optional: &'static [&'static str],
    required: &'static [&'static str],
    takes_filters: bool,
    /// For a question about one run: the paths of the run's fields to give.
    run_fields: &'static [&'static str],
    pub needs_traces: bool,
}

const FILTERS: [&str; 8] =
    ["tool", "server", "client", "agent", "kind", "ignoreKind", "since", "until"];

const fn tool(
    name: &'static str,
    command: Command,
    optional: &'static [&'static str],
    description: &'static str,
) -> Tool {
    let command = Some(command);
    Tool {
        name,
        description,
        command,
        optional,
        required: &[],
        takes_filters: true,
        run_fields: &[],
        needs_traces: false,
    }
}

const fn traces(tool: Tool) -> Tool {
    Tool { needs_traces: true, takes_filters: false, ..tool }
}

const fn of_run(
    name: &'static str,
    run_fields: &'static [&'static str],
    description: &'static str,
) -> Tool {
    Tool { run_fields, required: &["runId"], ..traces(tool(name, Command::Runs, &[], description)) }
}

#[rustfmt::skip]
pub static TOOLS: &[Tool] = &[
    tool("get_tool_summary", Command::Summary, &["by", "limit"],
        "Calls, failures, failure rate and latency for each tool, with the commonest errors. A good first call."),
    tool("list_failed_calls", Command::Failures, &["task", "group", "limit"],
        "The newest failed calls, with their errors and where they stand in the logs."),
    tool("correlate_failures", Command::Correlate, &["window", "limit"],
        "Failed calls with the Diagnostic Report, standard error or traceback that the server wrote at that moment."),
    tool("get_health", Command::Health, &[],
        "A verdict (ok, warning, critical or unknown) with its evidence, on the last hour unless `since` is given."),
        tool("list_incidents", Command::Incidents, &["id", "task", "limit"],
        "Each stretch in which one thing was wrong (gridlock, no-progress, failing, failed-start, crash, silent, hung-call), with its start, end and facts."),
    Tool { takes_filters: false, ..tool("list_tasks", Command::Tasks, &["task", "server", "agent", "since", "until", "limit"],
        "Who holds which task and since when, blockers, lost leases, what waits on what, and what each agent is doing. With `task`, its history.") },
    Tool { takes_filters: false, required: &["location"], ..tool("show_call", Command::Show, &[],
        "One call in full, with its report and the log lines around it.") },
    Tool { takes_filters: false, ..tool("list_server_faults", Command::Servers, &["server", "client", "kind", "ignoreKind", "since", "until", "limit"],
        "Each server's state and faults, such as failed starts and crashes, with its standard error from that moment.") },
    tool("list_activity", Command::Activity, &["task", "slowest", "limit"],
        "The newest calls of any outcome, or the slowest: who did what to which resource."),
    Tool { required: &["at"], ..tool("compare_periods", Command::Compare, &["period", "limit"],
        "Whether things got worse after a moment such as a deploy: volume, failure rate and p95 by tool, and new errors.") },
    Tool { command: None, ..tool("create_share_checked_evidence", Command::Summary, &["task", "runId"],
        "A Markdown summary for a bug report, redacted and checked for secrets. It writes nothing.") },
    traces(tool("list_recent_runs", Command::Runs, &["since", "until", "limit"],
        "Traced agent runs, the newest last, with status and first failure.")),
    traces(tool("list_recent_failures", Command::FailedRuns, &["since", "until", "limit"],
        "Traced agent runs in which something failed, even if they recovered, the newest last.")),
    of_run("get_run_summary", &["name", "start", "duration_ms", "first_failure", "findings", "facts"],
        "One run's status, first failure and counts."),
    of_run("get_execution_tree", &["steps"], "One run's steps, depth first, each with its depth, parent, status and duration."),
    of_run("get_first_causal_failure", &["first_failure"], "One run's first failure, with its evidence and the rule that chose it."),
    of_run("get_slowest_path", &["slowest_path"], "The slowest chain of steps in one run, from a root to a leaf."),
    of_run("get_contract_failures", &["findings"], "Where one run breaks the built-in contract: every step finishes, and the run ends well."),
    of_run("get_failed_observations", &["failed_observations"], "The checks of its own effects that failed in one run."),
    of_run("get_trace_facts", &["facts"], "One run's events, tools, model calls and tokens."),
    Tool { required: &["leftRunId", "rightRunId"], ..traces(tool("compare_runs", Command::Compare, &[],
        "Where two runs first diverge, then the steps that were added, removed or changed.")) },
    of_run("get_adapter_diagnostics", &["facts/events", "facts/schemas", "facts/warnings"],
        "How one run's trace was read: its schema versions, and any rows that did not fit."),
];

/// The schema of each field of [`Params`].
static SCHEMAS: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let mut fields =
        settings.into_generator().into_root_schema_for::<Params>().to_value()["properties"].take();
    for schema in fields
        .as_object_mut()
        .into_iter()
        .flat_map(|fields| fields.values_mut())
        .filter_map(Value::as_object_mut)
    {
        // Several clients refuse a list of types, or a default that is not of the type.
        if let Some(first) = schema.get("type").and_then(|types| types.get(0)).cloned() {
            schema.insert("type".into(), first);
        }
        schema.retain(|key, _| key != "default" && key != "format");
    }
    (fields["limit"]["maximum"], fields["limit"]["default"]) =
        (MOST_ROWS.into(), DEFAULT_ROWS.into());
    fields
});

impl Tool {
    fn arguments(&self) -> impl Iterator<Item = &'static str> {
        let filters = FILTERS.iter().filter(|_| self.takes_filters);
        self.required.iter().chain(filters).chain(self.optional).copied()
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let properties: JsonObject =
            self.arguments().map(|name| (name.into(), SCHEMAS[name].clone())).collect();
        let input = json!({"type": "object", "properties": properties, "required": self.required, "additionalProperties": false});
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
        settings: &Settings,
        mut arguments: JsonObject,
        progress: Arc<Progress>,
    ) -> Result<Value> {
        arguments.retain(|_, value| !value.is_null());
        if let Some(unknown) =
            arguments.keys().find(|key| self.arguments().all(|name| name != *key))
        {
            bail!(
                "there is no argument '{unknown}'; it takes {}",
                self.arguments().collect::<Vec<_>>().join(", ")
            );
        } else if let Some(missing) =
            self.required.iter().find(|name| !arguments.contains_key(**name))
        {
            bail!("the argument '{missing}' is required");
        }
        let mut params: Params = serde_json::from_value(arguments.into())?;
        params.limit = Some(params.limit.map_or(DEFAULT_ROWS, |limit| {
            if limit == 0 { MOST_ROWS } else { limit.min(MOST_ROWS) }
        }));
        params.diff = settings.scope.values;
        let mut request = Request::new(settings, params)?;
        request.scope.progress = progress;
        let mut answer = match self.command {
            Some(command) => request.answer(command)?.reply.to_json()?,
            None => {
                let bundle = Bundle::new(&request)?;
                json!({"share_checked": true, "summary": bundle.summary(), "manifest": bundle.manifest})
            }
        };
        if !self.run_fields.is_empty() {
            let run = answer["rows"][0].take();
            let paths = ["id", "status", "location"].iter().chain(self.run_fields);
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
        let is_ranked = request.params.group
            || request.params.slowest
            || matches!(
                self.command,
                Some(Command::Summary | Command::Compare | Command::Health | Command::Tasks)
            );
        let longest_text = if self.command.is_none() { MOST_BYTES / 2 } else { LONGEST_TEXT };
        let was_clipped = bounds::clip_strings(&mut answer, longest_text);
        let was_shortened =
            bounds::fit(&mut answer, MOST_BYTES, !is_ranked && self.run_fields.is_empty());
        answer["truncated"] = (was_limited || was_clipped || was_shortened).into();
        Ok(answer)
    }
}
