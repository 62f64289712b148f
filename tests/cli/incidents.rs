//! `incidents`, `tasks` and `show`, and what Marcus's Python log adds to them.

use serde_json::json;

use crate::support::{Scratch, gzip, lines::*, listed};

const CONVERSATION: &str = "logs/conversations/conversations_20260309_100000.jsonl";
const PYTHON: &str = "logs/marcus_20260309_095955.log";
const LISTENING: &str =
    "INFO:     Uvicorn running on http://127.0.0.1:4298 (Press CTRL+C to quit)\n";
const REQUEST: &str =
    "INFO:mcp.server.lowlevel.server:Processing request of type CallToolRequest\n";
const STOP: &str = "INFO:     Shutting down\nINFO:     Finished server process [7]\n";

/// Each incident as `KIND START END`, in minutes and seconds after 10:00, as things stood at `until`.
fn found(scratch: &Scratch, until: i64) -> Vec<String> {
    let rows = scratch.rows(&format!("incidents --until {}", at(until)), "kind start end");
    rows.iter()
        .map(|row| row.replace("2026-03-09T10:", "").replace(".000000", "").replace('Z', ""))
        .collect()
}

fn in_log(log: &str, until: i64) -> Vec<String> {
    found(&Scratch::with(CONVERSATION, log), until)
}

fn blocked_morning() -> String {
    handout(&at(0), "ana", "Fares", &["Refunds", "Receipts"])
        + &blocker(&at(60), "ana", "Fares", "The bank refuses password=hunter2")
        + &waits(90, 1500)
        + &gridlock(&at(120))
        + &gridlock(&at(720))
        + &handout(&at(1200), "bo", "Fares", &[])
}

#[test]
fn notices_are_one_gridlock_that_names_its_blocker_and_keeps_its_id() {
    let scratch = Scratch::with(CONVERSATION, blocked_morning());
    assert_eq!(found(&scratch, 900), ["gridlock 02:00"]);
    assert_eq!(found(&scratch, 1500), ["gridlock 02:00 20:00"]);
    let [early, late] =
        [900, 1500].map(|until| scratch.rows(&format!("incidents --until {}", at(until)), "id"));
    assert_eq!(early, late);
    scratch
        .run(&format!("health --until {}", at(900)))
        .exits(2)
        .says("marcus: gridlock for 13m: 'Fares' was blocked 1m before it began")
        .says("ana reported a blocker on 'Fares': The bank refuses password=[REDACTED]")
        .says("2 tasks wait on 'Fares'");
    scratch.run(&format!("incidents {}", &early[0][..4])).says("'Fares' was handed to bo");
    assert!(!scratch.run("incidents --json --redact strict").out.contains("bank"));
    scratch.run("incidents 0000").exits(1).says("no incident");
}

#[test]
fn waiting_is_no_incident_while_a_task_advances_or_none_remains() {
    let start = handout(&at(0), "ana", "Maps", &[]) + &waits(30, 3000);
    let advancing: String = (1..=5).map(|n| progress(&at(600 * n), "ana", "Maps", 10)).collect();
    assert_eq!(in_log(&(start.clone() + &advancing), 3010), [""; 0]);
    assert_eq!(in_log(&(start.clone() + &progress(&at(40), "ana", "Maps", 100)), 3010), [""; 0]);
    assert_eq!(in_log(&start, 3010), ["no-progress 00:30"]);
}

#[test]
fn a_task_that_is_handed_out_again_and_again_is_one_incident() {
    let rounds: String =
        (0..5).map(|n| handout(&at(240 * n), ["ana", "bo"][n as usize % 2], "Maps", &[])).collect();
    assert_eq!(in_log(&rounds, 300), [""; 0]);
    assert_eq!(in_log(&rounds, 1000), ["no-progress 04:00"]);
    assert_eq!(
        in_log(&(rounds + &progress(&at(990), "ana", "Maps", 5)), 1000),
        ["no-progress 04:00 16:30"]
    );
}

#[test]
fn failures_start_at_the_first_of_their_stretch_and_end_when_calls_work() {
    let stray = calls(0, "ping", 60, 1);
    assert_eq!(in_log(&(stray.clone() + &calls(100, "ping", 14, 12)), 200), ["failing 01:40"]);
    assert_eq!(in_log(&(stray + &calls(100, "ping", 30, 12)), 200), ["failing 01:40 01:52"]);
    let burst: String =
        (0..12).map(|n| failure(&at(n), "request_next_task", "No project")).collect();
    assert_eq!(in_log(&(burst + &waits(30, 200)), 210), ["failing 00:00 00:30"]);
}

#[test]
fn tools_that_fail_a_few_at_a_time_are_one_incident_of_their_server() {
    let log: String =
        (0..90).map(|n| failure(&at(n), &format!("tool{}", n % 6), "Board is down")).collect();
    assert_eq!(in_log(&log, 30), ["failing 00:00"]);
    assert_eq!(in_log(&log, 100), ["failing 00:00"]);
}

#[test]
fn steady_traffic_that_ceases_is_silent_unless_the_stop_was_clean() {
    let scratch = Scratch::with(CONVERSATION, waits(0, 600));
    let health = |flags| scratch.run(&format!("health --until {} {flags}", at(1500)));
    assert_eq!(found(&scratch, 800), [""; 0]);
    assert_eq!(found(&scratch, 1500), ["silent 10:00"]);
    health("").exits(1);
    health("--idle-ok").exits(0);
    scratch.append(CONVERSATION, &handout(&at(610), "ana", "Maps", &[]));
    health("--idle-ok").exits(2).says("ana holds 'Maps'");
    scratch.write(PYTHON, [LISTENING, &REQUEST.repeat(22), STOP].concat());
    health("").exits(0).says("marcus stopped cleanly at 10:10:10");
    scratch.write("logs/marcus_20260309_102000.log", "INFO:src.core.context:Loading\n");
    assert_eq!(scratch.rows("servers", "state"), ["starting"]);
    assert_eq!(in_log(&calls(0, "ping", 50, 0), 3000), [""; 0], "a burst is not steady");
}

#[test]
fn a_failed_start_is_placed_by_its_file_name_and_closed_by_a_good_one() {
    let scratch = Scratch::with(CONVERSATION, calls(0, "ping", 2, 0));
    scratch.write(
        "logs/marcus_20260309_100500.log",
        "Traceback (most recent call last):\n  File \"/srv/m/src/marcus_mcp/server.py\", line 9, in <module>\n    load()\n\
         ValueError: Configuration validation failed:\n\n1. No board is set\n\nPlease fix these issues\n",
    );
    scratch.write(
        "logs/marcus_20260309_100800.log",
        "INFO:     Started server process [9]\nERROR:    [Errno 98] error while attempting to bind on address ('127.0.0.1', 4298): address already in use\n",
    );
    scratch.write("logs/marcus_20260309_101000.log", LISTENING);
    assert_eq!(found(&scratch, 200), [""; 0]);
    scratch
        .run(&format!("health --until {}", at(400)))
        .exits(2)
        .says("failed: 1. No board is set |");
    scratch.run(&format!("health --until {}", at(500))).exits(2).says("address already in use");
    assert_eq!(found(&scratch, 700), ["failed-start 05:00 10:00"]);
    scratch
        .run("activity")
        .says("10:05:00 ── marcus failed to start ──")
        .says("10:10:00 ── marcus started ──");
    scratch.run("compare --at restart").says("no calls after");
}

#[test]
fn a_call_hangs_only_while_it_shows_no_sign_of_life() {
    let call = |more: serde_json::Value| {
        let mut line = json!({"mcplog": 1, "type": "call", "time": at(0), "server": "tides", "tool": "chart", "outcome": "unanswered"});
        line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        format!("{line}\n")
    };
    assert_eq!(in_log(&call(json!({})), 200), [""; 0]);
    assert_eq!(in_log(&call(json!({})), 400), ["hung-call 00:00"]);
    assert_eq!(in_log(&call(json!({"last_progress": at(300)})), 400), [""; 0]);
    let ended = call(json!({"time": at(500), "outcome": "ok", "duration_ms": 500_000}));
    assert_eq!(
        [in_log(&ended, 400), in_log(&ended, 600)],
        [["hung-call 00:00"], ["hung-call 00:00 08:20"]]
    );
}

fn report(second: i64) -> String {
    let rule = "=".repeat(70);
    format!(
        "INFO:src.marcus_mcp.tools.task:Diagnostic Report (for operators):\n{rule}\nREPORT\n{rule}\nTimestamp: {}\n\n1. [HIGH] Zombie Task\n   Maps has no agent\n{rule}\n",
        at(second)
    )
}

#[test]
fn unlogged_requests_are_counted_in_their_period_and_stand_beside_the_headline() {
    let scratch = Scratch::with(CONVERSATION, wait(&at(10)) + &wait(&at(100)) + &wait(&at(200)));
    scratch.write(
        PYTHON,
        [
            LISTENING,
            REQUEST,
            &report(10),
            &REQUEST.repeat(5),
            &report(100),
            REQUEST,
            &report(200),
            REQUEST,
        ]
        .concat(),
    );
    let unlogged =
        |flags: String| scratch.json(&format!("summary {flags}"))["totals"]["unlogged"].clone();
    assert_eq!(unlogged(String::new()), 5);
    assert_eq!(unlogged(format!("--until {}", at(50))), 0);
    assert_eq!(unlogged(format!("--since {} --until {}", at(50), at(150))), 4);
    scratch
        .run("failures --tool ping")
        .says("cannot show that none failed")
        .says("5 requests that it did not log");
    assert_eq!(scratch.rows("failures --grep Zombie", "tool").len(), 3);
    scratch.run(&format!("show {CONVERSATION}:2")).says("Maps has no agent");
}

#[test]
fn tasks_say_who_holds_what_and_what_waits_on_it() {
    let scratch = Scratch::with(CONVERSATION, blocked_morning());
    let tasks = |until| {
        scratch.rows(&format!("tasks --until {}", at(until)), "name state holder handouts waiting")
    };
    assert_eq!(tasks(30), ["Fares held ana 1 2", "Refunds todo 0 0", "Receipts todo 0 0"]);
    assert_eq!(tasks(900)[0], "Fares blocked 1 2");
    assert_eq!(
        listed(&scratch.json("tasks")["agents"], "name state"),
        ["bo working", "a1 waiting", "ana idle"]
    );
    scratch.run("tasks fares").says("10:01:00 ana reported a blocker on 'Fares'");
    scratch.run("tasks 'No/such.task'").exits(1).says("no task in these logs");
    assert_eq!(scratch.rows("activity --task FARES", "task_name").len(), 3);

    let expiry = format!("(expired: {}, grace ended: {})", at(1400), at(1460));
    let lease = "INFO:src.core.assignment_lease:";
    scratch.write(PYTHON, format!("{LISTENING}{lease}Found expired lease: task fares {expiry}\n{lease}Recovering task fares from agent bo (expired: {})\n", at(1400)));
    let lost =
        |until| scratch.rows(&format!("tasks Fares --until {}", at(until)), "state lost_leases");
    assert_eq!([lost(1450), lost(1470)], [["held 0"], ["todo 1"]]);
}

#[test]
fn tasks_are_followed_without_tool_lines() {
    let message = |second, text: &str, metadata| {
        let line = json!({"worker_id": "ana", "message": text, "metadata": metadata, "timestamp": at(second), "event": "worker_communication", "logger": "worker", "level": "info"});
        format!("{line}\n")
    };
    let claim = message(
        5,
        "Progress update: all of it (100%)",
        json!({"task_id": "7", "status": "completed"}),
    );
    let log = success(&at(0), "register_agent")
        + &message(1, "Task assigned: a → 'b'", json!({"task_id": "7", "task_name": "a → 'b'"}))
        + &claim;
    let scratch = Scratch::with(CONVERSATION, &log);
    assert_eq!(scratch.rows("tasks", "name state"), ["a → 'b' held"]);
    scratch.append(
        CONVERSATION,
        &message(6, "Progress update received: completed at 100%", json!({})),
    );
    assert_eq!(scratch.rows("tasks", "state"), ["done"]);
}

#[test]
fn tables_fold_repeats_so_that_real_errors_show() {
    let scratch = Scratch::with(
        CONVERSATION,
        failure(&at(0), "request_next_task", "No project") + &waits(30, 3000),
    );
    scratch.run("failures").says("No project").says("×100 since 10:00:30");
    scratch.run("correlate --limit 1").says("No project");
    assert_eq!(scratch.rows("failures", "tool").len(), 101);
}

#[test]
fn show_hides_values_unless_asked_and_reads_compressed_files() {
    let line = refusal(
        &at(1),
        "book",
        json!({"seat": "window-7", "token": "t0ps3cret"}),
        json!({"error": "Full", "free": "aisle-9"}),
    );
    let scratch = Scratch::with("a.jsonl.gz", gzip(success(&at(0), "ping") + &line));
    let hidden = scratch.run("show a.jsonl.gz:2");
    hidden.says("seat, token").says("MCP tool 'ping' succeeded");
    assert!(!hidden.out.contains("window-7") && !hidden.out.contains("aisle-9"), "{hidden:?}");
    let shown = scratch.run("show --values a.jsonl.gz:2");
    assert!(!shown.says("window-7").says("aisle-9").out.contains("t0ps3cret"), "{shown:?}");
    scratch.run("show a.jsonl.gz:9").exits(1).says("has no line 9");
}

#[test]
fn the_calls_of_other_tools_do_not_mend_one_that_still_fails() {
    let log: String = (0..12)
        .map(|n| calls(10 * n, "create_project", 1, 1) + &calls(10 * n + 1, "ping", 1, 0))
        .collect();
    let scratch = Scratch::with(CONVERSATION, log + &calls(200, "ping", 60, 0));
    assert_eq!(found(&scratch, 300), ["failing 00:00"]);
    let [early, late] =
        [60, 300].map(|until| scratch.rows(&format!("incidents --until {}", at(until)), "id"));
    assert_eq!(early, late);
}

#[test]
fn a_gridlock_that_returns_before_the_next_notice_is_seen_in_the_python_log() {
    let scratch = Scratch::with(
        CONVERSATION,
        gridlock(&at(0)) + &handout(&at(60), "ana", "Maps", &[]) + &waits(90, 150),
    );
    let line = "CRITICAL:src.core.gridlock_detector:🚨 GRIDLOCK DETECTED: 2/2 TODO tasks blocked, 0 in progress\n";
    scratch.write(PYTHON, [LISTENING, REQUEST, line, &report(120)].concat());
    assert_eq!(found(&scratch, 160), ["gridlock 00:00 01:00", "gridlock 02:00"]);
}

#[test]
fn show_masks_a_secret_that_begins_above_its_lines() {
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n",
        "UExBTlRFRFBMQU5URUQ\n".repeat(20)
    );
    let scratch = Scratch::with(PYTHON, [REQUEST, &key].concat());
    assert!(
        !scratch.run(&format!("show {PYTHON}:12")).exits(0).out.contains("UExBTlRFRFBMQU5URUQ")
    );
}

#[test]
fn show_gives_no_chat_text_even_with_values() {
    let scratch = Scratch::new();
    scratch.copy(&crate::support::fixture("claude-code/projects"), "projects");
    let file = crate::support::files_under(&scratch.path("projects"))
        .into_iter()
        .find(|it| it.extension().is_some_and(|end| end == "jsonl"))
        .unwrap();
    let log = std::fs::read_to_string(file).unwrap();
    let chat = json!({"type": "user", "sessionId": "s", "uuid": "u", "timestamp": at(0), "message": {"role": "user", "content": "PRIVATE"}});
    scratch.write("a.jsonl", format!("{log}{chat}\n"));
    let shown = scratch.run(&format!("show --values a.jsonl:{}", log.lines().count() + 1));
    assert!(!shown.exits(0).says("type: user").out.contains("PRIVATE"), "{shown:?}");
}
