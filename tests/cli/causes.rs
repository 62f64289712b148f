//! The cause of a fault comes first, with the command as launched and advice that fits.

use serde_json::{Value, json};

use crate::support::Scratch;

/// Claude Desktop's log of one server. A line that starts with `[` gets a header, a second later.
fn desktop(lines: &[&str]) -> Scratch {
    let line = |(at, line): (usize, &&str)| match line.starts_with('[') {
        true => format!("2026-08-17T09:00:{at:02}.000Z [boats] {line}\n"),
        false => format!("{line}\n"),
    };
    Scratch::with("a.log", lines.iter().enumerate().map(line).collect::<String>())
}

const START: &str = "[info] Initializing server...";
const DEATH: &str = "[info] Server transport closed unexpectedly";
const HANDSHAKE: [&str; 2] = [
    r#"[info] Message from client: {"method":"initialize","id":0}"#,
    r#"[info] Message from server: {"id":0,"result":{}}"#,
];
const CALL: &str =
    r#"[info] Message from client: {"method":"tools/call","params":{"name":"hire"},"id":1}"#;

fn server(scratch: &Scratch) -> Value {
    scratch.json("servers a.log")["rows"][0].clone()
}

/// The advice in the output of `servers`, or nothing.
fn advice(scratch: &Scratch) -> String {
    let out = scratch.run("servers a.log").out;
    out.split_once("Try: ").map_or("", |it| it.1).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_error_leads_everywhere_with_the_command_masked() {
    let stack = ["    at load (node:internal/modules/run:1:1)"; 12].join("\n");
    let scratch = desktop(&[
        START,
        r"[info] Using MCP server command: C:\My Tools\node.exe with args and path: {",
        "  metadata: {\n    args: [\n      'C:\\\\boats.js',\n      '--token',\n      'hunter2-x9',\n      [length]: 3\n    ],",
        "    paths: [ '/bin', [length]: 1 ]\n  }\n} %o",
        "RangeError: no berth 9\n    at moor (/srv/boats.js:4:2)",
        &stack,
        DEATH,
    ]);
    let fault = &server(&scratch)["faults"][0];
    assert_eq!(fault["error"], "RangeError: no berth 9");
    assert_eq!(fault["frame"], "/srv/boats.js:4");
    assert_eq!(fault["command"], r#""C:\My Tools\node.exe" C:\boats.js --token [REDACTED]"#);
    scratch.run("servers a.log").says("failed-start RangeError: no berth 9").says("Started as:");
    scratch.run("incidents a.log").says("RangeError: no berth 9");
    scratch.run("health a.log --until 2026-08-17T09:01:00Z").says("RangeError: no berth 9");
    scratch.run("report a.log -o page.html").exits(0);
    assert!(scratch.read("page.html").contains(">RangeError: no berth 9 (Server transport"));
    assert!(!scratch.run("servers a.log --redact strict --format json").out.contains("berth"));
}

#[test]
fn a_secret_argument_is_masked_whole() {
    let scratch = desktop(&[
        START,
        "[info] Using MCP server command: boats with args and path: {",
        "  args: [ '--password', 'open sesame', '--token', 'sesame', 'PIER_SECRET=open sesame', 'last' ]\n}",
        DEATH,
    ]);
    assert_eq!(
        server(&scratch)["faults"][0]["command"],
        r#"boats --password [REDACTED] --token [REDACTED] PIER_SECRET="[REDACTED]" last"#
    );
}

#[test]
fn a_banner_is_given_as_last_words_and_not_as_the_error() {
    let scratch = desktop(&[START, "PIER_KEY is not set, so I go without", DEATH]);
    let fault = &server(&scratch)["faults"][0];
    assert_eq!(fault["error"], Value::Null);
    assert!(fault["reason"].as_str().unwrap().contains("unexpectedly; its last words: PIER_KEY"));
    assert_eq!(advice(&scratch), "");
}

#[test]
fn advice_on_a_missing_command_fits_how_it_was_written() {
    for (command, words) in [
        ("npx", "shell's PATH"),
        ("npx -y boats", "list each argument"),
        ("/opt/bin/uv run boats", "list each argument"),
        ("/Users/ada/My Tools/uv", "Nothing can be run at that path"),
        (r"C:\Program Files\boats.exe", "Nothing can be run at that path"),
        ("~/bin/boats", "Write the path out"),
        ("./boats", "relative"),
    ] {
        let advice = advice(&desktop(&[START, &format!("[error] spawn {command} ENOENT")]));
        assert!(advice.contains(words), "{command}: {advice}");
    }
}

#[test]
fn advice_follows_from_the_error() {
    for (stderr, words) in [
        ("env: node: No such file or directory", "`node` is not on the PATH"),
        (r"'C:\Program' is not recognized as an internal or external command,", "at a space"),
        ("ReferenceError: TransformStream is not defined", "The Node that the client runs"),
        ("ModuleNotFoundError: No module named 'oars'", "missing from the Python"),
        ("Error: Cannot find module 'oars'", "npm install"),
        ("Error: Cannot find module '/srv/boats/dist/main.js'", "That file is not there"),
        ("Error: PIER_TOKEN not set\nUsage:\n  boats", "Set PIER_TOKEN"),
        ("docker: error during connect: no engine", "Start Docker"),
        ("Error: Incompatible auth server: does not support dynamic client registration", "OAuth"),
    ] {
        let advice = advice(&desktop(&[START, stderr, DEATH]));
        assert!(advice.contains(words), "{stderr}: {advice}");
    }
    assert_eq!(advice(&desktop(&[START, "TypeError: boat is not a function", DEATH])), "");
    let refusal = r#"[info] Message from server: {"id":0,"error":{"code":-32602,"message":"Unsupported protocol version"}}"#;
    assert!(advice(&desktop(&[START, HANDSHAKE[0], refusal])).contains("share no version"));
}

#[test]
fn a_start_that_has_not_ended_shows_its_wait_and_its_own_standard_error() {
    let scratch =
        desktop(&[START, "an earlier start", DEATH, START, "Sign in at the pier", HANDSHAKE[0]]);
    let waiting = &server(&scratch)["waiting"];
    assert_eq!(
        [&waiting["stderr"], &waiting["waited_ms"]],
        [&json!("Sign in at the pier"), &json!(2000.0)]
    );
    scratch.run("servers a.log").says("No handshake after 2s").says("Sign in at the pier");
}

#[test]
fn a_crash_and_the_call_that_was_open_name_each_other() {
    let noise = "[error] Unexpected token 'R', \"Rowing\" is not valid JSON";
    let scratch = desktop(&[START, HANDSHAKE[0], HANDSHAKE[1], CALL, noise, "panic: sunk", DEATH]);
    scratch.run("servers a.log").says("It died during a call to hire.");
    let correlated = scratch.run("correlate a.log --tool hire");
    correlated.says("Stray output during this call").says("The server died during this call");
    assert!(!correlated.says("panic: sunk").out.contains("mcplog record"));
    scratch.run("correlate @codex").says("`mcplog record` ties");
}

#[test]
fn a_server_that_was_mended_says_so_and_gets_no_advice() {
    let scratch = desktop(&[START, "[error] spawn npx ENOENT", START, HANDSHAKE[0], HANDSHAKE[1]]);
    scratch.run("servers a.log").says("It has started since.").says("never called");
    assert_eq!(advice(&scratch), "");
}

/// An output channel of VS Code or Cursor. A line that starts with `[` gets a stamp.
fn channel(lines: &[&str]) -> Scratch {
    let line = |line: &&str| {
        format!("{}{line}\n", if line.starts_with('[') { "2026-07-20 11:00:00.000 " } else { "" })
    };
    Scratch::with("a.log", lines.iter().map(line).collect::<String>())
}

#[test]
fn early_vs_code_logged_standard_error_as_its_own_lines() {
    let scratch = channel(&[
        "[info] Starting server boats",
        "[debug] Server command line: python boats.py",
        "[info] Connection state: Running",
        "[info] Traceback (most recent call last):",
        "  File \"/srv/boats.py\", line 3, in <module>\nOSError: no pier",
        "[info] Connection state: Error Process exited with code 1",
    ]);
    let fault = &server(&scratch)["faults"][0];
    assert_eq!([&fault["error"], &fault["command"]], ["OSError: no pier", "python boats.py"]);
}

#[test]
fn a_log_that_cannot_show_calls_does_not_say_never_called() {
    let scratch = channel(&[
        "[info] Starting server boats",
        "[info] Connection state: Running",
        "[info] Discovered 2 tools",
    ]);
    assert!(!scratch.run("servers a.log").says("VS Code up").out.contains("never called"));
}

#[test]
fn cursor_names_the_command_or_the_transport() {
    let fault = |start: &str| {
        let log =
            ["[info] Handling CreateClient action", start, "[info] Client closed for command"];
        server(&channel(&log))["faults"][0].clone()
    };
    assert_eq!(
        fault("[info] Starting new stdio process with command: uvx boats")["command"],
        "uvx boats"
    );
    assert_eq!(fault("[info] Connecting to streamableHttp server")["http"], true);
}

#[test]
fn an_http_server_gets_no_advice_about_a_process() {
    let log = r#"[DEBUG] MCP server "boats": Initializing HTTP transport to https://boats.example
[DEBUG] MCP server "boats": Starting connection with timeout of 30000ms
[DEBUG] MCP server "boats": Connection error: Unexpected token '<', "<html>" is not valid JSON
[DEBUG] MCP server "boats": Connection failed after 30001ms: Request timed out
"#;
    let scratch = Scratch::with("a.log", log);
    let out = scratch.run("servers a.log").says("Check its URL").out.clone();
    assert!(!out.contains("Standard output") && !out.contains("terminal"), "{out}");
}
