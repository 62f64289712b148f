//! What one thread does with each record: filter it, hand it on, and note what the answer should mention.

use std::collections::BTreeSet;

use crate::{
    formats,
    model::{Call, Filter, Name, Record, Selection, Set, SourceReport, UNKNOWN},
};

/// Enough names to suggest one from.
const MOST_NAMES: usize = 10_000;

pub struct FilterSink<'a, F> {
    filter: &'a Filter,
    filters: bool,
    add: F,
    /// The values met of each filter that is in use.
    met: [Set<Name>; 5],
    /// Calls that a time filter dropped for having no time.
    untimed: u64,
    never_ran: u64,
    /// Sources of which a selected call has a blind spot.
    blind: Set<usize>,
}

fn flags(filter: &Filter) -> [(&'static str, &[Name]); 5] {
    [
        ("tool", &filter.tools),
        ("server", &filter.servers),
        ("agent", &filter.agents),
        ("kind", &filter.kinds),
        ("task", &filter.resources),
    ]
}

impl<'a, F: FnMut(&Record, Selection)> FilterSink<'a, F> {
    pub fn new(filter: &'a Filter, add: F) -> Self {
        let (met, untimed, never_ran, blind) = Default::default();
        Self { filter, filters: !filter.is_empty(), add, met, untimed, never_ran, blind }
    }

    #[inline]
    pub fn add(&mut self, record: &Record) {
        let selection = if self.filters { self.select(record) } else { Selection::Selected };
        match (record, selection) {
            (Record::Call(Call { blind_spot: Some(_), location, .. }), Selection::Selected) => {
                self.blind.insert(location.origin.index);
            }
            (Record::NeverRan(_), Selection::Selected) => self.never_ran += 1,
            _ => {}
        }
        (self.add)(record, selection);
    }

    fn select(&mut self, record: &Record) -> Selection {
        let selection = self.filter.select(record);
        let values = match record {
            Record::Call(call) => {
                self.untimed +=
                    u64::from(selection == Selection::OutOfPeriod && call.time.is_none());
                [&call.tool, &call.server, &call.agent, &call.kind, &call.resource]
                    .map(Option::as_deref)
            }
            Record::NeverRan(call) => {
                [&call.tool, &call.server, &None, &None, &None].map(Option::as_deref)
            }
            Record::Fault(fault) => {
                [None, fault.server.as_deref(), None, Some(fault.kind.into()), None]
            }
            Record::Server(event) => [None, event.server.as_deref(), None, None, None],
            _ => return selection,
        };
        for (((_, wanted), met), value) in
            flags(self.filter).into_iter().zip(&mut self.met).zip(values)
        {
            if let Some(value) = value.filter(|value| !wanted.is_empty() && !met.contains(*value))
                && (met.len() < MOST_NAMES || wanted.iter().any(|one| one == value))
            {
                met.insert(value.into());
            }
        }
        selection
    }

    pub fn notes(sinks: &[Self], reports: &[SourceReport]) -> Vec<String> {
        let blind = sinks.iter().flat_map(|sink| &sink.blind);
        let caveats: BTreeSet<_> =
            blind.filter_map(|&index| formats::named(reports[index].format?)?.caveat).collect();
        let mut notes: Vec<String> = caveats.into_iter().map(String::from).collect();
        let is_inferred =
            |name: &&str| formats::inferred().iter().any(|format| format.name == *name);
        let inferred: BTreeSet<_> = reports.iter().filter_map(|report| report.format).collect();
        notes.extend(
            inferred
                .into_iter()
                .filter(is_inferred)
                .map(|name| format!("A log's format was {name}.")),
        );
        match sinks.iter().map(|sink| sink.untimed).sum() {
            0 => {}
            1 => notes.push("1 call has no time and was left out by the time filter. --since all includes it.".into()),
            many => notes.push(format!("{many} calls have no time and were left out by the time filter. --since all includes them.")),
        }
        let why = "declined, denied, or for no available tool";
        match sinks.iter().map(|sink| sink.never_ran).sum() {
            0 => {}
            1 => notes
                .push(format!("1 request never ran (it was {why}) and is not counted as a call.")),
            many => notes.push(format!(
                "{many} requests never ran (they were {why}) and are not counted as calls."
            )),
        }

        for (which, (flag, wanted)) in
            sinks.first().into_iter().flat_map(|sink| flags(sink.filter)).enumerate()
        {
            let met: BTreeSet<&str> =
                sinks.iter().flat_map(|sink| &sink.met[which]).map(Name::as_str).collect();
            // A task that was given by its name is there by its id.
            let is_met = |name: &Name| name == UNKNOWN || met.contains(name.as_str());
            let is_named = flag == "task" && wanted.iter().any(is_met);
            let missing = wanted.iter().filter(|name| !is_met(name) && !is_named);
            notes.extend(missing.map(|name| hint(flag, name, &met)));
        }
        notes
    }
}

fn hint(flag: &str, name: &str, met: &BTreeSet<&str>) -> String {
    let mut nearest: Vec<_> = met
        .iter()
        .map(|known| (strsim::jaro_winkler(&name.to_lowercase(), &known.to_lowercase()), *known))
        .collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest: Vec<_> = nearest.iter().take(3).map(|(_, known)| *known).collect();
    let suggestion = if nearest.is_empty() {
        String::new()
    } else {
        format!(" Nearest: {}.", nearest.join(", "))
    };
    format!("Nothing that was read has the {flag} '{name}'.{suggestion}")
}
