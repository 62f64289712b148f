//! MCP's JSON-RPC traffic, for every log that shows it and for the recorder.

mod connection;
mod message;
mod requests;

pub use connection::{Connection, Moment, is_json_complaint};
pub use message::{Message, Reply, Side, content_text};
pub use requests::Inspect;

use crate::model::{Call, Outcome, Text, kind};

/// Whether a client's own fixed wording says that it stopped waiting.
pub fn is_timeout(reason: &str) -> bool {
    ["Request timed out", "timed out after ", "timed out awaiting "]
        .iter()
        .any(|wording| reason.contains(wording))
}

/// Ends a call that its client gave up. A timeout travels as a cancellation, but is a failure.
pub fn cancel(call: &mut Call, reason: Option<Text>) {
    if reason.as_deref().is_some_and(is_timeout) {
        call.fail(kind::TIMEOUT, reason);
    } else {
        (call.outcome, call.error) = (Outcome::Cancelled, reason);
    }
}
