//! Results in, bytes out. Everything is redacted on the way in, and escaped for where it goes.

pub mod alert;
pub mod bounds;
mod columns;
mod data;
mod document;
pub mod file;
pub mod html;
mod markdown;
pub mod native;
pub mod otlp;
pub mod parquet;
pub mod prometheus;
mod redact;
mod reply;
mod terminal;
pub mod views;
mod words;

use std::io::{self, Write};

use serde::Serialize;

pub use data::{Tabular, write_json, write_json_lines};
pub use document::Document;
pub use redact::{Profile, Redacted, Redactor, scan::suspects};
pub use reply::Reply;
pub use terminal::printable;
pub use words::{RenderOptions, quoted};

use crate::analysis::answer::Answer;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum OutputFormat {
    #[default]
    Table,
    Json,
    Jsonl,
    Csv,
    Markdown,
}

/// Lays a result out for people.
pub type Draw<T> = fn(&T, &RenderOptions, &mut Document);

#[derive(Clone, Debug)]
pub struct Printer {
    pub format: OutputFormat,
    pub options: RenderOptions,
    pub width: usize,
    pub colour: bool,
}

impl Printer {
    pub fn print<T: Tabular + Serialize>(
        &self,
        answer: &Redacted<Answer<T>>,
        draw: Draw<T>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if self.format == OutputFormat::Json {
            return write_json(&**answer, out);
        }
        let drawn = |document: &mut Document| {
            draw(&answer.result, &self.options, document);
            views::footer(answer, &self.options, document);
        };
        self.write(&answer.result, drawn, true, out)
    }

    /// Prints one more part of a result that has no end. JSON then comes a row a line.
    pub fn print_part<T: Tabular>(
        &self,
        part: &Redacted<T>,
        draw: Draw<T>,
        first: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.write(&**part, |document| draw(part, &self.options, document), first, out)
    }

    fn write<T: Tabular>(
        &self,
        result: &T,
        draw: impl FnOnce(&mut Document),
        header: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut document = Document::default();
        match self.format {
            OutputFormat::Json | OutputFormat::Jsonl => write_json_lines(result.rows(), out),
            OutputFormat::Csv => data::write_csv(result, header, out),
            OutputFormat::Table => {
                draw(&mut document);
                out.write_all(
                    terminal::render(&document, self.width, self.colour, header).as_bytes(),
                )
            }
            OutputFormat::Markdown => {
                draw(&mut document);
                out.write_all(markdown::render(&document, header).as_bytes())
            }
        }
    }

    /// Whether the format has room only for rows, so that notes must go elsewhere.
    pub fn is_rows_only(&self) -> bool {
        matches!(self.format, OutputFormat::Jsonl | OutputFormat::Csv)
    }
}

/// A result and what was read for it, as Markdown.
pub fn markdown<T>(answer: &Redacted<Answer<T>>, draw: Draw<T>, options: &RenderOptions) -> String {
    let mut document = Document::default();
    draw(&answer.result, options, &mut document);
    views::footer(answer, options, &mut document);
    markdown::render(&document, true)
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}
