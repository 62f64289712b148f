//! One call in full: its arguments, its response, its report and the lines around it.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    Analysis,
    correlate::{self, Correlator},
    tasks::TaskNames,
};
use crate::{
    formats::payload,
    model::{
        Call, Context, Diagnostic, Location, Mask, Needs, Record, Redact, Redactable, Report,
        Selection, Text,
    },
};

/// How many lines on each side are shown, and how many are read for masking those.
const SHOWN: u64 = 3;
pub const REACH: u64 = 120;

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct Shown {
    pub location: Location,
    /// The call that is logged there, with what the server wrote beside it. Null if no call is.
    pub call: Option<Call>,
    #[serde(flatten)]
    pub beside: Beside,
    /// The fields of the response, where the line holds one.
    pub response_names: Vec<Text>,
    /// Present only when values were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Value>,
    pub lines: Lines,
}

#[derive(Clone, Debug, Default, Serialize, Redact!)]
pub struct Beside {
    pub report: Option<Arc<Report>>,
    pub linked: Vec<Diagnostic>,
    pub nearby: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize, Redact!)]
pub struct LogLine {
    pub line: u64,
    pub text: Text,
}

/// Lines of a log, with more of the text around them, in which a secret may begin or end.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Lines {
    pub shown: Vec<LogLine>,
    #[serde(skip)]
    around: Text,
}

impl Redactable for Lines {
    fn redact(&mut self, mask: &dyn Mask) {
        self.around.redact(mask);
        self.shown.redact(mask);
        for line in self.shown.iter_mut().filter(|line| !self.around.contains(&*line.text)) {
            line.text = "[part of a secret]".into();
        }
    }
}

/// Finds the call at one line of one source.
#[derive(Clone)]
pub struct Finder {
    place: (usize, u64),
    call: Option<Call>,
    correlator: Correlator,
    names: TaskNames,
}

impl Finder {
    pub fn new(location: &Location, correlator: Correlator) -> Self {
        Self { place: location.order(), call: None, correlator, names: TaskNames::default() }
    }

    /// `lines` are those of the log around the place, by their numbers.
    pub fn finish(mut self, location: Location, lines: Vec<(u64, String)>, values: bool) -> Shown {
        let row = self.correlator.finish(None, |_| true).list.rows.pop();
        let beside = row.map(|correlate::Row { report, linked, nearby, .. }| Beside {
            report,
            linked,
            nearby,
        });
        self.call.iter_mut().for_each(|call| self.names.name(call));
        let own = lines
            .iter()
            .find(|(number, _)| *number == location.line)
            .filter(|_| self.call.is_some());
        let response = own.and_then(|(_, text)| payload::response(text));
        let names = response.iter().filter_map(Value::as_object).flat_map(Map::keys);
        // A client's lines can hold chat text, which is never shown.
        let is_whole = values && location.origin.client.is_none();
        let lines = lines.into_iter().map(|(line, text)| LogLine {
            line,
            text: if is_whole { text } else { payload::without_values(&text) }.into(),
        });
        let mut shown: Vec<_> = lines.collect();
        let around = shown.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n").into();
        shown.retain(|line| line.line.abs_diff(location.line) <= SHOWN);
        Shown {
            location,
            call: self.call,
            beside: beside.unwrap_or_default(),
            response_names: names.map(Text::from).collect(),
            response: response.filter(|_| values),
            lines: Lines { shown, around },
        }
    }
}

impl Analysis for Finder {
    fn needs(&self) -> Needs {
        Needs { context: Context::All, tasks: true, ..self.correlator.needs() }
    }

    fn add(&mut self, record: &Record, _: Selection) {
        let is_it = record.place().1.order() == self.place;
        match record {
            Record::Call(call) if is_it => self.call = Some(call.clone()),
            Record::NeverRan(request) if is_it => self.call = Some((**request).clone()),
            _ => self.names.add(record, Selection::Selected),
        }
        self.correlator.add(record, if is_it { Selection::Selected } else { Selection::Rejected });
    }

    fn merge(&mut self, other: Self) {
        self.call = self.call.take().or(other.call);
        self.correlator.merge(other.correlator);
        self.names.merge(other.names);
    }
}
