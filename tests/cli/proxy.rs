//! `record --listen`, before an upstream that the test plays itself.
#![cfg(unix)]

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
};

use serde_json::json;

use crate::{
    record::eventually,
    support::{Running, Scratch, files_under, http::request},
};

struct Rig {
    scratch: Scratch,
    upstream: TcpListener,
    address: String,
    _recorder: Running,
}

impl Rig {
    fn new() -> Self {
        let (scratch, upstream) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let url = format!("http://{}/mcp", upstream.local_addr().unwrap());
        let recorder =
            scratch.start(&format!("record --dir rec --name tides --listen 0 --upstream {url}"));
        let address = recorder.line().split('/').nth(2).unwrap().into();
        Self { scratch, upstream, address, _recorder: recorder }
    }

    /// Sends a call with the id 1, and gives the client's end of the connection.
    fn call(&self, tool: &str, headers: &str) -> TcpStream {
        let body =
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}})
                .to_string();
        let mut client = TcpStream::connect(&self.address).unwrap();
        write!(
            client,
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        client
    }

    /// The upstream's end of the next connection, and the head of the request on it.
    fn accept(&self) -> (TcpStream, String) {
        let (server, mut head) = (self.upstream.accept().unwrap().0, String::new());
        let mut reader = BufReader::new(&server);
        while reader.read_line(&mut head).unwrap() > 2 {}
        let length = head.split("content-length: ").nth(1).unwrap().lines().next().unwrap();
        reader.read_exact(&mut vec![0; length.parse().unwrap()]).unwrap();
        (server, head)
    }

    fn expect(&self, fields: &str, rows: &[&str]) {
        eventually(&format!("{rows:?}"), || {
            self.scratch.run("activity rec").code == 0
                && self.scratch.rows("activity rec", fields) == rows
        });
    }
}

fn respond(mut server: TcpStream, status: &str, body: &str) {
    write!(
        server,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
}

fn read_until(client: &TcpStream, words: &str) {
    assert!(BufReader::new(client).lines().any(|line| line.unwrap().contains(words)));
}

const STREAM: &str =
    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";

fn event(mut server: &TcpStream, data: serde_json::Value) {
    let event = format!("event: message\r\ndata: {data}\r\n\r\n");
    write!(server, "{:x}\r\n{event}\r\n", event.len()).unwrap();
}

#[test]
fn events_are_passed_on_as_they_come_and_credentials_are_passed_but_not_stored() {
    let rig = Rig::new();
    let client =
        rig.call("chart", "Authorization: Bearer PRIVATE-1\r\nMcp-Session-Id: PRIVATE-2\r\n");
    let (mut server, head) = rig.accept();
    assert!(head.contains("Bearer PRIVATE-1") && head.contains("PRIVATE-2"), "{head}");
    server.write_all(STREAM.as_bytes()).unwrap();
    event(&server, json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": {}}));
    read_until(&client, "notifications/progress");
    rig.expect("outcome", &["unanswered"]);
    event(
        &server,
        json!({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "PRIVATE-3"}]}}),
    );
    read_until(&client, "PRIVATE-3");
    rig.expect("server tool outcome", &["tides chart ok"]);
    assert!(
        !std::fs::read_to_string(&files_under(&rig.scratch.path("rec"))[0])
            .unwrap()
            .contains("PRIVATE")
    );
}

#[test]
fn clients_without_a_session_may_use_the_same_id_at_once() {
    let rig = Rig::new();
    let (_first, (slow, _)) = (rig.call("slow", ""), rig.accept());
    let (_second, (quick, _)) = (rig.call("quick", ""), rig.accept());
    respond(
        quick,
        "200 OK",
        r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"No such port"}}"#,
    );
    eventually("the failure", || rig.scratch.run("failures rec").out.contains("No such port"));
    respond(slow, "200 OK", r#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
    rig.expect("tool outcome", &["quick failed", "slow ok"]);
}

#[test]
fn an_http_error_a_broken_stream_and_a_dead_upstream_are_recorded_as_such() {
    let mut rig = Rig::new();
    let client = rig.call("a", "");
    respond(
        rig.accept().0,
        "404 Not Found",
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32001,"message":"Session not found"}}"#,
    );
    read_until(&client, "404");
    rig.expect("kind error", &["http-error HTTP 404 Not Found: Session not found"]);
    let client = rig.call("b", "");
    rig.accept().0.write_all(STREAM.as_bytes()).unwrap();
    rig.expect("kind", &["http-error", "disconnect"]);
    drop(client);
    rig.upstream = TcpListener::bind("127.0.0.1:0").unwrap();
    read_until(&rig.call("c", ""), "502");
    rig.expect("kind", &["http-error", "disconnect", "disconnect"]);
    assert_eq!(rig.scratch.rows("incidents rec", "kind open"), ["crash true"]);
}

#[test]
fn a_request_that_names_another_host_is_refused() {
    assert_eq!(request(&Rig::new().address, "GET /mcp", "Host: rebound.test").0, 403);
}
