//! The words of a message, for rules that go by what it `says`.

use std::{cell::Cell, hash::BuildHasher};

use bstr::ByteSlice;
use foldhash::quality::RandomState;

use crate::model::{Map, Name};

/// What follows these in a message is the caller's data.
const DATA: [&str; 6] = ["{", " with arg", " with param", " with input", " args", " arguments"];

/// In lower case, split at signs and where camelCase has a capital.
pub fn split(text: &[u8]) -> impl Iterator<Item = Name> {
    text.chunk_by(|a, b| {
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    })
    .filter(|word| word[0].is_ascii_alphanumeric())
    .map(|word| word.iter().map(|byte| char::from(byte.to_ascii_lowercase())).collect())
}

/// The logger's own words. Left out are the tool's name, arguments, the text after `tool ...: `, and
/// a word after "no" or "without".
pub fn of_message(message: &[u8], tool: &[u8]) -> impl Iterator<Item = Name> {
    let end = DATA.iter().filter_map(|data| message.find(data)).min().unwrap_or(message.len());
    let message = &message[..end];
    let says_tool = |at: &usize| {
        message[*at..].get(..4).is_some_and(|word| word.eq_ignore_ascii_case(b"tool"))
            && (*at == 0 || message[at - 1] == b' ')
    };
    let colon = (0..end).find(says_tool).and_then(|at| Some(at + message[at..].find(": ")?));
    let message = &message[..colon.unwrap_or(end)];
    let is_in_word = |at: usize| {
        message.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    };
    let is_whole = |at: &usize| !is_in_word(at.wrapping_sub(1)) && !is_in_word(at + tool.len());
    let name = (!tool.is_empty()).then(|| message.find_iter(tool).find(is_whole)).flatten();
    let (before, after) = match name {
        Some(at) => (&message[..at], &message[at + tool.len()..]),
        None => (message, &[][..]),
    };
    let mut is_denied = false;
    split(before).chain(split(after)).filter(move |word| {
        !std::mem::replace(&mut is_denied, matches!(word.as_str(), "no" | "without"))
    })
}

/// The groups of words that a definition's rules ask for, each as a bit.
#[derive(Default)]
pub struct Groups {
    groups: Vec<String>,
    bits: Map<Name, u64>,
    /// Differs between definitions, so that they can share `RECENT`.
    hasher: RandomState,
}

thread_local! {
    /// A log repeats a few messages, so their groups are kept by the message's hash.
    static RECENT: [Cell<(u64, u64)>; 512] = const { [const { Cell::new((0, 0)) }; 512] };
}

impl Groups {
    /// The bit of a group such as `failed|error`. `None` if there are too many.
    pub fn add(&mut self, group: &str) -> Option<u64> {
        let at = self.groups.iter().position(|known| known == group).unwrap_or_else(|| {
            self.groups.push(group.into());
            self.groups.len() - 1
        });
        let bit = 1u64.checked_shl(at as u32)?;
        for word in group.split('|') {
            *self.bits.entry(word.to_ascii_lowercase().into()).or_default() |= bit;
        }
        Some(bit)
    }

    /// The groups of which either text has a word.
    #[inline]
    pub fn said_in(&self, texts: [&[u8]; 2], tool: &[u8]) -> u64 {
        let hash = self.hasher.hash_one((texts[0], texts[1], tool));
        RECENT.with(|recent| {
            let slot = &recent[hash as usize % recent.len()];
            if slot.get().0 != hash {
                let words = texts.iter().flat_map(|text| of_message(text, tool));
                let bits = words.filter_map(|word| self.bits.get(&word)).fold(0, |a, b| a | b);
                slot.set((hash, bits));
            }
            slot.get().1
        })
    }
}
