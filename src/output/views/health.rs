//! `health`: a first line for Nagios, then the evidence.

use super::{clipped, correlate, plain};
use crate::{
    analysis::health::{Check, Health, Indicator, Status, Window},
    model::{TASK_REQUEST, UNKNOWN},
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
        ]
    }
}

fn tone(status: Status) -> Tone {
    match status {
        Status::Ok => Tone::Good,
        Status::Warning | Status::Unknown => Tone::Warning,
        Status::Critical => Tone::Bad,
    }
}

pub fn subject(indicator: &Indicator) -> &str {
    indicator
        .tool
        .as_deref()
        .filter(|tool| *tool != UNKNOWN)
        .or(indicator.server.as_deref())
        .unwrap_or("logs")
}

/// What is wrong, in a few words.
pub fn finding(indicator: &Indicator) -> String {
    let Indicator { count, out_of, .. } = *indicator;
    let (subject, value) = (brief(subject(indicator), 60), indicator.value.unwrap_or(0.0));
    match indicator.check {
        Check::FailureRate => format!(
            "{subject} fails {} ({} of {})",
            percent(value / 100.0),
            number(count),
            number(out_of)
        ),
        Check::Gridlock => "gridlock, and no task handed out since".into(),
        Check::FailedStart => format!("{subject} failed to start"),
        Check::Capacity => {
            format!("{subject} is out of connections ({} refused)", counted(count, "call"))
        }
        Check::Waiting => format!("agents have asked for {} and got no task", seconds(value)),
        Check::Disconnects => format!("{subject} disconnected {}", counted(count, "time")),
        Check::Unanswered => format!("{subject} left {} unanswered", counted(count, "call")),
        Check::Latency => format!("{subject} is slow (p95 {})", millis(value)),
        Check::NoCalls => "no calls".into(),
        Check::NoRate if indicator.tool.is_some() => {
            format!("{subject} failed {}, and its log cannot show a rate", counted(count, "time"))
        }
        Check::NoRate => {
            format!("{}, but their logs cannot show a failure rate", counted(count, "call"))
        }
        Check::Unreadable => brief(
            indicator.message.as_deref().and_then(|why| why.lines().next()).unwrap_or_default(),
            200,
        ),
    }
}

/// What was measured.
pub fn evidence(indicator: &Indicator, window: Window, options: &RenderOptions) -> String {
    let Indicator { count, out_of, ignored, last, .. } = *indicator;
    let (value, threshold) = (indicator.value.unwrap_or(0.0), indicator.threshold.unwrap_or(0.0));
    let measured = match indicator.check {
        Check::FailureRate => {
            let counted = if indicator.value.is_some() {
                format!("{} of {} failed", number(count), number(out_of))
            } else {
                format!("{} failed", number(count))
            };
            if ignored > 0 {
                format!("{counted} ({} not counted)", number(ignored))
            } else {
                counted
            }
        }
        Check::Gridlock => "gridlock".into(),
        Check::FailedStart => "its latest start failed".into(),
        Check::Capacity => {
            format!("capacity: the connection pool was exhausted for {}", counted(count, "call"))
        }
        Check::Waiting if indicator.status == Status::Ok => format!(
            "{} of {} told to wait, longest wait {}",
            number(count),
            number(out_of),
            seconds(value)
        ),
        Check::Waiting => format!(
            "{} of {} told to wait, no task handed out for {}",
            number(count),
            number(out_of),
            seconds(value)
        ),
        Check::Disconnects => counted(count, "disconnect"),
        Check::Unanswered => {
            format!("{} unanswered after {}", counted(count, "call"), seconds(threshold))
        }
        Check::Latency => format!(
            "p95 {} over {}, limit {}",
            millis(value),
            counted(out_of, "call"),
            millis(threshold)
        ),
        Check::NoCalls if last.is_some() => {
            return format!("no call in the window; the last was at {}", options.second(last));
        }
        Check::NoCalls => "no call in the window, or before it".into(),
        Check::NoRate => finding(indicator),
        Check::Unreadable => {
            return clipped(indicator.message.as_deref().unwrap_or_default(), options);
        }
    };
    if indicator.status == Status::Ok {
        let is_unjudged = indicator.check == Check::FailureRate && count > 0 && value >= threshold;
        return measured + if is_unjudged { ", too few calls to judge" } else { "" };
    }
    let same_day = options.date(last) == options.date(Some(window.until));
    let when = last.map(|_| {
        format!(
            ", {}at {}",
            if count > 1 { "last " } else { "" },
            if same_day { options.clock(last) } else { options.second(last) }
        )
    });
    let message = indicator
        .message
        .as_deref()
        .filter(|_| indicator.check != Check::Capacity)
        .map(|message| format!(": {}", clipped(message, options)));
    measured + &when.unwrap_or_default() + &message.unwrap_or_default()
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
    let window = window_words(health.window, options);
    let Some(worst) = health.breaches().next() else {
        return format!(
            "{}, {} {window}",
            counted(health.calls, "call"),
            counted(health.failures, "counted failure")
        );
    };
    let more = match health.breaches().count() - 1 {
        0 => String::new(),
        more => format!(" (+{more} more)"),
    };
    match (worst.check, worst.last) {
        (Check::NoCalls, last @ Some(_)) => {
            format!("no calls {window}; the last was at {}", options.second(last))
        }
        (Check::FailureRate | Check::Disconnects | Check::NoCalls, _) => {
            format!("{} {window}{more}", finding(worst))
        }
        _ => finding(worst) + &more,
    }
}

pub fn next_command(health: &Health, options: &RenderOptions) -> Option<String> {
    let worst = health.breaches().next().filter(|_| !options.detached)?;
    let (tool, server) = (
        flag("tool", worst.tool.as_deref().unwrap_or_default()),
        flag("server", worst.server.as_deref().unwrap_or(UNKNOWN)),
    );
    let any_time = RenderOptions { same_period: None, ..options.clone() };
    Some(match worst.check {
        Check::FailureRate | Check::NoRate if worst.tool.is_some() => {
            options.next(&format!("failures {tool}"))
        }
        Check::Gridlock | Check::Waiting => options.next("correlate --tool request_next_task"),
        Check::FailedStart | Check::Disconnects => any_time.next(&format!("servers {server}")),
        Check::Capacity => options.next("failures --kind pool-exhausted"),
        Check::Unanswered => options.next(&format!("activity {tool}")),
        Check::Latency => options.next(&format!("activity --slowest {tool}")),
        Check::FailureRate | Check::NoRate => options.next("summary"),
        Check::NoCalls | Check::Unreadable => any_time.next("sources"),
    })
}

/// Whether an indicator says more than that nothing failed.
pub fn is_notable(indicator: &Indicator) -> bool {
    let is_waiting = indicator.tool.as_deref() == Some(TASK_REQUEST);
    indicator.status != Status::Ok
        || indicator.check != Check::FailureRate
        || indicator.count > 0
        || indicator.ignored > 0 && !is_waiting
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
    document.command(tone(health.status).of(format!(
        "MCPLOG {} - {} | {figures}",
        <&str>::from(health.status),
        without_bars(&headline(health, options))
    )));

    let shown = health
        .indicators
        .iter()
        .filter(|indicator| is_notable(indicator))
        .take(health.breaches().count() + MOST_OK);
    let rows = shown.map(|indicator| {
        let (subject, evidence) = (
            without_bars(subject(indicator)),
            without_bars(&evidence(indicator, health.window, options)),
        );
        [tone(indicator.status).of(<&str>::from(indicator.status)), plain(subject), plain(evidence)]
    });
    document.aligned(0, [Fit::Fixed, Fit::Wraps, Fit::Wraps], rows);
    if let Some(report) = health.indicators.iter().find_map(|indicator| indicator.report.as_ref()) {
        let counts = correlate::task_counts(report);
        document.text(
            0,
            Tone::Plain,
            format!(
                "Latest report, {}, {}: {counts}",
                options.second(Some(report.time)),
                report.location
            ),
        );
        correlate::report_body(report, 3, 2, options, document);
    }
    next_command(health, options)
        .into_iter()
        .for_each(|command| document.command(Tone::Faint.of(command)));
}

/// Nagios takes whatever follows a bar, on any line, for performance data.
fn without_bars(text: &str) -> String {
    text.replace('|', "¦")
}
