//! The browsers of HTTP clients that have no MCP session.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::request::Parts;
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use surehand::{Config, Error, ErrorCode};

use super::client_session::ClientSession;
use crate::exit::Result;

const MAX_PATHS: usize = 32;

/// The revision 2026-07-28 has no sessions, so its clients are told apart by URL path: `/mcp`, `/mcp/research`.
pub(super) struct SessionsByPath {
    config: Config,
    clients: Mutex<HashMap<String, (Arc<ClientSession>, Instant)>>,
}

impl SessionsByPath {
    pub fn new(config: Config) -> Self {
        Self { config, clients: Mutex::default() }
    }

    pub fn session_for(&self, context: &RequestContext<RoleServer>) -> std::result::Result<Arc<ClientSession>, Error> {
        let path = context.extensions.get::<Parts>().map(|parts| parts.uri.path().to_owned()).unwrap_or_default();
        let mut clients = self.clients.lock();
        if clients.len() >= MAX_PATHS && !clients.contains_key(&path) {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("{MAX_PATHS} MCP URLs are in use already"))
                .with_hint("reuse one of them, or restart the server"));
        }
        let (client, used) =
            clients.entry(path).or_insert_with(|| (Arc::new(ClientSession::own(self.config.clone())), Instant::now()));
        *used = Instant::now();
        Ok(Arc::clone(client))
    }

    /// Such a client never says goodbye, so its browser ends after an idle time.
    pub async fn sweep(&self, idle_timeout: Duration) -> Result {
        loop {
            tokio::time::sleep(idle_timeout / 10).await;
            self.clients.lock().retain(|_, (client, used)| {
                if Arc::strong_count(client) > 1 {
                    *used = Instant::now();
                }
                used.elapsed() < idle_timeout || client.end_browser()
            });
        }
    }
}
