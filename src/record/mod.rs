//! Stands between a client and a server, passes every byte on, and logs the calls.
//!
//! The relays only copy. All parsing and writing happens on another thread, behind a queue that
//! drops rather than blocks, so nothing that goes wrong with the log can touch the connection.

mod journal;
mod logger;
mod proxy;
mod queue;
mod stdio;

pub use journal::{Journal, Retention};
pub use proxy::Proxy;
pub use stdio::record;

use crate::output::Redactor;

pub struct Recording {
    pub name: Option<String>,
    pub journal: Journal,
    pub redactor: Redactor,
    pub values: bool,
}
