use serde_json::json;

use crate::support::{Ran, Scratch, lines::*};

const COMMANDS: [&str; 7] = [
    "summary",
    "failures --full",
    "failures --group",
    "correlate",
    "health --since all --min-calls 1",
    "activity --full",
    "compare --at 2026-01-01",
];
const FORMATS: [&str; 5] = ["table", "json", "jsonl", "csv", "markdown"];

fn every_output(scratch: &Scratch, flags: &str) -> Vec<Ran> {
    let printed = COMMANDS
        .iter()
        .flat_map(|command| FORMATS.map(|format| format!("{command} --format {format}")));
    let shared =
        ["export prometheus", "export otlp", "export parquet", "report -o -"].map(String::from);
    printed.chain(shared).map(|command| scratch.run(&format!("{command} {flags}"))).collect()
}

#[test]
fn no_output_holds_a_secret() {
    let arguments = json!({"agent_id": "ghp_PLANTEDPLANTEDPLANTED0", "clientSecret": "PLANTED", "url": "https://bo:PLANTED@db/"});
    let response =
        json!({"success": false, "error": "refused at 10:35:22 for TASK-0174: x-api-key: PLANTED"});
    let scratch = Scratch::with("a.jsonl", refusal(&at(0), "ping", arguments, response));
    for ran in every_output(&scratch, "--values a.jsonl") {
        assert!(!ran.out.is_empty() && !format!("{ran:?}").contains("PLANTED"), "{ran:?}");
    }
    scratch
        .run("failures a.jsonl")
        .says("refused at 10:35:22 for TASK-0174: x-api-key: [REDACTED]");
    scratch.run("failures --redact none a.jsonl").says("x-api-key: PLANTED");
}

#[test]
fn a_secret_is_masked_before_its_message_is_shortened() {
    for length in [90, 280] {
        let error = format!("{} sk-PLANTEDPLANTEDPLANTED0000000000", "w".repeat(length));
        let scratch = Scratch::with("a.jsonl", failure(&at(0), "ping", &error));
        assert!(
            !(scratch.run("summary a.jsonl").out + &scratch.run("failures a.jsonl").out)
                .contains("sk-")
        );
    }
}

#[test]
fn each_profile_hides_more() {
    let scratch = Scratch::with(
        "a.jsonl",
        failure(&at(0), "ping", "bo@example.com from 10.1.2.3 in /home/bo/app as RIDER-77"),
    );
    let error = |flags: &str| scratch.rows(&format!("failures {flags} a.jsonl"), "error").remove(0);
    assert_eq!(error(""), "bo@example.com from 10.1.2.3 in /home/bo/app as RIDER-77");
    assert_eq!(error("--redact share"), "[EMAIL] from [IP] in ~/app as RIDER-77");
    assert_eq!(error("--redact strict"), "[omitted]");
    scratch.write("own.toml", r"redact_patterns = ['RIDER-\d+']");
    assert!(error("--config own.toml").ends_with("as [REDACTED]"));
    scratch.run("export otlp a.jsonl").says("[EMAIL] from [IP]");
}

#[test]
fn argument_values_and_chat_are_not_shown_unasked() {
    let scratch = Scratch::new();
    for ran in every_output(&scratch, "@claude-code/projects") {
        assert!(!ran.out.contains("private"), "{ran:?}");
    }
    let shown = scratch.run("activity --values @claude-code/projects");
    assert!(!shown.says("q: private words").out.contains("private prompt"));
}

#[test]
fn log_text_cannot_drive_a_terminal() {
    let hostile = "\x1b]0;title\x07\x1b[2J\r\u{9b}\u{202e}";
    let scratch =
        Scratch::with("a.jsonl", failure(&at(0), "ping", hostile).replace("a1", r"\u001b[2J"));
    for ran in every_output(&scratch, "a.jsonl").iter().filter(|ran| !ran.out.starts_with("PAR1")) {
        assert!(!ran.out.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']), "{ran:?}");
    }
}

#[test]
fn log_text_stays_text_in_a_spreadsheet_a_table_and_a_page() {
    let scratch =
        Scratch::with("a.jsonl", failure(&at(0), "ping", "=cmd|' /c calc'!A0\n<img src=x> [a](b)"));
    scratch.run("failures --format csv a.jsonl").says(",\"'=cmd|");
    scratch
        .run("failures --format markdown a.jsonl")
        .says(r"| =cmd\|' /c calc'!A0 \<img src=x\> \[a\](b) |");
    assert!(!scratch.run("report -o - a.jsonl").says("&lt;img src=x&gt;").out.contains("<img"));
}
