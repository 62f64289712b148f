//! Cuts a source into chunks of whole records, which threads can then read independently.

use std::{
    fs::File,
    io::{self, Read},
    ops::Deref,
};

use super::{
    Encoding, Layout, Opened,
    decode::{ENDLESS, Stream},
    mapped::Mapped,
};

/// A longer line is counted as damaged and never held in memory.
pub const LINE_LIMIT: usize = 64 << 20;

/// Decoded text is cut smaller than mapped text, so that it is still in cache when it is parsed.
const STREAMED_CHUNK: usize = 1 << 19;
pub const SHRANK: &str = "it was truncated while being read";

enum Bytes {
    Mapped(Mapped),
    Owned(Vec<u8>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Owned(bytes) => bytes,
        }
    }
}

pub struct Chunk {
    bytes: Bytes,
    length: usize,
    /// It stands for one line that was over the limit, and holds no text.
    pub overlong: bool,
    /// Nothing of this source follows.
    pub last: bool,
    problem: Option<String>,
}

impl Chunk {
    pub fn owned(bytes: Vec<u8>, last: bool) -> Self {
        Self {
            length: bytes.len(),
            bytes: Bytes::Owned(bytes),
            overlong: false,
            last,
            problem: None,
        }
    }

    /// Stands for a source that could not be opened.
    pub fn unreadable(error: &io::Error) -> Self {
        Self { problem: Some(error.to_string()), ..Self::owned(Vec::new(), true) }
    }

    pub(super) fn overlong(last: bool) -> Self {
        Self {
            overlong: true,
            problem: Some(Self::overlong_problem()),
            ..Self::owned(Vec::new(), last)
        }
    }

    pub fn overlong_problem() -> String {
        format!("a line is longer than the limit of {} MiB", LINE_LIMIT >> 20)
    }

    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// What was lost here. Ask after reading the text: a truncation shows only when it is touched.
    pub fn problem(&self) -> Option<String> {
        let shrank = matches!(&self.bytes, Bytes::Mapped(map) if map.was_truncated());
        self.problem.clone().or_else(|| shrank.then(|| SHRANK.into()))
    }
}

enum Supply {
    Mapped { file: File, position: u64, end: u64 },
    Streamed { buffer: Vec<u8>, stream: Stream },
}

pub struct Chunks {
    supply: Supply,
    layout: Layout,
    size: usize,
    /// What ended the supply early; it is reported with the last chunk.
    problem: Option<String>,
}

impl Chunks {
    pub fn mapped(file: File, range: std::ops::Range<u64>, layout: Layout, size: usize) -> Self {
        Self {
            supply: Supply::Mapped { file, position: range.start, end: range.end },
            layout,
            size,
            problem: None,
        }
    }

    pub fn streamed(opened: Opened, layout: Layout, size: usize) -> Self {
        let (buffer, stream, error) = opened.into_parts();
        let problem = error.map(|error| cut_short(&error));
        Self {
            supply: Supply::Streamed { buffer, stream },
            layout,
            size: size.min(STREAMED_CHUNK),
            problem,
        }
    }

    /// Reports this with the last chunk.
    pub fn with_problem(self, problem: Option<&str>) -> Self {
        Self { problem: self.problem.or(problem.map(String::from)), ..self }
    }

    /// The next chunk. None may be asked for after the one marked `last`.
    pub fn cut(&mut self) -> Chunk {
        let mut wanted = self.size;
        loop {
            let mut bytes = self.peek(wanted);
            let last = bytes.len() < wanted;
            let at_limit = wanted > LINE_LIMIT;
            let end = if last { Some(bytes.len()) } else { self.layout.whole_records(&bytes) };
            let end = end
                .or_else(|| memchr::memrchr(b'\n', &bytes).filter(|_| at_limit).map(|at| at + 1));
            match end {
                Some(length) => {
                    self.consume(&mut bytes, length);
                    let problem = self.problem.take_if(|_| last);
                    return Chunk { bytes, length, overlong: false, last, problem };
                }
                None if at_limit => {
                    self.consume(&mut bytes, wanted);
                    drop(bytes);
                    return self.skip_line();
                }
                None => self.consume(&mut bytes, 0),
            }
            wanted = (wanted * 2).min(LINE_LIMIT + 1);
        }
    }

    fn skip_line(&mut self) -> Chunk {
        let mut skipped = LINE_LIMIT as u64;
        while skipped < ENDLESS {
            let mut bytes = self.peek(STREAMED_CHUNK);
            let end = memchr::memchr(b'\n', &bytes).map(|at| at + 1);
            let length = end.unwrap_or(bytes.len());
            self.consume(&mut bytes, length);
            if end.is_some() || length == 0 {
                return Chunk::overlong(false);
            }
            skipped += length as u64;
        }
        let problem =
            format!("a line has not ended after {} GiB, so the rest was not read", ENDLESS >> 30);
        Chunk { problem: Some(problem), ..Chunk::overlong(true) }
    }

    /// At least `wanted` bytes, or all that is left.
    fn peek(&mut self, wanted: usize) -> Bytes {
        match &mut self.supply {
            Supply::Mapped { file, position, end } => {
                if let Some(size) =
                    file.metadata().ok().map(|now| now.len()).filter(|size| size < end)
                {
                    (*end, self.problem) = (size, Some(SHRANK.into()));
                }
                let length = end.saturating_sub(*position).min(wanted as u64) as usize;
                Mapped::new(file, *position, length).map(Bytes::Mapped).unwrap_or_else(|error| {
                    self.problem = Some(error.to_string());
                    Bytes::Owned(Vec::new())
                })
            }
            Supply::Streamed { buffer, stream } => {
                let missing = wanted.saturating_sub(buffer.len());
                buffer.reserve_exact(missing);
                if let Err(error) = stream.take(missing as u64).read_to_end(buffer) {
                    (*stream, self.problem) = (Box::new(io::empty()), Some(cut_short(&error)));
                }
                Bytes::Owned(std::mem::take(buffer))
            }
        }
    }

    /// Keeps what follows the first `length` of `bytes` for the next chunk.
    fn consume(&mut self, bytes: &mut Bytes, length: usize) {
        match (&mut self.supply, bytes) {
            (Supply::Mapped { position, .. }, _) => *position += length as u64,
            (Supply::Streamed { buffer, .. }, Bytes::Owned(bytes)) if length == 0 => {
                *buffer = std::mem::take(bytes)
            }
            (Supply::Streamed { buffer, .. }, bytes) => *buffer = bytes[length..].to_vec(),
        }
    }
}

pub(super) fn cut_short(error: &io::Error) -> String {
    Encoding::Compressed.explain(error) + "; what came before was read"
}
