//! What is broken costs only itself, and the output says so.

use crate::support::{Scratch, gzip, lines::*};

#[test]
fn a_damaged_line_costs_no_other() {
    let whole = failure(&at(9), "ping", "no");
    let log = calls(0, "ping", 2, 1)
        + &whole[..90]
        + "\n"
        + &calls(5, "ping", 2, 1)
        + &whole[..whole.len() - 3];
    let scratch = Scratch::with("a.jsonl", log);
    scratch.run("a.jsonl").exits(0).says("4 calls, 2 failed").says("6 lines, 2 damaged");
    assert_eq!(
        scratch.rows("sources a.jsonl", "lines used ignored damaged first_damaged_line"),
        ["6 4 0 2 3"]
    );
}

#[test]
fn a_cut_archive_gives_what_came_before() {
    let scratch = Scratch::with("logs/whole.jsonl", calls(0, "whole", 3, 0));
    scratch.write(
        "logs/cut.jsonl.gz",
        [gzip(calls(0, "cut", 5, 0)), gzip(calls(9, "lost", 5, 0))[..12].to_vec()].concat(),
    );
    scratch.write("logs/broken.jsonl.gz", b"\x1f\x8b\x08 this is no archive");
    assert_eq!(scratch.rows("summary", "tool calls"), ["cut 5", "whole 3"]);
    scratch.run("").exits(0).says("cut.jsonl.gz: it is cut short").says("broken.jsonl.gz");
}

#[test]
fn a_line_over_the_limit_is_named_and_skipped() {
    let scratch = Scratch::with(
        "a.jsonl",
        calls(0, "ping", 2, 0) + &"x".repeat(65 << 20) + "\n" + &calls(5, "ping", 2, 0),
    );
    scratch.run("a.jsonl").says("4 calls").says("longer than the limit of 64 MiB");
}

#[test]
fn too_many_groups_are_refused_with_a_way_out() {
    let log: String = (0..100_001)
        .map(|n| format!("INFO: MCP-CALL {{\"tool\":\"t{n}\",\"outcome\":\"ok\"}}\n"))
        .collect();
    Scratch::with("a.log", log)
        .run("a.log")
        .exits(1)
        .says("more than 100000 distinct")
        .says("--tool");
}

#[test]
fn too_many_open_calls_are_counted_as_unknown() {
    let log: String = (0..100_005)
        .map(|n| format!("{{\"jsonrpc\":\"2.0\",\"id\":{n},\"method\":\"tools/call\"}}\n"))
        .collect();
    Scratch::with("a.jsonl", log)
        .run("a.jsonl")
        .says("100,000 unanswered, 5 unknown")
        .says("more than 100000 calls are open");
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    /// The limit is on the heap. One thread keeps the allocator from reserving more of it.
    const CAPPED: &str = "ulimit -d 400000; mcplog -j1";

    #[test]
    fn an_endless_line_is_given_up_within_bounded_memory() {
        let scratch = Scratch::with("a.jsonl", calls(0, "ping", 20, 0));
        scratch
            .shell(&format!("yes | tr -d '\\n' | ({CAPPED} -)"))
            .exits(1)
            .says("longer than the limit");
        scratch
            .shell(&format!("cat a.jsonl /dev/zero | ({CAPPED} -)"))
            .says("20 calls")
            .says("has not ended after 1 GiB");
    }

    #[test]
    fn deep_nesting_is_no_danger() {
        let nested = "[".repeat(1_000_000) + &"]".repeat(1_000_000);
        let scratch = Scratch::with(
            "a.jsonl",
            failure(&at(0), "ping", "no").replace(r#""a1""#, &format!(r#""a1","deep":{nested}"#)),
        );
        scratch
            .shell(&format!("{CAPPED} failures --values --json a.jsonl"))
            .exits(0)
            .says("(nested too deeply)");
    }

    #[test]
    fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
        let scratch = Scratch::with("a.jsonl", calls(0, "ping", 3000, 0));
        assert_eq!(
            scratch.shell("(mcplog activity --format jsonl a.jsonl; echo $? >&2) | head -c1").err,
            "0\n"
        );
        for command in ["summary", "activity --format csv", "export parquet", "report -o -"] {
            scratch
                .shell(&format!("mcplog {command} a.jsonl > /dev/full"))
                .exits(1)
                .says("No space left");
        }
    }

    #[test]
    fn a_file_that_cannot_be_written_whole_leaves_the_old_one() {
        let scratch = Scratch::with("out/page.html", "# HELP mcplog_old");
        scratch.write("a.jsonl", calls(0, "ping", 3, 0));
        scratch
            .shell("trap '' XFSZ; ulimit -f 1; mcplog report -o out/page.html a.jsonl")
            .exits(1)
            .says("cannot write out/page.html");
        assert_eq!(
            scratch.shell("cd out; ls -A; cat page.html").out,
            "page.html\n# HELP mcplog_old"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_log_truncated_in_the_middle_of_a_read_gives_what_was_read() {
    use mcplog::{model::Needs, scan::Scope};

    let scratch = Scratch::with("a.jsonl", calls(0, "ping", 5000, 0));
    let (file, mut seen) =
        (std::fs::File::options().write(true).open(scratch.path("a.jsonl")).unwrap(), 0);
    let scanned = Scope::new(vec![scratch.path("a.jsonl")]).stream(Needs::default(), |_| {
        seen += 1;
        Ok(file.set_len(0)?)
    });
    assert!((1..5000).contains(&seen), "{seen}");
    assert!(scanned.unwrap().coverage.problems[0].contains("truncated while being read"));
}
