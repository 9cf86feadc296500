//! Streamable HTTP: on loopback, for whoever has the token, and for no web page.

use std::sync::Arc;

use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::client_session::ClientSession;
use super::server::Server;
use super::sessionless::SessionsByPath;
use super::toolset::Toolset;
use crate::exit::Result;
use crate::loopback::LoopbackServer;
use crate::session_flags::SessionOptions;
use crate::signals::stop_signal;

pub(super) async fn serve(port: u16, toolset: Arc<Toolset>, options: &SessionOptions) -> Result {
    let listener = LoopbackServer::open(port, "mcp_token").await?;
    let config = options.config()?;
    let by_path = Arc::new(SessionsByPath::new(config.clone()));
    let shared = Arc::clone(&by_path);
    let server = move || {
        let client = Arc::new(ClientSession::own(config.clone()));
        Ok(Server { toolset: Arc::clone(&toolset), client, by_path: Some(Arc::clone(&shared)) })
    };
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(options.idle_timeout());
    let config = StreamableHttpServerConfig::default().enforce_origin_validation();
    let service = StreamableHttpService::new(server, Arc::new(sessions), config);
    let app = axum::Router::new().nest_service("/mcp", service);
    listener.announce("/mcp")?;
    eprintln!("Clients of the revision 2026-07-28 share tabs unless each has its own URL, such as /mcp/research.");
    tokio::select! {
        served = listener.serve(app) => served,
        stopped = stop_signal() => Ok(stopped?),
        never = by_path.sweep(options.idle_timeout()) => never,
    }
}
