//! VS Code's output channel for one MCP server. It shows traffic only at debug level.

use std::path::Path;

use bstr::ByteSlice;
use smallvec::SmallVec;

use super::{
    Format, Grouping, Matching, Sample, Vantage,
    reader::{Out, Reader, Skip, Source},
    rpc::{Connection, Message, Side},
};
use crate::{
    input::{Line, rotation_stem},
    model::{Name, Stamp},
};

pub static FORMAT: Format = Format {
    json: false,
    skippable_when_old: false,
    grouping: Grouping::Rotations,
    client: Some("VS Code"),
    matching: Matching::new("vscode", Vantage::Client),
    server_in_path,
    ..Format::new::<VsCode>("vscode", recognises)
};

const TRAFFIC: [(&str, Side); 4] = [
    ("[editor -> server] ", Side::Client),
    ("[server -> editor] ", Side::Server),
    ("[Client Says] ", Side::Client),
    ("[Server Says] ", Side::Server),
];

fn recognises(sample: &Sample) -> bool {
    let is_its = |text: &[u8]| text.starts_with(b"Connection state: ") || traffic(text).is_some();
    sample.any_line(|line| header(line).is_some_and(|(_, text)| is_its(text)))
}

/// `2026-07-24 02:03:14.031 [info] text`.
fn header(line: &[u8]) -> Option<(Stamp, &[u8])> {
    let (stamp, rest) = Stamp::split(line)?;
    let rest = rest.strip_prefix(b" [")?;
    Some((stamp, rest[rest.find_byte(b']')?..].strip_prefix(b"] ")?))
}

fn traffic(text: &[u8]) -> Option<(Side, SmallVec<[Message<'_>; 1]>)> {
    let (from, body) = TRAFFIC
        .iter()
        .find_map(|(lead, from)| Some((*from, text.strip_prefix(lead.as_bytes())?)))?;
    Some((from, Message::all(body).or_else(|| Some([Message::salvage(body)?].into()))?))
}

/// `mcpServer.mcp.config.usrlocal.NAME.log`.
fn server_in_path(path: &Path) -> Option<Name> {
    let file = path.file_name()?.to_str()?;
    let scoped = rotation_stem(file).strip_prefix("mcpServer.")?.strip_suffix(".log")?;
    Some(
        scoped
            .strip_prefix("mcp.config.")
            .and_then(|rest| rest.split_once('.'))
            .map_or(scoped, |(_, name)| name)
            .into(),
    )
}

#[derive(Default)]
struct VsCode(Option<Connection>);

impl Reader for VsCode {
    type Event<'a> = (Stamp, &'a [u8], Option<(Side, SmallVec<[Message<'a>; 1]>)>);

    fn parse<'a>(line: &Line<'a>, _: &Source) -> Result<Self::Event<'a>, Skip> {
        header(line.text).map(|(stamp, text)| (stamp, text, traffic(text))).ok_or(Skip::Ignored)
    }

    fn accept(
        &mut self,

        (stamp, text, traffic): Self::Event<'_>,
        out: &mut Out,
    ) -> Result<(), Skip> {
        let connection = self.0.get_or_insert_with(|| {
            Connection::new(server_in_path(&out.source.path), out.source.needs, None)
        });
        let time = out.time(Some(stamp));
        let at = out.at(time);
        if let Some((from, messages)) = traffic {
            messages.iter().for_each(|message| connection.message(Some(from), message, &at));
            connection.drain_into(out);
            return Ok(());
        }
        let text = text.trim_ascii_end().to_str_lossy();
        if let Some(name) =
            text.strip_prefix("Starting server ").filter(|name| !name.starts_with("from "))
        {
            connection.close();
            connection.life.server = Some(name.into());
            connection.start(&at);
        } else if let Some(line) = text.strip_prefix("[server stderr]") {
            connection.stderr(line.strip_prefix(' ').unwrap_or(line), &at);
        } else if let Some(why) = text.strip_prefix("Connection state: Error") {
            connection.life.die(why.trim().into(), &at);
        } else if text.starts_with("Server exited before responding to") {
            connection.life.fail_to_start(text.into(), &at);
        } else if text.starts_with("Failed to parse message") {
            connection.life.stray_output(text.into(), &at);
        } else if text.starts_with("Discovered ") {
            connection.life.connect(&at);
        } else if text.starts_with("Stopping server")
            || text == "Connection state: Stopped" && connection.is_connected()
        {
            connection.life.stop(&at);
        } else {
            return Err(Skip::Ignored);
        }
        connection.drain_into(out);
        Ok(())
    }

    fn pause(&mut self, out: &mut Out) {
        if let Some(connection) = &mut self.0 {
            connection.pause();
            connection.drain_into(out);
        }
    }

    fn close(self, out: &mut Out) {
        if let Some(mut connection) = self.0 {
            connection.close();
            connection.drain_into(out);
        }
    }
}
