use crate::support::{Scratch, listed};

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
