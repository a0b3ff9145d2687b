//! Asking one server for its tools, within limits of time and size.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{
    ClientCapabilities, ClientConfig, Implementation, PaginatedRequestParams, ProtocolVersion,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use sayso_process::{Capture, Group};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::time::timeout;

use super::endpoint::{Endpoint, SIGN_IN};
use super::{Answer, Tool};

const MAX_BYTES: u64 = 16 << 20;
const MAX_TOOLS: usize = 10_000;
const MAX_NAME_BYTES: usize = 1024;
const STDERR_BYTES: usize = 600;
/// How long a server has to say its last words, or to end by itself.
const PARTING: Duration = Duration::from_millis(200);

pub async fn ask(endpoint: &Endpoint, project: &Path, patience: Duration) -> Answer {
    match endpoint {
        Endpoint::Stdio { command, args, env } => {
            let mut process = Command::new(command);
            process.args(args).envs(env).current_dir(project).stdin(Stdio::piped());
            ask_process(process, patience).await
        }
        Endpoint::Http { url, headers } => match ask_remote(url, headers, patience).await {
            Ok(answer) => answer,
            Err(why) => Answer::Failed(why),
        },
    }
}

async fn ask_process(command: Command, patience: Duration) -> Answer {
    let (mut group, stdout, stderr) = match Group::spawn(command) {
        Ok(started) => started,
        Err(cause) => return Answer::Failed(format!("it did not start: {cause}")),
    };
    let stdin = group.take_stdin().expect("stdin is piped");
    let (mut metered, received) = tokio::io::duplex(64 * 1024);
    let flooded = async move {
        if !matches!(tokio::io::copy(&mut stdout.take(MAX_BYTES), &mut metered).await, Ok(MAX_BYTES)) {
            let _ = metered.shutdown().await;
            std::future::pending().await
        }
    };
    let mut complaints = Capture::new(STDERR_BYTES);
    let answer = {
        let listening = async {
            complaints.drain(stderr).await;
            std::future::pending().await
        };
        let asking = async {
            let answer = tokio::select! {
                answer = converse((received, stdin), ClientLifecycleMode::Initialize, patience) => answer,
                () = flooded => Answer::Failed(format!("it sent more than {} MiB", MAX_BYTES >> 20)),
            };
            match (answer, timeout(PARTING, group.wait()).await) {
                (Answer::Failed(why), Ok(Ok(status))) if status.code().is_some_and(|code| code != 0) => {
                    Answer::Failed(format!("{why} ({status})"))
                }
                (answer, _) => answer,
            }
        };
        tokio::select! {
            biased;
            never = listening => never,
            answer = asking => answer,
        }
    };
    group.stop().await;
    match (answer, complaints.into_text().trim()) {
        (Answer::Failed(why), said) if !said.is_empty() => Answer::Failed(format!("{why}; it said:\n{said}")),
        (answer, _) => answer,
    }
}

async fn ask_remote(
    url: &str,
    headers: &BTreeMap<String, String>,
    patience: Duration,
) -> Result<Answer, String> {
    let mut config = StreamableHttpClientTransportConfig::with_uri(url)
        .max_sse_event_size(MAX_BYTES as usize)
        .max_json_response_size(MAX_BYTES as usize);
    let header = |(name, value): (&String, &String)| {
        let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok());
        parsed.ok_or_else(|| format!("its header `{name}` is not valid"))
    };
    config.custom_headers = headers.iter().map(header).collect::<Result<HashMap<_, _>, _>>()?;
    // This fails only when it has been done before.
    #[allow(deprecated, reason = "ring lacks post-quantum ciphers, but is small")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::custom(within_origin));
    if url.starts_with("http://") {
        // Plain HTTP must work on a machine that has no certificates installed.
        client = client.tls_certs_only([]);
    }
    let client = client.build().map_err(|error| root_cause(&error))?;
    let transport = StreamableHttpClientTransport::with_client(client, config);
    let either =
        ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
    Ok(converse(transport, either, patience).await)
}

/// The headers are meant for this server alone.
fn within_origin(attempt: reqwest::redirect::Attempt) -> reqwest::redirect::Action {
    let stays = attempt.previous().iter().all(|earlier| earlier.origin() == attempt.url().origin());
    if stays && attempt.previous().len() < 10 { attempt.follow() } else { attempt.stop() }
}

async fn converse<E: Error + Send + Sync + 'static, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    lifecycle: ClientLifecycleMode,
    patience: Duration,
) -> Answer {
    // Some servers list certain tools only to a client that, like the host, can ask its user.
    #[allow(deprecated, reason = "the host still offers roots")]
    let capabilities = ClientCapabilities::builder().enable_elicitation().enable_roots().build();
    let client = ClientConfig::new(capabilities, Implementation::new("sayso", env!("CARGO_PKG_VERSION")))
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let listing = async {
        let mut service = client.serve_with_lifecycle(transport, lifecycle).await.map_err(not_connected)?;
        let has_tools = service.peer_info().is_none_or(|server| server.capabilities.tools.is_some());
        let tools = if has_tools { list_tools(&service).await.map_err(Answer::Failed)? } else { Vec::new() };
        let _ = service.close_with_timeout(PARTING).await;
        Ok(tools)
    };
    match timeout(patience, listing).await {
        Ok(listed) => listed.map_or_else(|failure| failure, Answer::Tools),
        Err(_) => Answer::Failed(format!("no answer within {} ms", patience.as_millis())),
    }
}

async fn list_tools(server: &rmcp::Peer<RoleClient>) -> Result<Vec<Tool>, String> {
    let (mut tools, mut cursor) = (Vec::new(), None);
    for _ in 0..MAX_TOOLS {
        let request = PaginatedRequestParams::default().with_cursor(cursor);
        let page = server.list_tools(Some(request)).await.map_err(|error| match error {
            ServiceError::TransportClosed => "it ended before it listed its tools".to_owned(),
            error => root_cause(&error),
        })?;
        if page.tools.iter().any(|tool| !(1..=MAX_NAME_BYTES).contains(&tool.name.len())) {
            return Err(format!("a tool's name is empty or longer than {MAX_NAME_BYTES} bytes"));
        }
        tools.extend(page.tools.iter().map(Tool::new));
        cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
        match cursor {
            _ if tools.len() > MAX_TOOLS => break,
            None => return Ok(tools),
            Some(_) => {}
        }
    }
    Err(format!("it lists more than {MAX_TOOLS} tools or pages"))
}

fn not_connected(error: ClientInitializeError) -> Answer {
    match error {
        error if error.is_authorization_required() => Answer::Skipped(SIGN_IN.to_owned()),
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => not_connected(*fallback),
        ClientInitializeError::ConnectionClosed(_) => {
            Answer::Failed("it ended before it answered".to_owned())
        }
        ClientInitializeError::TransportError { error, .. } => {
            Answer::Failed(transport_cause(error.error.as_ref()))
        }
        error => Answer::Failed(root_cause(&error)),
    }
}

fn transport_cause(error: &(dyn Error + 'static)) -> String {
    use rmcp::transport::streamable_http_client::StreamableHttpError;

    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(request)) => root_cause(request),
        _ => root_cause(error),
    }
}

/// The outer errors repeat the address, which may hold a key.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    let cause = error.source().map_or_else(|| error.to_string(), root_cause);
    cause.split(" for url (").next().unwrap_or_default().chars().take(STDERR_BYTES).collect()
}
