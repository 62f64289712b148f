//! The questions that mcplog answers. The command line, the MCP server and the web server all ask these.

use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::{
    analysis::{
        Census,
        answer::{Answer, LookedIn, Page, Sources},
        calls::{Calls, List, Which},
        compare::{self, Comparison, Split},
        correlate::{Correlation, Correlator},
        errors::{ErrorGroup, Errors},
        excerpt::Excerpt,
        health::{Check, Health, Indicator, Status, Thresholds, Watch, Window},
        metrics::{Meter, Metrics},
        overview::Surveyor,
        runs::{self, Contract, Finder, RunComparison, Runs},
        servers::{Server, Servers},
        summary::{By, Summariser, Summary},
    },
    model::{Call, Coverage, Name, Record, Time, Zone},
    scan::{Scanned, Scope},
};

pub const DEFAULT_WINDOW: Duration = Duration::from_secs(2);

pub fn answer<T>(result: T, scanned: Scanned) -> Answer<T> {
    Answer { result, notes: scanned.notes, read: scanned.coverage }
}

pub fn summary(scope: &Scope, by: By, zone: Zone, limit: Option<usize>) -> Result<Answer<Summary>> {
    const COMMONEST: usize = 5;
    let (summariser, mut scanned) = scope.analyse(Summariser::new(by, zone))?;
    let mut summary = summariser.finish(COMMONEST, &mut scanned.notes)?;
    summary.limit(limit);
    Ok(answer(summary, scanned))
}

pub fn calls(
    scope: &Scope,
    which: Which,
    edits: bool,
    limit: Option<usize>,
) -> Result<Answer<List<Call>>> {
    let (calls, scanned) = scope.analyse(Calls::new(which, edits, limit))?;
    Ok(answer(calls.finish(), scanned))
}

pub fn error_groups(scope: &Scope, limit: Option<usize>) -> Result<Answer<List<ErrorGroup>>> {
    let (errors, scanned) = scope.analyse(Errors::default())?;
    Ok(answer(List::top(errors.finish().map_err(|why| anyhow!(why))?, limit), scanned))
}

pub fn correlator(scope: &Scope, window: Duration, full: bool) -> Correlator {
    Correlator::new(window, full, scope.log_zone.is_none())
}

pub fn correlate(
    scope: &Scope,
    window: Duration,
    full: bool,
    limit: Option<usize>,
) -> Result<Answer<Correlation>> {
    let scope = Scope { lookback: scope.lookback.saturating_add(window), ..scope.clone() };
    let (correlator, scanned) = scope.analyse(correlator(&scope, window, full))?;
    Ok(answer(correlator.finish(limit, |time| scope.filter.covers(Some(time))), scanned))
}

/// The window of `health`: the hour before `until`, unless `since` was given, even as `all`.
pub fn health_window(since: Option<Option<Time>>, until: Option<Time>, now: Time) -> Window {
    let until = until.unwrap_or(now);
    Window { since: since.unwrap_or(Some(until - Duration::from_secs(3600))), until }
}

/// Never fails, since a monitor needs a verdict: what cannot be read makes it `UNKNOWN`.
pub fn health(scope: &Scope, window: Window, thresholds: &Thresholds) -> Answer<Health> {
    let mut verdict = judge(scope, window, thresholds).unwrap_or_else(|error| {
        let read = Coverage {
            problems: vec![format!("{error:#}")],
            incomplete: true,
            ..Coverage::default()
        };
        Answer { result: Health::empty(window, thresholds), notes: Vec::new(), read }
    });
    if let Some(problem) = verdict.read.problems.first().filter(|_| verdict.read.incomplete) {
        verdict.result.add_unreadable(problem);
    }
    verdict
}

fn judge(scope: &Scope, window: Window, thresholds: &Thresholds) -> Result<Answer<Health>> {
    let watch = Watch::new(window, thresholds.clone());
    let mut scope = Scope { lookback: watch.lookback(), ..scope.clone() };
    // With `--since all` and no `--until`, calls that have no time count too.
    let is_bounded = window.since.is_some() || scope.filter.until.is_some();
    (scope.filter.since, scope.filter.until) =
        (window.since, Some(window.until).filter(|_| is_bounded));
    loop {
        let (watched, scanned) = scope.analyse(watch.clone())?;
        let health = watched.finish()?;
        let lacks_last_call = |it: &Indicator| {
            let horizon = window.since.map(|since| since - scope.lookback);
            (it.check, it.status) == (Check::NoCalls, Status::Unknown) && it.last < horizon
        };
        if !scanned.skipped_old || !health.indicators.iter().any(lacks_last_call) {
            return Ok(answer(health, scanned));
        }
        // The last call is to be named, and it may lie in a file that was passed over as old.
        scope.lookback = scope.lookback.saturating_mul(16);
    }
}

pub fn sources(scope: &Scope, limit: Option<usize>) -> Result<Answer<Sources>> {
    let (_, mut scanned) = scope.analyse(Census)?;
    let mut rows = std::mem::take(&mut scanned.sources);
    rows.sort_by_key(|source| (source.passed_over.is_some(), source.format.is_none()));
    let looked_in = scope.places.iter().map(|place| LookedIn {
        writer: place.writer,
        path: place.path.display().to_string(),
        exists: place.path.exists(),
    });
    scanned.coverage.incomplete |= scanned.coverage.files == 0;
    Ok(answer(Sources { list: List::top(rows, limit), looked_in: looked_in.collect() }, scanned))
}

pub fn servers(scope: &Scope, limit: Option<usize>) -> Result<Answer<List<Server>>> {
    let (servers, scanned) = scope.analyse(Servers::default())?;
    Ok(answer(List::top(servers.finish()?, limit), scanned))
}

/// The runs, and whether any of them has a contract finding.
pub fn runs(
    scope: &Scope,
    contract: Contract,
    only_failing: bool,
    limit: Option<usize>,
) -> Result<(Answer<List<runs::Row>>, bool)> {
    let (runs, scanned) = scope.analyse(Runs::new(contract, false, only_failing, limit))?;
    let has_findings = runs.has_findings;
    Ok((answer(runs.finish(), scanned), has_findings))
}

pub fn run(scope: &Scope, id: &str, contract: &Contract) -> Result<Answer<List<runs::Row>>> {
    let (finder, scanned) = scope.analyse(Finder::new([id]))?;
    let [run] = finder.finish()?;
    Ok(answer(List::top(vec![runs::Row::new(&run, contract, true)], None), scanned))
}

/// The id of a run that may have been named as `latest` or `latest-failed`.
pub fn run_id(scope: &Scope, name: &str) -> Result<Name> {
    let [run] = scope.analyse(Finder::new([name]))?.0.finish()?;
    Ok(run.id)
}

pub fn compare_runs(scope: &Scope, ids: [&str; 2]) -> Result<Answer<RunComparison>> {
    let (finder, scanned) = scope.analyse(Finder::new(ids))?;
    let [before, after] = finder.finish()?;
    Ok(answer(runs::compare(&before, &after), scanned))
}

/// The calls before `at` against those from then on, each side at most `period` long.
pub fn compare_periods(
    scope: &Scope,
    at: Time,
    period: Option<Duration>,
    limit: Option<usize>,
) -> Result<Answer<Comparison>> {
    let mut scope = scope.clone();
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
    Ok(answer(compare::compare(split.sides, limit, &mut scanned.notes)?, scanned))
}

pub fn compare_logs(
    before: &Scope,
    after: &Scope,
    limit: Option<usize>,
) -> Result<Answer<Comparison>> {
    let (old, mut scanned) = before.analyse(compare::summariser())?;
    let (new, more) = after.analyse(compare::summariser())?;
    scanned.coverage.merge(more.coverage);
    let more_notes: Vec<_> =
        more.notes.into_iter().filter(|note| !scanned.notes.contains(note)).collect();
    scanned.notes.extend(more_notes);
    Ok(answer(compare::compare([old, new], limit, &mut scanned.notes)?, scanned))
}

pub fn metrics(scope: &Scope) -> Result<Answer<Metrics>> {
    let (meter, scanned) = scope.analyse(Meter::default())?;
    Ok(answer(meter.finish()?, scanned))
}

/// Its verdict is on the whole of the filter's period, as its other figures are.
pub fn page(scope: &Scope, thresholds: &Thresholds, zone: Zone, now: Time) -> Result<Answer<Page>> {
    let (surveyor, scanned) = scope.analyse(surveyor(scope, thresholds, zone, now))?;
    finish_page(surveyor, scanned)
}

/// The page, and from the same pass the records behind it.
pub fn evidence(
    scope: &Scope,
    thresholds: &Thresholds,
    zone: Zone,
    now: Time,
) -> Result<(Answer<Page>, Vec<Record>)> {
    let excerpt = Excerpt::new(correlator(scope, DEFAULT_WINDOW, true));
    let ((surveyor, excerpt), scanned) =
        scope.analyse((surveyor(scope, thresholds, zone, now), excerpt))?;
    Ok((finish_page(surveyor, scanned)?, excerpt.finish()))
}

fn surveyor(scope: &Scope, thresholds: &Thresholds, zone: Zone, now: Time) -> Surveyor {
    let window = Window { since: scope.filter.since, until: scope.filter.until.unwrap_or(now) };
    Surveyor::new(
        Watch::new(window, thresholds.clone()),
        correlator(scope, DEFAULT_WINDOW, false),
        zone,
        scope.values,
    )
}

fn finish_page(surveyor: Surveyor, mut scanned: Scanned) -> Result<Answer<Page>> {
    const MOST_SOURCES: usize = 100;
    let overview = surveyor.finish(&mut scanned.notes)?;
    let mut sources = std::mem::take(&mut scanned.sources);
    sources.retain(|source| source.format.is_some() || source.reading.problem.is_some());
    sources.sort_by_key(|source| source.passed_over.is_some());
    Ok(answer(Page { overview, sources: List::top(sources, Some(MOST_SOURCES)) }, scanned))
}
