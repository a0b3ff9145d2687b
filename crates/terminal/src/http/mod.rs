//! The terminal on loopback: MCP's streamable HTTP at `/mcp`, and the REST routes.

mod access;
mod rest;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::serve::ListenerExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sayso_policy::Places;

use crate::mcp::Tools;
use crate::{Error, Terminal};

pub struct Listener {
    pub address: SocketAddr,
    pub token_path: PathBuf,
    socket: TcpListener,
    token: String,
}

impl Listener {
    pub fn bind(port: u16, places: &Places) -> Result<Self, Error> {
        let token_path = crate::state_folder(places).join("token");
        let token = access::token(&token_path)?;
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|cause| Error::Other(format!("can't listen on 127.0.0.1:{port}: {cause}")))?;
        socket.set_nonblocking(true)?;
        Ok(Self { address: socket.local_addr()?, token_path, socket, token })
    }

    /// Serves until a signal arrives.
    pub fn serve(self, terminal: Terminal) -> Result<(), Error> {
        let serve = async {
            let terminal = Arc::new(terminal);
            let routes = rest::routes(Arc::clone(&terminal));
            let mcp = StreamableHttpService::new(
                move || Ok(Tools(Arc::clone(&terminal))),
                Arc::new(LocalSessionManager::default()),
                StreamableHttpServerConfig::default(),
            );
            let lock = Arc::new(access::Lock { token: self.token, port: self.address.port() });
            let routes = routes
                .route_service("/mcp", mcp)
                .layer(axum::middleware::from_fn_with_state(lock, access::check));
            // Events are small writes, which Nagle's algorithm would hold back.
            let socket = tokio::net::TcpListener::from_std(self.socket)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            axum::serve(socket, routes).await
        };
        Ok(sayso_process::run_until_signalled(serve)?.unwrap_or(Ok(()))?)
    }
}
