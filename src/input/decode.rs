//! Opens a file as UTF-8 text, whatever compression and encoding it has.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Found;

/// A line that has not ended by now never will, and its source is given up.
pub(super) const ENDLESS: u64 = 1 << 30;

/// What `xz -9` needs, four times over. A file states how much its decoder is to take.
const XZ_MEMORY_KIB: u32 = 256 << 10;

pub type Stream = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    /// The bytes on disk are the text, so the file can be mapped, followed and read from its end.
    #[default]
    Plain,
    Utf16,
    /// Or inside another file.
    Compressed,
}

impl Encoding {
    /// A decoder's own words, such as "failed to fill whole buffer", do not say what is wrong.
    pub fn explain(self, error: impl std::fmt::Display) -> String {
        match self {
            Self::Compressed => format!("it is cut short or corrupt ({error})"),
            Self::Plain | Self::Utf16 => error.to_string(),
        }
    }
}

/// A source whose first bytes can be looked at before it is read.
pub struct Opened {
    pub encoding: Encoding,
    /// The NUL bytes before the text, which a writer leaves when its log is truncated under it.
    pub padding: u64,
    /// The encoding that it would have on disk, if it is inside another file.
    pub own_encoding: Encoding,
    head: Vec<u8>,
    rest: Stream,
    ended: bool,
    error: Option<io::Error>,
}

impl Opened {
    pub fn new(found: &Found) -> io::Result<Self> {
        let raw: Stream = if found.is_stdin() {
            // With the usual 64 kB, a pipe's writer and its reader spend their time waking each other.
            #[cfg(target_os = "linux")]
            rustix::pipe::fcntl_setpipe_size(io::stdin(), 1 << 20).ok();
            Box::new(io::stdin())
        } else {
            Box::new(BufReader::with_capacity(4 << 10, found.open()?))
        };
        let mut encoding = Encoding::Compressed;
        let (magic, raw) = peek(raw)?;
        let unpacked: Stream = match magic[..] {
            [b'S', b'Q', b'L', b'i'] if found.member.is_some() && is_database(found) => {
                return Err(io::Error::other("a database cannot be read inside an archive"));
            }
            [b'S', b'Q', b'L', b'i'] if found.size.is_some() => {
                super::database::rows_as_lines(found)?
            }
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(raw)),
            // A frame, or the skippable frame that parallel compressors put first.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                Box::new(zstd::Decoder::new(raw)?)
            }
            [0xfd, b'7', b'z', b'X'] => {
                Box::new(lzma_rust2::XzReader::new_mem_limit(raw, true, XZ_MEMORY_KIB))
            }
            [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::read::MultiBzDecoder::new(raw)),
            _ if let Some(name) = unsupported(&magic) => {
                return Err(io::Error::other(format!("it is packed with {name}; unpack it first")));
            }
            _ => {
                encoding = Encoding::Plain;
                raw
            }
        };
        let (mark, unpacked) =
            peek(unpacked).map_err(|error| io::Error::other(encoding.explain(error)))?;
        let mut opened = Self {
            encoding,
            own_encoding: encoding,
            padding: 0,
            head: Vec::new(),
            rest: unpacked,
            ended: false,
            error: None,
        };
        match mark[..] {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                opened.own_encoding = encoding.max(Encoding::Utf16);
                opened.rest =
                    Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(opened.rest));
            }
            [0, ..] => {
                let is_on_disk = found.size.is_some() && found.member.is_none();
                let limit = if is_on_disk { u64::MAX } else { ENDLESS };
                (opened.padding, opened.rest) = skip_padding(opened.rest, limit)?;
            }
            _ => {}
        }
        opened.encoding =
            if found.member.is_some() { Encoding::Compressed } else { opened.own_encoding };
        Ok(opened)
    }

    /// Up to `wanted` bytes from the start, and whether that is all there is.
    pub fn head(&mut self, wanted: usize) -> (&[u8], bool) {
        let missing = wanted.saturating_sub(self.head.len());
        if missing > 0 && !self.ended {
            self.head.reserve(missing);
            let read = (&mut self.rest).take(missing as u64).read_to_end(&mut self.head);
            self.ended = !matches!(read, Ok(count) if count == missing);
            self.error = read.err();
        }
        (&self.head[..wanted.min(self.head.len())], self.ended && self.head.len() <= wanted)
    }

    /// What cut the head short, if anything did.
    pub fn error(&self) -> Option<&io::Error> {
        self.error.as_ref()
    }

    pub fn into_reader(self) -> impl Read + Send {
        Cursor::new(self.head).chain(self.rest)
    }

    pub(super) fn into_parts(self) -> (Vec<u8>, Stream, Option<io::Error>) {
        let rest = if self.ended { Box::new(io::empty()) } else { self.rest };
        (self.head, rest, self.error)
    }
}

fn is_database(found: &Found) -> bool {
    let mut magic = [0; 16];
    found.open().and_then(|mut it| it.read_exact(&mut magic)).is_ok()
        && magic == *b"SQLite format 3\0"
}

fn unsupported(magic: &[u8]) -> Option<&'static str> {
    match magic {
        [b'7', b'z', 0xbc, 0xaf] => Some("7-Zip"),
        b"Rar!" => Some("RAR"),
        [0x04, 0x22, 0x4d, 0x18] => Some("lz4"),
        b"LZIP" => Some("lzip"),
        [0x89, b'L', b'Z', b'O'] => Some("lzop"),
        [0x1f, 0x9d, ..] => Some("compress"),
        _ => None,
    }
}

/// A small text file that a person edits, with or without a byte-order mark.
pub fn read_text(path: &std::path::Path) -> io::Result<String> {
    io::read_to_string(
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(File::open(path)?),
    )
}

/// The first four bytes, and the stream with them put back.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut first = Vec::with_capacity(4);
    (&mut stream).take(4).read_to_end(&mut first)?;
    Ok((first.clone(), Box::new(Cursor::new(first).chain(stream))))
}

fn skip_padding(stream: Stream, limit: u64) -> io::Result<(u64, Stream)> {
    let mut reader = BufReader::with_capacity(1 << 16, stream);
    let mut skipped = 0;
    while skipped < limit {
        let buffer = reader.fill_buf()?;
        let zeros = bstr::ByteSlice::find_not_byteset(buffer, [0]).unwrap_or(buffer.len());
        if zeros == 0 {
            break;
        }
        reader.consume(zeros);
        skipped += zeros as u64;
    }
    Ok((skipped, Box::new(reader)))
}
