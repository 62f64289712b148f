//! What `health` remembers between runs.

use std::{
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::{
    analysis::health::Status,
    output::{
        alert::Alert,
        file::{Access, create_private_folder, folder_of, write_whole},
        write_json,
    },
};

/// Every later release must go on reading this one.
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    version: u32,
    pub bad_runs: u32,
    /// The status and key of the last alert that got through.
    pub told: Status,
    pub told_key: String,
    pub undelivered: Option<Alert>,
}

/// The state, and a lock that makes an overlapping run wait its turn.
pub struct Memory {
    pub state: State,
    path: PathBuf,
    _lock: File,
}

impl Memory {
    pub fn open(path: &Path) -> Result<Self> {
        let failed =
            || format!("cannot use the state file {}; --state names another", path.display());
        create_private_folder(folder_of(path)).with_context(failed)?;
        // The state file itself is replaced on each run, so it cannot hold the lock.
        let lock = File::create(path.with_added_extension("lock"))
            .and_then(|file| file.lock().map(|()| file))
            .with_context(failed)?;
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(failed)?,
        };
        // Forgetting costs one repeated alert, while refusing to go on would cost them all.
        let known: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if known["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            bail!(
                "{} was written by a newer mcplog; upgrade, or name another file with --state",
                path.display()
            );
        }
        let state = serde_json::from_value(known).unwrap_or_default();
        Ok(Self { state: State { version: VERSION, ..state }, path: path.into(), _lock: lock })
    }

    pub fn save(self) -> Result<()> {
        write_whole(&self.path, Access::Owner, |out| Ok(write_json(&self.state, out)?))
    }
}
