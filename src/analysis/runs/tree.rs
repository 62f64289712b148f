//! The parents and children of a run's steps, by index. Nothing here recurses.

use crate::model::{Map, Step};

pub struct Tree {
    pub roots: Vec<usize>,
    /// In order of start.
    pub children: Vec<Vec<usize>>,
    pub parents: Vec<Option<usize>>,
}

impl Tree {
    /// A step whose parent is missing is a root, and so is the first of any cycle.
    pub fn new(steps: &[Step]) -> Self {
        let by_id: Map<_, _> =
            steps.iter().enumerate().map(|(index, step)| (&step.id, index)).collect();
        let mut parents: Vec<_> =
            steps.iter().map(|step| by_id.get(step.parent.as_ref()?).copied()).collect();
        let mut reached_from = vec![None; steps.len()];
        for first in 0..steps.len() {
            let mut next = Some(first);
            while let Some(step) = next.filter(|&step| reached_from[step].is_none()) {
                reached_from[step] = Some(first);
                next = parents[step];
            }
            if let Some(again) =
                next.filter(|&step| step >= first && reached_from[step] == Some(first))
            {
                parents[again] = None;
            }
        }
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); steps.len()]);
        for (step, parent) in parents.iter().enumerate() {
            parent.map_or(&mut roots, |parent| &mut children[parent]).push(step);
        }
        Self { roots, children, parents }
    }

    /// Each step's depth and index.
    pub fn depth_first(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut stack: Vec<_> = self.roots.iter().rev().map(|&root| (0, root)).collect();
        std::iter::from_fn(move || {
            let (depth, step) = stack.pop()?;
            stack.extend(self.children[step].iter().rev().map(|&child| (depth + 1, child)));
            Some((depth, step))
        })
    }

    pub fn slowest_path(&self, steps: &[Step]) -> Vec<usize> {
        let timed =
            |step: &usize| steps[*step].duration.is_some() || !self.children[*step].is_empty();
        let slowest = |among: &[usize]| {
            among.iter().copied().rev().filter(timed).max_by_key(|&step| steps[step].duration)
        };
        std::iter::successors(slowest(&self.roots), |&step| slowest(&self.children[step])).collect()
    }

    /// The steps above `step`, the outermost first.
    pub fn ancestors(&self, step: usize) -> Vec<usize> {
        let mut above: Vec<_> =
            std::iter::successors(self.parents[step], |&step| self.parents[step]).collect();
        above.reverse();
        above
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_in_a_cycle_are_each_reached_once() {
        let step = |id: &str, parent: &str| Step {
            id: id.into(),
            parent: Some(parent.into()),
            ..Step::default()
        };
        let tree = Tree::new(&[
            step("leaf", "a"),
            step("a", "b"),
            step("b", "a"),
            step("self", "self"),
            step("lost", "gone"),
        ]);
        assert_eq!(
            tree.depth_first().collect::<Vec<_>>(),
            [(0, 1), (1, 0), (1, 2), (0, 3), (0, 4)]
        );
    }
}
