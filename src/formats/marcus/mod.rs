//! Marcus, a task server for coding agents, as its code writes logs and as its manual describes them.

mod audit;
mod calls;
mod conversation;
mod events;
mod glance;
mod python_log;
mod report;
mod response;

pub use response::Failure;

use super::{Company, Format};
use crate::model::Name;

const SERVER: Name = Name::const_new("marcus");

pub static CONVERSATION: Format = Format {
    company: Company::Joins("marcus"),
    twin_marks: Some(conversation::twin_marks),
    ..Format::new::<calls::Calls>("marcus-conversation", conversation::recognises)
};

/// The conversation log without its `debug` lines, which is where successes are.
pub static DECISIONS: Format = Format {
    company: Company::Joins("marcus"),
    twin_marks: Some(conversation::twin_marks),
    part_of: Some("marcus-conversation"),
    caveat: Some(
        "Marcus's decisions_* files hold failures only, so they give no rate. Add the conversations_* files.",
    ),
    ..Format::new::<calls::Calls>("marcus-decisions", conversation::recognises_decisions)
};

pub static AUDIT: Format = Format {
    company: Company::Always("marcus"),
    ..Format::new::<calls::Calls>("marcus-audit", audit::recognises)
};

pub static EVENTS: Format = Format {
    holds_calls: false,
    ages: false,
    ..Format::new::<events::Events>("marcus-events", events::recognises)
};

pub static PYTHON_LOG: Format = Format {
    json: false,
    holds_calls: false,
    ..Format::new::<python_log::PythonLog>("marcus-python", python_log::recognises)
};
