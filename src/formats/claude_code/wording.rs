//! The fixed wordings in which Claude Code, and the TypeScript SDK that other clients use too,
//! report errors of their own.

use crate::{
    formats::lifecycle::{is_disconnect, is_timeout},
    model::{Call, Outcome, kind},
};

pub fn is_too_large(message: &str) -> bool {
    (message.starts_with("Error: result (") || message.starts_with("MCP tool \""))
        && message.contains("exceeds maximum allowed tokens")
}

/// Ends a call with an error, whose wording tells whose failure it was.
pub fn fail(call: &mut Call, message: &str) {
    let from_client =
        message.starts_with("MCP error -32001") || message.starts_with("MCP server \"");
    let is_limit = message.starts_with("tool \"") || message.starts_with("Request timed out");
    if from_client && message.contains("AbortError") || message.starts_with("AbortError") {
        return (call.outcome, call.error) = (Outcome::Cancelled, Some(message.into()));
    }
    let kind = match () {
        () if (from_client || is_limit) && is_timeout(message) => kind::TIMEOUT,
        () if is_too_large(message) => kind::TOO_LARGE,
        () if is_disconnect(message) => kind::DISCONNECT,
        () if message.starts_with("MCP error -") => kind::PROTOCOL_ERROR,
        () => kind::TOOL_ERROR,
    };
    call.fail(kind, Some(message.into()));
}
