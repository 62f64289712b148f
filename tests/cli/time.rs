use crate::support::{Scratch, lines::*};

/// A call every half hour for three days.
fn days_from(start: &str) -> Scratch {
    let start: chrono::DateTime<chrono::Utc> = start.parse().unwrap();
    let time = |step: i64| (start + chrono::TimeDelta::minutes(30 * step)).to_rfc3339();
    Scratch::with("a.jsonl", (0..144).map(|step| success(&time(step), "ping")).collect::<String>())
}

#[test]
fn days_have_23_and_25_hours() {
    let by_day =
        |start| days_from(start).rows("summary --by day --tz Europe/Berlin a.jsonl", "day calls");
    assert_eq!(by_day("2026-03-27T23:00:00Z")[..2], ["2026-03-28 48", "2026-03-29 46"]);
    assert_eq!(by_day("2026-10-23T22:00:00Z")[..2], ["2026-10-24 48", "2026-10-25 50"]);
    days_from("2026-10-23T22:00:00Z")
        .run("--by hour --tz Europe/Berlin a.jsonl")
        .says("2026-10-25 02:00+02:00 2")
        .says("2026-10-25 02:00+01:00 2");
}

#[test]
fn since_is_inclusive_and_until_is_not() {
    let scratch = Scratch::with("a.jsonl", calls(0, "ping", 10, 0));
    assert_eq!(
        scratch.totals("--since '2026-03-09 10:00:02' --until 2026-03-09T10:00:05Z a.jsonl"),
        (3, 0)
    );
    assert_eq!(scratch.totals("--tz Asia/Kolkata --since '2026-03-09 15:30:08' a.jsonl"), (2, 0));
}

#[test]
fn zoneless_stamps_are_read_in_the_logs_zone() {
    let times = Scratch::new().rows("activity --log-tz America/New_York @vscode", "time");
    assert_eq!(times, ["2026-07-20T15:01:10.080Z"]);
}

#[test]
fn mistakes_are_named() {
    let scratch = Scratch::new();
    scratch.run("--tz Europe/Berlim @marcus").exits(2).says("unknown time zone 'Europe/Berlim'");
    scratch.run("--since 01/02/2026 @marcus").exits(2).says("is not a time; try");
    scratch.run("--since today --until yesterday @marcus").exits(2).says("must be before");
}

#[test]
fn calls_with_no_time_that_a_filter_drops_are_mentioned() {
    Scratch::new()
        .run("--since 1h @jsonrpc/stateless.jsonl")
        .says("4 calls have no time and were left out");
}
