//! The logs and databases of coding clients.
//!
//! Each database in `testdata` is made from the script beside it: `sqlite3 opencode.db < opencode.sql`.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Scratch, files_under, fixture, fixture_text, listed};

const GEMINI: &str = "gemini-cli/session-2026-10-05T08-00-5b1c.jsonl";

fn calls(scratch: &Scratch, logs: &str) -> Vec<String> {
    scratch.rows(&format!("activity {logs}"), "server tool outcome kind duration_ms error")
}

fn never_ran(logs: &str) -> Value {
    Scratch::new().json(&format!("summary {logs}"))["totals"]["never_ran"].clone()
}

#[test]
fn gemini_gives_each_call_once_with_the_servers_own_message() {
    assert_eq!(
        calls(&Scratch::new(), "@gemini-cli"),
        [
            "bike_docks count ok 40.0",
            "bike_docks unlock failed tool-error 500.0 the latch is jammed",
            "bike_docks survey cancelled 3000.0",
            "bike_docks count failed disconnect 20.0 MCP error -32000: Connection closed",
        ]
    );
    assert_eq!(never_ran("@gemini-cli"), 2);
    let states = Scratch::new().rows("servers @gemini-cli", "server client state");
    assert_eq!(states, ["bike_docks Gemini CLI disconnected"]);
}

#[test]
fn geminis_older_document_is_read_and_adds_nothing_to_its_newer_copy() {
    let text = fixture_text(GEMINI);
    let mut rows = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut document = rows.next().unwrap();
    document["messages"] =
        rows.filter(|row| row["toolCalls"][0]["status"] != "scheduled").collect();
    let scratch = Scratch::with("session.json", format!("{document:#}"));
    assert_eq!(scratch.totals("session.json"), (4, 2));
    assert_eq!(scratch.totals("session.json @gemini-cli"), (4, 2));
}

#[test]
fn copilot_takes_a_failures_kind_from_its_category() {
    assert_eq!(
        calls(&Scratch::new(), "@copilot-cli"),
        [
            "routes climb failed tool-error 200.0 Connection closed",
            "routes plan.trip ok 300.0",
            "routes climb failed timeout 20000.0 MCP error -32001: Request timed out",
            "routes climb cancelled 2000.0",
            "routes climb failed disconnect 100.0 MCP request failed: Transport closed",
        ]
    );
    assert_eq!(never_ran("@copilot-cli"), 1);
}

#[test]
fn codex_exec_shows_calls_and_failed_starts() {
    let scratch = Scratch::new();
    assert_eq!(
        calls(&scratch, "@codex-exec"),
        [
            "tyres pressure ok",
            "tyres order failed tool-error that size is sold out",
            "tyres order failed timeout timed out awaiting tools/call after 60s",
            "tyres pressure unanswered",
        ]
    );
    assert_eq!(never_ran("@codex-exec"), 1);
    assert_eq!(
        scratch.rows("servers @codex-exec", "server state"),
        ["valves failed-start", "tyres up"]
    );
}

#[test]
fn codexs_database_gives_each_failed_start_the_standard_error_just_before_it() {
    let servers = Scratch::new().json("servers @codex-database");
    assert_eq!(
        listed(&servers["rows"], "server state"),
        ["chains failed-start", "gears failed-start", "brakes up"]
    );
    let stderr = [0, 1, 2].map(|row| listed(&servers["rows"][row]["faults"], "stderr"));
    assert_eq!(
        stderr,
        [
            ["[written nearby by python3]\nModuleNotFoundError: No module named 'links'"],
            ["[written nearby by python3]\nKeyError: 'GEAR_URL'"],
            [""],
        ]
    );
}

#[test]
fn claude_codes_debug_log_joins_the_lines_of_an_entry() {
    let scratch = Scratch::new();
    assert_eq!(
        calls(&scratch, "@claude-code-debug"),
        ["lamp_post dim ok 30.0", "lamp_post dim failed tool-error 200.0 no bulb\nin socket 2"]
    );
    assert_eq!(
        listed(&scratch.json("servers @claude-code-debug")["rows"][0]["faults"], "kind stderr"),
        [
            "failed-start Traceback (most recent call last):\n  File \"horns.py\", line 3, in <module>\nKeyError: 'HORN_URL'"
        ]
    );
}

#[test]
fn a_call_in_the_debug_log_and_in_mcp_logs_counts_once() {
    let session = "0a0a0a0a-1b1b-4c2c-8d3d-4e4e4e4e4e4e";
    let entry = |time: &str, text: &str| {
        let time = format!("2026-10-07T08:00:{time}Z");
        format!("{}\n", json!({"debug": text, "timestamp": time, "sessionId": session}))
    };
    let log = entry("02.000", "Calling MCP tool: dim")
        + &entry("02.030", "Tool 'dim' completed successfully in 30ms");
    let scratch = Scratch::with("mcp-logs-lamp-post/a.jsonl", log);
    let stamped = fixture_text("claude-code-debug/debug.txt");
    let unstamped = stamped.lines().map(|line| line.split_once("Z ").map_or(line, |it| it.1));
    for debug in [unstamped.collect::<Vec<_>>().join("\n"), stamped.clone()] {
        scratch.write(&format!("{session}.txt"), debug);
        assert_eq!(scratch.rows("summary .", "server tool calls failures"), ["lamp_post dim 2 1"]);
    }
}

#[test]
fn opencodes_settings_tell_where_a_servers_name_ends() {
    let database = ".local/share/opencode/opencode.db";
    let scratch = Scratch::with(database, fs::read(fixture("opencode/opencode.db")).unwrap());
    assert_eq!(calls(&scratch, database)[0], "bike racks_free ok 20.0");
    let settings = r#"{"mcp": {"bike": {}, /* newer */ "bike.racks": {},}}"#;
    let expected = [
        "bike.racks free ok 20.0",
        "bike.racks book failed tool-error 30.0 the rack is full",
        "pumps find failed disconnect 10.0 MCP error -32000: Connection closed",
        "bike.racks free unanswered",
    ];
    scratch.write(".config/opencode/opencode.jsonc", settings);
    assert_eq!(calls(&scratch, database), expected);

    fs::rename(scratch.path(".config/opencode"), scratch.path("project")).unwrap();
    let directory = scratch.path("project/src").display().to_string();
    let client = Connection::open(scratch.path(database)).unwrap();
    client.execute("INSERT INTO session VALUES ('s1', ?1)", [directory]).unwrap();
    assert_eq!(calls(&scratch, database), expected);
    assert_eq!(never_ran("@opencode"), 2);
}

#[test]
fn a_database_is_read_whole_and_left_as_it_was_whether_or_not_its_client_runs() {
    let scratch = Scratch::new();
    let folder = "live 100% #1";
    fs::create_dir(scratch.path(folder)).unwrap();
    let client = Connection::open(scratch.path(folder).join("opencode.db")).unwrap();
    client.pragma_update(None, "journal_mode", "WAL").unwrap();
    client.execute_batch(&fixture_text("opencode/opencode.sql")).unwrap();
    let holds = |folder: &str| {
        // Opening a file here would drop the locks that `client` has on it.
        let state = |file: std::path::PathBuf| {
            let metadata = file.metadata().unwrap();
            (file, metadata.len(), metadata.modified().unwrap())
        };
        let files =
            || files_under(&scratch.path(folder)).into_iter().map(state).collect::<Vec<_>>();
        let before = files();
        assert_eq!(scratch.totals(&format!("'{folder}'")), (4, 2), "{folder}");
        assert_eq!(files(), before);
        before.len()
    };
    client.execute_batch("BEGIN; DELETE FROM part").unwrap();
    assert_eq!(holds(folder), 3);
    client.execute_batch("ROLLBACK").unwrap();

    scratch.copy(&scratch.path(folder), "killed");
    assert_eq!(holds("killed"), 3);
    fs::remove_file(scratch.path("killed/opencode.db-shm")).unwrap();
    assert_eq!(holds("killed"), 2);
    drop(client);
    assert_eq!(holds(folder), 1);
    assert_eq!(scratch.totals("."), (4, 2));
}

#[test]
fn a_long_database_is_read_to_its_last_row() {
    let scratch = Scratch::with("opencode.db", fs::read(fixture("opencode/opencode.db")).unwrap());
    let more = "WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 4599)
        INSERT INTO part SELECT i, 's2', json_set(data, '$.callID', 'call_' || i)
        FROM n, part WHERE id = 'p2'";
    Connection::open(scratch.path("opencode.db")).unwrap().execute(more, []).unwrap();
    assert_eq!(scratch.totals("opencode.db"), (4504, 4502));
}

#[test]
fn another_programs_database_is_passed_over_and_a_damaged_one_is_named() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("codex-exec"), "logs");
    let other = Connection::open(scratch.path("logs/History")).unwrap();
    other.execute_batch("CREATE TABLE logs (url); CREATE TABLE part (weight)").unwrap();
    assert_eq!(scratch.json("summary logs")["read"]["problems"], json!([]));
    scratch.write("opencode.db", &fs::read(fixture("opencode/opencode.db")).unwrap()[..700]);
    scratch.run("summary opencode.db").exits(1).says("malformed");
}

#[test]
fn chat_credentials_and_hidden_arguments_reach_no_output() {
    let logs = "@gemini-cli @copilot-cli @codex-exec @codex-database @opencode @claude-code-debug";
    for command in ["activity --values", "correlate", "servers", "sources", "failures"] {
        let ran = Scratch::new().run(&format!("{command} --redact none --json {logs}"));
        let out = &ran.exits(0).out;
        assert!(!out.contains("chat-text") && !out.contains("stored-credential"), "{out}");
        assert_eq!(out.contains("private-value"), command.ends_with("--values"), "{out}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn every_client_is_found_unless_the_logs_folder_holds_a_known_log() {
    use crate::support::Ran;

    let scratch = Scratch::with("project/logs/build.log", "compiled in 3 s\n");
    for (logs, place) in [
        ("gemini-cli", "moved/.gemini/tmp/project/chats"),
        ("copilot-cli", ".copilot/session-state/c9d2"),
        ("codex-database", ".codex"),
        ("opencode", ".local/share/opencode"),
        ("claude-code-debug", ".claude/debug"),
        ("vscode", ".vscode-server/data/logs"),
        ("backlog", "project/.backlog/state"),
        ("agent-inspect", "project/.agent-inspect"),
    ] {
        scratch.copy(&fixture(logs), place);
    }
    let prompt = json!({"sessionId": "5b1c", "type": "user", "message": "hi", "timestamp": 0});
    scratch.write("moved/.gemini/tmp/project/logs.json", format!("{:#}", json!([prompt])));
    let formats = || {
        let mut command = scratch.command("sources --json");
        command.current_dir(scratch.path("project")).env("GEMINI_CLI_HOME", scratch.path("moved"));
        let mut formats = listed(&Ran::of(&mut command, "").json()["rows"], "format");
        formats.retain(|format| !format.is_empty());
        formats.sort();
        formats.dedup();
        formats.join(" ")
    };
    assert_eq!(
        formats(),
        "agent-inspect backlog claude-code-debug codex-database copilot-cli gemini-cli opencode-database vscode"
    );
    scratch.copy(&fixture("codex-exec"), "project/logs/agents");
    scratch.copy(&fixture("marcus/data"), "project/data");
    assert_eq!(formats(), "codex-exec marcus-audit");
}
