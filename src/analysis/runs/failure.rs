//! A run's first failure, chosen by fixed rules and never by timing alone.

use serde::Serialize;

use super::{Finding, tree::Tree};
use crate::model::{Name, Redact, Run, Status, Text};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FailureKind {
    Error,
    FailedOutcome,
    Contract,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct FirstFailure {
    pub kind: FailureKind,
    pub name: Name,
    pub message: Option<Text>,
    /// Why this one was chosen.
    pub rule: &'static str,
    /// The ids of the rows that show it.
    pub evidence: Vec<Name>,
    /// The steps that it happened within, the outermost first.
    pub wrappers: Vec<Name>,
    /// The run went on and ended well.
    pub recovered: bool,
}

impl FirstFailure {
    pub(super) fn find(run: &Run, tree: &Tree, findings: &[Finding]) -> Option<Self> {
        let new = |kind, name: &Name, message, rule, evidence| Self {
            kind,
            name: name.clone(),
            message,
            rule,
            evidence,
            wrappers: Vec::new(),
            recovered: false,
        };
        if let Some(index) = innermost_error(run, tree) {
            let (step, above) = (&run.steps[index], tree.ancestors(index));
            let failed_above = above
                .iter()
                .rev()
                .map(|&step| &run.steps[step])
                .filter(|step| step.status == Status::Failed);
            let evidence =
                [step].into_iter().chain(failed_above).map(|step| step.id.clone()).collect();
            return Some(Self {
                wrappers: above.iter().map(|&step| run.steps[step].name.clone()).collect(),
                recovered: run.status == Status::Ok,
                ..new(
                    FailureKind::Error,
                    &step.name,
                    step.error.clone(),
                    "the innermost step of the first explicit error",
                    evidence,
                )
            });
        }
        if run.status == Status::Failed {
            let rule = "the run ended with an error, and no step did";
            return Some(new(
                FailureKind::Error,
                &"run".into(),
                run.error.clone(),
                rule,
                vec![run.id.clone()],
            ));
        }
        if let Some(failed) = run.observations.iter().find(|observation| observation.failed) {
            let evidence = [failed.id.clone()].into_iter().chain(failed.parent.clone()).collect();
            let message =
                failed.expectation.as_deref().map(|expected| format!("expected {expected}").into());
            return Some(new(
                FailureKind::FailedOutcome,
                &failed.name,
                message,
                "the first failed observation, with no explicit error",
                evidence,
            ));
        }
        let finding = findings.first()?;
        let rule = "the first contract finding, with no error and no failed observation";
        Some(new(
            FailureKind::Contract,
            &finding.rule.into(),
            Some(finding.message.as_str().into()),
            rule,
            finding.evidence.clone(),
        ))
    }
}

/// An error passes up through every wrapper, and those start first. So this goes down from the
/// first failed step, by way of the child that failed with the same message if there is one.
fn innermost_error(run: &Run, tree: &Tree) -> Option<usize> {
    let failed = |step: &usize| run.steps[*step].status == Status::Failed;
    let deeper = |&step: &usize| {
        let children = tree.children[step].iter().copied().filter(failed);
        children.min_by_key(|&child| run.steps[child].error != run.steps[step].error)
    };
    std::iter::successors((0..run.steps.len()).find(failed), deeper).last()
}
