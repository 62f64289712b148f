//! A bounded table of totals, keyed by names from the log.

use anyhow::{Result, ensure};
use indexmap::{Equivalent, IndexMap};

use crate::model::Name;

/// Far more tools, agents or hours than a real log has, and still a modest amount of memory.
const GROUP_LIMIT: usize = 100_000;

#[derive(Clone)]
pub struct Groups<T> {
    table: IndexMap<[Name; 2], T, foldhash::fast::RandomState>,
    overflowed: bool,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { table: IndexMap::default(), overflowed: false }
    }
}

/// Hashes as the owned key does, so that a lookup copies nothing.
#[derive(Hash)]
struct Borrowed<'a>([&'a str; 2]);

impl Equivalent<[Name; 2]> for Borrowed<'_> {
    #[inline]
    fn equivalent(&self, key: &[Name; 2]) -> bool {
        key[1] == self.0[1] && key[0] == self.0[0]
    }
}

impl<T: Default> Groups<T> {
    /// `None` once the table is full.
    #[inline]
    pub fn entry(&mut self, key: [&str; 2]) -> Option<&mut T> {
        let index = match self.table.get_index_of(&Borrowed(key)) {
            Some(index) => index,
            None if self.table.len() < GROUP_LIMIT => {
                self.table.insert_full(key.map(Name::from), T::default()).0
            }
            None => {
                self.overflowed = true;
                return None;
            }
        };
        Some(&mut self.table[index])
    }

    pub fn merge(&mut self, other: Self, merge: impl Fn(&mut T, T)) {
        self.overflowed |= other.overflowed;
        for ([first, second], value) in other.table {
            if let Some(own) = self.entry([&first, &second]) {
                merge(own, value);
            }
        }
    }

    /// In the order of the names.
    pub fn finish(mut self) -> Result<impl Iterator<Item = ([Name; 2], T)>> {
        ensure!(
            !self.overflowed,
            "these logs have more than {GROUP_LIMIT} distinct tools, servers or other groups, which is the limit.\n\
             Narrow the question with --server, --tool or --since."
        );
        self.table.sort_unstable_keys();
        Ok(self.table.into_iter())
    }
}
