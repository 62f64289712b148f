//! Prometheus's text format, version 0.0.4.
//!
//! Every figure is a gauge: it is over whatever logs there are, and falls when they are rotated away.

use std::{collections::BTreeMap, fmt::Write};

use super::{Redacted, printable, words::brief};
use crate::{
    analysis::{answer::Answer, metrics::Metrics},
    model::Time,
};

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

struct Family {
    name: &'static str,
    help: &'static str,
    /// Masking can make two label sets alike, and a series may stand only once.
    combine: fn(f64, f64) -> f64,
    series: BTreeMap<String, f64>,
}

impl Family {
    fn add(&mut self, labels: &[(&str, &str)], value: Option<f64>) {
        let escape = |value: &str| {
            printable(&brief(value, 200), &[]).replace('\\', r"\\").replace('"', "\\\"")
        };
        let pairs: Vec<_> =
            labels.iter().map(|(name, value)| format!("{name}=\"{}\"", escape(value))).collect();
        let labels =
            if pairs.is_empty() { String::new() } else { format!("{{{}}}", pairs.join(",")) };
        if let Some(value) = value {
            self.series
                .entry(labels)
                .and_modify(|known| *known = (self.combine)(*known, value))
                .or_insert(value);
        }
    }
}

pub fn render(answer: &Redacted<Answer<Metrics>>, now: Time) -> String {
    let sum = |name, help| Family { name, help, combine: |a, b| a + b, series: BTreeMap::new() };
    let max = |name, help| Family { combine: f64::max, ..sum(name, help) };
    let mut calls = sum("mcplog_calls", "Tool calls in the logs read, by outcome and kind.");
    let mut rate = max(
        "mcplog_failure_ratio",
        "Failures over successes and failures. Absent where the log cannot show both.",
    );
    let mut latency =
        max("mcplog_call_duration_seconds", "Percentiles of the duration of tool calls.");
    let mut last_call =
        max("mcplog_last_call_timestamp_seconds", "When the latest call of a tool was logged.");
    let mut faults = sum("mcplog_faults", "Server faults in the logs read, by kind.");
    let mut damaged = sum("mcplog_damaged_lines", "Log lines that could not be read.");
    let mut problems = sum("mcplog_incomplete_files", "Log files that could not be read whole.");
    let mut last_run =
        max("mcplog_last_run_timestamp_seconds", "When these figures were worked out.");

    for tool in &answer.result.tools {
        let names = [("server", tool.server.as_str()), ("tool", tool.tool.as_str())];
        let figures = &tool.figures;
        for ending in &tool.endings {
            calls.add(
                &[names[0], names[1], ("outcome", ending.outcome.into()), ("kind", &ending.kind)],
                Some(ending.calls as f64),
            );
        }
        for (percentile, millis) in [
            ("50", figures.p50_ms),
            ("95", figures.p95_ms),
            ("99", figures.p99_ms),
            ("100", figures.max_ms),
        ] {
            latency.add(
                &[names[0], names[1], ("percentile", percentile)],
                millis.map(|millis| (millis * 1e6).round() / 1e9),
            );
        }
        rate.add(&names, figures.failure_rate);
        last_call.add(&names, figures.last_call.map(|time| time.seconds() as f64));
    }
    for count in &answer.result.faults {
        faults.add(&[("server", &count.server), ("kind", &count.kind)], Some(count.faults as f64));
    }
    damaged.add(&[], Some(answer.read.total.damaged as f64));
    problems.add(&[], Some(answer.read.problems.len() as f64));
    last_run.add(&[], Some(now.seconds() as f64));

    let mut text = String::new();
    for Family { name, help, series, .. } in
        [calls, rate, latency, last_call, faults, damaged, problems, last_run]
    {
        if !series.is_empty() {
            writeln!(text, "# HELP {name} {help}\n# TYPE {name} gauge").ok();
        }
        text.extend(series.iter().map(|(labels, value)| format!("{name}{labels} {value}\n")));
    }
    text
}
