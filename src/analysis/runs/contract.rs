//! What a run must and must not do.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Facts;
use crate::model::{Name, Redact, Run, Status, Step};

/// The empty contract still wants every run and step to finish, and the run to end well.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Contract {
    run: RunTerms,
    tools: ToolTerms,
    llm: ModelTerms,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RunTerms {
    #[serde(with = "humantime_serde")]
    max_duration: Option<Duration>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ToolTerms {
    required: Vec<Name>,
    forbidden: Vec<Name>,
    /// None of these may be called before those listed ahead of it.
    order: Vec<Name>,
    max_calls: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelTerms {
    max_calls: Option<u64>,
    max_tokens: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Finding {
    pub rule: &'static str,
    pub message: String,
    /// The ids of the steps, or of the run, that show it.
    pub evidence: Vec<Name>,
}

impl Contract {
    pub(super) fn check(&self, run: &Run, facts: &Facts) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut find = |rule, message, steps: &dyn Fn(&Step) -> bool| {
            let mut evidence: Vec<_> =
                run.steps.iter().filter(|step| steps(step)).map(|step| step.id.clone()).collect();
            evidence.extend(evidence.is_empty().then(|| run.id.clone()));
            findings.push(Finding { rule, message, evidence });
        };
        let unfinished = |step: &Step| step.status == Status::Unfinished;
        let open = run.steps.iter().rfind(|step| unfinished(step));
        match (run.status, open) {
            (Status::Unfinished, Some(step)) => find(
                "run.status",
                format!("the run never finished; {} was still running", step.name),
                &unfinished,
            ),
            (Status::Unfinished, None) => {
                find("run.status", "the run never finished".into(), &unfinished)
            }
            (Status::Failed, _) => {
                find("run.status", "the run ended with an error".into(), &|_| false)
            }
            (Status::Ok, Some(step)) => {
                find("run.status", format!("{} never finished", step.name), &unfinished)
            }
            (Status::Ok, None) => {}
        }

        let first_call = |tool: &Name| facts.tools.iter().position(|called| called == tool);
        for tool in self.tools.required.iter().filter(|tool| first_call(tool).is_none()) {
            find("tool.required", format!("{tool} was never called"), &|_| false);
        }
        for tool in self.tools.forbidden.iter().filter(|tool| first_call(tool).is_some()) {
            find("tool.forbidden", format!("{tool} was called"), &|step| {
                step.tool.as_ref() == Some(tool)
            });
        }
        for (earlier, later) in self.tools.order.iter().zip(self.tools.order.iter().skip(1)) {
            if first_call(later)
                .is_some_and(|later| first_call(earlier).is_none_or(|earlier| earlier > later))
            {
                find(
                    "tool.order",
                    format!("{later} was called before {earlier} had been"),
                    &|step| step.tool.as_ref() == Some(later),
                );
            }
        }

        let is_model = |step: &Step| step.category == "llm";
        let millis = |duration: Duration| duration.as_millis() as u64;
        type Budget<'a> =
            (&'static str, &'static str, Option<u64>, Option<u64>, &'a dyn Fn(&Step) -> bool);
        let budgets: [Budget; 4] = [
            (
                "tool.calls",
                "tool calls",
                Some(facts.tools.len() as u64),
                self.tools.max_calls,
                &|step| step.tool.is_some(),
            ),
            ("llm.calls", "model calls", Some(facts.model_calls), self.llm.max_calls, &is_model),
            (
                "llm.tokens",
                "tokens",
                facts.tokens.map(|tokens| tokens.total),
                self.llm.max_tokens,
                &is_model,
            ),
            (
                "run.duration",
                "ms",
                run.duration.map(|took| millis(took.0)),
                self.run.max_duration.map(millis),
                &|_| false,
            ),
        ];
        for (rule, unit, used, limit, steps) in budgets {
            if let Some((used, limit)) = used.zip(limit).filter(|(used, limit)| used > limit) {
                find(rule, format!("{used} {unit}, where {limit} is the most allowed"), steps);
            }
        }
        if self.llm.max_tokens.is_some() && facts.tokens.is_none() && facts.model_calls > 0 {
            find(
                "llm.tokens",
                "the trace has no token counts, so the budget cannot be checked".into(),
                &is_model,
            );
        }
        findings
    }
}
