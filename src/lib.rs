//! mcplog reads the logs of MCP servers, agents and clients, and says which tool calls failed.
//!
//! Data flows one way: [`input`], [`formats`], [`reconcile`], [`analysis`], [`output`].
//! `docs/architecture.md` has the map.

#[macro_use(derive)]
extern crate macro_rules_attribute;
#[macro_use(EnumString, IntoStaticStr)]
extern crate strum;

pub mod analysis;

pub mod cli;
mod configure;
pub mod evidence;
pub mod formats;
mod http;
pub mod input;
pub mod json;
pub mod mcp;
pub mod model;
pub mod notify;
pub mod output;
pub mod query;
pub mod reconcile;
pub mod record;
pub mod scan;

pub mod web;

/// Property tests run the same cases every time, so a failure can be repeated.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
