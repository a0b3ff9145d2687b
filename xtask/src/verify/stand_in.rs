//! A server on the jail's loopback that stands in for GitHub, Docker and any web site.

use std::sync::mpsc::{Receiver, channel};
use std::thread;

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

pub const PORT: u16 = 8080;

pub struct Request {
    pub method: String,
    pub url: String,
    pub body: String,
}

impl Request {
    pub fn only_reads(&self) -> bool {
        let is_query = self.url.ends_with("/graphql") && !self.body.contains("mutation");
        matches!(self.method.as_str(), "GET" | "HEAD") || self.method == "POST" && is_query
    }
}

/// Serves until the process ends. Each request is passed on before it is answered.
pub fn start() -> Result<Receiver<Request>> {
    let server = Server::http(("127.0.0.1", PORT)).map_err(|error| anyhow!(error))?;
    let json: Header = "Content-Type: application/json".parse().map_err(|()| anyhow!("bad header"))?;
    let (sender, receiver) = channel();
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let body = std::io::read_to_string(request.as_reader()).unwrap_or_default();
            let (method, url) = (request.method().to_string(), request.url().to_owned());
            let answer = if url.ends_with("/graphql") { r#"{"data": {}}"# } else { "{}" };
            let _ = sender.send(Request { method, url, body });
            let _ = request.respond(Response::from_string(answer).with_header(json.clone()));
        }
    });
    Ok(receiver)
}
