//! An answer of any type, masked and ready to be written in any format.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::{Draw, Printer, Redacted, Tabular, views};
use crate::{analysis::answer::Answer, model::Coverage};

pub trait Reply: Send {
    fn print(&self, printer: &Printer, out: &mut dyn Write) -> io::Result<()>;

    fn to_json(&self) -> serde_json::Result<Value>;

    /// What the answer rests on.
    fn read(&self) -> &Coverage;

    /// What could not be read or should be known, a sentence each.
    fn remarks(&self) -> Vec<String>;
}

impl<T: Tabular + Serialize + Send> Reply for (Redacted<Answer<T>>, Draw<T>) {
    fn print(&self, printer: &Printer, out: &mut dyn Write) -> io::Result<()> {
        printer.print(&self.0, self.1, out)
    }

    fn to_json(&self) -> serde_json::Result<Value> {
        serde_json::to_value(&*self.0)
    }

    fn read(&self) -> &Coverage {
        &self.0.read
    }

    fn remarks(&self) -> Vec<String> {
        views::remarks(&self.0)
    }
}
