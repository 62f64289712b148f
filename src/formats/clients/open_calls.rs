//! What the readers of session files share: calls that wait under an id for their ending.

use indexmap::IndexMap;

use crate::{
    formats::{
        lifecycle::Lifecycles,
        reader::{Out, set_arguments},
    },
    json::Json,
    model::{Call, Clues, Mark, Name, Outcome, Time, fingerprint, mark},
};

/// A request as a session file has it.
pub struct Request<'a> {
    pub server: Option<Name>,
    pub tool: Option<Name>,
    pub id: Json<'a>,
    /// Shared by every copy of the request, and by nothing else.
    pub identity: Option<Mark>,
    pub arguments: Json<'a>,
    pub session: Option<Name>,
    pub time: Option<Time>,
}

impl Request<'_> {
    pub fn into_call(self, out: &Out) -> Call {
        let mut call = Call::new(Outcome::Unanswered, self.time, out.location());
        (call.server, call.tool) = (self.server, self.tool);
        // The client may wait for consent, or for other calls, on either side of the real call.
        call.clues = out.clues(|| Clues {
            id: self.identity,
            session: self.session.as_deref().and_then(mark),
            not_before: self.time,
            ..Clues::default()
        });
        if out.source.needs.context_of(true) {
            set_arguments(&mut call, self.arguments, out.source.needs);
            (call.session, call.detail_mut().id) = (self.session, self.id.text());
        }
        call
    }
}

#[derive(Default)]
pub struct OpenCalls {
    open: IndexMap<u64, Call, foldhash::fast::RandomState>,
    pub lives: Lifecycles,
}

impl OpenCalls {
    /// A request that is logged again while it is open stays one call.
    pub fn begin(&mut self, request: Request, out: &mut Out) {
        let key = fingerprint(request.id.raw());
        if self.open.contains_key(&key) {
            return;
        }
        let call = request.into_call(out);
        if out.has_room(self.open.len()) {
            self.open.insert(key, call);
        }
    }

    pub fn take(&mut self, id: Json) -> Option<Call> {
        self.open.swap_remove(&fingerprint(id.raw()))
    }

    /// Gives out every open call, as `change` leaves it.
    pub fn end_all(&mut self, out: &mut Out, change: impl Fn(&mut Call)) {
        for (_, mut call) in self.open.drain(..) {
            change(&mut call);
            self.lives.call(call, out);
        }
    }

    pub fn close(mut self, out: &mut Out) {
        self.end_all(out, |_| {});
        self.lives.close(out);
    }
}

/// The server and the tool in `mcp__SERVER__TOOL`, which models ask for out of habit.
pub fn split_claude_name(name: &str) -> Option<(Name, Name)> {
    let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
    Some((server.into(), tool.into()))
}
