//! Where to look when no path is given.

use std::{
    collections::BTreeSet,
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

/// Every place where a known writer logs. Only Marcus's, which come first, are relative paths.
pub fn default_places() -> Vec<Place> {
    let marcus = ["logs", "data/audit_logs"].map(|it| Place { writer: "Marcus", path: it.into() });
    let mut places = Places(marcus.into());
    places.add_claude();
    places.add_terminal_clients();
    places.add_editors();
    places.add_servers_and_proxies();
    places.0
}

/// What `folder` holds under a name with that start and end, in a fixed order.
fn entries(folder: &Path, start: &str, end: &str) -> BTreeSet<PathBuf> {
    let fits = |name: &str| name.starts_with(start) && name.ends_with(end);
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|it| fits(&it.file_name().to_string_lossy())).map(|it| it.path()).collect()
}

/// Where Windows puts what the packaged Claude Desktop, and each server it starts, writes to AppData.
fn packaged_claude() -> Vec<PathBuf> {
    let local = dirs::data_local_dir().filter(|_| cfg!(windows));
    let packages = local.into_iter().flat_map(|it| entries(&it.join("Packages"), "Claude_", ""));
    packages.map(|package| package.join("LocalCache")).collect()
}

struct Places(Vec<Place>);

impl Places {
    fn add(&mut self, writer: &'static str, path: PathBuf) {
        if path.is_absolute() && self.0.iter().all(|place| place.path != path) {
            self.0.push(Place { writer, path });
        }
    }

    /// For a rare place, which is not worth listing as absent.
    fn add_if_there(&mut self, writer: &'static str, path: PathBuf) {
        if path.exists() {
            self.add(writer, path);
        }
    }

    fn add_claude(&mut self) {
        if cfg!(target_os = "macos") {
            self.add("Claude Desktop", home().join("Library/Logs/Claude"));
        } else {
            self.add("Claude Desktop", dirs::config_dir().unwrap_or_default().join("Claude/logs"));
        }
        let mut cache = dirs::cache_dir().unwrap_or_default().join("claude-cli-nodejs");
        if cfg!(windows) {
            let local = dirs::data_local_dir().unwrap_or_default();
            self.add("Claude Desktop", local.join("Claude/logs"));
            cache.push("Cache");
        }
        for package in packaged_claude() {
            self.add("Claude Desktop", package.join("Roaming/Claude/logs"));
            self.add("Claude Desktop", package.join("Local/Claude/logs"));
        }
        let claude = folder("CLAUDE_CONFIG_DIR", ".claude");
        for path in [cache, claude.join("projects"), claude.join("debug")] {
            self.add("Claude Code", path);
        }
    }

    fn add_terminal_clients(&mut self) {
        let codex = folder("CODEX_HOME", ".codex");
        for name in ["sessions", "archived_sessions", "log"] {
            self.add("Codex", codex.join(name));
        }
        for database in entries(&codex, "logs_", ".sqlite") {
            self.add("Codex", database);
        }
        for name in ["session-state", "logs"] {
            self.add("Copilot CLI", folder("COPILOT_HOME", ".copilot").join(name));
        }
        self.add(
            "Gemini CLI",
            variable("GEMINI_CLI_HOME").unwrap_or_else(home).join(".gemini/tmp"),
        );
        // opencode uses the XDG folders on every system.
        let opencode = folder("XDG_DATA_HOME", ".local/share").join("opencode");
        self.add("opencode", opencode.join("opencode.db"));
        for database in entries(&opencode, "opencode-", ".db") {
            self.add("opencode", database);
        }
        self.add("opencode", opencode.join("log"));
    }

    fn add_editors(&mut self) {
        let settings = dirs::config_dir().unwrap_or_default();
        self.add("VS Code", settings.join("Code/logs"));
        for edition in ["Code - Insiders", "Code - OSS", "VSCodium", "VSCodium - Insiders"] {
            self.add_if_there("VS Code", settings.join(edition).join("logs"));
        }
        for remote in [".vscode-server", ".vscode-server-insiders", ".vscodium-server"] {
            self.add_if_there("VS Code", home().join(remote).join("data/logs"));
        }
        self.add("Cursor", settings.join("Cursor/logs"));
        self.add_if_there("Cursor", home().join(".cursor-server/data/logs"));
        let local = dirs::data_local_dir().unwrap_or_default();
        let zed = match () {
            () if cfg!(target_os = "macos") => home().join("Library/Logs/Zed"),
            () if cfg!(windows) => local.join("Zed/logs"),
            () => local.join("zed/logs"),
        };
        self.add("Zed", zed);
    }

    fn add_servers_and_proxies(&mut self) {
        let project = env::current_dir().unwrap_or_default();
        self.add("agent-inspect", folder("AGENT_INSPECT_TRACE_DIR", ".agent-inspect/runs"));
        self.add_if_there("agent-inspect", project.join(".agent-inspect"));
        let backlog = folder("BACKLOG_DATA_DIR", ".backlog");
        self.add("backlog-mcp", backlog.join(".internal/operations.jsonl"));
        self.add("backlog-mcp", home().join(".backlog/state/operations.jsonl"));
        self.add_if_there("backlog-mcp", project.join(".backlog/state/operations.jsonl"));
        self.add("mcpsnoop", folder("XDG_STATE_HOME", ".local/state").join("mcpsnoop/sessions"));
        self.add("mcplog record", recorder_folder());
        if cfg!(target_os = "linux") {
            // Clients drop XDG variables from a server's environment, so the recorder may not see them.
            self.add("mcplog record", home().join(".local/state/mcplog/recordings"));
        }
        for package in packaged_claude() {
            self.add("mcplog record", package.join("Local/mcplog/recordings"));
        }
    }
}

/// The files that can configure the servers of opencode's `database`, whose sessions ran in `projects`.
pub(super) fn opencode_settings(
    database: &Path,
    projects: &[PathBuf],
) -> impl Iterator<Item = PathBuf> {
    // The database may be in another home folder than this user's, as in a backup.
    let its_home =
        database.ancestors().find(|it| it.ends_with(".local/share")).map(|it| it.join("../.."));
    let configs =
        [Some(folder("XDG_CONFIG_HOME", ".config")), its_home.map(|it| it.join(".config"))];
    let mut folders: BTreeSet<_> = configs.iter().flatten().map(|it| it.join("opencode")).collect();
    folders.extend(variable("OPENCODE_CONFIG_DIR"));
    // On Windows, looking at another machine's path would connect to that machine.
    let is_local = |path: &&PathBuf| path.is_absolute() && (cfg!(unix) || is_on_a_drive(path));
    for folder in projects.iter().filter(is_local).flat_map(|project| project.ancestors()) {
        folders.extend([folder.to_owned(), folder.join(".opencode")]);
    }
    let files = folders
        .into_iter()
        .flat_map(|it| ["opencode.json", "opencode.jsonc"].map(|name| it.join(name)));
    let earliest = configs.into_iter().flatten().map(|it| it.join("opencode/config.json"));
    files.chain(earliest).chain(variable("OPENCODE_CONFIG")).filter(|file| file.is_file())
}

fn is_on_a_drive(path: &Path) -> bool {
    matches!(path.as_os_str().as_encoded_bytes(), [_, b':', ..])
}

/// A log, with those in which its server writes of the same calls. For Marcus that is the Python log.
pub fn with_companions(log: &Path) -> Vec<PathBuf> {
    let above =
        log.parent().filter(|folder| folder.ends_with("conversations")).and_then(Path::parent);
    let entries = above
        .map(|folder| if folder == "" { Path::new(".") } else { folder })
        .and_then(|folder| folder.read_dir().ok());
    let files = entries
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("marcus_"));
    [log.into()].into_iter().chain(files.map(|entry| entry.path())).collect()
}
