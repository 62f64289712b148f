//! The lines of VS Code's output channel, in any display language.
//!
//! VS Code translates `Starting server NAME`, `Stopping server NAME` and `Connection state: STATE`.
//! All else is in English, as is the reason that follows the state `Error`.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;
use smallvec::SmallVec;

use crate::{
    formats::rpc::{Message, Side},
    model::Stamp,
};

const TRAFFIC: [(&str, Side); 4] = [
    ("[editor -> server] ", Side::Client),
    ("[server -> editor] ", Side::Server),
    ("[Client Says] ", Side::Client),
    ("[Server Says] ", Side::Server),
];

/// The state `Error` in the languages that VS Code ships.
const ERROR_WORDS: [&str; 14] = [
    "Error",
    "Erreur",
    "Errore",
    "Erro",
    "Fehler",
    "Hata",
    "Hiba",
    "Chyba",
    "Błąd",
    "Ошибка",
    "错误",
    "錯誤",
    "エラー",
    "오류",
];

pub struct Header<'a> {
    pub stamp: Stamp,
    pub level: &'a [u8],
    pub text: &'a [u8],
}

pub type Traffic<'a> = (Side, SmallVec<[Message<'a>; 1]>);

impl<'a> Header<'a> {
    /// `2026-07-24 02:03:14.031 [info] text`.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (stamp, rest) = Stamp::split(line)?;
        let (level, text) = rest.strip_prefix(b" [")?.split_once_str("] ")?;
        Some(Self { stamp, level, text })
    }

    pub fn traffic(&self) -> Option<Traffic<'a>> {
        let (from, body) = TRAFFIC
            .iter()
            .find_map(|(lead, from)| Some((*from, self.text.strip_prefix(lead.as_bytes())?)))?;
        Some((from, Message::all(body).or_else(|| Some([Message::salvage(body)?].into()))?))
    }
}

#[derive(PartialEq)]
pub enum Meaning<'a> {
    Starting(&'a str),
    /// The second line of a start, which is never translated.
    Launching,
    /// The transport is open, and the handshake is about to be sent.
    Running,
    /// Logged at debug level.
    Command(&'a str),
    Stderr(&'a str),
    Waiting,
    /// Only a server that is reached over HTTP has this line.
    Http,
    Unparsed,
    Connected,
    Stopping,
    Stopped,
    Died(&'a str),
    ExitedEarly,
    /// An error of VS Code's own, which may or may not end the connection.
    Error,
    Other,
}

pub fn meaning<'a>(level: &[u8], text: &'a str) -> Meaning<'a> {
    if let Some(line) = text.strip_prefix("[server stderr]") {
        Meaning::Stderr(line.strip_prefix(' ').unwrap_or(line))
    } else if text.starts_with("Starting server from ") && text.ends_with(" extension host") {
        Meaning::Launching
    } else if let Some(name) = text.strip_prefix("Starting server ") {
        Meaning::Starting(name)
    } else if let Some(command) = text.strip_prefix("Server command line: ") {
        Meaning::Command(command)
    } else if text.starts_with("Waiting for server to respond to `initialize`") {
        Meaning::Waiting
    } else if text.starts_with("Server exited before responding to") {
        Meaning::ExitedEarly
    } else if text.starts_with("Failed to parse message") {
        Meaning::Unparsed
    } else if text.starts_with("Discovered ") && text.ends_with(" tools")
        || text.starts_with("Failed to set MCP server log level")
    {
        Meaning::Connected
    } else if text.starts_with("Stopping server") {
        Meaning::Stopping
    } else if text == "Connection state: Running" {
        Meaning::Running
    } else if text == "Connection state: Stopped" {
        Meaning::Stopped
    } else if matches!(level, b"error" | b"warning") && text.starts_with("Error") {
        Meaning::Error
    } else if let Some(why) = reason_of_error(text).filter(|_| level == b"info") {
        Meaning::Died(why)
    } else if text.contains(" status sending message to ")
        || text.starts_with("Discovered ") && text.contains(" metadata")
    {
        Meaning::Http
    } else {
        Meaning::Other
    }
}

/// The words for `Connection state`, and what follows them.
pub fn state(text: &str) -> Option<(&str, &str)> {
    let (label, state) = text.split_once([':', '：'])?;
    let is_words = !label.contains(|c: char| c.is_ascii_digit() || "/[{\"".contains(c));
    is_words.then(|| (label.trim(), state.trim()))
}

fn reason_of_error(text: &str) -> Option<&str> {
    let (label, state) = state(text)?;
    let (word, why) = state.split_once([' ', ':', '：', '\u{a0}']).unwrap_or((state, ""));
    // An English line may quote an error after a colon too, but its words are many or well known.
    let is_label =
        label == "Connection state" || label.split(' ').count() <= 4 && !label.starts_with("Error");
    let by_word = ERROR_WORDS.contains(&word).then(|| why.trim_start_matches([' ', ':']));
    let by_reason = || state.find("Process exited with code").map(|at| &state[at..]);
    by_word.or_else(by_reason).filter(|_| is_label)
}

/// The name in a translation of `Starting server NAME`.
pub fn translated_name(text: &str) -> Option<&str> {
    static SHAPES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            // After the word for "server" in the languages that have it from Latin.
            r"(?:^|\s)(?i-u:ser[vw][a-z]+) (.+?)(?: wird gestartet\.?)?$",
            r"^(.+) sunucusu ",
            // In other scripts, the one stretch of ASCII.
            r"^[^!-~]*([!-~](?:[ -~]*[!-~])?)[^!-~]*$",
        ]
        .map(|shape| Regex::new(shape).expect("a fixed pattern"))
    });
    let name = SHAPES.iter().find_map(|shape| shape.captures(text)?.get(1))?;
    Some(name.as_str().trim_matches(['"', '„', '“', '”']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_found_in_any_word_order_and_script() {
        for line in [
            "Server bike-docks wird gestartet",
            "Démarrage du serveur bike-docks",
            "Iniciando el servidor bike-docks",
            "bike-docks sunucusu başlatılıyor",
            "Запуск сервера bike-docks",
            "正在启动服务器 bike-docks",
            "サーバー bike-docks を起動しています",
        ] {
            assert_eq!(translated_name(line), Some("bike-docks"), "{line}");
        }
    }

    #[test]
    fn only_the_state_error_has_a_reason() {
        let reasons = [
            "État de la connexion\u{a0}: Erreur spawn uvx ENOENT",
            "連線狀態：錯誤 spawn uvx ENOENT",
            "État de la connexion : En cours d’exécution",
            "Error reading from async stream, we will reconnect: Error terminated",
        ];
        let spawn = Some("spawn uvx ENOENT");
        assert_eq!(reasons.map(reason_of_error), [spawn, spawn, None, None]);
    }
}
