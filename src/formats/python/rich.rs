//! Rich's layout: a time column, a level column, and text wrapped to fit beside a source location.

use bstr::ByteSlice;
use chrono::NaiveDateTime;

use super::Level;
use crate::model::Stamp;

/// The width of `[01/02/27 16:52:44] `.
pub const TIME_COLUMN: usize = 20;
const LEVEL_COLUMN: usize = 9;

/// A line, split at its time column.
pub struct Row<'a> {
    /// Rich leaves out a time that has not changed.
    pub stamp: Option<Stamp>,
    pub time_column: usize,
    pub rest: &'a [u8],
}

impl<'a> Row<'a> {
    #[inline]
    pub fn parse(line: &'a [u8], time_column: usize) -> Option<Self> {
        if let [b'[', b'0'..=b'9', ..] = line {
            let end = line.find_byte(b']')?;
            let stamp = Some(stamp(line[1..end].to_str().ok()?)?);
            return Some(Self { stamp, time_column: end + 2, rest: line.get(end + 2..)? });
        }
        let (blank, rest) = line.split_at_checked(time_column)?;
        let row = Self { stamp: None, time_column, rest };
        let is_row = || time_column > 0 || row.levelled().is_some() || row.indented().is_some();
        (blank.iter().all(|&byte| byte == b' ') && is_row()).then_some(row)
    }

    /// Rich can be told to show no time column.
    pub fn without_time(line: &'a [u8]) -> Option<Self> {
        Level::split(line).map(|_| Self { stamp: None, time_column: 0, rest: line })
    }

    /// The level and the text after it, if the row has a level.
    pub fn levelled(&self) -> Option<(Level, &'a [u8])> {
        let (column, text) = self.rest.split_at_checked(LEVEL_COLUMN)?;
        Level::split(column)
            .filter(|(_, padding)| padding.trim_ascii().is_empty())
            .map(|(level, _)| (level, text))
    }

    /// The text, if the level column is blank.
    pub fn indented(&self) -> Option<&'a [u8]> {
        let (column, text) = self.rest.split_at_checked(LEVEL_COLUMN).unwrap_or((self.rest, b""));
        column.trim_ascii().is_empty().then_some(text)
    }
}

/// The date is in the writer's locale. Where both readings are possible, the month comes first.
fn stamp(text: &str) -> Option<Stamp> {
    const LAYOUTS: [&str; 6] =
        ["%m/%d/%y %T", "%d/%m/%y %T", "%m/%d/%Y %T", "%d/%m/%Y %T", "%d.%m.%Y %T", "%F %T"];
    Stamp::zoneless(
        LAYOUTS.iter().find_map(|layout| NaiveDateTime::parse_from_str(text, layout).ok())?,
    )
}
