//! Pairs the requests of one connection with their responses, in every revision of the protocol.

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::{
    Message, Reply, Side,
    message::{Verdict, cause_in, key, with_cause},
    tool_error_text,
};
use crate::{
    formats::{
        lifecycle::{Moment, is_timeout},
        reader::set_arguments,
    },
    input::holds,
    json::Json,
    model::{Call, Clues, Map, Name, Needs, Outcome, Text, kind, mark},
};

const MOST_EARLY: usize = 1000;
const METHOD_NOT_FOUND: i64 = -32601;
const UNSUPPORTED_VERSION: i64 = -32022;
/// The user is to visit a URL, after which the client repeats the call.
const URL_ELICITATION: i64 = -32042;

type Table<K, V> = IndexMap<K, V, foldhash::fast::RandomState>;

/// Looks again at a result that the protocol calls a success.
pub type Inspect = fn(&mut Call, Json);

/// What a message settled.
#[expect(clippy::large_enum_variant, reason = "it is nearly always a call, and is never stored")]
pub enum Settled<'a> {
    Call(Call),
    Handshake(Json<'a>),
    HandshakeRefused(Option<Text>),
    HandshakeAbandoned(Option<Text>),
    ToolsRefused(Option<Text>),
    /// An error that answers no request.
    Orphan(Option<Text>),
}

enum Open {
    Call(Box<Call>),
    Handshake,
    /// `server/discover`, which a server of the older revisions may refuse without fault.
    Probe,
    ToolList,
    /// `tasks/result`, whose response is the named task's answer.
    TaskResult(Name),
    /// `tasks/get`, whose response is its status.
    TaskStatus(Name),
    /// `tasks/cancel`, whose response is its status or is empty.
    TaskCancel(Name),
    Other,
}

#[derive(Default)]
pub struct Requests {
    pub needs: Needs,
    pub inspect: Option<Inspect>,
    /// Two copies of a server can share a log, so one id can be open twice.
    open: Table<(Side, Name), SmallVec<[Open; 1]>>,
    count: usize,
    /// Calls that asked for input, with their `requestState`, until the client repeats them.
    interim: Vec<(Option<Name>, Call)>,
    /// The request that each progress token belongs to.
    progress: Map<Name, Name>,
    /// Calls that were answered with a handle, by its `taskId`.
    tasks: Table<Name, Call>,
    /// Endings that came before any request of their id, as calls with no start. `None` stands for a
    /// cancelled request, whose answer may yet come and means nothing.
    early: Map<Name, Option<Box<Call>>>,
}

impl Requests {
    pub fn len(&self) -> usize {
        self.count + self.interim.len() + self.tasks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn open_calls(&self) -> impl Iterator<Item = &Call> {
        let direct = self.open.values().flatten().filter_map(|open| match open {
            Open::Call(call) => Some(&**call),
            _ => None,
        });
        direct.chain(self.tasks.values())
    }

    /// Whether all that is open is the question which protocol the server speaks.
    pub fn is_probing(&self) -> bool {
        self.count == 1 && self.open.values().flatten().any(|open| matches!(open, Open::Probe))
    }

    /// Takes in a message. Without `room`, a new call is not waited for.
    pub fn read<'a>(
        &mut self,
        from: Option<Side>,
        message: &Message<'a>,
        at: &Moment,
        room: bool,
    ) -> Option<Settled<'a>> {
        if let Some(reply) = message.reply {
            return self.response(from, message, reply, at);
        }
        let from = from.unwrap_or_else(|| message.likely_sender());
        let task = || message.params.get("taskId").text();
        let open = match message.method {
            b"notifications/cancelled" => return self.cancelled(from, message.params, at),
            b"notifications/progress" => return self.progressed(message.params, at).and(None),
            b"notifications/tasks" | b"notifications/tasks/status" => {
                return self.task_status(&task()?, message.params, at);
            }
            _ if from == Side::Server => Open::Other,
            b"tools/call" => Open::Call(Box::new(self.start_call(message, at))),
            b"initialize" => Open::Handshake,
            b"server/discover" => Open::Probe,
            b"tools/list" => Open::ToolList,
            b"tasks/result" => Open::TaskResult(task()?),
            b"tasks/get" => Open::TaskStatus(task()?),
            b"tasks/cancel" => Open::TaskCancel(task()?),
            _ => Open::Other,
        };
        match (key(message.id).filter(|_| room), open) {
            (Some(id), open) => self.open.entry((from, id)).or_default().push(open),
            (None, Open::Call(call)) => {
                return Some(Settled::Call(Call { outcome: Outcome::Unknown, ..*call }));
            }
            (None, _) => return None,
        }
        self.count += 1;
        None
    }

    fn start_call(&mut self, message: &Message, at: &Moment) -> Call {
        let mut call = Call::new(Outcome::Unanswered, at.time, at.location.clone());
        call.tool = message.params.get("name").name();
        if self.needs.clues {
            call.clues =
                Some(Box::new(Clues { request: mark(message.id.raw()), ..Clues::default() }));
        }
        if holds!(message.params.raw(), "progressToken") {
            if self.count == 0 {
                self.progress.clear();
            }
            self.progress
                .extend(key(message.params.get("_meta").get("progressToken")).zip(key(message.id)));
        }
        if !self.interim.is_empty() {
            let [state, responses] =
                message.params.object().pick(["requestState", "inputResponses"]);
            let is_repeated = |(known, earlier): &(_, Call)| {
                // A call that ended in a URL elicitation is repeated just as it was.
                earlier.tool == call.tool
                    && *known == state.text()
                    && (state.or(responses).exists() || earlier.failed())
            };
            if let Some(at) = self.interim.iter().rposition(is_repeated) {
                let (_, earlier) = self.interim.remove(at);
                // The time between the two legs may be a person thinking, and is left out.
                call.time = call.time.map(|time| time - earlier.duration.unwrap_or_default().0);
            }
        }
        if self.needs.context_of(true) {
            set_arguments(&mut call, message.params.get("arguments"), self.needs);
            let detail = call.detail_mut();
            (detail.id, detail.request_bytes) =
                (message.id.text(), Some(message.size as u64).filter(|&size| size > 0));
        }
        call
    }

    fn progressed(&mut self, params: Json, at: &Moment) -> Option<()> {
        let id = self.progress.get(&key(params.get("progressToken"))?)?;
        if let Open::Call(call) = self.open.get_mut(&(Side::Client, id.clone()))?.first_mut()? {
            call.detail_mut().last_progress = at.time;
        }
        Some(())
    }

    /// Stops waiting for the client's request with this id, and gives it if it is a call.
    pub fn abandon(&mut self, id: Json) -> Option<Call> {
        if let Open::Call(call) = self.take(Side::Client, &key(id)?)? { Some(*call) } else { None }
    }

    fn take(&mut self, asker: Side, id: &Name) -> Option<Open> {
        let indexmap::map::Entry::Occupied(mut entry) = self.open.entry((asker, id.clone())) else {
            return None;
        };
        let open = entry.get_mut().remove(0);
        if entry.get().is_empty() {
            entry.swap_remove();
        }
        self.count -= 1;
        Some(open)
    }

    fn keep_early(&mut self, asker: Side, id: Name, at: &Moment, end: impl FnOnce(&mut Call)) {
        if asker == Side::Client && self.early.len() < MOST_EARLY {
            self.early.entry(id).or_insert_with(|| {
                let mut ending = Call::boxed(Outcome::Unknown, at.time, at.location.clone());
                end(&mut ending);
                Some(ending)
            });
        }
    }

    fn cancelled<'a>(&mut self, from: Side, params: Json, at: &Moment) -> Option<Settled<'a>> {
        let [id, reason] = params.object().pick(["requestId", "reason"]);
        let id = key(id)?;
        let Some(open) = self.take(from, &id) else {
            self.keep_early(from, id, at, |call| cancel(call, reason.text()));
            return None;
        };
        if self.early.len() < MOST_EARLY {
            self.early.insert(id, None);
        }
        match open {
            Open::Call(mut call) => {
                call.end(at.time, at.location.clone());
                cancel(&mut call, reason.text());
                Some(Settled::Call(*call))
            }
            Open::Handshake => Some(Settled::HandshakeAbandoned(reason.text())),
            _ => None,
        }
    }

    /// Whose request a response answers, where both sides have that id open and the capture does
    /// not say. The server's came later, so it is answered first, unless the shape rules that out.
    fn likely_asker(&self, id: &Name, reply: Reply) -> Side {
        let is_tool_result = || match reply {
            Reply::Result(result, verdict) => {
                let [content, role, action] = result.object().pick(["content", "role", "action"]);
                verdict != Verdict::Success || content.exists() && !role.or(action).exists()
            }
            _ => false,
        };
        if self.open.contains_key(&(Side::Server, id.clone())) && !is_tool_result() {
            Side::Server
        } else {
            Side::Client
        }
    }

    fn response<'a>(
        &mut self,
        from: Option<Side>,
        message: &Message,
        reply: Reply<'a>,
        at: &Moment,
    ) -> Option<Settled<'a>> {
        let Some(id) = key(message.id) else {
            // A server of the older revisions may refuse the probe without naming it.
            return (matches!(reply, Reply::Error { .. }) && !self.is_probing())
                .then(|| Settled::Orphan(error_text(reply)));
        };
        let asker = match from {
            Some(Side::Client) => Side::Server,
            Some(Side::Server) => Side::Client,
            None => self.likely_asker(&id, reply),
        };
        let Some(open) = self.take(asker, &id) else {
            self.keep_early(asker, id, at, |call| judge(call, reply));
            return None;
        };
        match (open, reply) {
            (Open::Call(mut call), _) => {
                if let Some(detail) = &mut call.detail {
                    detail.response_bytes = Some(message.size as u64).filter(|&size| size > 0);
                }
                self.answer(*call, reply, at)
            }
            (Open::Handshake, Reply::Error { .. })
            | (Open::Probe, Reply::Error { code: Some(UNSUPPORTED_VERSION), .. }) => {
                Some(Settled::HandshakeRefused(error_text(reply)))
            }
            (Open::ToolList, Reply::Error { code, .. }) => {
                // A server that offers no tools says that it has no such method.
                (code != Some(METHOD_NOT_FOUND)).then(|| Settled::ToolsRefused(error_text(reply)))
            }
            (Open::Handshake | Open::Probe | Open::ToolList, Reply::Result(result, _)) => {
                Some(Settled::Handshake(result))
            }
            (Open::Handshake, Reply::Hidden) => Some(Settled::Handshake(Json::default())),
            (Open::TaskResult(task), _) | (Open::TaskStatus(task), Reply::Error { .. }) => {
                self.tasks.swap_remove(&task).and_then(|call| self.answer(call, reply, at))
            }
            (Open::TaskCancel(task), Reply::Result(status, _))
                if !status.get("status").exists() =>
            {
                self.cancel_task(&task, at)
            }
            (Open::TaskStatus(task) | Open::TaskCancel(task), Reply::Result(status, _)) => {
                self.task_status(&task, status, at)
            }
            _ => None,
        }
    }

    fn answer<'a>(&mut self, mut call: Call, reply: Reply, at: &Moment) -> Option<Settled<'a>> {
        if let Reply::Result(result, Verdict::Task) = reply
            && let Some(task) = result.get("task").or(result).get("taskId").text()
        {
            return self
                .tasks
                .insert(task, Call { outcome: Outcome::Unanswered, ..call })
                .map(Settled::Call);
        }
        call.end(at.time, at.location.clone());
        judge(&mut call, reply);
        match (reply, self.inspect) {
            (Reply::Result(result, Verdict::Success), Some(inspect)) => inspect(&mut call, result),
            (Reply::Error { code: Some(URL_ELICITATION), .. }, _) => {
                self.interim.push((None, call));
                return None;
            }
            (Reply::Result(result, Verdict::InputRequired), _) => {
                self.interim.push((result.get("requestState").text(), call));
                return None;
            }
            _ => {}
        }
        Some(Settled::Call(call))
    }

    fn task_status<'a>(&mut self, task: &Name, status: Json, at: &Moment) -> Option<Settled<'a>> {
        let [state, result, error, message] =
            status.object().pick(["status", "result", "error", "statusMessage"]);
        if let Some(reply) = Reply::new(result, error) {
            return self.tasks.swap_remove(task).and_then(|call| self.answer(call, reply, at));
        }
        let call = self.tasks.get_mut(task)?;
        // The first design gives the answer only on request, so this stands until then.
        match state.keyword() {
            b"completed" => call.outcome = Outcome::Ok,
            b"failed" => (call.outcome, call.error) = (Outcome::Failed, message.text()),
            b"cancelled" => return self.cancel_task(task, at),
            b"working" => call.detail_mut().last_progress = at.time,
            _ => {}
        }
        None
    }

    fn cancel_task<'a>(&mut self, task: &Name, at: &Moment) -> Option<Settled<'a>> {
        let mut call = self.tasks.swap_remove(task)?;
        call.outcome = Outcome::Cancelled;
        call.end(at.time, at.location.clone());
        Some(Settled::Call(call))
    }

    /// Gives up on everything that is open, since ids start again with the next connection.
    pub fn close(&mut self) -> Vec<Call> {
        self.count = 0;
        let mut calls = Vec::new();
        for ((_, id), open) in self.open.drain(..) {
            for open in open {
                if let Open::Call(mut call) = open {
                    let is_its = |answer: &mut Box<Call>| call.time <= answer.time;
                    if let Some(answer) =
                        self.early.get_mut(&id).and_then(|early| early.take_if(is_its))
                    {
                        call.end(answer.time, answer.location);
                        (call.outcome, call.kind, call.error) =
                            (answer.outcome, answer.kind, answer.error);
                    }
                    calls.push(*call);
                }
            }
        }
        // Only its time can tie an answer to a request of a connection further down.
        self.early.retain(|_, answer| answer.as_ref().is_some_and(|answer| answer.time.is_some()));
        calls.extend(self.interim.drain(..).map(|(_, call)| call));
        calls.extend(self.tasks.drain(..).map(|(_, call)| call));
        calls
    }
}

/// Gives a call the outcome that a reply means.
#[inline]
fn judge(call: &mut Call, reply: Reply) {
    (call.outcome, call.error) = (Outcome::Unknown, None);

    match reply {
        Reply::Error { code, .. } => {
            call.fail(kind::PROTOCOL_ERROR, error_text(reply));
            call.detail_mut().code = code;
        }
        Reply::Result(result, Verdict::ToolError) => {
            call.fail(kind::TOOL_ERROR, tool_error_text(result));
        }
        Reply::Result(_, Verdict::Success) => call.outcome = Outcome::Ok,
        Reply::Result(_, Verdict::InputRequired) => call.kind = Some("input-required".into()),
        Reply::Result(..) | Reply::Hidden => {}
    }
}

fn error_text(reply: Reply) -> Option<Text> {
    let Reply::Error { code, message, data } = reply else { return None };
    let message =
        message.text().or_else(|| code.map(|code| format!("JSON-RPC error {code}").into()));
    with_cause(message, cause_in(data).or(data))
}

/// Ends a call that its client gave up. A timeout travels as a cancellation, but is a failure.
pub fn cancel(call: &mut Call, reason: Option<Text>) {
    if reason.as_deref().is_some_and(is_timeout) {
        call.fail(kind::TIMEOUT, reason);
    } else {
        (call.outcome, call.error) = (Outcome::Cancelled, reason);
    }
}
