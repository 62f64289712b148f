use crate::support::{Scratch, lines::*, listed};

#[test]
fn the_first_failure_follows_the_rules_in_order() {
    assert_eq!(
        Scratch::new().rows(
            "runs @agent-inspect",
            "id status first_failure.kind first_failure.name first_failure.recovered"
        ),
        [
            "run_good ok",
            "run_bad failed error tool:book_van false",
            "run_killed unfinished contract run.status false",
            "run_retry ok error tool:lock_dock true",
            "run_silent ok failed-outcome sign-updated false",
        ]
    );
}

#[test]
fn one_run_shows_its_tree_slowest_chain_and_facts() {
    let run = &Scratch::new().json("runs latest-failed @agent-inspect")["rows"][0];
    assert_eq!(
        listed(&run["steps"], "depth name"),
        ["0 llm:planner", "0 rebalance", "1 tool:count_bikes", "1 tool:book_van"]
    );
    assert_eq!(listed(&run["slowest_path"], "id"), ["s2", "s4"]);
    assert_eq!(run["first_failure"]["wrappers"], serde_json::json!(["rebalance"]));
    assert_eq!(run["facts"]["tokens"]["total"], 1000);
    Scratch::new().run("runs run_absent @agent-inspect").exits(1).says("no run 'run_absent'");
}

#[test]
fn a_contract_finding_exits_1() {
    let scratch = Scratch::new();
    let rules = |run: &str, contract: &str| {
        let ran = scratch.run(&format!("runs {run} --contract {contract} --json @agent-inspect"));
        (ran.code, listed(&ran.json()["rows"][0]["findings"], "rule").join(" "))
    };
    assert_eq!(rules("run_good", "@contract.toml"), (0, "".into()));
    assert_eq!(
        rules("run_bad", "@contract.toml"),
        (1, "run.status tool.required run.duration".into())
    );
    assert_eq!(rules("run_retry", "@contract.toml"), (1, "tool.required tool.forbidden".into()));
    scratch.write("tight.toml", "[tools]\norder = ['notify', 'book_van']\nmax_calls = 2\n[llm]\nmax_calls = 0\nmax_tokens = 999\n");
    assert_eq!(
        rules("run_good", "tight.toml"),
        (1, "tool.order tool.calls llm.calls llm.tokens".into())
    );
}

#[test]
fn two_runs_first_diverge_at_the_innermost_step() {
    let comparison = Scratch::new().json("compare --runs run_good run_bad @agent-inspect");
    assert_eq!(
        comparison["first_divergence"]["path"],
        serde_json::json!(["rebalance", "tool:book_van"])
    );
    assert!(
        listed(&comparison["rows"], "change path").contains(&r#"removed ["tool:notify"]"#.into())
    );
}

#[test]
fn periods_and_sets_of_logs_are_compared_worst_first() {
    let scratch = Scratch::with(
        "old.jsonl",
        calls(0, "mended", 100, 30) + &calls(100, "broken", 100, 0) + &calls(200, "rare", 3, 0),
    );
    scratch.write(
        "new.jsonl",
        calls(3600, "mended", 100, 0)
            + &calls(3700, "broken", 100, 30)
            + &calls(3800, "rare", 3, 3),
    );
    for sides in ["old.jsonl new.jsonl", "--at 2026-03-09T11:00 ."] {
        let comparison = scratch.json(&format!("compare {sides}"));
        assert_eq!(
            listed(&comparison["rows"], "tool verdict"),
            ["broken worse", "mended better", "rare too-few-calls"]
        );
        assert_eq!(
            listed(&comparison["new_errors"], "example.tool count"),
            ["broken 30", "rare 3"]
        );
        assert_eq!(listed(&comparison["gone_errors"], "example.tool"), ["mended"]);
    }
}

#[test]
fn a_single_row_needs_no_status() {
    let row = |id: &str, rest: &str| {
        format!(
            "{{\"schemaVersion\":\"1.0\",\"runId\":\"r\",\"eventId\":\"{id}\",\"name\":\"{id}\",{rest}}}\n"
        )
    };
    let scratch = Scratch::with(
        "a.jsonl",
        row("run", r#""kind":"RUN","status":"ok""#) + &row("route", r#""kind":"DECISION""#),
    );
    assert_eq!(scratch.rows("runs a.jsonl", "status first_failure"), ["ok"]);
    scratch.append("a.jsonl", &row("boom", r#""kind":"ERROR","error":{"message":"no"}"#));
    assert_eq!(
        scratch.rows("runs a.jsonl", "first_failure.kind first_failure.name"),
        ["error boom"]
    );
}
