//! The configuration file. It is never taken from the working directory, which someone else may own.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use regex::Regex;
use serde::{Deserialize, de::DeserializeOwned};

use super::{
    Usage,
    options::{ConfigFile, Limits, ToolLimits},
};
use crate::{
    analysis::health::{self, Status, Thresholds},
    input::read_text,
    model::{Name, Zone},
    output::{alert::Service, file::folder_of},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub paths: Vec<PathBuf>,
    pub tz: Option<Parsed<Zone>>,
    pub log_tz: Option<Parsed<Zone>>,
    redact_patterns: Vec<Parsed<Regex>>,
    pub health: Health,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Health {
    warning: Option<f64>,
    critical: Option<f64>,
    min_calls: Option<u64>,
    #[serde(with = "humantime_serde")]
    p95: Option<Duration>,
    ignore_kinds: Vec<Name>,
    #[serde(with = "humantime_serde")]
    max_wait: Option<Duration>,
    gridlock: Option<Status>,
    max_disconnects: Option<u64>,
    #[serde(with = "humantime_serde")]
    call_timeout: Option<Duration>,
    idle_ok: bool,
    pub sustained: Option<u32>,
    pub webhook_format: Option<Service>,
    tools: BTreeMap<Name, ToolLimits>,
}

/// A string, read as the option of the same name would be.
pub struct Parsed<T>(pub T);

impl<'de, T: std::str::FromStr<Err: std::fmt::Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    toml_edit::de::from_str(&text).map_err(|error| {
        let line = error.span().map_or(1, |span| {
            text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
        });
        anyhow!(Usage(format!("{}:{line}: {}", path.display(), error.message())))
    })
}

impl Config {
    pub fn load(option: &ConfigFile) -> Result<Self> {
        let named = option.config.clone().or_else(|| {
            env::var_os("MCPLOG_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from)
        });
        let usual = || {
            Some(dirs::config_dir()?.join("mcplog/config.toml"))
                .filter(|path| path.is_absolute() && path.exists())
        };
        let Some(file) = named.or_else(usual) else { return Ok(Self::default()) };
        let mut config: Self = read_toml(&file)?;
        // Relative paths start at the file, since cron's working directory is anyone's guess.
        for path in &mut config.paths {
            let in_home =
                path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
            *path = in_home.unwrap_or_else(|| folder_of(&file).join(&*path));
        }
        Ok(config)
    }

    pub fn redact_patterns(&self) -> Vec<Regex> {
        self.redact_patterns.iter().map(|pattern| pattern.0.clone()).collect()
    }

    /// A flag beats a tool's own setting, which beats the general one, which beats the default.
    pub fn thresholds(&self, flags: &Limits) -> Result<Thresholds, Usage> {
        let (file, defaults) = (&self.health, Thresholds::default());
        let general = ToolLimits {
            warning: file.warning,
            critical: file.critical,
            min_calls: file.min_calls,
            p95: file.p95,
        };
        let limits = |own: ToolLimits| {
            let layers = [flags.any_tool, own, general];
            let (warning, critical) =
                (layers.iter().find_map(|it| it.warning), layers.iter().find_map(|it| it.critical));
            if warning.into_iter().chain(critical).any(|percent| !(0.0..=100.0).contains(&percent))
            {
                return Err(Usage(
                    "the warning and critical rates must be percentages from 0 to 100".into(),
                ));
            }
            // Raising only the warning rate must not leave the default critical one below it.
            let critical =
                critical.unwrap_or(defaults.any_tool.critical.max(warning.unwrap_or(0.0)));
            Ok(health::ToolLimits {
                warning: warning.unwrap_or(defaults.any_tool.warning).min(critical),
                critical,
                min_calls: layers
                    .iter()
                    .find_map(|it| it.min_calls)
                    .unwrap_or(defaults.any_tool.min_calls),
                p95: layers.iter().find_map(|it| it.p95),
            })
        };
        let ignored = defaults.ignored_kinds.iter().chain(&file.ignore_kinds);
        Ok(Thresholds {
            any_tool: limits(ToolLimits::default())?,
            tools: file
                .tools
                .iter()
                .map(|(name, own)| Ok((name.clone(), limits(*own)?)))
                .collect::<Result<_, _>>()?,
            ignored_kinds: ignored
                .filter(|kind| !flags.count_kind.contains(kind))
                .cloned()
                .collect(),
            max_wait: flags.max_wait.or(file.max_wait).unwrap_or(defaults.max_wait),
            gridlock: flags.gridlock.or(file.gridlock).unwrap_or(defaults.gridlock),
            max_disconnects: flags
                .max_disconnects
                .or(file.max_disconnects)
                .unwrap_or(defaults.max_disconnects),
            call_timeout: flags.call_timeout.or(file.call_timeout).unwrap_or(defaults.call_timeout),
            idle_ok: flags.idle_ok || file.idle_ok,
        })
    }
}
