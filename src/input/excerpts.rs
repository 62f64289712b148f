//! Cuts pasted text into excerpts, at code fences, `tail`'s headers and changes of margin.

use std::cell::LazyCell;

use bstr::ByteSlice;

use super::margin::{Margin, Start, grep_file};
use crate::model::Set;

/// Enough for `grep` output in a fence in a list in a quoted reply.
const MOST_NESTED: usize = 6;

/// A line of a paste.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// Counted from 0.
    pub index: u32,
    pub text: &'a [u8],
}

impl Row<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii().is_empty()
    }
}

/// Lines that belong together, without their margin. They may be a log, or the words around one.
#[derive(Default)]
pub struct Excerpt<'a> {
    /// The file that `tail` or `grep` said they are from.
    pub file: Option<&'a [u8]>,
    pub rows: Vec<Row<'a>>,
    /// It stood in a fence, behind a margin or under a header.
    pub is_marked: bool,
}

impl Excerpt<'_> {
    /// How its first record starts.
    pub fn start(&self) -> Option<Start> {
        self.rows.iter().filter_map(|row| Start::of(row.text)).find(|it| *it != Start::Bracket)
    }
}

/// Says whether some lines are in a known format.
pub type IsLog<'a> = &'a dyn Fn(&[Row]) -> bool;

pub fn excerpts<'a>(rows: &[Row<'a>], is_log: IsLog) -> Vec<Excerpt<'a>> {
    cut(rows, None, is_log, 0)
}

fn cut<'a>(
    all: &[Row<'a>],
    file: Option<&'a [u8]>,
    is_log: IsLog,
    depth: usize,
) -> Vec<Excerpt<'a>> {
    let files = LazyCell::new(|| all.iter().filter_map(|row| grep_file(row.text)).collect());
    let mut done = Vec::new();
    let mut open = Excerpt { file, rows: Vec::new(), is_marked: depth > 0 };
    // Once a log has begun, what looks like a fence or a margin is its own text.
    let mut first_record: Option<(Start, u32)> = None;
    let mut rows = all;
    while let [row, rest @ ..] = rows {
        if let Some(file) = tail_header(row.text) {
            // tail puts a blank line above each header but the first.
            open.rows.pop_if(|row| row.is_blank());
            let next = Excerpt { file: Some(file), rows: Vec::new(), is_marked: true };
            done.push(std::mem::replace(&mut open, next));
            (rows, first_record) = (rest, None);
            continue;
        }
        first_record.take_if(|_| follows_prose(row, &open.rows, is_log));
        let block = match first_record {
            _ if depth >= MOST_NESTED || row.is_blank() => None,
            None if Start::of(row.text).is_none() => {
                fenced(rows).or_else(|| margined(rows, &files))
            }
            Some((start, index)) if index + 1 == row.index => indented_like(start, rows),
            _ => None,
        };
        let Some(Block { length, file, inside }) = block else {
            first_record = first_record.or_else(|| Some((Start::of(row.text)?, row.index)));
            open.rows.push(*row);
            rows = rest;
            continue;
        };
        let (block, rest) = rows.split_at(length);
        let inner = cut(&inside, file.or(open.file), is_log, depth + 1);
        let is_of_log = |it: &Excerpt| it.start().is_some() || is_log(&it.rows);
        if inner.iter().any(is_of_log) {
            let next = Excerpt { rows: Vec::new(), ..open };
            done.push(std::mem::replace(&mut open, next));
            done.extend(inner);
            first_record = None;
        } else {
            open.rows.extend(block);
        }
        rows = rest;
    }
    done.push(open);
    done.retain(|excerpt| !excerpt.rows.is_empty());
    done
}

/// Whether `row` may open a block after lines that only start as records do, as settings or a
/// heading such as `ERROR on start` may.
fn follows_prose(row: &Row, above: &[Row], is_log: IsLog) -> bool {
    const LONGEST_PROSE: usize = 80;
    let may_open = match row.text.first() {
        Some(b'`' | b'~' | b'>') => true,
        Some(b' ' | b'\t') => !row.is_blank() && above.last().is_some_and(Row::is_blank),
        _ => false,
    };
    may_open && above.len() <= LONGEST_PROSE && !is_log(above)
}

/// Lines that a fence or a margin sets apart.
struct Block<'a> {
    /// How many lines it takes up.
    length: usize,
    file: Option<&'a [u8]>,
    inside: Vec<Row<'a>>,
}

fn tail_header(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b"==> ")?.trim_ascii_end().strip_suffix(b" <==")
}

/// A fence that is never closed runs to the end.
fn fenced<'a>(rows: &[Row<'a>]) -> Option<Block<'a>> {
    let (first, rest) = rows.split_first()?;
    let sign = *first.text.first().filter(|sign| b"`~".contains(sign))?;
    let (fence, info) =
        first.text.split_at(first.text.find_not_byteset([sign]).unwrap_or(first.text.len()));
    (fence.len() >= 3).then_some(())?;
    // Chat programs let the text start and end on the lines of the fences.
    let lead = Start::of(info).map(|_| Row { text: info, ..*first });
    let mut inside = Vec::new();
    for row in lead.iter().chain(rest) {
        // Python underlines code with tildes, so those close a fence only at the start of a line.
        let may_close = sign == b'`' || row.text.starts_with(fence);
        if may_close && let Some(text) = row.text.trim_ascii_end().strip_suffix(fence) {
            inside.push(Row { text: text.trim_end_with(|c| c == char::from(sign)), ..*row });
            break;
        }
        inside.push(*row);
    }
    Some(Block { length: inside.len() + usize::from(lead.is_none()), file: None, inside })
}

fn margined<'a>(rows: &[Row<'a>], files: &Set<&[u8]>) -> Option<Block<'a>> {
    let margin = Margin::of(rows.first()?.text, files)?;
    // grep puts `--` between groups of lines.
    let is_gap = |row: &Row| row.is_blank() || row.text == b"--";
    let belongs =
        |row: &&Row<'a>| is_gap(row) || margin.goes_on(Margin::of(row.text, files), row.text);
    let run = &rows[..rows.iter().take_while(belongs).count()];
    let texts = margin.strip(run.iter().map(|row| if is_gap(row) { b"" } else { row.text }));
    let inside = run.iter().zip(texts.unwrap_or_default()).map(|(row, text)| Row { text, ..*row });
    let file = if let Margin::File(file) = margin { Some(file) } else { None };
    Some(Block { length: run.len(), file, inside: inside.collect() })
}

/// A selection often starts after the indentation of its first line, and so only the rest have it.
fn indented_like<'a>(start: Start, rows: &[Row<'a>]) -> Option<Block<'a>> {
    let text = rows.first()?.text;
    let is_alike =
        text.first()?.is_ascii_whitespace() && Start::of(text.trim_ascii_start()) == Some(start);
    (is_alike && start != Start::Bracket).then(|| margined(rows, &Set::default()))?
}
