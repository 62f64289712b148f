use serde_json::json;

use crate::support::{Scratch, fixture, lines::*, listed};

#[test]
fn a_call_in_three_logs_counts_once() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.rows("summary @marcus", "tool calls failures told_to_wait max_ms"),
        [
            "request_next_task 7 5 4 71.5",
            "report_task_progress 12 2 0 53.5",
            "get_task_context 3 2 0 8.4",
            "delete_project 1 1 0 0.04",
            "get_usage_report 1 1 0 5.0",
            "log_artifact 1 1 0 6.6",
            "register_agent 3 0 0 4.5",
            "list_projects 1 0 0 1.3",
        ]
    );
    assert_eq!(scratch.totals("@marcus/logs"), (26, 10));
    assert_eq!(scratch.totals("@marcus/data"), (29, 12));
}

#[test]
fn with_no_path_the_logs_here_are_read_unless_the_environment_names_others() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("marcus"), "");
    scratch.run("").exits(0).says("29 calls, 12 failed (41.4%), of which 4 told to wait");
    crate::support::Ran::of(scratch.command("").env("MCPLOG_PATH", fixture("backlog")), "")
        .says("6 calls");
}

#[test]
fn the_decisions_log_alone_gives_failures_and_no_rate() {
    let totals = &Scratch::new().json("@marcus/logs/conversations/decisions_20260309_140000.jsonl")
        ["totals"];
    assert_eq!((&totals["failures"], &totals["failure_rate"]), (&json!(10), &json!(null)));
}

#[test]
fn a_failure_shows_its_reason_and_not_the_placeholder() {
    assert_eq!(
        Scratch::new().rows(
            "failures --tool request_next_task --since 2026-03-09T14:06 @marcus",
            "agent kind error location.line"
        ),
        [
            "api-1 You already have a task assigned. 12",
            "web-1 retry-later Waiting for 'Station schema' to complete (~52 min, 10% done) 14",
            "test-1 retry-later Waiting for 'Station schema' to complete (~52 min, 10% done) 16",
            "web-1 retry-later No tasks currently in progress - check back soon 35",
        ]
    );
}

#[test]
fn messages_that_differ_in_a_number_are_grouped() {
    let groups = Scratch::new()
        .rows("failures --group --tool get_task_context @marcus", "count first last example.error");
    assert_eq!(
        groups,
        ["2 2026-03-09T14:04:20.104211Z 2026-03-09T14:43:20.104211Z Task T9 not found"]
    );
}

#[test]
fn reports_are_paired_in_order_before_any_filter() {
    let (scratch, fields) = (Scratch::new(), "failure.agent report.location.line gap_ms");
    let paired = scratch.rows("correlate --tool request_next_task @marcus", fields);
    assert_eq!(
        paired,
        ["web-1 8 4.0", "api-1", "web-1 58 31.0", "test-1 105 21.0", "web-1 174 2.0"]
    );
    assert_eq!(scratch.rows("correlate --agent test-1 @marcus", fields), ["test-1 105 21.0"]);
    assert_eq!(scratch.json("correlate --window 3ms @marcus")["unpaired_reports"], 3);
}

#[test]
fn a_report_is_parsed_alike_from_plain_and_rich_text() {
    let report = |log: &str| {
        let answer =
            Scratch::new().json(&format!("correlate --limit 1 @marcus/logs/conversations {log}"));
        ["tasks", "issues", "blocked_tasks", "recommendations"]
            .map(|part| answer["rows"][0]["report"][part].clone())
    };
    let plain = report("@marcus/logs/marcus_20260309_140000.log");
    assert_eq!(plain, report("@marcus-rich"));
    assert_eq!((&plain[0]["blocked"], &plain[0]["total"]), (&json!(3), &json!(5)));
    assert_eq!(
        listed(&plain[1], "severity title"),
        ["CRITICAL Circular Dependency", "CRITICAL All Tasks Blocked"]
    );
    assert_eq!(
        listed(&plain[2], "task blocked_by"),
        ["Night map Dock sensors", "Dock sensors Night map"]
    );
}

#[test]
fn the_zone_of_a_python_log_is_worked_out_and_named() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.rows("correlate @marcus-documented", "failure.tool gap_ms"),
        ["request_next_task 30.0", "create_project", "request_next_task 20.0"]
    );
    scratch
        .run("correlate @marcus-documented")
        .says("offset UTC+05:30")
        .says("Nearby, 300 ms earlier")
        .says("ValueError: name too long");
    assert_eq!(scratch.json("correlate --log-tz UTC @marcus-documented")["paired"], 0);
}

#[test]
fn an_agents_registration_and_last_task_stand_beside_its_failure() {
    let rows = Scratch::new()
        .rows("correlate --limit 1 @marcus", "registration.description last_assignment.task");
    assert_eq!(rows, ["Frontend Developer (svelte) T2"]);
}

#[test]
fn a_quoted_or_nested_look_alike_is_no_call() {
    let inner = failure(&at(1), "ping", "no");
    let nested: serde_json::Value = serde_json::from_str(&inner).unwrap();
    let chatter = json!({"message": inner, "metadata": nested, "event": "worker_communication", "logger": "worker", "level": "info", "timestamp": at(2)});
    assert_eq!(
        Scratch::with("a.jsonl", format!("{}{chatter}\n", success(&at(0), "ping")))
            .totals("a.jsonl"),
        (1, 0)
    );
}

#[test]
fn every_command_has_every_output_format() {
    let scratch = Scratch::new();
    for command in [
        "summary",
        "failures",
        "failures --group",
        "correlate",
        "health --since all --until 2026-03-09T15:00",
        "incidents --until 2026-03-09T15:00",
        "tasks",
        "sources",
        "activity",
        "servers",
        "runs",
        "compare --at 2026-03-09T14:20",
    ] {
        let run = |format: &str| {
            scratch.run(&format!("{command} --format {format} @marcus @agent-inspect"))
        };
        let answer = run("json").json();
        let rows = answer.get("rows").unwrap_or(&answer["indicators"]).as_array().unwrap();
        let lines: Vec<serde_json::Value> =
            run("jsonl").out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(&lines, rows, "{command}");
        assert_eq!(
            csv::Reader::from_reader(run("csv").out.as_bytes())
                .records()
                .map(Result::unwrap)
                .count(),
            rows.len(),
            "{command}"
        );
        assert!(run("markdown").out.contains("| --"), "{command}");
        assert!(run("table").out.lines().last().unwrap().starts_with("Read "), "{command}");
    }
}

#[test]
fn tables_fit_80_columns() {
    let scratch = Scratch::new();
    scratch.copy(&fixture(""), "");
    for command in [
        "summary",
        "failures",
        "failures --group",
        "correlate",
        "health --since all",
        "sources",
        "activity",
        "servers",
        "runs",
        "compare --at 2026-06-01",
    ] {
        let out = scratch.run(&format!("{command} .")).out;
        // A line for Nagios, a command and a path must stay whole.
        let may_wrap = |line: &&str| {
            !line.starts_with("MCPLOG")
                && !line.starts_with("Next:")
                && line.trim().contains(' ')
                && !line.contains('│')
        };
        let wide: Vec<_> =
            out.lines().filter(may_wrap).filter(|line| line.chars().count() > 80).collect();
        assert_eq!(wide, [""; 0], "{command}");
    }
}

#[test]
fn a_table_shows_the_newest_50_and_json_shows_all() {
    let scratch = Scratch::with(
        "a.jsonl",
        (0..60).map(|n| failure(&at(n), "ping", &format!("No seat {n}"))).collect::<String>(),
    );
    scratch
        .run("failures a.jsonl")
        .says("Showing the newest 50, real errors first; 10 more")
        .says("a.jsonl:60");
    assert_eq!(scratch.rows("failures a.jsonl", "tool").len(), 60);
}

#[test]
fn a_name_that_never_occurs_gets_a_hint() {
    Scratch::new()
        .run("failures --tool request_next_tsak @marcus")
        .exits(0)
        .says("Nearest: request_next_task");
}

#[test]
fn nothing_to_read_is_an_error_that_says_what_to_try() {
    let scratch = Scratch::with("other/notes.log", "hello\n");
    std::fs::create_dir(scratch.path("empty")).unwrap();
    scratch.run("summary absent").exits(1).says("cannot read absent");
    scratch.run("summary empty").exits(1).says("there are no files");
    scratch
        .run("summary other")
        .exits(1)
        .says("nothing there is in a known format")
        .says("--input-format");
    scratch.run("summary absent @marcus").exits(1).says("29 calls").says("absent");
    scratch.run("summary --by colour").exits(2);
}

#[test]
fn a_nameless_log_is_told_from_its_twin_by_more_than_its_first_lines() {
    let chatter = json!({"message": "x".repeat(500), "event": "worker_communication", "logger": "worker", "level": "info", "timestamp": at(0)});
    let (chatter, failures) = (format!("{chatter}\n").repeat(12), calls(0, "ping", 20, 20));
    let rate =
        |log: String| Scratch::with("log", log).json("log")["totals"]["failure_rate"].as_f64();
    assert_eq!(rate(chatter.clone() + &calls(0, "ping", 4, 1)), Some(0.25));
    assert_eq!(rate(failures + &chatter), None);
}
