//! The questions about how things stand: `health`, `incidents`, `tasks` and `show`.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};

use super::{Request, Usage, answers::answer};
use crate::{
    analysis::{
        Analysis,
        answer::Answer,
        calls::{List, Restarts},
        health::{Check, Health, Indicator, Watch, Window},
        incidents::{History, Incident, Kind, Picture, RATE_SPAN},
        show::{Finder, REACH, Shown},
        tasks::{TaskNames, Tasks, TasksBuilder},
    },
    model::{Coverage, Filter, Name, SourceReport, State, Time},
    scan::{Scanned, Scope},
};

/// A file with this share of its lines damaged may hide any number of failures.
const MOSTLY_DAMAGED: f64 = 0.2;

impl Request<'_> {
    /// Reads further and further back, until older files could not change the answer.
    /// `finish` gives it with its picture, and says whether it still lacks anything.
    fn look_back<A: Analysis, T>(
        &self,
        mut scope: Scope,
        analysis: &A,
        finish: impl Fn(A, Option<Time>) -> Result<(T, Picture, bool)>,
    ) -> Result<(T, Picture, Scanned)> {
        scope.lookback = self.settings.thresholds.max_wait.saturating_add(2 * RATE_SPAN);
        loop {
            let (gathered, scanned) = scope.analyse(analysis.clone())?;
            let horizon = scanned.skipped_until;
            let (result, picture, lacks_more) = finish(gathered, horizon)?;
            let is_settled = scope
                .filter
                .since
                .zip(horizon)
                .is_none_or(|(since, horizon)| picture.is_settled(since, horizon));
            if horizon.is_none() || is_settled && !lacks_more {
                return Ok((result, picture, scanned));
            }
            scope.lookback = scope.lookback.saturating_mul(8);
        }
    }

    /// The hour before the end, unless a start was given.
    pub fn health_window(&self) -> Window {
        let until = self.scope.filter.until.unwrap_or(self.now);
        Window {
            since: if self.has_since { self.scope.filter.since } else { Some(until - RATE_SPAN) },
            until,
        }
    }

    /// Never fails, since a monitor needs a verdict: what cannot be read makes it `UNKNOWN`.
    pub fn health(&self) -> Answer<Health> {
        let window = self.health_window();
        self.judge(window).unwrap_or_else(|error| {
            let (mut result, why) =
                (Health::empty(window, &self.settings.thresholds), format!("{error:#}"));
            result.add_unreadable(&why, 1);
            let read = Coverage { problems: vec![why], incomplete: true, ..Coverage::default() };
            Answer { result, notes: Vec::new(), read }
        })
    }

    pub(super) fn watch(&self, window: Window) -> Watch {
        Watch::new(window, self.scope.filter.until.is_none(), self.settings.thresholds.clone())
    }

    fn judge(&self, window: Window) -> Result<Answer<Health>> {
        let mut scope = self.scope.clone();
        // With `--since all` and no `--until`, calls that have no time count too.
        let is_bounded = window.since.is_some() || scope.filter.until.is_some();
        (scope.filter.since, scope.filter.until) =
            (window.since, Some(window.until).filter(|_| is_bounded));
        let (mut health, _, scanned) =
            self.look_back(scope, &self.watch(window), |watch, horizon| {
                let (health, picture) = watch.finish()?;
                // A silence or a failed start follows the last call, so that has to be found.
                let lacks_last_call = |it: &Indicator| {
                    it.check == Check::NoCalls && it.last < horizon.map(|time| time + RATE_SPAN)
                };
                let lacks_more = health.indicators.iter().any(lacks_last_call);
                Ok((health, picture, lacks_more))
            })?;
        // Logs that were named may be another machine's.
        if !self.scope.places.is_empty() {
            health.discount_dropped(crate::configure::has_dropped);
        }
        doubt_unread(&mut health, &scanned.sources);
        Ok(answer(health, scanned))
    }

    pub fn incidents(&self) -> Result<Answer<List<Incident>>> {
        let (filter, id) = (&self.scope.filter, self.params.id.as_deref());
        // Kinds are those of incidents here, and a pattern searches their facts.
        let is_incident_kind = |kind: &Name| kind.parse::<Kind>().is_ok();
        let split =
            |kinds: &Vec<Name>| kinds.iter().cloned().partition::<Vec<_>, _>(is_incident_kind);
        let ((kinds, of_calls), (ignored, ignored_of_calls)) =
            (split(&filter.kinds), split(&filter.ignored_kinds));
        let since = filter.since.filter(|_| id.is_none());
        let scope = Scope {
            filter: Filter {
                kinds: of_calls,
                ignored_kinds: Vec::new(),
                grep: None,
                resources: Vec::new(),
                since,
                ..filter.clone()
            },
            ..self.scope.clone()
        };
        let mut thresholds = self.settings.thresholds.clone();
        thresholds.ignored_kinds.extend(ignored_of_calls);
        let history = History::new(filter.until, thresholds.into());
        let ((), picture, scanned) = self.look_back(scope, &history, |history, _| {
            let picture = history.finish(self.now)?;
            let has_calls = picture.last_call >= since;
            Ok(((), picture, !has_calls))
        })?;
        let mut incidents = picture.incidents;
        incidents.retain(|it| {
            let (kind, facts) = (Name::from(<&str>::from(it.kind)), || {
                it.facts.iter().map(|fact| fact.text.to_string())
            });
            let names = |task: &Name| {
                facts()
                    .any(|text| text.to_lowercase().contains(&format!("'{}'", task.to_lowercase())))
            };
            it.reaches(since)
                && id.is_none_or(|id| it.id.starts_with(id))
                && (kinds.is_empty() || kinds.contains(&kind))
                && !ignored.contains(&kind)
                && (filter.resources.is_empty() || filter.resources.iter().any(names))
                && filter.grep.as_ref().is_none_or(|grep| facts().any(|text| grep.is_match(&text)))
        });
        if let Some(id) = id {
            ensure!(
                !incidents.is_empty(),
                "no incident in these logs has the id {id}; `mcplog incidents` lists them"
            );
        }
        Ok(answer(List::newest(incidents, self.limit), scanned))
    }

    pub fn tasks(&self) -> Result<Answer<Tasks>> {
        // A task's state rests on every event since it was made.
        let filter = &self.scope.filter;
        let wide =
            Filter { servers: filter.servers.clone(), until: filter.until, ..Filter::default() };
        let (builder, scanned) = Scope { filter: wide, ..self.scope.clone() }
            .analyse(TasksBuilder::new(filter.until))?;
        let tasks = builder.finish(filter, self.limit);
        if let ([task, ..], 0) = (&self.params.task[..], tasks.list.total) {
            bail!(
                "'{task}' is no file, and no task in these logs has that id or name; `mcplog tasks` lists them"
            );
        }
        Ok(answer(tasks, scanned))
    }

    /// The ids of the tasks that `--task` gave by name. Logs that can be read only once are not searched.
    pub(super) fn ids_of_named_tasks(&self) -> Vec<Name> {
        let is_once = |path: &PathBuf| path == "-" || !path.is_file() && !path.is_dir();
        if self.params.task.is_empty() || self.scope.paths.iter().any(is_once) {
            return Vec::new();
        }
        let names = self.scope.with_filter(Filter::default()).analyse(TaskNames::default());
        let ids = |(names, _): (TaskNames, _)| {
            self.params.task.iter().flat_map(|name| names.ids(name)).collect()
        };
        // Whatever kept the logs from being read is reported when the question itself is asked.
        names.map(ids).unwrap_or_default()
    }

    pub(super) fn last_restart(&self) -> Result<Time> {
        let filter = &self.scope.filter;
        let of_servers = Filter {
            servers: filter.servers.clone(),
            clients: filter.clients.clone(),
            since: filter.since,
            until: filter.until,
            ..Filter::default()
        };
        let restarts = self.scope.with_filter(of_servers).analyse(Restarts::default())?.0.finish();
        let start = restarts
            .iter()
            .rev()
            .filter(|it| matches!(it.state, State::Up | State::Starting))
            .find_map(|it| it.time);
        start.context("these logs show no start of a server; give --at a time")
    }

    pub fn show(&self) -> Result<Answer<Shown>> {
        let place = self.params.location.as_deref().unwrap_or_default();
        let (path, line) = split_location(place)?;
        let scope = Scope { filter: Filter::default(), ..self.scope.clone() };
        let (location, lines) = scope.lines_around(path, line, REACH)?;
        let (finder, scanned) = scope.analyse(Finder::new(&location, self.correlator(true)))?;
        Ok(answer(finder.finish(location, lines, scope.values), scanned))
    }
}

pub fn split_location(place: &str) -> Result<(&str, u64), Usage> {
    let parts = place
        .trim_end_matches([':', ','])
        .rsplit_once(':')
        .and_then(|(path, line)| Some((path, line.parse().ok()?)));
    parts.ok_or_else(|| {
        Usage(format!("'{place}' is no location; give PATH:LINE, as `mcplog failures` prints it"))
    })
}

/// A verdict cannot be OK over what was not read.
pub(super) fn doubt_unread(health: &mut Health, sources: &[SourceReport]) {
    let since = health.window.since;
    let doubt = |source: &SourceReport| {
        let (stats, path) = (&source.stats, &source.path);
        let is_old = stats.period.last.is_some()
            && stats.period.last < since.map(|since| since - Duration::from_secs(86_400));
        // One damaged line can be the one that is being written.
        let is_damaged = stats.counts.damaged > 1
            && stats.counts.damaged as f64 >= MOSTLY_DAMAGED * stats.counts.lines as f64;
        let damage = is_damaged.then(|| {
            format!("{} of its {} lines are damaged", stats.counts.damaged, stats.counts.lines)
        });
        stats.problem.clone().or(damage).filter(|_| !is_old).map(|why| format!("{path}: {why}"))
    };
    let doubts: Vec<_> = sources.iter().filter_map(doubt).collect();
    doubts.first().into_iter().for_each(|first| health.add_unreadable(first, doubts.len() as u64));
}
