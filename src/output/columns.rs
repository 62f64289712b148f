//! The columns of a row type. One list serves the table, CSV and the page.

use std::borrow::Cow;

use super::{
    RenderOptions,
    document::{Fit, Span, Table, Tone},
};
use crate::model::{Millis, Name, Text, Time};

/// A value as data, for CSV and for sorting.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    #[default]
    Empty,
    Text(Cow<'a, str>),
    Count(u64),
    Number(f64),
    Flag(bool),
    Time(Time),
    List(Vec<Cell<'a>>),
}

macro_rules! cell_from {
    ($($from:ty => $make:expr;)*) => {
        $(impl<'a> From<$from> for Cell<'a> {
            fn from(value: $from) -> Self {
                ($make)(value)
            }
        })*
    };
}

cell_from! {
    &'a str => |text: &'a str| Cell::Text(text.into());
    &'a String => |text: &'a String| Cell::Text(text.into());
    &'a Name => |name: &'a Name| Cell::Text(name.as_str().into());
    &'a Text => |text: &'a Text| Cell::Text((**text).into());
    String => |text: String| Cell::Text(text.into());
    u64 => Cell::Count;
    u32 => |count: u32| Cell::Count(count.into());
    f64 => Cell::Number;
    Millis => |took: Millis| Cell::Number(took.get());
    bool => Cell::Flag;
    Time => Cell::Time;
}

impl<'a, T: Into<Self>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

impl<'a> Cell<'a> {
    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// The word that stands for a variant in JSON.
    pub fn word(variant: impl Into<&'static str>) -> Self {
        Self::Text(variant.into().into())
    }
}

type Get<R> = Box<dyn for<'a> Fn(&'a R) -> Cell<'a> + Sync>;
type Show<R> = Box<dyn Fn(&R, &RenderOptions) -> Span + Sync>;

/// It is in CSV if it has a name, and in tables if it has a title.
pub struct Column<R> {
    pub(super) data: Option<(Cow<'static, str>, Get<R>)>,
    shown: Option<(&'static str, Fit, Show<R>)>,
    /// It is left out of a table in which it would say the same in every row.
    only_if_varied: bool,
}

pub fn data<R>(
    name: impl Into<Cow<'static, str>>,
    get: impl for<'a> Fn(&'a R) -> Cell<'a> + Sync + 'static,
) -> Column<R> {
    Column { data: Some((name.into(), Box::new(get))), shown: None, only_if_varied: false }
}

pub fn shown<R>(
    title: &'static str,
    fit: Fit,
    show: impl Fn(&R, &RenderOptions) -> Span + Sync + 'static,
) -> Column<R> {
    Column { data: None, shown: None, only_if_varied: false }.shown(title, fit, show)
}

impl<R> Column<R> {
    pub fn shown(
        self,
        title: &'static str,
        fit: Fit,
        show: impl Fn(&R, &RenderOptions) -> Span + Sync + 'static,
    ) -> Self {
        Self { shown: Some((title, fit, Box::new(show))), ..self }
    }

    /// This column for rows that each hold an `R`. Only tables show it.
    pub fn within<S>(self, get: fn(&S) -> &R) -> Column<S>
    where
        R: 'static,
        S: 'static,
    {
        let lift = |(title, fit, show): (_, _, Show<R>)| {
            (
                title,
                fit,
                Box::new(move |row: &S, options: &RenderOptions| show(get(row), options))
                    as Show<S>,
            )
        };
        Column { data: None, shown: self.shown.map(lift), only_if_varied: self.only_if_varied }
    }

    pub fn title(&self) -> &'static str {
        self.shown.as_ref().map_or("", |(title, ..)| title)
    }

    pub fn only_if_varied(self) -> Self {
        Self { only_if_varied: true, ..self }
    }
}

/// A column of text that a table shows as it is.
pub fn text<R: 'static>(
    name: &'static str,
    title: &'static str,
    fit: Fit,
    get: fn(&R) -> Option<&str>,
) -> Column<R> {
    data(name, move |row| get(row).into())
        .shown(title, fit, move |row, _| Tone::Plain.of(get(row).unwrap_or_default()))
}

/// The columns of `rows` that a person sees. Those that are empty in every row are left out.
pub fn table<'a, R: 'a>(
    columns: &[Column<R>],
    rows: impl IntoIterator<Item = &'a R>,
    options: &RenderOptions,
) -> Table {
    let rows: Vec<_> = rows.into_iter().collect();
    let mut table = Table {
        columns: Vec::new(),
        rows: vec![Vec::new(); rows.len()],
        values: vec![Vec::new(); rows.len()],
    };
    for Column { data, shown, only_if_varied } in columns {
        let Some((title, fit, show)) = shown else { continue };
        let spans: Vec<_> = rows.iter().map(|row| show(row, options)).collect();
        let is_constant = *only_if_varied
            && !options.streaming
            && spans.iter().all(|span| span.text == spans[0].text);
        if is_constant || spans.iter().all(|span| span.text.is_empty()) {
            continue;
        }
        table.columns.push((title, *fit));
        for (at, span) in spans.into_iter().enumerate() {
            table.rows[at].push(span);
            table.values[at].push(data.as_ref().and_then(|(_, get)| match get(rows[at]) {
                Cell::Count(count) => Some(count as f64),
                Cell::Number(number) => Some(number),
                Cell::Time(time) => Some(time.seconds() as f64),
                _ => None,
            }));
        }
    }
    table
}
