use crate::support::{Scratch, fixture_text, listed};

fn faults(logs: &str) -> Vec<String> {
    let servers = Scratch::new().json(&format!("servers {logs}"));
    let line = |row: &serde_json::Value| {
        format!(
            "{} {}: {}",
            row["server"].as_str().unwrap(),
            row["state"].as_str().unwrap(),
            listed(&row["faults"], "kind cause").join(", ")
        )
    };
    servers["rows"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_fault_stands_once_and_a_banner_is_none() {
    assert_eq!(
        faults("@claude-desktop"),
        [
            "maps failed-start: failed-start command-not-found",
            "tide tables failed-start: failed-start",
            "docks up: stdout-pollution, disconnect",
            "notes up: ",
            "sketch up: "
        ]
    );
    assert_eq!(
        faults("@claude-code"),
        [
            "fleet_db disconnected: disconnect",
            "mail failed-start: failed-start handshake-timeout",
            "wiki up: "
        ]
    );
    assert_eq!(
        faults("@vscode @jsonrpc/legacy.jsonl"),
        ["ferry up: stdout-pollution, protocol-error", "parts up: failed-start"]
    );
}

#[test]
fn the_servers_own_words_stand_beside_the_fault() {
    let scratch = Scratch::new();
    scratch
        .run("servers @claude-desktop")
        .says("No module named 'harmonics'")
        .says("panic: slot 41 of 40")
        .says("absolute path")
        .says("never called");
    scratch.run("correlate @claude-desktop").says("reserve: slot table is read-only");
    scratch.run("summary @claude-desktop").says("4 server faults");
}

#[cfg(target_os = "linux")]
#[test]
fn the_clients_folders_are_found_and_their_variables_honoured() {
    use crate::support::{Ran, fixture};

    let scratch = Scratch::new();
    scratch.run("").exits(1).says("Claude Desktop").says(".codex/sessions");
    scratch.copy(&fixture("claude-desktop"), ".config/Claude/logs");
    scratch.copy(&fixture("claude-code/cache"), ".cache/claude-cli-nodejs");
    scratch.copy(&fixture("claude-code/projects"), ".claude/projects");
    scratch.copy(&fixture("codex"), "elsewhere/sessions");
    assert_eq!(scratch.totals(""), (14, 7));
    Ran::of(scratch.command("").env("CODEX_HOME", scratch.path("elsewhere")), "").says("19 calls");
    scratch.run("sources").says("Claude Desktop found").says("Codex absent");
}

#[test]
fn a_start_that_ends_without_a_handshake_failed_and_keeps_its_stamped_standard_error() {
    for name in ["db", "debug", "db [dev]"] {
        let lines = [
            format!("[{name}] [info] Initializing server... {{ metadata: undefined }}"),
            "[storage] [error] cannot open the database".into(),
            format!("[{name}] [info] Server transport closed {{ metadata: undefined }}"),
        ];
        let scratch = Scratch::with(
            "a.log",
            lines.map(|line| format!("2026-08-17T09:00:00.000Z {line}\n")).concat(),
        );
        assert_eq!(scratch.rows("servers a.log", "server state"), [format!("{name} failed-start")]);
        scratch.run("servers a.log").says("cannot open the database");
    }
}

#[test]
fn last_words_that_overtake_an_answer_are_kept() {
    use mcplog::{
        formats::{
            lifecycle::Moment,
            rpc::{Connection, Message, Side},
        },
        model::{Record, Time},
    };

    let last_words = |answered: i64| {
        let (mut connection, at) = (Connection::default(), |millis| Moment {
            time: Time::from_millis(millis),
            ..Moment::default()
        });
        let message = |text: &'static str| Message::all(text.as_bytes()).unwrap()[0];
        connection.message(
            Some(Side::Client),
            &message(r#"{"id":1,"method":"tools/call"}"#),
            &at(0),
        );
        connection.piped_stderr("out of memory", &at(10));
        connection.message(Some(Side::Server), &message(r#"{"id":1,"result":{}}"#), &at(answered));
        connection.life.die("it ended".into(), &at(answered));
        connection.close();
        matches!(connection.life.records.last(), Some(Record::Fault(fault)) if fault.stderr.is_some())
    };
    assert_eq!([last_words(12), last_words(5000)], [true, false]);
}

/// Each fault of a pasted log, after its server's name and state.
fn pasted(log: &str) -> Vec<String> {
    let servers = Scratch::with("paste.txt", log).json("servers paste.txt");
    let lines = |row: &serde_json::Value| {
        let faults = listed(&row["faults"], "kind message stderr");
        listed(&serde_json::json!([row]), "server state").into_iter().chain(faults)
    };
    servers["rows"].as_array().unwrap().iter().flat_map(lines).collect()
}

/// Lines of VS Code's output channel, 20 seconds apart.
fn vscode(lines: &[&str]) -> Vec<String> {
    let stamp = |at: usize| format!("2026-07-20 11:{:02}:{:02}.000", at / 3, at % 3 * 20);
    let lines = lines.iter().enumerate().map(|(at, line)| format!("{} {line}\n", stamp(at)));
    pasted(&lines.collect::<String>())
}

#[test]
fn vs_code_is_read_in_translation() {
    let start = [
        "[info] Server bells wird gestartet",
        "[info] Verbindungsstatus: Wird gestartet",
        "[info] Starting server from Remote extension host",
        "[info] Verbindungsstatus: Wird ausgeführt",
    ];
    let crash = [
        "[warning] [server stderr] no clapper",
        "[info] Verbindungsstatus: Fehler Process exited with code 2",
    ];
    let fault = "failed-start Process exited with code 2 no clapper";
    assert_eq!(vscode(&[&start[..], &crash].concat()), ["bells failed-start", fault]);
    let stop = ["[info] Discovered 3 tools", "[info] Verbindungsstatus: Beendet"];
    assert_eq!(vscode(&[&start[..], &crash, &start, &stop].concat()), ["bells stopped", fault]);
}

#[test]
fn a_long_wait_for_the_handshake_is_a_failed_start_unless_it_is_answered() {
    let (start, wait) = (
        "[info] Starting server bells",
        "[info] Waiting for server to respond to `initialize` request...",
    );
    assert_eq!(vscode(&[start, wait])[0], "bells starting");
    assert_eq!(vscode(&[start, wait, wait, "[info] Discovered 1 tools"]), ["bells up"]);
    assert_eq!(
        vscode(&["[warning] [server stderr] Password:", wait, wait, wait]),
        [
            "(unknown) failed-start",
            "failed-start No response to the `initialize` request after 45s Password:"
        ]
    );
}

#[test]
fn an_http_server_has_no_standard_output_and_its_sign_in_explains_a_401() {
    let log = [
        "[info] Starting server bells",
        "[info] Discovered resource metadata at https://bells.example/.well-known/oauth",
        "[warning] Failed to parse message: \"<html>\"",
        "[warning] Error getting token from server metadata: no client id",
        "[info] Connection state: Error 401 status sending message to https://bells.example",
    ];
    assert_eq!(
        vscode(&log),
        [
            "bells failed-start",
            "protocol-error Failed to parse message: \"<html>\"",
            "failed-start Error getting token from server metadata: no client id\n\
             401 status sending message to https://bells.example",
        ]
    );
}

#[test]
fn both_of_desktops_files_in_one_paste_count_once_in_either_order() {
    let titled = |name: &str| {
        format!("==> Claude/{name} <==\n{}\n", fixture_text(&format!("claude-desktop/{name}")))
    };
    let [own, combined] = ["mcp-server-docks.log", "mcp.log"].map(titled);
    let answers = |scratch: &Scratch, logs: &str| {
        let faults =
            scratch.json(&format!("servers --server docks {logs}"))["rows"][0]["faults"].clone();
        (scratch.totals(logs), listed(&faults, "kind"))
    };
    let files = "@claude-desktop/mcp-server-docks.log @claude-desktop/mcp.log";
    let apart = answers(&Scratch::new(), files);
    for paste in [format!("{own}{combined}"), format!("{combined}{own}")] {
        assert_eq!(answers(&Scratch::with("paste.txt", paste), "paste.txt"), apart);
    }
}

#[test]
fn a_desktop_paste_keeps_its_standard_error_without_its_first_lines() {
    let launch = "2026-08-17T09:00:00.000Z [db] [info] Server started and connected successfully\n";
    let death = |brackets| {
        format!(
            "2026-08-17T09:00:01.000Z {brackets} Server transport closed unexpectedly, this is\n"
        )
    };
    assert_eq!(
        pasted(&format!("{launch}no such table\n\n**mcp.log:**\n{}", death("[info] [db]"))),
        ["db failed-start", "failed-start Server transport closed unexpectedly no such table"]
    );
    assert_eq!(
        pasted(&format!("no such table\n{}", death("[db] [info]"))),
        ["db disconnected", "disconnect Server transport closed unexpectedly no such table"]
    );
}

#[test]
fn a_server_behind_the_docker_gateway_fails_under_its_own_name() {
    let log = r#"2026-08-17T09:00:00.000Z [MCP_DOCKER] [info] Initializing server...
- Those servers are enabled: atlas, clock
- atlas: no map key is set
- clock: ready
  > clock: (2 tools)
  > Can't start atlas: failed to connect: calling "initialize": EOF
2026-08-17T09:00:01.000Z [MCP_DOCKER] [info] Message from client: method="initialize" id=0 params
2026-08-17T09:00:02.000Z [MCP_DOCKER] [info] Message from server: id=0 result
"#;
    assert_eq!(
        pasted(log),
        [
            "atlas failed-start",
            r#"failed-start failed to connect: calling "initialize": EOF no map key is set"#,
            "MCP_DOCKER up",
            "clock up",
        ]
    );
}

#[test]
fn a_handshake_that_vs_code_never_waits_for_has_been_answered() {
    let log = [
        "[info] Starting server bells",
        "[info] Connection state: Running",
        "[warning] [server stderr] out of memory",
        "[info] Connection state: Error Process exited with code 134",
    ];
    let crash = "disconnect Process exited with code 134 out of memory";
    assert_eq!(vscode(&log), ["bells disconnected", crash]);
}

#[test]
fn an_error_in_claude_codes_debug_log_keeps_its_further_lines() {
    let log = r#"[DEBUG] MCP server "bells": Successfully connected (transport: stdio) in 9ms
[ERROR] MCP server "bells" Failed to fetch tools: [
  "no schema"
]
[DEBUG] MCP server "bells": Calling MCP tool: ring
[ERROR] MCP server "bells" cracked
at the rim
[DEBUG] MCP server "bells": Tool 'ring' failed after 0s: cracked
at the rim
"#;
    let fault = "tool-unavailable Failed to fetch tools: [\n  \"no schema\"\n]";
    assert_eq!(pasted(log), ["bells up", fault]);
    assert_eq!(
        Scratch::with("a.txt", log).rows("activity a.txt", "error"),
        ["cracked\nat the rim"]
    );
}
