//! A client's log that also holds the Docker MCP gateway's standard error.
//!
//! The client sees one server, which is up even when a server behind it is not. So each chunk is
//! read twice: by the client's own reader, and by the gateway's definition.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::builtin::DOCKER_GATEWAY;
use crate::{
    formats::{Format, Log, Sample, Sink, Source, Turn, named},
    input::Chunk,
    model::{ReadStats, Record},
};

/// `format`, or a copy of it that reads the gateway's lines too if the sample has any.
pub fn with_gateway(format: &'static Format, sample: &Sample) -> &'static Format {
    static COPIES: Mutex<Vec<&'static Format>> = Mutex::new(Vec::new());
    // Claude Desktop's reader knows the gateway's lines itself.
    let reads_them = format.is(&DOCKER_GATEWAY) || format.matching.writer == "claude-desktop";
    let may_hold = format.client.is_some() && !format.json && !reads_them;
    let is_named = || sample.file_name().contains("MCP_DOCKER");
    if !may_hold || !is_named() && !(DOCKER_GATEWAY.recognises)(sample) {
        return format;
    }
    let mut copies = COPIES.lock();
    copies.iter().copied().find(|copy| copy.name == format.name).unwrap_or_else(|| {
        let open =
            || Box::new(Both { client: OnceLock::new(), gateway: (DOCKER_GATEWAY.open)() }) as _;
        *copies.push_mut(Box::leak(Box::new(Format { open, ..*format })))
    })
}

struct Both {
    /// Opened with the first source, which says whose log it is.
    client: OnceLock<Box<dyn Log>>,
    gateway: Box<dyn Log>,
}

/// A turn that is not passed on, since the chunk is to be read again.
struct Kept<'a>(&'a dyn Turn);

impl Turn for Kept<'_> {
    fn is_due(&self) -> bool {
        self.0.is_due()
    }

    fn wait(&self) {
        self.0.wait();
    }

    fn pass(&self) {}
}

impl Both {
    /// Runs `step` on each log. It is told whether that is the last.
    fn each(
        &self,
        source: &Source,
        sink: Sink,
        step: impl Fn(&dyn Log, &Source, bool, Sink) -> ReadStats,
    ) -> ReadStats {
        let gateway = Source { format: &DOCKER_GATEWAY, ..source.clone() };
        step(&*self.gateway, &gateway, false, &mut |records| {
            // The client logs the calls, and all of the standard error.
            records.retain(|record| matches!(record, Record::Fault(_) | Record::Server(_)));
            sink(records);
        });
        let format = named(source.format.name).unwrap_or(&DOCKER_GATEWAY);
        step(
            &**self.client.get_or_init(format.open),
            &Source { format, ..source.clone() },
            true,
            sink,
        )
    }
}

impl Log for Both {
    fn read(&self, source: &Source, chunk: &Chunk, turn: &dyn Turn, sink: Sink) -> ReadStats {
        let kept = Kept(turn);
        self.each(source, sink, |log, source, is_last, sink| {
            log.read(source, chunk, if is_last { turn } else { &kept }, sink)
        })
    }

    fn pause(&self, source: &Source, sink: Sink) -> ReadStats {
        self.each(source, sink, |log, source, _, sink| log.pause(source, sink))
    }

    fn close(&self, source: &Source, sink: Sink) -> ReadStats {
        self.each(source, sink, |log, source, _, sink| log.close(source, sink))
    }
}
