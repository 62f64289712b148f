//! Lists the files in scope, tells their formats, and has the planner admit them.

use std::{fmt::Write, sync::Arc};

use anyhow::{Result, bail};

use super::{
    Scope,
    planner::{Admission, Planner},
    probe::{Content, Probe, Unusable},
};
use crate::{
    input::{self, Encoding, Found, Unpacker, map_all},
    model::{Needs, SourceReport, Time},
};

const UNRECOGNISED: &str = "no known format";

pub struct Plan {
    pub files: Vec<Found>,
    /// One for every file, by its index.
    pub reports: Vec<SourceReport>,
    /// The files of each log, in the order in which to read them.
    pub logs: Vec<Vec<Arc<Probe>>>,
    pub planner: Planner,
    pub needs: Needs,
    /// A path that the user named could not be read.
    pub incomplete: bool,
    pub skipped_until: Option<Time>,
}

impl Plan {
    /// Fails if there is nothing to read.
    pub fn new(scope: &Scope, needs: Needs) -> Result<Self> {
        let plan = Self::of(input::find(&scope.roots(), scope.confined), scope, needs);
        let has_logs = plan.reports.iter().any(|report| report.format.is_some());
        if !has_logs && !needs.every_line || plan.files.is_empty() && scope.places.is_empty() {
            bail!(nothing_found(scope, &plan.files, &plan.reports));
        }
        Ok(plan)
    }

    pub fn of(files: Vec<Found>, scope: &Scope, needs: Needs) -> Self {
        // A pipe cannot be read again, which a question that finds nothing recent may want to do.
        let has_pipe = files.iter().any(|found| found.size.is_none() && found.named);
        let horizon = scope
            .filter
            .since
            .filter(|_| !needs.every_line && !has_pipe)
            .map(|since| since - scope.lookback);
        let is_old = |probe: &Probe| horizon.is_some_and(|it| probe.ends_before(it, scope));
        let (files, probed): (_, Vec<_>) =
            probe_all(files, scope, &is_old, &Unpacker::default()).into_iter().unzip();
        let (reports, logs, incomplete, skipped_until) = Default::default();
        let mut plan = Self {
            files,
            reports,
            logs,
            planner: Planner::new(needs),
            needs,
            incomplete,
            skipped_until,
        };
        let mut probes = Vec::new();
        for (index, (found, probed)) in plan.files.iter().zip(probed).enumerate() {
            let mut report = SourceReport { path: found.label.clone(), ..SourceReport::default() };
            match probed {
                None => report.passed_over.clone_from(&found.passed_over),
                Some(Ok((is_old, mut probe))) => {
                    probe.index = index;
                    report.format = Some(probe.detected.format.name);
                    report.passed_over = is_old.then(|| "older than the period".into());
                    plan.skipped_until = plan.skipped_until.max(found.modified.filter(|_| is_old));
                    probes.extend((!is_old).then(|| Arc::from(probe)));
                }
                Some(Err(Unusable::Empty)) => report.passed_over = Some("empty".into()),
                Some(Err(Unusable::Unrecognised)) => {
                    report.passed_over = Some(UNRECOGNISED.into());
                    report.stats.problem = found.named.then(|| "it is in no known format".into());
                }
                Some(Err(Unusable::Unreadable(error))) => {
                    plan.incomplete |= found.named;
                    (report.passed_over, report.stats.problem) =
                        (Some("unreadable".into()), Some(error));
                }
            }
            plan.reports.push(report);
        }
        probes.sort_by_cached_key(|probe| Planner::order(probe));
        probes.into_iter().for_each(|probe| plan.admit(probe));
        plan
    }

    fn admit(&mut self, probe: Arc<Probe>) {
        match self.planner.admit(&probe) {
            Admission::Skip(reason) => self.reports[probe.index].passed_over = Some(reason),
            Admission::Read(log) if log == self.logs.len() => self.logs.push(vec![probe]),
            Admission::Read(log) => self.logs[log].push(probe),
            Admission::Replace { source, log } => {
                self.reports[source].passed_over = Some(format!("a copy of {}", probe.found.label));
                self.logs[log]
                    .iter_mut()
                    .filter(|it| it.index == source)
                    .for_each(|it| *it = probe.clone());
            }
        }
    }

    /// `None` if some of it is compressed or comes through a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        self.logs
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

/// Whether a log is too old to matter, and its probe. `None` for a file that was not opened.
type Probed = Option<Result<(bool, Box<Probe>), Unusable>>;

/// Tells each file's format, and puts the files inside archives and pastes in their place.
fn probe_all(
    files: Vec<Found>,
    scope: &Scope,
    is_old: &(dyn Fn(&Probe) -> bool + Sync),
    unpacker: &Unpacker,
) -> Vec<(Found, Probed)> {
    let contents = map_all(files, |found| {
        let content = match (&found.error, &found.passed_over) {
            (Some(error), _) => Some(Err(Unusable::Unreadable(error.clone()))),
            (None, Some(_)) => None,
            (None, None) => Some(Content::of(&found, scope)),
        };
        let is_old = matches!(&content, Some(Ok(Content::Log(probe))) if is_old(probe));
        (found, content, is_old)
    });
    let mut all = Vec::with_capacity(contents.len());
    for (found, content, was_old) in contents {
        let mut add_inner = |files| all.extend(probe_all(files, scope, is_old, unpacker));
        match content {
            Some(Ok(Content::Archive(pipe))) => add_inner(unpacker.unpack(&found, pipe)),
            Some(Ok(Content::Paste(logs))) => add_inner(logs),
            Some(Ok(Content::Log(probe))) => all.push((found, Some(Ok((was_old, probe))))),
            Some(Err(unusable)) => all.push((found, Some(Err(unusable)))),
            None => all.push((found, None)),
        }
    }
    all
}

fn nothing_found(scope: &Scope, files: &[Found], reports: &[SourceReport]) -> String {
    let unreadable: Vec<_> = reports
        .iter()
        .filter(|report| report.passed_over.as_deref() == Some("unreadable"))
        .collect();
    if let Some(first) = unreadable.first() {
        let problem = first.stats.problem.as_deref().unwrap_or_default();
        // Only the system's errors are about the path. The others say what to do themselves.
        let advice = if problem.contains("(os error") {
            "\nCheck the path and its permissions."
        } else {
            ""
        };
        return format!("cannot read {}: {problem}{advice}", first.path);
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
        const MOST_LISTED: usize = 5;
        let inside = reports.iter().filter(|report| !names.contains(&report.path));
        for SourceReport { path, passed_over, .. } in inside.clone().take(MOST_LISTED) {
            write!(message, "\n  {path}: {}", passed_over.as_deref().unwrap_or_default()).ok();
        }
        if let more @ 1.. = inside.count().saturating_sub(MOST_LISTED) {
            write!(message, "\n  and {more} more").ok();
        }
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
