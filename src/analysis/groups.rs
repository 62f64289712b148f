//! A bounded table of totals, keyed by names from the log.

use std::hash::{BuildHasher, Hasher};

use anyhow::{Result, ensure};
use foldhash::fast::RandomState;
use hashbrown::hash_table::{Entry, HashTable};

use crate::model::Name;

/// Far more tools, agents or hours than a real log has, and still a modest amount of memory.
const GROUP_LIMIT: usize = 100_000;

#[derive(Clone)]
pub struct Groups<T> {
    table: HashTable<([Name; 2], T)>,
    hasher: RandomState,
    overflowed: bool,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { table: HashTable::new(), hasher: RandomState::default(), overflowed: false }
    }
}

#[inline(always)]
fn hash(state: &RandomState, [first, second]: [&str; 2]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(first.as_bytes());
    hasher.write(second.as_bytes());
    hasher.finish()
}

impl<T: Default> Groups<T> {
    /// `None` once the table is full.
    #[inline(always)]
    pub fn entry(&mut self, key: [&str; 2]) -> Option<&mut T> {
        let (hasher, has_room) = (&self.hasher, self.table.len() < GROUP_LIMIT);
        let entry = self.table.entry(
            hash(hasher, key),
            |([first, second], _)| second == key[1] && first == key[0],
            |([first, second], _)| hash(hasher, [first, second]),
        );
        match entry {
            Entry::Occupied(known) => Some(&mut known.into_mut().1),
            Entry::Vacant(place) if has_room => {
                Some(&mut place.insert((key.map(Name::from), T::default())).into_mut().1)
            }
            Entry::Vacant(_) => {
                self.overflowed = true;
                None
            }
        }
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
    pub fn finish(self) -> Result<impl Iterator<Item = ([Name; 2], T)>> {
        ensure!(
            !self.overflowed,
            "these logs have more than {GROUP_LIMIT} distinct tools, servers or other groups, which is the limit.\n\
             Narrow the question with --server, --tool or --since."
        );
        let mut groups: Vec<_> = self.table.into_iter().collect();
        groups.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(groups.into_iter())
    }
}
