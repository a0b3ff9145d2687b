//! Who may send requests: whoever holds the token, and no web page.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use tempfile::NamedTempFile;

use super::rest::failure;
use crate::Error;

const TOKEN_BYTES: usize = 32;

pub struct Lock {
    pub token: String,
    pub port: u16,
}

pub async fn check(State(lock): State<Arc<Lock>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let header = |name| headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
    let own_origin =
        |origin: &str| origin.strip_prefix("http://").is_some_and(|address| lock.is_own(address));
    if !header(HOST).is_some_and(|host| lock.is_own(host)) || !header(ORIGIN).is_none_or(own_origin) {
        let why = failure("The Host and any Origin must be this server's own loopback address");
        return (StatusCode::FORBIDDEN, Json(why)).into_response();
    }
    if !header(AUTHORIZATION).is_some_and(|credentials| lock.opens_with(credentials)) {
        let why =
            failure("Send `Authorization: Bearer TOKEN`; the server names the token's file when it starts");
        return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], Json(why)).into_response();
    }
    next.run(request).await
}

impl Lock {
    fn is_own(&self, address: &str) -> bool {
        let (host, port) = address.split_once(':').unwrap_or((address, "80"));
        (host == "127.0.0.1" || host.eq_ignore_ascii_case("localhost")) && port.parse() == Ok(self.port)
    }

    fn opens_with(&self, credentials: &str) -> bool {
        credentials.split_once(' ').is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into()
        })
    }
}

/// The token in this file, which is made on first use.
pub fn token(path: &Path) -> Result<String, Error> {
    if !path.exists() {
        create(path).map_err(|cause| Error::file(path, cause))?;
    }
    let token = sayso_policy::read_text(path, 4096)?.trim().to_owned();
    if !sayso_policy::platform::is_private(&path.metadata()?) {
        return Err(Error::file(path, "other users have access to it; delete it to get a new token"));
    }
    if token.len() < TOKEN_BYTES {
        return Err(Error::file(
            path,
            format!("a token needs {TOKEN_BYTES} characters; delete the file to get a new one"),
        ));
    }
    Ok(token)
}

fn create(path: &Path) -> io::Result<()> {
    let mut random = [0; TOKEN_BYTES];
    getrandom::fill(&mut random).map_err(io::Error::other)?;
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    writeln!(file, "{}", random.map(|byte| format!("{byte:02x}")).concat())?;
    match file.persist_noclobber(path) {
        // Of two servers that start at once, both use the first one's token.
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}
