//! One record of a log, and the cleaning that every line gets.

use bstr::ByteSlice;
use bumpalo::Bump;

use crate::model::Stamp;

pub(super) const ESCAPE: u8 = 0x1b;
pub(super) const NO_BREAK_SPACE: &str = "\u{a0}";

/// One record. It may have been put together from several lines of the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line<'a> {
    pub text: &'a [u8],
    /// Its first line, counted from 0 within the chunk.
    pub index: u32,
    /// How many lines of the file it accounts for.
    pub span: u32,
    pub label: Option<&'a Label<'a>>,
}

/// What a wrapper such as Docker said of a line.
#[derive(Debug, Default)]
pub struct Label<'a> {
    pub stamp: Option<Stamp>,
    /// The container or unit that wrote it, if it names one.
    pub stream: &'a [u8],
}

impl<'a> Line<'a> {
    #[inline]
    pub fn stream(&self) -> &'a [u8] {
        self.label.map_or(b"", |label| label.stream)
    }
}

/// Drops carriage returns and a byte-order mark, which `cat` also leaves in the middle of a file.
#[inline]
pub(super) fn trim(mut line: &[u8]) -> &[u8] {
    while let [start @ .., b'\r'] = line {
        line = start;
    }
    line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line)
}

/// Drops NUL padding, with whatever half line a crash left before it, and colour codes.
pub(super) fn clean<'a>(line: &'a [u8], arena: &'a Bump) -> &'a [u8] {
    let padded = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |at| at + 1)];
    let line = trim(&padded[memchr::memrchr(0, padded).map_or(0, |at| at + 1)..]);
    match memchr::memchr(ESCAPE, line) {
        Some(_) => arena.alloc_slice_copy(&anstream::adapter::strip_bytes(line).into_vec()),
        None => line,
    }
}

/// The line with spaces for its no-break spaces, if it has any. Browsers put those in copied text.
#[cold]
pub(super) fn with_plain_spaces<'a>(line: &[u8], arena: &'a Bump) -> Option<&'a [u8]> {
    line.contains_str(NO_BREAK_SPACE)
        .then(|| &*arena.alloc_slice_copy(&line.replace(NO_BREAK_SPACE, " ")))
}

/// Whether `$text` holds a fixed string, with the searcher built only once.
macro_rules! holds {
    ($text:expr, $needle:literal) => {{
        static FINDER: std::sync::LazyLock<memchr::memmem::Finder> =
            std::sync::LazyLock::new(|| memchr::memmem::Finder::new($needle));
        FINDER.find($text).is_some()
    }};
}
pub(crate) use holds;
