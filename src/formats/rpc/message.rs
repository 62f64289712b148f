//! One JSON-RPC message, reduced to what decides a call's outcome.

use bstr::ByteSlice;

use crate::{
    json::{Json, Object},
    model::{Name, Text},
};

/// Who sent a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Client,
    Server,
}

#[derive(Clone, Copy, Default)]
pub struct Message<'a> {
    pub id: Json<'a>,
    /// Empty in a response.
    pub method: &'a [u8],
    pub params: Json<'a>,
    /// Set in a response.
    pub reply: Option<Reply<'a>>,
    pub size: usize,
}

#[derive(Clone, Copy)]
pub enum Reply<'a> {
    Result(Json<'a>, Verdict),
    Error {
        code: Option<i64>,
        message: Json<'a>,
        data: Json<'a>,
    },
    /// There was a result, but the log does not show it.
    Hidden,
}

/// What a result would mean as the answer to a tool call.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Success,
    ToolError,
    InputRequired,
    /// It is a handle, and the answer comes later.
    Task,
    Unknown,
}

impl<'a> Reply<'a> {
    /// The reply in a response, or in the status of a finished task.
    pub(super) fn new(result: Json<'a>, error: Json<'a>) -> Option<Self> {
        if error.is_set() {
            let [code, message, data] = error.object().pick(["code", "message", "data"]);
            return Some(Self::Error { code: code.number(), message: message.or(error), data });
        }
        let [result_type, is_error, task] = result.object().pick(["resultType", "isError", "task"]);
        let verdict = match result_type.keyword() {
            b"input_required" => Verdict::InputRequired,
            b"task" => Verdict::Task,
            _ if task.get("taskId").exists() => Verdict::Task,
            b"" | b"complete" if is_error.is_true() => Verdict::ToolError,
            b"" | b"complete" => Verdict::Success,
            _ => Verdict::Unknown,
        };
        result.exists().then_some(Self::Result(result, verdict))
    }
}

impl<'a> Message<'a> {
    /// `None` if the object is neither a request, a notification nor a response.
    pub fn new(object: &Object<'a>) -> Option<Self> {
        let [id, method, params, result, error] =
            object.pick(["id", "method", "params", "result", "error"]);
        let reply = if method.exists() {
            None
        } else {
            Some(
                Reply::new(result, error)
                    .filter(|_| id.exists() || object.get("jsonrpc").exists())?,
            )
        };
        Some(Self { id, method: method.keyword(), params, reply, size: object.json().raw().len() })
    }

    /// The messages of a body, which may be a batch and may have other text after it.
    pub fn all(body: &'a [u8]) -> Option<smallvec::SmallVec<[Self; 1]>> {
        let parse = |json: Json<'a>| Self::new(&Object::parse(json.raw())?);
        if let Some(message) = parse(Json::new(body)) {
            return Some([message].into());
        }
        let json = Json::leading(body)?;
        let messages = if json.is_array() {
            json.items().map(parse).collect()
        } else {
            parse(json).map(|one| [one].into())
        };
        messages.filter(|messages: &smallvec::SmallVec<_>| !messages.is_empty())
    }

    /// What can be told of a body that was cut short: its id and method, if they were not lost.
    pub fn salvage(body: &'a [u8]) -> Option<Self> {
        let nested = 1 + body.get(1..)?.find_byte(b'{')?;
        let top = &body[..nested];
        let value = |text: &'a [u8], at: usize, key: &str| {
            let rest = &text[at + key.len()..];
            Json::new(&rest[..rest.find_byteset(b",}").unwrap_or(rest.len())])
        };
        let field = |key: &str| top.find(key).map(|at| value(top, at, key));
        // Claude's client puts the id last.
        let last_id = || {
            body.rfind(r#""jsonrpc":"2.0","id":"#)
                .map(|at| value(body, at, r#""jsonrpc":"2.0","id":"#))
        };
        let id = field(r#""id":"#).or_else(last_id).unwrap_or_default();
        let message = Self { id, size: body.len(), ..Self::default() };
        match field(r#""method":"#) {
            Some(method) => Some(Self {
                method: method.keyword(),
                params: Json::new(&body[nested..]),
                ..message
            }),
            None if field(r#""error":"#).is_some() => Some(Self {
                reply: Some(Reply::Error {
                    code: None,
                    message: Json::default(),
                    data: Json::default(),
                }),
                ..message
            }),
            None => field(r#""result":"#).map(|_| Self { reply: Some(Reply::Hidden), ..message }),
        }
    }

    /// Who must have sent a request or a notification, for captures that do not say.
    pub(super) fn likely_sender(&self) -> Side {
        let from_server = matches!(
            self.method,
            b"roots/list" | b"sampling/createMessage" | b"elicitation/create"
        );
        if from_server { Side::Server } else { Side::Client }
    }
}

/// An id as a key: `1` and `"1"` differ, and null is none.
pub(super) fn key(id: Json) -> Option<Name> {
    match id.str() {
        Some(text) => Some(["\"", &text].into_iter().collect()),
        None => id.text(),
    }
}

/// The text of a result's `content`, which may be a string or a list of blocks.
pub fn content_text(content: Json) -> Option<Text> {
    if !content.is_array() {
        return content.text();
    }
    let texts: Vec<_> = content
        .items()
        .filter_map(|block| block.get("text").or(block.get("resource").get("text")).str())
        .collect();
    (!texts.is_empty()).then(|| texts.join("\n").into())
}

/// What a result with `isError` says. Some servers give the cause only as structured content.
pub fn tool_error_text(result: Json) -> Option<Text> {
    let [content, structured] = result.object().pick(["content", "structuredContent"]);
    let Some(text) = content_text(content) else {
        return cause_in(structured).or(structured).text();
    };
    // The text is often the structured content once more, as JSON.
    let is_json = Json::new(text.as_bytes()).is_object();
    with_cause(Some(text), if is_json { Json::default() } else { cause_in(structured) })
}

/// The field of an error object that holds its words.
pub(super) fn cause_in(details: Json) -> Json {
    let [error, message, detail, reason] =
        details.object().pick(["error", "message", "detail", "reason"]);
    error.get("message").or(error).or(message).or(detail).or(reason)
}

/// `message: cause`, unless the message has the cause in it already.
pub(super) fn with_cause(message: Option<Text>, cause: Json) -> Option<Text> {
    let cause = cause.text::<Text>().filter(|cause| !matches!(&**cause, "{}" | "[]"));
    match (message, cause) {
        (Some(message), Some(cause)) if !message.contains(&*cause) => {
            Some(format!("{}: {}", &*message, &*cause).into())
        }
        (message, cause) => message.or(cause),
    }
}
