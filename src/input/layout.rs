//! Splits a chunk into the records that its writer wrote, undoing what was done to them since.

use std::sync::Arc;

use bstr::ByteSlice;
use bumpalo::Bump;

use super::{
    Loss, Lost,
    controls::{self, STRETCH},
    journal::Fields,
    line::{ESCAPE, Line, clean, trim},
    wrapper::{Unwrapper, Wrapper, is_event_framing},
};
use crate::model::Time;

/// How records lie in a source.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub wrapper: Option<Wrapper>,
    /// For JSON, which may be indented over many lines: the column at which its records open.
    pub json_column: Option<usize>,
    /// For a log in a paste, the number that each of its lines has there.
    pub line_numbers: Option<Arc<[u32]>>,
}

/// What a chunk held besides its records.
pub struct Counted {
    pub lines: u32,
    pub lost: Vec<Lost>,
}

impl Layout {
    /// Works out the layout from the start of a source that was last written at `modified`.
    pub fn detect(head: &[u8], modified: Time) -> Self {
        let arena = Bump::new();
        let lines = head.lines().map(|line| clean(line, &arena));
        let says_something =
            |line: &&[u8]| !line.trim_ascii().is_empty() && !is_event_framing(line);
        let sample: Vec<_> = lines.filter(says_something).take(60).collect();
        let opening = sample.iter().find(|line| line.trim_ascii() == b"{");
        Self {
            wrapper: Wrapper::detect(&sample, modified),
            json_column: Some(opening.map_or(0, |line| indent(line))),
            line_numbers: None,
        }
    }

    /// The number by which the output names the source's line `own`. Both count from 1.
    #[inline(always)]
    pub fn line_number(&self, own: u64) -> u64 {
        let Some(numbers) = &self.line_numbers else { return own };
        numbers.get((own as usize).wrapping_sub(1)).map_or(own, |&number| number.into())
    }

    /// Calls `visit` with each record of `chunk`.
    #[inline]
    pub fn for_each<'a>(
        &self,
        chunk: &'a [u8],
        arena: &'a Bump,
        mut visit: impl FnMut(Line<'a>),
    ) -> Counted {
        let mut joiner =
            Joiner { enabled: self.json_column.is_some(), open: None, text: Vec::new(), arena };
        let mut unwrapper = self.wrapper.map(|wrapper| Unwrapper::new(wrapper, arena));
        let mut lost = Vec::new();
        let lines = if let (Some(Wrapper::JournalFields(fields)), Some(unwrapper)) =
            (self.wrapper, &mut unwrapper)
        {
            split_entries(chunk, fields, &mut |entry| {
                unwrapper.push(entry, &mut |line| joiner.push(line, &mut visit))
            })
        } else {
            split(
                chunk,
                #[inline(always)]
                |mut line, is_dirty| {
                    if is_dirty && is_lost(&line, &mut lost) {
                        return;
                    } else if let Some(unwrapper) = &mut unwrapper {
                        return unwrapper.push(line, &mut |line| joiner.push(line, &mut visit));
                    } else if is_dirty {
                        line.text = clean(line.text, arena);
                    }
                    if joiner.passes(&line) { visit(line) } else { joiner.push(line, &mut visit) }
                },
            )
        };
        if let Some(unwrapper) = unwrapper {
            lost.extend(unwrapper.finish(&mut |line| joiner.push(line, &mut visit)));
        }
        joiner.finish(&mut visit);
        Counted { lines, lost }
    }

    /// Calls `visit` with each line of a clean, unwrapped `chunk` that holds one of `places`, which are in order.
    #[inline]
    pub fn lines_at<'a>(
        chunk: &'a [u8],
        places: &[usize],
        mut visit: impl FnMut(Line<'a>),
    ) -> Counted {
        let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).count() as u32;
        let (mut seen, mut index) = (0, 0);
        for &place in places {
            let Some(skipped) = chunk.get(seen..place) else { continue };
            let start = memchr::memrchr(b'\n', skipped).map_or(seen, |at| seen + at + 1);
            let end = memchr::memchr(b'\n', &chunk[place..]).map_or(chunk.len(), |at| place + at);
            index += if start > seen { breaks(skipped) } else { 0 };
            visit(Line { text: trim(&chunk[start..end]), index, span: 1, label: None });
            (seen, index) = (end + 1, index + 1);
        }
        let rest = chunk.get(seen..).unwrap_or_default();
        Counted {
            lines: index + breaks(rest) + u32::from(rest.last().is_some_and(|&byte| byte != b'\n')),
            lost: Vec::new(),
        }
    }

    /// The length of the longest start of `bytes` that holds only whole records.
    pub fn whole_records(&self, bytes: &[u8]) -> Option<usize> {
        let mut arena = Bump::new();
        let mut end = memchr::memrchr(b'\n', bytes)?;
        if let Some(Wrapper::JournalFields(fields)) = self.wrapper {
            // Only the start of the next entry shows that one is complete.
            let bounds = fields.bounds(&bytes[..end]);
            let mut entries = bounds.windows(2).rev().skip(1);
            return entries
                .find(|it| self.ends_record(&bytes[it[0]..it[1]], &arena))
                .map(|it| it[1]);
        }
        loop {
            let start = memchr::memrchr(b'\n', &bytes[..end]).map_or(0, |at| at + 1);
            if self.ends_record(clean(&bytes[start..end], &arena), &arena) {
                return Some(end + 1);
            }
            arena.reset();
            end = start.checked_sub(1)?;
        }
    }

    fn ends_record(&self, line: &[u8], arena: &Bump) -> bool {
        let text = match self.wrapper.map(|wrapper| wrapper.peel(line, arena)) {
            Some(Some(inner)) if inner.continues => return false,
            Some(Some(inner)) => inner.text,
            // It may stand between two pieces of a line.
            Some(None) if line.is_empty() => return false,
            _ => line,
        };
        match (self.json_column, text.trim_ascii()) {
            (None, _) | (_, [b'{', _, .., b'}']) => true,
            (_, b"" | b"{") => false,
            (Some(column), [b'}', ..]) => indent(text) <= column,
            _ => indent(text) == 0,
        }
    }
}

#[cold]
fn is_lost(line: &Line, lost: &mut Vec<Lost>) -> bool {
    let cause = Loss::of_encoding(line.text);
    lost.extend(cause.map(|cause| Lost { index: line.index, span: 1, cause }));
    cause.is_some()
}

/// Calls `visit` with each entry of a journal as one line, and returns the number of lines.
fn split_entries<'a>(chunk: &'a [u8], fields: Fields, visit: &mut dyn FnMut(Line<'a>)) -> u32 {
    let mut index = 0;
    for bounds in fields.bounds(chunk).windows(2) {
        let text = &chunk[bounds[0]..bounds[1]];
        let span = text.lines().count() as u32;
        visit(Line { text, index, span, label: None });
        index += span;
    }
    index
}

pub(super) fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// Calls `visit` with each line, and with whether that may need [`clean`].
#[inline(always)]
fn split<'a>(chunk: &'a [u8], mut visit: impl FnMut(Line<'a>, bool)) -> u32 {
    let (mut start, mut index, mut is_dirty) = (0, 0, false);
    let mut offsets = [0; STRETCH + 1];
    for (number, stretch) in chunk.chunks(STRETCH).enumerate() {
        for &offset in controls::find(stretch, &mut offsets) {
            let at = number * STRETCH + usize::from(offset);
            if chunk[at] == b'\n' {
                visit(
                    Line { text: trim(&chunk[start..at]), index, span: 1, label: None },
                    is_dirty,
                );
                (start, index, is_dirty) = (at + 1, index + 1, false);
            } else {
                is_dirty |= matches!(chunk[at], 0 | ESCAPE);
            }
        }
    }
    if start < chunk.len() {
        let last = Line { text: trim(&chunk[start..]), index, span: 1, label: None };
        // Through a pointer, so that all of `visit` is not inlined a second time.
        (&mut visit as &mut dyn FnMut(_, _))(last, true);
    }
    index + u32::from(start < chunk.len())
}

/// Puts JSON that was indented over many lines back together.
struct Joiner<'a> {
    enabled: bool,
    open: Option<Line<'a>>,
    text: Vec<u8>,
    arena: &'a Bump,
}

impl<'a> Joiner<'a> {
    #[inline(always)]
    fn passes(&self, line: &Line) -> bool {
        self.open.is_none()
            && !(self.enabled && line.text.ends_with(b"{") && line.text.trim_ascii() == b"{")
    }

    #[inline(never)]
    fn push(&mut self, line: Line<'a>, visit: &mut dyn FnMut(Line<'a>)) {
        if let Some(open) = &mut self.open {
            let (text, depth, column) =
                (line.text.trim_ascii(), indent(line.text), indent(open.text));
            let closes = depth == column && matches!(text, b"}" | b"},");
            if closes || depth > column || text.is_empty() {
                open.span += line.span;
                self.text.extend_from_slice(if closes { b"}" } else { text });
                if closes {
                    self.finish(visit);
                }
                return;
            }
            self.finish(visit);
        }
        if self.passes(&line) {
            visit(line);
        } else {
            self.open = Some(line);
            self.text.push(b'{');
        }
    }

    fn finish(&mut self, visit: &mut dyn FnMut(Line<'a>)) {
        if let Some(open) = self.open.take() {
            visit(Line { text: self.arena.alloc_slice_copy(&self.text), ..open });
            self.text.clear();
        }
    }
}
