//! What Markdown, `grep` and `cat -n` put before each line of a log, and how a log's own lines start.

use bstr::ByteSlice;

use super::{layout::indent, names::is_named_like_a_log};
use crate::model::{Set, Stamp};

/// Deeper indentation is the log's own, as under Rich's column of times.
const DEEPEST_INDENT: usize = 10;
const LONGEST_PATH: usize = 400;

/// How the first line of a record starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Start {
    Time,
    Object,
    /// A level, a container's name or a field of a server-sent event.
    Word,
    /// A bracket alone, as indented JSON has. So has a configuration file.
    Bracket,
}

impl Start {
    pub fn of(line: &[u8]) -> Option<Self> {
        const WORDS: [&str; 9] =
            ["DEBUG", "INFO", "WARN", "ERROR", "CRITICAL", "SEVERE", "data:", "event:", "pod/"];
        let bare = line.strip_prefix(b"[").unwrap_or(line);
        let after_word =
            || Some(line[line.find_byte(b' ').filter(|&at| at > 0)?..].trim_ascii_start());
        match line.trim_ascii_end() {
            b"{" | b"[" => Some(Self::Bracket),
            [b'{', b'"', ..] | [b'[', b'{', ..] => Some(Self::Object),
            _ if starts_with_time(bare) => Some(Self::Time),
            _ if WORDS.iter().any(|word| bare.starts_with(word.as_bytes())) => Some(Self::Word),
            [b'a'..=b'z', ..] if after_word()?.starts_with(b"| ") => Some(Self::Word),
            _ => None,
        }
    }
}

fn starts_with_time(text: &[u8]) -> bool {
    // `9` stands for any digit, and `a` for any letter.
    const SHAPES: [&str; 9] = [
        "99:99:99 ",
        "99:99:99.",
        "99/99/99",
        "9999/99/99",
        "9999999999.999",
        "aaa 99 99:99",
        "aaa 99, 9999",
        "aaa 9999-99-99",
        "time=",
    ];
    let fits = |(byte, shape): (&u8, u8)| match shape {
        b'9' => byte.is_ascii_digit(),
        b'a' => byte.is_ascii_alphabetic(),
        _ => *byte == shape,
    };
    Stamp::split(text).is_some()
        || SHAPES
            .iter()
            .any(|shape| text.len() >= shape.len() && text.iter().zip(shape.bytes()).all(fits))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Margin<'a> {
    Quote,
    /// `grep -n` and `cat -n`.
    Number,
    /// `grep -H`, perhaps with `-n`.
    File(&'a [u8]),
    Indent,
}

impl<'a> Margin<'a> {
    /// `files` are those that [`grep_file`] found in any line. Lines of context have a `-` after the
    /// name, so they do not show by themselves where it ends.
    pub fn of(line: &'a [u8], files: &Set<&[u8]>) -> Option<Self> {
        let ends = memchr::memchr2_iter(b':', b'-', &line[..line.len().min(LONGEST_PATH)]);
        if let Some(end) = ends.rev().find(|&end| files.contains(&line[..end])) {
            Some(Self::File(&line[..end]))
        } else if Start::of(line).is_some() {
            None
        } else {
            [Self::Quote, Self::Number, Self::Indent]
                .into_iter()
                .find(|it| it.after(line).is_some())
        }
    }

    /// Whether `line`, which has the margin `own`, carries on a run of lines with this one.
    pub fn goes_on(self, own: Option<Self>, line: &[u8]) -> bool {
        own == Some(self) || self == Self::Indent && indent(line) > 0
    }

    fn after(self, line: &'a [u8]) -> Option<&'a [u8]> {
        match self {
            Self::Quote => line.strip_prefix(b">"),
            Self::Number => {
                after_number(line.trim_ascii_start(), b"\t").or(after_number(line, b":-"))
            }
            Self::File(name) => line.get(name.len() + 1..),
            Self::Indent => (indent(line) > 0).then_some(line),
        }
    }

    /// Takes it off a run of lines. `None` if the indentation is too deep to be a margin.
    pub fn strip(self, lines: impl Iterator<Item = &'a [u8]>) -> Option<Vec<&'a [u8]>> {
        let mut lines: Vec<_> = lines.map(|line| self.after(line).unwrap_or_default()).collect();
        let filled = || lines.iter().filter(|line| !line.trim_ascii().is_empty());
        let width = match self {
            Self::Number => 0,
            Self::Quote | Self::Indent => filled().map(|line| indent(line)).min().unwrap_or(0),
            Self::File(_) => {
                let is_numbered =
                    |line: &&[u8]| Start::of(line).is_none() && after_number(line, b":-").is_some();
                if filled().all(is_numbered) {
                    lines
                        .iter_mut()
                        .for_each(|it| *it = after_number(it, b":-").unwrap_or_default());
                }
                0
            }
        };
        let width = match self {
            _ if width <= DEEPEST_INDENT => width,
            Self::Quote => 1,
            _ => return None,
        };
        Some(lines.into_iter().map(|line| line.get(width..).unwrap_or_default()).collect())
    }
}

fn after_number<'a>(line: &'a [u8], separators: &[u8]) -> Option<&'a [u8]> {
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (separator, rest) = line[digits..].split_first()?;
    (digits > 0 && separators.contains(separator)).then_some(rest)
}

/// The file that `grep -H` named before a line that matched.
pub fn grep_file(line: &[u8]) -> Option<&[u8]> {
    let drive = if matches!(line, [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
    let end = drive + line[drive..line.len().min(LONGEST_PATH)].find_byte(b':')?;
    let path = line[..end].to_str().ok().filter(|_| Start::of(line).is_none())?;
    let name = path.rsplit(['/', '\\']).next()?;
    // In a line of context, the first colon may be in the log's own text.
    let ending = name.rsplit('.').next()?;
    let is_context = ending.split_once('-').is_some_and(|(_, rest)| {
        name.contains('.') && !rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
    }) || ending.contains(' ');
    let is_path = name.contains('.') && is_named_like_a_log(name)
        || path == "(standard input)"
        || path.contains('/') && !path.contains(' ') && !name.contains('.');
    let has_margin = path.starts_with([' ', '\t', '>']);
    (is_path && !is_context && !has_margin && !path.contains(['"', '{'])).then_some(path.as_bytes())
}
