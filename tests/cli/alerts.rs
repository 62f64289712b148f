use crate::support::{Ran, Scratch, http::Service, lines::*, listed};

fn check(scratch: &Scratch, service: &Service, failures: i64, flags: &str) -> Ran {
    scratch.write("a.jsonl", calls(0, "ping", 20, failures));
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
        (Scratch::with("a.jsonl", calls(0, "ping", 20, 10)), Service::answering(&[]));
    let words = format!("health --since all --webhook {} --state state.json a.jsonl", service.url);
    std::thread::scope(|threads| (0..6).for_each(|_| drop(threads.spawn(|| scratch.run(&words)))));
    assert_eq!(service.posts().len(), 1);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&scratch.read("state.json")).unwrap()["bad_runs"],
        6
    );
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
