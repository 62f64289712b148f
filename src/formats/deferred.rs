//! Lines that came before the line that they answer, kept to be read again at their source's end.

use crate::{
    input::{Label, Line},
    model::Stamp,
};

/// Room for the calls that were under way where two parts of a log were joined the wrong way round.
const MOST_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Deferred {
    lines: Vec<Kept>,
    bytes: usize,
}

pub struct Kept {
    pub number: u64,
    text: Vec<u8>,
    span: u32,
    label: Option<(Option<Stamp>, Vec<u8>)>,
}

impl Deferred {
    /// Once it has been full it keeps no more: such a log simply lacks the earlier lines.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes >= MOST_BYTES
    }

    pub fn has_room_for(&self, line: &Line) -> bool {
        !self.is_full() && line.text.len() < MOST_BYTES
    }

    pub fn keep(&mut self, line: &Line, number: u64) {
        let label = line.label.map(|label| (label.stamp, label.stream.to_vec()));
        self.lines.push(Kept { number, text: line.text.to_vec(), span: line.span, label });
        self.bytes += line.text.len();
    }

    pub fn take(&mut self) -> Vec<Kept> {
        std::mem::take(&mut self.lines)
    }
}

impl Kept {
    pub fn with_line(&self, visit: impl FnOnce(Line)) {
        let label = self.label.as_ref().map(|(stamp, stream)| Label { stamp: *stamp, stream });
        visit(Line { text: &self.text, index: 0, span: self.span, label: label.as_ref() });
    }
}
