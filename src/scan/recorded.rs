//! A recorded server's calls are in its client's logs as well. The recorder's account is the one kept.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    formats::native::RECORDER,
    model::{Record, Time, fingerprint, slug},
};

/// Client and recorder stamp one call within milliseconds, but the client notices a death later.
const SAME_CALL: Duration = Duration::from_secs(1);
const SAME_EVENT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Recorded(BTreeSet<(u64, Time)>);

/// What two accounts of one happening share. Clients respell names, or hide the tool's.
fn key(record: &Record, with_tool: bool) -> Option<u64> {
    let (server, what) = match record {
        Record::Call(call) => {
            (&call.server, fingerprint(call.tool.as_deref().filter(|_| with_tool).map(slug)))
        }
        Record::Fault(fault) => (&fault.server, fingerprint(("fault", fault.kind))),
        Record::Server(event) => (&event.server, fingerprint(("phase", event.phase as u8))),
        _ => return None,
    };
    Some(fingerprint((slug(server.as_deref()?), what)))
}

impl Recorded {
    pub fn add(&mut self, record: &Record) {
        self.0.extend(
            [true, false]
                .into_iter()
                .filter_map(|with_tool| key(record, with_tool).zip(record.place().0)),
        );
    }

    pub fn merge(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    #[inline]
    pub fn repeats(&self, record: &Record) -> bool {
        !self.0.is_empty() && self.holds_twin_of(record)
    }

    fn holds_twin_of(&self, record: &Record) -> bool {
        let (time, location) = record.place();
        let from_client =
            location.origin.client.is_some() && location.origin.client != RECORDER.client;
        let slack = if matches!(record, Record::Call(_)) { SAME_CALL } else { SAME_EVENT };
        let has_twin = |(key, time): (u64, Time)| {
            self.0.range((key, time - slack)..=(key, time + slack)).next().is_some()
        };
        from_client && key(record, true).zip(time).is_some_and(has_twin)
    }
}
