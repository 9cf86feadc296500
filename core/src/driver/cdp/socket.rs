//! Carries protocol messages over a WebSocket.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::transport::{INCOMING_BACKLOG, MAX_MESSAGE_BYTES, Transport};

/// A heartbeat detects a peer that has vanished. It is a command, as Chromium drops a client that pings.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(15);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const HEARTBEAT: &str = r#"{"id":0,"method":"Browser.getVersion"}"#;

pub(crate) fn config() -> WebSocketConfig {
    WebSocketConfig::default().max_message_size(Some(MAX_MESSAGE_BYTES)).max_frame_size(Some(MAX_MESSAGE_BYTES))
}

/// `held` is kept for as long as the socket is open.
pub(crate) fn transport(
    socket: WebSocketStream<impl AsyncRead + AsyncWrite + Send + Unpin + 'static>,
    held: impl Send + 'static,
) -> Transport {
    let ((outgoing, mut to_write), (received, incoming)) =
        (mpsc::unbounded_channel::<Vec<u8>>(), mpsc::channel(INCOMING_BACKLOG));
    let (mut sink, mut stream) = socket.split();
    let write = async move {
        while let Some(message) = timeout(HEARTBEAT_INTERVAL, to_write.recv()).await.unwrap_or(Some(HEARTBEAT.into())) {
            sink.feed(Message::Text(message.try_into().ok()?)).await.ok()?;
            if to_write.is_empty() {
                sink.flush().await.ok()?;
            }
        }
        sink.close().await.ok()
    };
    tokio::spawn(async move {
        let read = async {
            loop {
                if let Message::Text(text) = timeout(SILENCE_TIMEOUT, stream.next()).await.ok()??.ok()? {
                    received.send(text.as_bytes().into()).await.ok()?;
                }
            }
        };
        let _: Option<()> = tokio::select! { ended = write => ended, ended = read => ended };
        drop(held);
    });
    Transport { outgoing, incoming }
}
