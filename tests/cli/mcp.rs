//! The official Python client has its turn in `tests/real`.

use serde_json::{Value, json};

use crate::support::{Running, Scratch, lines::*, listed};

fn ask(server: &mut Running, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    server.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
    server.json()["result"].take()
}

fn call(server: &mut Running, tool: &str, arguments: Value) -> Value {
    ask(server, "tools/call", json!({"name": tool, "arguments": arguments}))
}

#[test]
fn every_tool_gives_what_its_command_does_without_absolute_paths() {
    let scratch = Scratch::new();
    let mut server = scratch.start("mcp @marcus @agent-inspect");
    let tools = ask(&mut server, "tools/list", json!({}))["tools"].take();
    assert!(listed(&tools, "annotations.readOnlyHint").iter().all(|hint| hint == "true"));
    for tool in tools.as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        // The command, a part of the tool's answer, and the same part of the command's.
        let of_run = |own, key| ("runs run_bad", own, format!("/rows/0{key}"));
        let same = |command, part: &'static str| (command, part, part.to_owned());
        let (command, own, theirs) = match name {
            "get_tool_summary" => same("summary", "/totals"),
            "list_failed_calls" => same("failures -n 20", "/rows/0/error"),
            "correlate_failures" => same("correlate", "/issues"),
            "get_health" => same("health", "/status"),
            "list_incidents" => same("incidents", "/rows/0/id"),
            "list_tasks" => same("tasks", "/states"),
            "show_call" => ("failures", "/call/error", "/rows/0/error".into()),
            "list_server_faults" => same("servers", "/rows/0/calls"),
            "list_activity" => same("activity -n 20", "/rows/0/time"),
            "compare_periods" => same("compare --at 2026-04-01", "/totals"),
            "create_share_checked_evidence" => same("", ""),
            "list_recent_runs" => same("runs", "/total"),
            "list_recent_failures" => same("runs run_bad", "/rows/0/first_failure"),
            "get_run_summary" | "get_trace_facts" => of_run("/facts", "/facts"),
            "get_execution_tree" => of_run("/steps", "/steps"),
            "get_first_causal_failure" => of_run("/first_failure", "/first_failure"),
            "get_slowest_path" => of_run("/slowest_path", "/slowest_path"),
            "get_contract_failures" => of_run("/findings", "/findings"),
            "get_failed_observations" => of_run("/failed_observations", "/failed_observations"),
            "get_adapter_diagnostics" => of_run("/schemas", "/facts/schemas"),
            "compare_runs" => same("compare --runs run_bad run_good", "/rows"),
            other => panic!("{other} is not tested"),
        };
        let value = |name: &str| match name {
            "at" => "2026-04-01",
            "location" => "marcus/logs/conversations/conversations_20260309_140000.jsonl:8",
            "rightRunId" => "run_good",
            _ => "run_bad",
        };
        let required = tool["inputSchema"]["required"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap());
        let result = call(&mut server, name, required.map(|name| (name, value(name))).collect())["structuredContent"].take();
        assert!(!result.to_string().contains(env!("CARGO_MANIFEST_DIR")), "{result}");
        if name == "create_share_checked_evidence" {
            assert!(result["summary"].as_str().unwrap().contains("request_next_task"), "{result}");
            continue;
        }
        let expected = scratch.json(&format!("{command} @marcus @agent-inspect"));
        assert_eq!(
            result.pointer(own).expect(name),
            expected.pointer(&theirs).expect(name),
            "{name}"
        );
    }
}

#[test]
fn trace_tools_are_offered_only_with_traces() {
    let tools = ask(&mut Scratch::new().start("mcp @marcus"), "tools/list", json!({}));
    assert_eq!(listed(&tools["tools"], "name").len(), 11);
}

#[cfg(unix)]
#[test]
fn nothing_reaches_outside_its_paths() {
    let scratch = Scratch::with("logs/a.jsonl", calls(0, "inside", 1, 0));
    scratch.write("other.jsonl", calls(0, "outside", 1, 0));
    std::os::unix::fs::symlink("../other.jsonl", scratch.path("logs/link.jsonl")).unwrap();
    let mut server = scratch.start("mcp logs");
    assert_eq!(
        listed(&call(&mut server, "list_activity", json!({}))["structuredContent"]["rows"], "tool"),
        ["inside"]
    );
    assert_eq!(call(&mut server, "list_activity", json!({"path": "other.jsonl"}))["isError"], true);
}

#[test]
fn a_large_result_is_cut_and_says_so() {
    let scratch =
        Scratch::with("a.jsonl", failure(&at(0), "ping", &"long ".repeat(2000)).repeat(200));
    let result = call(
        &mut scratch.start("mcp a.jsonl"),
        "list_failed_calls",
        json!({"limit": 500}),
    )["structuredContent"]
        .take();
    assert!(
        result.to_string().len() < 61_000 && result["truncated"] == true && result["total"] == 200
    );
}

#[test]
fn the_end_of_input_is_a_quiet_end() {
    assert_eq!(Scratch::new().run("mcp @marcus").exits(0).out, "");
}
