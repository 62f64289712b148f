//! Stands between a client and a stdio server, passes every byte on, and logs the calls.
//!
//! The relays only copy. All parsing and writing happens on another thread, behind a queue that
//! drops rather than blocks, so nothing that goes wrong with the log can touch the connection.

mod journal;
mod observer;
mod queue;
mod relay;

use std::{
    ffi::OsString,
    io,
    path::Path,
    process::{Command, ExitStatus, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

pub use journal::{Journal, Retention};

use crate::{model::Name, output::Redactor};
use observer::Observer;
use queue::{Channel, Event, Queue};
use relay::Relay;

/// Clients kill a server two seconds after they close its input.
const LAST_WRITES: Duration = Duration::from_millis(1500);

pub struct Recording {
    pub name: Option<String>,
    pub journal: Journal,
    pub redactor: Redactor,
    pub values: bool,
}

/// Runs `command` until it ends.
pub fn record(command: &[OsString], recording: Recording) -> Result<ExitStatus> {
    let (program, arguments) = command.split_first().context("no server command was given")?;
    let name = recording.name.as_deref().map_or_else(|| name_of(command), Name::from);
    let queue = Arc::new(Queue::default());
    let observer = Observer::new(name, recording);
    let watcher = std::thread::spawn({
        let queue = queue.clone();
        move || observer.run(&queue)
    });

    let status = run(Command::new(program).args(arguments), &queue);
    queue.push(match &status {
        Ok(status) => Event::Exited(*status),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Event::NotStarted(format!("spawn {} ENOENT", program.display()))
        }
        Err(error) => Event::NotStarted(format!("cannot run {}: {error}", program.display())),
    });
    let deadline = Instant::now() + LAST_WRITES;
    while !watcher.is_finished() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    status.with_context(|| format!("cannot run {}", program.display()))
}

fn run(command: &mut Command, queue: &Arc<Queue>) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    let signals = signals::catch()?;
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    #[cfg(unix)]
    signals::forward(signals, &child, queue.clone());
    let (Some(input), Some(output), Some(errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::Error::other("the server's pipes are missing"));
    };
    Relay::start(io::stdin(), input, Channel::Input, queue.clone());
    let relays = [
        Relay::start(output, io::stdout(), Channel::Output, queue.clone()),
        Relay::start(errors, io::stderr(), Channel::Errors, queue.clone()),
    ];
    let status = child.wait()?;
    relays.iter().for_each(Relay::wait_until_drained);
    Ok(status)
}

/// The name of what a command runs: `npx -y @acme/notes@2` gives `notes`, and `python db/main.py` gives `db`.
fn name_of(command: &[OsString]) -> Name {
    const LAUNCHERS: [&str; 13] = [
        "python", "node", "npx", "uv", "uvx", "bun", "bunx", "deno", "java", "sh", "bash", "env",
        "run",
    ];
    const GENERIC: [&str; 6] = ["main", "index", "dist", "build", "src", "bin"];
    let name = |word: &OsString| {
        let word =
            word.to_str().filter(|word| !word.starts_with('-') && !word.contains(['=', ' ']))?;
        let stems =
            Path::new(word).iter().rev().filter_map(|part| part.to_str()?.split(['.', '@']).next());
        let stem = stems
            .into_iter()
            .find(|stem| !GENERIC.contains(stem))
            .filter(|stem| !stem.is_empty() && *stem != "/")?;
        (!LAUNCHERS.contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit())))
            .then(|| Name::from(stem))
    };
    command.iter().find_map(name).unwrap_or("server".into())
}

#[cfg(unix)]
mod signals {
    use std::{io, process::Child, sync::Arc};

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::{consts::*, iterator::Signals};

    use super::{Event, Queue};

    /// SIGXFSZ is caught only so that a limit on the log's size cannot end the recorder.
    pub fn catch() -> io::Result<Signals> {
        Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXFSZ])
    }

    pub fn forward(mut signals: Signals, child: &Child, queue: Arc<Queue>) {
        let server = Pid::from_child(child);
        std::thread::spawn(move || {
            for number in signals.forever().filter(|&number| number != SIGXFSZ) {
                if number != SIGUSR1 && number != SIGUSR2 {
                    queue.push(Event::Signalled);
                }
                Signal::from_named_raw(number).map(|signal| kill_process(server, signal));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_server_is_named_after_what_its_launcher_runs() {
        for (command, name) in [
            ("npx -y @acme/notes@2", "notes"),
            ("python3.12 db/main.py", "db"),
            ("/opt/bin/tides --stdio", "tides"),
            ("node index.js", "server"),
        ] {
            assert_eq!(
                super::name_of(&command.split(' ').map(Into::into).collect::<Vec<_>>()),
                name
            );
        }
    }
}
