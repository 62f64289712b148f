//! The manual is true, and the code has the shape that it describes.

use std::{fs, path::Path};

use regex::Regex;

use crate::support::{Scratch, files_under};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn with_subcommands(command: &clap::Command) -> Vec<clap::Command> {
    let below = command
        .get_subcommands()
        .filter(|command| command.get_name() != "help")
        .flat_map(with_subcommands);
    [command.clone()].into_iter().chain(below).collect()
}

#[test]
fn man_pages_and_completions_are_current() {
    let scratch = Scratch::new();
    for (shell, file) in [
        ("bash", "mcplog.bash"),
        ("zsh", "_mcplog"),
        ("fish", "mcplog.fish"),
        ("powershell", "_mcplog.ps1"),
    ] {
        scratch.write(
            &format!("completions/{file}"),
            scratch.run(&format!("completions {shell}")).out,
        );
    }
    fs::create_dir(scratch.path("man")).unwrap();
    clap_mangen::generate_to(mcplog::cli::command(), scratch.path("man")).unwrap();
    for folder in ["man", "completions"] {
        if std::env::var_os("MCPLOG_REFRESH").is_some() {
            fs::remove_dir_all(root().join(folder)).ok();
            fs::create_dir(root().join(folder)).unwrap();
            for file in files_under(&scratch.path(folder)) {
                fs::copy(&file, root().join(folder).join(file.file_name().unwrap())).unwrap();
            }
        }
        let contents = |folder: &Path| {
            files_under(folder).iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>()
        };
        assert!(
            contents(&root().join(folder)) == contents(&scratch.path(folder)),
            "{folder}/ is stale: run MCPLOG_REFRESH=1 cargo test man_pages"
        );
    }
}

#[test]
fn the_help_lists_every_command() {
    let help = Scratch::new().run("--help").out;
    for command in mcplog::cli::command().get_subcommands() {
        assert!(help.contains(&format!("\n  {} ", command.get_name())), "{}", command.get_name());
    }
}

#[test]
fn every_help_has_examples_that_parse() {
    for command in with_subcommands(&mcplog::cli::command()) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  mcplog ")).collect();
        assert!(!examples.is_empty(), "{}", command.get_name());
        for example in examples {
            let words = shlex::split(example.split(['|', '>']).next().unwrap()).unwrap();
            mcplog::cli::command()
                .try_get_matches_from(words)
                .unwrap_or_else(|error| panic!("{example}: {error}"));
        }
    }
}

/// In a `console` block, each `$` line is run from a copy of the project, and must print what
/// follows it. There `[…]` stands for anything.
#[cfg(unix)]
#[test]
fn the_examples_in_the_manual_print_what_they_show() {
    let (block, mut count) = (Regex::new(r"(?s)```console(\n.*?)\n```").unwrap(), 0);
    let pages = files_under(&root().join("docs"))
        .into_iter()
        .filter(|page| page.extension().is_some_and(|end| end == "md"));
    for page in pages.chain([root().join("README.md")]) {
        let scratch = Scratch::new();
        ["testdata", "docs/examples"]
            .iter()
            .for_each(|folder| scratch.copy(&root().join(folder), folder));
        for found in block.captures_iter(&fs::read_to_string(&page).unwrap()) {
            for example in found[1].split("\n$ ").skip(1) {
                let (script, shown) = example.split_once('\n').unwrap_or((example, ""));
                let pattern = shown
                    .trim_end()
                    .split("[…]")
                    .map(regex::escape)
                    .collect::<Vec<_>>()
                    .join("(?s:.*)");
                let printed = scratch.shell(&format!("exec 2>&1; {script}")).out;
                assert!(
                    Regex::new(&format!("^{pattern}$")).unwrap().is_match(printed.trim_end()),
                    "{page:?}: {script} prints\n{printed}"
                );
                count += 1;
            }
        }
    }
    assert!(count >= 20, "only {count} examples were found");
}

/// The modules that a file names by a path from the crate's root, in imports or anywhere else.
fn modules_used(code: &str) -> Vec<String> {
    let mut used = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut word, mut is_first) = (0, String::new(), true);
        for c in rest.chars() {
            if c.is_alphanumeric() || c == '_' {
                word.push(c);
                continue;
            }
            let word = std::mem::take(&mut word);
            if !word.is_empty() && std::mem::take(&mut is_first) {
                used.push(word);
            }
            depth += i32::from(c == '{') - i32::from(c == '}');
            is_first |= depth == 1 && c == ',';
            if depth <= 0 {
                break;
            }
        }
    }
    used
}

#[test]
fn the_layering_test_sees_every_form_of_import() {
    let code =
        "use crate::{cli::Usage, scan::{Scope, POLL}, query}; use crate::web; crate::mcp::serve();";
    assert_eq!(modules_used(code), ["cli", "scan", "query", "web", "mcp"]);
}

#[test]
fn imports_follow_the_flow_of_data() {
    let allowed = [
        ("model", ""),
        ("json", ""),
        ("input", "json model"),
        ("formats", "input json model"),
        ("reconcile", "formats model"),
        ("analysis", "formats model reconcile"),
        ("scan", "analysis formats input model reconcile"),
        ("output", "analysis model"),
    ];
    for (layer, below) in allowed {
        for file in files_under(&root().join("src").join(layer)) {
            for used in modules_used(&fs::read_to_string(&file).unwrap()) {
                let is_allowed = below.split(' ').chain([layer, "seeded"]).any(|name| name == used);
                assert!(is_allowed, "{file:?} uses {used}");
            }
        }
    }
}
