//! Times commands side by side, and prints a row of a Markdown table for each race.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

const ROUNDS: usize = 5;

/// A peer that is this much slower than mcplog is timed only once.
const HOPELESS: u32 = 15;

/// Runs a shell script in `folder`, where `$MCPLOG` is the program and no real home folder is seen.
pub fn shell(script: &str, folder: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(folder).stdin(Stdio::null()).stderr(Stdio::null());
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH"));
    command.env("MCPLOG", env!("CARGO_BIN_EXE_mcplog")).env("TZ", "UTC");
    command.env("HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("home"));
    command
}

pub fn output(script: &str, folder: &Path) -> Result<String> {
    Ok(String::from_utf8(shell(script, folder).output()?.stdout)?)
}

/// Wall time, and peak resident bytes.
fn measure(script: &str, folder: &Path) -> Result<(Duration, u64)> {
    let started = Instant::now();
    let used = shell(script, folder).stdout(Stdio::null()).spawn()?.wait4()?;
    // `health` gives its verdict as 1 or 2.
    ensure!(used.status.success() || script.contains(" health "), "this failed: {script}");
    Ok((started.elapsed(), used.rusage.maxrss))
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn millis(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    format!("{millis:.*} ms", usize::from(millis < 20.0))
}

/// A name, the program that must be installed, and a script.
pub type Peer<'a> = (&'a str, &'a str, String);

pub fn heading(title: &str) {
    println!("\n{title}\n\n| Job | mcplog | Peak memory | Peers | Lead |\n|---|--:|--:|---|--:|");
}

/// mcplog's script and the installed peers take turns, and their medians are compared.
pub fn race(job: &str, folder: &Path, own: &str, peers: &[Peer]) -> Result<()> {
    let is_installed = |program: &str| {
        output(&format!("command -v {program}"), folder).is_ok_and(|path| !path.is_empty())
    };
    let mut peers: Vec<_> = peers
        .iter()
        .filter(|peer| is_installed(peer.1))
        .map(|(name, _, script)| (name, script, Vec::new()))
        .collect();
    let (mut times, mut memory) = (Vec::new(), 0);
    let (first, _) = measure(own, folder).with_context(|| format!("in the job {job}"))?;
    for _ in 0..if first < Duration::from_millis(20) { 10 * ROUNDS } else { ROUNDS } {
        let (time, bytes) = measure(own, folder)?;
        times.push(time);
        memory = bytes.max(memory);
        for (_, script, times) in &mut peers {
            if times
                .first()
                .is_none_or(|&slow: &Duration| slow < (HOPELESS * time).max(Duration::from_secs(1)))
            {
                times.push(measure(script, folder)?.0);
            }
        }
    }
    let own = median(times);
    let peers: Vec<_> = peers.into_iter().map(|(name, _, times)| (name, median(times))).collect();
    let lead = peers
        .iter()
        .map(|(_, time)| time)
        .min()
        .map(|fastest| format!("{:.1}x", fastest.div_duration_f64(own)));
    let peers: Vec<_> =
        peers.iter().map(|(name, time)| format!("{name} {}", millis(*time))).collect();
    println!(
        "| {job} | {} | {} MB | {} | {} |",
        millis(own),
        memory / 1_000_000,
        peers.join(", "),
        lead.unwrap_or_default()
    );
    Ok(())
}
