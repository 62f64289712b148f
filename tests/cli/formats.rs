use std::collections::BTreeSet;

use crate::support::{Scratch, listed};

#[track_caller]
fn holds(logs: &str, calls: &[&str]) {
    assert_eq!(
        Scratch::new()
            .rows(&format!("activity {logs}"), "server tool outcome kind duration_ms attempts"),
        calls
    );
}

#[test]
fn every_format_has_a_fixture_and_every_log_a_format() {
    let sources = Scratch::new().json("sources @");
    let found: BTreeSet<_> =
        listed(&sources["rows"], "format").into_iter().filter(|name| !name.is_empty()).collect();
    assert_eq!(
        found,
        mcplog::formats::FORMATS.iter().map(|format| format.name.to_owned()).collect()
    );
    let unknown = listed(&sources["rows"], "passed_over path")
        .into_iter()
        .filter(|row| row.starts_with("no known") && !row.contains("stored"));
    assert_eq!(unknown.collect::<Vec<_>>(), [""; 0]);
    assert_eq!(sources["read"]["damaged"], 0);
}

#[test]
fn logs_mixed_in_one_folder_add_up() {
    let (scratch, logs) = (
        Scratch::new(),
        ["@marcus", "@backlog", "@structlog", "@dbwizard", "@agent-inspect", "@codex"],
    );
    let apart = logs
        .iter()
        .map(|log| scratch.totals(log))
        .fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    assert_eq!(scratch.totals(&logs.join(" ")), apart);
}

#[test]
fn backlog() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.rows("activity @backlog", "action resource agent outcome error"),
        [
            "created TASK-0007 ok",
            "completed TASK-0070 failed Task TASK-0070 not found",
            "edited TASK-0007 triage-bot ok",
            "edited TASK-0007 triage-bot failed old_str is not in the file",
            "completed TASK-0007 owner ok",
            "created ADR 0002 owner ok",
        ]
    );
    assert_eq!(
        scratch.rows("summary --by day @backlog", "day calls failure_rate"),
        ["2026-02-10 4 0.5", "2026-02-11 2"]
    );
    assert_eq!(scratch.totals("--task TASK-0007 @backlog"), (4, 1));
    scratch
        .run("activity --diff @backlog")
        .says("-Show a map. +Show the nearest docks.")
        .says("2026-02-11 Wednesday");
}

#[test]
fn a_chain_of_attempts_is_one_call_in_json_and_in_text() {
    for log in ["@structlog/json", "@structlog/text"] {
        holds(
            log,
            &[
                "generator/memo ok 125.0",
                "load_memo ok PromptTimeoutError 250.0 2",
                "load_brief failed PromptConnectionError 250.0 2",
                "generator/poster failed FileNotFoundError 250.0",
                "generator/flyer failed PromptNotFoundError",
                "load_memo unanswered PromptTimeoutError 1",
            ],
        );
        Scratch::new().run(log).says("2 retries: 1 call recovered, 1 ran out of attempts");
        Scratch::new()
            .run(&format!("failures --full {log}"))
            .says("See that the server's port is open");
    }
}

#[test]
fn a_db_wizard_log_and_its_trail_are_not_added_together() {
    holds(
        "--log-tz Europe/Berlin @dbwizard",
        &[
            "dbwizard dock_get ok 7.0",
            "dbwizard dock_get ok not-found 4.0",
            "dbwizard dock_get ok 7.0",
            "dbwizard trip_insert failed database-error 55.0",
            "dbwizard dock_get failed pool-exhausted 3000.0",
            "dbwizard trip_insert ok 31.0",
            "bikes trip_delete failed forbidden 0.0",
        ],
    );
    assert_eq!(Scratch::new().totals("@dbwizard"), (7, 3), "even when the log's zone is not known");
    assert_eq!(
        Scratch::new().rows("activity --slowest --limit 2 @dbwizard", "duration_ms"),
        ["3000.0", "55.0"]
    );
}

#[test]
fn tool_steps_are_calls_in_every_trace_schema() {
    holds(
        "--since 2026-05-04T09:00 @agent-inspect",
        &[
            "count_bikes ok 40.0",
            "book_van failed exception 2000.0",
            "fleet count_bikes unanswered",
            "lock_dock failed exception 40.0",
            "lock_dock ok 30.0",
            "notify ok 50.0",
        ],
    );
}

#[test]
fn desktops_two_files_count_once() {
    let calls = [
        "docks find_dock ok 100.0",
        "docks find_dock ok 3000.0",
        "docks reserve failed tool-error 60.0",
        "docks reserve failed timeout 60000.0",
        "docks reserve unanswered",
        "docks unknown 300.0",
        "docks failed protocol-error 100.0",
    ];
    holds("@claude-desktop", &calls);
    holds("@claude-desktop/mcp.log", &calls);
    Scratch::new()
        .run("@claude-desktop")
        .says("hide tool names and tool errors")
        .says("--record SERVER");
}

#[test]
fn claude_codes_logs_and_forked_transcripts_count_once() {
    holds(
        "@claude-code",
        &[
            "fleet-db query ok 1500.0",
            "fleet-db query failed tool-error 200.0",
            "fleet-db migrate ok 100.0 2",
            "fleet-db migrate failed protocol-error 2001.0",
            "wiki search failed tool-error",
            "wiki search ok",
            "wiki page__history cancelled",
        ],
    );
}

#[test]
fn codex_forks_count_once_and_a_declined_call_never_ran() {
    holds(
        "@codex",
        &[
            "route-planner plan ok 250.0",
            "route-planner plan failed tool-error 250.0",
            "route-planner elevation unknown",
            "route-planner plan failed timeout",
            "route-planner plan unanswered",
        ],
    );
}

#[test]
fn json_rpc_is_paired_in_every_revision() {
    holds(
        "@jsonrpc/legacy.jsonl",
        &[
            "ferry book failed tool-error",
            "ferry timetable ok",
            "ferry book failed protocol-error",
            "ferry timetable ok",
            "ferry book failed timeout",
            "ferry book cancelled",
            "ferry export failed tool-error",
            "ferry timetable unanswered",
            "ferry timetable ok",
        ],
    );
    holds(
        "@jsonrpc/stateless.jsonl",
        &[
            "lockers open ok",
            "lockers rent ok",
            "lockers audit failed tool-error",
            "lockers open unknown",
        ],
    );
    holds("@mcpsnoop", &["weather wind failed tool-error 250.0", "weather wind ok 50.0"]);
    holds("@vscode", &["parts stock failed tool-error 80.0"]);
}

#[test]
fn stacked_python_middleware_counts_once() {
    holds(
        "@python/middleware",
        &[
            "pumps inflate ok 3.9",
            "pumps inflate failed exception 2.8",
            "pumps calibrate failed timeout",
        ],
    );
    assert_eq!(
        Scratch::new().rows("summary @python/default", "tool failures failure_rate"),
        ["inflate 1", "measure_the_tread_of_every_tyre_in_the_depot 1"]
    );
}
