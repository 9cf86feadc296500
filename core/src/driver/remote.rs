//! Connects to a running browser, here or on another host. Errors name only the host, as the URL may hold a key.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::{HeaderMap, HeaderName, HeaderValue};
use tokio_tungstenite::{Connector, connect_async_tls_with_config, tungstenite};
use url::{Host, Position, Url};

use crate::authorities::Authorities;
use crate::driver::cdp::Transport;
use crate::driver::cdp::socket;
use crate::driver::launch::user_data_folders;
use crate::error::{Error, ErrorCode, Result};
use crate::http;
use crate::model::Headers;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// The user's own browser first shows them a consent dialog.
const CONSENT_TIMEOUT: Duration = Duration::from_secs(120);
const HOW_TO_OPEN: &str = "allow it at chrome://inspect/#remote-debugging, or start the browser with \
    --remote-debugging-port and a --user-data-dir";

pub(crate) struct Remote {
    pub transport: Transport,
    /// Whether it runs on another machine, and so cannot see local files.
    pub is_remote: bool,
}

pub(crate) async fn connect(address: &str, headers: Option<&Headers>, authorities: &Authorities) -> Result<Remote> {
    if address.eq_ignore_ascii_case("auto") {
        return connect_to_users_browser().await;
    }
    let (url, headers) = (parse(address)?, header_map(headers)?);
    let is_remote = !is_this_machine(&url);
    if is_remote && !headers.is_empty() && matches!(url.scheme(), "http" | "ws") {
        return Err(invalid("attach_headers would cross the network unencrypted", "use https or wss"));
    }
    let url = if url.scheme().starts_with("http") { discover(url, headers.clone(), authorities).await? } else { url };
    Ok(Remote { transport: open_socket(&url, headers, authorities, CONNECT_TIMEOUT).await?, is_remote })
}

/// A browser that allows debugging writes its port and path into its folder, and leaves them there when it ends.
async fn connect_to_users_browser() -> Result<Remote> {
    let mut failure = Error::new(ErrorCode::BrowserNotFound, "no browser of this user allows debugging");
    for text in
        user_data_folders().iter().filter_map(|folder| fs::read_to_string(folder.join("DevToolsActivePort")).ok())
    {
        let mut words = text.split_whitespace();
        let Some((port, path)) = words.next().and_then(|port| port.parse::<u16>().ok()).zip(words.next()) else {
            continue;
        };
        let url = parse(&format!("ws://127.0.0.1:{port}/{}", path.trim_start_matches('/')))?;
        match open_socket(&url, HeaderMap::new(), &Authorities::default(), CONSENT_TIMEOUT).await {
            Ok(transport) => return Ok(Remote { transport, is_remote: false }),
            Err(error) if error.code == ErrorCode::BrowserNotFound => {}
            Err(error) => failure = error,
        }
    }
    Err(failure.with_hint(HOW_TO_OPEN))
}

fn parse(address: &str) -> Result<Url> {
    let whole = match address.parse::<u16>() {
        Ok(port) => format!("http://127.0.0.1:{port}"),
        Err(_) if address.contains("://") => address.into(),
        Err(_) => format!("http://{address}"),
    };
    // A word with no port is more likely a mistyped keyword than a host.
    let is_address = address.contains(':') || whole.ends_with(&format!(":{address}"));
    match Url::parse(&whole).ok().filter(|url| is_address && ["http", "https", "ws", "wss"].contains(&url.scheme())) {
        Some(url) if url.username().is_empty() && url.password().is_none() => Ok(url),
        Some(_) => {
            Err(invalid("the URL in attach has a username or password", "give it in attach_headers, as Authorization"))
        }
        None => {
            Err(invalid("attach is not a URL", "it takes http://127.0.0.1:9222, a ws or wss URL, auto or extension"))
        }
    }
}

fn header_map(headers: Option<&Headers>) -> Result<HeaderMap> {
    let entry = |(name, value): (&str, &str)| {
        let entry = HeaderName::try_from(name.trim()).ok().zip(HeaderValue::try_from(value.trim()).ok());
        entry.ok_or_else(|| {
            invalid("attach_headers has a name or a value that no header can have", "leave out line breaks")
        })
    };
    headers.into_iter().flat_map(Headers::iter).map(entry).collect()
}

/// A name such as `chrome.localhost` does not count: it may lead to a container, with files of its own.
fn is_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// Asks `/json/version` for the WebSocket URL. The given host is kept, whatever the browser calls itself.
async fn discover(mut url: Url, headers: HeaderMap, authorities: &Authorities) -> Result<Url> {
    let (mut version, host) = (url.clone(), host_of(&url));
    version.set_path(&format!("{}/json/version", url.path().trim_end_matches('/').trim_end_matches("/json/version")));
    let request =
        http::client(authorities, |builder| builder.no_proxy().timeout(CONNECT_TIMEOUT))?.get(version).headers(headers);
    let response = request.send().await.map_err(|error| unreachable(&host, http::cause(error)))?;
    if let status @ 400.. = response.status().as_u16() {
        return Err(refused(&host, status));
    }
    let body = http::read_body(response, http::MAX_BODY_BYTES).await.map_err(|cause| unreachable(&host, cause))?;
    let info: Value = serde_json::from_slice(&body).unwrap_or_default();
    let socket_url = info["webSocketDebuggerUrl"].as_str().and_then(|url| Url::parse(url).ok()).ok_or_else(|| {
        Error::new(ErrorCode::LaunchFailed, format!("what answers at {host} is no browser")).with_hint(HOW_TO_OPEN)
    })?;
    let _ = url.set_scheme(if url.scheme() == "https" { "wss" } else { "ws" });
    url.set_path(socket_url.path());
    if socket_url.query().is_some() {
        url.set_query(socket_url.query());
    }
    Ok(url)
}

async fn open_socket(url: &Url, headers: HeaderMap, authorities: &Authorities, limit: Duration) -> Result<Transport> {
    let host = host_of(url);
    let mut request = url.as_str().into_client_request().map_err(|_| invalid("attach is not a URL", HOW_TO_OPEN))?;
    request.headers_mut().extend(headers);
    let tls = Connector::Rustls(Arc::new(http::tls(authorities)?));
    match timeout(limit, connect_async_tls_with_config(request, Some(socket::config()), true, Some(tls))).await {
        Ok(Ok((stream, _))) => Ok(socket::transport(stream, ())),
        Ok(Err(tungstenite::Error::Http(response))) => Err(refused(&host, response.status().as_u16())),
        Ok(Err(tungstenite::Error::Io(error))) => Err(unreachable(&host, http::describe(&error))),
        Ok(Err(error)) => Err(unreachable(&host, error)),
        Err(_) => Err(Error::new(
            ErrorCode::LaunchFailed,
            format!("{host} has not let surehand in after {} s", limit.as_secs()),
        )
        .with_hint("check that the browser is running; if it asks for consent, allow the connection")),
    }
}

fn host_of(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterPort].into()
}

fn refused(host: &str, status: u16) -> Error {
    let hint = match status {
        401 | 403 => "check the key in the URL or in attach_headers; the user's own browser needs their consent",
        404 => "a browser's ws URL changes with each start; one that asks for consent has no HTTP URL, so use auto",
        _ => "a browser answers only under an IP address or localhost",
    };
    Error::new(ErrorCode::LaunchFailed, format!("{host} has refused with HTTP {status}")).with_hint(hint)
}

fn unreachable(host: &str, error: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::BrowserNotFound, format!("no browser can be reached at {host}: {error}"))
        .with_hint(HOW_TO_OPEN)
}

fn invalid(message: &str, hint: &str) -> Error {
    Error::new(ErrorCode::InvalidConfig, message).with_hint(hint)
}
