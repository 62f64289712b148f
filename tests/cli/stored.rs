//! What users have stored must open whole in every later release. These fixtures never change.

use crate::support::{Scratch, fixture_text, http::Service, lines::calls, listed};

#[test]
fn a_version_1_recording() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.rows(
            "activity --values @stored/recording-1.jsonl",
            "server tool outcome kind error duration_ms arguments.port"
        ),
        [
            "tides high_tide ok 12.5 Porto",
            "tides high_tide failed tool-error No table for this port 3.25 Vigo",
            "tides low_tide failed disconnect the server ended by itself (exit status: 137) 1000.0 Porto"
        ]
    );
    assert_eq!(
        listed(&scratch.json("correlate @stored/recording-1.jsonl")["rows"][0]["linked"], "text"),
        ["KeyError: 'Vigo'"]
    );
    assert_eq!(
        listed(
            &scratch.json("servers @stored/recording-1.jsonl")["rows"][0]["faults"],
            "kind stderr"
        ),
        ["disconnect Killed"]
    );
    assert_eq!(scratch.rows("sources @stored/recording-1.jsonl", "lines used"), ["7 7"]);
}

#[test]
fn a_newer_recording_is_not_passed_over_in_silence() {
    let log = fixture_text("stored/recording-1.jsonl").replace(r#""mcplog":1"#, r#""mcplog":2"#);
    Scratch::with("a.jsonl", log).run("a.jsonl").says("a newer mcplog wrote some of it");
}

#[test]
fn a_version_1_bundle() {
    let scratch = Scratch::new();
    scratch.run("evidence --verify @stored/evidence-1").exits(0);
    assert_eq!(scratch.totals("@stored/evidence-1"), (34, 15));
    assert_eq!(scratch.json("correlate @stored/evidence-1")["paired"], 4);
    assert_eq!(
        scratch.rows("runs @stored/evidence-1", "id first_failure.name"),
        ["run_bad tool:book_van"]
    );
    let read = &scratch.json("sources @stored/evidence-1")["read"];
    assert_eq!(read["used"], read["lines"]);
}

#[test]
fn a_version_1_health_state_with_an_undelivered_alert() {
    let (scratch, service) = (
        Scratch::with("state.json", fixture_text("stored/health-state-1.json")),
        Service::answering(&[]),
    );
    scratch.write("a.jsonl", calls(0, "ping", 20, 0));
    scratch
        .run(&format!("health --since all --state state.json --webhook {} a.jsonl", service.url))
        .exits(0);
    assert_eq!(
        listed(&service.bodies(), "previous_status status"),
        ["warning critical", "critical ok"]
    );
}
