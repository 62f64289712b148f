#![cfg(unix)]

use std::os::unix::{fs::PermissionsExt, process::ExitStatusExt};

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, files_under, gzip, listed};

fn call(id: u32, tool: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": {"city": "Porto"}}})
}

fn answer(id: u32, result: Value) -> String {
    format!("echo '{}'", json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

/// Records a server that is a shell script, as it gets each of `requests`.
fn record(scratch: &Scratch, flags: &str, requests: &[Value], script: &str) -> Ran {
    let input: String = requests.iter().map(|request| format!("{request}\n")).collect();
    Ran::of(scratch.command(&format!("record --name tides {flags} -- sh -c")).arg(script), input)
}

fn recorded(scratch: &Scratch) -> String {
    files_under(&scratch.path("rec"))
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect()
}

#[test]
fn any_bytes_and_the_exit_status_pass_unchanged() {
    let bytes: Vec<u8> =
        (0..3_000_000u32).map(|n| (n % 251) as u8).chain(vec![b'x'; 70 << 20]).collect();
    let scratch = Scratch::with("in", &bytes);
    let ran =
        scratch.shell("mcplog record --dir rec -- sh -c 'cat; echo bye >&2; exit 7' < in > out");
    assert_eq!((ran.code, &*ran.err), (7, "bye\n"));
    assert!(std::fs::read(scratch.path("out")).unwrap() == bytes);
}

#[test]
fn a_signal_reaches_the_server_and_comes_back() {
    let scratch = Scratch::new();
    let mut running = scratch.start("record --dir rec -- sh -c 'echo up; exec sleep 600'");
    running.line();
    scratch.shell(&format!("kill -TERM {}", running.child.id()));
    assert_eq!(running.child.wait().unwrap().signal(), Some(15));
}

#[test]
fn calls_are_logged_with_names_but_no_values_or_secrets() {
    let scratch = Scratch::new();
    let script = [
        "read a; read b; read c; read d; read e".into(),
        answer(1, json!({"content": []})),
        answer(
            2,
            json!({"content": [{"type": "text", "text": "bad token=hunter2"}], "isError": true}),
        ),
        answer(
            3,
            json!({"content": [{"type": "text", "text": r#"{"success": false, "error": "no moon"}"#}]}),
        ),
        answer(
            4,
            json!({"content": [], "structuredContent": {"success": false, "retry_after_seconds": 5}}),
        ),
        "echo 'crashed with password=hunter2' >&2; exit 3".into(),
    ];
    record(&scratch, "--dir rec", &[1, 2, 3, 4, 5].map(|id| call(id, "tide")), &script.join("\n"))
        .exits(3);
    let mut calls =
        scratch.rows("activity rec", "id server tool outcome kind error argument_names");
    calls.sort();
    assert_eq!(
        calls,
        [
            r#"1 tides tide ok ["city"]"#,
            r#"2 tides tide failed tool-error bad token=[REDACTED] ["city"]"#,
            r#"3 tides tide failed tool-error no moon ["city"]"#,
            r#"4 tides tide failed retry-later ["city"]"#,
            r#"5 tides tide failed disconnect the server ended by itself (exit status: 3) ["city"]"#,
        ]
    );
    scratch.run("servers rec").says("disconnect").says("crashed with password=[REDACTED]");
    assert!(!recorded(&scratch).contains("hunter2") && !recorded(&scratch).contains("Porto"));
    assert_eq!(
        files_under(&scratch.path("rec"))[0].metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );

    record(&scratch, "--dir rec --values", &[call(1, "tide")], "read a");
    assert!(recorded(&scratch).contains("Porto"));
}

#[test]
fn standard_error_is_tied_to_the_call_that_was_open() {
    let scratch = Scratch::new();
    let script = format!(
        "read a; echo 'no table' >&2; sleep 0.3; {}",
        answer(1, json!({"content": [], "isError": true}))
    );
    record(&scratch, "", &[call(1, "tide")], &script).exits(0);
    assert_eq!(
        listed(&scratch.json("correlate")["rows"][0]["linked"], "text"),
        ["no table"],
        "found with no path"
    );
}

#[test]
fn a_failed_start_and_stray_output_are_faults() {
    let scratch = Scratch::new();
    scratch.run("record --dir rec -- no-such-server").exits(127);
    assert_eq!(record(&scratch, "--dir rec", &[], "echo Loading; cat").out, "Loading\n");
    scratch.run("servers rec").says("spawn no-such-server ENOENT").says("stdout-pollution Loading");
}

#[test]
fn a_log_that_cannot_be_written_does_not_touch_the_connection() {
    let scratch = Scratch::with("file", "");
    let ran = record(&scratch, "--dir file/rec", &[call(1, "tide")], "cat");
    assert_eq!(ran.exits(0).says("The server goes on").out, format!("{}\n", call(1, "tide")));
}

#[test]
fn several_recorders_share_a_folder() {
    let scratch = Scratch::new();
    let (requests, script): (Vec<_>, Vec<_>) =
        (0..200).map(|id| (call(id, "tide"), format!("read a; {}", answer(id, json!({}))))).unzip();
    std::thread::scope(|threads| {
        (0..4).for_each(|_| {
            drop(threads.spawn(|| record(&scratch, "--dir rec", &requests, &script.join("\n"))))
        })
    });
    assert_eq!(scratch.rows("summary rec", "calls ok"), ["800 800"]);
}

#[test]
fn only_its_own_old_files_are_compressed_and_removed() {
    let (scratch, line) = (Scratch::new(), "{\"mcplog\":1,\"type\":\"call\",\"outcome\":\"ok\"}\n");
    let name = |age| {
        format!(
            "rec/mcplog-{}.jsonl",
            chrono::Utc::now().date_naive() - chrono::TimeDelta::days(age)
        )
    };
    scratch.write(&name(3), line);
    scratch.write(&name(10), line);
    scratch.write(&(name(40) + ".gz"), gzip(line));
    scratch.write(&name(50), "someone else's");
    record(&scratch, "--dir rec", &[], "true");
    eventually("compression", || !scratch.path(&name(10)).exists());
    let exists = [name(3), name(10), name(10) + ".gz", name(40) + ".gz", name(50)]
        .map(|name| scratch.path(&name).exists());
    assert_eq!(exists, [true, false, true, false, true]);
    assert_eq!(scratch.totals("rec"), (2, 0));
}

#[test]
fn a_recorded_call_is_not_counted_again_from_the_clients_log() {
    let line = json!({"mcplog": 1, "type": "call", "time": "2026-08-17T09:03:25.299Z", "server": "docks", "tool": "reserve", "outcome": "ok"});
    let scratch = Scratch::with("rec/a.jsonl", line.to_string());
    assert_eq!(
        scratch.rows("activity --since 2026-08-17T09:03 rec @claude-desktop", "tool outcome"),
        ["reserve ok", "failed"]
    );
    let renamed = json!({"mcplog": 1, "type": "call", "time": "2026-08-17T09:00:05.099Z", "server": "main", "tool": "find_dock", "outcome": "ok"});
    scratch.write("rec/b.jsonl", renamed.to_string());
    assert_eq!(scratch.totals("rec/b.jsonl @claude-desktop"), (7, 4));
    assert_eq!(
        scratch.rows("summary --by server rec/b.jsonl @claude-desktop", "server"),
        ["docks"]
    );
}

/// Waits for what another process is about to do.
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(50));
    assert!(
        (0..1200).any(|_| holds() || {
            pause();
            false
        }),
        "{what} never came about"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_hung_call_shows_while_it_hangs_and_the_server_dies_with_the_recorder() {
    let scratch = Scratch::new();
    let mut running =
        scratch.start("record --dir rec -- sh -c 'trap \"\" TERM; echo $$; exec sleep 600'");
    let server = running.line();
    running.send(call(1, "chart"));
    eventually("the warning", || {
        scratch.run("health --call-timeout 1ms rec").out.contains("chart hanging")
    });
    running.child.kill().unwrap();
    let runs = || {
        std::fs::read_to_string(format!("/proc/{server}/stat"))
            .is_ok_and(|stat| !stat.contains(") Z "))
    };
    eventually("the server's end", || !runs());

    assert_eq!(scratch.rows("activity rec", "outcome"), ["unanswered"]);
}

#[test]
fn a_slow_call_counts_once() {
    let scratch = Scratch::new();
    let script = format!(
        "read line; until grep -qs unanswered rec/*; do sleep 0.1; done; {}",
        answer(1, json!({"content": []}))
    );
    record(&scratch, "--dir rec", &[call(1, "chart")], &script);
    assert_eq!(scratch.rows("activity rec", "outcome"), ["ok"]);
}

#[test]
fn a_launcher_that_forks_keeps_its_connection() {
    let scratch = Scratch::with("fork.sh", "exec 3<&0; (sleep 1; read line <&3; echo late) &");
    let mut running = scratch.start("record --dir rec -- sh fork.sh");
    running.send("{}");
    assert_eq!(running.line(), "late");
}

#[test]
fn a_result_is_not_stored_even_inside_stray_output() {
    for stray in [
        r#"Loading{"id": 1, "result": {"text": "PRIVATE"}, "jsonrpc": "2.0"}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{"text":"PRIVATE"#,
    ] {
        let scratch = Scratch::with("stray", format!("{stray}\n"));
        record(&scratch, "--dir rec", &[], "cat stray -");
        let stored = recorded(&scratch);
        assert!(stored.contains("stdout-pollution") && !stored.contains("PRIVATE"), "{stored}");
    }
}
