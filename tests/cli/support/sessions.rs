//! Made-up sessions whose truth is known, written out as each of their witnesses would log them.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Client {
    ClaudeCode,
    Codex,
    Desktop,
    /// An agent with no log of its own, which calls Marcus.
    Agent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Ok,
    Error,
    Timeout,
    /// The server dies under the call, and is started again.
    Crash,
    /// The server answers, and Claude Code refuses the result.
    TooLarge,
    /// Claude Code or Codex never sends it.
    Declined,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub client: Client,
    pub tool: &'static str,
    pub ending: Ending,
    /// Milliseconds.
    start: i64,
    end: i64,
    id: usize,
}

/// The lines of each file, by its path, with the time at which each is written.
pub type Logs = BTreeMap<String, Vec<(i64, String)>>;

/// Each client calls one tool after another, while the others do the same.
pub fn sessions() -> impl Strategy<Value = Vec<Call>> {
    use Ending::*;
    let client =
        prop::sample::select(&[Client::ClaudeCode, Client::Codex, Client::Desktop, Client::Agent]);
    let ending =
        prop::sample::select(&[Ok, Ok, Ok, Ok, Error, Error, Timeout, Crash, TooLarge, Declined]);
    let call =
        (client, prop::sample::select(&["find", "book.seat"]), ending, 30..900i64, 5..700i64);
    prop::collection::vec(call, 1..40).prop_map(|calls| {
        let mut clocks = [1000; 4];
        let call = |(id, (client, tool, ending, pause, took))| {
            let ending = match (client, ending) {
                (Client::ClaudeCode, _) | (Client::Codex, Declined) => ending,
                (Client::Agent, Timeout | Crash) | (_, TooLarge | Declined) => Ok,
                _ => ending,
            };
            let start = clocks[client as usize] + pause;
            clocks[client as usize] = start + took + if ending == Crash { 6000 } else { 0 };
            Call { client, tool, ending, start, end: start + took, id }
        };
        calls.into_iter().enumerate().map(call).collect()
    })
}

fn stamp(millis: i64) -> String {
    let time = chrono::DateTime::from_timestamp_millis(1_780_272_000_000 + millis).unwrap();
    time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}

impl Call {
    /// `server tool outcome kind`, as a listing of calls should have it.
    pub fn truth(&self) -> Option<String> {
        let ending = match self.ending {
            Ending::Ok => "ok",
            Ending::Error if self.client == Client::Agent => "failed",
            Ending::Error => "failed tool-error",
            Ending::Timeout => "failed timeout",
            Ending::Crash => "failed disconnect",
            Ending::TooLarge => "failed too-large",
            Ending::Declined => return None,
        };
        let server = if self.client == Client::Agent { "marcus" } else { "ferry_db" };
        Some(format!("{server} {} {ending}", self.tool))
    }

    fn error(&self) -> String {
        format!("No seat {}", self.id)
    }

    fn result(&self) -> Value {
        let failed = self.ending == Ending::Error;
        json!({"content": [{"type": "text", "text": if failed { self.error() } else { "done".into() }}], "isError": failed})
    }
}

struct Writer(Logs);

impl Writer {
    fn add(&mut self, path: &str, at: i64, line: impl ToString) {
        self.0.entry(path.into()).or_default().push((at, line.to_string() + "\n"));
    }

    fn claude_code(&mut self, call: &Call) {
        let Call { tool, start, end, id, ending, .. } = *call;
        let message = match ending {
            Ending::Ok => "done".into(),
            Ending::Error => call.error(),
            Ending::Timeout => "MCP error -32001: Request timed out".into(),
            Ending::Crash => "Connection closed".into(),
            Ending::TooLarge => {
                "Error: result (900,000 characters) exceeds maximum allowed tokens.".into()
            }
            Ending::Declined => "Permission to use this tool was denied".to_owned(),
        };
        let name = format!("mcp__ferry_db__{}", tool.replace('.', "_"));
        let is_error = !matches!(ending, Ending::Ok | Ending::TooLarge);
        for (at, role, block) in [
            (
                start - 20,
                "assistant",
                json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {"seat": id}}),
            ),
            (
                end + 4,
                "user",
                json!({"type": "tool_result", "tool_use_id": format!("toolu_{id}"), "content": message, "is_error": is_error}),
            ),
        ] {
            // A fork repeats the start of the session under its own id.
            for session in ["main", "fork"].into_iter().take(if id < 12 { 2 } else { 1 }) {
                let row = json!({"type": role, "uuid": format!("{id}{role}"), "parentUuid": null, "sessionId": session, "timestamp": stamp(at), "message": {"content": [block]}});
                self.add(&format!("projects/{session}.jsonl"), at, row);
            }
        }
        let mut log = |at, text: String| {
            self.add(
                "mcp-logs-ferry-db/a.jsonl",
                at,
                json!({"debug": text, "timestamp": stamp(at), "sessionId": "main"}),
            )
        };
        if ending != Ending::Declined {
            log(start, format!("Calling MCP tool: {tool}"));
        }
        match ending {
            Ending::Declined => {}
            Ending::Ok | Ending::TooLarge => {
                log(end, format!("Tool '{tool}' completed successfully in {}ms", end - start))
            }
            Ending::Error | Ending::Timeout => {
                log(end, format!("Tool '{tool}' failed after 0s: {message}"))
            }
            Ending::Crash => {
                log(end, "STDIO connection closed after 9s (cleanly)".into());
                log(end, format!("Tool '{tool}' failed after 0s: {message}"));
                log(end + 5000, "Starting connection with timeout of 30000ms".into());
                log(end + 5500, "Successfully connected (transport: stdio) in 500ms".into());
            }
        }
    }

    fn codex(&mut self, call: &Call) {
        let own = |cause| json!({"Err": format!("tool call error: tool call failed for `ferry_db/x`\n\nCaused by:\n    {cause}")});
        let result = match call.ending {
            Ending::Timeout => own("timed out awaiting tools/call after 1s"),
            Ending::Crash => own("Transport closed"),
            Ending::Declined => json!({"Err": "user cancelled MCP tool call"}),
            _ => json!({"Ok": call.result()}),
        };
        let payload = json!({
            "type": "mcp_tool_call_end", "call_id": format!("call_{}", call.id), "invocation": {"server": "ferry_db", "tool": call.tool},
            "duration": {"secs": 0, "nanos": (call.end - call.start) * 1_000_000}, "result": result,
        });
        self.add(
            "codex/rollout.jsonl",
            call.end,
            json!({"timestamp": stamp(call.end), "type": "event_msg", "payload": payload}),
        );
    }

    fn desktop(&mut self, call: &Call) {
        let Call { tool, start, end, id, .. } = *call;
        let mut log = |at, level, text: String| {
            self.add(
                "desktop/mcp-server-ferry_db.log",
                at,
                format!("{} [ferry_db] [{level}] {text}", stamp(at)),
            );
            self.add(
                "desktop/mcp.log",
                at,
                format!("{} [{level}] [ferry_db] {text}", stamp(at + 1)),
            );
        };
        log(
            start,
            "info",
            format!(
                "Message from client: {}",
                json!({"method": "tools/call", "params": {"name": tool}, "id": id})
            ),
        );
        match call.ending {
            Ending::Timeout => {
                let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": id, "reason": "Request timed out"}});
                log(end, "info", format!("Message from client: {cancel}"));
            }
            Ending::Crash => {
                log(end, "error", "Server disconnected.".into());
                log(end + 5000, "info", "Initializing server...".into());
                log(end + 5500, "info", "Connected to MCP server ferry_db!".into());
            }
            _ => log(
                end,
                "info",
                format!("Message from server: {}", json!({"id": id, "result": call.result()})),
            ),
        }
    }

    /// As release 0.1.0 wrote it, which knew nothing of a death under a call.
    fn recorder(&mut self, call: &Call) {
        let (outcome, kind, error) = match call.ending {
            Ending::Declined => return,
            Ending::Ok | Ending::TooLarge => ("ok", None, None),
            Ending::Error => ("failed", Some("tool-error"), Some(call.error())),
            Ending::Timeout => ("cancelled", None, Some("cancelled by caller".into())),
            Ending::Crash => ("unanswered", None, None),
        };
        let (time, took) = if outcome == "unanswered" {
            (call.start + 1, None)
        } else {
            (call.end - 1, Some(call.end - call.start - 2))
        };
        self.add("recordings/day.jsonl", call.end, json!({
            "mcplog": 1, "type": "call", "time": stamp(time), "server": "ferry_db", "tool": call.tool, "outcome": outcome, "kind": kind,
            "error": error, "duration_ms": took, "session": format!("{:?}", call.client), "id": call.id.to_string(),
        }));
        if call.ending == Ending::Crash {
            let fault = json!({"mcplog": 1, "type": "fault", "time": stamp(call.end - 1), "server": "ferry_db", "kind": "disconnect", "message": "it ended"});
            self.add("recordings/day.jsonl", call.end, fault);
        }
    }

    fn marcus(&mut self, call: &Call) {
        let (arguments, time) = (json!({"seat": call.id}), stamp(call.end));
        let response = if call.ending == Ending::Ok {
            json!({"success": true})
        } else {
            json!({"success": false, "error": call.error()})
        };
        let line = if call.ending == Ending::Ok {
            let context =
                json!({"tool_name": call.tool, "arguments": arguments, "response": response});
            json!({"thought": format!("MCP tool '{}' succeeded", call.tool), "context": context, "timestamp": time, "event": "pm_thinking", "logger": "marcus", "level": "debug"})
        } else {
            serde_json::from_str(&super::lines::refusal(
                &time,
                call.tool,
                arguments.clone(),
                response.clone(),
            ))
            .unwrap()
        };
        if call.ending != Ending::Ok {
            self.add("marcus/decisions_1.jsonl", call.end, &line);
        }
        self.add("marcus/conversations_1.jsonl", call.end, line);
        self.add("marcus/audit.jsonl", call.end, json!({
            "timestamp": stamp(call.end + 3), "event_type": "tool_call", "client_id": "a", "tool_name": call.tool, "success": true,
            "details": {"arguments": arguments, "result": response, "duration_ms": call.end - call.start},
        }));
    }
}

/// Every log of the calls. Those of all clients but the agent pass through the recorder.
pub fn logs(calls: &[Call]) -> Logs {
    let mut writer = Writer(Logs::new());
    for call in calls {
        match call.client {
            Client::ClaudeCode => writer.claude_code(call),
            Client::Codex => writer.codex(call),
            Client::Desktop => writer.desktop(call),
            Client::Agent => writer.marcus(call),
        }
        if call.client != Client::Agent {
            writer.recorder(call);
        }
    }
    writer.0.values_mut().for_each(|lines| lines.sort_by_key(|(at, _)| *at));
    writer.0
}
