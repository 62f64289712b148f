//! Admits files one at a time: each is read as part of some log, or skipped for a reason.

use std::{path::PathBuf, sync::Arc};

use super::probe::Probe;
use crate::{
    formats::Grouping,
    input::{Encoding, rotation_stem},
    model::{Map, Needs, fingerprint},
    reconcile::{SourceInfo, Sources},
};

pub enum Admission {
    /// With the number of its log.
    Read(usize),
    /// It holds all of the source with this index and more, and takes its place in that log.
    Replace {
        source: usize,
        log: usize,
    },
    Skip(String),
}

pub struct Planner {
    needs: Needs,
    pub sources: Sources,
    admitted: Map<usize, Arc<Probe>>,
    /// The sources in which to look for a file's lines, by what they would have in common with it.
    by_key: Map<u64, Vec<usize>>,
    logs: Map<(&'static str, PathBuf, u16), usize>,
    log_count: usize,
}

impl Planner {
    pub fn new(needs: Needs) -> Self {
        let (sources, admitted, by_key, logs, log_count) = Default::default();
        Self { needs, sources, admitted, by_key, logs, log_count }
    }

    /// Files are best admitted in this order: originals before what may repeat them, and the files
    /// of a log as they were written.
    pub fn order(probe: &Probe) -> impl Ord + use<> {
        let detected = &probe.detected;
        let is_derived = (detected.format.part_of.is_some(), detected.layout.wrapper.is_some());
        (is_derived, detected.first_stamp, probe.found.modified, probe.found.path.clone())
    }

    pub fn admit(&mut self, probe: &Arc<Probe>) -> Admission {
        let format = probe.detected.format;
        if !(format.is_needed)(self.needs) && !self.needs.every_line {
            return Admission::Skip("holds no calls".into());
        }
        let whole = format
            .part_of
            .and_then(|whole| self.alike(probe, whole).find(|it| probe.lies_within(it)));
        if let Some(whole) = whole {
            return Admission::Skip(format!("all of it is in {}", whole.found.file_name()));
        }
        let (mut replaced, mut repeated) = (None, Vec::new());
        for other in self.alike(probe, format.name) {
            if may_be_copies(probe, other) && probe.is_start_of(other) {
                return Admission::Skip(format!("a copy of {}", other.found.label));
            } else if replaced.is_none() && may_be_copies(probe, other) && other.is_start_of(probe)
            {
                replaced = Some(other.index);
            } else if !format.matching.repeats_calls && begin_alike(probe, other) {
                repeated.push(other.index);
            }
        }
        self.admitted.insert(probe.index, probe.clone());
        keys(probe, format.name)
            .for_each(|key| self.by_key.entry(key).or_default().push(probe.index));
        if let Some((source, info)) =
            replaced.and_then(|source| Some((source, self.sources.get(source)?)))
        {
            self.forget(source);
            self.sources.insert(probe.index, info);
            return Admission::Replace { source, log: info.log };
        }
        let mut copy = 0;
        for info in repeated.iter().filter_map(|&other| self.sources.mark_copied(other)) {
            copy = copy.max(info.saturating_add(1));
        }
        let log = self.log_of(probe, copy);
        self.sources.insert(
            probe.index,
            SourceInfo { format, log, copy, is_copied: copy > 0, is_zoneless: false },
        );
        Admission::Read(log)
    }

    /// The source is gone, so no later file can be compared with it.
    pub fn forget(&mut self, source: usize) {
        self.admitted.remove(&source);
    }

    /// The source goes on in another file, or under another name.
    pub fn moved(&mut self, probe: Arc<Probe>) {
        self.admitted.insert(probe.index, probe);
    }

    /// The admitted files of a format that share a first line or a name with `probe`.
    fn alike(&self, probe: &Probe, format: &str) -> impl Iterator<Item = &Probe> {
        /// Comparing with more would cost time for every one of thousands of like files.
        const MOST: usize = 8;
        let lists = keys(probe, format).filter_map(|key| self.by_key.get(&key));
        let mut indices: Vec<_> = lists.flat_map(|list| list.iter().rev().take(MOST)).collect();
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().filter_map(|index| self.admitted.get(index).map(|probe| &**probe))
    }

    fn log_of(&mut self, probe: &Probe, copy: u16) -> usize {
        let (format, path, name) =
            (probe.detected.format, &probe.found.path, probe.found.file_name());
        let shared = match format.grouping {
            // `server.log.1` was rotated, but `server-1` is more likely another server.
            Grouping::Rotations if rotation_stem(&name).contains('.') => {
                Some(path.with_file_name(rotation_stem(&name)))
            }
            Grouping::Folder => path.parent().map(PathBuf::from),
            Grouping::Rotations | Grouping::EachFile => None,
        };
        let new = self.log_count;
        let log = shared
            .map_or(new, |shared| *self.logs.entry((format.name, shared, copy)).or_insert(new));
        self.log_count += usize::from(log == new);
        log
    }
}

/// A log and its part, as Marcus writes them, differ in the first word of their names.
fn keys(probe: &Probe, format: &str) -> impl Iterator<Item = u64> {
    let name = probe.found.file_name();
    let stem = rotation_stem(&name);
    let by_name = fingerprint((
        probe.found.path.parent(),
        stem.split_once('_').map_or(stem, |(_, rest)| rest),
    ));
    let marks = probe.detected.marks.iter().copied();
    marks
        .chain([by_name, fingerprint((stem, probe.opening))])
        .map(move |key| fingerprint((format, key)))
}

/// Whether the first stamped line of one is among the first of the other.
fn begin_alike(one: &Probe, other: &Probe) -> bool {
    let holds = |a: &Probe, b: &Probe| {
        a.detected.marks.first().is_some_and(|mark| b.detected.marks.contains(mark))
    };
    holds(one, other) || holds(other, one)
}

/// Equal text with no time in it can come from two runs, unless the names say that it is one file.
fn may_be_copies(one: &Probe, other: &Probe) -> bool {
    let [name, other_name] = [one, other].map(|probe| probe.found.file_name());
    let is_repacked = one.encoding.max(other.encoding) == Encoding::Compressed
        && (one.encoding != other.encoding
            || one.found.path.extension() != other.found.path.extension());
    let is_dated = rotation_stem(&name).bytes().filter(u8::is_ascii_digit).count() >= 14;
    let is_one_name = rotation_stem(&name) == rotation_stem(&other_name);
    let server = |probe: &Probe| (probe.detected.format.server_in_path)(&probe.found.path);
    one.found.size.and(other.found.size).is_some()
        && (begin_alike(one, other)
            || is_one_name && (is_repacked || is_dated) && server(one) == server(other))
}
