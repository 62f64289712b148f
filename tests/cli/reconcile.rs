//! Calls that several logs show, held to the truth of made-up sessions.

use std::{fs, path::PathBuf};

use mcplog::{
    analysis::calls::Which,
    model::{Needs, Record},
    scan::{Follower, Scope},
};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

use crate::support::{
    Scratch, gzip,
    library::{request_on, seeded},
    lines::calls,
    listed,
    sessions::{Ending, Logs, logs, sessions},
};

fn write(logs: &Logs) -> (Scratch, Vec<PathBuf>) {
    let scratch = Scratch::new();
    for (path, lines) in logs {
        scratch.write(path, lines.iter().map(|(_, line)| line.as_str()).collect::<String>());
    }
    let paths = logs.keys().map(|path| scratch.path(path)).collect();
    (scratch, paths)
}

fn sorted(rows: &Value, fields: &str) -> Vec<String> {
    let mut rows = listed(rows, fields);
    rows.sort();
    rows
}

fn all_calls(scope: &Scope) -> Value {
    json!(request_on(scope, |request| request.calls(Which::All).unwrap().result.list.rows))
}

fn failures(paths: &[PathBuf]) -> u64 {
    request_on(&Scope::new(paths.to_vec()), |request| {
        request.calls(Which::Failures).unwrap().result.list.total
    })
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn the_answer_is_the_truth(calls in sessions()) {
        let (_scratch, paths) = write(&logs(&calls));
        let scope = Scope::new(paths);
        let mut truth: Vec<_> = calls.iter().filter_map(|call| call.truth()).collect();
        truth.sort();
        prop_assert_eq!(sorted(&all_calls(&scope), "server tool outcome kind"), truth);
        let declined = calls.iter().filter(|call| call.ending == Ending::Declined).count();
        prop_assert_eq!(request_on(&scope, |request| request.summary().unwrap().result.totals.never_ran), declined as u64);
    }

    #[test]
    fn threads_and_the_order_of_files_change_nothing(calls in sessions(), turn: Index, threads in 1..5usize, chunk_size in 1..3000usize) {
        const FIELDS: &str = "time server client tool outcome kind error duration_ms session argument_names location";
        let (_scratch, mut paths) = write(&logs(&calls));
        let expected = sorted(&all_calls(&Scope::new(paths.clone())), FIELDS);
        let turn = turn.index(paths.len());
        paths.rotate_left(turn);
        paths.reverse();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        prop_assert_eq!(sorted(&pool.install(|| all_calls(&Scope { chunk_size, ..Scope::new(paths) })), FIELDS), expected);
    }

    #[test]
    fn adding_a_log_never_removes_a_failure(calls in sessions(), order in any::<[u8; 10]>()) {
        let (_scratch, paths) = write(&logs(&calls));
        let mut paths: Vec<_> = order.into_iter().zip(paths).collect();
        paths.sort();
        let paths: Vec<_> = paths.into_iter().map(|(_, path)| path).collect();
        let counts: Vec<_> = (1..=paths.len()).map(|count| failures(&paths[..count])).collect();
        prop_assert!(counts.is_sorted(), "{counts:?} for {paths:?}");
    }

    /// Each step writes the next lines of all logs, ends within a line of one, and may rotate one.
    #[cfg(unix)]
    #[test]
    fn following_ends_with_what_a_single_pass_gives(calls in sessions(), steps in prop::collection::vec((1..40usize, any::<Index>(), 0..6), 1..200)) {
        const FIELDS: &str = "server tool outcome kind";
        let logs = logs(&calls);
        let mut lines: Vec<_> = logs.iter().flat_map(|(path, lines)| lines.iter().map(move |(at, line)| (*at, path, line.as_str()))).collect();
        lines.sort_by_key(|(at, ..)| *at);
        let scratch = Scratch::new();
        logs.keys().for_each(|path| scratch.write(path, ""));
        let scope = Scope::new(vec![scratch.path("")]);

        let mut followed = Vec::new();
        let mut each = |record: &Record, _, _| followed.extend(matches!(record, Record::Call(_)).then(|| json!(record)));
        let mut follower = Follower::start(&scope, Needs::default(), &mut each).unwrap();
        let mut lines = lines.into_iter();
        for (number, (count, cut, rotation)) in steps.into_iter().enumerate() {
            lines.by_ref().take(count).for_each(|(_, path, line)| scratch.append(path, line));
            let Some((_, path, line)) = lines.next() else { break };
            let (first, rest) = line.split_at(cut.index(line.len()));
            scratch.append(path, first);
            follower.expect_new_files();
            follower.poll(&mut each);
            scratch.append(path, rest);
            let rotated = format!("{path}.{}", 900 - number);
            // Clients never rotate a transcript, a rollout or a log of one process.
            match rotation {
                _ if !["marcus", "desktop", "recordings"].iter().any(|folder| path.starts_with(folder)) => {}
                0 => fs::rename(scratch.path(path), scratch.path(&rotated)).unwrap(),
                1 => {
                    scratch.write(&rotated, scratch.read(path));
                    scratch.write(path, "");
                }
                _ => {}
            }
            if rotation == 2 {
                scratch.write("copy", scratch.read(path));
                fs::rename(scratch.path("copy"), scratch.path(path)).unwrap();
            }
        }
        lines.for_each(|(_, path, line)| scratch.append(path, line));
        follower.expect_new_files();
        follower.poll(&mut each);
        follower.finish(&mut each);
        prop_assert_eq!(sorted(&json!(followed), FIELDS), sorted(&all_calls(&scope), FIELDS));
    }
}

#[test]
fn a_stamped_log_and_its_copies_count_once() {
    let log = calls(0, "ping", 30, 10);
    let start: String = log.split_inclusive('\n').take(12).collect();
    let in_docker = |line| {
        format!("{}\n", json!({"log": line, "stream": "stderr", "time": "2026-03-09T10:00:00Z"}))
    };
    let scratch = Scratch::with("logs/a.jsonl", &log);
    scratch.write("logs/backup/a.jsonl", &start);
    scratch.write("logs/whole.log.gz", gzip(&log));
    scratch.write(
        "logs/container-json.log",
        log.split_inclusive('\n').map(in_docker).collect::<String>(),
    );
    assert_eq!(scratch.totals(""), (30, 10));
    scratch.write("logs/other-host/a.jsonl", calls(500, "ping", 4, 1));
    assert_eq!(scratch.totals(""), (34, 11));
}

#[test]
fn a_servers_tag_survives_its_trail() {
    let scratch = Scratch::with(
        "logs/out.log",
        "[mcp:hr] 2026-06-01 10:00:00 INFO MCP-CALL {\"tool\":\"get\",\"outcome\":\"ok\",\"ms\":4}\n",
    );
    scratch.write(
        "logs/active.jsonl",
        r#"{"id":"a","ts":1780308000400,"tool":"get","outcome":"ok","ms":4}"#,
    );
    assert_eq!(scratch.rows("activity", "time server"), ["2026-06-01T10:00:00.400Z hr"]);
}

#[test]
fn a_tools_error_that_reads_like_the_clients_is_no_fault() {
    let (scratch, text) = (Scratch::new(), "Ignoring non-JSON line on stdout: as my parser said");
    let failed = format!("Tool 'get' failed after 0s: {text}");
    let lines = [("debug", "Calling MCP tool: get"), ("error", text), ("debug", &failed)];
    let lines = lines.map(|(key, text)| {
        json!({key: text, "timestamp": "2026-06-01T10:00:00Z", "sessionId": "s"}).to_string() + "\n"
    });
    scratch.write("logs/mcp-logs-db/a.jsonl", lines.concat());
    assert_eq!(scratch.rows("servers", "state failures faults"), ["up 1 []"]);
}

#[test]
fn agreeing_on_a_version_is_no_fault_but_failing_to_is() {
    let frame = |direction, raw| {
        json!({"session_id": "s", "server_label": "tides", "seq": 0, "direction": direction, "raw": raw}).to_string() + "\n"
    };
    let exchange = |id, method, answer: Value| {
        let mut answer = answer;
        answer["id"] = json!(id);
        frame("c2s", json!({"id": id, "method": method})) + &frame("s2c", answer)
    };
    let refused = exchange(
        1,
        "server/discover",
        json!({"error": {"code": -32022, "message": "Unsupported protocol version"}}),
    );
    let scratch = Scratch::with("logs/a.jsonl", &refused);
    assert_eq!(scratch.rows("servers", "state"), ["failed-start"]);
    scratch.append("logs/a.jsonl", &exchange(2, "initialize", json!({"result": {}})));
    assert_eq!(scratch.rows("servers", "state faults"), ["up []"]);
}

#[test]
fn a_name_with_a_line_break_does_not_cut_a_report_short() {
    let log = crate::support::fixture_text("marcus/logs/marcus_20260309_140000.log");
    let scratch =
        Scratch::with("logs/marcus_1.log", log.replace("Night map →", "Night\nERROR: map →"));
    scratch.write(
        "logs/conversations.jsonl",
        crate::support::lines::wait("2026-03-09T14:55:00.106211Z"),
    );
    assert_eq!(
        listed(&scratch.json("correlate")["rows"][0]["report"]["issues"], "title"),
        ["Circular Dependency", "All Tasks Blocked"]
    );
}
