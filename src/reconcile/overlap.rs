//! Which sources can hold the same calls.

use crate::{
    formats::{Format, Matching, Spelling, Vantage},
    model::{Location, Map, ReadStats},
};

#[derive(Clone, Copy)]
pub struct SourceInfo {
    pub format: &'static Format,
    /// The log that it is a file of.
    pub log: usize,
    /// 0, or one more than the source whose lines it seems to repeat.
    pub copy: u16,
    /// It has such a copy, or is one.
    pub is_copied: bool,
    pub is_zoneless: bool,
}

/// The sources that are being read, by their index.
#[derive(Default)]
pub struct Sources {
    all: Map<usize, SourceInfo>,
    /// Each format, with its first log and whether it has others.
    formats: Vec<(&'static Format, usize, bool)>,
}

/// Whether two different formats can show the same call.
pub(super) fn can_share_calls(one: &Matching, other: &Matching) -> bool {
    match (one.vantage, other.vantage) {
        (Vantage::Excerpt, _) | (_, Vantage::Excerpt) => false,
        // A call has one client and one server, but can pass through several proxies.
        (Vantage::Client, Vantage::Client) | (Vantage::Server, Vantage::Server) => {
            one.writer == other.writer
        }
        _ => true,
    }
}

impl Sources {
    pub fn insert(&mut self, index: usize, source: SourceInfo) {
        match self.formats.iter_mut().find(|(known, ..)| known.is(source.format)) {
            Some((_, first, has_several)) => *has_several |= *first != source.log,
            None => self.formats.push((source.format, source.log, false)),
        }
        self.all.insert(index, source);
    }

    pub fn get(&self, index: usize) -> Option<SourceInfo> {
        self.all.get(&index).copied()
    }

    /// Takes in what reading has shown of a source.
    pub fn note(&mut self, index: usize, stats: &ReadStats) {
        self.all.entry(index).and_modify(|source| source.is_zoneless |= stats.is_zoneless);
    }

    /// Notes that a source has a copy, and gives its own number among the copies.
    pub fn mark_copied(&mut self, index: usize) -> Option<u16> {
        let source = self.all.get_mut(&index)?;
        source.is_copied = true;
        Some(source.copy)
    }

    pub(super) fn of(&self, location: &Location) -> &SourceInfo {
        &self.all[&location.origin.index]
    }

    /// Whether the records of a source must be held, since another may have them too or may know
    /// their real names.
    pub fn overlaps(&self, index: usize) -> bool {
        let Some(SourceInfo { format, is_copied, .. }) = self.all.get(&index) else { return false };
        let own = &format.matching;
        let concerns = |(other, _, has_several): &(&Format, usize, bool)| {
            let respells = own.servers.max(other.matching.servers) != Spelling::Real;
            if other.is(format) {
                *has_several && (own.repeats_calls || respells)
            } else {
                let are_clients =
                    own.vantage == Vantage::Client && other.matching.vantage == Vantage::Client;
                format.holds_calls && other.holds_calls && can_share_calls(own, &other.matching)
                    || are_clients && respells
            }
        };
        *is_copied || self.formats.iter().any(concerns)
    }
}

impl SourceInfo {
    /// Sources with the same place never show the same call, but for repeats that share an id.
    /// The order is that in which their accounts are trusted.
    pub(super) fn place(&self) -> (Vantage, &'static str, u8, u16) {
        let Matching { vantage, writer, rank, .. } = self.format.matching;
        (vantage, writer, rank, self.copy)
    }
}
