//! `sources --suggest`: a draft definition for a log that is not recognised.

use std::io;

use anyhow::{Context, Result, bail};

use super::{
    FAILED, complain,
    options::Shared,
    setup::{Setup, to_stdout},
};
use crate::{
    formats::{self, Suggestion},
    input::{self, Found, Opened},
    output::printable,
};

const HEAD: usize = 2 << 20;

pub fn run(shared: Shared) -> Result<u8> {
    let setup = Setup::printing(shared)?;
    let mask = |text: &str| setup.settings.redactor.sentence(text);
    let scope = &setup.settings.scope;
    let (mut skeleton, mut known) = (None, None);
    for found in input::find(&scope.roots(), scope.confined) {
        if found.passed_over.is_some() {
            continue;
        }
        let head = head(&found).with_context(|| format!("cannot read {}", found.label));
        match formats::suggest(&found.path, &head?, &mask) {
            Suggestion::Definition(text) => return print(&mask(&found.label), &text).map(|()| 0),
            Suggestion::Skeleton(text) => skeleton = skeleton.or(Some((found.label, text))),
            Suggestion::Known(format) => known = known.or(Some((found.label, format))),
        }
    }
    match (skeleton, known) {
        (Some((path, text)), _) => {
            complain(&format!(
                "no line of {path} was seen to tell of a tool call; fill in the draft"
            ));
            print(&mask(&path), &text).map(|()| FAILED)
        }
        (None, Some((path, format))) => {
            complain(&format!("{path} is read as {format}, and needs no definition"));
            Ok(0)
        }
        (None, None) => bail!("there is no log to draft a definition from; name one"),
    }
}

/// The whole lines at the start of a file.
fn head(found: &Found) -> io::Result<Vec<u8>> {
    let mut opened = Opened::new(found)?;
    let (head, is_whole) = opened.head(HEAD);
    let end = memchr::memrchr(b'\n', head).filter(|_| !is_whole).unwrap_or(head.len());
    Ok(head[..end].to_vec())
}

fn print(path: &str, definition: &str) -> Result<()> {
    let (path, definition) = (printable(path, &[]), printable(definition, &['\n']));
    to_stdout(|out| {
        writeln!(out, "# A draft for {path}. Try it with --input-format FILE.toml, and keep it")?;
        write!(out, "# in mcplog/formats in your configuration folder.\n{definition}")
    })
}
