//! The real readers of these formats are in `tests/real`.

use crate::support::{Scratch, http::Service, lines::*, listed};

#[test]
fn metrics_have_bounded_and_escaped_labels() {
    let log: String = (0..300).map(|n| failure(&at(n), &format!("tool{n}"), "no")).collect();
    let scratch = Scratch::with("a.jsonl", log + &failure(&at(0), "a\"b\\c", "no").repeat(2));
    scratch.run("export prometheus -o m.prom a.jsonl").exits(0);
    let metrics = scratch.read("m.prom");
    assert_eq!(metrics.matches("\nmcplog_calls{").count(), 201);
    assert!(
        metrics.contains(r#"tool="(other)",outcome="failed",kind=""} 101"#)
            && metrics.contains(r#"tool="a\"b\\c""#)
    );
}

#[test]
fn spans_are_the_same_each_time_and_all_differ() {
    let scratch = Scratch::with("a.jsonl", success(&at(0), "ping").repeat(3));
    let export = || scratch.run("export otlp a.jsonl").json();
    assert_eq!(export(), export());
    let ids = listed(&export()["resourceSpans"][0]["scopeSpans"][0]["spans"], "spanId");
    assert_eq!(ids.iter().collect::<std::collections::BTreeSet<_>>().len(), 3);
}

#[test]
fn a_span_has_the_same_id_from_either_log_of_its_call() {
    let ids = |logs| {
        listed(
            &Scratch::new().run(&format!("export otlp {logs}")).json()["resourceSpans"][0]["scopeSpans"]
                [0]["spans"],
            "spanId",
        )
    };
    assert_eq!(
        ids("--tool reserve @claude-desktop"),
        ids("--tool reserve @claude-desktop/mcp.log")
    );
}

#[test]
fn spans_are_posted_in_batches_and_retried_only_as_otlp_allows() {
    let scratch = Scratch::with("a.jsonl", calls(0, "ping", 600, 0));
    let service = Service::answering(&[503]);
    scratch.run(&format!("export otlp --endpoint {} a.jsonl", service.url)).exits(0);
    let spans = |body: &serde_json::Value| {
        body["resourceSpans"][0]["scopeSpans"][0]["spans"].as_array().unwrap().len()
    };
    let posts: Vec<_> =
        service.posts().iter().map(|(path, body)| format!("{path} {}", spans(body))).collect();
    assert_eq!(posts, ["/v1/traces 512", "/v1/traces 512", "/v1/traces 88"]);

    let service = Service::answering(&[500]);
    scratch
        .run(&format!("export otlp --endpoint {} a.jsonl", service.url))
        .exits(1)
        .says("answered 500");
    assert_eq!(service.posts().len(), 1);
}

#[test]
fn an_output_replaces_only_an_earlier_output() {
    let scratch = Scratch::with("a.jsonl", crate::support::lines::calls(0, "ping", 3, 1));
    scratch.write("notes.txt", "mine");
    for command in ["report", "export prometheus", "export otlp", "export parquet"] {
        scratch
            .run(&format!("{command} -o notes.txt a.jsonl"))
            .exits(2)
            .says("would replace notes.txt");
        scratch.run(&format!("{command} -o a.jsonl a.jsonl")).exits(2).says("one of the inputs");
        scratch.run(&format!("{command} -o out a.jsonl")).exits(0);
    }
    scratch.run("report -o out a.jsonl").exits(0);
    assert_eq!(scratch.read("notes.txt"), "mine");
}
