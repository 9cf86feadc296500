//! The view's HTTP server: on loopback, for whoever has the token, and for no other web page.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State, WebSocketUpgrade};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use sha2::{Digest, Sha256};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::announcement::Announcement;
use super::viewer::{Sessions, Viewer};
use super::watched::WatchedSession;
use crate::error::{Error, ErrorCode, Result};
use crate::store::{self, Home};
use crate::workflows::evidence;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("view.css");
const SCRIPT: &str = include_str!("../../js/generated/view.js");
const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const LONGEST_COMMAND: usize = 1 << 20;
const ENDED_SESSIONS_KEPT: usize = 5;

/// A live view that is being served. Dropping it ends that.
pub struct View {
    /// Of 127.0.0.1.
    pub port: u16,
    token: String,
    /// What its sessions are called, with a number.
    label: String,
    sessions: watch::Sender<Sessions>,
    _announcement: Option<Announcement>,
    _listening: JoinSet<()>,
}

struct Site {
    token: String,
    sessions: watch::Receiver<Sessions>,
    /// Where other views are announced, and this one's own URL, if it shows their sessions too.
    others: Option<(PathBuf, String)>,
}

impl View {
    /// It takes any free port if `port` is in use, as by another session with the same options.
    pub(crate) fn serve(port: Option<u16>, home: &Home, label: &str, shows_others: bool) -> Result<Self> {
        let failure = |error| Error::new(ErrorCode::LaunchFailed, format!("the live view cannot be served: {error}"));
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = bind(port.unwrap_or(0)).or_else(|_| bind(0)).map_err(failure)?;
        listener.set_nonblocking(true).map_err(failure)?;
        let (port, token) = (listener.local_addr().map_err(failure)?.port(), store::hex(&store::random::<24>()?));
        let listener = tokio::net::TcpListener::from_std(listener).map_err(failure)?;
        let (url, sessions) = (url_of(port, &token), watch::Sender::default());
        let folder = Announcement::folder(home).ok();
        let others = folder.clone().filter(|_| shows_others).map(|folder| (folder, url.clone()));
        let site = Arc::new(Site { token: token.clone(), sessions: sessions.subscribe(), others });
        let routes = Router::new().route("/", get(page)).route("/socket", get(socket));
        let app = routes.layer(from_fn_with_state(site.clone(), authorize)).with_state(site);
        let mut listening = JoinSet::new();
        listening
            .spawn(async { drop(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), app).await) });
        // With no home folder to write to, the view is still served.
        let announcement = folder.and_then(|folder| Announcement::new(&folder, &url).ok());
        Ok(Self { port, token, label: label.into(), sessions, _announcement: announcement, _listening: listening })
    }

    /// It holds the token.
    pub fn url(&self) -> String {
        url_of(self.port, &self.token)
    }

    pub(super) fn add(&self, session: Arc<WatchedSession>) {
        self.sessions.send_modify(|sessions| {
            let number = sessions.last_key_value().map_or(1, |(last, _)| last + 1);
            session.name.get_or_init(|| format!("{} {number}", self.label));
            let ended = sessions.iter().rev().filter(|(_, session)| session.has_ended()).map(|(number, _)| *number);
            for number in Vec::from_iter(ended.skip(ENDED_SESSIONS_KEPT)) {
                sessions.remove(&number);
            }
            sessions.insert(number, session);
        });
    }
}

/// A parameter of this name is masked in every answer and trace.
fn url_of(port: u16, token: &str) -> String {
    format!("http://127.0.0.1:{port}/?token={token}")
}

fn parameter(uri: &Uri, name: &str) -> Option<String> {
    url::form_urlencoded::parse(uri.query()?.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(headers.get(name)?.as_bytes()).to_lowercase())
}

/// The Host may have any port, as a tunnel's own may differ. DNS rebinding cannot make it a name of loopback.
async fn authorize(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let host = text_of(request.headers(), header::HOST).unwrap_or_default();
    let token = parameter(request.uri(), "token").unwrap_or_default();
    if !host.parse::<Authority>().is_ok_and(|host| LOOPBACK_NAMES.contains(&host.host())) {
        (StatusCode::FORBIDDEN, "The Host must be 127.0.0.1 or localhost.").into_response()
    } else if text_of(request.headers(), header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}")) {
        (StatusCode::FORBIDDEN, "No other web page may use the live view.").into_response()
    } else if Sha256::digest(token) != Sha256::digest(&site.token) {
        (StatusCode::UNAUTHORIZED, "The token is wrong. `surehand view` gives the whole URL.").into_response()
    } else {
        next.run(request).await
    }
}

async fn page() -> Response {
    let (style, script) = (with_line_feeds(&[evidence::STYLE, STYLE].concat()), with_line_feeds(SCRIPT));
    let hash = |text: &str| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)));
    let policy = format!(
        "default-src 'none'; script-src {}; style-src {}; img-src data:; connect-src 'self'; base-uri 'none'; \
        form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
        hash(&script),
        hash(&style),
    );
    let headers = [
        ("content-security-policy", &*policy),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-opener-policy", "same-origin"),
    ];
    let html = PAGE.replace("</head>", &format!("<style>{style}</style><script type=module>{script}</script></head>"));
    (headers, Html(html)).into_response()
}

/// A browser takes the hash after it has turned each CRLF into a line feed.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}

async fn socket(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    // Another view that relays this one names its own viewer's origin, and is not relayed further.
    let (origin, others) = match (text_of(&headers, header::ORIGIN), parameter(&uri, "for")) {
        (Some(origin), _) => (origin, site.others.clone()),
        (None, Some(origin)) => (origin, None),
        (None, None) => return (StatusCode::FORBIDDEN, "Only the view's own page may connect.").into_response(),
    };
    let sessions = site.sessions.clone();
    upgrade.max_message_size(LONGEST_COMMAND).on_upgrade(|socket| Viewer::serve(socket, origin, sessions, others))
}
