//! Decides which records of different logs are the same call, or the same step in a server's life.
//!
//! Readers say what one log saw, which is a *sighting*. Where logs can overlap, their sightings are
//! held here until all are read, matched one to one in a fixed order, and merged. Sources that cannot
//! overlap never come here. Following differs only in how long a sighting waits for its partner.

mod align;
mod calls;
mod events;
mod merge;
mod names;
mod overlap;
mod process;
mod sighting;
pub mod zone;

pub use overlap::{SourceInfo, Sources};
pub use process::{Neighbour, Processes};
use sighting::{Arrival, Event, Shapes, Sighting, Told};

use crate::model::{Mark, Record, Set};

/// So many sightings that were given out are remembered, for a partner that comes late.
const REMEMBERED: usize = 20_000;

/// `true` for a record that was there before following began.
pub type Emit<'a> = &'a mut dyn FnMut(Record, bool);

#[derive(Default)]
pub struct Reconciler {
    calls: Vec<Sighting>,
    shapes: Shapes,
    events: Vec<Event>,
    /// The ids of what was given out and forgotten. A session can be forked at any later time.
    forgotten: Set<Mark>,
    /// How often [`Reconciler::settle`] has run.
    round: u32,
}

impl Reconciler {
    /// Holds a record until it is settled.
    pub fn hold(&mut self, record: Record, is_old: bool) {
        self.add(record, Arrival { round: self.round, is_old, told: Told::No });
    }

    /// Notes a record that was given out at once, in case another log turns up with it later.
    pub fn remember(&mut self, record: Record, is_old: bool) {
        let told = Told::of(matches!(&record, Record::Call(call) if call.failed()));
        self.add(record, Arrival { round: self.round, is_old, told });
        self.forget_oldest();
    }

    fn add(&mut self, record: Record, arrival: Arrival) {
        match record {
            Record::Call(call) => self.calls.push(Sighting::new(call, arrival, &mut self.shapes)),
            Record::NeverRan(call) => {
                self.calls.push(Sighting::new(*call, arrival, &mut self.shapes))
            }
            record => self.events.push(Event { record, arrival }),
        }
    }

    /// Takes over what another thread holds.
    pub fn merge(&mut self, other: Self) {
        if self.calls.is_empty() && self.events.is_empty() {
            return *self = other;
        }
        let places: Vec<_> =
            other.shapes.into_iter().map(|shape| self.shapes.insert_full(shape).0).collect();
        let moved = |it: Sighting| Sighting { shape: places[it.shape as usize] as u32, ..it };
        self.calls.extend(other.calls.into_iter().map(moved));
        self.events.extend(other.events);
    }

    fn arrivals(&self) -> impl Iterator<Item = &Arrival> {
        self.calls.iter().map(|it| &it.arrival).chain(self.events.iter().map(|it| &it.arrival))
    }

    pub fn is_waiting(&self) -> bool {
        self.arrivals().any(|arrival| arrival.told == Told::No)
    }

    /// Gives out what has waited for `patience` rounds, merged with its partners. A call that was
    /// given out before is given out again only if a late partner shows that it failed.
    pub fn settle(&mut self, sources: &Sources, patience: u32, emit: Emit) {
        let round = self.round;
        self.round += 1;
        let is_due = |it: &Arrival| it.told == Told::No && round - it.round >= patience;
        if !self.arrivals().any(is_due) {
            return;
        }
        let matched = calls::match_calls(&self.calls, &self.shapes, sources);
        let names = names::RealNames::new(
            &self.calls,
            &self.shapes,
            &self.events,
            sources,
            &matched.aliases,
        );
        let was_forgotten = |id: Option<Mark>| id.is_some_and(|id| self.forgotten.contains(&id));

        for group in events::match_events(&self.events, sources, &names, &matched.shifts) {
            let arrivals = || group.iter().map(|&at| self.events[at].arrival);
            if arrivals().any(|it| is_due(&it)) {
                let is_news = arrivals().all(|it| it.told == Told::No)
                    && !was_forgotten(self.events[group[0]].clues().id);
                if is_news {
                    let records = group.iter().map(|&at| &self.events[at].record);
                    emit(
                        merge::events(records, sources, &names, &matched.shifts),
                        arrivals().any(|it| it.is_old),
                    );
                }
                group.iter().for_each(|&at| self.events[at].arrival.told = Told::Yes);
            }
        }
        for group in matched.groups() {
            let members = || group.iter().map(|member| &self.calls[member.index]);
            if members().any(|it| is_due(&it.arrival)) {
                let call = merge::calls(
                    &group,
                    &self.calls,
                    &self.shapes,
                    sources,
                    &names,
                    &matched.shifts,
                );
                let told = Told::of(call.failed());
                if members().all(|it| it.arrival.told < told && !was_forgotten(it.clues.id)) {
                    emit(call.into(), members().all(|it| it.arrival.is_old));
                }
                group.iter().for_each(|member| self.calls[member.index].arrival.told = told);
            }
        }
    }

    /// Keeps memory level while following.
    pub fn forget_oldest(&mut self) {
        let is_forgotten = |arrival: &Arrival, at: usize, count: usize| {
            at + REMEMBERED < count && arrival.told != Told::No
        };
        if self.events.len() > 2 * REMEMBERED {
            let (count, mut at) = (self.events.len(), 0..);
            let gone = self.events.extract_if(.., |it| {
                at.next().is_some_and(|at| is_forgotten(&it.arrival, at, count))
            });
            self.forgotten.extend(gone.filter_map(|it| it.clues().id));
        }
        if self.calls.len() > 2 * REMEMBERED {
            let (count, old_shapes) = (self.calls.len(), std::mem::take(&mut self.shapes));
            for (at, it) in std::mem::take(&mut self.calls).into_iter().enumerate() {
                if is_forgotten(&it.arrival, at, count) {
                    self.forgotten.extend(it.clues.id);
                } else {
                    let shape =
                        self.shapes.insert_full(old_shapes[it.shape as usize].clone()).0 as u32;
                    self.calls.push(Sighting { shape, ..it });
                }
            }
        }
    }
}
