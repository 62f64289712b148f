//! Reads the rows of a client's SQLite database as JSON lines.
//!
//! The client may be running. Nothing beside the database is created or changed, and only the
//! tables named here are read: opencode keeps credentials in the same file.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use jsonc_parser::{ParseOptions, cst::CstRootNode};
use rusqlite::{Connection, OpenFlags, config::DbConfig};
use serde_json::json;

use super::{Found, known::opencode_settings, read_text};

const MAGIC: &[u8] = b"SQLite format 3\0";
/// Rows are fetched this many at a time, so the client is never held up for long.
const BATCH: usize = 2000;

/// Calls of tools that may be a server's. Their output is left out, and so is all chat.
const OPENCODE: &str = "
    SELECT rowid, json_object('id', id, 'session', session_id, 'call', data -> 'callID',
        'tool', data -> 'tool', 'status', data -> '$.state.status',
        'input', data -> '$.state.input', 'error', data -> '$.state.error',
        'start', data -> '$.state.time.start', 'end', data -> '$.state.time.end')
    FROM part
    WHERE rowid > ?1 AND CASE WHEN instr(data, '\"callID\"') AND json_valid(data) THEN
        data ->> 'type' = 'tool' AND (instr(data ->> 'tool', '_') OR data ->> 'tool' = 'invalid') END
    ORDER BY rowid";

/// Rows on the starts of servers. Other targets can hold chat. BODY is the column of the text.
const CODEX: &str = "
    SELECT rowid, json_object('micros', ts * 1000000 + ts_nanos / 1000, 'process', process_uuid,
        'body', CAST(BODY AS TEXT))
    FROM logs
    WHERE rowid > ?1 AND (target GLOB 'codex*mcp*' AND instr(BODY, 'MCP server ')
        OR target = 'rmcp::service' AND instr(BODY, 'Service initialized as client'))
    ORDER BY rowid";

/// The first line names the client. A database of no known client gives text in no known format.
pub fn rows_as_lines(found: &Found) -> io::Result<Box<dyn Read + Send>> {
    let mut start = Vec::new();
    found.open()?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if start != MAGIC {
        return Ok(Box::new(found.open()?));
    }
    // SQLite looks for the other files beside the target of a link.
    let path = found.path.canonicalize()?;
    let codex = |column| ("codex", CODEX.replace("BODY", column));
    let queries = [("opencode", OPENCODE.into()), codex("feedback_log_body"), codex("message")];
    let known = with_database(&path, |database| {
        // This fails for a damaged file, which would otherwise pass for another program's.
        database.prepare("SELECT 1 FROM sqlite_schema")?;
        Ok(queries.iter().find(|(_, query)| database.prepare(query).is_ok()))
    })?;
    let Some((client, query)) = known.cloned() else {
        return Ok(Box::new(&b"SQLite database\n"[..]));
    };
    let servers = if client == "opencode" { opencode_servers(&path) } else { BTreeSet::new() };
    let first = format!("{}\n", json!({"database_of": client, "servers": servers}));
    Ok(Box::new(Rows { path, query, lines: Cursor::new(first.into()), after: Some(i64::MIN) }))
}

struct Rows {
    path: PathBuf,
    query: String,
    lines: Cursor<Vec<u8>>,
    /// The last row that was fetched, unless there are no more.
    after: Option<i64>,
}

impl Read for Rows {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_used_up = self.lines.position() == self.lines.get_ref().len() as u64;
        if let Some(after) = self.after.filter(|_| is_used_up) {
            let rows: Vec<(i64, Vec<u8>)> = with_database(&self.path, |database| {
                let mut query = database.prepare(&self.query)?;
                let rows = query.query_map([after], |row| {
                    Ok((row.get(0)?, [row.get_ref(1)?.as_bytes()?, b"\n"].concat()))
                })?;
                rows.take(BATCH).collect()
            })?;
            self.after = rows.get(BATCH - 1).map(|(id, _)| *id);
            self.lines = Cursor::new(rows.into_iter().flat_map(|(_, line)| line).collect());
        }
        self.lines.read(buffer)
    }
}

/// The size and the time of the database, of its write-ahead log, and of that log's index.
fn files_of(path: &Path) -> [Option<(u64, SystemTime)>; 3] {
    ["", "-wal", "-shm"].map(|suffix| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        fs::metadata(name).and_then(|file| Ok((file.len(), file.modified()?))).ok()
    })
}

/// Runs `read` on a consistent state of the database.
///
/// Even a read-only connection creates the log and its index if they are missing. They are missing
/// only while no client is running, so the database is then read without locks, and read again if
/// a client has started meanwhile.
fn with_database<T>(
    path: &Path,
    read: impl Fn(&Connection) -> rusqlite::Result<T>,
) -> io::Result<T> {
    const ATTEMPTS: usize = 3;
    let mut problem = "it kept changing while it was being read".to_owned();
    for _ in 0..ATTEMPTS {
        let before = files_of(path);
        let [_, has_log, has_index] = before.map(|file| file.is_some());
        match open(path, has_log, has_index).and_then(|database| read(&database)) {
            Ok(value) if has_log && has_index || files_of(path) == before => return Ok(value),
            Ok(_) => {}
            Err(error) => problem = error.to_string(),
        }
    }
    Err(io::Error::other(problem))
}

fn open(path: &Path, has_log: bool, has_index: bool) -> rusqlite::Result<Connection> {
    let access = match (has_log, has_index) {
        (false, _) => "immutable=1",
        (true, true) => "readonly_shm=1",
        (true, false) if cfg!(windows) => "vfs=win32-none",
        (true, false) => "vfs=unix-none",
    };
    let name: String =
        form_urlencoded::byte_serialize(path.as_os_str().as_encoded_bytes()).collect();
    let database = Connection::open_with_flags(
        format!("file:{}?{access}", name.replace('+', "%20")),
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // A view could lead to the tables that must not be read.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    if has_log && !has_index {
        // In this mode SQLite keeps the index in memory.
        database.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }
    Ok(database)
}

/// opencode joins the names of a server and its tool, and only its settings tell where they meet.
fn opencode_servers(path: &Path) -> BTreeSet<String> {
    let projects = with_database(path, |database| {
        let mut query = database.prepare("SELECT DISTINCT directory FROM session")?;
        query.query_map([], |row| row.get::<_, String>(0).map(PathBuf::from))?.collect()
    });
    let servers_in = |file: PathBuf| {
        let text = read_text(&file).ok()?;
        let settings =
            CstRootNode::parse(&text, &ParseOptions::default()).ok()?.to_serde_value()?;
        Some(settings.get("mcp")?.as_object()?.keys().cloned().collect::<Vec<_>>())
    };
    let projects: Vec<_> = projects.unwrap_or_default();
    opencode_settings(path, &projects).filter_map(servers_in).flatten().collect()
}
