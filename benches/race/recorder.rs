//! What the recorder adds to a round trip, beside what a plain relay of bytes adds.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use crate::timing::{median, output, shell};

const CALLS: usize = 4000;
const ROUNDS: usize = 5;

/// The server on the other end: it answers each call at once.
pub fn serve() -> Result<()> {
    for (id, _) in std::io::stdin().lines().enumerate() {
        println!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":{{"content":[{{"type":"text","text":"Pier 4"}}]}}}}"#
        );
    }
    Ok(())
}

fn round_trip(script: &str, folder: &Path) -> Result<Duration> {
    let mut server = shell(script, folder)
        .env("SERVER", std::env::current_exe()?)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut input, answers) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
    let (mut answers, mut times) = (BufReader::new(answers).lines(), Vec::new());
    for id in 0..CALLS {
        let call = format!(
            "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"tools/call\",\"params\":{{\"name\":\"find_dock\",\"arguments\":{{\"near\":4}}}}}}\n"
        );
        let started = Instant::now();
        input.write_all(call.as_bytes())?;
        answers.next().context("the server has gone")??;
        times.push(started.elapsed());
    }
    drop(input);
    server.wait()?;
    Ok(median(times))
}

pub fn race(_: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let scripts = [
        r#""$SERVER" serve"#,
        r#"cat | "$SERVER" serve | cat"#,
        r#""$MCPLOG" record --dir . -- "$SERVER" serve"#,
    ];
    let mut times = scripts.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (script, times) in scripts.iter().zip(&mut times) {
            times.push(round_trip(script, folder.path())?);
        }
    }
    let recorded = output(r#""$MCPLOG" activity --format jsonl ."#, folder.path())?.lines().count();
    ensure!(recorded == CALLS * ROUNDS, "{recorded} calls were recorded");
    let [direct, relayed, recorded] = times.map(|times| median(times).as_secs_f64() * 1e6);
    println!(
        "\nA round trip takes {direct:.0} µs directly, {relayed:.0} µs through two `cat`s and {recorded:.0} µs through the recorder, which adds {:.1}x what they do.",
        (recorded - direct) / (relayed - direct)
    );
    Ok(())
}
