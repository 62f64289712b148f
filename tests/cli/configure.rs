#![cfg(target_os = "linux")]

use crate::support::Scratch;

const JSON: &str = r#"{
  // Keep this.
  "theme": "dark",
  "mcpServers": {
    "tides": {
      "command": "python3",
      "args": ["tides.py", "${PORT}"],
      "env": { "API_KEY": "hunter2" }
    }
  }
}
"#;

const TOML: &str = r#"# Keep this.
model = "small"

[mcp_servers.tides]
command = "python3" # And this.
args = ["tides.py", "${PORT}"]
env = { API_KEY = "hunter2" }
"#;

#[test]
fn every_change_is_shown_first_backed_up_and_can_be_undone() {
    let vscode = JSON.replace("mcpServers", "servers");
    for (client, file, original) in [
        ("claude-code", ".claude.json", JSON),
        ("claude-code --project", ".mcp.json", JSON),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", JSON),
        ("cursor", ".cursor/mcp.json", JSON),
        ("gemini", ".gemini/settings.json", JSON),
        ("vscode", ".config/Code/User/mcp.json", &vscode),
        ("vscode --project", ".vscode/mcp.json", &vscode),
        ("codex", ".codex/config.toml", TOML),
    ] {
        for (wish, added) in [
            ("", r#""mcp""#),
            ("--record tides", r#""--name=tides", "--", "python3", "tides.py", "${PORT}""#),
        ] {
            let scratch = Scratch::with(file, original);
            let run = |flags: &str| {
                scratch.run(&format!("mcp configure --client {client} {wish} {flags}"))
            };
            assert!(!run("").exits(0).says(added).out.contains("hunter2"));
            assert_eq!(scratch.read(file), original);

            run("--write").exits(0);
            let written = scratch.read(file);
            assert!(
                [added, "Keep this.", "hunter2", env!("CARGO_BIN_EXE_mcplog")]
                    .iter()
                    .all(|kept| written.contains(kept)),
                "{written}"
            );
            assert_eq!(scratch.read(&format!("{file}.mcplog.bak")), original);
            run("--write").says("already as it should be");

            run("--write --remove").exits(0);
            assert_eq!(scratch.read(file), original, "{client} {wish}");
        }
    }
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    let scratch = Scratch::with(".cursor/mcp.json", "{\"mcpServers\": {");
    scratch.run("mcp configure --client cursor --write").exits(1).says("was left as it is");
    assert_eq!(scratch.read(".cursor/mcp.json"), "{\"mcpServers\": {");
}

#[test]
fn an_unknown_server_is_named_beside_the_known() {
    Scratch::with(".cursor/mcp.json", JSON)
        .run("mcp configure --client cursor --record tide")
        .exits(1)
        .says("it has: tides");
}

#[test]
fn a_repositorys_entry_is_found_from_a_subfolder_and_one_backup_is_kept() {
    let scratch = Scratch::with("repo/.git/HEAD", "");
    scratch.write("repo/sub/a", "");
    let root = scratch.path("repo").canonicalize().unwrap().display().to_string();
    scratch.write(
        ".claude.json",
        serde_json::json!({"projects": {root: {"mcpServers": {"tides": {"command": "tides"}}}}})
            .to_string(),
    );
    let configure = "mcplog mcp configure --client claude-code --record tides --write";
    scratch
        .shell(&format!("cd repo/sub; {configure} && {configure} --remove && {configure}"))
        .exits(0);
    assert!(scratch.read(".claude.json").contains("record"));
    assert_eq!(scratch.shell("ls -A | grep -c bak").out.trim(), "1");
}

#[test]
fn a_command_with_its_arguments_in_one_string_is_recorded_as_words() {
    let scratch = Scratch::with(
        ".cursor/mcp.json",
        r#"{"mcpServers": {"tides": {"command": "npx -y tides"}}}"#,
    );
    scratch.run("mcp configure --client cursor --record tides --write").exits(0);
    assert!(
        scratch
            .read(".cursor/mcp.json")
            .replace(char::is_whitespace, "")
            .contains(r#""--","npx","-y","tides""#)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_server_that_is_no_longer_configured_is_not_critical() {
    let scratch = Scratch::new();
    scratch.copy(&crate::support::fixture("claude-desktop"), ".config/Claude/logs");
    let health = |servers: &str| {
        scratch.write(
            ".config/Claude/claude_desktop_config.json",
            format!(r#"{{"mcpServers": {servers}}}"#),
        );
        scratch.run("health --server maps --until 2026-08-17T10:00")
    };
    health(r#"{"maps": {}}"#).exits(2);
    health("{}").exits(1).says("configuration no longer holds it");
}
