//! A recorded server's calls are in its client's logs as well. The recorder's account is the one kept.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use crate::{
    formats::native::RECORDER,
    model::{Record, Time, fingerprint, slug},
};

/// Client and recorder stamp one call within milliseconds, but the client notices a death later.
const SAME_CALL: Duration = Duration::from_secs(1);
const SAME_EVENT: Duration = Duration::from_secs(5);

/// The two need not call a server the same, and then only a very close time will do.
const SAME_CALL_ANYWHERE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Recorded(BTreeMap<Time, Vec<(Happening, AtomicBool)>>);

/// What two accounts share. Clients respell names, or hide the tool's.
struct Happening {
    server: u64,
    what: What,
}

#[derive(PartialEq)]
enum What {
    Call(Option<u64>),
    Event(u64),
}

impl Happening {
    fn new(record: &Record) -> Option<Self> {
        let name = |name: &str| fingerprint(slug(name));
        let (server, what) = match record {
            Record::Call(call) => (&call.server, What::Call(call.tool.as_deref().map(name))),
            Record::Fault(fault) => {
                (&fault.server, What::Event(fingerprint(("fault", fault.kind))))
            }
            Record::Server(event) => {
                (&event.server, What::Event(fingerprint(("phase", event.phase as u8))))
            }
            _ => return None,
        };
        Some(Self { server: name(server.as_deref()?), what })
    }

    /// Whether this, from a client, can be what was `recorded` so far `apart` from it.
    fn is(&self, recorded: &Self, apart: Duration) -> bool {
        let same_server = self.server == recorded.server;
        match self.what {
            What::Call(None) => same_server && matches!(recorded.what, What::Call(_)),
            What::Call(_) => {
                self.what == recorded.what && (same_server || apart <= SAME_CALL_ANYWHERE)
            }
            What::Event(_) => self.what == recorded.what && same_server,
        }
    }
}

impl Recorded {
    pub fn add(&mut self, record: &Record) {
        if let Some((time, happening)) = record.place().0.zip(Happening::new(record)) {
            self.0.entry(time).or_default().push((happening, AtomicBool::new(false)));
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(time, more)| self.0.entry(time).or_default().extend(more));
    }

    /// A recorded call stands for one call of a client, and no more.
    #[inline]
    pub fn repeats(&self, record: &Record) -> bool {
        !self.0.is_empty() && self.claim_twin_of(record).is_some()
    }

    fn claim_twin_of(&self, record: &Record) -> Option<()> {
        let (time, location) = record.place();
        location.origin.client.filter(|&client| Some(client) != RECORDER.client)?;
        let (time, happening, is_call) =
            (time?, Happening::new(record)?, matches!(record, Record::Call(_)));
        let slack = if is_call { SAME_CALL } else { SAME_EVENT };
        let mut near = self
            .0
            .range(time - slack..=time + slack)
            .flat_map(|(then, all)| all.iter().map(move |one| (then, one)));
        let claims = |(then, (recorded, claimed)): (&Time, &(Happening, AtomicBool))| {
            happening.is(recorded, time.distance(*then))
                && !(is_call && claimed.swap(true, Relaxed))
        };
        near.any(claims).then_some(())
    }
}
