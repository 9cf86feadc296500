//! An HTTP server on loopback that requires a bearer token and refuses web pages.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::{env, fs};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::json;
use subtle::ConstantTimeEq;
use surehand::embed::command::{in_home, lock, replace, token};
use surehand::{Error, ErrorCode};
use tokio::net::TcpListener;

use crate::exit::Result;

const MIN_TOKEN_LENGTH: usize = 16;

pub(crate) struct LoopbackServer {
    listener: TcpListener,
    token: Arc<str>,
    token_source: String,
}

impl LoopbackServer {
    /// The token is in the variable or the file of this name. A new one is saved, so that clients' configs stay valid.
    pub async fn open(port: u16, token_name: &str) -> Result<Self> {
        let variable = format!("SUREHAND_{}", token_name.to_uppercase());
        let (text, token_source) = match env::var(&variable).ok().filter(|text| !text.is_empty()) {
            Some(text) => (text, variable),
            None => {
                let path = in_home(token_name)?;
                let _lock = lock(&path)?;
                if !path.exists() {
                    replace(&path, &token()?)?;
                }
                (fs::read_to_string(&path)?, path.display().to_string())
            }
        };
        let token = text.trim_start_matches('\u{feff}').trim();
        if token.len() < MIN_TOKEN_LENGTH {
            return Err(format!("the token in {token_source} needs {MIN_TOKEN_LENGTH} characters or more").into());
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        Ok(Self {
            listener: listener.map_err(|error| format!("port {port}: {error}"))?,
            token: token.into(),
            token_source,
        })
    }

    pub fn announce(&self, path: &str) -> Result {
        let (address, place) = (self.listener.local_addr()?, &self.token_source);
        eprintln!("Serving http://{address}{path} to clients that send the bearer token in {place}");
        Ok(())
    }

    pub async fn serve(self, app: Router) -> Result {
        Ok(axum::serve(self.listener, app.layer(from_fn_with_state(self.token, authorize))).await?)
    }
}

pub(crate) fn refusal(status: StatusCode, error: Error) -> Response {
    (status, Json(json!({ "error": error }))).into_response()
}

async fn authorize(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let given = |name| headers.get(name).and_then(|value| value.to_str().ok());
    // DNS rebinding can point a page's host name at loopback, but cannot change its Host or Origin header.
    let host = given(header::HOST).and_then(|host| host.to_lowercase().parse::<Authority>().ok());
    let is_local = host.is_some_and(|host| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host()));
    let has_token =
        given(header::AUTHORIZATION).and_then(|value| value.split_once(' ')).is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer") && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
        });
    let denied = |status, why| refusal(status, Error::new(ErrorCode::Denied, why));
    match () {
        () if !is_local => denied(StatusCode::FORBIDDEN, "the Host must be 127.0.0.1 or localhost"),
        () if headers.contains_key(header::ORIGIN) => denied(StatusCode::FORBIDDEN, "no web page is served"),
        () if has_token => next.run(request).await,
        () => ([(header::WWW_AUTHENTICATE, "Bearer")], denied(StatusCode::UNAUTHORIZED, "send the bearer token"))
            .into_response(),
    }
}
