//! Sends alerts and exports to the addresses that the user gave. Nothing else uses the network.

mod collector;
mod http;
mod proxy;
mod state;
mod webhook;

pub use collector::Collector;
pub use http::{Endpoint, Options, tls_roots};
pub use webhook::Webhook;
