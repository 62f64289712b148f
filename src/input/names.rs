//! What the names of files and folders say about them.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// Folders that hold no logs of their own, and often very many files.
const SKIPPED_FOLDERS: [&str; 12] = [
    ".git",
    ".hg",
    ".svn",
    "node_modules",
    ".venv",
    "venv",
    "site-packages",
    "__pycache__",
    ".tox",
    ".mypy_cache",
    "target",
    "__MACOSX",
];
const LOG_EXTENSIONS: [&str; 8] = ["log", "jsonl", "ndjson", "json", "txt", "out", "err", "stderr"];
/// The last two cannot be read, but are opened so that the output can say so.
const ARCHIVE_EXTENSIONS: [&str; 8] = ["zip", "tar", "tgz", "txz", "tbz", "tzst", "7z", "rar"];

pub const NOT_A_LOG: &str = "not named like a log";

pub fn is_skipped_folder(name: &OsStr) -> bool {
    SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped)
}

pub fn is_in_skipped_folder(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.iter().any(is_skipped_folder))
}

/// Whether a file that was found in a folder may be a log, or hold some.
pub fn is_worth_opening(name: &str) -> bool {
    let is_archive = || {
        let stem = rotation_stem(name).to_ascii_lowercase();
        stem.rsplit_once('.').is_some_and(|(_, ending)| ARCHIVE_EXTENSIONS.contains(&ending))
    };
    // macOS keeps a file's attributes under its name with `._` before it.
    !name.starts_with("._") && (is_named_like_a_log(name) || is_archive())
}

/// A path as an archive or another machine wrote it, made fit to put under a path here.
pub fn relative_path(written: &str) -> PathBuf {
    let is_name = |part: &&str| !matches!(part.as_bytes(), b"" | b"." | b".." | [_, b':', ..]);
    written.split(['/', '\\']).filter(is_name).collect()
}

/// A file's name without what compression and rotation add: `a.log-20260601.gz` gives `a.log`.
pub fn rotation_stem(name: &str) -> &str {
    let plain = [".gz", ".zst", ".zstd", ".xz", ".bz2"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name);
    plain.trim_end_matches(|c: char| c.is_ascii_digit() || ".-_".contains(c))
}

pub fn is_named_like_a_log(name: &str) -> bool {
    let stem = rotation_stem(name).to_ascii_lowercase();
    let is_log = |part: &str| {
        part.split(['-', '_', ' ', '~']).next().is_some_and(|word| LOG_EXTENSIONS.contains(&word))
    };
    let is_database =
        stem == "opencode.db" || stem.starts_with("logs_") && stem.ends_with(".sqlite");
    is_database || !stem.contains('.') || stem.split('.').skip(1).any(is_log)
}
