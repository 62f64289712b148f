//! Gemini CLI's session files. They are mostly chat, of which nothing is kept.
//!
//! A message is written again whenever one of its calls changes state. Older versions keep the
//! session as one JSON document, which has only the last state.

use super::open_calls::{OpenCalls, Request, split_claude_name};
use crate::{
    formats::{
        Format, Matching, Sample, Vantage,
        claude_code::fail,
        reader::{Out, Reader, Skip, Source, object_if, stamp},
        rpc::tool_error_text,
    },
    input::{Line, holds},
    json::Json,
    model::{Call, Mark, Name, Outcome, Set, kind, mark},
};

pub static FORMAT: Format = Format {
    // A file that is rewritten as one document cannot be read from its end.
    skippable_when_old: false,
    matching: Matching { repeats_calls: true, ..Matching::new("gemini-cli", Vantage::Client) },
    client: Some("Gemini CLI"),
    ..Format::new::<Gemini>("gemini-cli", recognises)
};

fn recognises(sample: &Sample) -> bool {
    // The sample may hold only the start of a document.
    let opens_session = |line: &[u8]| {
        let start = &line[..line.len().min(200)];
        start.starts_with(b"{\"sessionId\"") && holds!(start, "\"projectHash\"")
    };
    sample.any_line(opens_session)
        || sample.has_keys(["sessionId", "projectHash"])
        || sample.objects.iter().any(|it| it.get("type").is("gemini") && it.get("id").is_set())
}

struct Row<'a> {
    session: Json<'a>,
    /// Each with the id of its message.
    calls: Vec<(Json<'a>, Json<'a>)>,
}

#[derive(Default)]
struct Gemini {
    session: Option<Name>,
    calls: OpenCalls,
    ended: Set<Option<Mark>>,
}

impl Reader for Gemini {
    type Event<'a> = Row<'a>;

    fn parse<'a>(line: &Line<'a>, source: &Source) -> Result<Row<'a>, Skip> {
        let may_matter = holds!(line.text, "\"toolCalls\"") || holds!(line.text, "\"projectHash\"");
        let row = object_if(line, source, may_matter)?;
        let [session, messages, update] = row.pick(["sessionId", "messages", "$set"]);
        let messages = messages.or(update.get("messages")).items().chain([row.json()]);
        let calls = messages.flat_map(|message| {
            let [id, calls] = message.object().pick(["id", "toolCalls"]);
            calls.items().map(move |call| (id, call))
        });
        Ok(Row { session, calls: calls.collect() })
    }

    fn accept(&mut self, row: Row, out: &mut Out) -> Result<(), Skip> {
        self.session = row.session.text().or(self.session.take());
        let mut is_used = row.session.is_set();
        for (message, call) in row.calls {
            is_used |= self.tool_call(message, call, out).is_some();
        }
        if is_used { Ok(()) } else { Err(Skip::Ignored) }
    }

    fn pause(&mut self, out: &mut Out) {
        self.calls.lives.pause(out);
    }

    fn close(self, out: &mut Out) {
        self.calls.close(out);
    }
}

impl Gemini {
    /// `None` for a built-in tool, and for a call that has ended before.
    fn tool_call(&mut self, message: Json, call: Json, out: &mut Out) -> Option<()> {
        let [id, name, display_name, arguments, status, timestamp, result] = call.object().pick([
            "id",
            "name",
            "displayName",
            "args",
            "status",
            "timestamp",
            "result",
        ]);
        let (server, tool) = names(&display_name.str().unwrap_or_default(), &name.str()?)?;
        // A short id was counted up by the model, and may come again in another message.
        let identity = mark((id.raw(), (id.raw().len() <= 16).then_some(message.raw())));
        if self.ended.contains(&identity) {
            return None;
        }
        let (time, session) = (out.time(stamp(timestamp)), self.session.clone());
        let request = Request { server, tool: Some(tool), id, identity, arguments, session, time };
        if !matches!(status.keyword(), b"success" | b"error" | b"cancelled") {
            self.calls.begin(request, out);
            return Some(());
        }
        let mut call = match self.calls.take(id) {
            Some(mut call) => {
                call.end(time, out.location());
                call
            }
            None => request.into_call(out),
        };
        let error = || response(result).get("error").str().unwrap_or_default();
        match status.keyword() {
            b"success" => call.outcome = Outcome::Ok,
            _ if call.server.is_none() || never_ran(&error()) => call.outcome = Outcome::NeverRan,
            b"cancelled" => call.outcome = Outcome::Cancelled,
            _ => apply_error(&mut call, &error()),
        }
        self.ended.insert(identity);
        self.calls.lives.call(call, out);
        Some(())
    }
}

/// From `reserve (shop MCP Server)`. A tool that does not exist has only the name that was asked for.
fn names(display_name: &str, name: &str) -> Option<(Option<Name>, Name)> {
    let known = display_name.strip_suffix(" MCP Server)").and_then(|it| it.split_once(" ("));
    match known.map(|(tool, server)| (server.into(), tool.into())).or(split_claude_name(name)) {
        Some((server, tool)) => Some((Some(server), tool)),
        None => name.starts_with("mcp_").then(|| (None, name.into())),
    }
}

/// What the model is told, from a list of parts.
fn response(parts: Json) -> Json {
    let mut responses = parts.items().map(|part| part.get("functionResponse").get("response"));
    responses.find(|response| response.is_set()).unwrap_or_default()
}

fn never_ran(error: &str) -> bool {
    const STARTS: [&str; 5] = [
        "params/",
        "params must ",
        "Tool execution denied by policy",
        "Tool execution for \"",
        "Tool \"",
    ];
    const DECLINED: [&str; 2] = ["User did not allow tool call", "User denied execution"];
    STARTS.iter().any(|start| error.starts_with(start))
        || error.starts_with("[Operation Cancelled]")
            && DECLINED.iter().any(|reason| error.contains(reason))
}

/// `MCP tool 'T' reported tool error for function call: ARGUMENTS with response: PARTS`. Only the
/// message in the parts is kept, since the rest holds argument values.
fn apply_error(call: &mut Call, error: &str) {
    let Some((summary, rest)) = error.split_once(" for function call: ") else {
        return fail(call, error);
    };
    let parts = Json::leading(rest.as_bytes()).and_then(|arguments| {
        Json::leading(
            rest.get(arguments.raw().len()..)?.strip_prefix(" with response: ")?.as_bytes(),
        )
    });
    let response = response(parts.unwrap_or_default());
    let result = response.get("error").or(response);
    match result.get("message").str() {
        Some(clients_own) => fail(call, &clients_own),
        None => call.fail(kind::TOOL_ERROR, tool_error_text(result).or(Some(summary.into()))),
    }
}
