//! Lays out the chart of calls over time, in percent of its width and height.

use serde_json::{Value, json};

use crate::{
    analysis::timeline::Chart,
    output::words::{RenderOptions, counted, number, seconds},
};

pub fn bars(chart: &Chart, options: &RenderOptions) -> Value {
    let Some(highest) = chart.buckets.iter().map(|bucket| bucket.load.calls).max() else {
        return Value::Null;
    };
    // The top of the scale is an even, round number, so that the line halfway has one too.
    let magnitude = 10u64.pow(highest.max(1).ilog10());
    let top = [2, 4, 6, 8, 10]
        .map(|step| step * magnitude)
        .into_iter()
        .find(|&top| top >= highest)
        .unwrap_or(highest);
    let round = |percent: f64| (percent * 100.0).round() / 100.0;
    let (count, height) =
        (chart.buckets.len(), |calls: u64| round(100.0 * calls as f64 / top as f64));
    let slot = 100.0 / count.max(12) as f64;
    let label = |start| {
        if chart.step_seconds >= 86_400 {
            options.date(Some(start))
        } else {
            options.minute(Some(start))
        }
    };
    let bars = chart.buckets.iter().enumerate().filter(|(_, bucket)| bucket.load.calls > 0).map(|(at, bucket)| {
        let load = bucket.load;
        let failed = load.failures - load.harmless;
        let harmless = if load.harmless > 0 { format!(", {} harmless", number(load.harmless)) } else { String::new() };
        // One failure among thousands must still be seen.
        let least = if failed > 0 { 1.0 } else { 0.0 };
        json!({
            "x": round((at as f64 + 0.1) * slot),
            "layers": [["ok", height(load.calls)], ["harmless", height(load.failures)], ["failed", height(failed).max(least)]],
            "title": format!("{}: {}, {} failed{harmless}", label(bucket.start), counted(load.calls, "call"), number(failed)),
        })
    });
    let ticks = [0, count / 2, count - 1].map(|at| label(chart.buckets[at].start));
    json!({
        "bars": bars.collect::<Vec<_>>(),
        "width": round(slot * 0.8),
        "scale": [number(top), number(top / 2), "0"],
        "ticks": if count < 12 { &ticks[..1] } else { &ticks[..] },
        "step": seconds(chart.step_seconds as f64),
        "has_harmless": chart.buckets.iter().any(|bucket| bucket.load.harmless > 0),
    })
}
