//! Renders a document for a terminal of a given width.

use std::{borrow::Cow, fmt::Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{
    Attribute, Cell, CellAlignment, Color, ColumnConstraint, ContentArrangement, Width, presets,
};
use unicode_width::UnicodeWidthStr;

use super::document::{Block, Document, Fit, Span, Table, Tone};

const GUTTER: usize = 2;
/// No column is squeezed below this.
const NARROWEST: usize = 16;

/// Control characters, and those that reverse the direction of text.
pub(super) fn is_dangerous(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with every dangerous character spelled out, but for those in `kept`.
pub fn printable<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let escapes = |c: char| is_dangerous(c) && !kept.contains(&c);
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(escapes) {
        return text.into();
    }
    let spell = |c: char| if escapes(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Bad => AnsiColor::Red.on_default(),
    }
}

fn cell(span: &Span) -> Cell {
    let cell = Cell::new(printable(&span.text, &[]));
    match span.tone {
        Tone::Plain => cell,
        Tone::Strong => cell.add_attribute(Attribute::Bold),
        Tone::Faint => cell.add_attribute(Attribute::Dim),
        Tone::Good => cell.fg(Color::DarkGreen),
        Tone::Warning => cell.fg(Color::DarkYellow),
        Tone::Bad => cell.fg(Color::DarkRed),
    }
}

struct Screen {
    text: String,
    width: usize,
    colour: bool,
}

pub fn render(document: &Document, width: usize, colour: bool, headers: bool) -> String {
    let mut screen = Screen { text: String::new(), width, colour };
    for (indent, block) in &document.0 {
        match block {
            Block::Gap => screen.text.push('\n'),
            Block::Paragraph(spans) => screen.paragraph(*indent, spans),
            Block::Command(span) | Block::Verdict(span, _) => {
                screen.line(*indent, &screen.paint(span))
            }
            Block::Verbatim(lines) => {
                lines.iter().for_each(|line| screen.line(*indent, &screen.paint(line)))
            }
            Block::Table(table) => screen.table(*indent, table, headers),
        }
    }
    match document.0.first() {
        // Nagios takes whatever follows a bar, on any line, for performance data.
        Some((_, Block::Verdict(_, figures))) => {
            screen.text.replace('|', "¦").replacen('\n', &format!(" | {figures}\n"), 1)
        }
        _ => screen.text,
    }
}

impl Screen {
    fn paint(&self, span: &Span) -> String {
        let style = if self.colour { style(span.tone) } else { Style::new() };
        format!("{style}{}{style:#}", printable(&span.text.replace('\t', "    "), &[]))
    }

    fn line(&mut self, indent: usize, text: &str) {
        let text = text.trim_end();
        writeln!(self.text, "{:1$}{text}", "", if text.is_empty() { 0 } else { indent }).ok();
    }

    /// Paths and ids are not broken, so that they can be copied.
    fn paragraph(&mut self, indent: usize, spans: &[Span]) {
        let text = spans.iter().map(|span| self.paint(span)).collect::<Vec<_>>().join("  ");
        let options = textwrap::Options::new(self.width.saturating_sub(indent).max(NARROWEST))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(!text.is_ascii() && !text.contains('/'));
        textwrap::wrap(&text, options).iter().for_each(|line| self.line(indent, line));
    }

    fn table(&mut self, indent: usize, table: &Table, headers: bool) {
        let room = self.width.saturating_sub(indent);
        let shown = fitting_columns(table, room);
        let is_below =
            |column: &usize| table.columns[*column].1 == Fit::Below && !shown.contains(column);
        let below: Vec<_> = (0..table.columns.len()).filter(is_below).collect();

        let width = |&column: &usize| width_of(table, column) + GUTTER;
        let side_by_side: usize = shown.iter().map(width).sum();
        let (last, before) = shown.split_last().unwrap_or((&0, &[]));
        let margin: usize = before.iter().map(width).sum();
        // A last column of prose wraps within itself, and what is below the row lines up with it.
        let is_prose = table.columns[*last].1 == Fit::Wraps
            && table.columns[*last].0.is_empty()
            && margin + 3 * NARROWEST <= room;
        if !below.is_empty() && is_prose {
            return table
                .rows
                .iter()
                .for_each(|row| self.prose_row(indent, table, row, &shown, &below));
        } else if !below.is_empty() && side_by_side > room + GUTTER {
            // Alignment is worth less than a name that would have to be cut for it.
            for row in &table.rows {
                let spans = shown
                    .iter()
                    .map(|&column| row[column].clone())
                    .filter(|span| !span.text.is_empty());
                self.paragraph(indent, &spans.collect::<Vec<_>>());
                self.lines_below(indent, row, &below);
            }
            return;
        }

        let mut grid = comfy_table::Table::new();
        grid.load_style(presets::NOTHING)
            .set_content_arrangement(ContentArrangement::Dynamic)
            .force_no_tty();
        grid.set_width(u16::try_from(room + GUTTER).unwrap_or(u16::MAX));
        if self.colour {
            grid.enforce_styling().style_text_only();
        }
        let titles: Vec<_> = table.columns.iter().map(|(title, _)| Tone::Faint.of(title)).collect();
        let header = Some(&titles)
            .filter(|titles| headers && titles.iter().any(|title| !title.text.is_empty()));
        for spans in header.into_iter().chain(&table.rows) {
            grid.add_row(shown.iter().map(|&column| cell(&spans[column])));
        }
        for (column, &index) in grid.column_iter_mut().zip(&shown) {
            column.set_padding((0, GUTTER as u16));
            if matches!(table.columns[index].1, Fit::Number | Fit::OptionalNumber(_)) {
                column.set_cell_alignment(CellAlignment::Right);
            }
            column.set_constraint(match table.columns[index].1 {
                Fit::Wraps => ColumnConstraint::LowerBoundary(Width::Fixed(
                    (width_of(table, index).min(NARROWEST) + GUTTER) as u16,
                )),
                _ => ColumnConstraint::ContentWidth,
            });
        }
        let mut rows = header.map(|_| None).into_iter().chain(table.rows.iter().map(Some));
        for line in grid.lines() {
            self.line(indent, &line);
            if let Some(Some(row)) = rows.next() {
                self.lines_below(indent, row, &below);
            }
        }
    }

    fn prose_row(
        &mut self,
        indent: usize,
        table: &Table,
        row: &[Span],
        shown: &[usize],
        below: &[usize],
    ) {
        let Some((&last, before)) = shown.split_last() else { return };
        let (mut lead, mut margin) = (" ".repeat(indent), indent);
        for &column in before {
            let width = width_of(table, column);
            let (padding, text) = (
                " ".repeat(width - printable(&row[column].text, &[]).width()),
                self.paint(&row[column]),
            );
            lead += &if table.columns[column].1 == Fit::Number {
                padding + &text
            } else {
                text + &padding
            };
            lead += &" ".repeat(GUTTER);
            margin += width + GUTTER;
        }
        let start = self.text.len();
        self.paragraph(margin, &row[last..=last]);
        self.text.replace_range(start..(start + margin).min(self.text.len() - 1), &lead);
        self.lines_below(margin.saturating_sub(GUTTER), row, below);
    }

    fn lines_below(&mut self, indent: usize, row: &[Span], columns: &[usize]) {
        let spans = columns.iter().map(|&column| &row[column]).filter(|span| !span.text.is_empty());
        spans.for_each(|span| self.paragraph(indent + GUTTER, std::slice::from_ref(span)));
    }
}

fn width_of(table: &Table, column: usize) -> usize {
    let cells = table.rows.iter().map(|row| printable(&row[column].text, &[]).width());
    cells.chain([table.columns[column].0.width()]).max().unwrap_or(0)
}

/// The columns that stay side by side.
fn fitting_columns(table: &Table, room: usize) -> Vec<usize> {
    /// A column that can wrap is worth this much more than an optional one.
    const COMFORTABLE: usize = 32;
    let widths: Vec<_> = (0..table.columns.len()).map(|column| width_of(table, column)).collect();
    let fit = |column: usize| table.columns[column].1;
    let width = |column: usize| {
        if fit(column) == Fit::Wraps { widths[column].min(COMFORTABLE) } else { widths[column] }
    };
    let is_too_wide = |shown: &[usize]| {
        shown.iter().map(|&column| width(column) + GUTTER).sum::<usize>() > room + GUTTER
    };
    let mut shown: Vec<_> = (0..table.columns.len()).collect();
    if is_too_wide(&shown) {
        shown.retain(|&column| fit(column) != Fit::Below);
    }
    let rank = |column: usize| match fit(column) {
        Fit::Optional(rank) | Fit::OptionalNumber(rank) => Some((rank, column)),
        _ => None,
    };
    while let Some((_, dropped)) =
        shown.iter().filter_map(|&column| rank(column)).min().filter(|_| is_too_wide(&shown))
    {
        shown.retain(|&column| column != dropped);
    }
    shown
}
