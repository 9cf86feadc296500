//! Carries protocol messages over a WebSocket.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::transport::{INCOMING_BACKLOG, LONGEST_MESSAGE, Transport};

/// A far end that has vanished closes nothing, so it is asked for a sign of life. Chromium drops a client that pings.
const ASK_EVERY: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const SIGN_OF_LIFE: &str = r#"{"id":0,"method":"Browser.getVersion"}"#;

pub(crate) fn config() -> WebSocketConfig {
    WebSocketConfig::default().max_message_size(Some(LONGEST_MESSAGE)).max_frame_size(Some(LONGEST_MESSAGE))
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
        while let Some(message) = timeout(ASK_EVERY, to_write.recv()).await.unwrap_or(Some(SIGN_OF_LIFE.into())) {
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
                if let Message::Text(text) = timeout(LONGEST_SILENCE, stream.next()).await.ok()??.ok()? {
                    received.send(text.as_bytes().into()).await.ok()?;
                }
            }
        };
        let _: Option<()> = tokio::select! { ended = write => ended, ended = read => ended };
        drop(held);
    });
    Transport { outgoing, incoming }
}
