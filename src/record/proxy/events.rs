//! What the proxy tells the logger of each exchange.

use hyper::{StatusCode, body::Bytes};

use crate::record::queue::Seen;

pub enum Event {
    /// With the exchange's number.
    Part(u64, Part),
    /// The recorder is ending.
    Closing,
}

pub enum Part {
    /// `session` is a hash of the session's id.
    Request {
        session: Option<u64>,
        ends_session: bool,
        body: Bytes,
    },
    Head {
        status: StatusCode,
        is_stream: bool,
    },
    Chunk(Bytes),
    /// Some bytes were not queued.
    Gap,
    End(Ending),
}

#[derive(Clone, PartialEq)]
pub enum Ending {
    Whole,
    ClientLeft,
    /// The upstream could not be reached, or broke off.
    Lost(String),
}

impl Seen for Event {
    fn size(&self) -> usize {
        match self {
            Self::Part(_, Part::Request { body, .. } | Part::Chunk(body)) => body.len(),
            _ => 0,
        }
    }

    fn without_traffic(self) -> Self {
        match self {
            Self::Part(number, Part::Request { .. } | Part::Chunk(_)) => {
                Self::Part(number, Part::Gap)
            }
            other => other,
        }
    }

    fn repeats(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::Part(one, Part::Gap), Self::Part(other, Part::Gap)) if one == other)
    }
}
