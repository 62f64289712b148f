//! Lines whose text cannot be had, and why.

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    JournalLong,
    JournalBlob,
    Utf16,
    Utf8,
}

/// Lines of a chunk that count as damaged.
#[derive(Clone, Copy, Debug)]
pub struct Lost {
    /// The first, counted from 0 within the chunk.
    pub index: u32,
    pub span: u32,
    pub cause: Loss,
}

impl Loss {
    pub fn message(self) -> &'static str {
        match self {
            Self::JournalLong => {
                "journalctl left out the messages of over 4096 bytes; run it again with --all"
            }
            Self::JournalBlob => {
                "journalctl left out messages as 'blob data'; run it again with --all"
            }
            Self::Utf16 => {
                "lines in UTF-16 with no byte-order mark at the start of the file were not read. \
                 Windows PowerShell's >> writes those; use Add-Content -Encoding utf8"
            }
            Self::Utf8 => "lines in UTF-8 were added to a file in UTF-16, and were not read",
        }
    }

    /// Whether a line is in another encoding than the start of its file.
    pub(super) fn of_encoding(line: &[u8]) -> Option<Self> {
        /// Chance does not give so many fitting characters in a row.
        const RUN: usize = 12;
        let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        if line.contains(&0) {
            let is_wide =
                |bytes: &[u8]| bytes.chunks(2).all(|pair| pair[1] == 0 && is_text(&pair[0]));
            return line.windows(2 * RUN).take(256).any(is_wide).then_some(Self::Utf16);
        }
        // Two ASCII bytes read as one UTF-16 unit give a Chinese character or a symbol.
        let is_pair = |c: &char| {
            u16::try_from(u32::from(*c)).is_ok_and(|it| it.to_le_bytes().iter().all(is_text))
        };
        let start: Vec<_> = line.chars().take(2 * RUN).take_while(is_pair).collect();
        // A ruled line is one symbol many times over.
        let is_varied = || start.iter().collect::<std::collections::BTreeSet<_>>().len() >= RUN;
        (start.len() == 2 * RUN && is_varied()).then_some(Self::Utf8)
    }
}
