//! Reads a recording's lines in the light of those that follow.
//!
//! A recorder writes each thing as it happens, and cannot take it back. So a call is written as
//! unanswered while it hangs, and a start as failed before the client has tried another way.

use std::time::Duration;

use indexmap::IndexMap;

use super::reader::Out;
use crate::model::{Call, Cause, Fault, FaultKind, Map, Name, Outcome, Phase, Record, kind};

/// How soon a client starts a server again when its probe has ended the first process.
const RESTART: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Recording {
    /// Calls written as unanswered, by session and id, until they are written again or cut short.
    unanswered: IndexMap<[Option<Name>; 2], Call>,
    /// The session of the last call, and the line that it stood on.
    last_unanswered: Option<(Option<Name>, u64)>,
    servers: Map<Option<Name>, Starts>,
}

#[derive(Default)]
struct Starts {
    /// How many of the server's processes are starting. Recorders share a file.
    under_way: u32,
    /// A failed start that may have been no more than a step in agreeing on a version.
    doubtful: Option<Box<Fault>>,
}

impl Recording {
    /// Whether a call with this outcome must go through [`Recording::call`].
    #[inline]
    pub fn holds(&self, outcome: Outcome) -> bool {
        outcome == Outcome::Unanswered || !self.unanswered.is_empty()
    }

    pub fn call(&mut self, call: Call, out: &mut Out) {
        let key = [call.session.clone(), call.detail().and_then(|detail| detail.id.clone())];
        if call.outcome != Outcome::Unanswered {
            self.unanswered.shift_remove(&key);
            return out.call(call);
        }
        out.saw(call.time);
        self.last_unanswered = Some((call.session.clone(), call.location.line));
        // An id is used again only on a new connection, and so by another call.
        let start = call.start();
        let earlier = self.unanswered.insert(key, call).filter(|earlier| {
            earlier.start().zip(start).is_none_or(|(a, b)| a.distance(b) > Duration::from_millis(1))
        });
        earlier.into_iter().for_each(|call| out.call(call));
    }

    pub fn event(&mut self, record: Record, out: &mut Out) {
        match record {
            Record::Fault(fault) if fault.kind == FaultKind::FailedStart => {
                return self.failed_start(fault, out);
            }
            Record::Fault(ref fault) if fault.kind == FaultKind::Disconnect => {
                self.cut_short(fault, out)
            }
            Record::Server(ref event) => {
                let starts = self.servers.entry(event.server.clone()).or_default();
                let was_negotiation = |fault: &Fault| match event.phase {
                    Phase::Starting => {
                        let gap = event.time.zip(fault.time).map(|(now, then)| now.since(then));
                        fault.cause == Some(Cause::EndedOnProbe) && gap <= Some(RESTART)
                    }
                    // No other process was starting, so the one that was refused got through.
                    Phase::Connected => starts.under_way == 0,
                    Phase::Stopped => false,
                };
                if let Some(fault) = starts.doubtful.take().filter(|fault| !was_negotiation(fault))
                {
                    out.emit(Record::Fault(fault));
                }
                match event.phase {
                    Phase::Starting => starts.under_way += 1,
                    Phase::Connected => starts.under_way = starts.under_way.saturating_sub(1),
                    Phase::Stopped => {}
                }
            }
            _ => {}
        }
        out.emit(record);
    }

    fn failed_start(&mut self, fault: Box<Fault>, out: &mut Out) {
        let starts = self.servers.entry(fault.server.clone()).or_default();
        starts.under_way = starts.under_way.saturating_sub(1);
        starts
            .doubtful
            .replace(fault)
            .into_iter()
            .for_each(|earlier| out.emit(Record::Fault(earlier)));
    }

    /// Release 0.1.0 wrote the calls that a server died under as unanswered, just above the fault.
    fn cut_short(&mut self, fault: &Fault, out: &mut Out) {
        let Some((session, _)) =
            self.last_unanswered.take_if(|(_, line)| *line + 1 == fault.location.line)
        else {
            return;
        };
        let was_open =
            |_: &_, call: &mut Call| call.session == session && call.server == fault.server;
        for (_, mut call) in self.unanswered.extract_if(.., was_open) {
            call.end(fault.time, call.location.clone());
            call.fail(kind::DISCONNECT, Some(fault.message.clone()));
            out.call(call);
        }
    }

    pub fn pause(&mut self, out: &mut Out) {
        let faults = self.servers.values_mut().filter_map(|starts| starts.doubtful.take());
        faults.for_each(|fault| out.emit(Record::Fault(fault)));
    }

    pub fn close(self, out: &mut Out) {
        self.unanswered.into_values().for_each(|call| out.call(call));
    }
}
