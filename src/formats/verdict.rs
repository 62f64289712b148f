//! Responses that report a failure as `success: false`, as Marcus and other servers do.

use crate::{
    json::{Json, Object},
    model::{Call, Name, Outcome, Text, kind},
};

/// What Marcus logs as the error when the response has none.
const PLACEHOLDER: &str = "Unknown error";

/// A response whose `success` is missing or false.
#[derive(Clone, Copy)]
pub struct Failure<'a> {
    kind: Option<&'static str>,
    message: Json<'a>,
}

impl<'a> Failure<'a> {
    /// `error` and `retry_reason` are those logged beside the response, if any were.
    pub fn new(response: &Object<'a>, error: Json<'a>, retry_reason: Json<'a>) -> Self {
        let [success, own_error, wait, own_reason, message, status] = response.pick([
            "success",
            "error",
            "retry_after_seconds",
            "retry_reason",
            "message",
            "status",
        ]);
        let kind = if wait.is_set() {
            Some(kind::RETRY_LATER)
        } else {
            (response.json().is_object() && !success.exists() && !own_error.exists())
                .then_some(kind::NO_VERDICT)
        };
        let says_something =
            |text: &Json| text.is_set() && text.raw() != b"\"\"" && !text.is(PLACEHOLDER);
        let message = [error, own_error, retry_reason, own_reason, message, status]
            .into_iter()
            .find(says_something);
        Self { kind, message: message.unwrap_or(own_error) }
    }

    pub fn apply(&self, call: &mut Call) {
        call.outcome = Outcome::Failed;
        call.kind = self.kind.map(Name::const_new);
        // Some tools give an object with a code, a message and much else.
        let inner =
            if self.message.is_object() { self.message.get("message") } else { Json::default() };
        call.error = inner.or(self.message).text::<Text>();
    }
}

/// Marcus's verdict on a response: Python's idea of whether `success` is true.
pub fn succeeded(response: &Object) -> bool {
    !matches!(
        response.get("success").raw(),
        b"" | b"null" | b"false" | b"0" | b"0.0" | b"\"\"" | b"[]" | b"{}"
    )
}
