//! Puts the lines of a Python log back together into entries.

use std::marker::PhantomData;

use bstr::ByteSlice;

use super::{
    Header, Level, LogLine,
    rich::{Row, TIME_COLUMN},
};
use crate::{
    formats::reader::Out,
    model::{Diagnostic, Location, Name, Record, Stamp, Time, cause::Unwrap},
};

/// Lines of an entry past this are dropped. The largest reports are a tenth of it.
const ENTRY_LIMIT: usize = 1 << 20;
pub const TRACEBACK: &str = "Traceback (most recent call last):";

/// What the reader of one program's log knows about its messages.
pub trait Dialect {
    /// Whether an entry is worth putting together.
    fn wants(header: &Header) -> bool;

    /// Whether text with no header starts an entry.
    fn begins_entry(_text: &[u8]) -> bool {
        false
    }

    /// Whether an entry must go on, so that a line which looks like a header is text within it.
    fn is_unfinished(_text: &str) -> bool {
        false
    }

    /// Whether text can start a line of a message, and so is no wrapped rest of the line before.
    fn begins_line(_text: &str) -> bool {
        false
    }
}

pub struct Entry {
    pub time: Option<Time>,
    pub zoneless: bool,
    /// `None` if it had no header.
    pub level: Option<Level>,
    pub text: String,
    pub location: Location,
    pub lines: u64,
}

impl Entry {
    /// The entry as something to show beside a failure, if it is a stamped error or traceback.
    pub fn diagnostic(&self, server: Option<Name>) -> Option<Record> {
        let time = self.time.filter(|_| {
            self.level == Some(Level::Error) || self.text.contains("Traceback (most recent")
        })?;
        let diagnostic =
            Diagnostic::new(time, server, self.text.trim_end().into(), self.location.clone());
        Some(Record::Diagnostic(Box::new(Diagnostic { zoneless: self.zoneless, ..diagnostic })))
    }
}

pub struct Entries<D> {
    open: Option<Entry>,
    /// Set while the open entry is one of Rich's.
    unwrap: Option<Unwrap>,
    time_column: usize,
    /// Stands for the stamps that Rich leaves out, and for that of a traceback on the next line.
    last_stamp: Option<Stamp>,
    follows_header: bool,
    /// How many lines of the open entry looked like headers.
    quoted_headers: u32,
    dialect: PhantomData<fn(D)>,
}

impl<D> Default for Entries<D> {
    fn default() -> Self {
        Self {
            open: None,
            unwrap: None,
            time_column: TIME_COLUMN,
            last_stamp: None,
            follows_header: false,
            quoted_headers: 0,
            dialect: PhantomData,
        }
    }
}

impl<D: Dialect> Entries<D> {
    /// Takes in one line, and returns the entry that it shows to be complete.
    #[inline]
    pub fn push(&mut self, line: LogLine, out: &mut Out) -> Option<Entry> {
        let follows_header =
            std::mem::replace(&mut self.follows_header, matches!(line, LogLine::Header(_)));
        let text = match line {
            LogLine::Header(header) if self.is_quoted(&header) => {
                self.quoted_headers += 1;
                return self.extend("\n", &out.outer.text.to_str_lossy(), out);
            }
            LogLine::Header(header) => {
                self.last_stamp = header.stamp;
                if D::wants(&header) {
                    return self.begin(
                        Some(header.level),
                        header.stamp,
                        &header.message.to_str_lossy(),
                        out,
                    );
                }
                // The clock must see every stamp to notice an hour being repeated.
                out.time(header.stamp);
                return self.take();
            }
            LogLine::Other(text) => text,
        };
        let in_plain_entry = self.open.is_some() && self.unwrap.is_none();
        // Inside a plain entry, deep indentation is just that.
        match Row::parse(text, self.time_column)
            .or_else(|| {
                Row::without_time(text)
                    .filter(|row| row.levelled().is_some_and(|(_, text)| D::begins_entry(text)))
            })
            .filter(|row| !in_plain_entry || row.stamp.is_some() || row.levelled().is_some())
        {
            Some(row) => self.push_row(&row, out),
            None if D::begins_entry(text) => self.begin(None, None, &text.to_str_lossy(), out),
            None if text == TRACEBACK.as_bytes() && !self.expects_traceback() => {
                self.begin(None, self.last_stamp.filter(|_| follows_header), TRACEBACK, out)
            }
            None if in_plain_entry || text.is_empty() => {
                self.extend("\n", &text.to_str_lossy(), out)
            }
            None => self.take(),
        }
    }

    /// A name within an entry can hold a line break, and after it anything at all. An entry that
    /// was cut short must not swallow the rest of the log, though.
    fn is_quoted(&self, header: &Header) -> bool {
        const MOST: u32 = 20;
        let is_inside =
            |open: &Entry| D::is_unfinished(&open.text) && !header.logger.contains(&b'.');
        self.quoted_headers < MOST
            && self.unwrap.is_none()
            && self.open.as_ref().is_some_and(is_inside)
    }

    fn expects_traceback(&self) -> bool {
        self.unwrap.is_none()
            && self
                .open
                .as_ref()
                .is_some_and(|open| open.level.is_none_or(|level| level == Level::Error))
    }

    fn push_row(&mut self, row: &Row, out: &mut Out) -> Option<Entry> {
        self.time_column = row.time_column;
        self.last_stamp = row.stamp.or(self.last_stamp);
        // FastMCP prints some errors with no level, and their text then starts in the level column.
        let open_level = self.open.as_ref().filter(|_| row.stamp.is_none()).map(|open| open.level);
        let (level, first) = match (row.levelled(), open_level, row.indented()) {
            (Some((level, text)), ..) => (Some(level), text),
            (None, Some(Some(_)), Some(text)) => return self.extend_wrapped(text, out),
            (None, Some(None), _) if !D::begins_entry(row.rest) => {
                return self.extend_wrapped(row.rest, out);
            }
            _ => (None, row.rest),
        };
        let first = first.to_str_lossy();
        let (unwrap, text) = Unwrap::start(&first);
        let complete = self.begin(level, self.last_stamp, text, out);
        self.unwrap = Some(unwrap);
        complete
    }

    fn extend_wrapped(&mut self, piece: &[u8], out: &Out) -> Option<Entry> {
        let piece = piece.trim_ascii_end().to_str_lossy();
        // Boxes, and the marks under a line of source code, are never wrapped into other text.
        let boxed = piece.starts_with(['╭', '│', '╰'])
            || self.open.as_ref()?.text.ends_with(['╯', '^', '~']);
        let begins_line = boxed || piece.starts_with("Traceback (most") || D::begins_line(&piece);
        let separator = self.unwrap.as_mut()?.separator(&piece, begins_line);
        self.extend(if boxed { "\n" } else { separator }, &piece, out)
    }

    fn begin(
        &mut self,
        level: Option<Level>,
        stamp: Option<Stamp>,
        text: &str,
        out: &mut Out,
    ) -> Option<Entry> {
        let complete = self.take();
        // Room for a report, which would otherwise be grown a line at a time.
        let mut whole = String::with_capacity(1000);
        whole.push_str(text);
        let zoneless = out.stamp(stamp).is_some_and(|stamp| stamp.offset.is_none());
        let (time, location) = (out.time(stamp), out.location());
        self.open = Some(Entry { time, zoneless, level, text: whole, location, lines: out.span() });
        complete
    }

    #[inline]
    fn extend(&mut self, separator: &str, text: &str, out: &Out) -> Option<Entry> {
        if let Some(open) = self.open.as_mut().filter(|open| open.text.len() < ENTRY_LIMIT) {
            open.text.extend([separator, text]);
            open.lines += out.span();
        }
        None
    }

    #[inline]
    pub fn take(&mut self) -> Option<Entry> {
        (self.unwrap, self.quoted_headers) = (None, 0);
        self.open.take()
    }
}
