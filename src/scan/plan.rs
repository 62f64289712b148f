//! Decides which files to read, and which of them together.

use std::{fmt::Write, path::PathBuf};

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::{
    Scope,
    probe::{Probe, Unusable},
};
use crate::{
    formats::{Company, Format},
    input::{self, Encoding, Found, map_all, rotation_stem},
    model::{Map, Needs, SourceReport},
};

const UNRECOGNISED: &str = "no known format";

pub struct Plan {
    /// Each holds the sources of one reader, in the order that it reads them.
    pub lanes: Vec<Vec<Probe>>,
    /// One for every file found, by its index.
    pub reports: Vec<SourceReport>,
    /// A path that the user named could not be read.
    pub incomplete: bool,
    pub skipped_old: bool,
}

impl Plan {
    pub fn new(scope: &Scope, needs: Needs) -> Result<Self> {
        let files = input::find(&scope.roots(), scope.confined);
        let probed = map_all(files.iter().enumerate().collect(), |(index, found)| {
            match (&found.error, &found.passed_over) {
                (Some(error), _) => Some(Err(Unusable::Unreadable(error.clone()))),
                (None, Some(_)) => None,
                (None, None) => Some(Probe::new(found, index, scope, needs)),
            }
        });
        let mut plan =
            Self { lanes: Vec::new(), reports: Vec::new(), incomplete: false, skipped_old: false };
        let mut probes = Vec::new();
        for (found, probed) in files.iter().zip(probed) {
            let mut report = SourceReport { path: found.label.clone(), ..SourceReport::default() };
            match probed {
                None => report.passed_over.clone_from(&found.passed_over),
                Some(Ok(probe)) => {
                    report.format = Some(probe.source.format.name);
                    probes.push(probe);
                }
                Some(Err(Unusable::Empty)) => report.passed_over = Some("empty".into()),
                Some(Err(Unusable::Unrecognised)) => {
                    report.passed_over = Some(UNRECOGNISED.into());
                    report.reading.problem = found.named.then(|| "it is in no known format".into());
                }
                Some(Err(Unusable::Unreadable(error))) => {
                    plan.incomplete |= found.named;
                    (report.passed_over, report.reading.problem) =
                        (Some("unreadable".into()), Some(error));
                }
            }
            plan.reports.push(report);
        }
        if probes.is_empty() && !needs.every_line || files.is_empty() && scope.places.is_empty() {
            bail!(nothing_found(scope, &files, &plan.reports));
        }

        plan.pass_over(&mut probes, copies);
        plan.pass_over(&mut probes, twins);
        if !needs.diagnostics && !needs.every_line {
            plan.pass_over(&mut probes, |probes| {
                probes
                    .iter()
                    .map(|probe| {
                        (!probe.source.format.holds_calls).then(|| "holds no calls".into())
                    })
                    .collect()
            });
        }
        // A pipe cannot be read again, which a question that finds nothing recent may want to do.
        let may_skip = !needs.every_line && probes.iter().all(|probe| probe.found.size.is_some());
        if let Some(since) = scope.filter.since.filter(|_| may_skip) {
            let aged = map_all(probes, |probe| (probe.ends_before(since - scope.lookback), probe));
            let (old, before): (Vec<bool>, _) = aged.into_iter().unzip();
            probes = before;
            plan.skipped_old = old.contains(&true);
            plan.pass_over(&mut probes, |_| {
                old.iter().map(|old| old.then(|| "older than the period".into())).collect()
            });
        }
        plan.lanes = lanes(probes);
        Ok(plan)
    }

    /// Drops the probes for which `reasons` gives one.
    fn pass_over(
        &mut self,
        probes: &mut Vec<Probe>,
        reasons: impl FnOnce(&[Probe]) -> Vec<Option<String>>,
    ) {
        let mut reasons = reasons(probes).into_iter();
        probes.retain(|probe| {
            let report = &mut self.reports[probe.source.origin.index];
            report.passed_over = reasons.next().flatten();
            report.passed_over.is_none()
        });
    }

    /// `None` if some of it is compressed or comes through a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        self.lanes
            .iter()
            .flatten()
            .map(|probe| probe.found.size.filter(|_| probe.encoding == Encoding::Plain))
            .sum()
    }

    pub fn useful_threads(&self, chunk_size: usize) -> usize {
        if self.total_bytes().is_some_and(|bytes| bytes < chunk_size as u64 / 16) {
            1
        } else {
            rayon::current_num_threads()
        }
    }
}

/// A log beside its compressed copy. Of the two, the one that has grown since is read.
fn copies(probes: &[Probe]) -> Vec<Option<String>> {
    let mut reasons = vec![None; probes.len()];
    if probes.iter().all(|probe| probe.encoding != Encoding::Compressed) {
        return reasons;
    }
    let mut kept: Map<(String, u64), usize> = Map::default();
    for (at, probe) in probes.iter().enumerate().filter(|(_, probe)| probe.found.size.is_some()) {
        let first = kept
            .entry((rotation_stem(&probe.found.file_name()).into(), probe.opening))
            .or_insert(at);
        let other = &probes[*first];
        let packed_differently = probe.encoding.max(other.encoding) == Encoding::Compressed
            && (probe.encoding != other.encoding
                || probe.found.path.extension() != other.found.path.extension());
        if packed_differently && probe.is_start_of(other) {
            reasons[at] = Some(format!("a copy of {}", other.found.label));
        } else if packed_differently && other.is_start_of(probe) {
            reasons[std::mem::replace(first, at)] =
                Some(format!("a copy of {}", probe.found.label));
        }
    }
    reasons
}

/// A log whose every record is also in another.
fn twins(probes: &[Probe]) -> Vec<Option<String>> {
    if probes.iter().all(|probe| probe.source.format.part_of.is_none()) {
        return Vec::new();
    }
    let marks = |probe: &'_ Probe, format: &'static str| {
        probe.detected.twin_marks.clone().into_iter().map(move |mark| (format, mark))
    };
    let wholes: Map<_, _> = probes
        .iter()
        .flat_map(|probe| marks(probe, probe.source.format.name).map(move |key| (key, probe)))
        .collect();
    let reason = |probe: &Probe| {
        let whole = marks(probe, probe.source.format.part_of?).find_map(|key| wholes.get(&key))?;
        Some(format!("all of it is in {}", whole.found.file_name()))
    };
    probes.iter().map(reason).collect()
}

#[derive(PartialEq, Eq, Hash)]
enum LaneKey {
    Source(usize),
    Log(&'static str, PathBuf),
    Group(&'static str),
}

/// Which sources one is read with, given which formats are `present`.
fn lane_key(probe: &Probe, present: &[&Format]) -> LaneKey {
    let is_led = |group| present.iter().any(|other| other.company == Company::Always(group));
    match probe.source.format.company {
        Company::Rotations => LaneKey::Log(
            probe.source.format.name,
            probe.found.path.with_file_name(rotation_stem(&probe.found.file_name())),
        ),
        Company::Always(group) => LaneKey::Group(group),
        Company::Joins(group) if is_led(group) => LaneKey::Group(group),
        Company::Alone | Company::Joins(_) => LaneKey::Source(probe.source.origin.index),
    }
}

pub fn distinct_formats<'a>(formats: impl Iterator<Item = &'a Probe>) -> Vec<&'static Format> {
    let mut distinct: Vec<&'static Format> = Vec::new();
    for format in formats.map(|probe| probe.source.format) {
        if !distinct.iter().any(|known| known.is(format)) {
            distinct.push(format);
        }
    }
    distinct
}

fn lanes(mut probes: Vec<Probe>) -> Vec<Vec<Probe>> {
    probes.sort_by_cached_key(|probe| {
        (probe.source.format.rank(), probe.detected.first_stamp, probe.found.modified)
    });
    let present = distinct_formats(probes.iter());
    let mut lanes: IndexMap<_, Vec<Probe>> = IndexMap::new();
    for probe in probes {
        let lane = lanes.entry(lane_key(&probe, &present)).or_insert_with(|| Vec::with_capacity(1));
        if let Some(before) = lane.last_mut() {
            // `server.log.1` was rotated, but `server-1` is more likely another server.
            let name = before.found.file_name();
            before.source.is_rotated = before.source.format.company == Company::Rotations
                && rotation_stem(&name).contains('.')
                && rotation_stem(&name) != name;
        }
        lane.push(probe);
    }
    lanes.into_values().collect()
}

fn nothing_found(scope: &Scope, files: &[Found], reports: &[SourceReport]) -> String {
    let unreadable: Vec<_> = reports
        .iter()
        .filter(|report| report.passed_over.as_deref() == Some("unreadable"))
        .collect();
    if let Some(first) = unreadable.first() {
        let problem = first.reading.problem.as_deref().unwrap_or_default();
        return format!(
            "cannot read {}: {problem}\nCheck the path and its permissions.",
            first.path
        );
    }
    let mut message = String::new();
    if scope.places.is_empty() {
        let names: Vec<_> =
            scope.roots().iter().map(|path| input::label(path, scope.confined)).take(3).collect();
        let unknown = reports
            .iter()
            .filter(|report| report.passed_over.as_deref() == Some(UNRECOGNISED))
            .count();
        let why = match (files.len(), unknown) {
            (0, _) => "there are no files",
            (_, 0) => "there is nothing but empty files and files not named like logs",
            _ => "nothing there is in a known format",
        };
        write!(message, "no MCP logs in {}: {why}.", names.join(", ")).ok();
    } else {
        message.push_str("no MCP logs found. With no path it reads ./logs, or else these places:");
        for place in &scope.places {
            write!(
                message,
                "\n  {:<15} {}",
                place.writer,
                input::label(&place.path, scope.confined)
            )
            .ok();
        }
    }
    message
        + "\nmcplog reads the logs of Marcus, Claude Desktop, Claude Code, Codex, VS Code,\
           \nPython MCP servers and others. Name a file or folder, see why each was passed\
           \nover with `mcplog sources PATH`, or set the format with --input-format."
}
