//! Carries what the relays saw to the thread that logs it, without ever making them wait.

use std::{
    process::ExitStatus,
    time::{Duration, SystemTime},
};

use parking_lot::{Condvar, Mutex};

use crate::model::Time;

/// If the logger falls this far behind, traffic goes unlogged rather than being held up.
const MOST_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Input,
    Output,
    Errors,
}

pub enum Event {
    Bytes(Channel, Vec<u8>),
    /// Some bytes were not queued.
    Gap(Channel),
    InputEnded,
    #[cfg_attr(not(unix), expect(dead_code))]
    Signalled,
    Exited(ExitStatus),
    NotStarted(String),
}

#[derive(Default)]
pub struct Queue {
    /// With the number of bytes in them.
    events: Mutex<(Vec<(Time, Event)>, usize)>,
    arrival: Condvar,
}

impl Queue {
    pub fn push(&self, event: Event) {
        let (events, bytes) = &mut *self.events.lock();
        let event = match event {
            Event::Bytes(channel, _) if *bytes > MOST_BYTES => {
                if events
                    .iter()
                    .rev()
                    .take(3)
                    .any(|(_, last)| matches!(last, Event::Gap(same) if *same == channel))
                {
                    return;
                }
                Event::Gap(channel)
            }
            event => event,
        };
        if let Event::Bytes(_, piece) = &event {
            *bytes += piece.len() + size_of::<(Time, Event)>();
        }
        events.push((SystemTime::now().into(), event));
        self.arrival.notify_one();
    }

    /// Waits for events, for ever or until `patience` runs out. It then lets more gather, since
    /// waking for each message would take a core from the client and the server just when they need it.
    pub fn take(&self, patience: Option<Duration>) -> Vec<(Time, Event)> {
        const GATHERING: Duration = Duration::from_millis(5);
        let mut queued = self.events.lock();
        match patience {
            Some(patience) => drop(self.arrival.wait_while_for(
                &mut queued,
                |(events, _)| events.is_empty(),
                patience,
            )),
            None => self.arrival.wait_while(&mut queued, |(events, _)| events.is_empty()),
        }
        drop(queued);
        std::thread::sleep(GATHERING);
        std::mem::take(&mut *self.events.lock()).0
    }
}
