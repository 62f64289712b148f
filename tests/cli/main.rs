//! mcplog as users run it. Each test has a scratch folder, which is also its home.

mod alerts;
mod configure;
mod damage;
mod docs;
mod export;
mod follow;
mod formats;
mod health;
mod input;
mod marcus;
mod mcp;
mod privacy;
mod properties;
mod reconcile;
mod record;
mod runs;
mod servers;
mod share;
mod stored;
mod support;
mod time;
