//! A WebSocket server on loopback, at which CDP clients that know its token connect.

use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use sha2::{Digest, Sha256};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::accept_hdr_async_with_config;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;

use super::cdp::{INCOMING_BACKLOG, socket};
use crate::error::{Error, ErrorCode, Result};
use crate::store;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_HANDSHAKES: usize = 64;

pub(crate) struct Listener {
    tcp: TcpListener,
    /// The token is its last part.
    path: String,
    pub url: String,
}

/// A client's messages, both ways. Dropping `outgoing` closes the socket.
pub(crate) struct ClientSocket {
    pub incoming: mpsc::Receiver<String>,
    pub outgoing: mpsc::Sender<String>,
}

impl Listener {
    pub async fn bind() -> Result<Self> {
        let failure =
            |error| Error::new(ErrorCode::LaunchFailed, format!("no port on loopback can be opened: {error}"));
        let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failure)?;
        let path = format!("/devtools/browser/{}", store::hex(&store::random::<24>()?));
        Ok(Self { url: format!("ws://{}{path}", tcp.local_addr().map_err(failure)?), tcp, path })
    }

    /// Never ends. A peer that stalls in its handshake holds up no other.
    pub async fn serve(self, on_client: impl Fn(ClientSocket)) {
        let mut handshakes = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.tcp.accept(), if handshakes.len() < MAX_HANDSHAKES => {
                    handshakes.extend(accepted.map(|(stream, _)| timeout(HANDSHAKE_TIMEOUT, self.handshake(stream))));
                }
                Some(finished) = handshakes.next() => finished.ok().flatten().into_iter().for_each(&on_client),
            }
        }
    }

    #[allow(clippy::result_large_err, reason = "the library's callback has this type")]
    async fn handshake(&self, stream: TcpStream) -> Option<ClientSocket> {
        stream.set_nodelay(true).ok()?;
        let check = |request: &Request, response: Response| self.check(request).map(|()| response);
        let (mut sink, mut stream) =
            accept_hdr_async_with_config(stream, check, Some(socket::config())).await.ok()?.split();
        let ((received, incoming), (outgoing, mut to_write)) =
            (mpsc::channel(INCOMING_BACKLOG), mpsc::channel::<String>(INCOMING_BACKLOG));
        let write = async move {
            while let Some(message) = to_write.recv().await {
                sink.feed(message.into()).await.ok()?;
                if to_write.is_empty() {
                    sink.flush().await.ok()?;
                }
            }
            sink.close().await.ok()
        };
        let read = async move {
            loop {
                match stream.next().await?.ok()? {
                    Message::Text(text) => received.send(text.as_str().into()).await.ok()?,
                    Message::Binary(bytes) => received.send(String::from_utf8_lossy(&bytes).into()).await.ok()?,
                    _ => {}
                }
            }
        };
        tokio::spawn(async move {
            let _: Option<()> = tokio::select! { ended = write => ended, ended = read => ended };
        });
        Some(ClientSocket { incoming, outgoing })
    }

    /// A web page cannot leave out its Origin. Digests are compared, so that timing tells nothing of the token.
    #[allow(clippy::result_large_err, reason = "the library's callback has this type")]
    fn check(&self, request: &Request) -> std::result::Result<(), ErrorResponse> {
        let (status, why) = if request.headers().contains_key("origin") {
            (StatusCode::FORBIDDEN, "a web page may not connect: leave out the Origin header")
        } else if Sha256::digest(request.uri().path()) != Sha256::digest(&self.path) {
            (StatusCode::UNAUTHORIZED, "the token is wrong: use the whole URL that `endpoint` gave")
        } else {
            return Ok(());
        };
        let mut refusal = ErrorResponse::new(Some(why.into()));
        *refusal.status_mut() = status;
        Err(refusal)
    }
}
