//! Runs a stdio server under the recorder.

mod observer;
mod relay;
#[cfg(unix)]
mod signals;

use std::{
    ffi::OsString,
    io,
    path::Path,
    process::{Command, ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};

use super::{Recording, logger::Logger, queue::Queue};
use crate::model::Name;
use observer::{Channel, Event, Observer};
use relay::Relay;

/// Runs `command` until it ends.
pub fn record(command: &[OsString], recording: Recording) -> Result<ExitStatus> {
    let (program, arguments) = command.split_first().context("no server command was given")?;
    let name = recording.name.as_deref().map_or_else(|| name_of(command), Name::from);
    let logger = Logger::start(Observer::new(name, command, recording.values), recording);
    let queue = &logger.queue;
    // On Windows `npx` is `npx.cmd`, which `Command` does not look for.
    #[cfg(windows)]
    let program = &which::which(program).map_or_else(|_| program.clone(), Into::into);

    let status = run(Command::new(program).args(arguments), queue);
    queue.push(match &status {
        Ok(status) => Event::Exited(*status),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Event::NotStarted(format!("spawn {} ENOENT", program.display()))
        }
        Err(error) => Event::NotStarted(format!("cannot run {}: {error}", program.display())),
    });
    logger.finish();

    status.with_context(|| format!("cannot run {}", program.display()))
}

fn run(command: &mut Command, queue: &Arc<Queue<Event>>) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    let signals = signals::catch()?;
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    #[cfg(unix)]
    let guard = signals::forward(signals, &child, queue.clone());
    let (Some(input), Some(output), Some(errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::Error::other("the server's pipes are missing"));
    };
    let requests = Relay::start(io::stdin(), input, Channel::Input, queue.clone());
    let relays = [
        Relay::start(output, io::stdout(), Channel::Output, queue.clone()),
        Relay::start(errors, io::stderr(), Channel::Errors, queue.clone()),
    ];
    let status = child.wait()?;
    #[cfg(unix)]
    let was_signalled = guard.release();
    #[cfg(not(unix))]
    let was_signalled = || false;
    // A launcher that forks has left the connection to its child.
    while status.success() && !relays[0].has_ended() && !requests.has_ended() && !was_signalled() {
        std::thread::sleep(Duration::from_millis(10));
    }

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
