//! Streamable HTTP: on loopback, for whoever has the token, and for no web page.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::request::Parts;
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use surehand::{Config, Error, ErrorCode};

use super::seat::Seat;
use super::server::Server;
use super::toolset::Toolset;
use crate::Result;
use crate::daemon::Options;
use crate::loopback::Door;
use crate::signals::stop_signal;

const MOST_PATHS: usize = 32;

/// The revision 2026-07-28 has no sessions, so its clients are told apart by their addresses: `/mcp`, `/mcp/research`.
pub(super) struct SeatsByPath {
    config: Config,
    seats: Mutex<HashMap<String, (Arc<Seat>, Instant)>>,
}

impl SeatsByPath {
    pub fn seat_for(&self, context: &RequestContext<RoleServer>) -> std::result::Result<Arc<Seat>, Error> {
        let path = context.extensions.get::<Parts>().map(|parts| parts.uri.path().to_owned()).unwrap_or_default();
        let mut seats = self.seats.lock();
        if seats.len() >= MOST_PATHS && !seats.contains_key(&path) {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("{MOST_PATHS} addresses are in use already")));
        }
        let (seat, used) =
            seats.entry(path).or_insert_with(|| (Arc::new(Seat::own(self.config.clone())), Instant::now()));
        *used = Instant::now();
        Ok(Arc::clone(seat))
    }

    /// Only silence shows that such a client has gone.
    async fn sweep(&self, idle_timeout: Duration) -> Result {
        loop {
            tokio::time::sleep(idle_timeout / 10).await;
            self.seats.lock().retain(|_, (seat, used)| {
                if Arc::strong_count(seat) > 1 {
                    *used = Instant::now();
                }
                used.elapsed() < idle_timeout || seat.rest()
            });
        }
    }
}

pub(super) async fn serve(port: u16, toolset: Arc<Toolset>, options: &Options) -> Result {
    let door = Door::open(port, "mcp_token").await?;
    let seats = Arc::new(SeatsByPath { config: options.config()?, seats: Mutex::default() });
    let shared = Arc::clone(&seats);
    let server = move || {
        let seat = Arc::new(Seat::own(shared.config.clone()));
        Ok(Server { toolset: Arc::clone(&toolset), seat, by_path: Some(Arc::clone(&shared)) })
    };
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(options.idle_timeout());
    let config = StreamableHttpServerConfig::default().enforce_origin_validation();
    let service = StreamableHttpService::new(server, Arc::new(sessions), config);
    let app = axum::Router::new().nest_service("/mcp", service);
    door.announce("/mcp")?;
    eprintln!("Clients of the revision 2026-07-28 share tabs unless each has its own address, such as /mcp/research.");
    tokio::select! {
        served = door.serve(app) => served,
        stopped = stop_signal() => Ok(stopped?),
        never = seats.sweep(options.idle_timeout()) => never,
    }
}
