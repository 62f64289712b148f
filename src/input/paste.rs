//! Finds the logs in text that was pasted from an issue, a chat or a terminal.

use std::{
    borrow::Cow,
    cmp::Reverse,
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
use crate::model::{Map, Set, Stamp};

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
        // Most files are JSON lines, and need no closer look.
        let is_json = || head.lines().all(|line| line.starts_with(b"{"));
        let arena = Bump::new();
        has_no_break_spacing(head, self.found.named)
            || !is_json()
                && matches!(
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
        let text = match has_no_break_spacing(text, self.found.named) {
            true => Cow::Owned(text.replace(NO_BREAK_SPACE, " ")),
            false => Cow::Borrowed(text),
        };
        let arena = Bump::new();
        let rows = rows(&text, &arena);
        let mut logs = self.group(without_repeats(self.excerpts(&rows)));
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
        // Records that show no format by themselves go with a log whose records start alike: the
        // nearest above them, or else the first.
        let known =
            excerpts.iter().zip(&kinds).filter_map(|(it, kind)| Some((it.start()?, (*kind)?)));
        let mut by_start: Map<_, _> = known.rev().collect();
        let is_all_unknown =
            excerpts.iter().zip(&kinds).all(|(it, kind)| it.file.is_none() && kind.is_none());
        let is_alone = excerpts.len() == 1;
        let mut logs = IndexMap::<_, Excerpt>::new();
        for (excerpt, kind) in excerpts.into_iter().zip(kinds) {
            let start = excerpt.start().filter(|_| excerpt.file.is_none());
            by_start.extend(start.zip(kind));
            let kind = kind.or_else(|| by_start.get(&start?).copied());
            // The user may yet name the format.
            let may_be_log = is_all_unknown && (is_alone || excerpt.is_marked || start.is_some());
            if excerpt.file.is_some() || kind.is_some() || may_be_log {
                let log = logs.entry((excerpt.file, kind)).or_default();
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

/// Drops an excerpt if a longer one has all its lines with a time, as when a reply quotes a log.
fn without_repeats(mut excerpts: Vec<Excerpt>) -> Vec<Excerpt> {
    let mut unnamed: Vec<_> = excerpts.iter_mut().filter(|it| it.file.is_none()).collect();
    unnamed.sort_by_cached_key(|it| Reverse(it.rows.iter().filter(|row| !row.is_blank()).count()));
    let mut seen = Set::default();
    for excerpt in unnamed {
        let lines = excerpt.rows.iter().map(|row| row.text.trim_ascii());
        let stamped: Vec<_> =
            lines.filter(|line| Start::of(line).and(Stamp::find(line)).is_some()).collect();
        if !stamped.is_empty() && stamped.iter().all(|line| seen.contains(line)) {
            excerpt.rows.clear();
        }
        seen.extend(stamped);
    }
    excerpts.retain(|excerpt| !excerpt.rows.is_empty());
    excerpts
}

fn rows<'a>(text: &'a [u8], arena: &'a Bump) -> Vec<Row<'a>> {
    // Colour codes would hide a margin. Zeros stay, since they may show damage.
    let cleaned = |line: &'a [u8]| if line.contains(&0) { trim(line) } else { clean(line, arena) };
    (0..).zip(text.lines()).map(|(index, line)| Row { index, text: cleaned(line) }).collect()
}

fn joined(rows: &[Row]) -> Vec<u8> {
    rows.iter().flat_map(|row| [row.text, b"\n"]).collect::<Vec<_>>().concat()
}

/// Whether a browser has put no-break spaces for all spaces, for those in runs, or between the first
/// fields of a line. Any other is more likely part of a message.
fn has_no_break_spacing(text: &[u8], is_named: bool) -> bool {
    const FIRST_FIELDS: usize = 40;
    let is_between_fields = |at: usize| {
        let before = &text[at.saturating_sub(FIRST_FIELDS)..at];
        (at < FIRST_FIELDS || before.contains(&b'\n'))
            && before.last().is_none_or(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic())
    };
    // A web page in a tool's result has such runs too, so they prove little in a client's own file.
    let is_in_runs = || {
        is_named
            && !text.contains_str("  ")
            && [" \u{a0}", "\u{a0} "].iter().any(|run| text.contains_str(run))
    };
    text.contains_str(NO_BREAK_SPACE)
        && (!text.contains(&b' ')
            || is_in_runs()
            || text.find_iter(NO_BREAK_SPACE).any(is_between_fields))
}
