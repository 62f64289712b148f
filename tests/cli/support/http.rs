//! A service on loopback that takes posts, and a bare client.

use std::{
    io::{Read, Write},
    net::TcpStream,
    sync::mpsc,
};

use serde_json::Value;

pub struct Service {
    pub url: String,
    posts: mpsc::Receiver<(String, Value)>,
}

impl Service {
    /// Answers with each of `statuses` in turn, and with 200 after that.
    pub fn answering(statuses: &[u16]) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let (url, (sender, posts)) = (format!("http://{}", server.server_addr()), mpsc::channel());
        let statuses = statuses.to_vec();
        std::thread::spawn(move || {
            for (mut request, status) in
                server.incoming_requests().zip(statuses.into_iter().chain(std::iter::repeat(200)))
            {
                sender
                    .send((
                        request.url().into(),
                        serde_json::from_reader(request.as_reader()).unwrap(),
                    ))
                    .unwrap();
                request.respond(tiny_http::Response::empty(status)).unwrap();
            }
        });
        Self { url, posts }
    }

    /// The path and body of each post since this was last asked.
    pub fn posts(&self) -> Vec<(String, Value)> {
        self.posts.try_iter().collect()
    }

    pub fn bodies(&self) -> Value {
        self.posts().into_iter().map(|(_, body)| body).collect()
    }
}

/// Sends a request line and headers, and returns the status and the body.
pub fn request(address: &str, line: &str, headers: &str) -> (u16, String) {
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "{line} HTTP/1.0\r\n{headers}\r\n\r\n").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
}
