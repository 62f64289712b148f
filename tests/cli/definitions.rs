//! Formats that are inferred, defined by the user, or built in as data; and spans.

use proptest::prelude::*;
use serde_json::json;

use crate::support::{Scratch, fixture_text, library::seeded, listed};

const CALL: &str = "tool outcome duration_ms error";

/// In each line, `@1.5` stands for a time that many seconds past nine.
fn log(lines: &[&str]) -> String {
    let stamp = |found: &regex::Captures| {
        format!("2026-05-04T09:00:{:06.3}Z", found[1].parse::<f64>().unwrap())
    };
    regex::Regex::new(r"@(\d+\.\d+)").unwrap().replace_all(&(lines.join("\n") + "\n"), stamp).into()
}

#[track_caller]
fn infers(lines: &[&str], calls: &[&str]) {
    let scratch = Scratch::with("a.log", log(lines));
    assert_eq!(scratch.rows("activity a.log", CALL), calls);
    scratch.write("a.toml", &scratch.run("sources --suggest a.log").exits(0).out);
    assert_eq!(scratch.rows("activity --input-format a.toml a.log", CALL), calls);
}

#[test]
fn a_start_and_an_end_are_one_call() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch
            .rows("activity @own-logs/hire.log", "server tool outcome duration_ms argument_names"),
        [
            r#"hire find_bike ok 18.0 ["size"]"#,
            r#"hire book_bike ok 240.0 ["size"]"#,
            r#"hire book_bike failed 31.0 ["size"]"#,
            r#"hire find_bike ok 22.0 ["size"]"#,
        ]
    );
    scratch.run("summary @own-logs/hire.log").says("inferred: tool from tool, outcome from msg");
}

#[test]
fn calls_at_once_pair_by_their_durations_which_also_show_the_unit() {
    infers(
        &[
            r#"{"timestamp":"@1.0","message":"Calling tool cancel_job","toolName":"cancel_job"}"#,
            r#"{"timestamp":"@1.1","message":"Calling tool cancel_job","toolName":"cancel_job"}"#,
            r#"{"timestamp":"@1.25","message":"Tool succeeded","toolName":"cancel_job","duration":0.25}"#,
        ],
        &["cancel_job unanswered", "cancel_job ok 250.0"],
    );
}

#[test]
fn an_outcome_field_beats_the_message() {
    infers(
        &[
            r#"@1.5 INFO Tool call completed {"toolName":"a","toolStatus":"SUCCEEDED","durationMs":5}"#,
            r#"@2.5 INFO Tool call completed {"toolName":"a","toolStatus":"SOFT_FAIL","durationMs":6}"#,
            r#"@3.5 INFO Tool call completed {"toolName":"a","toolStatus":"ABORTED","durationMs":7}"#,
            r#"@4.5 INFO Tool call completed {"toolName":"a","toolStatus":"ODD","durationMs":8}"#,
        ],
        &["a ok 5.0", "a failed 6.0 INFO Tool call completed", "a cancelled 7.0", "a unknown 8.0"],
    );
    infers(
        &[
            r#"{"time":"@1.5","msg":"tool call finished","gen_ai.tool.name":"a","mcp.tool.is_error":false,"duration":2500000}"#,
            r#"{"time":"@2.5","msg":"tool call finished","gen_ai.tool.name":"a","mcp.tool.is_error":true,"duration":90000}"#,
        ],
        &["a ok 2.5", "a failed 0.09 tool call finished"],
    );
}

#[test]
fn nested_keys_are_found_but_not_those_of_arguments() {
    infers(
        &[
            r#"{"time":"@1.5","msg":"audit_event","type":"mcp_tool_call","outcome":"success","target":{"name":"a"},"metadata":{"extra":{"duration_ms":4}}}"#,
            r#"{"time":"@2.5","msg":"audit_event","type":"mcp_prompt_get","outcome":"failure","target":{"name":"p"}}"#,
            r#"{"time":"@3.5","msg":"audit_event","type":"mcp_tool_call","outcome":"application_error","target":{"name":"a"}}"#,
        ],
        &["a ok 4.0", "a failed audit_event"],
    );
    infers(
        &[
            r#"{"timestamp":"@1.5","toolName":"a","arguments":{"status":"failed","tool":"b"},"output":{"content":[]},"duration":3}"#,
            r#"{"timestamp":"@2.5","toolName":"a","arguments":{},"output":{"isError":true},"duration":3}"#,
        ],
        &["a ok", "a failed"],
    );
}

#[test]
fn a_plain_name_is_the_tools_only_if_it_changes_from_call_to_call() {
    let lines = [
        r#"{"ts":"@1.5","event":"tool_call","name":"a","ok":true,"latency_s":0.5}"#,
        r#"{"ts":"@2.5","event":"tool_call","name":"b","ok":false,"err":"shut","latency_s":2}"#,
    ];
    infers(&lines, &["a ok 500.0", "b failed 2000.0 shut"]);
    Scratch::with("a.log", log(&[lines[0], lines[0]])).run("summary a.log").exits(1);
}

#[test]
fn a_failure_under_a_neutral_message_is_found_in_its_other_usual_places() {
    for (good, bad, error) in [
        (r#""code":"OK""#, r#""code":"NOT_FOUND","why":"shut""#, "shut"),
        (r#""success":1"#, r#""success":0"#, "tool call done"),
        (r#""result":[]"#, r#""result":{"success":false}"#, "tool call done"),
        (r#""error_class":null"#, r#""error_class":"Timeout""#, "Timeout"),
    ] {
        let line =
            |fields| format!(r#"{{"ts":"@1.5","msg":"tool call done","tool":"a",{fields}}}"#);
        let lines = [line(good), line(bad).replace("@1", "@2")];
        infers(&[&lines[0], &lines[1]], &["a ok", &format!("a failed {error}")]);
    }
}

#[test]
fn gos_default_time_is_read() {
    let scratch = Scratch::with("a.log", "2026/05/04 09:00:01 INFO tool call completed tool=a\n");
    assert_eq!(scratch.rows("activity a.log", "time outcome"), ["2026-05-04T09:00:01Z ok"]);
}

#[test]
fn pairs_are_read_with_or_without_text_before_them() {
    infers(
        &[
            "2026-05-04 09:00:01,000 INFO Processing request of type CallToolRequest",
            "2026-05-04 09:00:01,100 INFO mcp_tool_call tool=a status=ok elapsed_ms=3",
            "2026-05-04 09:00:02,100 INFO mcp_tool_call tool=a status=error elapsed_ms=4 error=no such page",
        ],
        &["a ok 3.0", "a failed 4.0 no such page"],
    );
    infers(
        &[
            "@1.5 info request http.status=200 mcp.method.name=tools/call gen_ai.tool.name=a duration=12ms",
            "@2.5 info request http.status=200 mcp.method.name=tools/list duration=1ms",
            r#"@3.5 info request http.status=200 mcp.method.name=tools/call gen_ai.tool.name=a mcp.error.code=-32602 mcp.error.message="bad size" duration=2ms"#,
        ],
        &["a ok 12.0", "a failed 2.0 bad size"],
    );
}

#[test]
fn two_lines_about_one_ending_are_one_call() {
    infers(
        &[
            r#"time=@1.1 level=DEBUG msg="Calling tool" tool_name=a"#,
            r#"time=@1.2 level=DEBUG msg="Finished calling tool" tool_name=a duration=99.5ms"#,
            r#"time=@1.201 level=DEBUG msg="Calling tool" tool_name=a"#,
            r#"time=@1.202 level=DEBUG msg="Finished calling tool" tool_name=a duration=812µs"#,
            r#"time=@1.202 level=ERROR msg="Failed calling tool" tool_name=a error="bad query""#,
        ],
        &["a ok 99.5", "a failed 0.812 bad query"],
    );
    infers(
        &[
            r#"{"ts":"@1.1","message":"tool_call","tool":"a","status":"ok","duration_ms":1}"#,
            r#"{"ts":"@1.101","message":"tool_call","tool":"a","status":"error","error":"shut","duration_ms":1}"#,
            r#"{"ts":"@1.104","message":"Tool 'a' raised an unexpected exception"}"#,
            r#"{"ts":"@1.11","message":"Tool 'a' rejected arguments: ['n']"}"#,
        ],
        &["a ok 1.0", "a failed 1.0 shut", "a failed rejected arguments: ['n']"],
    );
}

#[test]
fn other_lines_that_carry_the_tools_name_are_no_calls() {
    infers(
        &[
            r#"{"time":"@0.5","level":"info","msg":"tool registered","tool":"a"}"#,
            r#"{"time":"@1.1","level":"info","msg":"query completed","tool":"a","ms":2}"#,
            r#"{"time":"@1.2","level":"error","msg":"cache write failed","tool":"a","err":"full"}"#,
            r#"{"time":"@1.3","level":"info","msg":"tool call completed","tool":"a","ms":200}"#,
        ],
        &["a ok 200.0"],
    );
}

#[test]
fn an_ending_may_name_its_call_by_id_alone() {
    infers(
        &[
            r#"{"time":"@1.1","msg":"tool call started","tool":"a","reqId":1}"#,
            r#"{"time":"@1.2","msg":"tool call started","tool":"b","reqId":2}"#,
            r#"{"time":"@1.3","msg":"tool call failed","reqId":1,"error":"shut"}"#,
            r#"{"time":"@1.6","msg":"tool call completed","reqId":2}"#,
        ],
        &["a failed 200.0 shut", "b ok 400.0"],
    );
}

#[test]
fn failures_alone_get_no_rate_and_their_starts_no_outcome() {
    let lines = [
        r#"{"time":"@1.1","msg":"tool call:","tool_name":"a"}"#,
        r#"{"time":"@2.1","msg":"tool call:","tool_name":"a"}"#,
        r#"{"time":"@2.2","msg":"Tool call error:","tool_name":"a","error":"shut"}"#,
    ];
    infers(&lines, &["a unknown", "a failed 100.0 shut"]);
    let scratch = Scratch::with("a.log", log(&lines));
    assert!(scratch.json("summary a.log")["totals"]["failure_rate"].is_null());
}

#[test]
fn a_failure_far_below_the_sample_is_found() {
    let good =
        r#"{"time":"@1.1","level":30,"msg":"tool call completed","tool":"a","durationMs":1}"#;
    let bad =
        r#"{"time":"@2.1","level":50,"msg":"handler threw","tool":"a","err":{"message":"shut"}}"#;
    let scratch = Scratch::with("a.log", log(&[good]).repeat(2000) + &log(&[bad]));
    assert_eq!(scratch.totals("a.log"), (2001, 1));
    assert_eq!(scratch.rows("failures a.log", "error"), ["shut"]);
}

#[test]
fn logs_of_other_tools_are_refused() {
    for line in [
        r#"{"time":"@1.1","msg":"step failed","tool":"eslint","status":"failed","duration_ms":9}"#,
        r#"{"time":"@1.1","msg":"tool failed","tool":"gcc","exit_code":1,"args":["-c"]}"#,
        r#"{"time":"@1.1","tool":"node","status":"ok"}"#,
        r#"time=@1.1 msg="tool change completed" tool=drill status=ok"#,
        r#"time=@1.1 msg="tool installed" tool=ripgrep success=true"#,
        r#"{"time":"@1.1","type":"tool_result","tool_name":"Bash","success":true}"#,
        r#"{"time":"@1.1","msg":"Calling tool","tool":"find_bike"}"#,
    ] {
        Scratch::with("a.log", log(&[line])).run("summary a.log").exits(1).says("known format");
    }
}

#[test]
fn an_inferred_log_is_followed() {
    let scratch = Scratch::with("logs/a.log", fixture_text("own-logs/hire.log"));
    let running = scratch.start("failures --follow --since all --format jsonl logs");
    assert_eq!(running.json()["error"], "card declined");
    let line = json!({"level": 50, "time": 1777886000000u64, "tool": "a", "err": "shut", "msg": "tool call failed"});
    scratch.append("logs/a.log", &format!("{line}\n"));
    assert_eq!(running.json()["error"], "shut");
}

const DEFINITION: &str = r#"syntax = "text"
header = '^(?<time>\S+ \S+) (?<message>.*)'
time_format = "%d/%m/%Y %T"
duration_unit = "s"
server_in_path = '(?<server>\w+)\.log'

[[line]]
event = "ok"
pattern = '^ran (?<tool>\S+) (?<duration>\S+)'
samples = ["04/05/2026 09:00:00 ran a 0.5"]

[[line]]
event = "call"
pattern = '^run (?<tool>\S+)'

[[line]]
event = "died"
pattern = '^fatal: (?<error>.*)'
"#;

#[cfg(target_os = "linux")]
#[test]
fn a_definition_in_the_configuration_folder_is_used() {
    let text = "04/05/2026 09:00:01 ran a 1.5\n04/05/2026 09:00:02 run b\n04/05/2026 09:00:04 fatal: no memory\n";
    let scratch = Scratch::with("pumps.log", text);
    scratch.write(".config/mcplog/formats/mine.toml", DEFINITION);
    assert_eq!(scratch.rows("sources pumps.log", "format"), ["mine"]);
    assert_eq!(
        scratch.rows("activity --input-format mine pumps.log", "time server tool kind duration_ms"),
        ["2026-05-04T09:00:01Z pumps a 1500.0", "2026-05-04T09:00:04Z pumps b disconnect 2000.0"]
    );
    assert_eq!(scratch.rows("servers pumps.log", "server state"), ["pumps disconnected"]);
}

#[test]
fn a_mistake_in_a_definition_is_named_with_its_line() {
    for (right, wrong, message) in [
        ("duration_unit", "duration_units", "a.toml:4: unknown field `duration_units`"),
        ("\"died\"", "\"dead\"", "a.toml:17: unknown variant `dead`"),
        ("^run (", "^run ((", "a.toml:14: regex parse error"),
        ("<error>", "<eror>", "a.toml:18: `eror` is not used"),
        ("ran a", "run a", "a.toml:10: this sample is taken by"),
        ("ran a", "did a", "a.toml:10: this sample does not fit its [[line]]"),
        ("%d/%m", "%d-%m", "a.toml:10: this sample has a time that cannot be read"),
        ("duration_unit = \"s\"", "", "a.toml:10: this sample has a duration with no unit"),
        ("samples =", "#", "a.toml:1: no [[line]] has `samples`"),
        ("\"call\"", "\"call\"\nhas = 'level'", "a.toml:14: text has no keys"),
    ] {
        let scratch = Scratch::with("a.toml", DEFINITION.replace(right, wrong));
        scratch.run("summary --input-format a.toml @own-logs").exits(2).says(message);
    }
    Scratch::new().run("summary --input-format nope @own-logs").exits(2).says("no format is named");
}

#[test]
fn a_draft_leaves_out_arguments_and_says_when_it_has_nothing_to_go_on() {
    let scratch = Scratch::with("a.log", "nothing to see\n");
    assert!(!scratch.run("sources --suggest @own-logs/hire.log").exits(0).out.contains("size"));
    scratch.run("sources --suggest a.log").exits(1).says("fill in the draft").says("[[line]]");
    scratch.run("sources --suggest @zed").exits(0).says("is read as zed");
}

/// Each server's client, name and state, and each of its faults.
fn servers(scratch: &Scratch, logs: &str) -> Vec<String> {
    let answer = scratch.json(&format!("servers --full {logs}"));
    let describe = |row: &serde_json::Value| {
        let mut faults = listed(&row["faults"], "message stderr");
        faults.sort();
        [listed(&json!([row]), "server state"), faults].concat().join(" | ")
    };
    let mut rows: Vec<_> = answer["rows"].as_array().unwrap().iter().map(describe).collect();
    rows.sort();
    rows
}

#[test]
fn clients_text_logs_show_failed_starts() {
    for (logs, expected) in [
        ("@zed", "tyres failed-start | Context server request timeout | failed to spawn command"),
        ("@codex-log", "lamps failed-start | handshaking with MCP server failed"),
        ("@opencode-log", "saddles failed-start | server unavailable"),
        (
            "@copilot-log",
            "pedals failed-start | MCP server process exited before completing the MCP initialize handshake (exit code 1) Traceback (most recent call last):\nKeyError: 'PEDALS_URL'",
        ),
        (
            "@gemini-debug",
            "spokes failed-start | MCP error -32000: Connection closed npm error code E404\nnpm error 404 Not Found",
        ),
    ] {
        assert_eq!(servers(&Scratch::new(), logs), [expected]);
    }
    let remote = servers(&Scratch::new(), "@mcp-remote");
    assert_eq!(remote.len(), 1);
    assert!(remote[0].starts_with("hub.example.org failed-start | SseError: SSE error: Non-200"));
    assert_eq!(remote[0].matches(" | ").count(), 1);
}

#[test]
fn cursor() {
    let scratch = Scratch::new();
    assert_eq!(
        servers(&scratch, "@cursor"),
        [
            "kiosk failed-start | Client closed for command Traceback (most recent call last):\n  File \"/srv/kiosk/main.py\", line 3, in <module>\nKeyError: 'KIOSK_URL'",
            "sprocket disconnected | Client closed for command RangeError: chain too long",
        ]
    );
    assert_eq!(
        scratch.rows("activity @cursor", "client server tool outcome kind duration_ms"),
        [
            "Cursor sprocket gear_ratio unknown 250.0",
            "Cursor sprocket order_chain failed disconnect 100.0"
        ]
    );
    assert!(scratch.json("summary @cursor")["totals"]["failure_rate"].is_null());
}

#[test]
fn the_servers_behind_dockers_gateway_are_named_alone_and_in_a_clients_log() {
    let racks =
        r#"racks failed-start | failed to connect: calling "initialize": EOF RACKS_URL is not set"#;
    let text = format!(
        "2026-05-04 09:00:00.100 [info] Starting new stdio process with command: docker mcp gateway run\n\
         2026-05-04 09:00:00.500 [error] {}\
         2026-05-04 09:00:01.000 [info] Found 4 tools\n",
        fixture_text("docker-gateway/gateway.log")
    );
    let scratch = Scratch::with("MCP user-hub.log", text);
    assert_eq!(servers(&scratch, "@docker-gateway"), [racks, "routes up"]);
    assert_eq!(servers(&scratch, "'MCP user-hub.log'"), ["hub up", racks, "routes up"]);
}

#[test]
fn contextforge() {
    assert_eq!(
        Scratch::new().rows("activity @contextforge", CALL),
        [
            "hire-book-bike ok 40.5",
            "hire-book-bike failed 40.5 no bikes left",
            "fly failed 2.0 Tool not found: fly"
        ]
    );
}

#[test]
fn the_spans_of_one_call_count_once() {
    let (scratch, fields) = (Scratch::new(), &format!("server {CALL}"));
    assert_eq!(
        scratch.rows("activity @otel", fields),
        [
            "workshop true_wheel ok 20.0",
            "workshop true_wheel failed 40.0 the rim is cracked",
            "workshop true_wheel unknown 700.0",
            "paint mix_paint ok 12.5",
            "paint mix_paint failed 12.5 out of blue",
        ]
    );
    for line in fixture_text("otel/traces.jsonl").split_inclusive('\n') {
        scratch.append(if line.contains("workshop") { "server.json" } else { "client.json" }, line);
    }
    assert_eq!(scratch.totals("client.json server.json"), (3, 1));
    assert_eq!(scratch.totals("--server workshop client.json server.json"), (2, 1));
}

#[test]
fn exported_spans_read_back_with_the_same_figures() {
    let scratch = Scratch::new();
    for logs in
        ["@marcus", "@backlog", "@structlog/json", "@dbwizard", "@cursor", "@otel", "@own-logs"]
    {
        scratch.run(&format!("export otlp --redact none -o spans.json {logs}")).exits(0);
        let figures = |logs| {
            let fields = "server tool calls ok failures cancelled unanswered unknown told_to_wait retries exhausted failure_rate timed p50_ms max_ms";
            scratch.rows(&format!("summary {logs}"), fields)
        };
        assert_eq!(figures("spans.json"), figures(logs), "{logs}");
        std::fs::remove_file(scratch.path("spans.json")).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Each call has a server span below one or two client spans, and any of them may show a failure.
    #[test]
    fn spans_pair_in_any_order(
        (calls, order) in prop::collection::vec(prop::collection::vec(any::<bool>(), 2..4), 1..6)
            .prop_flat_map(|calls| (Just(calls), Just((0..20).collect::<Vec<usize>>()).prop_shuffle()))
    ) {
        let span = |id: usize| {
            let (chain, depth) = (calls.get(id / 4)?, id % 4);
            let span = json!({
                "traceId": "ab", "spanId": format!("{id}"), "name": "tools/call a",
                "parentSpanId": if depth == 0 { "agent".into() } else { format!("{}", id - 1) },
                "kind": if depth + 1 == chain.len() { 2 } else { 3 },
                "status": {"code": if *chain.get(depth)? { 2 } else { 0 }},
                "attributes": [{"key": "mcp.method.name", "value": {"stringValue": "tools/call"}}],
            });
            Some(format!("{}\n", json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})))
        };
        let scratch = Scratch::with("a.json", order.into_iter().filter_map(span).collect::<String>());
        let failures = calls.iter().filter(|chain| chain.contains(&true)).count();
        prop_assert_eq!(scratch.totals("a.json"), (calls.len() as u64, failures as u64));
    }
}
