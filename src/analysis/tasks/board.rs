//! The tasks of one server, as its events have left them.

use std::time::Duration;

use serde::Serialize;

use crate::model::{
    Location, Map, Name, Redact, Sentence, Set, TaskEvent, TaskNews, Text, Time, sentence,
};

/// The lines that tell of one event are written within this long.
const REPEAT: Duration = Duration::from_secs(10);
/// Counting stops here, so that a long chain does not take quadratic time.
const MOST_WAITING: usize = 1000;

/// In the order in which they are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TaskState {
    Blocked,
    Held,
    #[default]
    Todo,
    Done,
}

/// What an agent last said of a task.
#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Remark {
    pub time: Option<Time>,
    pub agent: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<u32>,
    pub text: Option<Text>,
    pub location: Location,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct Task {
    pub id: Option<Name>,
    pub name: Option<Text>,
    pub state: TaskState,
    pub holder: Option<Name>,
    /// When it came into this state.
    pub since: Option<Time>,
    pub handouts: u64,
    pub lost_leases: u64,
    pub progress: Option<Remark>,
    pub blocker: Option<Remark>,
    /// The ids of the tasks that it was said to wait on, some of which may be done by now.
    #[serde(skip)]
    pub needs: Vec<Name>,
    #[serde(skip)]
    pub is_deleted: bool,
}

impl Task {
    /// Its name in quotes, or else its id.
    pub fn title(&self) -> Sentence {
        match (&self.name, &self.id) {
            (Some(name), _) => sentence!["'", name, "'"],
            (None, Some(id)) => sentence!["task ", id],
            (None, None) => sentence!["a task"],
        }
    }

    pub fn is_open(&self) -> bool {
        self.state != TaskState::Done && !self.is_deleted
    }

    fn enter(&mut self, state: TaskState, event: &TaskEvent) {
        let holder = event.agent.clone().filter(|_| state == TaskState::Held);
        if (self.state, &self.holder) != (state, &holder) || event.news == TaskNews::HandedOut {
            (self.state, self.holder, self.since) = (state, holder, event.time);
        }
        self.blocker.take_if(|_| state != TaskState::Blocked);
        if state == TaskState::Held {
            self.needs.clear();
        }
    }

    fn apply(&mut self, event: &TaskEvent) {
        let remark = |percent, text: &Option<Text>| {
            let (time, agent, location) = (event.time, event.agent.clone(), event.location.clone());
            Some(Remark { time, agent, percent, text: text.clone(), location })
        };
        match &event.news {
            TaskNews::WaitsOn(ids) => {
                self.needs.extend_from_slice(ids);
                self.needs.sort_unstable();
                self.needs.dedup();
            }
            TaskNews::HandedOut => {
                // Only the Python log says that a lease was lost, but handing out a held task shows it.
                self.lost_leases += u64::from(self.state == TaskState::Held && self.handouts > 0);
                self.handouts += 1;
                self.enter(TaskState::Held, event);
            }
            TaskNews::Started => self.enter(TaskState::Held, event),
            // An agent that lost its lease may still report, even after another has finished.
            TaskNews::Progress { .. } | TaskNews::Done if self.state == TaskState::Done => {}
            TaskNews::Progress { percent, message } => {
                self.progress = remark(*percent, message);
                if self.state != TaskState::Held {
                    self.enter(TaskState::Held, event);
                }
            }
            TaskNews::Blocked(text) => {
                self.enter(TaskState::Blocked, event);
                self.blocker = remark(None, text);
            }
            TaskNews::LeaseLost => {
                self.lost_leases += 1;
                if self.state == TaskState::Held {
                    self.enter(TaskState::Todo, event);
                }
            }
            TaskNews::Reopened => self.enter(TaskState::Todo, event),
            TaskNews::Done => self.enter(TaskState::Done, event),
            TaskNews::Deleted => self.is_deleted = true,
            TaskNews::Named
            | TaskNews::ToldToWait
            | TaskNews::Gridlocked(_)
            | TaskNews::Remaining(_) => {}
        }
    }
}

#[derive(Default)]
pub struct Board<'a> {
    pub tasks: Vec<Task>,
    by_id: Map<&'a str, usize>,
    by_name: Map<&'a str, usize>,
    /// Each task's latest event, to tell another line about it from a new event.
    latest: Map<usize, &'a TaskEvent>,
    /// How many tasks were not done when the server last counted them.
    remaining: Option<u32>,
}

impl<'a> Board<'a> {
    /// Takes in the next event, and gives the place of its task, if it is news of one.
    pub fn apply(&mut self, event: &'a TaskEvent) -> Option<usize> {
        if let TaskNews::Remaining(count) = event.news {
            self.remaining = Some(count);
        }
        let at = self.find_or_add(event)?;
        if !matches!(event.news, TaskNews::WaitsOn(_)) {
            let is_repeat = |last: &TaskEvent| {
                let is_near =
                    last.time.zip(event.time).is_some_and(|(a, b)| a.distance(b) < REPEAT);
                is_near && (&last.news, &last.agent) == (&event.news, &event.agent)
            };
            if self.latest.get(&at).is_some_and(|last| is_repeat(last)) {
                return None;
            }
            self.latest.insert(at, event);
        }
        self.tasks[at].apply(event);
        Some(at)
    }

    fn find_or_add(&mut self, event: &'a TaskEvent) -> Option<usize> {
        let (id, name) = (event.task.as_deref(), event.name.as_deref());
        id.or(name)?;
        let namesake = || {
            let at = *self.by_name.get(name?)?;
            (id.is_none() || self.tasks[at].id.is_none()).then_some(at)
        };
        let at =
            id.and_then(|id| self.by_id.get(id).copied()).or_else(namesake).unwrap_or_else(|| {
                self.tasks.push(Task::default());
                self.tasks.len() - 1
            });
        if let Some(id) = id {
            self.by_id.insert(id, at);
            self.tasks[at].id.clone_from(&event.task);
        }
        if let Some(name) = name {
            self.by_name.insert(name, at);
            self.tasks[at].name.clone_from(&event.name);
        }
        Some(at)
    }

    /// By the server's own count, else by the tasks that are known. With neither, it is assumed to.
    pub fn has_work(&self) -> bool {
        let by_tasks = || self.tasks.is_empty() || self.tasks.iter().rev().any(Task::is_open);
        self.remaining.map_or_else(by_tasks, |count| count > 0)
    }

    /// The open tasks that a task waits on directly.
    pub fn waits_on(&self, at: usize) -> impl Iterator<Item = usize> {
        let task = &self.tasks[at];
        let needs = task.needs.iter().filter(move |_| task.is_open());
        needs
            .filter_map(|id| self.by_id.get(id.as_str()).copied())
            .filter(|&it| self.tasks[it].is_open())
    }

    pub fn dependents(&self) -> Dependents {
        let mut direct = vec![Vec::new(); self.tasks.len()];
        for at in 0..self.tasks.len() {
            self.waits_on(at).for_each(|needed| direct[needed].push(at));
        }
        Dependents(direct)
    }
}

/// For each task, those that wait on it directly.
pub struct Dependents(Vec<Vec<usize>>);

impl Dependents {
    /// Those that wait on a task, directly or through others. In a cycle it is among them itself.
    pub fn of(&self, at: usize) -> Vec<usize> {
        let (mut found, mut seen) = (vec![at], Set::default());
        let mut next = 0;
        while next < found.len() && found.len() <= MOST_WAITING {
            found.extend(self.0[found[next]].iter().filter(|&&it| seen.insert(it)));
            next += 1;
        }
        found.split_off(1)
    }

    pub fn count(&self, at: usize) -> u64 {
        self.of(at).into_iter().filter(|&it| it != at).count() as u64
    }
}

/// An event as a sentence. `None` for one that is no step in the task's history.
pub fn describe(event: &TaskEvent, task: &Task) -> Option<Sentence> {
    let agent = event.agent.as_ref().map_or_else(|| sentence!["someone"], Sentence::from);
    let quoted = |text: &Option<Text>| text.as_ref().map(|text| sentence![": ", text]);
    let title = task.title();
    Some(match &event.news {
        TaskNews::HandedOut => sentence![title, " was handed to ", agent],
        TaskNews::Started => sentence![agent, " started ", title],
        TaskNews::Progress { percent, message } => {
            let percent = percent.map_or("progress".into(), |percent| format!("{percent}%"));
            sentence![agent, " reported ", percent, " on ", title, quoted(message)]
        }
        TaskNews::Blocked(text) => sentence![agent, " reported a blocker on ", title, quoted(text)],
        TaskNews::LeaseLost => sentence![agent, " lost the lease on ", title],
        TaskNews::Reopened => sentence![agent, " reopened ", title],
        TaskNews::Done => sentence![agent, " finished ", title],
        TaskNews::Deleted => sentence![agent, " removed ", title],
        TaskNews::Named => sentence![agent, " wrote ", title],
        TaskNews::WaitsOn(_)
        | TaskNews::ToldToWait
        | TaskNews::Gridlocked(_)
        | TaskNews::Remaining(_) => return None,
    })
}
