//! A bundle to hand over: a page, a summary, the records behind them, and a manifest of the three.

use std::{collections::BTreeSet, fs, path::Path};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    analysis::answer::{Answer, Page},
    model::{Record, counted},
    output::{
        self, Profile, Redacted, Redactor, RenderOptions, digest, file::folder_of, html, native,
        views,
    },
    query::{Request, Settings},
};

const FORMAT: &str = "mcplog-evidence";
/// Every later release must go on verifying this one.
const VERSION: u32 = 1;
const MANIFEST: &str = "manifest.json";
const SUMMARY: &str = "summary.md";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: String,
    version: u32,
    generator: String,
    redaction: String,
    files: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    path: String,
    bytes: u64,
    sha256: String,
}

/// It exists only once it has been checked for secrets.
pub struct Bundle {
    pub manifest: Manifest,
    files: [(&'static str, String); 3],
    pub remarks: Vec<String>,
    /// A path that the user named could not be read.
    pub incomplete: bool,
}

impl Bundle {
    pub fn new(request: &Request) -> Result<Self> {
        let (Settings { redactor, options, .. }, (page, records)) =
            (request.settings, request.evidence()?);
        ensure!(
            !records.is_empty(),
            "nothing matches, so there is no evidence to bundle. Widen the filters, or check the run's id."
        );
        let (mut masked, mut remarks) = (Masked::new(redactor, &page, &records)?, Vec::new());
        // A word that only may be a secret is cheaper to lose than a whole bundle.
        let suspected = masked.suspects.len() as u64;
        if suspected > 0 && redactor.profile != Profile::None {
            masked = Masked::new(&redactor.with_words(&masked.suspects)?, &page, &records)?;
            remarks.push(format!(
                "The last scan masked {} more that may be secret.",
                counted(suspected, "word")
            ));
        }
        // With no mask at all, what the mask would have found is a secret too.
        let is_bare = redactor.profile == Profile::None
            && Redactor::new(Profile::Local, Vec::new()).sentence(&masked.lines) != masked.lines;
        ensure!(
            masked.suspects.is_empty() && !is_bare,
            "the bundle would hold a secret, or what looks like one, so nothing was written. Use --redact share or strict."
        );
        let (Masked { page, lines, .. }, options) =
            (masked, RenderOptions { detached: true, ..options.clone() });
        remarks.extend(views::remarks(&page));

        let files = [
            ("records.jsonl", lines),
            ("report.html", html::report(&page, redactor.profile, &options, None)?),
            (SUMMARY, output::markdown(&page, views::overview::draw, &options)),
        ];
        let list = |(name, text): &(&str, String)| Listed {
            path: name.to_string(),
            bytes: text.len() as u64,
            sha256: digest(text),
        };
        let manifest = Manifest {
            format: FORMAT.into(),
            version: VERSION,
            generator: concat!("mcplog ", env!("CARGO_PKG_VERSION")).into(),
            redaction: <&str>::from(redactor.profile).into(),
            files: files.iter().map(list).collect(),
        };
        Ok(Self { manifest, files, remarks, incomplete: page.read.incomplete })
    }

    pub fn summary(&self) -> &str {
        self.files.iter().find(|(name, _)| *name == SUMMARY).map_or("", |(_, text)| text)
    }

    /// The folder appears whole or not at all, and never replaces one that holds something.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let is_taken = folder.exists()
            && !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            !is_taken,
            "{} already exists and is not an empty folder; name a new one",
            folder.display()
        );
        let write = || {
            fs::create_dir_all(folder_of(folder))?;
            let draft =
                tempfile::Builder::new().prefix(".mcplog-").tempdir_in(folder_of(folder))?;
            self.files
                .iter()
                .try_for_each(|(name, text)| fs::write(draft.path().join(name), text))?;
            fs::write(
                draft.path().join(MANIFEST),
                serde_json::to_string_pretty(&self.manifest)? + "\n",
            )?;
            fs::remove_dir(folder).ok();
            fs::rename(draft.path(), folder)
        };
        write().with_context(|| format!("cannot write {}", folder.display()))
    }
}

/// What a bundle is made of, and the words in it that may still be secrets.
struct Masked {
    page: Redacted<Answer<Page>>,
    lines: String,
    suspects: BTreeSet<String>,
}

impl Masked {
    fn new(redactor: &Redactor, page: &Answer<Page>, records: &[Record]) -> Result<Self> {
        let (page, mut lines) = (redactor.apply(page.clone()), Vec::new());
        native::write_excerpt(&redactor.apply(records.to_vec()), &mut lines)?;
        let lines = String::from_utf8(lines)?;
        let scan = |mut found, value: Value| {
            output::suspects(&value, "", &mut found);
            found
        };
        let values = lines
            .par_lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| Value::from(line)));
        let suspects = values.fold(BTreeSet::new, scan).flatten().collect();
        Ok(Self { suspects: scan(suspects, serde_json::to_value(&*page)?), page, lines })
    }
}

/// Checks that a bundle holds exactly what its manifest lists, and returns how many files that is.
pub fn verify(folder: &Path) -> Result<usize> {
    let path = folder.join(MANIFEST);
    let text = crate::input::read_text(&path)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let manifest: Manifest = serde_json::from_str(&text)
        .with_context(|| format!("{} is not an evidence manifest", path.display()))?;
    ensure!(
        manifest.format == FORMAT && !manifest.files.is_empty(),
        "{} is not an evidence manifest",
        path.display()
    );
    ensure!(
        manifest.version <= VERSION,
        "a newer mcplog wrote this bundle (version {}); upgrade to verify it",
        manifest.version
    );

    // Only what the folder itself lists is opened, so a manifest cannot point anywhere else.
    let mut faults = Vec::new();
    let mut missing: Vec<_> = manifest.files.iter().collect();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        match missing.extract_if(.., |listed| listed.path == name).next() {
            Some(listed)
                if entry.file_type()?.is_file()
                    && digest(fs::read(entry.path())?) == listed.sha256 => {}
            Some(_) => faults.push(format!("{name} has been changed")),
            None if name == MANIFEST || name == ".DS_Store" => {}
            None => faults.push(format!("{name} is not in the manifest")),
        }
    }
    faults.extend(missing.iter().map(|listed| format!("{} is missing", listed.path)));
    faults.sort();
    ensure!(
        faults.is_empty(),
        "{} does not match its manifest: {}",
        folder.display(),
        faults.join("; ")
    );
    Ok(manifest.files.len())
}
