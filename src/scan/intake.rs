//! What one thread does with each record: filter it, hand it on, and note what the answer should mention.

use std::collections::BTreeSet;

use super::recorded::Recorded;
use crate::{
    formats::Format,
    model::{Call, Filter, Map, Name, Reading, Record, Selection, Set, SourceReport, UNKNOWN},
};

/// Enough names to suggest one from.
const MOST_NAMES: usize = 10_000;

// Aligned so that threads share no cache line.
#[repr(align(128))]
pub struct Intake<'a, F> {
    filter: &'a Filter,
    filters: bool,
    add: F,
    pub readings: Map<usize, Reading>,
    /// Set while the recorder's logs are read ahead of the clients'.
    pub recorded: Option<Recorded>,
    /// The values met of each filter that is in use.
    met: [Set<Name>; 5],
    /// Calls that a time filter dropped for having no time.
    untimed: u64,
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

impl<'a, F: FnMut(&Record, Selection)> Intake<'a, F> {
    pub fn new(filter: &'a Filter, add: F) -> Self {
        let (readings, met, blind) = Default::default();
        Self {
            filter,
            filters: !filter.is_empty(),
            add,
            readings,
            recorded: None,
            met,
            untimed: 0,
            blind,
        }
    }

    pub fn take(&mut self, records: &mut Vec<Record>, recorded: &Recorded) {
        for record in records.iter().filter(|record| !recorded.repeats(record)) {
            let selection = if self.filters { self.select(record) } else { Selection::Selected };
            if let Record::Call(Call { blind_spot: Some(_), location, .. }) = record
                && selection == Selection::Selected
            {
                self.blind.insert(location.origin.index);
            }
            if let Some(recorded) = &mut self.recorded {
                recorded.add(record);
            }
            (self.add)(record, selection);
        }
        records.clear();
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

    pub fn notes(intakes: &[Self], reports: &[SourceReport]) -> Vec<String> {
        let blind = intakes.iter().flat_map(|intake| &intake.blind);
        let caveats: BTreeSet<_> =
            blind.filter_map(|&index| Format::named(reports[index].format?)?.caveat).collect();
        let mut notes: Vec<String> = caveats.into_iter().map(String::from).collect();
        match intakes.iter().map(|intake| intake.untimed).sum() {
            0 => {}
            1 => notes.push("1 call has no time and was left out by the time filter. --since all includes it.".into()),
            many => notes.push(format!("{many} calls have no time and were left out by the time filter. --since all includes them.")),
        }
        for (which, (flag, wanted)) in
            intakes.first().into_iter().flat_map(|intake| flags(intake.filter)).enumerate()
        {
            let met: BTreeSet<&str> =
                intakes.iter().flat_map(|intake| &intake.met[which]).map(Name::as_str).collect();
            let missing =
                wanted.iter().filter(|name| *name != UNKNOWN && !met.contains(name.as_str()));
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
