//! A text as it was before colour codes were put into it and Rich wrapped it.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// A colour code, raw or spelled out. Or else the end of one of Rich's rows, with any source
/// location or border, and the margin of the next.
static BREAKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"((?:\x1b|\\+(?:x1[bB]|u001[bB]|033|e))\[[0-9;]*m)|(?: +[A-Za-z0-9_.-]+\.py:[0-9]+)?[ │]*\r?\n(?: {9}| *│)[ │]*")
        .expect("a fixed pattern")
});

pub struct Plain {
    pub text: String,
    /// Where each piece starts, here and in the original.
    pieces: Vec<(usize, usize)>,
}

impl Plain {
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize, is_end: bool| {
            let after =
                self.pieces.partition_point(|&(start, _)| start < at || start == at && !is_end);
            let (start, original) = self.pieces[after.saturating_sub(1)];
            original + at - start
        };
        place(range.start, false)..place(range.end, true)
    }

    /// With `joins_words`, a row that is one word is taken to go on in the next.
    fn new(original: &str, joins_words: bool) -> Self {
        const FULL_ROW: usize = 20;
        let (mut plain, mut copied, mut row) =
            (Self { text: String::new(), pieces: vec![(0, 0)] }, 0, 0);
        for found in BREAKS.captures_iter(original) {
            let whole = found.get_match();
            plain.text += &original[copied..whole.start()];
            if found.get(1).is_none() {
                let last = &plain.text[row..];
                if !(joins_words && last.len() >= FULL_ROW && !last.contains(' ')) {
                    plain.text.push(' ');
                    plain.pieces.push((plain.text.len() - 1, whole.start()));
                }
                row = plain.text.len();
            }
            copied = whole.end();
            plain.pieces.push((plain.text.len(), copied));
        }
        plain.text += &original[copied..];
        plain
    }
}

/// None for a text without colour or wrapping. Whether Rich broke a word or a line cannot always
/// be told, so there is a reading for each.
pub fn readings(text: &str) -> Vec<Plain> {
    let may_have_breaks = text.contains("\n ")
        || text.contains("\n│")
        || text.contains('[') && text.contains(['\x1b', '\\']);
    if !may_have_breaks || !BREAKS.is_match(text) {
        return Vec::new();
    }
    let mut readings = vec![Plain::new(text, false), Plain::new(text, true)];
    readings.dedup_by(|a, b| a.text == b.text);
    readings
}
