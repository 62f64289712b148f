//! The recorder's files: one a day, shared by every recorder that uses the folder.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    thread::JoinHandle,
};

use chrono::NaiveDate;
use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};

use crate::{
    model::Time,
    output::file::{Access, create_private_folder, write_whole},
};

/// Ages in days.
#[derive(Clone, Copy)]
pub struct Retention {
    pub compress_after: u32,
    pub remove_after: u32,
}

pub struct Journal {
    folder: PathBuf,
    retention: Retention,
    today: Option<NaiveDate>,
    tidying: Option<JoinHandle<()>>,
    has_complained: bool,
}

impl Journal {
    pub fn new(folder: PathBuf, retention: Retention) -> Self {
        Self { folder, retention, today: None, tidying: None, has_complained: false }
    }

    /// Lines that cannot be written are lost, which is said once on standard error.
    pub(super) fn append(&mut self, lines: &[u8], now: Time) {
        let today = now.utc().date_naive();
        if let Err(error) = self.try_append(lines, today)
            && !std::mem::replace(&mut self.has_complained, true)
        {
            writeln!(
                io::stderr(),
                "mcplog: cannot record in {}: {error}. The server goes on.",
                self.folder.display()
            )
            .ok();
        }
        if self.today.replace(today) != Some(today) {
            let (folder, retention) = (self.folder.clone(), self.retention);
            self.tidying = Some(std::thread::spawn(move || drop(tidy(&folder, retention, today))));
        }
    }

    /// The file is opened anew each time, so that it may be moved or removed at will.
    fn try_append(&self, lines: &[u8], today: NaiveDate) -> io::Result<()> {
        create_private_folder(&self.folder)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options
            .read(true)
            .append(true)
            .create(true)
            .open(self.folder.join(format!("mcplog-{today}.jsonl")))?;
        file.lock().ok();
        // A full disk can have left half a line, which must not spoil the next.
        let mut last = [b'\n'];
        file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).ok();
        file.write_all(&[if last == *b"\n" { &b""[..] } else { b"\n" }, lines].concat())
    }

    pub(super) fn finish(self) {
        self.tidying.map(JoinHandle::join);
    }
}

/// The day of a file that a recorder wrote, which its name and its first bytes must both show.
fn day_recorded(path: &Path) -> Option<NaiveDate> {
    let name = path.file_name()?.to_str()?.strip_prefix("mcplog-")?;
    let day = name.strip_suffix(".gz").unwrap_or(name).strip_suffix(".jsonl")?.parse().ok()?;
    let mut file =
        File::open(path).ok().filter(|_| path.symlink_metadata().is_ok_and(|it| it.is_file()))?;
    let mut start = [0; 10];
    if name.ends_with(".gz") {
        MultiGzDecoder::new(file).read_exact(&mut start)
    } else {
        file.read_exact(&mut start)
    }
    .ok()?;
    (&start == b"{\"mcplog\":").then_some(day)
}

fn tidy(folder: &Path, retention: Retention, today: NaiveDate) -> anyhow::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let Some(age) = day_recorded(&path).map(|day| (today - day).num_days()) else { continue };
        let archive = path.with_added_extension("gz");
        if age > retention.remove_after.into() {
            fs::remove_file(&path).ok();
        } else if age > retention.compress_after.into()
            && path.extension().is_some_and(|it| it == "jsonl")
            && !archive.exists()
        {
            // Of several recorders, the one that gets the lock does it.
            let Some(mut file) = File::open(&path).ok().filter(|file| file.try_lock().is_ok())
            else {
                continue;
            };
            write_whole(&archive, Access::Owner, |out| {
                let mut packer = GzEncoder::new(out, Compression::default());
                io::copy(&mut file, &mut packer)?;
                Ok(packer.try_finish()?)
            })?;
            fs::remove_file(&path).ok();
        }
    }
    Ok(())
}
