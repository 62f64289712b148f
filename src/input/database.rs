//! Reads the rows of a client's SQLite database as JSON lines.

use std::io;

use super::Found;

/// Fails for a database that no known client wrote.
pub fn rows_as_lines(_: &Found) -> io::Result<Box<dyn io::Read + Send>> {
    Err(io::Error::other("it is a SQLite database of no known client"))
}
