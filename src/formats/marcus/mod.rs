//! Marcus, a task server for coding agents, as its code writes logs and as its manual describes them.

mod audit;
mod call;
mod conversation;
mod events;
mod fast_path;
mod process;
mod python_log;
mod report;
mod tasks;

use std::time::Duration;

use super::{Format, Matching, Vantage};
use crate::model::Name;
use conversation::Conversation;

/// The one server from which agents ask for tasks.
pub const TASK_SERVER: &str = "marcus";
const SERVER: Name = Name::const_new(TASK_SERVER);
const MATCHING: Matching = Matching::new("marcus", Vantage::Server);

pub static CONVERSATION: Format = Format {
    matching: MATCHING,
    ..Format::new::<Conversation<true>>("marcus-conversation", conversation::recognises)
};

/// The conversation log without its `debug` lines, which is where successes are.
pub static DECISIONS: Format = Format {
    matching: Matching { rank: 1, ..MATCHING },
    part_of: Some("marcus-conversation"),
    caveat: Some(
        "Marcus's decisions_* files hold failures only, so they give no rate. Add the conversations_* files.",
    ),
    ..Format::new::<Conversation<false>>("marcus-decisions", conversation::recognises_decisions)
};

pub static AUDIT: Format = Format {
    // An audit line follows its conversation line by a few milliseconds, or more on a busy disk.
    matching: Matching { rank: 2, clock_slack: Duration::from_secs(2), ..MATCHING },
    ..Format::new::<audit::Audit>("marcus-audit", audit::recognises)
};

pub static EVENTS: Format = Format {
    holds_calls: false,
    is_needed: |needs| needs.diagnostics || needs.tasks,
    skippable_when_old: false,
    ..Format::new::<events::Events>("marcus-events", events::recognises)
};

pub static PYTHON_LOG: Format = Format {
    json: false,
    holds_calls: false,
    process_of: Some(TASK_SERVER),
    ..Format::new::<python_log::PythonLog>("marcus-python", python_log::recognises)
};
