//! Finds the logs in text that was pasted from an issue, a chat or a terminal.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use bumpalo::Bump;
use indexmap::IndexMap;

use super::{
    Found, Member, Opened,
    excerpts::{Excerpt, Row, excerpts},
    line::{NO_BREAK_SPACE, clean, trim},
    margin::Start,
    names::relative_path,
};

/// A paste is taken apart in memory.
const MOST_BYTES: usize = 64 << 20;
const MOST_LINES: usize = 1_000_000;
const MOST_LOGS: usize = 10_000;
pub const PASTE_TOO_LONG: &str = "it looks pasted or joined from other logs, but is too long to \
                                  take apart; name the logs themselves";

/// What the caller knows of some text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    pub format: &'static str,
    /// The program that writes it.
    pub writer: &'static str,
}

/// Tells the format of whole lines from a file of the given name.
pub type Recognise<'a> = &'a dyn Fn(&Path, &[u8]) -> Option<Kind>;

/// Looks for the logs in one file.
pub struct Paste<'a> {
    pub found: &'a Found,
    pub recognise: Recognise<'a>,
}

impl Paste<'_> {
    /// Whether its start shows that it is not a log as that was written.
    pub fn is_one(&self, opened: &mut Opened) -> bool {
        if self.found.line_numbers().is_some() {
            return false;
        }
        let head = opened.head(4 << 10).0;
        // A file that starts as a log is looked into further only if a person may have made it.
        let is_log = match Start::of(head.lines().next().unwrap_or_default()) {
            Some(Start::Time | Start::Word) => !self.found.named,
            Some(_) => !self.found.named || self.found.size > Some(64 << 10),
            None => head.contains(&0),
        };
        let head = opened.head(if is_log { 4 << 10 } else { 64 << 10 }).0;
        let arena = Bump::new();
        has_no_break_spacing(head)
            || matches!(
                &self.excerpts(&rows(head, &arena))[..],
                [_, _, ..] | [Excerpt { is_marked: true, .. }]
            )
    }

    /// Its logs, as files with its label. `None` if it is too long.
    pub fn logs(&self, opened: &mut Opened) -> Option<Vec<Found>> {
        (self.found.size < Some(MOST_BYTES as u64)).then_some(())?;
        opened.head(MOST_BYTES);
        opened.error().is_none().then_some(())?;
        let (text, is_whole) = opened.head(MOST_BYTES);
        (is_whole && text.lines().nth(MOST_LINES).is_none()).then_some(())?;
        let text = match has_no_break_spacing(text) {
            true => Cow::Owned(text.replace(NO_BREAK_SPACE, " ")),
            false => Cow::Borrowed(text),
        };
        let arena = Bump::new();
        let rows = rows(&text, &arena);
        let mut logs = self.group(self.excerpts(&rows));
        (logs.len() <= MOST_LOGS).then_some(())?;
        // The other lines go to the first log as blank ones, so that every line is counted once.
        let mut is_taken = vec![false; rows.len()];
        logs.iter().flat_map(|log| &log.rows).for_each(|row| is_taken[row.index as usize] = true);
        let others = rows.iter().filter(|row| !is_taken[row.index as usize]);
        let first = &mut logs.first_mut()?.rows;
        first.extend(others.map(|row| Row { text: b"", ..*row }));
        first.sort_by_key(|row| row.index);
        let is_alone = logs.len() == 1;
        logs.iter().map(|log| self.file(log, is_alone)).collect()
    }

    fn path(&self, file: Option<&[u8]>) -> PathBuf {
        let path = &self.found.path;
        file.map_or(path.clone(), |file| path.join(relative_path(&file.to_str_lossy())))
    }

    fn kind(&self, file: Option<&[u8]>, rows: &[Row]) -> Option<Kind> {
        const ENOUGH: usize = 2000;
        (self.recognise)(&self.path(file), &joined(&rows[..rows.len().min(ENOUGH)]))
    }

    fn excerpts<'t>(&self, rows: &[Row<'t>]) -> Vec<Excerpt<'t>> {
        let all = excerpts(rows, &|rows| self.kind(None, rows).is_some());
        all.into_iter().flat_map(|excerpt| self.cut_at_titles(excerpt)).collect()
    }

    /// Only a line such as `And the server's log:` may stand between the logs of two programs.
    fn cut_at_titles<'t>(&self, mut excerpt: Excerpt<'t>) -> Vec<Excerpt<'t>> {
        const MOST_TITLES: usize = 16;
        let is_title = |at: &usize| {
            let (above, [row, below @ ..]) = excerpt.rows.split_at(*at) else { return false };
            let text = row.text.trim_ascii_end();
            above.last().is_some_and(Row::is_blank)
                && Start::of(text).is_none()
                && (text.ends_with(b":") || text.contains_str("log"))
                && below
                    .iter()
                    .find(|it| !it.is_blank())
                    .is_some_and(|it| Start::of(it.text).is_some())
        };
        let may_have_titles = excerpt.file.is_none() && (self.found.named || excerpt.is_marked);
        let titles: Vec<_> = (0..excerpt.rows.len())
            .filter(|at| may_have_titles && is_title(at))
            .take(MOST_TITLES)
            .collect();
        let (mut cuts, mut start) = (Vec::new(), 0);
        for at in titles {
            let sides =
                [&excerpt.rows[start..at], &excerpt.rows[at..]].map(|it| self.kind(None, it));
            if matches!(sides, [Some(above), Some(below)] if above.writer != below.writer) {
                cuts.push(at);
                start = at;
            }
        }
        let mut parts = Vec::new();
        for at in cuts.into_iter().rev() {
            parts.push(Excerpt { rows: excerpt.rows.split_off(at + 1), ..excerpt });
            excerpt.rows.pop();
        }
        parts.push(excerpt);
        parts.reverse();
        parts
    }

    /// Joins the excerpts of one file, and else those of one format. Prose is left out.
    fn group<'t>(&self, excerpts: Vec<Excerpt<'t>>) -> Vec<Excerpt<'t>> {
        let kind = |it: &Excerpt| it.file.is_none().then(|| self.kind(None, &it.rows)).flatten();
        let kinds: Vec<_> = excerpts.iter().map(kind).collect();
        // Records that show no format by themselves go with the log above them, or else the first.
        let mut last = kinds.iter().find_map(|kind| *kind);
        let mut logs = IndexMap::<_, Excerpt>::new();
        for (excerpt, kind) in excerpts.into_iter().zip(kinds) {
            last = kind.or(last);
            if excerpt.file.is_some() || kind.is_some() || excerpt.has_records() {
                let log = logs
                    .entry((excerpt.file, last.filter(|_| excerpt.file.is_none())))
                    .or_default();
                log.file = excerpt.file;
                log.rows.extend(excerpt.rows);
            }
        }
        if logs.is_empty() { vec![Excerpt::default()] } else { logs.into_values().collect() }
    }

    /// Its path gives the name of its server, and its label and line numbers lead back to the paste.
    fn file(&self, log: &Excerpt, is_alone: bool) -> Option<Found> {
        let (mut member, _) = Member::read(&mut &joined(&log.rows)[..], usize::MAX).ok()?;
        member.line_numbers = Some(log.rows.iter().map(|row| row.index + 1).collect());
        let first = log.rows.first().map_or(0, |row| row.index);
        let mut label = self.found.label.clone();
        if let Some(file) =
            log.file.filter(|_| !is_alone && self.kind(log.file, &log.rows).is_none())
        {
            label = format!("{label} ({})", file.to_str_lossy());
        }
        let file = Found {
            path: self.path(log.file),
            named: self.found.named && (is_alone || log.file.is_some()),
            label,
            ..self.found.inner(Path::new(&first.to_string()))
        };
        Some(file.holding(member))
    }
}

fn rows<'a>(text: &'a [u8], arena: &'a Bump) -> Vec<Row<'a>> {
    // Colour codes would hide a margin. Zeros stay, since they may show damage.
    let cleaned = |line: &'a [u8]| if line.contains(&0) { trim(line) } else { clean(line, arena) };
    (0..).zip(text.lines()).map(|(index, line)| Row { index, text: cleaned(line) }).collect()
}

fn joined(rows: &[Row]) -> Vec<u8> {
    rows.iter().flat_map(|row| [row.text, b"\n"]).collect::<Vec<_>>().concat()
}

/// Whether a browser has put no-break spaces for all spaces, or between the first fields of a line.
/// One that follows a letter, or stands further on, is more likely part of a message.
fn has_no_break_spacing(text: &[u8]) -> bool {
    const FIRST_FIELDS: usize = 40;
    let has_spaces = text.contains(&b' ');
    text.find_iter(NO_BREAK_SPACE).any(|at| {
        let before = &text[at.saturating_sub(FIRST_FIELDS)..at];
        !has_spaces
            || (at < FIRST_FIELDS || before.contains(&b'\n'))
                && before.last().is_none_or(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic())
    })
}
