//! Where two runs part ways.

use std::{collections::VecDeque, time::Duration};

use serde::Serialize;

use super::{Contract, Row, tree::Tree};
use crate::model::{Map, Millis, Name, Redact, Run, Step, Text};

/// Durations always differ a little. Twice as long, and by this much, is a change.
const NOTABLE: Duration = Duration::from_millis(100);
/// Deeper steps are named by the last few of their wrappers only.
const LONGEST_PATH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    Added,
    Removed,
    Status,
    Error,
    Model,
    Observation,
    Duration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Difference {
    pub change: Change,
    /// The names of the step and those above it. Empty for the run itself.
    pub path: Vec<Name>,
    pub before: Option<Text>,
    pub after: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct RunComparison {
    pub before: Row,
    pub after: Row,
    /// The first difference, by the order of work, that is not only one of timing.
    pub first_divergence: Option<Difference>,
    pub rows: Vec<Difference>,
}

type Pair = (Option<usize>, Option<usize>);

enum Task {
    Enter(Pair),
    Leave(usize, usize),
}

/// Pairs siblings by name and type, in order, with those left over where they stood.
fn pair_siblings(left: (&[Step], &[usize]), right: (&[Step], &[usize])) -> Vec<Pair> {
    let mut unused: Map<_, VecDeque<usize>> = Map::default();
    right.1.iter().enumerate().for_each(|(at, &step)| {
        unused.entry((&right.0[step].name, &right.0[step].category)).or_default().push_back(at)
    });
    let partners: Vec<_> = left
        .1
        .iter()
        .map(|&step| unused.get_mut(&(&left.0[step].name, &left.0[step].category))?.pop_front())
        .collect();
    let mut added: Vec<usize> = unused.into_values().flatten().collect();
    added.sort_unstable_by(|a, b| b.cmp(a));
    let mut pairs = Vec::new();
    for (&step, partner) in left.1.iter().zip(partners) {
        while let Some(at) = added.pop_if(|at| partner.is_some_and(|partner| *at < partner)) {
            pairs.push((None, Some(right.1[at])));
        }
        pairs.push((Some(step), partner.map(|at| right.1[at])));
    }
    pairs.extend(added.into_iter().rev().map(|at| (None, Some(right.1[at]))));
    pairs
}

fn status(status: crate::model::Status) -> Option<Text> {
    Some(<&str>::from(status).into())
}

/// What differs between two steps, as a change with what stood before and after it.
fn changes(old: &Step, new: &Step) -> Vec<(Change, Option<Text>, Option<Text>)> {
    let millis =
        |took: Option<Millis>| took.map(|took| format!("{} ms", took.get().round()).into());
    let notable = |(a, b): (Millis, Millis)| {
        a.max(b).0 >= a.min(b).0.saturating_mul(2) && a.0.abs_diff(b.0) >= NOTABLE
    };
    let model = |step: &Step| step.model.as_deref().map(Text::from);
    let mut changes = vec![
        (Change::Status, status(old.status), status(new.status)),
        (Change::Error, old.error.clone(), new.error.clone()),
        (Change::Model, model(old), model(new)),
    ];
    changes.extend(
        old.duration
            .zip(new.duration)
            .is_some_and(notable)
            .then(|| (Change::Duration, millis(old.duration), millis(new.duration))),
    );
    changes.retain(|(_, before, after)| before != after);
    changes
}

pub fn compare(before: &Run, after: &Run) -> RunComparison {
    let (old, new) = (Tree::new(&before.steps), Tree::new(&after.steps));
    let enter = |left: &[usize], right: &[usize]| {
        pair_siblings((&before.steps, left), (&after.steps, right))
            .into_iter()
            .rev()
            .map(Task::Enter)
    };
    let (mut rows, mut path) = (Vec::new(), Vec::<Name>::new());
    let mut note = |path: &[Name], (change, before, after)| {
        rows.push(Difference {
            change,
            path: path[path.len().saturating_sub(LONGEST_PATH)..].to_vec(),
            before,
            after,
        });
    };
    // A step is judged after its children, since it is their errors that it passes on.
    let mut tasks: Vec<_> = enter(&old.roots, &new.roots).collect();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Enter((Some(left), Some(right))) => {
                path.push(before.steps[left].name.clone());
                tasks.push(Task::Leave(left, right));
                tasks.extend(enter(&old.children[left], &new.children[right]));
                continue;
            }
            Task::Enter((left, right)) => {
                let (left, right) =
                    (left.map(|at| &before.steps[at]), right.map(|at| &after.steps[at]));
                path.push(left.or(right).map(|step| step.name.clone()).unwrap_or_default());
                let change = if left.is_some() { Change::Removed } else { Change::Added };
                note(
                    &path,
                    (
                        change,
                        left.and_then(|step| status(step.status)),
                        right.and_then(|step| status(step.status)),
                    ),
                );
            }
            Task::Leave(left, right) => changes(&before.steps[left], &after.steps[right])
                .into_iter()
                .for_each(|change| note(&path, change)),
        }
        path.pop();
    }
    let names: indexmap::IndexSet<_> =
        before.observations.iter().chain(&after.observations).map(|it| &it.name).collect();
    for name in names {
        let verdict = |run: &Run| {
            run.observations
                .iter()
                .rfind(|it| it.name == name)
                .map(|it| Text::from(if it.failed { "failed" } else { "not failed" }))
        };
        if verdict(before) != verdict(after) {
            note(
                std::slice::from_ref(name),
                (Change::Observation, verdict(before), verdict(after)),
            );
        }
    }
    let as_step = |run: &Run| Step {
        status: run.status,
        error: run.error.clone(),
        duration: run.duration,
        ..Step::default()
    };
    changes(&as_step(before), &as_step(after)).into_iter().for_each(|change| note(&[], change));

    let first_divergence = rows.iter().find(|row| row.change != Change::Duration).cloned();
    let row = |run| Row::new(run, &Contract::default(), false);
    RunComparison { before: row(before), after: row(after), first_divergence, rows }
}
