//! Claude Code. Its `mcp-logs` have true latencies and failed starts, and its transcripts have
//! the arguments. Its debug log repeats the `mcp-logs` of all servers.

mod debug;
mod log_calls;
mod logs;
mod transcript;
mod wording;

use super::{Format, Matching, Spelling, Vantage};
pub(super) use wording::fail;

const MATCHING: Matching = Matching::new("claude-code", Vantage::Client);

pub static LOGS: Format = Format {
    skippable_when_old: false,
    matching: Matching { servers: Spelling::Dashes, ..MATCHING },
    server_in_path: logs::server_in_path,
    client: Some("Claude Code"),
    ..Format::new::<logs::McpLog>("claude-code-logs", logs::recognises)
};

pub static DEBUG: Format = Format {
    json: false,
    skippable_when_old: false,
    matching: Matching { rank: 1, ..MATCHING },
    client: Some("Claude Code"),
    ..Format::new::<debug::DebugLog>("claude-code-debug", debug::recognises)
};

pub static TRANSCRIPT: Format = Format {
    matching: Matching {
        rank: 2,
        repeats_calls: true,
        servers: Spelling::KeepsDashes,
        tools: Spelling::KeepsDashes,
        ..MATCHING
    },
    client: Some("Claude Code"),
    ..Format::new::<transcript::Transcript>("claude-code-transcript", transcript::recognises)
};
