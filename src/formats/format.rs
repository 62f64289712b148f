//! What a format declares about itself. Planning and matching go by this alone.

use std::{path::Path, time::Duration};

use super::{Log, Sample, defined::Defined, log, reader::Reader};
use crate::model::{Name, Needs, slug};

#[derive(Debug)]
pub struct Format {
    pub name: &'static str,
    pub recognises: fn(&Sample) -> bool,
    /// Starts reading one log.
    pub open: fn() -> Box<dyn Log>,
    /// Its records are JSON, and so may have been indented over many lines.
    pub json: bool,
    /// Its lines also turn up inside other logs, so a few of them prove nothing.
    pub embeds: bool,
    pub holds_calls: bool,
    /// A client's log that also has what a server writes to standard error during a call.
    pub holds_stderr: bool,
    /// Whether it can hold any of what a question needs.
    pub is_needed: fn(Needs) -> bool,
    /// The server whose process it describes, in lines with no stamps.
    pub process_of: Option<&'static str>,
    /// What its old files hold cannot change the answer about a later period.
    pub skippable_when_old: bool,
    pub grouping: Grouping,
    pub matching: Matching,
    /// Its lines are a subset of those in a file of this format, which is read instead.
    pub part_of: Option<&'static str>,
    /// The server's name, where the file's path gives it.
    pub server_in_path: fn(&Path) -> Option<Name>,
    /// What a line shares with its copy in another file. `None` if the line has no time of its own,
    /// since an equal line elsewhere then proves nothing.
    pub stamped_text: fn(&[u8]) -> Option<&[u8]>,
    /// The MCP client or proxy that writes it.
    pub client: Option<&'static str>,
    /// Shown when some of its calls have a blind spot: why, and how to see more.
    pub caveat: Option<&'static str>,
    /// Its lines and their fields, if it is described as data.
    pub(super) definition: Option<&'static Defined>,
}

/// Which files make up one log, in which a call can begin in one file and end in the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    EachFile,
    /// A file and those rotated from it.
    Rotations,
    /// All files of the format in one folder.
    Folder,
}

/// How a format's calls relate to those of other logs.
#[derive(Clone, Copy, Debug)]
pub struct Matching {
    /// Formats with the same writer can hold the same calls, and give them comparable clues.
    pub writer: &'static str,
    pub vantage: Vantage,
    /// Among the logs of one writer, the lowest rank knows best.
    pub rank: u8,
    /// How far its time for a call may be from another log's.
    pub clock_slack: Duration,
    /// A new file can repeat the calls of an old one, as when a session is forked.
    pub repeats_calls: bool,
    pub servers: Spelling,
    pub tools: Spelling,
}

/// Where a log's writer stands. Those that know a call best come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Vantage {
    /// Between a client and a server.
    Proxy,
    Server,
    Client,
    /// Its records were matched before they were stored.
    Excerpt,
}

/// What a log does to names, from the least harm to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spelling {
    Real,
    /// Every sign but `-` becomes `_`.
    KeepsDashes,
    Underscores,
    Dashes,
}

impl Spelling {
    pub fn apply(self, name: &str) -> Name {
        let underscore = |kept: fn(char) -> bool| {
            let respell = |c: char| if c.is_ascii_alphanumeric() || kept(c) { c } else { '_' };
            name.chars().map(respell).collect()
        };
        match self {
            Self::Real => name.into(),
            Self::KeepsDashes => underscore(|c| c == '-'),
            Self::Underscores => underscore(|_| false),
            Self::Dashes => slug(name),
        }
    }
}

impl Matching {
    pub const fn new(writer: &'static str, vantage: Vantage) -> Self {
        Self {
            writer,
            vantage,
            rank: 0,
            clock_slack: Duration::from_secs(1),
            repeats_calls: false,
            servers: Spelling::Real,
            tools: Spelling::Real,
        }
    }
}

impl Format {
    /// A server's own log of JSON lines, which is the commonest sort.
    pub(super) const fn new<R: Reader>(
        name: &'static str,
        recognises: fn(&Sample) -> bool,
    ) -> Self {
        Self {
            name,
            recognises,
            open: log::open::<R>,
            json: true,
            embeds: false,
            holds_calls: true,
            holds_stderr: false,
            is_needed: |_| true,
            process_of: None,
            skippable_when_old: true,
            grouping: Grouping::EachFile,
            matching: Matching::new(name, Vantage::Server),
            part_of: None,
            server_in_path: |_| None,
            stamped_text,
            client: None,
            caveat: None,
            definition: None,
        }
    }

    /// Whether it is a client's log that cannot show what a server wrote during a call.
    pub fn hides_stderr(&self) -> bool {
        self.matching.vantage == Vantage::Client && self.client.is_some() && !self.holds_stderr
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// A line with a time of day near its start, or a JSON record with one or a count since 1970 anywhere.
pub(super) fn stamped_text(line: &[u8]) -> Option<&[u8]> {
    let is_time = |text: &[u8]| match text {
        [b'0'..=b'9', b':', _, b'0'..=b'9', b':', _, b'0'..=b'9', ..] => true,
        [b'1', digits @ ..] => line.starts_with(b"{") && digits.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    let searched = if line.starts_with(b"{") { line.len() } else { 48 };
    // From both ends, since a long payload lies between them.
    let windows = || line.windows(10).take(searched);
    windows().take(128).chain(windows().rev()).any(is_time).then_some(line)
}
