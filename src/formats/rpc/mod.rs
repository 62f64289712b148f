//! MCP's JSON-RPC traffic, for every log that shows it and for the recorder.

mod connection;
mod message;
mod requests;

pub use connection::{Connection, is_json_complaint};
pub use message::{Message, Reply, Side, content_text, tool_error_text};
pub use requests::{Inspect, Requests, Settled, cancel};
