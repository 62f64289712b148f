//! The agent-event and realtime logs. They hold no calls, but say who an agent is and what it has.

use crate::{
    formats::{
        Sample,
        reader::{Out, Reader, Skip, Source, object_if, stamp},
    },
    input::{Line, holds},
    json::Json,
    model::{AgentEvent, AgentNews, Record, Stamp},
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

#[derive(Default)]
pub struct Events;

impl Reader for Events {
    type Event<'a> = (Stamp, AgentNews, Json<'a>);

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip> {
        let may_matter =
            holds!(line.text, "worker_registration") || holds!(line.text, "task_assignment");
        let line = object_if(line, source, may_matter)?;
        let [event, realtime, timestamp, data] =
            line.pick(["event_type", "type", "timestamp", "data"]);
        let news = match event.or(realtime).keyword() {
            b"worker_registration" => AgentNews::Registered,
            b"task_assignment" => AgentNews::Assigned,
            _ => return Err(Skip::Ignored),
        };
        // Realtime lines are flat.
        Ok((stamp(timestamp).ok_or(Skip::Damaged)?, news, data.or(line.json())))
    }

    fn accept(&mut self, (stamp, news, data): Self::Event<'_>, out: &mut Out) -> Result<(), Skip> {
        let [worker, agent, role, skills, task, task_id, task_name] = data.object().pick([
            "worker_id",
            "agent_id",
            "role",
            "skills",
            "task",
            "task_id",
            "task_name",
        ]);
        let description = match news {
            AgentNews::Assigned => task.get("name").or(task_name).text().unwrap_or_default(),
            AgentNews::Registered => {
                let role = role.str().unwrap_or_default();
                let skills = skills.items().filter_map(Json::str).collect::<Vec<_>>().join(", ");
                if skills.is_empty() { role.into() } else { format!("{role} ({skills})").into() }
            }
        };
        let agent = worker.or(agent).text().ok_or(Skip::Ignored)?;
        let time = out.time(Some(stamp)).ok_or(Skip::Damaged)?;
        let task = task.get("id").or(task_id).text();
        out.emit(Record::Agent(Box::new(AgentEvent {
            time,
            agent,
            news,
            task,
            description,
            location: out.location(),
        })));
        Ok(())
    }
}
