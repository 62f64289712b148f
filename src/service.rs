//! The questions as other programs ask them: by name, with a query, for JSON. The MCP server and the
//! web server both answer through this.

use std::{sync::Arc, time::SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    analysis::{answer::Answer, calls::Which, health::Thresholds, runs::Contract, summary::By},
    ask,
    evidence::Bundle,
    model::{Name, Redactable, Time, parse_duration, parse_since, parse_time},
    output::{Look, Redactor},
    scan::{Progress, Scope},
};

#[derive(Clone, Copy, Debug, PartialEq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Question {
    Summary,
    Failures,
    Correlate,
    Health,
    Sources,
    Activity,
    Servers,
    Runs,
    Compare,
    #[strum(disabled)]
    FailedRuns,
    #[strum(disabled)]
    Evidence,
}

/// Nothing in it names a file. Nor is there a pattern to search for, since matching one against
/// masked text would give the secret away a letter at a time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Query {
    pub tool: Option<Name>,
    pub server: Option<Name>,
    pub agent: Option<Name>,
    pub kind: Option<Name>,
    pub task: Option<Name>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub limit: Option<usize>,
    pub by: By,
    pub group: bool,
    pub slowest: bool,
    pub window: Option<String>,
    pub at: Option<String>,
    pub period: Option<String>,
    pub run_id: Option<Name>,
    pub left_run_id: Option<Name>,
    pub right_run_id: Option<Name>,
    pub values: bool,
}

/// An error in the query rather than in the logs.
#[derive(Debug)]
pub struct BadQuery(pub String);

impl std::fmt::Display for BadQuery {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadQuery {}

fn parsed<T>(
    text: &Option<String>,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<T>, BadQuery> {
    text.as_deref().map(parse).transpose().map_err(BadQuery)
}

pub struct Service {
    pub scope: Scope,
    pub thresholds: Thresholds,
    pub redactor: Redactor,
    pub look: Look,
}

impl Service {
    /// The scope that it was started with, with the query's filters in place of its own.
    pub fn scope(&self, query: &Query, now: Time) -> Result<Scope, BadQuery> {
        let mut filter = self.scope.filter.clone();
        let names = [
            &mut filter.tools,
            &mut filter.servers,
            &mut filter.agents,
            &mut filter.kinds,
            &mut filter.resources,
        ];
        for (names, name) in names.into_iter().zip([
            &query.tool,
            &query.server,
            &query.agent,
            &query.kind,
            &query.task,
        ]) {
            name.iter().for_each(|name| *names = vec![name.clone()]);
        }
        filter.since = parsed(&query.since, |text| parse_since(text, self.look.zone, now))?
            .unwrap_or(filter.since);
        filter.until =
            parsed(&query.until, |text| parse_time(text, self.look.zone, now))?.or(filter.until);
        Ok(Scope { values: self.scope.values || query.values, ..self.scope.with_filter(filter) })
    }

    /// What the command of that name prints with `--json`. Cancelling `progress` stops the scan.
    pub fn answer(
        &self,
        question: Question,
        query: &Query,
        progress: Arc<Progress>,
    ) -> Result<Value> {
        let now = Time::from(SystemTime::now());
        let (mut scope, limit, zone) =
            (Scope { progress, ..self.scope(query, now)? }, query.limit, self.look.zone);
        match (question, &query.run_id) {
            (Question::Summary, _) => self.json(ask::summary(&scope, query.by, zone, limit)?),
            (Question::Failures, _) if query.group => self.json(ask::error_groups(&scope, limit)?),
            (Question::Failures, _) => {
                self.json(ask::calls(&scope, Which::Failures, false, limit)?)
            }
            (Question::Activity, _) => self.json(ask::calls(
                &scope,
                if query.slowest { Which::Slowest } else { Which::All },
                scope.values,
                limit,
            )?),
            (Question::Correlate, _) => self.json(ask::correlate(
                &scope,
                parsed(&query.window, parse_duration)?.unwrap_or(ask::DEFAULT_WINDOW),
                false,
                limit,
            )?),
            (Question::Health, _) => {
                let since = (query.since.is_some() || scope.filter.since.is_some())
                    .then_some(scope.filter.since);
                self.json(ask::health(
                    &scope,
                    ask::health_window(since, scope.filter.until, now),
                    &self.thresholds,
                ))
            }
            (Question::Sources, _) => self.json(ask::sources(&scope, limit)?),
            (Question::Servers, _) => self.json(ask::servers(&scope, limit)?),
            (Question::Runs, Some(id)) => self.json(ask::run(&scope, id, &Contract::default())?),
            (Question::Runs | Question::FailedRuns, _) => self.json(
                ask::runs(&scope, Contract::default(), question == Question::FailedRuns, limit)?.0,
            ),
            (Question::Compare, _) => {
                match query.left_run_id.as_deref().zip(query.right_run_id.as_deref()) {
                    Some((left, right)) => self.json(ask::compare_runs(&scope, [left, right])?),
                    None => {
                        let at = parsed(&query.at, |text| parse_time(text, zone, now))?
                            .context(BadQuery("`at` must say where to split".into()))?;
                        self.json(ask::compare_periods(
                            &scope,
                            at,
                            parsed(&query.period, parse_duration)?,
                            limit,
                        )?)
                    }
                }
            }
            (Question::Evidence, run) => {
                scope.filter.run =
                    run.as_deref().map(|run| ask::run_id(&scope, run)).transpose()?;
                let bundle =
                    Bundle::new(&scope, &self.thresholds, &self.redactor, &self.look, now)?;
                Ok(
                    serde_json::json!({"share_checked": true, "summary": bundle.summary(), "manifest": bundle.manifest}),
                )
            }
        }
    }

    fn json<T: Redactable + Serialize>(&self, answer: Answer<T>) -> Result<Value> {
        Ok(serde_json::to_value(&*self.redactor.apply(answer))?)
    }

    /// An error's message, which may quote a log or a query.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        self.redactor.sentence(format!("{error:#}"))
    }
}
