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
fn every_tool_answers_without_absolute_paths() {
    let scratch = Scratch::new();
    let mut server = scratch.start("mcp @marcus @agent-inspect");
    let tools = ask(&mut server, "tools/list", json!({}))["tools"].take();
    assert_eq!(listed(&tools, "annotations.readOnlyHint"), ["true"; 19]);
    for tool in tools.as_array().unwrap() {
        let required = tool["inputSchema"]["required"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap());
        let arguments = required
            .map(|name| (name, if name == "at" { "2026-04-01" } else { "run_bad" }))
            .collect();
        let result = call(&mut server, tool["name"].as_str().unwrap(), arguments);
        assert!(
            result["structuredContent"].is_object()
                && !result.to_string().contains(env!("CARGO_MANIFEST_DIR")),
            "{result}"
        );
    }
    let summary = call(&mut server, "get_tool_summary", json!({"server": "marcus"}));
    assert_eq!(
        summary["structuredContent"]["rows"],
        scratch.json("summary --server marcus @marcus")["rows"]
    );
}

#[test]
fn trace_tools_are_offered_only_with_traces() {
    let tools = ask(&mut Scratch::new().start("mcp @marcus"), "tools/list", json!({}));
    assert_eq!(listed(&tools["tools"], "name").len(), 8);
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
