//! What a result looks like to a person, apart from whether it goes to a terminal or into Markdown.

#[derive(Clone, Copy, Debug, Default, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
}

/// Text that has not been escaped yet.
#[derive(Clone, Debug, Default)]
pub struct Span {
    pub text: String,
    pub tone: Tone,
}

impl Tone {
    pub fn of(self, text: impl ToString) -> Span {
        Span { text: text.to_string(), tone: self }
    }
}

/// How a column gives way when the terminal is narrow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Fixed,
    Number,
    /// It is left out, the lowest rank first.
    OptionalNumber(u8),
    Optional(u8),
    Wraps,
    /// It moves to a line of its own under the row.
    Below,
}

#[derive(Debug, Default)]
pub struct Table {
    /// A table whose titles are all empty has no header.
    pub columns: Vec<(&'static str, Fit)>,
    pub rows: Vec<Vec<Span>>,
    /// The number behind each cell that has one, for a page to sort by.
    pub values: Vec<Vec<Option<f64>>>,
}

#[derive(Debug)]
pub enum Block {
    Gap,
    Paragraph(Vec<Span>),
    /// One line that programs read or people copy, so it is never wrapped.
    Command(Span),
    /// A first line for Nagios, and the performance data that follow its bar.
    Verdict(Span, String),
    /// Lines whose layout matters, such as a traceback or a diff.
    Verbatim(Vec<Span>),
    Table(Table),
}

/// Blocks, each with its indentation.
#[derive(Debug, Default)]
pub struct Document(pub(super) Vec<(usize, Block)>);

impl Document {
    pub fn gap(&mut self) {
        if !matches!(self.0.last(), None | Some((_, Block::Gap))) {
            self.0.push((0, Block::Gap));
        }
    }

    /// Spans are set two spaces apart, and empty ones left out.
    pub fn line(&mut self, indent: usize, spans: impl IntoIterator<Item = Span>) {
        let spans: Vec<_> = spans.into_iter().filter(|span| !span.text.is_empty()).collect();
        self.0.extend((!spans.is_empty()).then_some((indent, Block::Paragraph(spans))));
    }

    pub fn text(&mut self, indent: usize, tone: Tone, text: impl ToString) {
        self.line(indent, [tone.of(text)]);
    }

    pub fn heading(&mut self, text: impl ToString) {
        self.gap();
        self.text(0, Tone::Strong, text);
    }

    pub fn command(&mut self, span: Span) {
        self.0.push((0, Block::Command(span)));
    }

    pub fn nagios(&mut self, verdict: Span, figures: String) {
        self.0.push((0, Block::Verdict(verdict, figures)));
    }

    pub fn verbatim(&mut self, indent: usize, lines: impl IntoIterator<Item = Span>) {
        self.0.push((indent, Block::Verbatim(lines.into_iter().collect())));
    }

    pub fn table(&mut self, indent: usize, table: Table) {
        self.0.extend((!table.rows.is_empty()).then_some((indent, Block::Table(table))));
    }

    /// Lines whose parts are aligned, with no header.
    pub fn aligned<const N: usize>(
        &mut self,
        indent: usize,
        fits: [Fit; N],
        rows: impl IntoIterator<Item = [Span; N]>,
    ) {
        let rows: Vec<_> = rows.into_iter().collect();
        let used: [bool; N] =
            std::array::from_fn(|column| rows.iter().any(|row| !row[column].text.is_empty()));
        fn keep<T>(items: impl IntoIterator<Item = T>, used: &[bool]) -> Vec<T> {
            items.into_iter().zip(used).filter(|(_, used)| **used).map(|(item, _)| item).collect()
        }
        let columns = keep(fits.map(|fit| ("", fit)), &used);
        self.table(
            indent,
            Table {
                columns,
                rows: rows.into_iter().map(|row| keep(row, &used)).collect(),
                values: Vec::new(),
            },
        );
    }
}
