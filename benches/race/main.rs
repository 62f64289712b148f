//! Writes logs with known answers, checks mcplog's, and times it beside the peers that are installed.
//!
//! `cargo bench` runs every group but `huge`; `cargo bench -- formats small` runs those two.

mod corpus;
mod layouts;
mod recorder;
mod timing;

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use corpus::{Corpus, END, Shape};
use layouts::{Layout, MARCUS, MARCUS_AUDITED, OTHERS};
use timing::{Peer, heading, output, race, shell};

const MB: u64 = 1_000_000;
const CONVERSATIONS: &str = "logs/conversations/*.jsonl";

type Group = (&'static str, fn(&Path) -> Result<()>);

const GROUPS: [Group; 7] = [
    ("everyday", everyday),
    ("commands", commands),
    ("formats", formats),
    ("shapes", shapes),
    ("small", small),
    ("recorder", recorder::race),
    ("huge", huge),
];

fn main() -> Result<()> {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if asked == ["serve"] {
        return recorder::serve();
    }
    let store = Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpora");
    let is_wanted = |name: &str| {
        if asked.is_empty() { name != "huge" } else { asked.iter().any(|word| word == name) }
    };
    GROUPS.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, group)| group(&store))
}

fn mcplog(words: &str) -> String {
    format!(r#""$MCPLOG" {words}"#)
}

fn duckdb(query: &str) -> Peer<'static> {
    ("DuckDB", "duckdb", format!("duckdb -csv -noheader -c \"{query}\""))
}

/// DuckDB's count of calls and failures by tool, once it is seen to be right.
fn counting(layout: &Layout, logs: &str, corpus: &Corpus) -> Result<Option<Peer<'static>>> {
    let Some(calls) = layout.query.map(|query| query.replace("LOGS", &format!("'{logs}'"))) else {
        return Ok(None);
    };
    let by_tool =
        format!("select count(*) calls, count_if(failed) failures from ({calls}) group by tool");
    let peer = duckdb(&format!("select sum(calls), sum(failures) from ({by_tool})"));
    let answer = output(&peer.2, &corpus.folder)?;
    let is_right = answer.trim() == format!("{},{}", corpus.calls, corpus.failures);
    ensure!(
        is_right || output("command -v duckdb", &corpus.folder)?.is_empty(),
        "DuckDB's query for {} gives '{answer}'",
        layout.name
    );
    Ok(Some(peer))
}

fn grepping(flags: &str, logs: &str) -> Peer<'static> {
    let tally = "awk '{n[$0]++} END {for (k in n) print n[k], k}'";
    ("rg + awk", "rg", format!(r#"rg -oNI {flags} "MCP tool '[^']+' [sr]" {logs} | {tally}"#))
}

fn marcus_peers(corpus: &Corpus) -> Result<Vec<Peer<'static>>> {
    Ok([grepping("", CONVERSATIONS)]
        .into_iter()
        .chain(counting(&MARCUS, CONVERSATIONS, corpus)?)
        .collect())
}

/// Races a script that prints a summary as JSON, once its totals are seen to be right.
fn race_summary(job: &str, corpus: &Corpus, script: &str, peers: &[Peer]) -> Result<()> {
    let printed = output(script, &corpus.folder)?;
    let answer: Value =
        serde_json::from_str(&printed).with_context(|| format!("{job} printed: {printed}"))?;
    let totals = &answer.pointer("/result/structuredContent").unwrap_or(&answer)["totals"];
    ensure!(
        totals["calls"] == corpus.calls && totals["failures"] == corpus.failures,
        "{job} is wrong: {totals}"
    );
    race(job, &corpus.folder, script, peers)
}

/// Races a command that prints JSON lines, of which `expected` must hold `mark`.
fn race_rows(
    job: &str,
    corpus: &Corpus,
    (mark, expected): (&str, u64),
    peers: &[Peer],
) -> Result<()> {
    let script = mcplog(&format!("{job} --format jsonl logs"));
    let rows = output(&format!("{script} | grep -c '{mark}'"), &corpus.folder)?;
    ensure!(rows.trim() == expected.to_string(), "{job} gives {rows} rows, not {expected}");
    race(&format!("`{job}`"), &corpus.folder, &script, peers)
}

fn race_health(job: &str, corpus: &Corpus) -> Result<()> {
    let in_last_hour = format!(
        "select coalesce(tool_name, context.tool_name) tool, count(*), count(tool_name) from read_ndjson('{CONVERSATIONS}', \
         columns={{tool_name: 'varchar', context: 'struct(tool_name varchar)', timestamp: 'varchar'}}) where timestamp >= '2026-09-30T23' group by 1"
    );
    let script = mcplog(&format!("health --until {END} --json logs"));
    let verdict: Value = serde_json::from_str(&output(&script, &corpus.folder)?)?;
    let calls = output(
        &format!("cat {CONVERSATIONS} | grep -F 2026-09-30T23 | grep -c 'MCP tool'"),
        &corpus.folder,
    )?;
    ensure!(
        verdict["calls"].as_u64() == calls.trim().parse().ok(),
        "health counts {} calls, not {calls}",
        verdict["calls"]
    );
    let peers = [
        ("rg -c", "rg", format!("rg -c 'returned failure' {CONVERSATIONS}")),
        duckdb(&in_last_hour),
    ];
    race(job, &corpus.folder, &script, &peers)
}

fn gigabyte(store: &Path) -> Result<Corpus> {
    Corpus::get(&store.join("marcus"), &MARCUS, Shape::new(1000 * MB, 30))
}

fn everyday(store: &Path) -> Result<()> {
    let corpus = gigabyte(store)?;
    heading("1 GB of Marcus conversations in 30 files");
    let mut peers = marcus_peers(&corpus)?;
    let names = "inputs | .tool_name // .context.tool_name // empty";
    peers.push((
        "jq",
        "jq",
        format!("jq -n 'reduce ({names}) as $tool ({{}}; .[$tool] += 1)' {CONVERSATIONS}"),
    ));
    race_summary("`summary`", &corpus, &mcplog("summary --json logs"), &peers)?;

    let failures = format!(
        "select * from read_ndjson('{CONVERSATIONS}', columns={{timestamp: 'timestamp', tool_name: 'varchar', error: 'varchar', \
         retry_reason: 'varchar', arguments: 'struct(agent_id varchar)'}}) where tool_name = 'request_next_task'"
    );
    let as_json =
        |query: &str| duckdb(&format!("copy ({query} order by 1) to '/dev/null' (format json)"));
    race_rows(
        "failures --tool request_next_task",
        &corpus,
        ("", corpus.waits),
        &[as_json(&failures)],
    )?;
    let reports = r"select regexp_extract(body, 'Timestamp: (\S+)', 1)::timestamp written, regexp_extract_all(body, '\d\. \[.*') issues
        from (select unnest(string_split(content, '(for operators):')[2:]) body from read_text('logs/*.log'))";
    let joined =
        format!("select * from ({failures}) asof left join ({reports}) on timestamp >= written");
    race_rows(
        "correlate --tool request_next_task",
        &corpus,
        (r#""report":{"#, corpus.waits),
        &[as_json(&joined)],
    )?;
    race_health("`health`", &corpus)
}

fn commands(store: &Path) -> Result<()> {
    let corpus = gigabyte(store)?;
    heading("The other commands and interfaces, on the same gigabyte");
    let every_call = format!(
        "copy (select * from read_ndjson('{CONVERSATIONS}', columns={{timestamp: 'timestamp', tool_name: 'varchar', error: 'varchar', \
         context: 'struct(tool_name varchar, arguments struct(agent_id varchar, task_id varchar))'}}) \
         where coalesce(tool_name, context.tool_name) is not null) to '/dev/null' (format FORMAT)"
    );
    let listing = |format: &str| vec![duckdb(&every_call.replace("FORMAT", format))];
    race_rows("activity", &corpus, ("", corpus.calls), &listing("json"))?;
    let counting = vec![marcus_peers(&corpus)?.pop().context("no peers")?];
    for (words, peers) in [
        ("activity --format csv", listing("csv")),
        ("export parquet", listing("parquet")),
        ("export otlp", listing("json")),
        ("export prometheus", counting.clone()),
        ("failures --group", counting.clone()),
        ("summary --by agent", counting.clone()),
        ("compare --at 2026-09-15", counting.clone()),
        ("servers", counting.clone()),
        ("sources", Vec::new()),
        ("report -o -", Vec::new()),
    ] {
        race(&format!("`{words}`"), &corpus.folder, &mcplog(&format!("{words} logs")), &peers)?;
    }
    let bundle = mcplog("evidence -o bundle --since 2026-09-30 logs && rm -r bundle");
    race("`evidence`, of one day", &corpus.folder, &bundle, &[])?;

    let meta = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
    let call = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"get_tool_summary",{meta}}}}}"#
    );
    race_summary(
        "MCP `get_tool_summary`",
        &corpus,
        &format!("echo '{call}' | {}", mcplog("mcp logs")),
        &counting,
    )?;

    let mut server = shell(&format!("exec {}", mcplog("serve logs")), &corpus.folder)
        .stdout(Stdio::piped())
        .spawn()?;
    let url = BufReader::new(server.stdout.take().context("no pipe")?)
        .lines()
        .next()
        .context("no address")??;
    let get =
        |path: &str| format!("curl -sf --noproxy '*' '{}'", url.replace("/?", &format!("{path}?")));
    let raced = race_summary("HTTP `/api/summary`", &corpus, &get("/api/summary"), &counting)
        .and_then(|()| race("HTTP `/operations`", &corpus.folder, &get("/operations"), &counting));
    server.kill()?;
    server.wait()?;
    raced
}

fn formats(store: &Path) -> Result<()> {
    let shape = Shape::new(300 * MB, 4);
    let marcus = Corpus::get(&store.join("marcus-300"), &MARCUS, shape)?;
    let as_much_marcus = (
        "as many bytes of Marcus",
        "sh",
        mcplog(&format!("summary '{}'", marcus.folder.join("logs").display())),
    );
    heading("`summary` of 300 MB in each other format");
    for layout in OTHERS {
        let corpus = Corpus::get(&store.join(layout.name), layout, shape)?;
        let peer = counting(layout, "logs/**/*.jsonl", &corpus)?.unwrap_or(as_much_marcus.clone());
        race_summary(layout.name, &corpus, &mcplog("summary --json logs"), &[peer])?;
        if layout.name == "agent-inspect" {
            race("agent-inspect, `runs`", &corpus.folder, &mcplog("runs logs"), &[])?;
        }
    }
    Ok(())
}

fn shapes(store: &Path) -> Result<()> {
    let (usual, summary) = (Shape::new(300 * MB, 4), mcplog("summary --json logs"));
    heading("`summary` of 300 MB of Marcus conversations, in other shapes");
    for (job, shape) in [
        ("20,000 files", Shape { files: 20_000, ..usual }),
        ("mostly failures", Shape { failure_rate: Some(0.9), ..usual }),
        ("1 MB lines", Shape { payload: Some(MB as usize), ..usual }),
        ("6,000 tools and messages", Shape { variety: 1000, ..usual }),
    ] {
        let corpus = Corpus::get(&store.join(job.replace([' ', ','], "-")), &MARCUS, shape)?;
        race_summary(job, &corpus, &summary, &marcus_peers(&corpus)?)?;
    }
    let audited = Corpus::get(&store.join(MARCUS_AUDITED.name), &MARCUS_AUDITED, usual)?;
    let joined = format!(
        "select tool, count(*), count(tool_name), quantile_disc(took, 0.95) from \
         (select coalesce(tool_name, context.tool_name) tool, * from read_ndjson('{CONVERSATIONS}', columns={{timestamp: 'timestamp', \
         tool_name: 'varchar', context: 'struct(tool_name varchar)'}}) where tool is not null) left join \
         (select tool_name tool, timestamp, details.duration_ms took from read_ndjson('logs/audit*', columns={{timestamp: 'timestamp', \
         tool_name: 'varchar', details: 'struct(duration_ms double)'}})) using (tool, timestamp) group by 1"
    );
    race_summary("joined with an audit log", &audited, &summary, &[duckdb(&joined)])?;

    let large = Corpus::get(&store.join("one-gigabyte"), &MARCUS, Shape::new(1000 * MB, 1))?;
    race_summary("one file of 1 GB", &large, &summary, &marcus_peers(&large)?)?;
    race(
        "the same, on two threads",
        &large.folder,
        &mcplog("summary -j2 logs"),
        &[("one thread", "sh", mcplog("summary -j1 logs"))],
    )?;

    let single = Corpus::get(&store.join("one-file"), &MARCUS, Shape { files: 1, ..usual })?;
    let piped = |script: &str| format!("cat {CONVERSATIONS} | {script}");
    let (name, program, script) = grepping("", "-");
    race_summary(
        "standard input",
        &single,
        &piped(&mcplog("summary --json -")),
        &[(name, program, piped(&script))],
    )?;
    for (packer, archive) in [("gzip", "packed.gz"), ("zstd", "packed.zst")] {
        if shell(
            &format!("test -s {archive} || {packer} -c {CONVERSATIONS} > {archive}"),
            &single.folder,
        )
        .status()?
        .success()
        {
            let unpacking = format!("{packer} -dc");
            let peers = [(unpacking.as_str(), packer, format!("{unpacking} {archive}"))];
            race_summary(packer, &single, &mcplog(&format!("summary --json {archive}")), &peers)?;
        }
    }
    Ok(())
}

fn small(_: &Path) -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/marcus");
    let peers = [("jq .", "jq", "jq . logs/*/*.jsonl data/*/*.jsonl".into())];
    heading("The 40 kB of `testdata/marcus`");
    for words in [
        "summary",
        "failures",
        "correlate",
        "health --since all",
        "sources",
        "activity",
        "servers",
        "runs",
        "compare --at 2026-03-09T14:20",
        "export prometheus",
        "export otlp",
        "export parquet",
        "report -o -",
    ] {
        race(&format!("`{words}`"), &folder, &mcplog(words), &peers)?;
    }
    Ok(())
}

fn huge(store: &Path) -> Result<()> {
    let corpus = Corpus::get(&store.join("huge"), &MARCUS, Shape::new(10_000 * MB, 300))?;
    heading("10 GB of Marcus conversations in 300 files");
    race_summary("`summary`", &corpus, &mcplog("summary --json logs"), &marcus_peers(&corpus)?)?;
    race_health("`health`", &corpus)
}
