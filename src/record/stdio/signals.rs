//! Whatever would have reached the server without the recorder still does, SIGKILL included.

use std::{
    io::{self, Write},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::{consts::*, iterator::Signals};

use super::{Event, Queue};

/// SIGKILL cannot be caught and passed on, but it closes the pipe that this shell reads from.
const WATCHDOG: &str = r#"trap '' HUP INT QUIT TERM; read -r _ || kill -KILL "$0""#;

#[derive(Default)]
struct Flags {
    /// The server's process has been waited for, so its id may be another's by now.
    is_gone: AtomicBool,
    was_signalled: AtomicBool,
}

pub struct Guard {
    flags: Arc<Flags>,
    watchdog: Option<Child>,
}

/// SIGXFSZ is caught only so that a limit on the log's size cannot end the recorder.
pub fn catch() -> io::Result<Signals> {
    Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXFSZ])
}

pub fn forward(mut signals: Signals, child: &Child, queue: Arc<Queue<Event>>) -> Guard {
    let (server, flags) = (Pid::from_child(child), Arc::new(Flags::default()));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", WATCHDOG, &child.id().to_string()]);
    let watchdog =
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    let guard = Guard { flags: flags.clone(), watchdog };
    std::thread::spawn(move || {
        for number in signals.forever().filter(|&number| number != SIGXFSZ) {
            if number != SIGUSR1 && number != SIGUSR2 {
                queue.push(Event::Signalled);
                flags.was_signalled.store(true, SeqCst);
            }
            let signal = Signal::from_named_raw(number).filter(|_| !flags.is_gone.load(SeqCst));
            signal.map(|signal| kill_process(server, signal));
        }
    });
    guard
}

impl Guard {
    /// The server has ended. Gives a way to ask whether the recorder has been told to end.
    pub fn release(self) -> impl Fn() -> bool {
        self.flags.is_gone.store(true, SeqCst);
        if let Some(mut watchdog) = self.watchdog {
            watchdog.stdin.as_mut().map(|pipe| pipe.write_all(b"\n"));
            watchdog.wait().ok();
        }
        move || self.flags.was_signalled.load(SeqCst)
    }
}
