//! Carries what the relays saw to the thread that logs it, without ever making them wait.

use std::time::{Duration, SystemTime};

use parking_lot::{Condvar, Mutex};

use crate::model::Time;

/// If the logger falls this far behind, traffic goes unlogged rather than being held up.
const MOST_BYTES: usize = 128 << 20;

/// What a relay saw.
pub trait Seen: Send + Sized + 'static {
    /// How many bytes of traffic it holds.
    fn size(&self) -> usize;

    /// What stands for it when there is no room for those bytes.
    fn without_traffic(self) -> Self;

    /// Whether it says only that bytes are missing, and `earlier` has said so already.
    fn repeats(&self, earlier: &Self) -> bool;
}

pub struct Queue<E> {
    /// With the number of bytes in them.
    events: Mutex<(Vec<(Time, E)>, usize)>,
    arrival: Condvar,
}

impl<E: Seen> Queue<E> {
    pub fn new() -> Self {
        Self { events: Mutex::default(), arrival: Condvar::new() }
    }

    pub fn push(&self, event: E) {
        let (events, bytes) = &mut *self.events.lock();
        let event = if *bytes > MOST_BYTES { event.without_traffic() } else { event };
        if !events.iter().rev().take(3).any(|(_, earlier)| event.repeats(earlier)) {
            *bytes += event.size() + size_of::<(Time, E)>();
            events.push((SystemTime::now().into(), event));
            self.arrival.notify_one();
        }
    }

    /// Waits for events, for ever or until `patience` runs out. It then lets more gather, since
    /// waking for each message would take a core from the client and the server just when they need it.
    pub fn take(&self, patience: Option<Duration>) -> Vec<(Time, E)> {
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
