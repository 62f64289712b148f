//! Files as people send them: archived, pasted or wrapped.

use std::{
    fs,
    io::{Cursor, Read, Write},
    path::Path,
};

use serde_json::json;

use crate::support::{Ran, Scratch, files_under, fixture, fixture_text, gzip, lines::*};

type Files = Vec<(String, Vec<u8>)>;

fn one(name: &str, content: impl Into<Vec<u8>>) -> Files {
    vec![(name.into(), content.into())]
}

fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, &content[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(name.as_str(), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn xz(bytes: &[u8]) -> Vec<u8> {
    let options = lzma_rust2::XzOptions::with_preset(0);
    let mut packer = lzma_rust2::XzWriter::new(Vec::new(), options).unwrap();
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast())
        .read_to_end(&mut packed)
        .unwrap();
    packed
}

fn each_line(log: &str, change: impl Fn(usize, &str) -> String) -> String {
    log.lines().zip(41..).map(|(line, number)| change(number, line) + "\n").collect()
}

mod archives {
    use super::*;

    #[test]
    fn an_archive_gives_the_answer_of_its_folder() {
        let folders = ["claude-code", "claude-desktop", "marcus", "vscode"];
        let named = |path: &Path| path.strip_prefix(fixture("")).unwrap().to_str().unwrap().into();
        let files: Files = folders
            .iter()
            .flat_map(|folder| files_under(&fixture(folder)))
            .map(|path| (named(&path), fs::read(path).unwrap()))
            .collect();
        let answers = |scratch: &Scratch| {
            ["activity upload", "servers upload", "sources upload"].map(|it| scratch.json(it))
        };
        let unpacked = Scratch::new();
        files.iter().for_each(|(name, bytes)| unpacked.write(&format!("upload/{name}"), bytes));
        let expected = answers(&unpacked);
        let from_windows =
            files.iter().rev().map(|(name, bytes)| (name.replace('/', "\\"), bytes.clone()));
        for (form, bytes) in [
            ("zip", zip(&files)),
            ("zip from Windows", zip(&from_windows.collect())),
            ("tar", tar(&files)),
            ("tar.gz", gzip(tar(&files))),
            ("tar.xz", xz(&tar(&files))),
            ("tar.bz2", bzip2(&tar(&files))),
            ("tar.zst", zstd::encode_all(&tar(&files)[..], 1).unwrap()),
        ] {
            assert!(answers(&Scratch::with("upload", bytes)) == expected, "{form}");
        }
    }

    #[test]
    fn archives_and_compressed_logs_are_found_in_a_folder() {
        let log = |start| calls(start, "ping", 3, 1).into_bytes();
        let scratch = Scratch::with("logs/c.jsonl", log(0));
        scratch.write("logs/c.jsonl.1.xz", xz(&log(10)));
        scratch.write("logs/c.jsonl.2.bz2", [bzip2(&log(20)), bzip2(&log(30))].concat());
        scratch.write("logs/old.ZIP", zip(&one("c.jsonl.gz", gzip(log(40)))));
        scratch.write("logs/older.tbz2", bzip2(&tar(&one("c.jsonl", log(50)))));
        scratch.write("logs/backup.tgz", gzip(tar(&one("c.jsonl", log(0)))));
        assert_eq!(scratch.totals("logs"), (18, 6));
    }

    #[test]
    fn an_archive_may_come_through_a_pipe() {
        let files = one("c.jsonl", calls(0, "ping", 3, 1));
        for bytes in [zip(&files), gzip(tar(&files))] {
            Ran::of(&mut Scratch::new().command("-"), bytes).exits(0).says("3 calls, 1 failed");
        }
    }

    #[test]
    fn what_macos_adds_is_passed_over() {
        let names = ["logs/c.jsonl", "logs/._c.jsonl", "__MACOSX/logs/c.jsonl"];
        let files = names
            .iter()
            .zip(0..)
            .map(|(name, n)| (name.to_string(), calls(n * 9, "ping", 2, 1).into()));
        assert_eq!(Scratch::with("a.zip", zip(&files.collect())).totals("a.zip"), (2, 1));
    }

    #[test]
    fn the_path_of_a_member_opens_it() {
        let inner = [one("x/a.jsonl", calls(0, "a", 2, 1)), one("y/b.jsonl", calls(9, "b", 3, 0))];
        let scratch = Scratch::with("a.zip", zip(&one("b.tgz", gzip(tar(&inner.concat())))));
        assert_eq!(
            scratch.rows("failures a.zip", "location.path location.line"),
            ["a.zip/b.tgz/x/a.jsonl 1"]
        );
        assert_eq!(scratch.totals("a.zip/b.tgz/x/a.jsonl"), (2, 1));
        assert_eq!(scratch.totals("a.zip/b.tgz/y"), (3, 0));
        scratch.run("a.zip/absent.log").exits(1).says("cannot read a.zip/absent.log");
    }

    #[test]
    fn nesting_is_bounded() {
        let nested = |depth| {
            (0..depth).fold(calls(0, "ping", 2, 1).into_bytes(), |it, _| zip(&one("in", it)))
        };
        assert_eq!(Scratch::with("a.zip", nested(3)).totals("a.zip"), (2, 1));
        Scratch::with("a.zip", nested(4)).run("a.zip").exits(1).says("read only 3 deep");
    }

    #[test]
    fn expansion_is_bounded() {
        let zeros = zstd::encode_all(&vec![1; 16 << 20][..], 1).unwrap().repeat(100);
        let files = [one("a.jsonl", calls(0, "ping", 2, 1)), one("b.log.zst", zeros)].concat();
        Scratch::with("a.zip", zip(&files))
            .run("a.zip")
            .says("2 calls, 1 failed")
            .says("a.zip/b.log.zst: it unpacks to over 1 GiB");
    }

    #[test]
    fn a_cut_archive_gives_what_came_before_and_says_so() {
        let files =
            [one("a.jsonl", calls(0, "a", 2, 1)), one("b.jsonl", calls(9, "b", 9, 0))].concat();
        let whole = tar(&files);
        let cut = &whole[..whole.len() - 3000];
        Scratch::with("a.tar", cut)
            .run("a.tar")
            .exits(0)
            .says("1 failed")
            .says("a.tar: it is cut short");
        Scratch::with("a.zip", &zip(&files)[..200])
            .run("a.zip")
            .exits(1)
            .says("the archive is cut short");
    }

    #[test]
    fn a_corrupt_file_in_a_zip_is_named_and_costs_no_other() {
        let files = [one("a.jsonl", calls(0, "a", 5, 0)), one("b.jsonl", calls(9, "b", 2, 1))];
        let mut bytes = zip(&files.concat());
        bytes[100] ^= 0xff;
        Scratch::with("a.zip", bytes)
            .run("a.zip")
            .says("2 calls, 1 failed")
            .says("a.zip/a.jsonl: it could not be unpacked");
        Scratch::with("a.xz", &xz(b"text")[..30]).run("a.xz").exits(1).says("it is cut short");
    }

    #[test]
    fn a_file_that_cannot_be_read_is_named_with_its_own_reason() {
        let scratch = Scratch::with("logs/c.jsonl", calls(0, "ping", 2, 1));
        scratch.write("logs/old.7z", b"7z\xbc\xaf\x27\x1c\0\x04");
        scratch.write("logs/mac.log", calls(9, "ping", 3, 1).replace('\n', "\r"));
        scratch
            .run("logs")
            .says("old.7z: it is packed with 7-Zip")
            .says("mac.log: its lines end in CR");
        assert!(!scratch.run("logs/mac.log").exits(1).err.contains("permissions"));
        scratch.run("absent.log").says("permissions");
        scratch.write("a.zip", zip(&[one("notes.txt", "hello"), one("shot.png", "x")].concat()));
        scratch
            .run("a.zip")
            .exits(1)
            .says("a.zip/notes.txt: no known format a.zip/shot.png: not named like a log");
    }
}

mod pastes {
    use super::*;

    const DESKTOP: &str = "claude-desktop/mcp-server-docks.log";
    const VS_CODE: &str = "vscode/mcpServer.mcp.config.ws0.parts.log";
    const FIELDS: &str = "time server tool outcome kind error";

    fn forms(log: &str) -> Vec<(&'static str, String)> {
        let prefixed = |prefix: &str| each_line(log, |_, line| format!("{prefix}{line}"));
        let fenced = format!(
            "It broke at 10:00.\n\n```json\n{{\n  \"a\": 1\n}}\n```\nLog:\n```text\n{log}```\nAny ideas?\n"
        );
        let context =
            |n: usize, line: &str| format!("a b/x.log{0}{n}{0}{line}", [':', '-'][n / 2 % 2]);
        vec![
            ("indented", format!("See:\n\n{}\nThanks\n", prefixed("    "))),
            ("indented by a tab", prefixed("\t")),
            ("quoted", prefixed("> ")),
            ("quoted twice, tightly", prefixed(">>")),
            ("fenced in a quote", each_line(&fenced, |_, line| format!("> {line}"))),
            ("fenced in a list", each_line(&fenced, |_, line| format!("   {line}"))),
            ("fenced", fenced),
            ("fenced as in a chat", format!("```{}```", log.trim_end())),
            ("no-break spaces", log.replace(' ', "\u{a0}")),
            ("no-break spaces in runs", log.replace("  ", " \u{a0}")),
            ("grep -n", each_line(log, |n, line| format!("{n}:{line}"))),
            ("grep -H", prefixed("server.log:")),
            ("grep -H on Windows", prefixed(r"C:\Users\me\server.log.1:")),
            ("grep -Hn with context", each_line(log, context) + "--\n"),
            ("grep in colour", prefixed("\x1b[35mserver.log\x1b[m\x1b[36m:\x1b[m")),
            ("cat -n", each_line(log, |n, line| format!("{n:6}\t{line}"))),
            ("tail -v", format!("$ tail -v server.log\n==> server.log <==\n{log}")),
        ]
    }

    #[test]
    fn a_pasted_log_gives_the_same_calls() {
        let scratch = Scratch::new();
        for name in [
            DESKTOP,
            VS_CODE,
            "backlog/operations.jsonl",
            "dbwizard/server.log",
            "jsonrpc/legacy.jsonl",
            "python/default/server.log",
            "python/middleware/server.log",
            "structlog/text/server.log",
        ] {
            let log = fixture_text(name);
            scratch.write("paste.txt", &log);
            let expected = scratch.rows("activity paste.txt", FIELDS);
            assert!(!expected.is_empty());
            for (form, text) in forms(&log) {
                scratch.write("paste.txt", text);
                assert_eq!(scratch.rows("activity paste.txt", FIELDS), expected, "{name} {form}");
            }
        }
    }

    #[test]
    fn a_whole_issue_counts_each_call_once() {
        let (log, failed) = (calls(0, "ping", 3, 1), calls(0, "ping", 1, 1));
        let quote = |text: &str| each_line(text, |_, line| format!("> {line}"));
        let issue = format!(
            "ERROR on ping\n\n{{\n  \"mcpServers\": {{}}\n}}\n\n```\n{failed}```\n\
             <details>\n\n```\n{log}```\n</details>\n\n{}\nSame here:\n\n{}",
            quote(&log),
            quote(&calls(60, "ping", 1, 1)),
        );
        let scratch = Scratch::with("issue.md", issue);
        assert_eq!(scratch.rows("failures issue.md", "location.line"), ["13", "25"]);
        assert_eq!(scratch.rows("sources issue.md", "used damaged"), ["4 0"]);
    }

    #[test]
    fn the_first_line_may_lack_the_indentation_of_the_rest() {
        let log = each_line(&fixture_text(VS_CODE), |_, line| format!("    {line}"));
        let scratch = Scratch::with("paste.txt", log.trim_start());
        assert_eq!(scratch.totals("paste.txt"), scratch.totals(&format!("@{VS_CODE}")));
    }

    #[test]
    fn two_logs_in_one_paste_are_read_as_two() {
        let (desktop, marcus) = (fixture_text(DESKTOP), calls(0, "ping", 3, 2));
        let scratch = Scratch::with("logs/a.log", &desktop);
        scratch.write("logs/b.log", &marcus);
        let grep = |name: &str, log: &str| each_line(log, |_, line| format!("{name}:{line}"));
        for text in [
            format!("==> a.log <==\n{desktop}\n==> b.log <==\n{marcus}"),
            format!("{desktop}\n==> b.log <==\n{marcus}"),
            format!("```\n{desktop}```\nand\n~~~\n{marcus}~~~\n"),
            format!("{marcus}\nAnd the client says:\n{desktop}"),
            grep("a.log", &desktop) + &grep("b.log", &marcus),
        ] {
            scratch.write("paste.txt", &text);
            assert_eq!(
                scratch.rows("activity paste.txt", FIELDS),
                scratch.rows("activity logs", FIELDS),
                "{text}"
            );
            let read = &scratch.json("summary paste.txt")["read"];
            assert_eq!(
                (&read["lines"], &read["damaged"]),
                (&json!(text.lines().count()), &json!(0))
            );
        }
    }

    #[test]
    fn tail_names_the_server_and_may_return_to_a_file() {
        let text = "==> mcpServer.maps.log <==\n\
            2026-03-09 10:00:00.000 [debug] [editor -> server] {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"route\"}}\n\n\
            ==> c.jsonl <==\nOTHER\n==> mcpServer.maps.log <==\n\
            2026-03-09 10:00:01.000 [debug] [server -> editor] {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"isError\":true}}\n";
        let text = text.replace("OTHER", &calls(60, "ping", 1, 1));
        let found = Ran::of(&mut Scratch::new().command("failures --json -"), text).json();
        let rows = crate::support::listed(&found["rows"], "server tool location.line");
        assert_eq!(rows, ["maps route 8", "marcus ping 5"]);
    }

    #[test]
    fn a_fence_or_a_no_break_space_in_a_message_is_the_logs_own() {
        let error = "Quota de 10\u{a0}000 atteint";
        let scratch = Scratch::with("a.log", failure(&at(0), "ping", error) + "```\n> x\n```\n");
        assert_eq!(scratch.rows("failures a.log", "error"), [error]);
        assert_eq!(scratch.rows("sources a.log", "damaged"), ["3"]);
    }

    #[test]
    fn a_no_break_space_far_down_a_capture_costs_no_call() {
        let log = each_line(&calls(0, "ping", 400, 0), |_, line| format!("{} {line}", at(0)))
            + &format!("{}\u{a0}{}", at(500), failure(&at(500), "ping", "no"));
        assert_eq!(Scratch::with("a.log", log).totals("a.log"), (401, 1));
    }
}

mod wrappers {
    use super::*;

    const MICROS: &str = "1773050400000000";

    /// Two calls, of which one fails with a line of 60 kB.
    fn long_log() -> String {
        let arguments = json!({"text": "lorem ipsum ".repeat(5000)});
        success(&at(0), "ping") + &refusal(&at(1), "ping", arguments, json!({"error": "Too long"}))
    }

    fn pieces(log: &str, size: usize, wrap: impl Fn(&str, bool) -> String) -> String {
        let line = |line: &str| -> String {
            let all: Vec<_> = line.as_bytes().chunks(size).collect();
            (0..all.len())
                .map(|n| wrap(str::from_utf8(all[n]).unwrap(), n + 1 == all.len()))
                .collect()
        };
        log.lines().map(line).collect()
    }

    #[test]
    fn every_output_of_journalctl_gives_the_same_calls_and_joins_long_lines() {
        let short = |header: &str| {
            pieces(&long_log(), 48 << 10, |text, _| format!("{header}: {}\n", text.trim_end()))
        };
        let fields = |wrap: &dyn Fn(&str, &str) -> String| {
            pieces(&long_log(), 48 << 10, |text, is_last| {
                wrap(text, if is_last { "eof" } else { "line-max" })
            })
        };
        let entry = |text: &str, end: &str| json!({"__REALTIME_TIMESTAMP": MICROS, "MESSAGE": text, "_LINE_BREAK": end});
        let docker = |text: &str, is_last: bool| {
            json!({"__REALTIME_TIMESTAMP": MICROS, "MESSAGE": text, "CONTAINER_PARTIAL_ID": "7", "CONTAINER_PARTIAL_LAST": is_last.to_string()}).to_string() + "\n"
        };
        let stamp = "2026-03-09T10:00:00.123456789Z";
        for text in [
            short("Mar 09 10:00:00 web marcus[7]"),
            short("Mar 09 10:00:00.123456 docker/marcus[7]"),
            short("Mär 09 10:00:00 web marcus[7]"),
            short("2026-03-09T11:00:00+0100 marcus[7]"),
            short("Mon 2026-03-09 11:00:00 CET web user@1000.service/marcus.service[7]"),
            short("1773050400.000000 web marcus[7]"),
            short("[   12.345678] web marcus[7]"),
            short("[   12.345678 <    0.000100 >] web marcus[7]"),
            fields(&|text, end| format!("\x1e{}\n", entry(text, end))),
            fields(&|text, end| format!("data: {}\n\n", entry(text, end))),
            fields(&|text, end| {
                format!(
                    "{{\n\t\"__REALTIME_TIMESTAMP\" : \"{MICROS}\",\n\t\"_LINE_BREAK\" : \"{end}\",\n\t\"MESSAGE\" : {}\n}}\n",
                    json!(text)
                )
            }),
            fields(&|text, end| {
                format!(
                    "__CURSOR=s=1\n__REALTIME_TIMESTAMP={MICROS}\n_LINE_BREAK={end}\nMESSAGE={text}\n\n"
                )
            }),
            fields(&|text, end| {
                format!(
                    "Mon 2026-03-09 10:00:00.000000 UTC [s=1;i=2]\n    _BOOT_ID=5\n    _LINE_BREAK={end}\n    MESSAGE={text}\n"
                )
            }),
            pieces(&long_log(), 16 << 10, docker),
            pieces(&long_log(), 16 << 10, |text, _| {
                format!("Mar 09 10:00:00 web 3fa9[7]: {text}\n")
            }),
            pieces(&long_log(), 16 << 10, |text, is_last| {
                format!("{stamp} {text}{}", if is_last { "\n" } else { "" })
            }),
        ] {
            let scratch = Scratch::with("a.log", &text);
            assert_eq!(
                scratch.rows("activity a.log", "outcome error"),
                ["ok", "failed Too long"],
                "{}",
                &text[..80]
            );
            let scope = mcplog::scan::Scope {
                chunk_size: 1,
                ..mcplog::scan::Scope::new(vec![scratch.path("a.log")])
            };
            let read = scope.stream(Default::default(), |_| Ok(())).unwrap().coverage.total;
            assert_eq!(
                (read.lines, read.damaged),
                (text.lines().count() as u64, 0),
                "{}",
                &text[..80]
            );
        }
    }

    #[test]
    fn a_log_without_times_takes_the_journals() {
        let line = r#"INFO: MCP-CALL {"tool":"get","outcome":"ok"}"#;
        for time in
            ["Mon 2026-03-09 13:00:00 +03", "Mon 2026-03-09 10:00:00 UTC", "1773050400.000000"]
        {
            let scratch = Scratch::with("a.log", format!("{time} web java[7]: {line}\n"));
            assert!(
                scratch.rows("activity a.log", "time")[0].starts_with("2026-03-09T10:00:00"),
                "{time}"
            );
        }
    }

    #[test]
    fn messages_that_journalctl_left_out_are_damaged_and_the_cure_is_named() {
        let entry = |message| {
            json!({"__REALTIME_TIMESTAMP": MICROS, "MESSAGE": message}).to_string() + "\n"
        };
        let call = success(&at(0), "ping");
        let short = |text: &str| format!("Mar 09 10:00:00 web marcus[7]: {text}");
        for text in [
            entry(Some(call.trim_end())) + &entry(None),
            short(&call) + &short("[4.1K blob data]\n"),
        ] {
            let scratch = Scratch::with("a.log", text);
            scratch.run("a.log").exits(0).says("1 damaged").says("--all");
            assert_eq!(scratch.rows("sources a.log", "first_damaged_line"), ["2"]);
        }
        Scratch::with("a.log", entry(None)).run("a.log").exits(1).says("--all");
    }

    #[test]
    fn lines_added_in_another_encoding_are_damaged_and_the_cause_is_named() {
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let (first, added) = (calls(0, "ping", 2, 0), calls(9, "ping", 3, 3).replace('\n', "\r\n"));
        Scratch::with("a.log", [first.as_bytes(), &wide(&added)].concat())
            .run("a.log")
            .says("2 calls")
            .says("3 damaged")
            .says("lines in UTF-16");
        Scratch::with("a.log", [&wide(&format!("\u{feff}{first}")), added.as_bytes()].concat())
            .run("a.log")
            .says("2 calls")
            .says("lines in UTF-8 were added");
        Scratch::with("a.log", wide(&added)).run("a.log").exits(1).says("lines in UTF-16");
    }

    #[test]
    fn an_event_stream_may_be_mostly_keep_alives() {
        let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ping"}}"#;
        let answer = r#"{"jsonrpc":"2.0","id":1,"result":{"isError":true}}"#;
        let idle = ":\n\n: ping - 2026-03-09 10:00:00\n\n".repeat(200);
        let headers = "HTTP/1.1 200 OK\n".to_owned() + &"x-header: 1\n".repeat(12);
        let text = format!(
            "{headers}\n{idle}id: 1\ndata: {call}\n\nevent: endpoint\ndata: /messages?id=4\n\n{idle}data:{answer}\n\n"
        );
        let scratch = Scratch::with("a.log", text);
        assert_eq!(scratch.rows("failures a.log", "tool"), ["ping"]);
        assert_eq!(scratch.rows("sources a.log", "used damaged"), ["2 0"]);
    }
}
