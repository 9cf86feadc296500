//! Streamable HTTP: on loopback, for whoever has the token, and for no web page.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq;
use surehand::embed::command::{in_home, lock, replace, token};
use surehand::{Config, Error, ErrorCode};
use tokio::net::TcpListener;

use super::seat::Seat;
use super::server::Server;
use super::toolset::Toolset;
use crate::Result;
use crate::daemon::Options;
use crate::signals::stop_signal;

const TOKEN_VARIABLE: &str = "SUREHAND_MCP_TOKEN";
const SHORTEST_TOKEN: usize = 16;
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
    let (token, where_it_is) = bearer_token()?;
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
    let app = axum::Router::new().nest_service("/mcp", service).layer(from_fn_with_state(Arc::from(token), authorize));
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| format!("port {port}: {error}"))?;
    eprintln!("Serving http://{}/mcp to clients that send the bearer token in {where_it_is}", listener.local_addr()?);
    eprintln!("Clients of the revision 2026-07-28 share tabs unless each has its own address, such as /mcp/research.");
    tokio::select! {
        served = axum::serve(listener, app) => Ok(served?),
        stopped = stop_signal() => Ok(stopped?),
        never = seats.sweep(options.idle_timeout()) => never,
    }
}

/// With where it is. One that is made is kept, so that clients' configs stay right.
fn bearer_token() -> Result<(String, String)> {
    let (text, place) = match env::var(TOKEN_VARIABLE).ok().filter(|text| !text.is_empty()) {
        Some(text) => (text, TOKEN_VARIABLE.into()),
        None => {
            let path = in_home("mcp_token")?;
            let _sole_maker = lock(&path)?;
            if !path.exists() {
                replace(&path, &token()?)?;
            }
            (fs::read_to_string(&path)?, path.display().to_string())
        }
    };
    match text.trim_start_matches('\u{feff}').trim() {
        token if token.len() < SHORTEST_TOKEN => {
            Err(format!("the token in {place} needs {SHORTEST_TOKEN} characters or more").into())
        }
        token => Ok((token.into(), place)),
    }
}

async fn authorize(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let is_right = given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer") && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
    });
    match is_right {
        true => next.run(request).await,
        false => {
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], "send the bearer token").into_response()
        }
    }
}
