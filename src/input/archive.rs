//! Lists the files in a zip or tar archive as if it were a folder. Nothing is written to disk.

use std::{
    cell::Cell,
    collections::BTreeMap,
    io::{self, Cursor, Read, Seek},
    path::PathBuf,
};

use chrono::NaiveDate;

use super::{
    Encoding, Found, Member, Opened,
    chunks::cut_short,
    names::{NOT_A_LOG, is_in_skipped_folder, is_worth_opening, relative_path},
};
use crate::model::Time;

const MOST_NESTED: usize = 3;
const MOST_ENTRIES: usize = 100_000;
/// For the members of all archives in one scan.
const MOST_MEMORY: usize = 512 << 20;
/// Logs shrink 10 to 50 times. An archive may unpack to this many times its size, or to the floor.
const MOST_EXPANSION: u64 = 200;
const EXPANSION_FLOOR: u64 = 1 << 30;
/// tar's reader holds the long names and extended headers of an entry in memory.
const LONGEST_TAR_HEADER: u64 = 1 << 20;
const TAR_BLOCK: usize = 512;

fn is_zip(head: &[u8]) -> bool {
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..])
}

/// Old tars have no magic number, but every tar has a checksum.
fn is_tar(head: &[u8]) -> bool {
    head.get(..TAR_BLOCK).map(tar::Header::from_byte_slice).is_some_and(|header| {
        header.cksum().is_ok_and(|stated| {
            let mut summed = header.clone();
            summed.set_cksum();
            summed.cksum().is_ok_and(|sum| sum == stated)
        })
    })
}

pub fn is_archive(opened: &mut Opened) -> bool {
    let head = opened.head(TAR_BLOCK).0;
    is_zip(head) || is_tar(head)
}

/// Fails with `FileTooLarge` once more has been read than was left.
struct Limited<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        spend(self.1, count as u64).map(|()| count)
    }
}

fn spend(left: &Cell<u64>, count: u64) -> io::Result<()> {
    let rest = left.get().checked_sub(count);
    left.set(rest.unwrap_or(0));
    rest.map(drop).ok_or(io::ErrorKind::FileTooLarge.into())
}

fn is_over_limit(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::FileTooLarge
}

/// By their paths inside. A later entry replaces an earlier one, as it would on disk.
type Listing = BTreeMap<PathBuf, Found>;

/// Unpacks the archives of one scan, within the limits.
#[derive(Default)]
pub struct Unpacker {
    memory: Cell<usize>,
    /// These two are for one archive together with those inside it.
    bytes_left: Cell<u64>,
    entries_left: Cell<u64>,
}

impl Unpacker {
    /// The files in `archive`, and then the archive itself with an error if it was not read whole.
    /// `opened` is needed only for a pipe.
    pub fn unpack(&self, archive: &Found, opened: Option<Opened>) -> Vec<Found> {
        let allowed = archive.size.unwrap_or(0).saturating_mul(MOST_EXPANSION);
        self.bytes_left.set(allowed.max(EXPANSION_FLOOR));
        self.entries_left.set(MOST_ENTRIES as u64);
        self.files(archive, opened, 1)
    }

    fn files(&self, archive: &Found, opened: Option<Opened>, depth: usize) -> Vec<Found> {
        let mut listing = Listing::new();
        let outcome = opened
            .map_or_else(|| Opened::new(archive), Ok)
            .and_then(|opened| self.list(archive, opened, &mut listing));
        let error = outcome.err().map(|error| match error {
            _ if is_over_limit(&error) => self.limit_reached(),
            _ if listing.is_empty() => format!("the archive is cut short or corrupt ({error})"),
            _ => cut_short(&error),
        });
        let named = archive.named && listing.is_empty();
        let files = listing.into_values().flat_map(|file| self.with_nested(file, depth));
        files.chain(error.map(|it| Found { error: Some(it), named, ..archive.clone() })).collect()
    }

    fn limit_reached(&self) -> String {
        let limit = if self.bytes_left.get() == 0 {
            format!(
                "it unpacks to over {} GiB and {MOST_EXPANSION} times its size",
                EXPANSION_FLOOR >> 30
            )
        } else if self.entries_left.get() == 0 {
            format!("it has over {MOST_ENTRIES} entries")
        } else {
            format!("archives may take only {} MiB of memory", MOST_MEMORY >> 20)
        };
        format!("{limit}, so it was not read whole; unpack it and name the folder")
    }

    /// The file itself, or the files in it if it is an archive too.
    fn with_nested(&self, file: Found, depth: usize) -> Vec<Found> {
        let is_held = file.member.is_some() && file.error.is_none();
        let Some(mut opened) = is_held.then(|| Opened::new(&file).ok()).flatten() else {
            return vec![file];
        };
        let error = if !is_archive(&mut opened) {
            // A compressed log counts at its full size. Damage in it is reported when it is read.
            let is_compressed = opened.own_encoding == Encoding::Compressed;
            let mut text = Limited(opened.into_reader(), &self.bytes_left);
            let is_too_large = is_compressed
                && io::copy(&mut text, &mut io::sink()).is_err_and(|error| is_over_limit(&error));
            is_too_large.then(|| self.limit_reached())
        } else if depth < MOST_NESTED {
            return self.files(&file, Some(opened), depth + 1);
        } else {
            Some(format!("archives are read only {MOST_NESTED} deep; unpack the outer ones"))
        };
        vec![Found { error, ..file }]
    }

    fn list(&self, archive: &Found, mut opened: Opened, listing: &mut Listing) -> io::Result<()> {
        if !is_zip(opened.head(TAR_BLOCK).0) {
            self.list_tar(archive, opened.into_reader(), listing)
        } else if opened.encoding == Encoding::Plain && archive.size.is_some() {
            self.list_zip(archive, io::BufReader::new(archive.open_file()?), listing)
        } else {
            // A zip's directory is at its end.
            let (mut bytes, room) = (Vec::new(), Cell::new(self.room() as u64));
            Limited(Limited(opened.into_reader(), &self.bytes_left), &room)
                .read_to_end(&mut bytes)?;
            self.list_zip(archive, Cursor::new(bytes), listing)
        }
    }

    fn room(&self) -> usize {
        MOST_MEMORY.saturating_sub(self.memory.get())
    }

    fn list_tar(&self, archive: &Found, bytes: impl Read, listing: &mut Listing) -> io::Result<()> {
        let header_left = Cell::new(LONGEST_TAR_HEADER);
        let mut tar = tar::Archive::new(Limited(bytes, &header_left));
        for entry in tar.entries()? {
            let mut entry = entry.map_err(|error| match error {
                _ if is_over_limit(&error) => io::Error::other("a header is too long"),
                _ => io::Error::other(error),
            })?;
            spend(&self.bytes_left, LONGEST_TAR_HEADER - header_left.replace(u64::MAX))?;
            spend(&self.entries_left, 1)?;
            let kind = entry.header().entry_type();
            if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let seconds = entry.header().mtime().ok().and_then(|it| it.try_into().ok());
                let path = relative_path(&String::from_utf8_lossy(&entry.path_bytes()));
                let modified = seconds.and_then(Time::from_seconds);
                self.add(archive, path, modified, Ok(&mut entry), listing)?;
            }
            io::copy(&mut Limited(entry, &self.bytes_left), &mut io::sink())?;
            header_left.set(LONGEST_TAR_HEADER);
        }
        Ok(())
    }

    fn list_zip(
        &self,
        archive: &Found,
        bytes: impl Read + Seek,
        listing: &mut Listing,
    ) -> io::Result<()> {
        let mut zip = zip::ZipArchive::new(bytes)?;
        for index in 0..zip.len() {
            spend(&self.entries_left, 1)?;
            let entry = zip.by_index_data(index)?;
            if !entry.is_file() {
                continue;
            }
            let path = relative_path(&entry.name()?);
            let (modified, is_locked) =
                (entry.last_modified().and_then(zip_time), entry.encrypted());
            let mut content = zip.by_index(index);
            let content = match &mut content {
                Ok(content) => Ok(content as &mut dyn Read),
                Err(_) if is_locked => Err("it needs a password; unpack the archive".into()),
                Err(error) => Err(format!("{error}; unpack the archive")),
            };
            // Unlike in a tar, damage to one file does not hide those after it.
            match self.add(archive, path.clone(), modified, content, listing) {
                Err(error) if is_over_limit(&error) => return Err(error),
                Err(error) => listing.entry(path).and_modify(|file| {
                    file.error = Some(format!("it could not be unpacked ({error})"));
                }),
                Ok(()) => continue,
            };
        }
        Ok(())
    }

    /// Lists one file, and keeps its content if it may be a log. What came before an error is kept.
    fn add(
        &self,
        archive: &Found,
        path: PathBuf,
        modified: Option<Time>,
        content: Result<&mut dyn Read, String>,
        listing: &mut Listing,
    ) -> io::Result<()> {
        if is_in_skipped_folder(&path) || path.as_os_str().is_empty() {
            return Ok(());
        }
        let mut file = Found { modified: modified.or(archive.modified), ..archive.inner(&path) };
        let mut outcome = Ok(());
        match content {
            _ if !is_worth_opening(&file.file_name()) => file.passed_over = Some(NOT_A_LOG.into()),
            Err(error) => file.error = Some(error),
            Ok(content) => {
                let (member, read) =
                    Member::read(&mut Limited(content, &self.bytes_left), self.room())?;
                self.memory.set(self.memory.get() + member.memory());
                (file, outcome) = (file.holding(member), read);
            }
        }
        listing.insert(path, file);
        outcome
    }
}

/// A zip's times name no zone. They serve only to order files, and to give a journal its year.
fn zip_time(time: zip::DateTime) -> Option<Time> {
    let date = NaiveDate::from_ymd_opt(time.year().into(), time.month().into(), time.day().into())?;
    let wall = date.and_hms_opt(time.hour().into(), time.minute().into(), time.second().into())?;
    Time::from_seconds(wall.and_utc().timestamp())
}
