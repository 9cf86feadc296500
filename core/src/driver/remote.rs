//! Connects to a browser that is running, here or on another host. No message tells more of its address than the host.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::{HeaderMap, HeaderName, HeaderValue};
use tokio_tungstenite::{Connector, connect_async_tls_with_config, tungstenite};
use url::{Host, Position, Url};

use crate::driver::cdp::Transport;
use crate::driver::cdp::socket;
use crate::driver::launch::user_data_folders;
use crate::error::{Error, ErrorCode, Result};
use crate::http;
use crate::model::Headers;
use crate::store;

const CONNECTING_LIMIT: Duration = Duration::from_secs(30);
/// The user's own browser asks them first.
const CONSENT_LIMIT: Duration = Duration::from_secs(120);
const HOW_TO_OPEN: &str = "allow it at chrome://inspect/#remote-debugging, or start the browser with \
    --remote-debugging-port and a --user-data-dir";

pub(crate) struct Remote {
    pub transport: Transport,
    /// Whether it has other files than this machine.
    pub is_elsewhere: bool,
}

pub(crate) async fn connect(address: &str, headers: Option<&Headers>) -> Result<Remote> {
    if address.eq_ignore_ascii_case("auto") {
        return users_own().await;
    }
    let (url, headers) = (parse(address)?, header_map(headers)?);
    let is_elsewhere = !is_loopback(&url);
    if is_elsewhere && !headers.is_empty() && matches!(url.scheme(), "http" | "ws") {
        return Err(invalid("attach_headers would cross the network unencrypted", "use https or wss"));
    }
    let url = if url.scheme().starts_with("http") { discover(url, headers.clone()).await? } else { url };
    Ok(Remote { transport: dial(&url, headers, CONNECTING_LIMIT).await?, is_elsewhere })
}

/// A browser that allows debugging writes its port and path into its folder, and leaves them there when it ends.
async fn users_own() -> Result<Remote> {
    let mut failure = Error::new(ErrorCode::BrowserNotFound, "no browser of this user allows debugging");
    for text in
        user_data_folders().iter().filter_map(|folder| fs::read_to_string(folder.join("DevToolsActivePort")).ok())
    {
        let mut words = text.split_whitespace();
        let Some((port, path)) = words.next().and_then(|port| port.parse::<u16>().ok()).zip(words.next()) else {
            continue;
        };
        let url = parse(&format!("ws://127.0.0.1:{port}/{}", path.trim_start_matches('/')))?;
        match dial(&url, HeaderMap::new(), CONSENT_LIMIT).await {
            Ok(transport) => return Ok(Remote { transport, is_elsewhere: false }),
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
    let is_sound = |url: &Url| ["http", "https", "ws", "wss"].contains(&url.scheme());
    match Url::parse(&whole)
        .ok()
        .filter(is_sound)
        .filter(|_| address.contains(':') || whole.ends_with(&format!(":{address}")))
    {
        Some(url) if url.username().is_empty() && url.password().is_none() => Ok(url),
        Some(_) => Err(invalid("the address in attach has a login", "give it in attach_headers, as Authorization")),
        None => Err(invalid(
            "attach is no address",
            "it takes http://127.0.0.1:9222, a ws or wss address, auto or extension",
        )),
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

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// The socket's address. Its host stays the one that was named, whatever the browser calls itself.
async fn discover(mut url: Url, headers: HeaderMap) -> Result<Url> {
    let (mut version, place) = (url.clone(), place_of(&url));
    version.set_path(&format!("{}/json/version", url.path().trim_end_matches('/').trim_end_matches("/json/version")));
    let ask = move || {
        let agent =
            http::agent().proxy(None).max_redirects(0).timeout_global(Some(CONNECTING_LIMIT)).build().new_agent();
        let request =
            headers.iter().fold(agent.get(version.as_str()), |request, (name, value)| request.header(name, value));
        let body =
            request.call().and_then(|mut response| response.body_mut().read_to_string()).map_err(
                |error| match error {
                    ureq::Error::StatusCode(status) => turned_away(&place, status),
                    error => unreachable(&place, error),
                },
            )?;
        let told = serde_json::from_str::<Value>(&body)
            .ok()
            .and_then(|it| Url::parse(it["webSocketDebuggerUrl"].as_str()?).ok());
        told.ok_or_else(|| {
            Error::new(ErrorCode::LaunchFailed, format!("what answers at {place} is no browser")).with_hint(HOW_TO_OPEN)
        })
    };
    let told = store::unblock(ask).await?;
    let _ = url.set_scheme(if url.scheme() == "https" { "wss" } else { "ws" });
    url.set_path(told.path());
    if told.query().is_some() {
        url.set_query(told.query());
    }
    Ok(url)
}

async fn dial(url: &Url, headers: HeaderMap, limit: Duration) -> Result<Transport> {
    let place = place_of(url);
    let mut request = url.as_str().into_client_request().map_err(|_| invalid("attach is no address", HOW_TO_OPEN))?;
    request.headers_mut().extend(headers);
    let tls = Connector::Rustls(Arc::new(http::tls().map_err(|error| unreachable(&place, error))?));
    match timeout(limit, connect_async_tls_with_config(request, Some(socket::config()), true, Some(tls))).await {
        Ok(Ok((stream, _))) => Ok(socket::transport(stream, ())),
        Ok(Err(tungstenite::Error::Http(response))) => Err(turned_away(&place, response.status().as_u16())),
        Ok(Err(error)) => Err(unreachable(&place, error)),
        Err(_) => Err(Error::new(
            ErrorCode::LaunchFailed,
            format!("{place} has not let surehand in after {} s", limit.as_secs()),
        )),
    }
}

fn place_of(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterPort].into()
}

fn turned_away(place: &str, status: u16) -> Error {
    let hint = match status {
        401 | 403 => "check the key in the address or in attach_headers; the user's own browser needs their consent",
        404 => {
            "a browser's ws address changes with each start; one that asks for consent has no HTTP address, so use auto"
        }
        _ => "a browser answers only under an IP address or localhost",
    };
    Error::new(ErrorCode::LaunchFailed, format!("{place} has refused with HTTP {status}")).with_hint(hint)
}

fn unreachable(place: &str, error: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::BrowserNotFound, format!("no browser can be reached at {place}: {error}"))
        .with_hint(HOW_TO_OPEN)
}

fn invalid(message: &str, hint: &str) -> Error {
    Error::new(ErrorCode::InvalidConfig, message).with_hint(hint)
}
