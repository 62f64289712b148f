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
    let found: BTreeSet<_> = listed(&sources["rows"], "format")
        .into_iter()
        .filter(|name| !name.is_empty() && !name.starts_with("inferred"))
        .collect();
    assert_eq!(found, mcplog::formats::all().map(|format| format.name.to_owned()).collect());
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
        "docks reserve failed disconnect 102.0",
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
            "fleet_db query ok 1500.0",
            "fleet_db query failed tool-error 200.0",
            "fleet_db migrate ok 100.0 2",
            "fleet_db migrate failed disconnect 2001.0",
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

/// A DB Wizard call every 20 seconds from midnight UTC, as a log in that zone has it and as a trail does.
fn db_wizard(calls: std::ops::Range<i64>, hours_east: i64) -> (String, String) {
    let call = |n: i64| {
        let (seconds, millis) = (1_780_272_000 + 20 * n, n * n % 7919 % 9);
        let wall = chrono::DateTime::from_timestamp(seconds + 3600 * hours_east, 0)
            .unwrap()
            .format("%F %T");
        let record = format!(r#""tool":"get","outcome":"ok","ms":{millis}}}"#);
        (
            format!("{wall} INFO MCP-CALL {{{record}\n"),
            format!("{{\"id\":\"{n}\",\"ts\":{seconds}400,{record}\n"),
        )
    };
    calls.map(call).unzip()
}

#[test]
fn a_log_that_is_older_than_its_trail_loses_nothing() {
    for hours_east in [0, -7] {
        let scratch = Scratch::with("logs/server.log.1", db_wizard(0..4000, hours_east).0);
        let (log, trail) = db_wizard(4000..8000, hours_east);
        scratch.write("logs/trail.jsonl", trail);
        assert_eq!(scratch.totals(""), (8000, 0));
        scratch.write("logs/server.log", log);
        assert_eq!(scratch.totals(""), (8000, 0));
    }
}

#[test]
fn a_time_is_found_in_any_usual_prefix() {
    let prefixes = [
        "2026/06/01 06:00:00.0 GMT-04:00:Information:",
        "2026/06/01 10:00:00 INFO ",
        "2026-06-01 12:00:00 +0200 INFO ",
        "[main] 2026-06-01 12:00:00,000 CEST INFO ",
        "01 Jun 2026 10:00:00,000 INFO ",
        "01-Jun-2026 10:00:00.000 INFO ",
        "Jun 01, 2026 10:00:00 AM INFO ",
    ];
    let call = r#"MCP-CALL {"tool":"get","outcome":"ok"}"#;
    let in_json = serde_json::json!({"@timestamp": "2026-06-01T10:00:00Z", "message": call});
    let log = prefixes.map(|prefix| format!("{prefix}{call}\n")).concat() + &in_json.to_string();
    assert_eq!(
        Scratch::with("a.log", log)
            .totals("--since 2026-06-01T10:00:00 --until 2026-06-01T10:00:01 a.log"),
        (8, 0)
    );
}

#[test]
fn a_proxys_records_count_only_where_the_servers_are_missing() {
    let line = |id, outcome, rest| {
        format!(
            "{{\"id\":\"{id}\",\"ts\":1780272000000,\"tool\":\"get\",\"outcome\":\"{outcome}\"{rest}}}\n"
        )
    };
    let scratch =
        Scratch::with("a.jsonl", line(1, "not-found", r#","op":"tools/call","status":200"#));
    assert_eq!(scratch.rows("activity a.jsonl", "outcome"), ["unknown"]);
    scratch.append("a.jsonl", &line(2, "not-found", ""));
    assert_eq!(scratch.rows("activity a.jsonl", "outcome"), ["ok"]);
}

#[test]
fn a_call_that_spans_a_rotation_counts_once() {
    for (name, lines_before) in [
        ("structlog/json/server.jsonl", 5),
        ("jsonrpc/legacy.jsonl", 4),
        ("mcpsnoop/session.jsonl", 3),
    ] {
        let log = crate::support::fixture_text(name);
        let (before, after) =
            log.split_at(log.split_inclusive('\n').take(lines_before).map(str::len).sum());
        let scratch = Scratch::with("logs/a.log", after);
        scratch.write("logs/a.log.1", before);
        std::fs::File::open(scratch.path("logs/a.log.1"))
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
        assert_eq!(
            scratch.json("summary")["totals"],
            scratch.json(&format!("summary @{name}"))["totals"],
            "{name}"
        );
    }
}

#[test]
fn a_lost_or_late_structlog_line_shifts_no_other_call() {
    let line = |second: u32, event: &str, rest: &str| {
        format!(
            " {{\"event\":\"{event}\",\"level\":\"info\",\"timestamp\":\"2026-04-01T10:00:{second:02}Z\",{rest}}}\n"
        )
    };
    let (memo, failed) = (r#""artifact_name":"memo""#, r#""error_type":"Slow","operation":"load""#);
    let log = [
        line(0, "generator_prompt_requested", memo),
        line(10, "generator_prompt_requested", memo),
        line(11, "generator_prompt_loaded", memo),
        line(20, "retrying_after_failure", &format!(r#""attempt":1,"error":"late",{failed}"#)),
        line(22, "retry_exhausted", &format!(r#""attempt":3,"error":"late",{failed}"#)),
        line(25, "unexpected_error", r#""error_type":"Slow","message":"late""#),
    ];
    let calls = Scratch::with("a.jsonl", log.concat())
        .rows("activity a.jsonl", "tool outcome duration_ms attempts");
    assert_eq!(
        calls,
        ["generator/memo unanswered", "generator/memo ok 1000.0", "load failed 2000.0 3"]
    );
}

fn claude_code_log(lines: &[(u32, &str)]) -> Scratch {
    let line = |(second, text): &(u32, &str)| {
        format!(
            "{}\n",
            serde_json::json!({"debug": text, "timestamp": format!("2026-09-07T12:00:{second:02}Z"), "sessionId": "session-b"})
        )
    };
    Scratch::with("logs/mcp-logs-wiki/a.jsonl", lines.iter().map(line).collect::<String>())
}

#[test]
fn a_transcript_counts_once_its_sessions_log_has_ended() {
    let scratch = claude_code_log(&[
        (0, "Calling MCP tool: search"),
        (1, "Tool 'search' completed successfully in 1s"),
    ]);
    assert_eq!(
        scratch.totals("--server wiki logs @claude-code/projects/-home-demo-bikes/session-b.jsonl"),
        (4, 1)
    );
}

#[test]
fn calls_retried_side_by_side_count_once_each() {
    let scratch = claude_code_log(&[
        (0, "Calling MCP tool: a"),
        (0, "Calling MCP tool: b"),
        (1, "Tool 'a' failed after 1s: session expired"),
        (1, "Retrying tool 'a' after session recovery"),
        (1, "Tool 'b' failed after 1s: session expired"),
        (1, "Retrying tool 'b' after session recovery"),
        (2, "Calling MCP tool: a"),
        (2, "Calling MCP tool: b"),
        (3, "Tool 'a' completed successfully in 1s"),
        (3, "Tool 'b' completed successfully in 1s"),
        (3, "Tool 'b' failed after 1s: the result is too large"),
    ]);
    assert_eq!(scratch.rows("activity", "tool outcome attempts"), ["a ok 2", "b ok 2"]);
}

#[test]
fn a_refused_probe_and_overlapping_questions_are_normal_traffic() {
    let call = |id, more| {
        format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"rent"{more}}}}}"#
        )
    };
    let result =
        |id, kind| format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"resultType":"{kind}"}}}}"#);
    let (again, probe) =
        (r#","inputResponses":{}"#, r#"{"jsonrpc":"2.0","id":0,"method":"server/discover"}"#);
    let refusal = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32601}}"#;
    let asked =
        [call(1, ""), call(2, ""), result(1, "input_required"), result(2, "input_required")];
    let answered = [call(3, again), call(4, again), result(3, "complete"), result(4, "complete")];
    let summary = Scratch::with(
        "a.jsonl",
        [probe, refusal, &asked.join("\n"), &answered.join("\n")].join("\n"),
    )
    .json("a.jsonl");
    assert_eq!(
        (listed(&summary["rows"], "calls ok"), &summary["faults"]),
        (vec!["2 2".into()], &serde_json::json!([]))
    );
}

#[test]
fn desktops_files_may_rotate_at_any_line() {
    let call = |id| {
        format!(
            r#"Message from client: {{"method":"tools/call","params":{{"name":"t"}},"jsonrpc":"2.0","id":{id}}}"#
        )
    };
    let answer =
        |id| format!(r#"Message from server: {{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#);
    let lines =
        [(1, call(1)), (1, call(2)), (2, answer(1)), (2, answer(2)), (5, call(3)), (6, answer(3))];
    let log = |from: usize, millis: u32, brackets: &str| {
        lines[from..]
            .iter()
            .map(|(second, text)| {
                format!("2026-08-17T09:00:0{second}.00{millis}Z {brackets} {text}\n")
            })
            .collect::<String>()
    };
    for from in 0..lines.len() {
        let scratch = Scratch::with("logs/mcp.log", log(0, 0, "[info] [docks]"));
        scratch.write("logs/mcp-server-docks.log", log(from, 2, "[docks] [info]"));
        assert_eq!(scratch.rows("summary", "calls ok"), ["3 3"], "from line {from}");
    }
}

#[test]
fn a_second_ending_does_not_fail_a_call_made_beside_it() {
    let (call, done) = ("Calling MCP tool: a", "Tool 'a' completed successfully in 1s");
    let lines = [
        (0, call),
        (0, call),
        (1, done),
        (1, "Tool 'a' failed after 1s: too large"),
        (5, "Tool 'a' completed successfully in 5s"),
    ];
    assert_eq!(
        claude_code_log(&lines).rows("activity", "outcome duration_ms"),
        ["ok 1000.0", "ok 5000.0"]
    );
    assert_eq!(claude_code_log(&lines[..4]).rows("activity", "outcome"), ["ok", "failed"]);
}

#[test]
fn an_error_before_a_stateless_server_names_itself_is_that_servers() {
    let log = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"open"}}
{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"No dock given"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"open"}}
{"jsonrpc":"2.0","id":2,"result":{"content":[],"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"lockers"}}}}
"#;
    assert_eq!(
        Scratch::with("log", log).rows("summary log", "server tool calls failures"),
        ["lockers open 2 1"]
    );
}

#[test]
fn a_tool_that_a_transcript_respells_keeps_its_name() {
    let scratch = Scratch::with(
        "logs/mcp-logs-wiki/a.jsonl",
        r#"{"debug":"Calling MCP tool: page.get","timestamp":"2026-09-07T13:00:00Z","sessionId":"a"}"#,
    );
    scratch.write(
        "logs/b.jsonl",
        r#"{"type":"assistant","sessionId":"b","timestamp":"2026-09-08T13:00:00Z","message":{"content":[{"type":"tool_use","id":"u","name":"mcp__wiki__page_get"}]}}"#,
    );
    assert_eq!(scratch.rows("summary logs", "server tool calls"), ["wiki page.get 2"]);
}

#[test]
fn a_python_servers_own_line_and_the_sdks_are_one_failure() {
    let log = "\
INFO:shop:Tool find_bike completed in 2.5 ms
ERROR:shop:Tool find_bike failed: no such size
ERROR:mcp.server:Tool 'find_bike' raised an unexpected exception
INFO:mcp.server:Tool 'find_bike' rejected arguments: ['size']
ERROR:shop:Tool setup failed: no database
WARNING  Invalid arguments for tool 'book_bike': no day
ERROR:fastmcp:Error validating tool 'book_bike': 1 validation error
WARNING:root:Failed to validate request: Received request before initialization was complete
";
    let scratch = Scratch::with("a.log", log);
    assert_eq!(
        scratch.rows("activity a.log", "tool outcome kind duration_ms"),
        [
            "find_bike ok 2.5",
            "find_bike failed tool-error",
            "find_bike failed invalid-arguments",
            "book_bike failed invalid-arguments",
            "book_bike failed invalid-arguments",
        ]
    );
    assert_eq!(
        listed(&scratch.json("servers a.log")["rows"][0]["faults"], "kind"),
        ["protocol-error"]
    );
}
