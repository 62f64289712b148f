//! Turns the paths that the user named into a list of files.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::{
    Member, Opened, Unpacker,
    decode::Stream,
    is_archive,
    names::{NOT_A_LOG, is_skipped_folder, is_worth_opening},
};
use crate::model::{Map, Time};

#[derive(Clone, Debug, Default)]
pub struct Found {
    pub path: PathBuf,
    /// The path as output shows it.
    pub label: String,
    /// The user named it, rather than a folder above it.
    pub named: bool,
    /// Its size, if it is a regular file and so can be read more than once.
    pub size: Option<u64>,
    pub modified: Option<Time>,
    /// The same for every path that leads to this file, and kept through a rename on Unix.
    pub identity: Option<Identity>,
    pub passed_over: Option<String>,
    pub error: Option<String>,
    /// Its content, if it lies inside another file.
    pub member: Option<Member>,
}

#[cfg(unix)]
pub type Identity = (u64, u64);
#[cfg(not(unix))]
pub type Identity = PathBuf;

#[cfg(unix)]
fn identity(_: &Path, metadata: &fs::Metadata) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path, _: &fs::Metadata) -> Option<Identity> {
    path.canonicalize().ok()
}

#[cfg(unix)]
fn inner_identity(outer: &Found, path: &Path) -> Identity {
    // No device has this number.
    (u64::MAX, crate::model::fingerprint((outer.identity, path)))
}

#[cfg(not(unix))]
fn inner_identity(outer: &Found, path: &Path) -> Identity {
    outer.identity.as_ref().unwrap_or(&outer.path).join(path)
}

impl Found {
    pub fn is_stdin(&self) -> bool {
        self.named && self.member.is_none() && self.path == Path::new("-")
    }

    pub fn file_name(&self) -> std::borrow::Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    /// For a log in a paste, the number that each of its lines has in the file of its label.
    pub fn line_numbers(&self) -> Option<&Arc<[u32]>> {
        self.member.as_ref()?.line_numbers.as_ref()
    }

    /// Its bytes, whether they are on disk or inside another file.
    pub fn open(&self) -> io::Result<Stream> {
        match &self.member {
            Some(member) => member.open(),
            None => Ok(Box::new(self.open_file()?)),
        }
    }

    /// Opens this very file, even if it has been rotated to another name since it was listed.
    pub fn open_file(&self) -> io::Result<fs::File> {
        let is_it = |path: &Path, metadata: io::Result<fs::Metadata>| {
            metadata.is_ok_and(|metadata| {
                self.size.is_none() || identity(path, &metadata) == self.identity
            })
        };
        let error = match fs::File::open(&self.path) {
            Ok(file) if is_it(&self.path, file.metadata()) => return Ok(file),
            Ok(_) => io::Error::other("it was replaced while the logs were being read"),
            Err(error) if error.kind() == io::ErrorKind::NotFound => error,
            Err(error) => return Err(error),
        };
        let folder = self.path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let mut siblings = fs::read_dir(folder)?.flatten();
        fs::File::open(
            siblings.find(|entry| is_it(&entry.path(), entry.metadata())).ok_or(error)?.path(),
        )
    }

    /// The file at `path` inside this one, as yet without content.
    pub(super) fn inner(&self, path: &Path) -> Self {
        Self {
            path: self.path.join(path),
            label: Path::new(&self.label).join(path).display().to_string(),
            size: Some(0),
            modified: self.modified.filter(|_| self.size.is_some()),
            identity: Some(inner_identity(self, path)),
            ..Self::default()
        }
    }

    pub(super) fn holding(self, member: Member) -> Self {
        Self { size: Some(member.size), member: Some(member), ..self }
    }

    fn new(path: PathBuf, named: bool, metadata: io::Result<fs::Metadata>) -> Self {
        let mut found = Self { label: label(&path, false), path, named, ..Self::default() };
        match metadata {
            _ if found.is_stdin() => {}
            Ok(metadata) => {
                found.size = metadata.is_file().then_some(metadata.len());
                found.modified = metadata.modified().ok().map(Time::from);
                found.identity = identity(&found.path, &metadata);
                if !named && (found.size.is_none() || !is_worth_opening(&found.file_name())) {
                    found.passed_over = Some(NOT_A_LOG.into());
                }
            }
            Err(error) => found.error = Some(error.to_string()),
        }
        found
    }
}

/// Lists every file at or under `paths`, in a fixed order. With `confined`, links inside folders
/// are not followed and labels hold no part of the path above the one that was named.
pub fn find(paths: &[PathBuf], confined: bool) -> Vec<Found> {
    let mut files: Vec<Found> = Vec::new();
    for root in paths {
        let before = files.len();
        match fs::metadata(root) {
            Ok(metadata) if metadata.is_dir() && root != Path::new("-") => {
                walk(root, confined, &mut files)
            }
            Err(_) if let Some(members) = in_archive(root) => files.extend(members),
            metadata => files.push(Found::new(root.clone(), true, metadata)),
        }
        if confined && let Some(above) = root.parent() {
            for file in &mut files[before..] {
                file.label =
                    file.path.strip_prefix(above).unwrap_or(&file.path).display().to_string();
            }
        }
    }
    let mut first_seen = Map::default();
    for file in files.iter_mut().filter(|file| file.passed_over.is_none() && file.error.is_none()) {
        if file.identity.is_some() || file.is_stdin() {
            if let Some(first) = first_seen.get(&file.identity) {
                file.passed_over = Some(format!("the same file as {first}"));
            } else {
                first_seen.insert(file.identity.to_owned(), file.label.clone());
            }
        }
    }
    files
}

/// The files at or under a path that leads into an archive, as their labels do.
fn in_archive(path: &Path) -> Option<Vec<Found>> {
    let outer = path.ancestors().find(|above| above.is_file())?;
    let archive = Found::new(outer.into(), true, fs::metadata(outer));
    is_archive(&mut Opened::new(&archive).ok()?).then_some(())?;
    let mut files = Unpacker::default().unpack(&archive, None);
    // An archive on the way is listed only if it has an error.
    files.retain(|file| file.path.starts_with(path) || path.starts_with(&file.path));
    files.iter_mut().for_each(|file| file.named |= file.path == path);
    (!files.is_empty()).then_some(files)
}

/// How output shows a path that the user named.
pub fn label(path: &Path, confined: bool) -> String {
    match path.file_name() {
        _ if path == Path::new("-") => "(standard input)".into(),
        Some(name) if confined => name.to_string_lossy().into(),
        _ => path.display().to_string(),
    }
}

fn walk(root: &Path, confined: bool, files: &mut Vec<Found>) {
    let walk = WalkDir::new(root)
        .follow_links(!confined)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    let wanted =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_skipped_folder(entry.file_name());
    let entries: Vec<_> = walk.into_iter().filter_entry(wanted).collect();
    let found = map_all(entries, |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() || entry.depth() == 0 => None,
        Ok(entry) => {
            let metadata = if confined {
                fs::symlink_metadata(entry.path())
            } else {
                fs::metadata(entry.path())
            };
            Some(Found::new(entry.into_path(), false, metadata))
        }
        Err(error) => {
            let (path, named) = (error.path().unwrap_or(root).to_owned(), error.depth() == 0);
            // A loop or a dangling link hides nothing.
            let error =
                error.into_io_error().filter(|error| error.kind() != io::ErrorKind::NotFound)?;
            Some(Found::new(path, named, Err(error)))
        }
    });
    files.extend(found.into_iter().flatten());
}

/// Maps in parallel only when that is worth starting threads for.
pub fn map_all<T: Send, U: Send>(items: Vec<T>, map: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if items.len() > 16 {
        items.into_par_iter().map(map).collect()
    } else {
        items.into_iter().map(map).collect()
    }
}
