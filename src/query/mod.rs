//! From a question to its answer. The command line, the site and MCP all build the same [`Params`],
//! which are checked once to give a [`Request`].

mod answers;
mod params;
mod request;
mod state;

pub use params::{Params, parse_limit};
pub use request::{Command, Request, Response};
pub use state::split_location;

use crate::{
    analysis::health::Thresholds,
    output::{Redactor, RenderOptions},
    scan::Scope,
};

/// A mistake in what was asked, rather than trouble with the logs.
#[derive(Debug)]
pub struct Usage(pub String);

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// What holds for every request of one process.
pub struct Settings {
    /// Its filter applies where a request gives none of its own.
    pub scope: Scope,
    pub thresholds: Thresholds,
    pub redactor: Redactor,
    pub options: RenderOptions,
}

impl Settings {
    /// An error's message, which may quote a log or a request.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        self.redactor.sentence(format!("{error:#}"))
    }
}
