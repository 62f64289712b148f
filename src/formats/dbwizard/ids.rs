//! The ids of the audit trail's records, which are delivered at least once.

use crate::model::{Map, Set};

/// Kept by the hour of their record: those of the current one in a table that stays in cache, and
/// the rest in plain lists, which take half the room.
#[derive(Default)]
pub struct Ids {
    hour: Option<i64>,
    current: Set<u64>,
    past: Map<Option<i64>, Past>,
}

enum Past {
    Listed(Box<[u64]>),
    /// An hour that was returned to may be again, so it keeps its table.
    Revisited(Set<u64>),
}

impl Ids {
    /// False if it was there already.
    #[inline]
    pub fn insert(&mut self, hour: Option<i64>, id: u64) -> bool {
        if hour != self.hour {
            if let Some(past) = self.past.get_mut(&hour) {
                return past.insert(id);
            }
            let ended = std::mem::replace(&mut self.hour, hour);
            self.past.insert(ended, Past::Listed(self.current.drain().collect()));
        }
        self.current.insert(id)
    }
}

impl Past {
    fn insert(&mut self, id: u64) -> bool {
        match self {
            Self::Listed(ids) => {
                *self = Self::Revisited(ids.iter().copied().collect());
                self.insert(id)
            }
            Self::Revisited(ids) => ids.insert(id),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_repeat_is_known_in_whatever_order_the_hours_come(
            records in prop::collection::vec((prop::option::of(0..4i64), 0..6u64), 0..40),
        ) {
            let (mut ids, mut seen) = (Ids::default(), Set::default());
            for (hour, id) in records {
                prop_assert_eq!(ids.insert(hour, id), seen.insert((hour, id)));
            }
        }
    }
}
