//! Seeded properties of every reader, and of how their results are merged.

use std::{fs, path::PathBuf};

use mcplog::{analysis::calls::Which, scan::Scope};
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};

use crate::support::{
    Ran, Scratch, files_under, fixture, gzip,
    library::{request_on, seeded},
};

fn logs() -> Vec<PathBuf> {
    let is_log = |path: &PathBuf| {
        path.extension().is_some_and(|end| ["log", "jsonl", "txt"].contains(&end.to_str().unwrap()))
    };
    files_under(&fixture("")).into_iter().filter(is_log).collect()
}

/// The answers to questions that between them use every kind of record. What is no longer in a
/// known format gives only the message that says so.
fn answers(scope: &Scope) -> Value {
    request_on(scope, |request| match request.summary() {
        Ok(summary) => json!([
            summary,
            request.calls(Which::All).unwrap(),
            request.correlate().unwrap(),
            request.page().unwrap()
        ]),
        Err(error) => {
            assert!(
                error.to_string().starts_with("no MCP logs")
                    || error.to_string().starts_with("cannot read"),
                "{error}"
            );
            json!([{"totals": {"calls": 0}}, {"total": 0}, error.to_string()])
        }
    })
}

fn lines_count_once(path: PathBuf) {
    let bytes = fs::read(&path).unwrap();
    let source = request_on(&Scope::new(vec![path]), |request| request.sources().unwrap())
        .result
        .list
        .rows
        .remove(0);
    let counts = source.stats.counts;
    if source.passed_over.is_none() {
        assert!(
            counts.used + counts.damaged <= counts.lines,
            "a line was counted twice: {source:?}"
        );
        assert_eq!(
            counts.lines,
            bytes.split_inclusive(|&byte| byte == b'\n').count() as u64,
            "{source:?}"
        );
    }
}

#[test]
fn chunks_and_threads_change_nothing() {
    let scope = Scope::new(vec![fixture("")]);
    let expected = answers(&scope);
    assert_eq!(expected[0]["totals"]["calls"].as_u64(), expected[1]["total"].as_u64());
    for (chunk_size, threads) in [(1, 1), (1, 4), (300, 3), (5000, 8)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(
            pool.install(|| answers(&Scope { chunk_size, ..scope.clone() })) == expected,
            "{chunk_size} bytes, {threads} threads"
        );
    }
}

#[test]
fn a_file_a_pipe_and_an_archive_give_the_same_calls() {
    let scratch = Scratch::new();
    for log in logs().iter().filter(|log| !log.to_str().unwrap().contains("decisions")) {
        let bytes = fs::read(log).unwrap();
        scratch.write("log", &bytes);
        scratch.write("packed", gzip(&bytes));
        let calls = |path: &str| {
            Ran::of(&mut scratch.command(&format!("activity --format csv {path}")), &bytes).out
        };
        assert_eq!(calls("-").replace(",(standard input),", ",log,"), calls("log"), "{log:?}");
        assert_eq!(calls("packed").replace(",packed,", ",log,"), calls("log"), "{log:?}");
    }
}

fn edits() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let piece = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..3),
        r#"[\n"\\{}\[\]:, é'0-9-]{1,3}|99999999999999999999|1e999|null"#
            .prop_map(String::into_bytes),
    ];
    prop::collection::vec((any::<Index>(), prop_oneof![0..4usize, 0..200usize], piece), 1..8)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_log_cut_at_any_byte_is_read(which: Index, at: Index) {
        let bytes = fs::read(which.get(&logs())).unwrap();
        let scratch = Scratch::with("log", &bytes[..at.index(bytes.len())]);
        lines_count_once(scratch.path("log"));
        let answers = answers(&Scope::new(vec![scratch.path("log")]));
        prop_assert_eq!(&answers[0]["totals"]["calls"], &answers[1]["total"]);
    }

    #[test]
    fn a_mutated_log_is_read_alike_in_any_chunks_beside_its_companions(which: Index, edits in edits(), chunk_size in 1..2000usize) {
        let log = which.get(&logs()).strip_prefix(fixture("")).unwrap().to_owned();
        let folder = log.iter().next().unwrap().to_str().unwrap();
        let mut bytes = fs::read(fixture("").join(&log)).unwrap();
        for (at, length, piece) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + length), piece);
        }
        let scratch = Scratch::new();
        scratch.copy(&fixture(folder), folder);
        scratch.write(log.to_str().unwrap(), bytes);
        lines_count_once(scratch.path("").join(&log));
        let scope = Scope::new(vec![scratch.path(folder)]);
        prop_assert_eq!(answers(&Scope { chunk_size, ..scope.clone() }), answers(&scope));
    }
}
