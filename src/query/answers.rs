//! Runs the analysis behind each question. What comes back has not been masked yet.

use std::time::Duration;

use anyhow::{Result, anyhow};

use super::{Request, state::doubt_unread};
use crate::{
    analysis::{
        Analysis, LineCheck,
        answer::{Answer, LookedIn, Page, Sources},
        calls::{CallList, Calls, List, Which},
        compare::{self, Comparison, Split},
        correlate::{Correlation, Correlator},
        errors::{ErrorGroup, Errors},
        excerpt::Excerpt,
        health::Window,
        metrics::{Metrics, MetricsBuilder},
        overview::OverviewBuilder,
        runs::{self, Finder, RunComparison, Runs},
        servers::{Server, Servers},
        summary::{Summary, SummaryBuilder},
        tasks::TasksBuilder,
        unseen::Unseen,
    },
    formats,
    model::{Call, Context, Filter, Location, Needs, Record, Selection, SourceReport, Time},
    scan::{Scanned, Scope},
};

pub(super) fn answer<T>(result: T, scanned: Scanned) -> Answer<T> {
    Answer { result, notes: scanned.notes, read: scanned.coverage }
}

impl Request<'_> {
    /// `finish` may add notes.
    fn ask<A: Analysis, T>(
        &self,
        analysis: A,
        finish: impl FnOnce(A, &mut Scanned) -> Result<T>,
    ) -> Result<Answer<T>> {
        let (analysis, mut scanned) = self.scope.analyse(analysis)?;
        Ok(answer(finish(analysis, &mut scanned)?, scanned))
    }

    pub fn summary(&self) -> Result<Answer<Summary>> {
        const COMMONEST: usize = 5;
        self.ask(
            SummaryBuilder::new(self.params.by, self.settings.options.zone),
            |builder, scanned| {
                let mut summary = builder.finish(COMMONEST, &mut scanned.notes)?;
                summary.limit(self.limit);
                Ok(summary)
            },
        )
    }

    pub fn call_list(&self, which: Which, limit: Option<usize>) -> Calls {
        Calls::new(which, self.params.diff, limit)
    }

    pub fn calls(&self, which: Which) -> Result<Answer<CallList<Call>>> {
        let mut calls = self.call_list(which, self.limit);
        if which == Which::Failures && self.params.folds {
            calls = calls.folding();
        }
        if which != Which::Failures || self.scope.filter.grep.is_none() {
            return self.ask(calls, |mut calls, _| Ok(calls.take()));
        }
        // A pattern also searches the reports, so these have to be paired first.
        Ok(self.correlation(None, false)?.map(|correlation| {
            correlation
                .list
                .rows
                .into_iter()
                .for_each(|row| calls.add(&row.failure.into(), Selection::Selected));
            CallList { unseen: correlation.unseen, ..calls.take() }
        }))
    }

    /// Hands over every call as it is read, for an export that is too large to hold.
    pub fn each_call(
        &self,
        mut each: impl FnMut(&Call) -> Result<()> + Send,
    ) -> Result<Answer<()>> {
        let needs = Needs { context: Context::All, ..Needs::default() };
        let calls =
            |record: &Record| if let Record::Call(call) = record { each(call) } else { Ok(()) };
        Ok(answer((), self.scope.stream(needs, calls)?))
    }

    pub fn error_groups(&self) -> Result<Answer<CallList<ErrorGroup>>> {
        self.ask((Errors::default(), Unseen::default()), |(errors, unseen), _| {
            let groups = errors.finish().map_err(|why| anyhow!(why))?;
            Ok(CallList::new(List::top(groups, self.limit), unseen))
        })
    }

    pub fn correlator(&self, full: bool) -> Correlator {
        Correlator::new(self.window, full, self.scope.log_zone.is_none())
    }

    pub fn correlate(&self) -> Result<Answer<Correlation>> {
        self.correlation(self.limit, self.params.folds)
    }

    fn correlation(&self, limit: Option<usize>, folds: bool) -> Result<Answer<Correlation>> {
        let mut scope = Scope {
            lookback: self.scope.lookback.saturating_add(self.window),
            ..self.scope.clone()
        };
        let mut correlator = self.correlator(self.params.full);
        (correlator.grep, correlator.folds) = (scope.filter.grep.take(), folds);
        let (correlator, scanned) = scope.analyse(correlator)?;
        let mut correlation = correlator.finish(limit, |time| scope.filter.covers(Some(time)));
        let can_hold_reports = |source: &SourceReport| {
            source.format.and_then(formats::named).is_some_and(|format| format.process_of.is_some())
        };
        correlation.lacks_python_log =
            correlation.paired == 0 && !scanned.sources.iter().any(can_hold_reports);
        correlation.lacks_stderr = correlation.list.rows.iter().any(|row| {
            let source = scanned.sources.get(row.failure.location.origin.index);
            row.is_bare()
                && source
                    .and_then(|it| formats::named(it.format?))
                    .is_some_and(|it| it.hides_stderr())
        });
        Ok(answer(correlation, scanned))
    }

    pub fn sources(&self) -> Result<Answer<Sources>> {
        self.ask(LineCheck, |_, scanned| {
            let mut rows = std::mem::take(&mut scanned.sources);
            rows.sort_by_key(|source| (source.passed_over.is_some(), source.format.is_none()));
            let looked_in = self.scope.places.iter().map(|place| LookedIn {
                writer: place.writer,
                path: place.path.display().to_string(),
                exists: place.path.exists(),
            });
            scanned.coverage.incomplete |= scanned.coverage.files == 0;
            Ok(Sources { list: List::top(rows, self.limit), looked_in: looked_in.collect() })
        })
    }

    pub fn servers(&self) -> Result<Answer<List<Server>>> {
        self.ask(Servers::default(), |servers, scanned| {
            let log_end = |at: &Location| {
                let last = scanned.sources.get(at.origin.index)?.stats.period.last?;
                Some(self.scope.filter.until.map_or(last, |until| until.min(last)))
            };
            Ok(List::top(servers.finish(log_end)?, self.limit))
        })
    }

    /// The runs, and whether any of them has a contract finding.
    pub fn runs(&self, only_failing: bool) -> Result<(Answer<List<runs::Row>>, bool)> {
        let (runs, scanned) = self.scope.analyse(Runs::new(
            self.params.contract.clone(),
            false,
            only_failing,
            self.limit,
        ))?;
        let has_findings = runs.has_findings;
        Ok((answer(runs.finish(), scanned), has_findings))
    }

    pub fn run(&self, id: &str) -> Result<Answer<List<runs::Row>>> {
        self.ask(Finder::new([id]), |finder, _| {
            let [run] = finder.finish()?;
            Ok(List::top(vec![runs::Row::new(&run, &self.params.contract, true)], None))
        })
    }

    pub fn compare_runs(&self, ids: [&str; 2]) -> Result<Answer<RunComparison>> {
        self.ask(Finder::new(ids), |finder, _| {
            finder.finish().map(|[before, after]| runs::compare(&before, &after))
        })
    }

    /// The calls before `at` against those from then on, each side at most `period` long.
    pub fn compare_periods(
        &self,
        at: Time,
        period: Option<Duration>,
    ) -> Result<Answer<Comparison>> {
        let mut scope = self.scope.clone();
        if let Some(period) = period {
            let filter = &mut scope.filter;
            (filter.since, filter.until) = (
                filter.since.max(Some(at - period)),
                Some(filter.until.unwrap_or(at + period).min(at + period)),
            );
        }
        let (split, mut scanned) = scope.analyse(Split::new(at))?;
        if split.untimed > 0 {
            scanned.notes.push(format!(
                "Calls with no time belong to neither period: {} were left out.",
                split.untimed
            ));
        }
        Ok(answer(compare::compare(split.sides, self.limit, &mut scanned.notes)?, scanned))
    }

    pub fn compare_logs(&self) -> Result<Answer<Comparison>> {
        let before =
            Scope { paths: self.params.before.clone(), places: Vec::new(), ..self.scope.clone() };
        let (old, mut scanned) = before.analyse(compare::summariser())?;
        let (new, more) = self.scope.analyse(compare::summariser())?;
        scanned.coverage.merge(more.coverage);
        let more_notes: Vec<_> =
            more.notes.into_iter().filter(|note| !scanned.notes.contains(note)).collect();
        scanned.notes.extend(more_notes);
        Ok(answer(compare::compare([old, new], self.limit, &mut scanned.notes)?, scanned))
    }

    pub fn metrics(&self) -> Result<Answer<Metrics>> {
        self.ask(MetricsBuilder::default(), |metrics, _| metrics.finish())
    }

    /// Its verdict is on the whole of the filter's period, as its other figures are.
    pub fn page(&self) -> Result<Answer<Page>> {
        self.ask(self.overview(), |overview, scanned| {
            finish_page(overview, &self.scope.filter, scanned)
        })
    }

    /// The page, and from the same pass the records behind it. With a run's id, only that run's.
    pub fn evidence(&self) -> Result<(Answer<Page>, Vec<Record>)> {
        let mut scope = self.scope.clone();
        if let Some(name) = &self.params.run_id {
            let [run] = scope.analyse(Finder::new([name]))?.0.finish()?;
            scope.filter.run = Some(run.id);
        }
        let ((overview, excerpt), mut scanned) =
            scope.analyse((self.overview(), Excerpt::new(self.correlator(true))))?;
        Ok((answer(finish_page(overview, &scope.filter, &mut scanned)?, scanned), excerpt.finish()))
    }

    fn overview(&self) -> OverviewBuilder {
        let window = Window {
            since: self.scope.filter.since,
            until: self.scope.filter.until.unwrap_or(self.now),
        };

        OverviewBuilder::new(
            self.watch(window),
            TasksBuilder::new(self.scope.filter.until),
            self.correlator(false),
            self.settings.options.zone,
            self.scope.values,
        )
    }
}

fn finish_page(overview: OverviewBuilder, filter: &Filter, scanned: &mut Scanned) -> Result<Page> {
    const MOST_SOURCES: usize = 100;
    let mut overview = overview.finish(filter, &mut scanned.notes)?;
    doubt_unread(&mut overview.health, &scanned.sources);
    let mut sources = std::mem::take(&mut scanned.sources);
    sources.retain(|source| source.format.is_some() || source.stats.problem.is_some());
    sources.sort_by_key(|source| source.passed_over.is_some());
    Ok(Page { overview, sources: List::top(sources, Some(MOST_SOURCES)) })
}
