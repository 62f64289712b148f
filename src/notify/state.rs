//! What `health` remembers between runs. No trouble with it keeps an alert from being sent.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    analysis::health::Status,
    model::Time,
    output::{
        alert::Alert,
        file::{Access, create_private_folder, folder_of, write_whole},
        write_json,
    },
};

/// Every later release must go on reading this one, and those before it.
const VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    version: u32,
    /// The end of the last run's window.
    pub last_run: Option<Time>,
    /// In how many runs in a row each key has stood.
    pub bad_runs: BTreeMap<String, u32>,
    /// The open alerts, which have been sent or are among `undelivered`.
    pub told: Vec<Alert>,
    /// The oldest first.
    pub undelivered: Vec<Alert>,
}

/// It had one alert for the verdict as a whole.
#[derive(Deserialize)]
struct Version1 {
    told: Status,
    told_key: String,
    undelivered: Option<Alert>,
}

impl From<Version1> for State {
    fn from(old: Version1) -> Self {
        let summary = "what was last alerted, before each incident had an alert of its own".into();
        let told =
            Alert { key: old.told_key, status: old.told, summary, version: 1, ..Alert::default() };
        let told =
            Some(old.undelivered.clone().unwrap_or(told)).filter(|it| it.status != Status::Ok);
        Self {
            told: told.into_iter().collect(),
            undelivered: old.undelivered.into_iter().collect(),
            ..Self::default()
        }
    }
}

/// The state, and a lock that makes an overlapping run wait its turn.
#[derive(Default)]
pub struct Memory {
    pub state: State,
    /// Why nothing can be remembered.
    pub problem: Option<anyhow::Error>,
    path: PathBuf,
    lock: Option<File>,
}

impl Memory {
    pub fn open(path: &Path) -> Self {
        let mut memory = Self { path: path.into(), ..Self::default() };
        // Writing it back at once shows a full disk before anything is put off until the next run.
        memory.problem = memory.load().and_then(|()| memory.write()).err();
        memory
    }

    fn load(&mut self) -> Result<()> {
        create_private_folder(folder_of(&self.path))?;
        // The state file itself is replaced on each run, so it cannot hold the lock.
        let lock =
            File::options().append(true).create(true).open(self.path.with_added_extension("lock"));
        self.lock = lock.and_then(|file| file.lock().map(|()| file)).ok();
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        // A damaged state is forgotten, which costs one repeated alert.
        let known: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let is_state = known.get("told").is_some()
            || bytes.iter().zip(b"{\n  \"version\": ").all(|(a, b)| a == b || *a == 0)
                && known.is_null();
        self.state = match known["version"].as_u64() {
            Some(version) if version > VERSION.into() && is_state => {
                bail!("a newer mcplog wrote it")
            }
            _ if !is_state => bail!("mcplog did not write it"),
            Some(1) => {
                serde_json::from_value::<Version1>(known).map(State::from).unwrap_or_default()
            }
            _ => serde_json::from_value(known).unwrap_or_default(),
        };
        Ok(())
    }

    fn write(&mut self) -> Result<()> {
        self.state.version = VERSION;
        write_whole(&self.path, Access::Owner, |out| Ok(write_json(&self.state, out)?))
    }

    /// Gives why it could not be saved.
    pub fn save(mut self) -> Option<String> {
        let problem = self.problem.take().or_else(|| self.write().err())?;
        Some(format!(
            "cannot use the state file {}: {}. Until it can, alerts repeat on every run; --state names another.",
            self.path.display(),
            problem.root_cause()
        ))
    }
}
