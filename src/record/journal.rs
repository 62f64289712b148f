//! The recorder's files: one a day, shared by every recorder that uses the folder.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use chrono::NaiveDate;
use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};

use crate::{model::Time, output::file::create_private_folder};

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

    has_complained: bool,
}

impl Journal {
    pub fn new(folder: PathBuf, retention: Retention) -> Self {
        Self { folder, retention, today: None, has_complained: false }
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
        if self.today.replace(today) != Some(today) && !self.remove_old(today).is_empty() {
            self.start_tidying().ok();
        }
    }

    /// The file is opened anew each time, so that it may be moved or removed at will.
    fn try_append(&self, lines: &[u8], today: NaiveDate) -> io::Result<()> {
        create_private_folder(&self.folder)?;
        let mut file = private()
            .read(true)
            .append(true)
            .open(self.folder.join(format!("mcplog-{today}.jsonl")))?;

        file.lock().ok();
        // A full disk can have left half a line, which must not spoil the next.
        let mut last = [b'\n'];
        file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).ok();
        file.write_all(&[if last == *b"\n" { &b""[..] } else { b"\n" }, lines].concat())
    }

    /// Compressing can take longer than a session lasts, so it gets a process of its own.
    fn start_tidying(&self) -> io::Result<()> {
        let Retention { compress_after, remove_after } = self.retention;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["record", "--tidy", "--dir"]).arg(&self.folder);
        command.args([
            format!("--compress-after={compress_after}"),
            format!("--remove-after={remove_after}"),
        ]);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        std::thread::Builder::new().spawn(move || child.wait()).map(drop)
    }

    /// Removes the days that are old enough for that, and gives those that are to be compressed.
    fn remove_old(&self, today: NaiveDate) -> Vec<PathBuf> {
        let mut to_compress = Vec::new();
        for path in
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
        {
            let Some(age) = day_recorded(&path).map(|day| (today - day).num_days()) else {
                continue;
            };
            if age > self.retention.remove_after.into() {
                fs::remove_file(&path).ok();
                fs::remove_file(draft_of(&path)).ok();
            } else if age > self.retention.compress_after.into()
                && path.extension().is_some_and(|it| it == "jsonl")
                && !path.with_added_extension("gz").exists()
            {
                to_compress.push(path);
            }
        }
        to_compress
    }

    pub fn tidy(&self, now: Time) -> io::Result<()> {
        self.remove_old(now.utc().date_naive()).iter().try_for_each(|path| compress(path))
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

/// Options that create a file which only the user can read.
fn private() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// Always the same name, so that a try that was cut short leaves nothing that the next does not reuse.
fn draft_of(day: &Path) -> PathBuf {
    day.with_file_name(format!(".{}.tmp", day.file_name().unwrap_or_default().display()))
}

fn compress(day: &Path) -> io::Result<()> {
    // Of several recorders, the one that gets the lock does it.
    let Some(mut file) =
        File::open(day).ok().filter(|file| file.try_lock().is_ok() && day.exists())
    else {
        return Ok(());
    };
    let draft = draft_of(day);
    let mut pack = || {
        let mut packer =
            GzEncoder::new(private().write(true).truncate(true).open(&draft)?, Compression::new(2));
        io::copy(&mut file, &mut packer)?;
        packer.finish()?.sync_all()?;
        fs::rename(&draft, day.with_added_extension("gz"))
    };
    pack().inspect_err(|_| drop(fs::remove_file(&draft)))?;
    fs::remove_file(day)
}
