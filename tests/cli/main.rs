//! mcplog as users run it. Each test has a scratch folder, which is also its home.

mod alerts;
mod causes;
mod clients;
mod configure;
mod damage;
mod definitions;
mod docs;
mod export;
mod follow;
mod formats;
mod forms;
mod health;
mod incidents;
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
