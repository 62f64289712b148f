//! Files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{BufWriter, Read, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, Result};
use bstr::ByteSlice;

/// Who may read a new file.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owner,
    /// Whoever the umask allows.
    Usual,
    /// Other accounts too, such as a metrics collector's.
    Everyone,
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a file is empty, or is a page or an export that some release of mcplog wrote.
pub fn is_own_output(path: &Path) -> bool {
    const ENOUGH: u64 = 4096;
    let ends = || {
        let (mut file, mut head, mut tail) = (File::open(path)?, Vec::new(), Vec::new());
        (&file).take(ENOUGH).read_to_end(&mut head)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(ENOUGH)))?;
        file.read_to_end(&mut tail).map(|_| (head, tail))
    };
    ends().is_ok_and(|(head, tail)| {
        head.is_empty()
            || head.starts_with(b"# HELP mcplog_")
            || head.to_ascii_lowercase().starts_with(b"<!doctype html>")
                && head.contains_str("<title>mcplog")
            || head.starts_with(br#"{"resourceSpans":"#)
                && head.contains_str(r#""scope":{"name":"mcplog""#)
            || head.starts_with(b"PAR1")
                && ["duration_ms", "attempts", "rated"]
                    .iter()
                    .all(|column| tail.contains_str(column))
    })
}

/// Writes beside `path` and renames. A link is written through, and an old file's permissions stay.
pub fn write_whole<T>(
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let failed = || format!("cannot write {}", path.display());
    let write_to = |file: &File| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        let result = write(&mut buffered)?;
        buffered.flush().with_context(failed)?;
        Ok(result)
    };
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe cannot be replaced, and must not be.
        return write_to(&File::options().write(true).open(path).with_context(failed)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    let mode = <fs::Permissions as std::os::unix::fs::PermissionsExt>::from_mode;
    #[cfg(unix)]
    builder.permissions(mode(if access == Access::Owner { 0o600 } else { 0o666 }));
    let draft = builder
        .prefix(".mcplog-")
        .suffix(".tmp")
        .tempfile_in(folder_of(&target))
        .map_err(|error| std::io::Error::from(error.kind()))
        .with_context(failed)?;
    let permissions = old.map(|old| old.permissions());
    #[cfg(unix)]
    let permissions = permissions.or((access == Access::Everyone).then(|| mode(0o644)));
    #[cfg(not(unix))]
    let _ = access;
    permissions
        .into_iter()
        .try_for_each(|permissions| draft.as_file().set_permissions(permissions))
        .with_context(failed)?;
    let result = write_to(draft.as_file())?;
    draft.as_file().sync_all().with_context(failed)?;
    draft.persist(target).map_err(|error| error.error).with_context(failed)?;
    Ok(result)
}

/// Creates a folder, and any above it, that only the user can enter.
pub fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
