//! The tool calls in opencode's database, a row each.

use super::open_calls::{Request, split_claude_name};
use crate::{
    formats::{
        Format, Matching, Spelling, Vantage,
        claude_code::fail,
        lifecycle::Lifecycles,
        reader::{Out, Reader, Skip, Source, object, stamp},
    },
    input::Line,
    json::{Json, Object},
    model::{Call, Name, Outcome, mark},
};

pub static FORMAT: Format = Format {
    skippable_when_old: false,
    matching: Matching {
        repeats_calls: true,
        servers: Spelling::KeepsDashes,
        tools: Spelling::KeepsDashes,
        ..Matching::new("opencode", Vantage::Client)
    },
    client: Some("opencode"),
    ..Format::new::<Opencode>("opencode-database", |it| super::is_database_of("opencode", it))
};

/// The built-in tools whose names look like `SERVER_TOOL`.
const BUILT_IN: [&str; 8] = [
    "apply_patch",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
    "lsp_diagnostics",
    "lsp_hover",
    "plan_enter",
    "plan_exit",
];

#[derive(Default)]
struct Opencode {
    /// The configured servers, each with how its tools' names begin.
    servers: Vec<(Name, String)>,
    lives: Lifecycles,
}

impl Reader for Opencode {
    type Event<'a> = Object<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Object<'a>, Skip> {
        object(line)
    }

    fn accept(&mut self, row: Object, out: &mut Out) -> Result<(), Skip> {
        let [servers, id, call_id, session, name, status, arguments, error, start, end] =
            row.pick([
                "servers", "id", "call", "session", "tool", "status", "input", "error", "start",
                "end",
            ]);
        if servers.is_array() {
            let with_prefix = |name: Name| {
                let prefix = format!("{}_", Spelling::KeepsDashes.apply(&name));
                (name, prefix)
            };
            self.servers = servers.items().filter_map(Json::text).map(with_prefix).collect();
            return Ok(());
        }
        // A request that names no tool, or fails opencode's own check, is put to the tool `invalid`.
        let is_invalid = name.is("invalid");
        let (name, arguments) =
            if is_invalid { (arguments.get("tool"), Json::default()) } else { (name, arguments) };
        let (server, tool) = name.str().and_then(|name| self.split(&name)).ok_or(Skip::Ignored)?;
        let (server, tool, time) = (Some(server), Some(tool), out.time(stamp(start)));
        // A forked session copies its rows under new ids, but with their times.
        let identity = mark((call_id.or(id).raw(), start.raw()));
        let request = Request {
            server,
            tool,
            id: call_id,
            identity,
            arguments,
            session: session.text(),
            time,
        };
        let mut call = request.into_call(out);
        if end.is_set() {
            let end = out.time(stamp(end));
            call.end(end, out.location());
        }
        match status.keyword() {
            _ if is_invalid => call.outcome = Outcome::NeverRan,
            b"completed" => call.outcome = Outcome::Ok,
            b"error" => apply_error(&mut call, &error.str().unwrap_or_default()),
            b"running" => {}
            _ => return Err(Skip::Ignored),
        }
        self.lives.call(call, out);
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        self.lives.pause(out);
    }

    fn close(self, out: &mut Out) {
        self.lives.close(out);
    }
}

impl Opencode {
    /// The server and the tool in `SERVER_TOOL`. The longest configured name wins. A server that is
    /// configured no more is taken to end at the first underscore.
    fn split(&self, name: &str) -> Option<(Name, Name)> {
        if BUILT_IN.contains(&name) {
            return None;
        }
        let configured = (self.servers.iter())
            .filter_map(|(server, prefix)| Some((server, name.strip_prefix(prefix)?)))
            .min_by_key(|(_, tool)| tool.len());
        configured.map(|(server, tool)| (server.clone(), tool.into())).or_else(|| {
            split_claude_name(name)
                .or_else(|| name.split_once('_').map(|(server, tool)| (server.into(), tool.into())))
                .filter(|(server, _)| !server.is_empty())
        })
    }
}

fn apply_error(call: &mut Call, error: &str) {
    // The first may go on with the user's own words.
    const NEVER_RAN: [&str; 2] = ["The user rejected permission", "The user has specified a rule"];
    let clients_own = ["Error: ", "McpError: "].iter().find_map(|lead| error.strip_prefix(lead));
    let bare = clients_own.unwrap_or(error);
    if NEVER_RAN.iter().any(|start| bare.starts_with(start)) {
        call.outcome = Outcome::NeverRan;
    } else if bare.starts_with("Tool execution aborted") {
        call.outcome = Outcome::Cancelled;
    } else {
        fail(call, if bare.starts_with("MCP error -") { bare } else { error });
    }
}
