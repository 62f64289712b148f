//! What `codex exec --json` prints. It has no times.

use super::open_calls::{OpenCalls, Request};
use crate::{
    formats::{
        Format, Matching, Sample, Vantage,
        codex::Ending,
        reader::{Out, Reader, Skip, Source, fields},
    },
    input::Line,
    json::Json,
    model::Name,
};

pub static FORMAT: Format = Format {
    skippable_when_old: false,
    matching: Matching { rank: 4, ..Matching::new("codex", Vantage::Client) },
    client: Some("Codex"),
    ..Format::new::<CodexExec>("codex-exec", recognises)
};

fn recognises(sample: &Sample) -> bool {
    sample.objects.iter().any(|line| {
        let [event, thread, item] = line.pick(["type", "thread_id", "item"]);
        event.is("thread.started") && thread.is_set()
            || event.keyword().starts_with(b"item.") && is_call(item)
    })
}

fn is_call(item: Json) -> bool {
    let [item_type, earlier_spelling] = item.object().pick(["type", "item_type"]);
    item_type.or(earlier_spelling).is("mcp_tool_call")
}

enum Event<'a> {
    Thread(Json<'a>),
    Started(Json<'a>),
    Completed(Json<'a>),
    Error(Json<'a>),
}

#[derive(Default)]
struct CodexExec {
    thread: Option<Name>,
    calls: OpenCalls,
}

impl Reader for CodexExec {
    type Event<'a> = Event<'a>;

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Event<'a>, Skip> {
        let [event, thread, item, message] =
            fields(line, ["type", "thread_id", "item", "message"])?;
        Ok(match event.keyword() {
            b"thread.started" => Event::Thread(thread),
            b"item.started" if is_call(item) => Event::Started(item),
            b"item.completed" if is_call(item) => Event::Completed(item),
            b"item.completed" if item.get("type").is("error") => Event::Error(item.get("message")),
            b"error" => Event::Error(message),
            _ => return Err(Skip::Ignored),
        })
    }

    fn accept(&mut self, event: Event, out: &mut Out) -> Result<(), Skip> {
        match event {
            // Each run numbers its items from 0.
            Event::Thread(id) => {
                self.calls.end_all(out, |_| {});
                self.calls.lives.pause(out);
                self.thread = id.text();
            }
            Event::Started(item) => self.calls.begin(self.request(item, out), out),
            Event::Completed(item) => {
                let [id, status, result, error] =
                    item.object().pick(["id", "status", "result", "error"]);
                self.calls.take(id);
                let mut call = self.request(item, out).into_call(out);
                Ending::new(result, error, status.is("failed")).apply(&mut call);
                self.calls.lives.call(call, out);
            }
            Event::Error(message) => {
                let message = message.str().unwrap_or_default();
                let (server, why) = message
                    .strip_prefix("MCP client for `")
                    .and_then(|rest| rest.split_once("` failed to start: "))
                    .ok_or(Skip::Ignored)?;
                let time = out.time(None);
                self.calls.lives.of(Some(server.into())).fail_to_start(why.into(), &out.at(time));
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

impl CodexExec {
    fn request<'a>(&self, item: Json<'a>, out: &mut Out) -> Request<'a> {
        let [id, server, tool, arguments] =
            item.object().pick(["id", "server", "tool", "arguments"]);
        let (server, tool, session) = (server.text(), tool.text(), self.thread.clone());
        Request { server, tool, id, identity: None, arguments, session, time: out.time(None) }
    }
}
