//! `report`, `serve` and `evidence`. A real browser has its turn in `tests/real`.

use serde_json::Value;

use crate::support::{Running, Scratch, http::request, lines::*, listed};

/// The server, its address and its token.
fn serve(scratch: &Scratch, logs: &str) -> (Running, String, String) {
    let server = scratch.start(&format!("serve {logs}"));
    let url = server.line();
    let (address, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
    (server, address.into(), token.into())
}

#[test]
fn a_report_has_only_the_sections_that_have_data() {
    let sections = |logs: &str| {
        let page = Scratch::new().run(&format!("report -o - {logs}")).out;
        assert!(
            !page.contains("http://") && !page.contains("https://"),
            "nothing comes from elsewhere"
        );
        page.split("<section id=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        sections("@marcus @agent-inspect"),
        "timeline incidents tools tasks errors faults runs activity sources"
    );
    assert_eq!(
        sections("--tool register_agent @marcus"),
        "timeline incidents tools tasks activity sources"
    );
}

#[test]
fn a_report_stays_small_and_says_what_it_cut() {
    let error = |n: i64| format!("{} {}", "x".repeat(n as usize % 90 + 1), "<&>".repeat(3000));
    let log: String =
        (0..600).map(|n| failure(&at(n), &format!("tool{}", n % 300), &error(n))).collect();
    let ran = Scratch::with("a.jsonl", log).run("report -o - a.jsonl");
    assert!(
        ran.says("Showing the most failing 200 of 300").out.len() < 2_000_000,
        "{}",
        ran.out.len()
    );
}

#[test]
fn the_site_wants_its_token_and_its_own_host() {
    let scratch = Scratch::new();
    let (_server, address, token) = serve(&scratch, "@backlog");
    assert!(address.starts_with("127.0.0.1:"));
    let bearer = format!("Host: localhost\r\nAuthorization: Bearer {token}");
    for (line, headers, status) in [
        ("GET /".into(), "Host: localhost", 401),
        ("GET /metrics?token=wrong".into(), "Host: localhost", 401),
        (format!("GET /?token={token}"), "Host: rebound.example", 403),
        (format!("GET /?token={token}"), "Host: localhost:80", 200),
        ("GET /metrics".into(), &bearer, 200),
        ("POST /".into(), &bearer, 405),
        ("GET /../Cargo.toml".into(), &bearer, 404),
        ("GET /api/summary?since=never".into(), &bearer, 400),
    ] {
        assert_eq!(request(&address, &line, headers).0, status, "{line}");
    }
}

#[test]
fn the_api_gives_the_command_lines_json_while_a_client_stalls() {
    let scratch = Scratch::new();
    let (_server, address, token) = serve(&scratch, "@backlog");
    let mut stalled = std::net::TcpStream::connect(&address).unwrap();
    std::io::Write::write_all(&mut stalled, b"GET / HTTP/1.1\r\nHo").unwrap();
    let get = |path: &str| {
        serde_json::from_str::<Value>(
            &request(&address, &format!("GET {path}&token={token}"), "Host: localhost").1,
        )
        .unwrap()
    };
    assert_eq!(
        get("/api/summary?by=day"),
        scratch.json("summary --by day --redact share @backlog")
    );
    assert_eq!(
        get("/operations?limit=2"),
        scratch.json("activity --limit 2 --redact share @backlog")
    );
    assert_eq!(listed(&get("/operations?task=TASK-0070")["rows"], "tool"), ["backlog_update"]);
}

#[test]
fn a_bundle_reads_back_with_the_same_figures() {
    let (scratch, logs) =
        (Scratch::new(), "@marcus @claude-desktop @structlog/json @agent-inspect @backlog");
    scratch.run(&format!("evidence -o bundle {logs}")).exits(0);
    for (command, part) in [
        ("summary", "rows"),
        ("summary", "totals"),
        ("summary", "faults"),
        ("correlate", "issues"),
        ("runs", "total"),
    ] {
        assert_eq!(
            scratch.json(&format!("{command} bundle"))[part],
            scratch.json(&format!("{command} {logs}"))[part],
            "{command} {part}"
        );
    }
    scratch.run("evidence -o one --run latest-failed @agent-inspect").exits(0);
    assert_eq!(
        (scratch.rows("runs one", "id"), scratch.totals("one")),
        (vec!["run_bad".into()], (2, 1))
    );
}

#[test]
fn a_changed_bundle_does_not_verify() {
    let scratch = Scratch::new();
    scratch.run("evidence -o bundle @marcus").exits(0);
    scratch.run("evidence --verify bundle").exits(0);
    scratch.run("evidence -o bundle @marcus").exits(1).says("already exists");
    scratch.append("bundle/summary.md", "x");
    scratch.write("bundle/extra.txt", "x");
    std::fs::remove_file(scratch.path("bundle/report.html")).unwrap();
    scratch.run("evidence --verify bundle").exits(1).says(
        "extra.txt is not in the manifest; report.html is missing; summary.md has been changed",
    );
}

#[test]
fn a_bundle_that_would_hold_a_secret_is_not_written() {
    let scratch = Scratch::new();
    scratch.run("evidence -o bundle --redact none @marcus").exits(1).says("would hold a secret");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}
