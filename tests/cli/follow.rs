use std::fs;

use crate::support::{Running, Scratch, fixture_text, lines::*};

fn numbered(number: i64) -> String {
    failure(&at(number), "ping", &number.to_string())
}

#[track_caller]
fn expect(running: &Running, numbers: &[i64]) {
    let mut seen: Vec<i64> = numbers
        .iter()
        .map(|_| running.json()["error"].as_str().unwrap().parse().unwrap())
        .collect();
    seen.sort();
    assert_eq!(seen, numbers);
}

#[cfg(unix)]
#[test]
fn nothing_is_dropped_or_doubled_through_rotation() {
    let scratch = Scratch::with("logs/a.jsonl", numbered(0));
    let running = scratch.start("failures --follow --since all --format jsonl logs");
    expect(&running, &[0]);

    let split = numbered(2);
    scratch.append("logs/a.jsonl", &(numbered(1) + &split[..60]));
    expect(&running, &[1]);
    scratch.append("logs/a.jsonl", &split[60..]);
    expect(&running, &[2]);

    scratch.append("logs/a.jsonl", &numbered(3));
    fs::rename(scratch.path("logs/a.jsonl"), scratch.path("logs/a.jsonl.1")).unwrap();
    scratch.append("logs/a.jsonl.1", &numbered(4));
    scratch.append("logs/a.jsonl", &numbered(5));
    expect(&running, &[3, 4, 5]);

    scratch.append("logs/a.jsonl", &numbered(6));
    fs::copy(scratch.path("logs/a.jsonl"), scratch.path("logs/a.jsonl.2")).unwrap();
    scratch.write("logs/a.jsonl", numbered(7) + &numbered(8) + &numbered(9));
    expect(&running, &[6, 7, 8, 9]);

    scratch.write("logs/new/decisions_2.jsonl", numbered(10));
    scratch.write("logs/new/conversations_2.jsonl", numbered(10));
    expect(&running, &[10]);
    std::thread::sleep(std::time::Duration::from_millis(1500));
    scratch.append("logs/a.jsonl", &numbered(11));
    expect(&running, &[11]);
}

#[test]
fn only_new_records_are_printed_by_default() {
    let scratch = Scratch::with("a.jsonl", numbered(0));
    let running = scratch.start("activity --follow --format jsonl a.jsonl");
    // There is no sign of when it has started, so records keep coming until one is seen.
    let (done, writing) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|threads| {
        let scratch = &scratch;
        threads.spawn(move || {
            while writing.recv_timeout(std::time::Duration::from_millis(50))
                == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
            {
                scratch.append("a.jsonl", &numbered(1));
            }
        });
        let _stops_the_writer = done;
        expect(&running, &[1]);
    });
}

#[test]
fn a_followed_failure_gets_its_report() {
    let scratch = Scratch::with("logs/conversations.jsonl", numbered(0));
    let running =
        scratch.start("correlate --follow --window 100ms --since all --format jsonl logs");
    assert_eq!(running.json()["failure"]["error"], "0");
    scratch.write("logs/marcus_1.log", fixture_text("marcus/logs/marcus_20260309_140000.log"));
    scratch.append("logs/conversations.jsonl", &wait("2026-03-09T14:55:00.106211Z"));
    assert_eq!(running.json()["gap_ms"], 2.0);
}

#[test]
fn a_pipe_is_followed_until_it_ends() {
    let mut running = Scratch::new().start("failures --follow --format jsonl -");
    running.send(numbered(1).trim_end());
    expect(&running, &[1]);
    drop(running.child.stdin.take());
    assert!(running.child.wait().unwrap().success());
}
