//! `sources --suggest`: a draft definition for a log that is not recognised.

use anyhow::Result;

use super::{options::Shared, setup::Setup};
use crate::query::Command;

pub fn run(shared: Shared) -> Result<u8> {
    Setup::printing(shared)?.run(Command::Sources, false)
}
