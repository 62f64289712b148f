//! The definitions that ship with mcplog.
//!
//! What is needed before a file is recognised stands here, with a search for a few fixed strings.
//! A definition's TOML is not parsed until that search finds one.

use super::Defined;
use crate::{
    formats::{Format, Grouping, Matching, Vantage},
    input::holds,
};

macro_rules! defined {
    ($name:literal, $($mark:literal)|+) => {{
        static DEFINED: Defined = Defined::new(include_str!(concat!($name, ".toml")));
        Format::defined($name, &DEFINED, |sample| sample.any_line(|line| $(holds!(line, $mark))||+))
    }};
}

/// A client's text log. `writer` is shared with the client's other logs, which know more.
const fn of_client(client: &'static str, writer: &'static str, format: Format) -> Format {
    Format {
        json: false,
        skippable_when_old: false,
        client: Some(client),
        matching: Matching { rank: u8::MAX, ..Matching::new(writer, Vantage::Client) },
        ..format
    }
}

/// The standard error of a program between a client and its servers.
const fn of_proxy(client: &'static str, format: Format) -> Format {
    let matching = Matching::new(format.name, Vantage::Proxy);
    Format { embeds: true, matching, ..of_client(client, format.name, format) }
}

pub static CONTEXTFORGE: Format = defined!("contextforge", "\"mcpgateway");

pub static CURSOR: Format = Format {
    holds_stderr: true,
    caveat: Some(
        "Cursor logs a tool's own error as a success, so those calls have no outcome and there is no rate. `mcplog record` sees how each ended.",
    ),
    ..of_client(
        "Cursor",
        "cursor",
        defined!(
            "cursor",
            "Client action"
                | " action for tool '"
                | "Client closed for command"
                | "stdio process with command"
                | "ListOfferings action"
                | "Successfully called tool '"
        ),
    )
};

pub static ZED: Format = of_client("Zed", "zed", defined!("zed", "context_server"));

pub static CODEX: Format =
    of_client("Codex", "codex", defined!("codex-log", " codex_" | "MCP client for `"));

pub static OPENCODE: Format = of_client("opencode", "opencode", defined!("opencode-log", " run="));

pub static COPILOT: Format = Format {
    grouping: Grouping::EachFile,
    ..of_client("Copilot CLI", "copilot-cli", defined!("copilot-log", "[rust:copilot_runtime"))
};

pub static GEMINI: Format = of_client(
    "Gemini CLI",
    "gemini-cli",
    defined!("gemini-debug", "[MCP STDERR (" | "Error during discovery for "),
);

pub static DOCKER_GATEWAY: Format = of_proxy(
    "Docker MCP gateway",
    defined!(
        "docker-gateway",
        "- Those servers are enabled" | "> Can't start " | "- Listing MCP tools"
    ),
);

pub static MCP_REMOTE: Format = of_proxy(
    "mcp-remote",
    defined!("mcp-remote", " remote server" | "] Using transport strategy" | "/mcp-remote/"),
);
