//! The agent-event and realtime logs. They hold no calls, but say who an agent is, what it has,
//! how much work remains and when Marcus was started.

use super::{SERVER, tasks};
use crate::{
    formats::{
        Sample,
        reader::{Out, Reader, Skip, Source, object_if, stamp},
    },
    input::{Line, holds},
    json::Json,
    model::{AgentEvent, AgentNews, Name, Phase, Record, ServerEvent, Stamp, TaskNews, Time},
};

const TYPES: [&str; 15] = [
    "server_startup",
    "worker_registration",
    "task_request",
    "task_assignment",
    "progress_update",
    "context_requested",
    "ping_request",
    "ping_response",
    "planning_start",
    "planning_end",
    "client_registered",
    "project_state_refreshed",
    "project_state_refresh_error",
    "mcp_creating_response",
    "mcp_returning_response",
];

pub fn recognises(sample: &Sample) -> bool {
    sample.objects.iter().any(|line| {
        let [event, realtime, timestamp] = line.pick(["event_type", "type", "timestamp"]);
        timestamp.exists() && TYPES.iter().any(|known| event.or(realtime).is(known))
    })
}

#[derive(Clone, Copy)]
pub enum Kind {
    Agent(AgentNews),
    Board,
    Startup,
}

#[derive(Default)]
pub struct Events {
    /// The board is counted for every request, and seldom changes.
    remaining: Option<u32>,
}

impl Reader for Events {
    type Event<'a> = (Stamp, Kind, Json<'a>);

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip> {
        let may_matter = holds!(line.text, "worker_registration")
            || holds!(line.text, "task_assignment")
            || holds!(line.text, "server_startup")
            || source.needs.tasks && holds!(line.text, "project_state_refreshed");
        let line = object_if(line, source, may_matter)?;
        let [event, realtime, timestamp, data] =
            line.pick(["event_type", "type", "timestamp", "data"]);
        let kind = match event.or(realtime).keyword() {
            b"worker_registration" => Kind::Agent(AgentNews::Registered),
            b"task_assignment" => Kind::Agent(AgentNews::Assigned),
            b"project_state_refreshed" => Kind::Board,
            b"server_startup" => Kind::Startup,
            _ => return Err(Skip::Ignored),
        };
        // Realtime lines are flat.
        Ok((stamp(timestamp).ok_or(Skip::Damaged)?, kind, data.or(line.json())))
    }

    fn accept(&mut self, (stamp, kind, data): Self::Event<'_>, out: &mut Out) -> Result<(), Skip> {
        let time = out.time(Some(stamp));
        match kind {
            Kind::Agent(news) => read_agent(news, data, time.ok_or(Skip::Damaged)?, out)?,
            Kind::Board => {
                let counts =
                    data.get("project_state").object().pick(["total_tasks", "completed_tasks"]);
                let [Some(total), Some(done)] = counts.map(Json::number::<u32>) else {
                    return Err(Skip::Ignored);
                };
                let remaining = total.saturating_sub(done);
                if self.remaining.replace(remaining) != Some(remaining) {
                    out.emit(Record::Task(tasks::event(TaskNews::Remaining(remaining), time, out)));
                }
            }
            // It is written before the port is bound, so it does not show that the start went well.
            Kind::Startup => {
                let (server, phase, location) = (Some(SERVER), Phase::Starting, out.location());
                out.emit(Record::Server(ServerEvent {
                    time,
                    server,
                    phase,
                    hides_calls: true,
                    location,
                }));
            }
        }
        Ok(())
    }
}

fn read_agent(news: AgentNews, data: Json, time: Time, out: &mut Out) -> Result<(), Skip> {
    let [worker, agent, role, skills, task, task_id, task_name] = data.object().pick([
        "worker_id",
        "agent_id",
        "role",
        "skills",
        "task",
        "task_id",
        "task_name",
    ]);
    let agent: Name = worker.or(agent).text().ok_or(Skip::Ignored)?;
    let (name, task) = (task.get("name").or(task_name).text(), task.get("id").or(task_id).text());
    if news == AgentNews::Assigned && out.source.needs.tasks {
        let mut event = tasks::event(TaskNews::HandedOut, Some(time), out);
        (event.task, event.name, event.agent) = (task.clone(), name.clone(), Some(agent.clone()));
        out.emit(Record::Task(event));
    }
    let description = match news {
        AgentNews::Assigned => name.unwrap_or_default(),
        AgentNews::Registered => {
            let role = role.str().unwrap_or_default();
            let skills = skills.items().filter_map(Json::str).collect::<Vec<_>>().join(", ");
            if skills.is_empty() { role.into() } else { format!("{role} ({skills})").into() }
        }
    };
    let location = out.location();
    out.emit(Record::Agent(Box::new(AgentEvent {
        time,
        agent,
        news,
        task,
        description,
        location,
    })));
    Ok(())
}
