//! Copies one stream unchanged.

use std::{
    io::{ErrorKind, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use super::{Channel, Event, Queue};

pub struct Relay {
    thread: JoinHandle<()>,
    /// Counts the reads and writes that have finished, so it is even while the relay waits for input.
    steps: Arc<AtomicU64>,
}

impl Relay {
    pub fn start(
        mut from: impl Read + Send + 'static,
        mut to: impl Write + Send + 'static,
        channel: Channel,
        queue: Arc<Queue<Event>>,
    ) -> Self {
        let steps = Arc::new(AtomicU64::new(0));
        let counted = steps.clone();
        let thread = std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let piece = match from.read(&mut buffer) {
                    Ok(count @ 1..) => &buffer[..count],
                    Err(error) if is_passing(error.kind()) => continue,
                    Ok(0) | Err(_) => break,
                };
                counted.fetch_add(1, Relaxed);
                // Queued first, so that a request is always logged before its answer.
                queue.push(Event::Bytes(channel, piece.to_vec()));
                let written = pass_on(piece, &mut to);
                counted.fetch_add(1, Relaxed);
                // A server must not die because no one reads its diagnostics.
                if written.is_err() && channel != Channel::Errors {
                    return;
                }
            }
            match channel {
                Channel::Input => queue.push(Event::InputEnded),
                Channel::Output => close_standard_output(),
                Channel::Errors => {}
            }
        });
        Self { thread, steps }
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the last of a dead server's output. A child that it left behind can hold the pipe
    /// open for ever, so silence counts as the end too, and so does chatter that goes on too long.
    pub fn wait_until_drained(&self) {
        const SILENCE: Duration = Duration::from_millis(200);
        const MOST_STEPS: u64 = 128;
        let first = self.steps.load(Relaxed);
        let (mut seen, mut since) = (first, Instant::now());
        while !self.thread.is_finished()
            && seen - first < MOST_STEPS
            && (seen % 2 == 1 || since.elapsed() < SILENCE)
        {
            std::thread::sleep(Duration::from_millis(1));
            if std::mem::replace(&mut seen, self.steps.load(Relaxed)) != seen {
                since = Instant::now();
            }
        }
    }
}

/// Clients written for Node.js can hand over descriptors that do not block.
fn is_passing(kind: ErrorKind) -> bool {
    if kind == ErrorKind::WouldBlock {
        std::thread::sleep(Duration::from_millis(1));
    }
    matches!(kind, ErrorKind::Interrupted | ErrorKind::WouldBlock)
}

fn pass_on(mut piece: &[u8], to: &mut impl Write) -> std::io::Result<()> {
    loop {
        match if piece.is_empty() { to.flush().map(|()| 0) } else { to.write(piece) } {
            Ok(0) => return Ok(()),
            Ok(count) => piece = &piece[count..],
            Err(error) if is_passing(error.kind()) => {}
            Err(error) => return Err(error),
        }
    }
}

/// Lets the client see the end of the server's output even if the server lives on.
fn close_standard_output() {
    #[cfg(unix)]
    if let Ok(nowhere) = std::fs::File::options().write(true).open("/dev/null") {
        rustix::stdio::dup2_stdout(nowhere).ok();
    }
}
