//! Keeps the chunks of a log in order, whichever threads read them.

use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Condvar, Mutex};

use crate::formats::Turn;

// Aligned so that the threads that watch it are not disturbed by writes to its neighbours.
#[derive(Default)]
#[repr(align(128))]
pub struct Turns {
    /// The number of the chunk whose turn it is.
    current: AtomicU64,
    lock: Mutex<()>,
    changed: Condvar,
}

/// A chunk's number in its log, counted from 0. Every number must take its turn.
pub struct Ticket<'a>(pub &'a Turns, pub u64);

impl Turn for Ticket<'_> {
    fn is_due(&self) -> bool {
        self.0.current.load(Ordering::Acquire) == self.1
    }

    fn wait(&self) {
        self.0.changed.wait_while(&mut self.0.lock.lock(), |()| !self.is_due());
    }

    fn pass(&self) {
        let _waiters_are_asleep = self.0.lock.lock();
        self.0.current.store(self.1 + 1, Ordering::Release);
        self.0.changed.notify_all();
    }
}

/// For chunks that one thread reads one after another.
pub struct InOrder;

impl Turn for InOrder {
    fn is_due(&self) -> bool {
        true
    }

    fn wait(&self) {}

    fn pass(&self) {}
}
