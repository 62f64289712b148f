//! Lines of a Marcus conversation log.

use serde_json::{Value, json};

/// So many seconds after 10:00 UTC on 2026-03-09.
pub fn at(seconds: i64) -> String {
    let start: chrono::DateTime<chrono::Utc> = "2026-03-09T10:00:00Z".parse().unwrap();
    (start + chrono::TimeDelta::seconds(seconds))
        .to_rfc3339_opts(chrono::SecondsFormat::Micros, true)
}

fn thought(time: &str, thought: &str, context: Value) -> String {
    format!(
        r#"{{"conversation_type": "internal_thinking", "thought": "{thought}", "context": {}, "timestamp": "{time}", "event": "pm_thinking", "logger": "marcus", "level": "debug"}}"#,
        context.to_string().replace("\":", "\": ")
    ) + "\n"
}

pub fn success(time: &str, tool: &str) -> String {
    thought(
        time,
        &format!("MCP tool '{tool}' succeeded"),
        json!({"tool_name": tool, "arguments": {}, "response": {"success": true}}),
    )
}

pub fn gridlock(time: &str) -> String {
    thought(time, "🚨 PROJECT GRIDLOCK DETECTED", json!({}))
}

pub fn refusal(time: &str, tool: &str, arguments: Value, response: Value) -> String {
    let line = json!({
        "tool_name": tool, "arguments": arguments, "error": response.get("error").unwrap_or(&"Unknown error".into()), "response": response,
        "event": format!("MCP tool '{tool}' returned failure"), "logger": "marcus", "level": "warning", "timestamp": time,
    });
    format!("{line}\n")
}

pub fn failure(time: &str, tool: &str, error: &str) -> String {
    refusal(time, tool, json!({"agent_id": "a1"}), json!({"success": false, "error": error}))
}

pub fn wait(time: &str) -> String {
    let response = json!({"success": false, "message": "Nothing yet", "retry_after_seconds": 30});
    refusal(time, "request_next_task", json!({"agent_id": "a1"}), response)
}

/// One call a second from `start`, of which the first `failures` fail.
pub fn calls(start: i64, tool: &str, count: i64, failures: i64) -> String {
    let call = |n| {
        if n < failures {
            failure(&at(start + n), tool, "Board is down")
        } else {
            success(&at(start + n), tool)
        }
    };
    (0..count).map(call).collect()
}

/// One call a second from `start`, with `failures` spread among them so that the last one fails.
pub fn flaky(start: i64, tool: &str, count: i64, failures: i64) -> String {
    let fails = |n: i64| (n + 1) * failures / count > n * failures / count;
    (0..count).map(|n| calls(start + n, tool, 1, fails(n).into())).collect()
}

/// A call of an agent's that succeeded.
pub fn step(time: &str, tool: &str, arguments: Value, response: Value) -> String {
    let context = json!({"tool_name": tool, "arguments": arguments, "response": response});
    thought(time, &format!("MCP tool '{tool}' succeeded"), context)
}

/// The task's id is its name in lower case.
pub fn handout(time: &str, agent: &str, task: &str, dependents: &[&str]) -> String {
    let dependents: Value = dependents
        .iter()
        .map(|name| json!({"task_id": name.to_lowercase(), "task_name": name}))
        .collect();
    let task = json!({"id": task.to_lowercase(), "name": task, "full_context": {"dependent_tasks": dependents}});
    step(
        time,
        "request_next_task",
        json!({"agent_id": agent}),
        json!({"success": true, "task": task}),
    )
}

pub fn progress(time: &str, agent: &str, task: &str, percent: u32) -> String {
    let status = if percent == 100 { "completed" } else { "in_progress" };
    let arguments = json!({"agent_id": agent, "task_id": task.to_lowercase(), "status": status, "progress": percent});
    step(time, "report_task_progress", arguments, json!({"success": true}))
}

pub fn blocker(time: &str, agent: &str, task: &str, words: &str) -> String {
    let arguments =
        json!({"agent_id": agent, "task_id": task.to_lowercase(), "blocker_description": words});
    step(time, "report_blocker", arguments, json!({"success": true}))
}

/// An agent is told to wait every 30 seconds, from one moment up to another.
pub fn waits(from: i64, to: i64) -> String {
    (from..=to).step_by(30).map(|second| wait(&at(second))).collect()
}
