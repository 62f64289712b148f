//! The selected records themselves, with the reports and diagnostics that belong to them and no others.

use super::{Analysis, correlate::Correlator};
use crate::model::{Context, Needs, Record, Selection, Set};

#[derive(Clone)]
pub struct Excerpt {
    records: Vec<Record>,
    correlator: Correlator,
}

impl Excerpt {
    pub fn new(correlator: Correlator) -> Self {
        Self { records: Vec::new(), correlator }
    }

    /// Oldest first.
    pub fn finish(mut self) -> Vec<Record> {
        let mut seen = Set::default();
        for row in self.correlator.finish(None, |_| true).list.rows {
            let diagnostics = row
                .linked
                .into_iter()
                .chain(row.nearby)
                .map(|diagnostic| Record::Diagnostic(Box::new(diagnostic)));
            let agents = row.registration.into_iter().chain(row.last_assignment).map(Record::Agent);
            let beside =
                row.report.map(Record::Report).into_iter().chain(diagnostics).chain(agents);
            self.records.extend(beside.filter(|record| seen.insert(record.place().1.order())));
        }
        self.records.sort_by_key(|record| (record.place().0, record.place().1.order()));
        self.records
    }
}

impl Analysis for Excerpt {
    fn needs(&self) -> Needs {
        Needs { context: Context::All, runs: true, ..self.correlator.needs() }
    }

    fn add(&mut self, record: &Record, selection: Selection) {
        self.correlator.add(record, selection);
        if selection == Selection::Selected
            && matches!(
                record,
                Record::Call(_)
                    | Record::Fault(_)
                    | Record::Server(_)
                    | Record::Run(_)
                    | Record::Unlogged(_)
            )
        {
            self.records.push(record.clone());
        }
    }

    fn merge(&mut self, other: Self) {
        self.records.extend(other.records);
        self.correlator.merge(other.correlator);
    }
}
