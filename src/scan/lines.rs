//! The lines around one line of a source, as they stand in it.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use bumpalo::Bump;

use super::{Scope, plan::Plan, probe::Probe};
use crate::{
    formats::Source,
    input::Found,
    model::{Location, Needs},
};

impl Scope {
    /// Where `line` of the source at `path` is, and the records from `reach` lines before it to as many after.
    /// The source must be in this scope, so no other file can be read this way.
    pub fn lines_around(
        &self,
        path: &str,
        line: u64,
        reach: u64,
    ) -> Result<(Location, Vec<(u64, String)>)> {
        let plan = Plan::new(self, Needs::default())?;
        let real = Path::new(path).canonicalize().ok().filter(|_| !self.confined);
        let is_named = |found: &Found| {
            found.label == path || real.is_some() && found.path.canonicalize().ok() == real
        };
        // The parts of a paste share its name.
        let has_line = |found: &Found| {
            found
                .line_numbers()
                .is_none_or(|numbers| numbers.iter().any(|&it| u64::from(it) == line))
        };
        let is_log = |index: usize| plan.reports[index].format.is_some();
        let index = (0..plan.files.len())
            .find(|&at| is_named(&plan.files[at]) && has_line(&plan.files[at]) && is_log(at));
        let index = index.with_context(|| {
            format!("{path} is not among the logs; `mcplog sources` lists them")
        })?;
        let probe = Probe::new(&plan.files[index], index, self)
            .ok()
            .with_context(|| format!("cannot read {path} again"))?;

        let Source { origin, layout, .. } = probe.source(self, Needs::default());
        let (mut chunks, mut before, mut lines) = (probe.chunks(self.chunk_size)?, 0, Vec::new());
        let wanted = line.saturating_sub(reach)..=line.saturating_add(reach);
        while before < *wanted.end() {
            let (chunk, arena) = (chunks.cut(), Bump::new());
            let count = layout.for_each(chunk.text(), &arena, |record| {
                let number = layout.line_number(before + u64::from(record.index) + 1);
                if wanted.contains(&number) {
                    lines.push((number, String::from_utf8_lossy(record.text).into()));
                }
            });
            before += if chunk.overlong { 1 } else { u64::from(count.lines) };
            if chunk.last {
                break;
            }
        }
        ensure!(
            line > 0 && line <= layout.line_number(before),
            "{path} has no line {line}; it has {before}"
        );

        Ok((Location { origin: Arc::new(origin), line }, lines))
    }
}
