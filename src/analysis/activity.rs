//! Calls arranged by day and by the resource that they touched.

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::{Call, Name, Redact, Zone};

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Day {
    /// The local date, if the calls have times.
    pub date: Option<String>,
    pub resources: Vec<Touched>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Redact!)]
pub struct Touched {
    pub resource: Option<Name>,
    pub calls: Vec<Call>,
}

/// Takes calls oldest first, and gives days, resources and calls newest first.
pub fn by_day_and_resource(calls: Vec<Call>, zone: Zone) -> Vec<Day> {
    let mut days: IndexMap<_, IndexMap<_, Vec<Call>>> = IndexMap::new();
    for call in calls.into_iter().rev() {
        let date = call.time.map(|time| zone.local(time).date_naive());
        days.entry(date).or_default().entry(call.resource.clone()).or_default().push(call);
    }
    let touched = |(resource, calls)| Touched { resource, calls };
    let day = |(date, resources): (Option<chrono::NaiveDate>, IndexMap<_, _>)| Day {
        date: date.map(|date| date.to_string()),
        resources: resources.into_iter().map(touched).collect(),
    };
    days.into_iter().map(day).collect()
}
