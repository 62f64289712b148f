//! A question that has been checked, and which analysis and view answer each command.

use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use serde::Serialize;

use super::{Params, Settings, Usage};
use crate::{
    analysis::{answer::Answer, calls::Which},
    model::{Filter, Name, Redactable, Time, parse_duration, parse_since, parse_time},
    output::{Draw, Reply, Tabular, views},
    scan::Scope,
};

const DEFAULT_WINDOW: Duration = Duration::from_secs(2);

/// The commands that give rows. The site offers each as `/api/NAME`.
#[derive(Clone, Copy, Debug, PartialEq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Command {
    Summary,
    Failures,
    Correlate,
    Health,
    Incidents,
    Tasks,
    Show,

    Sources,
    Activity,
    Servers,
    Runs,
    FailedRuns,
    Compare,
}

pub struct Request<'a> {
    pub settings: &'a Settings,
    pub params: Params,
    pub scope: Scope,
    pub now: Time,
    pub limit: Option<usize>,
    /// A start was given, even if that is `all`.
    pub has_since: bool,
    pub window: Duration,
    period: Option<Duration>,
}

pub struct Response {
    pub reply: Box<dyn Reply>,
    /// A run breaks its contract.
    pub has_findings: bool,
}

fn parsed<T>(
    text: &Option<String>,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Option<T>, Usage> {
    text.as_deref().map(parse).transpose().map_err(Usage)
}

impl<'a> Request<'a> {
    pub fn new(settings: &'a Settings, params: Params) -> Result<Self, Usage> {
        let (now, zone, base) =
            (SystemTime::now().into(), settings.options.zone, &settings.scope.filter);
        let since = parsed(&params.since, |text| parse_since(text, zone, now))?;
        let names =
            |own: &Vec<Name>, base: &Vec<Name>| if own.is_empty() { base } else { own }.clone();
        let filter = Filter {
            tools: names(&params.tool, &base.tools),
            servers: names(&params.server, &base.servers),
            clients: names(&params.client, &base.clients),
            agents: names(&params.agent, &base.agents),
            kinds: names(&params.kind, &base.kinds),
            ignored_kinds: names(&params.ignore_kind, &base.ignored_kinds),
            resources: names(&params.task, &base.resources),
            run: None,
            grep: params.grep.clone().or_else(|| base.grep.clone()),
            since: since.unwrap_or(base.since),
            until: parsed(&params.until, |text| parse_time(text, zone, now))?.or(base.until),
        };
        if let Some((since, until)) =
            filter.since.zip(filter.until).filter(|(since, until)| since >= until)
        {
            return Err(Usage(format!("--since ({since}) must be before --until ({until})")));
        }
        let mut request = Self {
            settings,
            now,
            limit: params.limit.filter(|&limit| limit > 0),
            has_since: since.is_some() || filter.since.is_some(),
            window: parsed(&params.window, parse_duration)?.unwrap_or(DEFAULT_WINDOW),
            period: parsed(&params.period, parse_duration)?,
            scope: Scope {
                values: settings.scope.values || params.values,
                ..settings.scope.with_filter(filter)
            },
            params,
        };
        request.scope.filter.resources.extend(request.ids_of_named_tasks());
        Ok(request)
    }

    pub fn answer(&self, command: Command) -> Result<Response> {
        let Params { group, slowest, run_id, .. } = &self.params;
        Ok(match (command, run_id) {
            (Command::Summary, _) => self.reply(self.summary()?, views::summary::draw),
            (Command::Failures, _) if *group => {
                self.reply(self.error_groups()?, views::summary::draw_groups)
            }
            (Command::Failures, _) => {
                self.reply(self.calls(Which::Failures)?, views::calls::draw_failures)
            }
            (Command::Activity, _) if *slowest => {
                self.reply(self.calls(Which::Slowest)?, views::calls::draw_slowest)
            }
            (Command::Activity, _) => {
                self.reply(self.calls(Which::All)?, views::calls::draw_activity)
            }
            (Command::Correlate, _) => self.reply(self.correlate()?, views::correlate::draw),
            (Command::Health, _) => self.reply(self.health(), views::health::draw),
            (Command::Incidents, _) if self.params.id.is_some() => {
                self.reply(self.incidents()?, views::incidents::draw_each)
            }
            (Command::Incidents, _) => self.reply(self.incidents()?, views::incidents::draw),
            (Command::Tasks, _) => self.reply(self.tasks()?, views::tasks::draw),
            (Command::Show, _) => self.reply(self.show()?, views::show::draw),
            (Command::Sources, _) => self.reply(self.sources()?, views::sources::draw),
            (Command::Servers, _) => self.reply(self.servers()?, views::servers::draw),
            (Command::Runs, Some(id)) => {
                let run = self.run(id)?;
                let has_findings = run.result.rows.iter().any(|run| !run.findings.is_empty());
                Response { has_findings, ..self.reply(run, views::runs::draw_run) }
            }
            (Command::Runs | Command::FailedRuns, _) => {
                let (runs, has_findings) = self.runs(command == Command::FailedRuns)?;
                Response { has_findings, ..self.reply(runs, views::runs::draw_list) }
            }
            (Command::Compare, _) => self.compare()?,
        })
    }

    fn compare(&self) -> Result<Response> {
        let Params { at, before, left_run_id, right_run_id, .. } = &self.params;
        let at = match at.as_deref() {
            Some("restart") => Some(self.last_restart()?),
            _ => parsed(at, |text| parse_time(text, self.settings.options.zone, self.now))?,
        };
        Ok(match (at, left_run_id, right_run_id) {
            (Some(at), ..) => {
                self.reply(self.compare_periods(at, self.period)?, views::compare::draw)
            }
            (_, Some(left), Some(right)) => {
                self.reply(self.compare_runs([left, right])?, views::runs::draw_comparison)
            }
            _ if !before.is_empty() => self.reply(self.compare_logs()?, views::compare::draw),
            _ => bail!(Usage(
                "say what to compare: --at TIME, two paths, or --runs BEFORE AFTER".into()
            )),
        })
    }

    fn reply<T: Tabular + Serialize + Redactable + 'static>(
        &self,
        answer: Answer<T>,
        draw: Draw<T>,
    ) -> Response {
        Response {
            reply: Box::new((self.settings.redactor.apply(answer), draw)),
            has_findings: false,
        }
    }
}
