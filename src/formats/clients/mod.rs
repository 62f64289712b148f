//! Coding clients whose logs need a reader of their own.

use super::Format;

pub static FORMATS: &[&Format] = &[];
