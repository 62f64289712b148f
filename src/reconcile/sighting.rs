//! What is kept of a record while it waits to be matched.

use indexmap::IndexSet;

use crate::model::{Call, Clues, Millis, Record, Time};

/// Calls without their time, duration and line. Most calls of a log are alike in all the rest.
pub type Shapes = IndexSet<Call, foldhash::fast::RandomState>;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Told {
    No,
    Yes,
    AsFailure,
}

impl Told {
    pub fn of(failed: bool) -> Self {
        if failed { Self::AsFailure } else { Self::Yes }
    }
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub round: u32,
    pub is_old: bool,
    pub told: Told,
}

/// A call as one log saw it.
pub struct Sighting {
    pub shape: u32,
    pub time: Option<Time>,
    pub duration: Option<Millis>,
    pub line: u64,
    pub clues: Clues,
    pub arrival: Arrival,
}

impl Sighting {
    pub fn new(mut call: Call, arrival: Arrival, shapes: &mut Shapes) -> Self {
        Self {
            time: call.time.take(),
            duration: call.duration.take(),
            line: std::mem::take(&mut call.location.line),
            clues: call.clues.take().map_or_else(Clues::default, |clues| *clues),
            shape: shapes.insert_full(call).0 as u32,
            arrival,
        }
    }

    pub fn to_call(&self, shapes: &Shapes) -> Call {
        let mut call = shapes[self.shape as usize].clone();
        (call.time, call.duration, call.location.line) = (self.time, self.duration, self.line);
        call
    }
}

/// Any other record.
pub struct Event {
    pub record: Record,
    pub arrival: Arrival,
}

impl Event {
    pub fn clues(&self) -> Clues {
        match &self.record {
            Record::Fault(fault) => fault.clues.as_deref().copied().unwrap_or_default(),
            _ => Clues::default(),
        }
    }
}
