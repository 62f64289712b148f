//! Copilot CLI's `events.jsonl`. It is mostly chat, of which nothing is kept.

use super::open_calls::{OpenCalls, Request, split_claude_name};
use crate::{
    formats::{
        Format, Matching, Sample, Vantage,
        claude_code::fail,
        reader::{Out, Reader, Skip, Source, object_if, stamp},
    },
    input::{Line, holds},
    json::Json,
    model::{Call, Name, Outcome, Stamp, Time, kind, mark},
};

pub static FORMAT: Format = Format {
    matching: Matching { repeats_calls: true, ..Matching::new("copilot-cli", Vantage::Client) },
    client: Some("Copilot CLI"),
    ..Format::new::<Copilot>("copilot-cli", recognises)
};

fn recognises(sample: &Sample) -> bool {
    sample.objects.iter().any(|line| {
        let [event, data] = line.pick(["type", "data"]);
        match event.keyword() {
            b"session.start" => data.get("copilotVersion").is_set(),
            b"tool.execution_start" | b"tool.execution_complete" => data.get("toolCallId").is_set(),
            _ => false,
        }
    })
}

enum Step {
    /// The client was started or has quit, so no open call will end now.
    Session,
    Start,
    Complete,
    Abort,
}

#[derive(Default)]
struct Copilot {
    session: Option<Name>,
    calls: OpenCalls,
}

impl Reader for Copilot {
    /// With the event's id and its data.
    type Event<'a> = (Step, Option<Stamp>, Json<'a>, Json<'a>);

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Self::Event<'a>, Skip> {
        let may_matter = holds!(line.text, "\"tool.execution_")
            || holds!(line.text, "\"session.")
            || holds!(line.text, "\"abort\"");
        let [event, timestamp, id, data] =
            object_if(line, source, may_matter)?.pick(["type", "timestamp", "id", "data"]);
        let step = match event.keyword() {
            b"session.start" | b"session.resume" | b"session.shutdown" => Step::Session,
            b"tool.execution_start" => Step::Start,
            b"tool.execution_complete" => Step::Complete,
            b"abort" => Step::Abort,
            _ => return Err(Skip::Ignored),
        };
        Ok((step, stamp(timestamp), id, data))
    }

    fn accept(&mut self, event: Self::Event<'_>, out: &mut Out) -> Result<(), Skip> {
        let (step, stamp, event_id, data) = event;
        let time = out.time(stamp);
        match step {
            Step::Session => {
                self.calls.end_all(out, |_| {});
                self.session = data.get("sessionId").text().or(self.session.take());
            }
            Step::Start => return self.start(event_id, data, time, out).ok_or(Skip::Ignored),
            Step::Complete => {
                let mut call = self.calls.take(data.get("toolCallId")).ok_or(Skip::Ignored)?;
                call.end(time, out.location());
                settle(&mut call, data);
                self.calls.lives.call(call, out);
            }
            Step::Abort => {
                let location = out.location();
                self.calls.end_all(out, |call| {
                    call.end(time, location.clone());
                    call.outcome = Outcome::Cancelled;
                });
            }
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.calls.lives.pause(out);
    }

    fn close(self, out: &mut Out) {
        self.calls.close(out);
    }
}

impl Copilot {
    /// `None` for a built-in tool.
    fn start(&mut self, event: Json, data: Json, time: Option<Time>, out: &mut Out) -> Option<()> {
        let [id, name, server, tool, arguments, transport] = data.object().pick([
            "toolCallId",
            "toolName",
            "mcpServerName",
            "mcpToolName",
            "arguments",
            "mcpTransport",
        ]);
        let (server, tool) =
            server.text().zip(tool.or(name).text()).or_else(|| split_claude_name(&name.str()?))?;
        let (identity, session) = (mark((event.raw(), id.raw())), self.session.clone());
        let (server, tool) = (Some(server), Some(tool));
        if let Some(transport) = transport.str() {
            self.calls.lives.of(server.clone()).launch.set_transport(&transport);
        }
        self.calls.begin(Request { server, tool, id, identity, arguments, session, time }, out);
        Some(())
    }
}

fn settle(call: &mut Call, data: Json) {
    let [success, error, telemetry] = data.object().pick(["success", "error", "toolTelemetry"]);
    if success.is_true() {
        return call.outcome = Outcome::Ok;
    }
    let logged = error.get("message").or(error).str().unwrap_or_default();
    let is_unknown_tool = logged.starts_with("Tool '") && logged.contains("' does not exist");
    if is_unknown_tool || matches!(error.get("code").keyword(), b"rejected" | b"denied") {
        return call.outcome = Outcome::NeverRan;
    }
    let message = logged.strip_prefix(&format!("MCP server '{}': ", call.server_name()));
    let message = message.unwrap_or(&logged);
    let message = message.strip_prefix("McpError: ").unwrap_or(message);
    let kind = match telemetry.get("properties").get("failure_category").keyword() {
        b"timeout" => kind::TIMEOUT,
        b"disconnected" | b"transport_failure" => kind::DISCONNECT,
        b"server_error" if message.starts_with("MCP error -") => kind::PROTOCOL_ERROR,
        b"server_error" => kind::TOOL_ERROR,
        _ => return fail(call, message),
    };
    call.fail(kind, Some(message.into()));
}
