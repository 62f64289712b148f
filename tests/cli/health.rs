use crate::support::{Ran, Scratch, lines::*};

fn verdict(log: &str, flags: &str) -> Ran {
    Scratch::with("a.jsonl", log).run(&format!("health --until 2026-03-09T11:00 {flags} a.jsonl"))
}

#[test]
fn rates_are_judged_at_their_thresholds() {
    for (count, failures, flags, code) in [
        (20, 1, "", 0),
        (20, 2, "", 1),
        (20, 5, "", 2),
        (9, 9, "", 0),
        (9, 9, "--min-calls 9", 2),
        (10, 1, "", 0),
        (20, 5, "--warning 30", 0),
        (20, 2, "--critical 10", 2),
    ] {
        verdict(&flaky(0, "ping", count, failures), flags).exits(code);
    }
}

#[test]
fn the_first_line_is_for_nagios_and_the_last_names_the_next_step() {
    let ran = verdict(&(flaky(100, "create_project", 12, 6) + &calls(0, "ping", 84, 0)), "");
    assert_eq!(
        ran.out.lines().next().unwrap(),
        "MCPLOG CRITICAL - marcus: create_project failing for 58m (6 of 12 calls, 50%): Board is down | calls=96 failures=6 failure_rate=6.3%;10;25"
    );
    ran.says("last at 10:01:51: Board is down").says("Next: mcplog incidents ");
}

#[test]
fn only_the_window_counts() {
    let log =
        calls(-4000, "pong", 20, 20) + &calls(0, "ping", 20, 0) + &calls(3600, "ping", 20, 20);
    verdict(&log, "").exits(0).says("calls=20 ");
    verdict(&log, "--since 2026-03-09T08:00").exits(2);
    verdict(&calls(0, "pong", 20, 20), "--since 2026-03-09T10:45 --idle-ok").exits(0);
}

#[test]
fn idle_agents_are_healthy_until_they_have_waited_half_an_hour() {
    let waits = |minutes: i64| waits(3590 - 60 * minutes, 3590);
    verdict(&waits(29), "").exits(0).says("wait in 59 of 59 calls");
    verdict(&waits(30), "").exits(1).says("marcus: no progress for 30m");
    verdict(&waits(30), "--max-wait 45m").exits(0);
    verdict(&(waits(30) + &success(&at(3595), "request_next_task")), "")
        .exits(0)
        .says("recovered: no progress");
    verdict(&waits(10), "--count-kind retry-later").exits(2);
}

#[test]
fn a_gridlock_stands_until_a_task_is_handed_out() {
    let stuck = wait(&at(10)) + &gridlock(&at(10));
    verdict(&stuck, "").exits(2).says("gridlock");
    verdict(&(stuck + &success(&at(20), "request_next_task")), "").exits(0);
    Scratch::new()
        .run("health --until 2026-03-09T15:00 @marcus")
        .exits(2)
        .says("Circular Dependency");
}

#[test]
fn silence_is_unknown_and_names_the_last_call() {
    let scratch = Scratch::with("a.jsonl", calls(0, "ping", 2, 0));
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_773_100_000);
    std::fs::File::options()
        .write(true)
        .open(scratch.path("a.jsonl"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    scratch.run("health a.jsonl").exits(3).says("the last was at 2026-03-09 10:00:01");
    assert_eq!(scratch.run("health --idle-ok --quiet a.jsonl").exits(0).out, "");
}

#[test]
fn a_file_is_passed_over_only_if_both_its_times_are_old() {
    let scratch = Scratch::new();
    for (name, start, modified) in
        [("old", -99_000, 1), ("copied", -99_000, 2_000_000_000), ("wrong-clock", 0, 1)]
    {
        scratch.write(
            &format!("logs/{name}.jsonl"),
            success(&at(start - 4000), "request_next_task") + &calls(start, name, 3, 0),
        );
        let file = std::fs::File::options()
            .write(true)
            .open(scratch.path(&format!("logs/{name}.jsonl")))
            .unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(modified))
            .unwrap();
    }
    scratch
        .run("health --until 2026-03-09T11:00")
        .exits(0)
        .says("calls=3 ")
        .says("Read 2 of 3 files");
}

#[test]
fn capacity_latency_and_servers_are_judged() {
    let scratch = Scratch::new();
    let checks = |words: &str| {
        crate::support::listed(
            &scratch.json(&format!("health {words}"))["indicators"],
            "status check server",
        )
    };
    let breaches = |words: &str| {
        checks(words).into_iter().filter(|check| !check.starts_with("ok")).collect::<Vec<_>>()
    };
    assert_eq!(breaches("--since all @dbwizard"), ["warning capacity dbwizard"]);
    assert_eq!(
        breaches(
            "--until 2026-03-09T15:00 --tool report_task_progress --warning 50 --p95 50ms @marcus"
        ),
        ["warning latency marcus"]
    );
    assert_eq!(
        breaches("--until 2026-08-17T10:00 --max-disconnects 1 @claude-desktop"),
        [
            "critical failed-start tide tables",
            "critical failed-start maps",
            "warning disconnects docks",
        ]
    );
    assert_eq!(breaches("--until 2026-07-20T12:00 @vscode"), [""; 0], "its latest start went well");
}

#[test]
fn all_that_goes_wrong_is_unknown() {
    for words in [
        "health --warning lots",
        "health absent",
        "health --since never @marcus",
        "health --tz Mars/Olympus",
    ] {
        assert!(Scratch::new().run(words).exits(3).out.starts_with("MCPLOG UNKNOWN"), "{words}");
    }
}

#[test]
fn the_configuration_sets_limits_and_flags_beat_it() {
    let scratch = Scratch::with("a.jsonl", flaky(0, "ping", 20, 6) + &flaky(100, "pong", 20, 3));
    let run = |flags: &str| {
        scratch.run(&format!("health --config etc/mcplog.toml --until 2026-03-09T11:00 {flags}"))
    };
    scratch.write(
        "etc/mcplog.toml",
        "paths = ['../a.jsonl']\n[health]\nwarning = 20\n[health.tools.ping]\nwarning = 40\n",
    );
    run("").exits(0);
    run("--warning 12 --critical 50").exits(1);
    scratch.write("etc/mcplog.toml", "[health]\nwarnign = 20\n");
    run("").exits(3).says("mcplog.toml:2: unknown field `warnign`");
}

#[test]
fn a_configuration_in_the_working_folder_is_not_read() {
    let scratch = Scratch::with("mcplog.toml", "not toml");
    scratch.write("config.toml", "not toml");
    scratch.run("@marcus").exits(0);
    Ran::of(scratch.command("@marcus").env("MCPLOG_CONFIG", "config.toml"), "")
        .exits(2)
        .says("config.toml:1");
}

#[test]
fn many_failures_with_no_rate_are_not_called_healthy() {
    let exhausted = format!(
        "{{\"event\":\"retry_exhausted\",\"level\":\"error\",\"operation\":\"load\",\"timestamp\":\"{}\"}}\n",
        at(0)
    );
    let scratch = Scratch::with("logs/retries.jsonl", exhausted.repeat(10));
    scratch.write("logs/a.jsonl", calls(0, "ping", 1, 0));
    scratch.run("health --since all").exits(3).says("load failed 10 times");
}

#[test]
fn a_gridlock_from_hours_ago_still_stands() {
    let stuck = gridlock(&at(-20_000)) + &calls(0, "ping", 3, 0);
    verdict(&stuck, "").exits(2);
    verdict(&(success(&at(-19_000), "request_next_task") + &stuck), "").exits(0);
}

#[test]
fn a_report_from_another_zone_is_still_evidence() {
    Scratch::new()
        .run("health --until 2026-02-02T09:00 --max-wait 3m @marcus-documented")
        .exits(1)
        .says("Latest report, 2026-02-02 08:04:07");
}

#[test]
fn it_is_never_ok_over_what_it_could_not_read() {
    let good = calls(0, "ping", 20, 0);
    let cut = crate::support::gzip(calls(3000, "ping", 590, 0).repeat(4));
    for (name, content) in [
        ("cut.jsonl.gz", cut[..cut.len() / 2].to_vec()),
        (
            "damaged.jsonl",
            (calls(100, "pong", 10, 0) + &"{\"event\": \"MCP tool\n".repeat(10)).into(),
        ),
        ("other.log", "<1> ferry ~ BROKE\n".repeat(20).into()),
    ] {
        let scratch = Scratch::with("a.jsonl", &good);
        scratch.write(name, content);
        scratch
            .run(&format!("health -q --until 2026-03-09T11:00 a.jsonl {name}"))
            .exits(3)
            .says(name);
    }
}

#[test]
fn calls_from_the_future_make_it_unknown() {
    let time = |minutes| (chrono::Utc::now() + chrono::TimeDelta::minutes(minutes)).to_rfc3339();
    let scratch = Scratch::with("a.jsonl", success(&time(-1), "ping"));
    scratch.run("health a.jsonl").exits(0);
    scratch.append("a.jsonl", &failure(&time(20), "ping", "Board is down"));
    scratch.run("health a.jsonl").exits(3).says("ahead of this machine's clock");
}

#[test]
fn only_the_first_line_has_a_bar() {
    let log: String = (0..12).map(|n| failure(&at(n), "a|b", "x | y")).collect();
    assert_eq!(verdict(&log, "").exits(2).out.matches('|').count(), 1);
}
