//! Where to look when no path is given.

use std::{
    env,
    path::{Path, PathBuf},
};

/// A folder or file that may hold logs, and who writes there.
#[derive(Clone, Debug)]
pub struct Place {
    pub writer: &'static str,
    pub path: PathBuf,
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}

/// The folder that `name` sets, or else its usual place in the home folder.
fn folder(name: &str, usual: &str) -> PathBuf {
    variable(name).unwrap_or_else(|| home().join(usual))
}

/// Where mcplog keeps what it remembers between runs.
pub fn state_folder() -> PathBuf {
    dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_default().join("mcplog")
}

pub fn recorder_folder() -> PathBuf {
    state_folder().join("recordings")
}

/// `./logs` with `./data/audit_logs` if there is one; else every place where a known writer logs.
pub fn default_places() -> Vec<Place> {
    if Path::new("logs").is_dir() {
        return ["logs", "data/audit_logs"]
            .map(|path| Place { writer: "Marcus", path: path.into() })
            .into();
    }
    let mut places: Vec<Place> = Vec::new();
    let mut add = |writer: &'static str, path: PathBuf| {
        if path.is_absolute() && places.iter().all(|place| place.path != path) {
            places.push(Place { writer, path });
        }
    };
    let settings = dirs::config_dir().unwrap_or_default();
    let mut cache = dirs::cache_dir().unwrap_or_default().join("claude-cli-nodejs");
    if cfg!(target_os = "macos") {
        add("Claude Desktop", home().join("Library/Logs/Claude"));
    } else {
        add("Claude Desktop", settings.join("Claude/logs"));
    }
    if cfg!(windows) {
        let local = dirs::data_local_dir().unwrap_or_default();
        add("Claude Desktop", local.join("Claude/logs"));
        for package in local.join("Packages").read_dir().into_iter().flatten().flatten() {
            if package.file_name().to_string_lossy().starts_with("Claude_") {
                add("Claude Desktop", package.path().join("LocalCache/Roaming/Claude/logs"));
            }
        }
        cache.push("Cache");
    }
    add("Claude Code", cache);
    add("Claude Code", folder("CLAUDE_CONFIG_DIR", ".claude").join("projects"));
    add("Codex", folder("CODEX_HOME", ".codex").join("sessions"));
    add("Codex", folder("CODEX_HOME", ".codex").join("archived_sessions"));
    add("VS Code", settings.join("Code/logs"));
    add("agent-inspect", folder("AGENT_INSPECT_TRACE_DIR", ".agent-inspect/runs"));
    add("backlog-mcp", folder("BACKLOG_DATA_DIR", ".backlog").join(".internal/operations.jsonl"));
    add("backlog-mcp", home().join(".backlog/state/operations.jsonl"));
    add("mcpsnoop", folder("XDG_STATE_HOME", ".local/state").join("mcpsnoop/sessions"));
    add("mcplog record", recorder_folder());
    if cfg!(target_os = "linux") {
        // Clients drop XDG variables from a server's environment, so the recorder may not see them.
        add("mcplog record", home().join(".local/state/mcplog/recordings"));
    }
    places
}
