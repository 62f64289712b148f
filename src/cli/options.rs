//! The groups of options that commands share.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use regex::Regex;
use serde::Deserialize;

use crate::{
    analysis::health::Status,
    model::{Name, Zone, parse_duration},
    output::{OutputFormat, Profile},
    query::{Params, parse_limit},
};

/// What to read, and what may be shown of it.
#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Log files, folders or - [default: MCPLOG_PATH, else ./logs, else the clients' own folders]
    #[arg(value_name = "PATH", help_heading = None, value_hint = clap::ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Read every file as this format, or by the definition in FILE.toml, rather than going by its content
    #[arg(long, value_name = "FORMAT", value_hint = clap::ValueHint::FilePath)]
    pub input_format: Option<String>,
    /// The zone for display, for hours and days, and for typed times [default: local]
    #[arg(long, value_name = "ZONE")]
    pub tz: Option<Zone>,
    /// The zone of log stamps that name none [default: local]
    #[arg(long, value_name = "ZONE")]
    pub log_tz: Option<Zone>,
    /// How many threads to read with [default: one a core, up to 8]
    #[arg(long, short = 'j', value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    #[command(flatten)]
    pub config: ConfigFile,
    /// What to mask [default: local, or share for what is made to be passed on]
    #[arg(long, value_name = "PROFILE", help_heading = "Privacy")]
    pub redact: Option<Profile>,
    /// Show the values of arguments, and not only their names
    #[arg(long, help_heading = "Privacy")]
    pub values: bool,
}

#[derive(Args, Debug, Default)]
pub struct ConfigFile {
    /// The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only this tool (repeatable)
    #[arg(long, value_name = "NAME")]
    pub tool: Vec<Name>,
    /// Only this server (repeatable)
    #[arg(long, value_name = "NAME")]
    pub server: Vec<Name>,
    /// Only this client, such as claude-code (repeatable)
    #[arg(long, value_name = "NAME")]
    pub client: Vec<Name>,
    /// Only this agent (repeatable)
    #[arg(long, value_name = "NAME")]
    pub agent: Vec<Name>,
    /// Only this kind, such as timeout or retry-later (repeatable)
    #[arg(long, value_name = "KIND")]
    pub kind: Vec<Name>,
    /// Leave out this kind; health shows such failures but does not count them (repeatable)
    #[arg(long, value_name = "KIND")]
    pub ignore_kind: Vec<Name>,
    /// Only calls on this task or other resource (repeatable)
    #[arg(long, value_name = "ID")]
    pub task: Vec<Name>,
    /// Only calls whose error, tool, agent, kind or resource matches
    #[arg(long, value_name = "REGEX")]
    pub grep: Option<Regex>,
    /// From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Up to this time, which is left out
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
}

impl From<Filters> for Params {
    fn from(filters: Filters) -> Self {
        let Filters { tool, server, client, agent, kind, ignore_kind, task, grep, since, until } =
            filters;
        Self {
            tool,
            server,
            client,
            agent,
            kind,
            ignore_kind,
            task,
            grep,
            since,
            until,
            ..Self::default()
        }
    }
}

#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct Presentation {
    /// How to print the result
    #[arg(long, value_name = "FORMAT", default_value = "table")]
    pub format: OutputFormat,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// The most rows to show, or all [default: 50 in a table, else all]
    #[arg(long, short = 'n', value_name = "N", value_parser = parse_limit)]
    pub limit: Option<usize>,
    /// When to use colour; NO_COLOR turns it off too
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: clap::ColorChoice,
}

/// All that a command needs to ask a question and print the answer.
#[derive(Args, Debug, Default)]
pub struct Shared {
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub presentation: Presentation,
    #[command(flatten)]
    pub input: Input,
}

/// These can stand on the command line, under `[health]` and under `[health.tools.NAME]`.
#[derive(Args, Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolLimits {
    /// The share of a tool's calls that may fail before it is a warning [default: 10]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub warning: Option<f64>,
    /// The share at which it is critical [default: 25]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub critical: Option<f64>,
    /// Judge a tool only once it has this many counted calls [default: 10]
    #[arg(long, value_name = "N")]
    pub min_calls: Option<u64>,
    /// Warn when a tool's 95th percentile is slower than this
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[serde(with = "humantime_serde")]
    pub p95: Option<Duration>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("give a percentage from 0 to 100")
}

#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Thresholds")]
pub struct Limits {
    #[command(flatten)]
    pub any_tool: ToolLimits,
    /// Count failures of this kind, even retry-later or no-verdict (repeatable)
    #[arg(long, value_name = "KIND")]
    pub count_kind: Vec<Name>,
    /// Warn when agents have asked this long with no task handed out [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub max_wait: Option<Duration>,
    /// What a gridlock with no task handed out since counts as [default: critical]
    #[arg(long, value_name = "STATUS")]
    pub gridlock: Option<Status>,
    /// Warn at this many disconnects of one server [default: 3]
    #[arg(long, value_name = "N")]
    pub max_disconnects: Option<u64>,
    /// Warn of calls that have gone unanswered for this long [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub call_timeout: Option<Duration>,
    /// Take a window with no calls for OK rather than UNKNOWN
    #[arg(long)]
    pub idle_ok: bool,
}
