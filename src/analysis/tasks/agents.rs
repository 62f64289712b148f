//! What each agent is doing, or is waiting for.

use serde::Serialize;

use super::board::{Board, TaskState};
use crate::{
    analysis::correlate::was_told_to_wait,
    model::{
        Call, Location, Map, Name, Redact, Sentence, TaskEvent, TaskNews, Text, Time, sentence,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr, Redact!)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AgentState {
    /// Its latest call failed.
    Failing,
    Working,
    /// It asks for work, and is told to wait.
    Waiting,
    /// It holds nothing, and has not asked since its last task.
    Idle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Agent {
    pub name: Name,
    pub server: Name,
    pub state: AgentState,
    /// The name of the task that it holds.
    pub task: Option<Text>,
    pub since: Option<Time>,
    pub last_seen: Option<Time>,
    /// What it works on, the reason that it was given for waiting, or its error.
    pub detail: Sentence,
    pub location: Option<Location>,
}

/// An agent's part in the events so far.
#[derive(Default)]
pub struct Trail<'a> {
    last_seen: Option<Time>,
    /// The first of the waits with which its events end.
    waiting_since: Option<&'a TaskEvent>,
    /// Its latest step on a task, and how to say that.
    step: Option<(&'a TaskEvent, usize)>,
}

impl<'a> Trail<'a> {
    pub fn add(&mut self, event: &'a TaskEvent, task: Option<usize>) {
        if event.news != TaskNews::LeaseLost {
            self.last_seen = event.time;
        }
        if event.news == TaskNews::ToldToWait {
            self.waiting_since.get_or_insert(event);
        } else if let Some(task) = task {
            (self.waiting_since, self.step) = (None, Some((event, task)));
        }
    }
}

pub fn agents(
    server: &Name,
    board: &Board,
    trails: &Map<&Name, Trail>,
    calls: &Map<[Name; 2], Call>,
) -> Vec<Agent> {
    let callers = calls.keys().filter(|[own, _]| own == server).map(|[_, agent]| agent);
    let mut names: Vec<_> = trails.keys().copied().chain(callers).collect();
    names.sort_unstable();
    names.dedup();
    let held: Map<_, _> = board
        .tasks
        .iter()
        .filter(|it| it.state == TaskState::Held && it.is_open())
        .filter_map(|it| Some((it.holder.as_ref()?, it)))
        .collect();
    let nothing = Trail::default();
    let mut agents: Vec<_> = names
        .into_iter()
        .map(|name| {
            let (trail, task) = (trails.get(name).unwrap_or(&nothing), held.get(name));
            let call = calls.get(&[server.clone(), name.clone()]);
            let is_latest = |call: &&Call| call.time >= trail.last_seen;
            let failure =
                call.filter(is_latest).filter(|call| call.failed() && !call.is_harmless());
            let (state, since, detail) = match (failure, task, trail.waiting_since) {
                (Some(call), ..) => (
                    AgentState::Failing,
                    call.time,
                    sentence![call.tool.as_ref(), ": ", call.error.as_ref()],
                ),
                (_, Some(task), _) => {
                    (AgentState::Working, task.since, sentence!["on ", task.title()])
                }
                (_, _, Some(wait)) => {
                    let reason = call
                        .filter(|call| was_told_to_wait(call))
                        .and_then(|call| call.error.as_ref());
                    (
                        AgentState::Waiting,
                        wait.time,
                        if board.has_work() {
                            reason.into()
                        } else {
                            sentence!["every task is done"]
                        },
                    )
                }
                _ => {
                    let step =
                        trail.step.and_then(|(event, at)| super::describe(event, &board.tasks[at]));
                    (AgentState::Idle, trail.step.and_then(|(event, _)| event.time), step.into())
                }
            };
            Agent {
                name: name.clone(),
                server: server.clone(),
                state,
                task: task.and_then(|task| task.name.clone()),
                since,
                last_seen: trail.last_seen.max(call.and_then(|call| call.time)),
                detail,
                location: failure.map(|call| call.location.clone()),
            }
        })
        .collect();
    agents.sort_by_key(|agent| agent.state);
    agents
}
