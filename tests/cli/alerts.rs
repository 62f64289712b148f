use serde_json::{Value, json};

use crate::support::{Ran, Scratch, http::Service, lines::*, listed};

fn check(scratch: &Scratch, service: &Service, failures: i64, flags: &str) -> Ran {
    // The first failure, from which the incident has its id, is the same whatever their number.
    scratch.write("a.jsonl", calls(0, "ping", 16, 0) + &calls(20, "ping", failures, failures));
    scratch.run(&format!(
        "health --since all --webhook {}/hook/T0PS3CRET {flags} a.jsonl",
        service.url
    ))
}

#[test]
fn only_changes_and_recovery_are_told() {
    let (scratch, service) = (Scratch::new(), Service::answering(&[]));
    for (failures, code) in [(0, 0), (2, 1), (3, 1), (10, 2), (10, 2), (0, 0), (0, 0)] {
        check(&scratch, &service, failures, "").exits(code);
    }
    assert_eq!(
        listed(&service.bodies(), "previous_status status"),
        ["ok warning", "warning critical", "critical ok"]
    );
}

#[test]
fn sustained_waits_for_bad_runs_in_a_row() {
    let (scratch, service) = (Scratch::new(), Service::answering(&[]));
    let posts = [10, 10, 0, 10, 10, 10].map(|failures| {
        check(&scratch, &service, failures, "--sustained 3");
        service.posts().len()
    });
    assert_eq!(posts, [0, 0, 0, 0, 0, 1]);
}

#[test]
fn passing_trouble_is_retried_three_times_and_a_refusal_is_not() {
    for (statuses, attempts, delivered) in
        [(&[429, 500, 503][..], 4, true), (&[500; 4], 4, false), (&[404], 1, false)]
    {
        let (scratch, service) = (Scratch::new(), Service::answering(statuses));
        let ran = check(&scratch, &service, 10, "");
        ran.exits(2);
        assert_eq!(
            (service.posts().len(), !ran.err.contains("not delivered")),
            (attempts, delivered)
        );
        assert!(!format!("{ran:?}").contains("T0PS3CRET"));
        check(&scratch, &service, 10, "");
        assert_eq!(
            service.posts().len(),
            usize::from(!delivered),
            "what did not get through is sent on the next run"
        );
    }
}

#[test]
fn overlapping_runs_alert_once() {
    let (scratch, service) =
        (Scratch::with("a.jsonl", flaky(0, "ping", 20, 10)), Service::answering(&[]));
    let words = format!("health --since all --webhook {} --state state.json a.jsonl", service.url);
    std::thread::scope(|threads| (0..6).for_each(|_| drop(threads.spawn(|| scratch.run(&words)))));
    assert_eq!(service.posts().len(), 1);
    let state: Value = serde_json::from_str(&scratch.read("state.json")).unwrap();
    assert_eq!(state["bad_runs"].as_object().unwrap().values().collect::<Vec<_>>(), [6]);
}

#[test]
fn chat_bodies_are_masked_escaped_and_within_limits() {
    let error = "<!channel> @everyone ``` bo@example.com password=hunter2 ".repeat(40);
    let log: String =
        (0..600).map(|n| failure(&at(n), &format!("tool{}", n % 40), &error)).collect();
    let (scratch, service) = (Scratch::with("a.jsonl", log), Service::answering(&[]));
    for (format, key, limit) in [("slack", "text", 4000), ("discord", "content", 2000)] {
        scratch.run(&format!(
            "health --since all --webhook {} --webhook-format {format} --state {format} a.jsonl",
            service.url
        ));
        let body = &service.bodies()[0];
        let text = body[key].as_str().unwrap();
        assert!(text.len() <= limit && text.matches("```").count() == 2, "{text}");
        assert!(!text.contains("hunter2") && !text.contains("bo@example.com"), "{text}");
        assert!(
            body["allowed_mentions"]["parse"] == serde_json::json!([])
                || !text.contains("<!channel>"),
            "{body}"
        );
    }
}

/// What cron would have posted, with a run every five minutes from 10:00.
fn replay(log: &str, minutes: i64, flags: &str) -> Value {
    let (scratch, service) = (Scratch::with("a.jsonl", log), Service::answering(&[]));
    for minute in (5..=minutes).step_by(5) {
        let words =
            format!("health --until {} --webhook {} {flags} a.jsonl", at(60 * minute), service.url);
        Ran::of(scratch.command(&words).env("MCPLOG_ROUTING_KEY", "R0UT1NG"), "");
    }
    service.bodies()
}

/// A gridlock from 10:06 to 10:22, and within it three minutes of failures that no run sees open.
fn morning() -> String {
    waits(0, 1800)
        + &gridlock(&at(360))
        + &gridlock(&at(960))
        + &calls(700, "ping", 40, 15)
        + &handout(&at(1320), "ana", "Maps", &[])
}

#[test]
fn each_incident_has_a_key_of_its_own_and_is_told_when_it_opens_and_closes() {
    let bodies = replay(&morning(), 30, "");
    assert_eq!(
        listed(&bodies, "previous_status status"),
        ["ok critical", "critical ok", "critical ok"]
    );
    let keys = listed(&bodies, "key");
    assert!(keys[0] == keys[2] && keys[0] != keys[1], "{keys:?}");
    assert!(bodies[1]["facts"][0].as_str().unwrap().contains("Overall it is CRITICAL"), "{bodies}");
    assert!(
        bodies[2]["summary"].as_str().unwrap().contains("'Maps' was handed to ana"),
        "{bodies}"
    );
}

#[test]
fn logs_that_cannot_be_read_close_nothing() {
    let (scratch, service) = (Scratch::new(), Service::answering(&[]));
    check(&scratch, &service, 10, "");
    scratch.write("a.jsonl", "no log at all\n");
    scratch
        .run(&format!("health --since all --webhook {}/hook/T0PS3CRET a.jsonl", service.url))
        .exits(3);
    assert_eq!(listed(&service.bodies(), "status"), ["critical", "unknown"]);
}

#[test]
fn pagerduty_resolves_what_it_triggered() {
    let bodies = replay(&morning(), 30, "--webhook-format pagerduty --sustained 2");
    assert_eq!(listed(&bodies, "routing_key event_action"), ["R0UT1NG trigger", "R0UT1NG resolve"]);
    assert_eq!(
        (&bodies[0]["dedup_key"], &bodies[0]["payload"]["severity"]),
        (&bodies[1]["dedup_key"], &json!("critical"))
    );
}

#[test]
fn alertmanager_hears_of_an_open_incident_on_every_run() {
    let bodies = replay(&morning(), 30, "--webhook-format alertmanager --sustained 2");
    let alerts: Vec<_> = bodies.as_array().unwrap().iter().map(|list| &list[0]).collect();
    let now = json!((chrono::Utc::now() + chrono::TimeDelta::hours(1)).to_rfc3339());
    let is_firing: Vec<_> =
        alerts.iter().map(|alert| alert["endsAt"].as_str() > now.as_str()).collect();
    assert_eq!(is_firing, [true, true, false]);
    assert!(alerts.iter().all(|alert| alert["labels"] == alerts[0]["labels"]));
}

#[test]
fn teams_gets_a_card_in_which_no_text_is_markdown() {
    let card =
        replay(&morning(), 10, "--webhook-format teams")[0]["attachments"][0]["content"].take();
    assert_eq!(card["type"], "AdaptiveCard");
    assert!(listed(&card["body"], "type").iter().all(|kind| kind == "RichTextBlock"), "{card}");
}

#[test]
fn a_state_that_cannot_be_kept_silences_nothing_and_replaces_nothing() {
    let (scratch, service) = (Scratch::with("notes.txt", "mine"), Service::answering(&[]));
    for state in ["notes.txt", "notes.txt/state.json"] {
        check(&scratch, &service, 10, &format!("--sustained 3 --state {state}"))
            .exits(2)
            .says("alerts repeat");
        assert_eq!(service.posts().len(), 1);
    }
    assert_eq!(scratch.read("notes.txt"), "mine");
}

#[test]
fn proxy_variables_are_read_as_curl_reads_them() {
    for (variables, is_proxied) in [
        (&["http_proxy"][..], true),
        (&["ALL_PROXY"], true),
        (&["HTTPS_PROXY", "HTTP_PROXY"], false),
        (&["http_proxy", "NO_PROXY"], false),
    ] {
        let scratch = Scratch::with("a.jsonl", calls(0, "ping", 20, 20));
        let [service, proxy] = [(); 2].map(|()| Service::answering(&[]));
        let mut command =
            scratch.command(&format!("health --since all --webhook {} a.jsonl", service.url));
        for name in variables {
            command.env(
                name,
                if *name == "NO_PROXY" { "example.test, 127.0.0.0/8" } else { &proxy.url },
            );
        }
        Ran::of(&mut command, "").exits(2);
        assert_eq!(
            [service.posts().len(), proxy.posts().len()],
            [usize::from(!is_proxied), is_proxied.into()],
            "{variables:?}"
        );
    }
}
