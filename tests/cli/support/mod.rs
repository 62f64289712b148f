pub mod http;
pub mod library;
pub mod lines;
pub mod sessions;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc,
    time::Duration,
};

use serde_json::Value;

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name)
}

pub fn fixture_text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let mut files: Vec<_> = entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect();
    files.sort();
    files
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

/// The fields of each row that are not null, a row a line. A dot reaches into an object.
pub fn listed(rows: &Value, fields: &str) -> Vec<String> {
    let line = |row: &Value| {
        let values =
            fields.split(' ').map(|path| path.split('.').fold(row, |value, key| &value[key]));
        let words = values
            .filter(|value| !value.is_null())
            .map(|value| value.as_str().map_or(value.to_string(), String::from));
        words.collect::<Vec<_>>().join(" ")
    };
    rows.as_array().unwrap_or_else(|| panic!("no list: {rows}")).iter().map(line).collect()
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: impl AsRef<[u8]> + Send) -> Self {
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|threads| {
            threads.spawn(move || stdin.write_all(input.as_ref()));
            child.wait_with_output().unwrap()
        });
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { code: output.status.code().unwrap_or(-1), out, err }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    /// Either stream will do, and so will text that was wrapped.
    #[track_caller]
    pub fn says(&self, phrase: &str) -> &Self {
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            unwrapped(&(self.out.clone() + &self.err)).contains(phrase),
            "no '{phrase}' in:\n{}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, content);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn append(&self, name: &str, content: &str) {
        let mut file = fs::File::options().append(true).create(true).open(self.path(name)).unwrap();
        file.write_all(content.as_bytes()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for file in files_under(from) {
            self.write(
                Path::new(to).join(file.strip_prefix(from).unwrap()).to_str().unwrap(),
                fs::read(&file).unwrap(),
            );
        }
    }

    fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let built = Path::new(env!("CARGO_BIN_EXE_mcplog")).parent().unwrap().to_owned();
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path =
            std::env::join_paths([built].into_iter().chain(std::env::split_paths(&path))).unwrap();
        command.current_dir(&self.0).env_clear().env("PATH", path).env("HOME", self.0.path());
        command.env("TZ", "UTC").env("COLUMNS", "80").stdout(Stdio::piped());
        command
    }

    /// `@name` stands for a path in `testdata`.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.isolated(env!("CARGO_BIN_EXE_mcplog"));
        let words = shlex::split(words).unwrap();
        command.args(words.iter().map(|word| word.strip_prefix('@').map_or(word.into(), fixture)));
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        Ran::of(&mut self.command(words), "")
    }

    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(self.isolated("sh").args(["-c", script]), "")
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        self.run(&format!("{words} --json")).json()
    }

    #[track_caller]
    pub fn rows(&self, words: &str, fields: &str) -> Vec<String> {
        listed(&self.json(words)["rows"], fields)
    }

    /// Calls and failures.
    #[track_caller]
    pub fn totals(&self, words: &str) -> (u64, u64) {
        let totals = &self.json(&format!("summary {words}"))["totals"];
        (totals["calls"].as_u64().unwrap(), totals["failures"].as_u64().unwrap())
    }

    pub fn start(&self, words: &str) -> Running {
        let mut child = self.command(words).stdin(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let out = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            out.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Running { child, lines }
    }
}

/// It is killed when the test ends.
pub struct Running {
    pub child: Child,
    lines: mpsc::Receiver<String>,
}

impl Running {
    pub fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("no line came")
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
