//! Finds the lines that stand twice in a paste of both `mcp.log` and a server's own file.

use std::{
    collections::{BTreeMap, VecDeque},
    mem::discriminant,
    time::Duration,
};

use super::lines::{Header, Meaning};
use crate::model::{Time, fingerprint};

/// The two files stamp a line separately.
const SLACK: Duration = Duration::from_millis(250);
const MOST_REMEMBERED: usize = 200_000;

#[derive(Default)]
pub struct Repeats {
    /// Whether the first header was from a server's own file.
    first: Option<bool>,
    /// The lines so far, while all are from one file. A queue costs a real log almost nothing.
    unmixed: VecDeque<(u64, Time)>,
    /// How many lines have had no repeat yet, by their file, what they say and when.
    unpaired: BTreeMap<(bool, u64, Time), u32>,
    is_mixed: bool,
}

impl Repeats {
    /// Lines pair one to one, since two copies of a server can write like lines to each file.
    pub fn is_repeat(&mut self, header: &Header, meaning: &Meaning) -> bool {
        let message = match meaning {
            Meaning::Other => return false,
            Meaning::Traffic(_, messages) => messages.first().map(|it| (it.id.raw(), it.method)),
            _ => None,
        };
        let (key, time) =
            (fingerprint((header.server, discriminant(meaning), message)), header.time);
        let (own, first) = (header.per_server, *self.first.get_or_insert(header.per_server));
        if !self.is_mixed && own == first {
            if self.unmixed.len() == MOST_REMEMBERED {
                self.unmixed.pop_front();
            }
            self.unmixed.push_back((key, time));
            return false;
        }
        self.is_mixed = true;
        for (key, time) in std::mem::take(&mut self.unmixed) {
            *self.unpaired.entry((first, key, time)).or_default() += 1;
        }
        let mut near =
            self.unpaired.range_mut((!own, key, time - SLACK)..=(!own, key, time + SLACK));
        let Some((&other, count)) = near.next() else {
            if self.unpaired.len() < 2 * MOST_REMEMBERED {
                *self.unpaired.entry((own, key, time)).or_default() += 1;
            }
            return false;
        };
        *count -= 1;
        if *count == 0 {
            self.unpaired.remove(&other);
        }
        true
    }
}
