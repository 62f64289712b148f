//! What was asked, as it was typed. The comments on the fields are the MCP tools' descriptions.

use std::path::PathBuf;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::{
    analysis::{runs::Contract, summary::By},
    model::Name,
};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Params {
    /// Only this tool
    #[serde(deserialize_with = "one")]
    #[schemars(with = "String")]
    pub tool: Vec<Name>,
    /// Only this server
    #[serde(deserialize_with = "one")]
    #[schemars(with = "String")]
    pub server: Vec<Name>,
    /// Only this client, such as claude-code
    #[serde(deserialize_with = "one")]
    #[schemars(with = "String")]
    pub client: Vec<Name>,
    /// Only this agent
    #[serde(deserialize_with = "one")]
    #[schemars(with = "String")]
    pub agent: Vec<Name>,
    /// Only this kind, such as timeout or disconnect
    #[serde(deserialize_with = "one")]
    #[schemars(with = "String")]
    pub kind: Vec<Name>,
    /// Leave out this kind, such as retry-later
    #[serde(deserialize_with = "one")]
    #[schemars(with = "String")]
    pub ignore_kind: Vec<Name>,
    /// Only this task, by its id or name
    #[serde(deserialize_with = "one")]
    #[schemars(with = "String")]
    pub task: Vec<Name>,
    /// From this time on: 2h, today, 2026-05-26, RFC 3339, or all
    pub since: Option<String>,
    /// Up to this time, which is excluded
    pub until: Option<String>,
    /// The most rows to give
    pub limit: Option<usize>,
    /// What to group by
    pub by: By,
    /// Fold errors that differ only in numbers, ids or quoted names
    pub group: bool,
    /// Rank by duration
    pub slowest: bool,
    /// How close in time counts as near, 2s by default
    pub window: Option<String>,
    /// The moment that splits before from after, spelled like `since`, or restart for the latest one
    pub at: Option<String>,
    /// How much to compare on each side, such as 1d
    pub period: Option<String>,
    /// A run's id, or latest, or latest-failed
    pub run_id: Option<String>,
    /// The first run: its id, or latest, or latest-failed
    pub left_run_id: Option<String>,
    /// The second run, named in the same way
    pub right_run_id: Option<String>,
    /// An incident's id, or the start of it, for that incident alone
    pub id: Option<String>,
    /// A place in a log as PATH:LINE, from the `location` of a row
    pub location: Option<String>,
    /// Show the values of arguments
    pub values: bool,

    // The rest is for the command line alone. No remote caller may name a file. Nor may one search,
    // since matching a pattern against masked text would give a secret away a letter at a time.
    #[serde(skip)]
    pub grep: Option<Regex>,
    #[serde(skip)]
    pub before: Vec<PathBuf>,
    #[serde(skip)]
    pub contract: Contract,
    #[serde(skip)]
    pub full: bool,
    #[serde(skip)]
    pub diff: bool,
    /// The answer is for a table, in which repeats are folded.
    #[serde(skip)]
    pub folds: bool,
}

fn one<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Name>, D::Error> {
    Ok(vec![Name::deserialize(deserializer)?])
}

/// A number of rows, where `all` is the same as 0 and means no limit.
pub fn parse_limit(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(0) } else { text.parse().map_err(|_| "give a number, or all") }
}
