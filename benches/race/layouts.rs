//! What each writer logs for one call, and the DuckDB query that counts those calls.

pub struct Layout {
    pub name: &'static str,
    pub logs: &'static [Log],
    /// Gives a `tool` and a `failed` for each call, from the files in `LOGS`. Only JSON has one.
    pub query: Option<&'static str>,
}

/// Templates for one kind of file.
pub struct Log {
    /// A `#` stands for the file's number.
    pub path: &'static str,
    pub head: &'static str,
    pub start: &'static str,
    pub succeeded: &'static str,
    pub failed: &'static str,
    /// A failure of `request_next_task`, where that reads differently.
    pub waited: Option<&'static str>,
}

const LOG: Log =
    Log { path: "part-#.jsonl", head: "", start: "", succeeded: "", failed: "", waited: None };

macro_rules! lines {
    ($($line:expr),+ $(,)?) => { concat!($($line, "\n"),+) };
}

macro_rules! thought {
    ($thought:literal, $context:literal) => {
        concat!(r#"{"conversation_type": "internal_thinking", "thought": ""#, $thought, r#"", "context": "#, $context,
            r#", "timestamp": "$micros", "event": "pm_thinking", "logger": "marcus", "level": "debug"}"#)
    };
}

macro_rules! refusal {
    ($fields:literal) => {
        concat!(r#"{"tool_name": "$tool", "arguments": {"agent_id": "$agent", "task_id": "T$n"}, "#, $fields,
            r#", "event": "MCP tool '$tool' returned failure", "logger": "marcus", "level": "warning", "timestamp": "$micros"}"#)
    };
}

const CONVERSATIONS: Log = Log {
    path: "conversations/conversations_#.jsonl",
    start: lines![
        r#"{"worker_id": "$agent", "conversation_type": "worker_to_pm", "message": "$note$note", "metadata": {"task_id": "T$n", "project_id": null}, "timestamp": "$micros", "event": "worker_communication", "logger": "worker", "level": "info"}"#,
        thought!("Weighing the request", r#"{"agent_id": "$agent", "current_workload": 1}"#),
        thought!("Checked$note", r#"{"agent_id": "$agent"}"#),
    ],
    succeeded: lines![thought!(
        "MCP tool '$tool' succeeded",
        r#"{"tool_name": "$tool", "arguments": {"agent_id": "$agent", "task_id": "T$n"}, "response": {"success": true, "task": {"id": "T$n", "text": "$text"}}}"#
    )],
    failed: lines![refusal!(
        r#""error": "$error", "retry_reason": "", "response": {"success": false, "error": "$error"}"#
    )],
    waited: Some(lines![refusal!(
        r#""error": "Unknown error", "retry_reason": "Waiting for 'T$took'", "response": {"success": false, "message": "$note$note$note$note", "retry_after_seconds": 30, "retry_reason": "Waiting for 'T$took'"}"#
    )]),
    ..LOG
};

const REPORTS: Log = Log {
    path: "marcus_#.log",
    start: lines!["INFO:mcp.server.lowlevel.server:Processing request of type CallToolRequest"],
    waited: Some(lines![
        "INFO:src.marcus_mcp.tools.task:Diagnostic Report (for operators):",
        "======================================================================",
        "🔍 TASK ASSIGNMENT DIAGNOSTIC REPORT",
        "======================================================================",
        "Timestamp: $micros\n",
        "📸 PROJECT SNAPSHOT",
        "----------------------------------------------------------------------",
        "Project: Harbour Bikes\nTotal tasks: 9\nCompletion: 22.2%\n",
        "📊 DIAGNOSTIC SUMMARY",
        "----------------------------------------------------------------------",
        "Available for assignment: 0\nBlocked by dependencies: 6\nIssues found: 1\n",
        "⚠️  ISSUES DETECTED",
        "----------------------------------------------------------------------",
        "1. [CRITICAL] All Tasks Blocked\n   All $took TODO tasks blocked by dependencies\n   Affected tasks: 6\n   💡 Look for a cycle\n",
        "💡 RECOMMENDATIONS",
        "----------------------------------------------------------------------",
        "  • [CRITICAL] Look for a cycle\n",
        "======================================================================",
    ]),
    ..LOG
};

macro_rules! audited {
    ($result:literal) => {
        lines![concat!(r#"{"timestamp": "$micros", "event_type": "tool_call", "client_id": "dispatcher", "client_type": "agent", "tool_name": "$tool", "success": true, "#,
            r#""details": {"arguments": {"agent_id": "$agent", "task_id": "T$n"}, "result": "#, $result,
            r#", "duration_ms": $took.5}, "context": {"host": "unknown", "transport": "stdio"}}"#)]
    };
}

const AUDIT: Log = Log {
    path: "audit_#.jsonl",
    succeeded: audited!(r#"{"success": true, "task": {"id": "T$n", "text": "$text"}}"#),
    failed: audited!(r#"{"success": false, "error": "$error"}"#),
    ..LOG
};

pub const MARCUS: Layout = Layout {
    name: "marcus",
    logs: &[CONVERSATIONS, REPORTS],
    query: Some(
        "select coalesce(tool_name, context.tool_name) tool, tool_name is not null failed
         from read_ndjson(LOGS, columns={tool_name: 'varchar', context: 'struct(tool_name varchar)'}) where tool is not null",
    ),
};

pub const MARCUS_AUDITED: Layout =
    Layout { name: "marcus-audited", logs: &[CONVERSATIONS, AUDIT], query: None };

/// A JSON-RPC exchange, with the text that stands before and after each side's messages.
macro_rules! traffic {
    ($path:literal, $head:expr, $client:literal, $server:literal, $end:literal) => {
        &[Log {
            path: $path,
            head: $head,
            start: concat!($client, r#"{"method":"tools/call","params":{"name":"$tool","arguments":{"note":"$note"}},"jsonrpc":"2.0","id":$n}"#, $end, "\n"),
            succeeded: concat!($server, r#"{"jsonrpc":"2.0","id":$n,"result":{"content":[{"type":"text","text":"$text"}]}}"#, $end, "\n"),
            failed: concat!($server, r#"{"jsonrpc":"2.0","id":$n,"result":{"content":[{"type":"text","text":"$error"}],"isError":true}}"#, $end, "\n"),
            waited: None,
        }]
    };
}

macro_rules! chat {
    ($role:literal, $block:literal) => {
        concat!(r#"{"parentUuid":"p$n","isSidechain":false,"cwd":"/srv/bikes","sessionId":"s1","type":""#, $role,
            r#"","message":{"role":""#, $role, r#"","content":["#, $block, r#"]},"uuid":"u$n","timestamp":"$millis"}"#)
    };
}

macro_rules! debug {
    ($text:literal) => {
        lines![concat!(
            r#"{"debug":""#,
            $text,
            r#"","timestamp":"$millis","sessionId":"s1","cwd":"/srv/bikes"}"#
        )]
    };
}

macro_rules! rollout {
    ($type:literal, $payload:literal) => {
        concat!(r#"{"timestamp":"$millis","type":""#, $type, r#"","payload":"#, $payload, "}")
    };
}

macro_rules! trace {
    ($event:literal, $rest:literal) => {
        concat!(
            r#"{"schemaVersion":"0.1","event":""#,
            $event,
            r#"","timestamp":$epoch,"runId":"run_$n","#,
            $rest,
            "}"
        )
    };
}

/// Every format that holds calls, but for Marcus's conversations.
pub const OTHERS: &[Layout] = &[
    Layout {
        name: "marcus-audit",
        logs: &[AUDIT],
        query: Some("select tool_name tool, not details.result.success failed from read_ndjson(LOGS, columns={tool_name: 'varchar', details: 'struct(result struct(success bool))'})"),
    },
    Layout {
        name: "backlog",
        logs: &[Log {
            succeeded: lines![r#"{"ts":"$millis","tool":"$tool","params":{"id":"TASK-$n","description":"$text"},"result":{"content":[{"type":"text","text":"Updated TASK-$n"}]},"resourceId":"TASK-$n","actor":{"type":"agent","name":"$agent"}}"#],
            failed: lines![r#"{"ts":"$millis","tool":"$tool","params":{"id":"TASK-$n"},"result":{"content":[{"type":"text","text":"$error"}],"isError":true},"resourceId":"TASK-$n"}"#],
            ..LOG
        }],
        query: Some("select tool, result.isError failed from read_ndjson(LOGS, columns={tool: 'varchar', result: 'struct(isError bool)'})"),
    },
    Layout {
        name: "structlog-json",
        logs: &[Log {
            start: lines![
                r#"{"key": "$note", "event": "cache_miss", "level": "debug", "timestamp": "$micros"}"#,
                r#"{"operation": "$tool", "attempt": 1, "max_retries": 1, "delay_seconds": 0.1, "error": "$error", "error_type": "PromptTimeoutError", "event": "retrying_after_failure", "level": "warning", "timestamp": "$micros"}"#,
            ],
            succeeded: lines![r#"{"operation": "$tool", "attempt": 2, "max_retries": 1, "event": "retry_succeeded", "level": "info", "timestamp": "$micros"}"#],
            failed: lines![r#"{"operation": "$tool", "attempt": 2, "max_retries": 1, "error": "$error", "error_type": "PromptTimeoutError", "event": "retry_exhausted", "level": "error", "timestamp": "$micros"}"#],
            ..LOG
        }],
        query: Some("select operation tool, event = 'retry_exhausted' failed from read_ndjson(LOGS, columns={operation: 'varchar', event: 'varchar'}) where event in ('retry_succeeded', 'retry_exhausted')"),
    },
    Layout {
        name: "dbwizard-audit",
        logs: &[Log {
            succeeded: lines![r#"{"id":"00000000-0000-4000-8000-$n","ts":$epoch,"tool":"$tool","outcome":"ok","ms":$took,"args":["dock_id","rider"]}"#],
            failed: lines![r#"{"id":"00000000-0000-4000-8000-$n","ts":$epoch,"tool":"$tool","outcome":"database-error","ms":$took,"args":["dock_id"]}"#],
            ..LOG
        }],
        query: Some("select distinct id, tool, outcome != 'ok' failed from read_ndjson(LOGS, columns={id: 'varchar', tool: 'varchar', outcome: 'varchar'})"),
    },
    Layout {
        name: "agent-inspect",
        logs: &[Log {
            start: lines![
                trace!("run_started", r#""name":"rebalance","startTime":$epoch"#),
                trace!("step_started", r#""stepId":"plan_$n","name":"llm:planner","type":"llm","metadata":{"model":"planner","preview":"$note"}"#),
                trace!("step_completed", r#""stepId":"plan_$n","status":"success","durationMs":$took"#),
                trace!("step_started", r#""stepId":"step_$n","name":"tool:$tool","type":"tool","metadata":{"toolName":"$tool"}"#),
            ],
            succeeded: lines![
                trace!("step_completed", r#""stepId":"step_$n","status":"success","durationMs":$took"#),
                trace!("run_completed", r#""status":"success","durationMs":$took"#),
            ],
            failed: lines![
                trace!("step_completed", r#""stepId":"step_$n","status":"error","durationMs":$took,"error":{"message":"$error"}"#),
                trace!("run_completed", r#""status":"error","durationMs":$took"#),
            ],
            ..LOG
        }],
        query: Some(
            "select max(metadata.toolName) tool, bool_or(status = 'error') failed
             from read_ndjson(LOGS, columns={runId: 'varchar', stepId: 'varchar', status: 'varchar', metadata: 'struct(toolName varchar)'})
             group by runId, stepId having tool is not null",
        ),
    },
    Layout {
        name: "claude-code-logs",
        logs: &[Log {
            path: "mcp-logs-docks/part-#.jsonl",
            start: debug!("Calling MCP tool: $tool"),
            succeeded: debug!("Tool '$tool' completed successfully in $tookms"),
            failed: debug!("Tool '$tool' failed after 0s: $error"),
            ..LOG
        }],
        query: Some("select split_part(debug, chr(39), 2) tool, debug like '% failed after %' failed from read_ndjson(LOGS, columns={debug: 'varchar'}) where debug like 'Tool %'"),
    },
    Layout {
        name: "claude-code-transcript",
        logs: &[Log {
            start: lines![
                chat!("assistant", r#"{"type":"text","text":"$text$text"}"#),
                chat!("assistant", r#"{"type":"tool_use","id":"bash_$n","name":"Bash","input":{"command":"$note"}}"#),
                chat!("user", r#"{"tool_use_id":"bash_$n","type":"tool_result","content":"$text$text$text"}"#),
                chat!("assistant", r#"{"type":"tool_use","id":"use_$n","name":"mcp__docks__$tool","input":{"note":"$note"}}"#),
            ],
            succeeded: lines![chat!("user", r#"{"tool_use_id":"use_$n","type":"tool_result","content":"$text"}"#)],
            failed: lines![chat!("user", r#"{"tool_use_id":"use_$n","type":"tool_result","content":"$error","is_error":true}"#)],
            ..LOG
        }],
        query: Some(
            "select max(name) tool, bool_or(is_error) failed from (select unnest(message.content, recursive := true)
             from read_ndjson(LOGS, columns={message: 'struct(content struct(id varchar, name varchar, tool_use_id varchar, is_error bool)[])'}))
             group by coalesce(id, tool_use_id) having tool like 'mcp%'",
        ),
    },
    Layout {
        name: "codex",
        logs: &[Log {
            head: lines![rollout!("session_meta", r#"{"id":"session-$n"}"#)],
            start: lines![
                rollout!("response_item", r#"{"type":"message","role":"assistant","content":[{"type":"output_text","text":"$text$text"}]}"#),
                rollout!("response_item", r#"{"type":"function_call","name":"shell","arguments":"{}","call_id":"shell_$n"}"#),
                rollout!("response_item", r#"{"type":"function_call_output","call_id":"shell_$n","output":"$text$text"}"#),
                rollout!("response_item", r#"{"type":"function_call","name":"mcp__docks__$tool","arguments":"{\"dock\":$took}","call_id":"call_$n"}"#),
            ],
            succeeded: lines![rollout!("event_msg", r#"{"type":"mcp_tool_call_end","call_id":"call_$n","invocation":{"server":"docks","tool":"$tool","arguments":{"dock":$took}},"duration":{"secs":0,"nanos":$took},"result":{"Ok":{"content":[{"type":"text","text":"$text"}]}}}"#)],
            failed: lines![rollout!("event_msg", r#"{"type":"mcp_tool_call_end","call_id":"call_$n","invocation":{"server":"docks","tool":"$tool","arguments":{"dock":$took}},"duration":{"secs":0,"nanos":$took},"result":{"Ok":{"content":[{"type":"text","text":"$error"}],"isError":true}}}"#)],
            ..LOG
        }],
        query: Some(
            "select distinct payload.call_id, payload.invocation.tool tool, payload.result.Ok.isError failed
             from read_ndjson(LOGS, columns={payload: 'struct(call_id varchar, invocation struct(tool varchar), result struct(Ok struct(isError bool)))'}) where tool is not null",
        ),
    },
    Layout {
        name: "jsonrpc",
        logs: traffic!("part-#.jsonl", "", "", "", ""),
        query: Some("select max(params.name) tool, bool_or(result.isError) failed from read_ndjson(LOGS, columns={id: 'bigint', params: 'struct(name varchar)', result: 'struct(isError bool)'}) group by id"),
    },
    Layout {
        name: "mcpsnoop",
        logs: traffic!("part-#.jsonl", "",
            r#"{"session_id":"s1","server_label":"docks","seq":$n,"ts":"$millis","direction":"c2s","transport":"stdio","raw":"#,
            r#"{"session_id":"s1","server_label":"docks","seq":$n,"ts":"$millis","direction":"s2c","transport":"stdio","raw":"#, "}"),
        query: Some(
            "select max(raw.params.name) tool, bool_or(raw.result.isError) failed
             from read_ndjson(LOGS, columns={raw: 'struct(id bigint, params struct(name varchar), result struct(isError bool))'}) group by raw.id",
        ),
    },
    Layout {
        name: "mcplog-recorder",
        logs: &[Log {
            succeeded: lines![r#"{"mcplog":1,"type":"call","time":"$micros","server":"docks","tool":"$tool","outcome":"ok","duration_ms":$took.25,"session":"1a2d92767a0-3266","argument_names":["dock"],"id":"$n","request_bytes":108,"response_bytes":1400}"#],
            failed: lines![r#"{"mcplog":1,"type":"call","time":"$micros","server":"docks","tool":"$tool","outcome":"failed","kind":"tool-error","error":"$error","duration_ms":$took.25,"session":"1a2d92767a0-3266","argument_names":["dock"],"id":"$n","request_bytes":108,"response_bytes":161}"#],
            ..LOG
        }],
        query: Some("select tool, outcome = 'failed' failed from read_ndjson(LOGS, columns={type: 'varchar', tool: 'varchar', outcome: 'varchar'}) where type = 'call'"),
    },
    Layout {
        name: "claude-desktop",
        logs: traffic!("mcp-server-docks#.log", "", "$millis [docks] [info] Message from client: ", "$millis [docks] [info] Message from server: ", " { metadata: undefined }"),
        query: None,
    },
    Layout {
        name: "vscode",
        logs: traffic!("part-#.log", lines!["$wall [info] Starting server docks"], "$wall [debug] [editor -> server] ", "$wall [debug] [server -> editor] ", ""),
        query: None,
    },
    Layout {
        name: "structlog-text",
        logs: &[Log {
            path: "part-#.log",
            start: lines![
                "$micros [debug    ] cache_miss                     key='$note'",
                "$micros [warning  ] retrying_after_failure         attempt=1 delay_seconds=0.1 error='$error' error_type=PromptTimeoutError max_retries=1 operation=$tool",
            ],
            succeeded: lines!["$micros [info     ] retry_succeeded                attempt=2 max_retries=1 operation=$tool"],
            failed: lines!["$micros [error    ] retry_exhausted                attempt=2 error='$error' error_type=PromptTimeoutError max_retries=1 operation=$tool"],
            ..LOG
        }],
        query: None,
    },
    Layout {
        name: "dbwizard",
        logs: &[Log {
            path: "part-#.log",
            start: lines!["$java com.mcpdbwizard.pub.JulLog writeMessage"],
            succeeded: lines![r#"INFO: MCP-CALL {"tool":"$tool","outcome":"ok","ms":$took,"args":["dock_id","rider"]}"#],
            failed: lines![r#"INFO: MCP-CALL {"tool":"$tool","outcome":"database-error","ms":$took,"args":["dock_id"]}"#],
            ..LOG
        }],
        query: None,
    },
    Layout {
        name: "python-server",
        logs: &[Log {
            path: "part-#.log",
            start: lines![
                "$wall - mcp.server.lowlevel.server - INFO - Processing request of type CallToolRequest",
                r#"$wall - fastmcp.middleware.logging - INFO - event=request_start method=tools/call source=client payload={"name":"$tool","arguments":{"note":"$note"}} payload_type=CallToolRequestParams"#,
            ],
            succeeded: lines!["$wall - fastmcp.middleware.logging - INFO - event=request_success method=tools/call source=client duration_ms=$took.5"],
            failed: lines!["$wall - fastmcp.middleware.logging - ERROR - event=request_error method=tools/call source=client duration_ms=$took.5 error=$error"],
            ..LOG
        }],
        query: None,
    },
];
