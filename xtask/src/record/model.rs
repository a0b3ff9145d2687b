//! A stand-in for the Messages API, on the jail's loopback. It issues one call a turn.

use std::thread;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::scenario::Call;

const ID_PREFIX: &str = "toolu_";

#[derive(Deserialize)]
struct Request {
    model: String,
    #[serde(default)]
    stream: bool,
    #[serde(default)]
    tools: Vec<IgnoredAny>,
}

/// Starts the model, and returns its address.
pub fn start(calls: Vec<Call>) -> Result<String> {
    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let address = format!("http://{}", server.server_addr());
    thread::spawn(move || {
        let mut pending = calls.into_iter().enumerate();
        for (serial, mut exchange) in server.incoming_requests().enumerate() {
            let response = match serde_json::from_reader::<_, Request>(exchange.as_reader()) {
                Ok(request) => respond(&request, serial, &mut pending),
                Err(error) => Response::from_string(error.to_string()).with_status_code(400),
            };
            // The host may hang up on a side request that it no longer needs.
            let _ = exchange.respond(response);
        }
    });
    Ok(address)
}

/// Which of the scenario's calls a tool use is.
pub fn call_number(tool_use_id: &Value) -> Option<usize> {
    tool_use_id.as_str()?.strip_prefix(ID_PREFIX)?.parse().ok()
}

fn respond(
    request: &Request,
    serial: usize,
    pending: &mut impl Iterator<Item = (usize, Call)>,
) -> Response<std::io::Cursor<Vec<u8>>> {
    let mut message = json!({
        "type": "message", "id": format!("msg_{serial}"), "role": "assistant", "model": request.model,
        "content": [], "usage": {"input_tokens": 1, "output_tokens": 1},
    });
    let (media_type, body) = if request.stream {
        // Side requests, such as for a title, come with one tool at most.
        let call = if request.tools.len() > 1 { pending.next() } else { None };
        ("text/event-stream", stream(&message, call))
    } else {
        message["stop_reason"] = "end_turn".into();
        ("application/json", message.to_string())
    };
    Response::from_data(body).with_header(Header::from_bytes("content-type", media_type).expect("ASCII"))
}

fn stream(message: &Value, call: Option<(usize, Call)>) -> String {
    let (block, delta, stop_reason) = match call {
        Some((number, call)) => (
            json!({"type": "tool_use", "id": format!("{ID_PREFIX}{number}"), "name": call.tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": call.input.to_string()}),
            "tool_use",
        ),
        None => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "done"}), "end_turn")
        }
    };
    [
        ("message_start", json!({"message": message})),
        ("content_block_start", json!({"index": 0, "content_block": block})),
        ("content_block_delta", json!({"index": 0, "delta": delta})),
        ("content_block_stop", json!({"index": 0})),
        ("message_delta", json!({"delta": {"stop_reason": stop_reason}, "usage": message["usage"]})),
        ("message_stop", json!({})),
    ]
    .map(|(name, mut data)| {
        data["type"] = name.into();
        format!("event: {name}\ndata: {data}\n\n")
    })
    .concat()
}
