//! Loads the user's format definitions.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow};

use super::Usage;
use crate::{
    formats::{self, Format, Mistake},
    input::read_text,
};

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
}

fn load(path: &Path) -> Result<&'static Format> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    formats::define(text, &path.file_stem().unwrap_or_default().to_string_lossy()).map_err(
        |Mistake { line, message }| anyhow!(Usage(format!("{}:{line}: {message}", path.display()))),
    )
}

/// Loads those in the configuration folder, and gives the format that `--input-format` names.
pub fn load_all(forced: Option<&str>) -> Result<Option<&'static Format>> {
    let folder =
        dirs::config_dir().filter(|it| it.is_absolute()).map(|it| it.join("mcplog/formats"));
    let entries = folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.sort();
    for file in files.iter().filter(|file| is_toml(file) && file.is_file()) {
        load(file)?;
    }
    let Some(name) = forced else { return Ok(None) };
    if is_toml(Path::new(name)) {
        return load(Path::new(name)).map(Some);
    }
    formats::named(name).map(Some).ok_or_else(|| {
        let names = formats::all().map(|format| format.name).collect::<Vec<_>>().join(", ");
        anyhow!(Usage(format!("no format is named '{name}'. Give a FILE.toml, or one of: {names}")))
    })
}
