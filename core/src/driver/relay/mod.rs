//! The extension, which relays `chrome.debugger` from the user's own browser. It connects to surehand, on loopback.

mod pairing;
mod setup;

use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
pub use setup::Extension;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::{WebSocketStream, accept_hdr_async_with_config};

use pairing::Pairing;

use crate::driver::cdp::Transport;
use crate::driver::cdp::socket;
use crate::error::{Error, ErrorCode, Result};
use crate::store::{self, Home};

/// It follows from the key in the manifest. No web page can send it.
const ORIGIN: &str = "chrome-extension://ocmdibdhplejociaidghmkbgomoadidi";
const PROTOCOL: u64 = 1;
/// An extension that the browser has put to sleep is woken every 30 s.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(40);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// The extension polls with a HEAD request to learn whether surehand is listening.
const PROBE: &[u8; 4] = b"HEAD";
const MAX_HANDSHAKES: usize = 64;

type Socket = WebSocketStream<TcpStream>;

/// Waits for the extension. The port stays taken for as long as it is connected.
pub(crate) async fn connect(home: &Home) -> Result<Transport> {
    let pairing = Pairing::read(home)?.ok_or_else(|| {
        Error::new(ErrorCode::BrowserNotFound, "the extension has not been set up")
            .with_hint("run `surehand extension setup`")
    })?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, pairing.port)).await.map_err(|error| {
        Error::new(ErrorCode::ProfileLocked, format!("the extension's port, {}, is taken: {error}", pairing.port))
            .with_hint("one session has the extension at a time: close it, or share it by `--session`")
    })?;
    let (mut handshakes, mut limit) = (FuturesUnordered::new(), std::pin::pin!(sleep(CONNECT_TIMEOUT)));
    loop {
        tokio::select! {
            Ok((stream, _)) = listener.accept(), if handshakes.len() < MAX_HANDSHAKES => {
                handshakes.push(timeout(HANDSHAKE_TIMEOUT, handshake(stream, &pairing)));
            }
            Some(finished) = handshakes.next() => if let Ok(Some(socket)) = finished {
                return socket.map(|socket| socket::transport(socket, listener));
            },
            () = &mut limit => return Err(Error::new(ErrorCode::BrowserNotFound, "the extension has not connected")
                .with_hint("start the browser, and enter the code from `surehand extension setup` in the extension")),
        }
    }
}

/// Each side proves that it has the pairing code, without sending it. `None` if the peer is not the extension.
async fn handshake(mut stream: TcpStream, pairing: &Pairing) -> Option<Result<Socket>> {
    stream.set_nodelay(true).ok()?;
    let mut start = [0; PROBE.len()];
    if stream.peek(&mut start).await.is_ok() && start == *PROBE {
        // Closing with the request unread would reset the connection.
        stream.write_all(b"HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n").await.ok()?;
        return tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.ok().and(None);
    }
    let mut socket = accept_hdr_async_with_config(stream, check_origin, Some(socket::config())).await.ok()?;
    let challenge = store::hex(&store::random::<16>().ok()?);
    socket.send(json!({ "challenge": challenge }).to_string().into()).await.ok()?;
    let hello: Value = serde_json::from_str(socket.next().await?.ok()?.to_text().ok()?).ok()?;
    let challenges = format!("{challenge} {}", hello["challenge"].as_str()?);
    let is_paired = pairing.verifies(&format!("extension {challenges}"), hello["proof"].as_str()?);
    let proof = if is_paired { pairing.proof(&format!("surehand {challenges}")) } else { Some(String::new()) };
    let sent = socket.send(json!({ "proof": proof }).to_string().into()).await;
    let (code, message, hint) = if !is_paired {
        (ErrorCode::Denied, "the extension has another code", "enter the one from `surehand extension setup`")
    } else if sent.is_err() {
        return None;
    } else if hello["protocol"] != PROTOCOL {
        (ErrorCode::Unsupported, "the extension is of another version", "run `surehand extension setup`, and reload it")
    } else if hello["isStopped"] == true {
        (ErrorCode::Denied, "the user has stopped the extension", "only they can allow it again, in its popup")
    } else {
        return Some(Ok(socket));
    };
    Some(Err(Error::new(code, message).with_hint(hint)))
}

#[allow(clippy::result_large_err, reason = "the library's callback has this type")]
fn check_origin(request: &Request, response: Response) -> std::result::Result<Response, ErrorResponse> {
    if request.headers().get("origin").is_some_and(|origin| origin == ORIGIN) {
        return Ok(response);
    }
    let mut refusal = ErrorResponse::new(None);
    *refusal.status_mut() = StatusCode::FORBIDDEN;
    Err(refusal)
}
