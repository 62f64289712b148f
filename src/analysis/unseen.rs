//! What keeps a list of failures from being the whole story.

use serde::Serialize;

use super::Analysis;
use crate::model::{BlindSpot, Outcome, Record, Redact, Selection};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Unseen {
    /// Requests whose calls no log describes.
    pub unlogged: u64,
    /// Calls that may have failed without their log showing it.
    pub unjudged: u64,
    /// Some call was read, whether or not it fits the filter.
    #[serde(skip)]
    pub has_calls: bool,
    /// Failed starts and crashes, which are no calls.
    #[serde(skip)]
    pub outages: u64,
}

impl Analysis for Unseen {
    #[inline]
    fn add(&mut self, record: &Record, selection: Selection) {
        self.has_calls |= matches!(record, Record::Call(_));
        match record {
            _ if selection != Selection::Selected => {}
            Record::Call(call) => {
                self.unjudged += u64::from(
                    call.outcome == Outcome::Unknown
                        || call.blind_spot == Some(BlindSpot::Failures),
                )
            }
            Record::Unlogged(unlogged) => self.unlogged += unlogged.count,
            Record::Fault(fault) => self.outages += u64::from(fault.kind.state().is_some()),
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.unlogged += other.unlogged;
        self.unjudged += other.unjudged;
        self.has_calls |= other.has_calls;
        self.outages += other.outages;
    }
}
