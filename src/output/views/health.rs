//! `health`: a first line for Nagios, then the evidence.

use super::{
    clipped, correlate,
    incidents::{self, tone},
    plain, unlogged_words,
};
use crate::{
    analysis::{
        health::{Check, Health, Indicator, Status, Window},
        incidents::{Fact, Incident, Kind},
    },
    model::{TASK_REQUEST, Time, UNKNOWN},
    output::{
        Tabular,
        columns::{Cell, Column, data},
        document::{Document, Fit, Tone},
        words::{RenderOptions, brief, counted, flag, millis, number, percent, seconds},
    },
};

impl Tabular for Health {
    type Row = Indicator;

    fn rows(&self) -> &[Indicator] {
        &self.indicators
    }

    fn columns(&self) -> Vec<Column<Indicator>> {
        vec![
            data("status", |it: &Indicator| <&str>::from(it.status).to_lowercase().into()),
            data("check", |it: &Indicator| Cell::word(it.check)),
            data("server", |it: &Indicator| it.server.as_ref().into()),
            data("tool", |it: &Indicator| it.tool.as_ref().into()),
            data("value", |it: &Indicator| it.value.into()),
            data("threshold", |it: &Indicator| it.threshold.into()),
            data("count", |it: &Indicator| it.count.into()),
            data("out_of", |it: &Indicator| it.out_of.into()),
            data("ignored", |it: &Indicator| it.ignored.into()),
            data("last", |it: &Indicator| it.last.into()),
            data("message", |it: &Indicator| it.message.as_ref().into()),
            data("incident_id", |it: &Indicator| it.incident.as_ref().map(|it| &it.id).into()),
        ]
    }
}

pub fn subject(indicator: &Indicator) -> &str {
    indicator.server.as_deref().unwrap_or("logs")
}

/// The server, the cause and how long, for an incident that stands.
fn incident_finding(incident: &Incident, options: &RenderOptions) -> String {
    let (server, title, lasted) =
        (brief(&incident.server, 60), incidents::title(incident), incidents::lasted(incident));
    let words = match (incident.kind, lasted) {
        (Kind::FailedStart | Kind::Crash, Some(lasted)) => format!("{server} {title} {lasted} ago"),
        (Kind::FailedStart | Kind::Crash, None) => format!("{server} {title}"),
        (_, lasted) => {
            let lasted = lasted.filter(|_| incident.is_open).map(|span| format!(" for {span}"));
            let rate = (incident.kind == Kind::Failing)
                .then(|| format!(" ({})", share(incident.count, incident.out_of)));
            format!("{server}: {title}{}{}", lasted.unwrap_or_default(), rate.unwrap_or_default())
        }
    };
    incidents::with_cause(words, incident, options)
}

/// `6 of 12 calls, 50%`.
fn share(count: u64, out_of: u64) -> String {
    format!(
        "{} of {}, {}",
        number(count),
        counted(out_of, "call"),
        percent(count as f64 / out_of.max(1) as f64)
    )
}

/// What is wrong, with the server's name.
pub fn finding(indicator: &Indicator, window: Window, options: &RenderOptions) -> String {
    let within = || window_words(window, options);
    match (&indicator.incident, indicator.check, &indicator.server) {
        (Some(incident), ..) if indicator.recovery().is_none() => {
            incident_finding(incident, options)
        }
        (_, Check::NoCalls, _) if indicator.last.is_some() => {
            format!("no calls {}; the last was at {}", within(), options.second(indicator.last))
        }
        (_, Check::NoCalls, _) => format!("no calls {}", within()),
        (_, _, Some(server)) => {
            format!("{}: {}", brief(server, 60), evidence(indicator, window, options))
        }
        (_, _, None) => evidence(indicator, window, options),
    }
}

fn incident_evidence(
    incident: &Incident,
    stands: bool,
    until: Time,
    options: &RenderOptions,
) -> String {
    let at = |time| options.moment(time, Some(until));
    let (title, Incident { count, out_of, start, .. }) = (incidents::title(incident), incident);
    let message = incident
        .message
        .as_deref()
        .map(|message| format!(": {}", clipped(message, options)))
        .unwrap_or_default();
    let since = start.map(|_| format!(" since {}", at(*start))).unwrap_or_default();
    match incident.kind {
        _ if !stands => {
            let period = start
                .map(|_| format!(" from {} to {}", at(*start), at(incident.end)))
                .unwrap_or_default();
            let rate = if incident.kind == Kind::Failing {
                format!(" ({})", share(*count, *out_of))
            } else {
                String::new()
            };
            let ending = incident
                .ending
                .as_ref()
                .map(|ending| format!("; {}", clipped(&ending.to_string(), options)));
            format!("recovered: {title}{period}{rate}{}", ending.unwrap_or_default())
        }
        Kind::Failing => format!(
            "{title}{since} ({}), last at {}{message}",
            share(*count, *out_of),
            at(incident.last)
        ),
        Kind::FailedStart | Kind::Crash if *count > 1 => {
            format!("{title} {}{since}{message}", counted(*count, "time"))
        }
        Kind::FailedStart | Kind::Crash => {
            format!("{title}{}{message}", since.replace("since", "at"))
        }
        Kind::Gridlock => format!("{title}{since}{message}"),
        _ => incidents::with_cause(title + &since, incident, options),
    }
}

/// What was measured.
pub fn evidence(indicator: &Indicator, window: Window, options: &RenderOptions) -> String {
    if let Some(incident) = &indicator.incident {
        return incident_evidence(incident, indicator.recovery().is_none(), window.until, options);
    }
    let Indicator { count, out_of, last, .. } = *indicator;
    let (value, threshold) = (indicator.value.unwrap_or(0.0), indicator.threshold.unwrap_or(0.0));
    let tool = brief(indicator.tool.as_deref().unwrap_or_default(), 60);
    let (at, message) = (
        options.moment(last, Some(window.until)),
        clipped(indicator.message.as_deref().unwrap_or_default(), options),
    );
    let latest = match (at.is_empty(), message.is_empty()) {
        (true, true) => String::new(),
        (true, false) => format!(": {message}"),
        (false, _) => format!(
            ", {}at {at}{}{message}",
            if count > 1 { "last " } else { "" },
            if message.is_empty() { "" } else { ": " }
        ),
    };
    match indicator.check {
        Check::FailureRate if indicator.value.is_none() => {
            format!("{tool} failed {}{latest}", counted(count, "time"))
        }
        Check::FailureRate if count == 0 => {
            format!("{tool} had {} of ignored kinds", counted(indicator.ignored, "failure"))
        }
        Check::FailureRate => format!("{tool} failed in {}{latest}", share(count, out_of)),
        Check::Capacity => {
            format!("out of connections: the pool was exhausted for {}", counted(count, "call"))
        }
        Check::Waiting => format!(
            "{tool} told agents to wait in {} of {}",
            number(count),
            counted(out_of, "call")
        ),
        Check::Disconnects => format!("disconnected {}{latest}", counted(count, "time")),
        Check::Latency => format!(
            "{tool} has a p95 of {} over {}, limit {}",
            millis(value),
            counted(out_of, "call"),
            millis(threshold)
        ),
        Check::Stopped => format!("stopped cleanly at {at}"),
        Check::Future => format!(
            "{} stamped ahead of this machine's clock, up to {at}, in {message}",
            counted(count, "call")
        ),
        Check::NoCalls if last.is_some() => {
            format!("no call in the window; the last was at {}", options.second(last))
        }
        Check::NoCalls => "no call in the window, or before it".into(),
        Check::NoRate if indicator.tool.is_some() => format!(
            "{tool} failed {}, and its log cannot show a rate{latest}",
            counted(count, "time")
        ),
        Check::NoRate => {
            format!("{}, but the logs cannot show a failure rate for them", counted(count, "call"))
        }
        Check::Unreadable if count > 1 => {
            format!("{message} (and {} not read whole)", counted(count - 1, "more file"))
        }
        _ => message,
    }
}

/// The few facts of a standing incident that say the most.
pub fn key_facts(indicator: &Indicator, window: Window, options: &RenderOptions) -> Vec<String> {
    const MOST: usize = 5;
    let incident = indicator.incident.iter().filter(|_| indicator.status != Status::Ok);
    let facts: Vec<_> = incident.flat_map(|it| &it.facts).filter(|fact| fact.is_key).collect();
    let line = |fact: &&Fact| {
        format!(
            "{}  {}",
            options.moment(fact.time, Some(window.until)),
            clipped(&fact.text.to_string(), options)
        )
    };
    facts.iter().take(MOST).map(line).collect()
}

pub fn window_words(window: Window, options: &RenderOptions) -> String {
    match (window.since, &options.same_period) {
        (None, _) => "in all the logs".into(),
        (Some(since), Some(typed)) if !typed.contains("--until") => {
            format!("in the last {}", seconds(window.until.since(since).as_secs_f64()))
        }
        (since, _) => format!("from {}", options.span(since, Some(window.until))),
    }
}

/// The verdict's reason, in one line.
pub fn headline(health: &Health, options: &RenderOptions) -> String {
    let mut parts = match health.breaches().next() {
        Some(worst) => {
            // That there are no calls goes without saying of a server that is down.
            let more = health.breaches().skip(1).filter(|it| it.check != Check::NoCalls).count();
            let more = if more > 0 { format!(" (+{more} more)") } else { String::new() };
            vec![brief(&finding(worst, health.window, options), 300) + &more]
        }
        None => {
            let (calls, failures) =
                (counted(health.calls, "call"), counted(health.failures, "counted failure"));
            let recovered = health.indicators.iter().filter_map(Indicator::recovery).count() as u64;
            let recovered = (recovered > 0)
                .then(|| format!("recovered from {}", counted(recovered, "incident")));
            [format!("{calls}, {failures} {}", window_words(health.window, options))]
                .into_iter()
                .chain(recovered)
                .collect()
        }
    };
    let stops = health.indicators.iter().filter(|it| it.check == Check::Stopped).take(1);
    parts.extend(
        stops.map(|it| {
            format!("{} {}", brief(subject(it), 60), evidence(it, health.window, options))
        }),
    );
    parts.extend(unlogged_words(health.unlogged));
    parts.join("; ")
}

pub fn next_command(indicator: &Indicator, options: &RenderOptions) -> Option<String> {
    let (tool, server) = (
        flag("tool", indicator.tool.as_deref().unwrap_or_default()),
        flag("server", indicator.server.as_deref().unwrap_or(UNKNOWN)),
    );
    let any_time = RenderOptions { same_period: None, ..options.clone() };
    let command = match (&indicator.incident, indicator.check) {
        (Some(incident), _) => RenderOptions { same_period: options.same_end.clone(), ..any_time }
            .next(&format!("incidents {}", incident.id)),
        (_, Check::FailureRate | Check::NoRate) if indicator.tool.is_some() => {
            options.next(&format!("failures {tool}"))
        }
        (_, Check::Disconnects) => any_time.next(&format!("servers {server}")),
        (_, Check::Capacity) => options.next("failures --kind pool-exhausted"),
        (_, Check::Latency) => options.next(&format!("activity --slowest {tool}")),
        (_, Check::NoRate) => options.next("summary"),
        _ => any_time.next("sources"),
    };
    (!options.detached).then_some(command)
}

/// Whether an indicator says more than that nothing failed, and more than some incident says.
fn is_notable(indicator: &Indicator, health: &Health) -> bool {
    let is_said = |check| {
        health.indicators.iter().any(|it| {
            it.incident.is_some()
                && it.check == check
                && it.server == indicator.server
                && it.tool.as_ref().is_none_or(|_| it.tool == indicator.tool)
        })
    };
    match indicator.check {
        _ if indicator.status != Status::Ok || indicator.incident.is_some() => true,
        Check::FailureRate => {
            !is_said(Check::FailureRate)
                && (indicator.count > 0
                    || indicator.ignored > 0 && indicator.tool.as_deref() != Some(TASK_REQUEST))
        }
        Check::Waiting => !is_said(Check::Waiting) && !is_said(Check::Gridlock),
        Check::Disconnects => !is_said(Check::Crash),
        _ => true,
    }
}

pub fn draw(health: &Health, options: &RenderOptions, document: &mut Document) {
    const MOST_OK: usize = 10;
    let rate = health
        .failure_rate
        .map_or("U".into(), |rate| format!("{}%", (rate * 1000.0).round() / 10.0));
    let figures = format!(
        "calls={} failures={} failure_rate={rate};{};{}",
        health.calls, health.failures, health.warning, health.critical
    );
    let verdict = format!("MCPLOG {} - {}", <&str>::from(health.status), headline(health, options));
    document.nagios(tone(health.status).of(verdict), figures);

    let shown = health
        .indicators
        .iter()
        .filter(|it| is_notable(it, health))
        .take(health.breaches().count() + MOST_OK);
    let rows = shown.flat_map(|indicator| {
        let (status, evidence) = (indicator.status, evidence(indicator, health.window, options));
        let facts = key_facts(indicator, health.window, options)
            .into_iter()
            .map(|fact| [plain(""), plain(""), plain(fact)]);
        [[tone(status).of(<&str>::from(status)), plain(subject(indicator)), plain(evidence)]]
            .into_iter()
            .chain(facts)
    });
    document.aligned(0, [Fit::Fixed, Fit::Wraps, Fit::Wraps], rows);
    if let Some(report) = health.indicators.iter().find_map(|indicator| indicator.report.as_ref()) {
        let (time, counts) = (options.second(Some(report.time)), correlate::task_counts(report));
        document.text(
            0,
            Tone::Plain,
            format!("Latest report, {time}, {}: {counts}", report.location),
        );
        correlate::report_issues(report, 3, 2, options, document);
    }
    let next = health.breaches().next().and_then(|worst| next_command(worst, options));
    next.into_iter().for_each(|command| document.command(Tone::Faint.of(command)));
}
