//! What helps to tell that two logs saw the same thing.

use std::{hash::Hash, num::NonZeroU64};

use super::{Redactable, Time, fingerprint};

/// A fingerprint that is cheap to leave out.
pub type Mark = NonZeroU64;

pub fn mark(value: impl Hash) -> Option<Mark> {
    Mark::new(fingerprint(value) | 1)
}

/// Readers fill these in only if [`super::Needs::clues`] is set. They never reach the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clues {
    /// Shared by every copy of this call or fault, and by nothing else.
    pub id: Option<Mark>,
    /// Equal in all logs of one writer, though other calls may have it too.
    pub request: Option<Mark>,
    pub session: Option<Mark>,
    /// Set where the log knows only that it happened between this time and the record's own.
    pub not_before: Option<Time>,
    pub names: Names,
}

/// How far the server's and the tool's name in one record can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Names {
    /// They are spelled as its format usually does.
    #[default]
    Usual,
    Real,
    /// The log gave no name for the server, so the reader made one up.
    MadeUp,
}

impl Redactable for Clues {}
