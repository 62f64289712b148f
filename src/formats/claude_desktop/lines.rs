//! The lines of Claude Desktop's MCP logs, in every era's wording.

use bstr::ByteSlice;
use smallvec::SmallVec;

use crate::{
    formats::rpc::{Message, Reply, Side, is_json_complaint},
    json::Json,
    model::{Stamp, Time},
};

pub struct Header<'a> {
    pub time: Time,
    pub server: &'a [u8],
    /// The name comes before the level, as it does only in a server's own file.
    pub per_server: bool,
    error: bool,
    text: &'a [u8],
}

pub enum Meaning<'a> {
    Traffic(Side, SmallVec<[Message<'a>; 1]>),
    Starting,
    /// A later step of a launch, which shows the launch in a paste that lacks its first line.
    Launched,
    Connected,
    Stopping,
    /// For whatever reason, which other lines may give.
    Closed,
    Died(&'a [u8]),
    /// A second copy of the server failed, which the first may or may not have done too.
    CopyFailed(&'a [u8]),
    Noise(&'a [u8]),
    Other,
}

fn is_level(word: &[u8]) -> bool {
    matches!(word, b"info" | b"error" | b"warn" | b"warning" | b"debug")
}

fn bracketed(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let inside = text.strip_prefix(b" [")?;
    let end = memchr::memchr_iter(b']', inside).find(|&at| inside.get(at + 1) != Some(&b']'))?;
    Some((&inside[..end], &inside[end + 1..]))
}

impl<'a> Header<'a> {
    #[inline]
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (stamp, rest) = Stamp::split(line)?;
        let (time, (first, rest)) = (stamp.instant()?, bracketed(rest)?);
        let (server, level, text, per_server) = match bracketed(rest) {
            Some((second, text)) if is_level(second) && (first == b"debug" || !is_level(first)) => {
                (first, second, text, true)
            }
            Some((second, text)) if is_level(first) => (second, first, text, false),
            None if is_level(first) => (name_in_2024(rest)?, first, rest, false),
            _ => return None,
        };
        Some(Self { time, server, per_server, error: level == b"error", text: text.trim_ascii() })
    }

    /// A header after standard error that did not end its line, and that text.
    pub fn find(line: &'a [u8]) -> Option<(&'a [u8], Self)> {
        const STAMP: usize = "2025-01-01T00:00:00.000".len();
        memchr::memchr_iter(b'Z', line).find_map(|end| {
            let (before, header) = line.split_at(end.checked_sub(STAMP)?);
            Some((before, Self::parse(header).filter(|header| header.per_server)?))
        })
    }

    /// Whether a line that says nothing of note still starts or ends as only the client's own do.
    pub fn is_the_clients(&self) -> bool {
        const STARTS: [&str; 4] = ["Server ", "Client transport", "Message from ", "Using "];
        STARTS.iter().any(|start| self.text.starts_with(start.as_bytes()))
            || without_tail(self.text).len() < self.text.len()
    }

    /// The program that the line says is being run. Its arguments are in the dump that follows.
    pub fn command(&self) -> Option<&'a [u8]> {
        let rest = without_tail(self.text).strip_prefix(b"Using MCP server command: ")?;
        let end = [" with args and path", " with path"].iter().find_map(|tail| rest.rfind(tail));
        Some(&rest[..end.unwrap_or(rest.len())])
    }

    /// Whether a JavaScript object dump follows on the next lines.
    pub fn opens_dump(&self) -> bool {
        self.text.ends_with(b"{") || self.text.ends_with(b"[")
    }

    /// Whether that dump may be the complaint of the client's schema checker.
    pub fn opens_error_list(&self) -> bool {
        self.error && self.text.ends_with(b"[")
    }

    pub fn meaning(&self) -> Meaning<'a> {
        let text = self.text;
        for (lead, from) in
            [("Message from client: ", Side::Client), ("Message from server: ", Side::Server)]
        {
            if let Some(body) = text.strip_prefix(lead.as_bytes()) {
                let body = body.strip_suffix(b" { metadata: undefined }").unwrap_or(body);
                let one =
                    || if body.starts_with(b"{") { Message::salvage(body) } else { compact(body) };
                return Message::all(body)
                    .or_else(|| Some([one()?].into()))
                    .map_or(Meaning::Other, |all| Meaning::Traffic(from, all));
            }
        }
        let starts = |leads: &[&str]| leads.iter().any(|lead| text.starts_with(lead.as_bytes()));
        let words = without_tail(text);
        if starts(&["Initializing server...", "Attempting to connect to MCP server "]) {
            Meaning::Starting
        } else if starts(&["Server started and connected", "Using MCP server command"]) {
            Meaning::Launched
        } else if starts(&["Connected to MCP server "]) {
            Meaning::Connected
        } else if starts(&["Shutting down server", "Server transport closed (intentional"]) {
            Meaning::Stopping
        } else if starts(&["Server transport closed unexpectedly"]) {
            Meaning::Died(b"Server transport closed unexpectedly")
        } else if starts(&["Server transport closed"]) {
            Meaning::Closed
        } else if !self.error {
            Meaning::Other
        } else if starts(&["Server disconnected"]) {
            Meaning::Died(b"Server disconnected")
        } else if starts(&["Couldn't start for "]) {
            Meaning::CopyFailed(words)
        } else if is_json_complaint(&words.to_str_lossy()) {
            Meaning::Noise(words)
        } else if starts(&["spawn "]) {
            Meaning::Died(words)
        } else if starts(&["Error in MCP connection to server ", "Could not start MCP server "]) {
            Meaning::Died(words.split_once_str(": ").map_or(words, |(_, error)| error))
        } else {
            Meaning::Other
        }
    }
}

/// A line that names the file whose lines follow, as `tail` or a person puts it between two logs.
pub enum Title<'a> {
    Combined,
    PerServer(&'a [u8]),
}

impl<'a> Title<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let path = match line.strip_prefix(b"==> ") {
            Some(rest) => {
                rest.strip_suffix(b" <==")?.rsplit(|byte| b"/\\".contains(byte)).next()?
            }
            None if line.len() < 100 => line.trim_with(|c| " #*`:".contains(c)),
            None => return None,
        };
        let name = path.strip_prefix(b"mcp")?.strip_suffix(b".log")?;
        match name.strip_prefix(b"-server-") {
            Some(server) => Some(Self::PerServer(server)),
            None => name.iter().all(u8::is_ascii_digit).then_some(Self::Combined),
        }
    }
}

/// The first logs had no bracket for the name.
fn name_in_2024(text: &[u8]) -> Option<&[u8]> {
    const SHAPES: [(&str, &str); 4] = [
        (" Attempting to connect to MCP server ", "..."),
        (" Connected to MCP server ", "!"),
        (" Error in MCP connection to server ", ": "),
        (" Could not start MCP server ", ": "),
    ];
    SHAPES
        .iter()
        .find_map(|(lead, end)| Some(text.strip_prefix(lead.as_bytes())?.split_once_str(end)?.0))
}

fn without_tail(text: &[u8]) -> &[u8] {
    let end = [" { metadata", " {\"context\""].iter().find_map(|tail| text.find(tail));
    end.map_or(text.strip_suffix(b" {").unwrap_or(text), |end| &text[..end])
}

/// `method="tools/call" id=5 params`, `id=5 result(2 blocks)` or `id=9 error(code=-32603)`.
fn compact(summary: &[u8]) -> Option<Message<'_>> {
    let mut message = Message::default();
    for word in summary.split(|&byte| byte == b' ') {
        if let Some(method) = word.strip_prefix(b"method=") {
            message.method = Json::new(method).keyword();
        } else if let Some(id) = word.strip_prefix(b"id=") {
            message.id = Json::new(id);
        } else if word.starts_with(b"result") {
            message.reply = Some(Reply::Hidden);
        } else if let Some(rest) = word.strip_prefix(b"error") {
            let code = || Json::new(rest.strip_prefix(b"(code=")?.strip_suffix(b")")?).number();
            message.reply = Some(Reply::Error {
                code: code(),
                message: Json::default(),
                data: Json::default(),
            });
        }
    }
    (message.reply.is_some() || !message.method.is_empty()).then_some(message)
}
