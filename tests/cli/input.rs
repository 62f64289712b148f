//! However a log was stored, wrapped or copied, the answer is the same.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, fixture_text, gzip, lines::at};

const CONVERSATIONS: &str = "marcus/logs/conversations/conversations_20260309_140000.jsonl";
const STAMP: &str = "2026-03-09T14:00:00.123456789Z";

fn each_line(log: &str, change: impl Fn(&str) -> String) -> Vec<u8> {
    log.lines().map(|line| change(line) + "\n").collect::<String>().into()
}

fn halves(line: &str) -> (&str, &str) {
    line.split_at(line.floor_char_boundary(line.len() / 2))
}

/// What can happen to any log.
fn forms(log: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (first, second) = halves(log);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{log}").encode_utf16().flat_map(bytes).collect()
    };
    let docker = |piece: &str| json!({"log": piece, "stream": "stderr", "time": STAMP}).to_string();
    vec![
        ("gzip", gzip(log)),
        ("gzip in two members", [gzip(first), gzip(second)].concat()),
        ("zstd", zstd::encode_all(log.as_bytes(), 1).unwrap()),
        ("byte-order mark", format!("\u{feff}{log}").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE in gzip", gzip(utf16(u16::to_be_bytes))),
        ("CRLF", log.replace('\n', "\r\n").into()),
        ("colour", each_line(log, |line| format!("\x1b[32m{line}\x1b[0m"))),
        ("banner", [b"==> caf\xe9.log <==\n\n", log.as_bytes()].concat()),
        ("NUL padding", [&[0; 5000], log.as_bytes(), &[0; 100]].concat()),
        ("no final newline", log.trim_end().into()),
        (
            "Docker's json-file",
            each_line(log, |line| {
                format!("{}\n{}", docker(halves(line).0), docker(&format!("{}\n", halves(line).1)))
            }),
        ),
        ("docker logs -t", each_line(log, |line| format!("{STAMP} {line}"))),
        ("compose", each_line(log, |line| format!("server-1  | {line}"))),
        ("kubectl", each_line(log, |line| format!("[pod/web-0/server] {STAMP} {line}"))),
        (
            "CRI",
            each_line(log, |line| {
                format!("{STAMP} stderr P {}\n{STAMP} stderr F {}", halves(line).0, halves(line).1)
            }),
        ),
        ("journalctl", each_line(log, |line| format!("Mar 09 14:00:00 web server[41]: {line}"))),
        (
            "journalctl -o json",
            each_line(log, |line| {
                json!({"__REALTIME_TIMESTAMP": "1773064800000000", "MESSAGE": line}).to_string()
            }),
        ),
    ]
}

#[test]
fn every_form_of_a_log_gives_the_same_calls() {
    let scratch = Scratch::new();
    let calls = || {
        scratch
            .rows("activity log", "tool outcome kind error")
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
    };
    for name in [
        CONVERSATIONS,
        "structlog/text/server.log",
        "dbwizard/server.log",
        "python/middleware/server.log",
        "claude-desktop/mcp.log",
        "jsonrpc/legacy.jsonl",
    ] {
        let log = fixture_text(name);
        scratch.write("log", &log);
        let expected = (calls(), scratch.totals("log"));
        for (form, bytes) in forms(&log) {
            scratch.write("log", bytes);
            assert_eq!((calls(), scratch.totals("log")), expected, "{name} as {form}");
        }
    }
}

#[test]
fn json_may_be_reformatted() {
    let (scratch, log) = (Scratch::new(), fixture_text(CONVERSATIONS));
    let parsed = |line: &str| serde_json::from_str::<Value>(line).unwrap();
    let sorted = |line: &str| {
        let mut value = parsed(line);
        value.sort_all_objects();
        value.to_string()
    };
    scratch.write("log", &log);
    let calls = || scratch.rows("activity log", "time tool outcome kind agent error");
    let expected = calls();
    for (form, bytes) in [
        ("compact", each_line(&log, |line| parsed(line).to_string())),
        ("sorted", each_line(&log, sorted)),
        ("indented", each_line(&log, |line| format!("{:#}", parsed(line)))),
        ("an array", format!("{:#}", log.lines().map(parsed).collect::<Value>()).into()),
        ("blank lines", log.replace('\n', "\n\n").into()),
        ("reversed", log.lines().rev().collect::<Vec<_>>().join("\n").into()),
        (
            "Python's own",
            log.replace(r#""arguments": {""#, r#""arguments": {"load": NaN, "cut": "\ud83d", ""#)
                .into(),
        ),
    ] {
        scratch.write("log", bytes);
        assert_eq!(calls(), expected, "{form}");
    }
}

#[test]
fn standard_input_is_read_plain_or_compressed() {
    let log = fixture_text(CONVERSATIONS);
    for bytes in [log.clone().into_bytes(), gzip(&log)] {
        Ran::of(&mut Scratch::new().command("-"), bytes).exits(0).says("26 calls, 10 failed");
    }
}

#[test]
fn rotated_files_are_all_read() {
    let (scratch, log) = (Scratch::new(), fixture_text(CONVERSATIONS));
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    let parts: Vec<_> = lines.chunks(9).map(<[_]>::concat).collect();
    scratch.write("logs/c.jsonl-20260309.gz", gzip(&parts[0]));
    scratch.write("logs/c.jsonl.2026-03-09", &parts[1]);
    scratch.write("logs/c.jsonl.1", &parts[2]);
    scratch.write("logs/c.jsonl", &parts[3]);
    scratch.write("logs/node_modules/c.jsonl", &log);
    assert_eq!(scratch.totals(""), (26, 10));
}

#[test]
fn a_file_reached_twice_is_read_once() {
    let log = fixture_text(CONVERSATIONS);
    let scratch = Scratch::with("logs/c.jsonl", &log);
    scratch.write("logs/c.jsonl.gz", gzip(&log));
    #[cfg(unix)]
    std::os::unix::fs::symlink("c.jsonl", scratch.path("logs/latest.jsonl")).unwrap();
    assert_eq!(scratch.totals("logs ./logs/c.jsonl"), (26, 10));
    scratch.run("sources").says("a copy of");
}

#[test]
fn lines_that_end_in_a_bare_carriage_return_are_refused_by_name() {
    Scratch::with("log", fixture_text("dbwizard/server.log").replace('\n', "\r"))
        .run("log")
        .exits(1)
        .says("its lines end in CR alone");
}

#[test]
fn a_number_may_be_quoted_and_a_time_may_be_in_seconds() {
    let scratch = Scratch::with(
        "log",
        r#"{"id":"a","ts":1780484420.5,"tool":"get","outcome":"ok","ms":"7"}"#,
    );
    assert_eq!(scratch.rows("activity log", "time duration_ms"), ["2026-06-03T11:00:20.500Z 7.0"]);
}

#[test]
fn parts_of_a_log_joined_the_wrong_way_round_give_the_same_calls() {
    let scratch = Scratch::new();
    for name in [
        "structlog/json/server.jsonl",
        "structlog/text/server.log",
        "codex/rollout-first.jsonl",
        "claude-code/projects/-home-demo-bikes/session-a.jsonl",
        "claude-code/cache/-home-demo-bikes/mcp-logs-fleet-db/2026-09-07T13-00-00-000Z.jsonl",
        "claude-desktop/mcp-server-docks.log",
        "mcpsnoop/session.jsonl",
        "vscode/mcpServer.mcp.config.ws0.parts.log",
        "agent-inspect/run_bad.jsonl",
    ] {
        let whole = fixture_text(name);
        // Only their order ties the attempts of Claude Code's retried `migrate` together.
        let log: String = whole
            .split_inclusive('\n')
            .take_while(|line| !line.contains("tool: migrate"))
            .collect();
        let calls = |cut: usize| {
            scratch.write(name, [&log[cut..], &log[..cut]].concat());
            let mut calls =
                scratch.rows(&format!("activity {name}"), "time tool outcome kind error");
            calls.sort();
            calls
        };
        let expected = calls(0);
        assert!(!expected.is_empty());
        for (line, (end, _)) in log.match_indices('\n').enumerate() {
            assert_eq!(calls(end + 1), expected, "{name}, cut after line {}", line + 1);
        }
    }
}

#[test]
fn an_answer_above_its_request_ends_it_within_one_connection() {
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ping"}}"#;
    let answer = r#"{"jsonrpc":"2.0","id":1,"result":{"content":[],"isError":true}}"#;
    let start = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{}}"#;
    let outcomes = |lines: &[&str]| {
        Scratch::with("log", lines.join("\n")).rows("activity log", "tool outcome")
    };
    assert_eq!(outcomes(&[answer, call]), ["ping failed"]);
    assert_eq!(outcomes(&[answer, start, call]), ["ping unanswered"]);
}

#[test]
fn failures_whose_first_attempts_were_not_logged_count_once_however_many_there_are() {
    let failure = |number: i64| {
        let rest = format!(
            r#""error_type": "PromptTimeoutError", "level": "error", "timestamp": "{}""#,
            at(number * 10)
        );
        let exhausted = format!(
            r#"{{"event": "retry_exhausted", "operation": "load", "attempt": 4, "error": "Slow", {rest}}}"#
        );
        format!("{exhausted}\n{{\"event\": \"mcp_prompt_error\", \"message\": \"Slow\", {rest}}}\n")
    };
    assert_eq!(
        Scratch::with("log", (0..2000).map(failure).collect::<String>()).totals("log"),
        (2000, 2000)
    );
}
