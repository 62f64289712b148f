//! A call as the conversation log or the audit log has it.

use super::SERVER;
use crate::{
    formats::{
        reader::{Out, set_arguments},
        verdict::Failure,
    },
    json::Json,
    model::{Call, Clues, Needs, Outcome, Stamp, TASK_REQUEST, fingerprint, mark},
};

pub struct CallLine<'a> {
    pub stamp: Option<Stamp>,
    pub tool: Json<'a>,
    /// The object that holds `arguments`, and `response` or `result`.
    pub data: Json<'a>,
    pub failure: Option<Failure<'a>>,
}

impl CallLine<'_> {
    /// Emits the call, and returns it for the reader to add to.
    #[inline(always)]
    pub fn emit<'o>(&self, failed: bool, out: &'o mut Out) -> &'o mut Call {
        let (needs, time) = (out.source.needs, out.time(self.stamp));
        let clues = out.clues(|| Clues {
            request: mark(content_hash(self.data.get("arguments"), 8)),
            ..Clues::default()
        });
        let call = out.new_call(Outcome::Ok, time);
        (call.server, call.tool, call.clues) = (Some(SERVER), self.tool.name(), clues);
        if let Some(failure) = &self.failure {
            failure.apply(call);
        }
        if needs.context_of(failed) {
            self.add_context(call, needs);
        }
        call
    }

    fn add_context(&self, call: &mut Call, needs: Needs) {
        let [arguments, response, result] =
            self.data.object().pick(["arguments", "response", "result"]);
        let [agent, task] = arguments.object().pick(["agent_id", "task_id"]);
        (call.agent, call.resource) = (agent.name(), task.text());
        if self.tool.is(TASK_REQUEST) && !call.failed() {
            call.resource = response.or(result).get("task").get("id").text();
        }
        set_arguments(call, arguments, needs);
    }
}

/// Equal for equal values, however they were formatted.
fn content_hash(value: Json, depth: u32) -> u64 {
    match value.raw().first() {
        Some(b'{' | b'[') if depth == 0 => 0,
        Some(b'{') => value.object().members().fold(0, |sum, (key, value)| {
            sum.wrapping_add(fingerprint((key.str(), content_hash(value, depth - 1))))
        }),
        Some(b'[') => {
            value.items().fold(1, |hash, item| fingerprint((hash, content_hash(item, depth - 1))))
        }
        Some(b'"') => fingerprint(value.str()),
        _ => value.number::<f64>().map_or_else(|| fingerprint(value.raw()), f64::to_bits),
    }
}
