//! A log has few names and repeats them on every line, so those met lately are not decoded again.

use std::{cell::RefCell, hash::Hasher};

use compact_str::CompactString;

use super::Json;

const SLOTS: usize = 128;

thread_local! {
    static RECENT: RefCell<[CompactString; SLOTS]> = const { RefCell::new([const { CompactString::const_new("?") }; SLOTS]) };
}

impl Json<'_> {
    /// Like [`Json::text`], for a value that is likely to come again.
    #[inline(always)]
    pub fn name(self) -> Option<CompactString> {
        let written = self.keyword();
        if written.is_empty() {
            return self.exists().then(|| self.new_name(None))?;
        }
        let mut hasher =
            foldhash::fast::FoldHasher::with_seed(0, foldhash::SharedSeed::global_fixed());
        hasher.write(written);
        let slot = hasher.finish() as usize % SLOTS;
        if RECENT.with_borrow(|recent| recent[slot].as_bytes() == written) {
            Some(RECENT.with_borrow(|recent| recent[slot].clone()))
        } else {
            self.new_name(Some(slot))
        }
    }

    #[cold]
    fn new_name(self, slot: Option<usize>) -> Option<CompactString> {
        let name: CompactString = self.text()?;
        // One with an escape in it would be taken for another that is written as it reads.
        if let Some(slot) = slot.filter(|_| name.as_bytes() == self.keyword()) {
            RECENT.with_borrow_mut(|recent| recent[slot] = name.clone());
        }
        Some(name)
    }
}
