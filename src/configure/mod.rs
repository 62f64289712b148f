//! Adds mcplog to a client's configuration, or routes one of its servers through the recorder.

mod settings;

use std::{
    env, fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use crate::{
    input::read_text,
    model::slug,
    output::file::{Access, folder_of, write_whole},
};
use settings::{Launch, Settings};

const ENTRY: &str = "mcplog";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Codex,
    Gemini,
    Vscode,
}

impl Client {
    fn file(self, project: bool) -> Result<PathBuf> {
        let home = || env::home_dir().context("there is no home folder");
        let settings = || dirs::config_dir().context("there is no configuration folder");
        let moved = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let base = if project { env::current_dir()? } else { home()? };
        Ok(match (self, project) {
            (Self::ClaudeCode, true) => base.join(".mcp.json"),
            (Self::ClaudeCode, false) => {
                moved("CLAUDE_CONFIG_DIR").unwrap_or(base).join(".claude.json")
            }
            (Self::ClaudeDesktop, true) => {
                bail!("Claude Desktop has no project file; leave out --project")
            }
            (Self::ClaudeDesktop, false) => packaged_desktop()
                .map_or_else(settings, Ok)?
                .join("Claude/claude_desktop_config.json"),
            (Self::Cursor, _) => base.join(".cursor/mcp.json"),
            (Self::Codex, _) => moved("CODEX_HOME")
                .filter(|_| !project)
                .unwrap_or(base.join(".codex"))
                .join("config.toml"),
            (Self::Gemini, _) => moved("GEMINI_CLI_HOME")
                .filter(|_| !project)
                .unwrap_or(base)
                .join(".gemini/settings.json"),
            (Self::Vscode, true) => base.join(".vscode/mcp.json"),
            (Self::Vscode, false) => settings()?.join("Code/User/mcp.json"),
        })
    }

    fn container(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
            _ => "mcpServers",
        }
    }
}

/// Whether the user's own configuration of a client can be read, and no longer holds this server.
pub fn has_dropped(client: &str, server: &str) -> bool {
    let is_its = |known: &&Client| {
        known.to_possible_value().is_some_and(|it| {
            client.to_lowercase().replace(' ', "").starts_with(&it.get_name().replace('-', ""))
        })
    };
    let Some(&client) = Client::value_variants().iter().find(is_its) else { return false };
    let read =
        |file: PathBuf| Settings::parse(&read_text(&file).ok()?, client == Client::Codex).ok();
    let Some(own) = client.file(false).ok().and_then(read) else { return false };
    // Claude Code lists its projects, each with private servers and perhaps a file of shared ones.
    let projects = own.names(&["projects"]);
    let files =
        projects.iter().map(|folder| Path::new(folder).join(".mcp.json")).chain(client.file(true));
    let holds = |settings: &Settings, path: &[&str]| {
        settings.names(path).iter().any(|name| slug(name) == slug(server))
    };
    let container = client.container();
    // A plugin's server is in no such file.
    !(server.starts_with("plugin")
        || holds(&own, &[container])
        || projects.iter().any(|project| holds(&own, &["projects", project, container]))
        || files.filter_map(read).any(|settings| holds(&settings, &[container])))
}

/// Where Claude Desktop's usual Windows install keeps what it takes for `%APPDATA%`.
fn packaged_desktop() -> Option<PathBuf> {
    let packages = dirs::data_local_dir()?.join("Packages").read_dir().ok()?.flatten();
    let own = packages.filter(|entry| entry.file_name().to_string_lossy().starts_with("Claude_"));
    own.map(|entry| entry.path().join("LocalCache/Roaming"))
        .find(|folder| folder.join("Claude").is_dir())
}

/// The keys under which Claude Code may keep this folder's servers: its own, and its repository's.
fn project_keys() -> Result<Vec<String>> {
    let here = env::current_dir()?;
    let root = here.ancestors().find(|folder| folder.join(".git").exists());
    let key =
        |folder: &Path| absolute(folder).map(|key| key.replace(std::path::MAIN_SEPARATOR, "/"));
    root.into_iter().chain([&*here]).map(key).collect()
}

/// Cursor also takes a command with its arguments in one string, which the recorder must get as words.
fn words_of(launch: &Launch, client: Client) -> Vec<String> {
    let is_line =
        client == Client::Cursor && launch.args.is_empty() && !Path::new(&launch.command).exists();
    // A backslash is part of a Windows path, and no escape.
    let line =
        if cfg!(windows) { launch.command.replace('\\', "/") } else { launch.command.clone() };
    shlex::split(&line)
        .filter(|words| is_line && words.len() > 1)
        .unwrap_or_else(|| vec![launch.command.clone()])
}

pub enum Wish {
    /// An entry that serves these logs.
    Serve(Vec<PathBuf>),
    /// The named entry, recorded into this folder.
    Record(String, PathBuf),
}

/// A file's text before and after.
pub struct Change {
    pub file: PathBuf,
    pub before: String,
    pub after: String,
}

fn absolute(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    path.to_str()
        .map(String::from)
        .with_context(|| format!("{} is not UTF-8, as a configuration file needs", path.display()))
}

/// How many of an entry's arguments belong to the recorder, with the server's command as the last.
fn wrapper_length(launch: &Launch) -> Option<usize> {
    let is_recorder = Path::new(&launch.command).file_stem()?.to_str()?.starts_with("mcplog")
        && launch.args.first()? == "record";
    launch
        .args
        .iter()
        .position(|word| word == "--")
        .filter(|at| is_recorder && at + 1 < launch.args.len())
        .map(|at| at + 2)
}

impl Change {
    pub fn plan(client: Client, project: bool, wish: &Wish, undo: bool) -> Result<Self> {
        let file = client.file(project)?;
        let before = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.with_context(|| format!("cannot read {}", file.display()))?,
        };
        let text = before.trim_start_matches('\u{feff}');
        let refusal = || format!("{} was left as it is", file.display());
        let mut settings = Settings::parse(text, client == Client::Codex).with_context(refusal)?;
        let program = absolute(&env::current_exe()?)?;
        match wish {
            Wish::Serve(_) if undo => settings.remove(client.container(), ENTRY),
            Wish::Serve(paths) => {
                let args = [Ok("mcp".into())]
                    .into_iter()
                    .chain(paths.iter().map(|path| absolute(path)))
                    .collect::<Result<Vec<_>>>()?;
                let entry = [client.container(), ENTRY];
                let old = settings.launch(&entry).map_or(0, |launch| launch.args.len());
                settings
                    .edit(&entry, &program, old, &args, client == Client::Vscode)
                    .with_context(refusal)?;
            }
            Wish::Record(name, folder) => {
                // Claude Code keeps a project's private servers in the user's file, and prefers them.
                let keys = project_keys()?;
                let private =
                    keys.iter().map(|key| vec!["projects", key, client.container(), name]);
                let entries: Vec<_> = private.chain([vec![client.container(), name]]).collect();

                let Some((entry, launch)) =
                    entries.iter().find_map(|entry| Some((entry, settings.launch(entry)?)))
                else {
                    let known = settings.names(&[client.container()]).join(", ");
                    bail!(
                        "{} has no server '{name}' that runs a command (it has: {known}). For a remote server, run `mcplog record --listen` and give the client its address.",
                        file.display()
                    );
                };
                match wrapper_length(&launch) {
                    Some(length) if undo => {
                        settings.edit(entry, &launch.args[length - 1], length, &[], false)?
                    }
                    None if !undo => {
                        let wrapper = [
                            "record",
                            "--dir",
                            &absolute(folder)?,
                            &format!("--name={name}"),
                            "--",
                        ];
                        let words =
                            [&wrapper.map(String::from)[..], &words_of(&launch, client)].concat();
                        settings.edit(entry, &program, 0, &words, false).with_context(refusal)?;
                    }
                    _ => {}
                }
            }
        }
        let after = settings.changed_text(text).map_or(before.clone(), |after| {
            before[..before.len() - text.len()].to_owned() + &after
        });
        Ok(Self { file, before, after })
    }

    /// Writes the file, and returns where its old text now is.
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        // The plain `.bak` may be the user's own.
        let backup = self.file.exists().then(|| self.file.with_added_extension("mcplog.bak"));

        if let Some(backup) = &backup {
            // It can hold the keys of other servers.
            write_whole(backup, Access::Owner, |out| Ok(out.write_all(self.before.as_bytes())?))?;
        }
        fs::create_dir_all(folder_of(&self.file))
            .with_context(|| format!("cannot write {}", self.file.display()))?;
        write_whole(&self.file, Access::Usual, |out| Ok(out.write_all(self.after.as_bytes())?))?;
        Ok(backup)
    }
}
