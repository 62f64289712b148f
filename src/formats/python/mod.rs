//! What Python's `logging` writes, and the MCP servers that write through it.

mod entries;
mod header;
mod rich;
mod server;
mod server_lines;

pub use entries::{Dialect, Entries, Entry, TRACEBACK};
pub use header::{Header, Level, LogLine};
pub use server_lines::cause;

use super::{Format, Grouping};

pub static SERVER: Format = Format {
    json: false,
    embeds: true,
    grouping: Grouping::Rotations,
    caveat: Some(
        "A Python MCP server logs no successes by default, and SDK 1.x no outcomes at all, so there is no rate. \
         Add FastMCP's DetailedTimingMiddleware, or run the server through `mcplog record`.",
    ),
    ..Format::new::<server::Process>("python-server", server_lines::recognises)
};
