//! Who holds what and since when, what waits on it, and what each agent is doing.

mod agents;
mod board;

use serde::Serialize;

pub use agents::{Agent, AgentState};
pub use board::{Board, Task, TaskState, describe};

use super::{Analysis, calls::List, correlate::was_told_to_wait, incidents::Fact};
use crate::model::{
    Call, Context, Filter, Map, Name, Needs, Record, Redact, Selection, TaskEvent, TaskNews, Text,
    Time,
};

/// The events that had happened by some moment.
#[derive(Clone)]
pub struct TaskLog {
    until: Option<Time>,
    events: Vec<TaskEvent>,
}

impl TaskLog {
    pub fn new(until: Option<Time>) -> Self {
        Self { until, events: Vec::new() }
    }

    pub fn has_happened(&self, time: Option<Time>) -> bool {
        self.until.is_none_or(|until| time < Some(until))
    }

    /// By server, and in order of time.
    pub fn finish(mut self) -> Vec<TaskEvent> {
        self.events.sort_by(|a, b| (&a.server, a.order()).cmp(&(&b.server, b.order())));
        self.events
    }
}

impl Analysis for TaskLog {
    fn needs(&self) -> Needs {
        Needs { tasks: true, ..Needs::default() }
    }

    #[inline]
    fn add(&mut self, record: &Record, selection: Selection) {
        match record {
            _ if selection == Selection::Rejected => {}
            Record::Task(event) if self.has_happened(event.time) => {
                self.events.push((**event).clone())
            }
            // A log without successes shows no hand-out that would end the wait.
            Record::Call(call)
                if was_told_to_wait(call)
                    && call.blind_spot.is_none()
                    && self.has_happened(call.time) =>
            {
                let wait = TaskEvent::new(
                    TaskNews::ToldToWait,
                    call.server_name().into(),
                    call.time,
                    call.location.clone(),
                );
                self.events.push(TaskEvent { agent: call.agent.clone(), ..wait });
            }
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        self.events.extend(other.events);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Row {
    #[serde(flatten)]
    pub task: Task,
    pub server: Name,
    /// How many open tasks wait on it, directly or through others.
    pub waiting: u64,
    /// The open tasks that it waits on directly.
    pub waits_on: Vec<Text>,
    /// Only for a task that was asked for by name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Fact>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Redact!)]
pub struct StateCounts {
    pub blocked: u64,
    pub held: u64,
    pub todo: u64,
    pub done: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Tasks {
    /// Blocked and held ones first, and among them those on which the most wait.
    #[serde(flatten)]
    pub list: List<Row>,
    pub states: StateCounts,
    pub agents: Vec<Agent>,
    /// The time of the latest event.
    pub as_of: Option<Time>,
}

#[derive(Clone)]
pub struct TasksBuilder {
    log: TaskLog,
    /// Each agent's latest call, by server and agent.
    calls: Map<[Name; 2], Call>,
}

impl TasksBuilder {
    pub fn new(until: Option<Time>) -> Self {
        Self { log: TaskLog::new(until), calls: Map::default() }
    }

    fn keep_later(&mut self, call: &Call) {
        let Some(agent) = &call.agent else { return };
        let key = [call.server_name().into(), agent.clone()];
        if self.calls.get(&key).is_none_or(|kept| kept.order() < call.order()) {
            self.calls.insert(key, call.clone());
        }
    }

    /// The filter picks among tasks and agents, whose state rests on every event.
    pub fn finish(self, filter: &Filter, limit: Option<usize>) -> Tasks {
        let events = self.log.finish();
        let (mut rows, mut agents) = (Vec::new(), Vec::new());
        for events in events.chunk_by(|a, b| a.server == b.server) {
            let (mut board, mut trails) = (Board::default(), Map::<_, agents::Trail>::default());
            let mut steps: Map<usize, Vec<&TaskEvent>> = Map::default();
            for event in events {
                let at = board.apply(event);
                at.into_iter().for_each(|at| steps.entry(at).or_default().push(event));
                event
                    .agent
                    .iter()
                    .for_each(|agent| trails.entry(agent).or_default().add(event, at));
            }
            let server = &events[0].server;
            agents.extend(agents::agents(server, &board, &trails, &self.calls));
            let dependents = board.dependents();
            for (at, task) in board.tasks.iter().enumerate() {
                let steps = steps.remove(&at).unwrap_or_default();
                if !is_picked(task, &steps, filter) {
                    continue;
                }
                let label =
                    |task: &Task| task.name.clone().or_else(|| task.id.as_deref().map(Text::from));
                let fact = |step: &&TaskEvent| {
                    Some(Fact::new(step.time, describe(step, task)?, &step.location))
                };
                rows.push(Row {
                    task: task.clone(),
                    server: server.clone(),
                    waiting: dependents.count(at),
                    waits_on: board.waits_on(at).filter_map(|it| label(&board.tasks[it])).collect(),
                    history: steps
                        .iter()
                        .filter(|_| !filter.resources.is_empty())
                        .filter_map(fact)
                        .collect(),
                });
            }
        }
        agents.retain(|agent| {
            filter.resources.is_empty()
                && (filter.agents.is_empty() || filter.agents.contains(&agent.name))
        });
        rows.sort_by_key(|row| (row.task.state, std::cmp::Reverse((row.waiting, row.task.since))));
        let count = |state| rows.iter().filter(|row| row.task.state == state).count() as u64;
        let [blocked, held, todo, done] =
            [TaskState::Blocked, TaskState::Held, TaskState::Todo, TaskState::Done].map(count);
        let as_of = events.iter().map(|event| event.time).max().flatten();
        Tasks {
            list: List::top(rows, limit),
            states: StateCounts { blocked, held, todo, done },
            agents,
            as_of,
        }
    }
}

/// Whether `word` is a task's id, or its name in any case.
pub fn is_called(task: &Task, word: &str) -> bool {
    task.id.as_deref() == Some(word)
        || task.name.as_deref().is_some_and(|name| name.to_lowercase() == word.to_lowercase())
}

fn is_picked(task: &Task, steps: &[&TaskEvent], filter: &Filter) -> bool {
    let is_by_agent =
        |step: &&TaskEvent| step.agent.as_ref().is_some_and(|agent| filter.agents.contains(agent));
    let blocker = task.blocker.as_ref().and_then(|blocker| blocker.text.as_deref());
    !task.is_deleted
        && (filter.resources.is_empty()
            || filter.resources.iter().any(|word| is_called(task, word)))
        && (filter.agents.is_empty() || steps.iter().any(is_by_agent))
        && (task.is_open() || filter.covers(task.since))
        && filter.greps([task.name.as_deref(), task.id.as_deref(), task.holder.as_deref(), blocker])
}

impl Analysis for TasksBuilder {
    fn needs(&self) -> Needs {
        Needs { context: Context::All, ..self.log.needs() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        self.log.add(record, selection);
        if let Record::Call(call) = record
            && selection != Selection::Rejected
            && self.log.has_happened(call.time)
        {
            self.keep_later(call);
        }
    }

    fn merge(&mut self, other: Self) {
        self.log.merge(other.log);
        other.calls.values().for_each(|call| self.keep_later(call));
    }
}

/// Each task's latest name, by its id.
#[derive(Clone, Default)]
pub struct TaskNames(Map<Name, (Option<Time>, Text)>);

impl TaskNames {
    fn insert(&mut self, id: &Name, time: Option<Time>, name: &Text) {
        if self.0.get(id).is_none_or(|(known, own)| (*known, &**own) < (time, name)) {
            self.0.insert(id.clone(), (time, name.clone()));
        }
    }

    /// Gives a call the name of the task that it is about.
    pub fn name(&self, call: &mut Call) {
        if let Some((_, name)) = call.resource.as_ref().and_then(|id| self.0.get(id)) {
            call.detail_mut().task_name = Some(name.clone());
        }
    }

    /// The ids of the tasks of this name, in any case.
    pub fn ids(&self, name: &str) -> Vec<Name> {
        let name = name.to_lowercase();
        self.0
            .iter()
            .filter(|(_, (_, own))| own.to_lowercase() == name)
            .map(|(id, _)| id.clone())
            .collect()
    }
}

impl Analysis for TaskNames {
    fn needs(&self) -> Needs {
        Needs { tasks: true, ..Needs::default() }
    }

    fn add(&mut self, record: &Record, _: Selection) {
        if let Record::Task(event) = record
            && let (Some(id), Some(name)) = (&event.task, &event.name)
        {
            self.insert(id, event.time, name);
        }
    }

    fn merge(&mut self, other: Self) {
        other.0.iter().for_each(|(id, (time, name))| self.insert(id, *time, name));
    }
}
