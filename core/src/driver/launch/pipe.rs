//! Carries protocol messages over a pair of byte streams. A NUL ends each message.

use std::io;

use futures_util::TryFutureExt;
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter,
};
use tokio::sync::mpsc;

use crate::driver::cdp::{INCOMING_BACKLOG, MAX_MESSAGE_BYTES, Transport};

const TERMINATOR: u8 = 0;
const BUFFER_BYTES: usize = 256 * 1024;

/// Starts the two tasks that move messages. Dropping `outgoing` closes `to_browser`, upon which the browser exits.
pub(super) fn transport(
    from_browser: impl AsyncRead + Send + Unpin + 'static,
    to_browser: impl AsyncWrite + Send + Unpin + 'static,
) -> Transport {
    let (outgoing, to_write) = mpsc::unbounded_channel();
    let (received, incoming) = mpsc::channel(INCOMING_BACKLOG);
    // A broken pipe means that the browser is gone, which the end of `incoming` already shows.
    let log = |error: io::Error| tracing::debug!(%error, "the browser's pipe broke");
    tokio::spawn(write_messages(to_browser, to_write).unwrap_or_else(log));
    tokio::spawn(read_messages(from_browser, received).unwrap_or_else(log));
    Transport { outgoing, incoming }
}

async fn write_messages(pipe: impl AsyncWrite + Unpin, mut queue: mpsc::UnboundedReceiver<Vec<u8>>) -> io::Result<()> {
    let mut pipe = BufWriter::with_capacity(BUFFER_BYTES, pipe);
    while let Some(message) = queue.recv().await {
        pipe.write_all(&message).await?;
        pipe.write_u8(TERMINATOR).await?;
        // Messages that were queued together, as those of a gesture are, go in one write.
        if queue.is_empty() {
            pipe.flush().await?;
        }
    }
    Ok(())
}

async fn read_messages(pipe: impl AsyncRead + Unpin, received: mpsc::Sender<Vec<u8>>) -> io::Result<()> {
    let mut pipe = BufReader::with_capacity(BUFFER_BYTES, pipe);
    while let Some(message) = next_message(&mut pipe, MAX_MESSAGE_BYTES as u64).await? {
        if received.send(message).await.is_err() {
            break;
        }
    }
    Ok(())
}

/// The next whole message of at most `limit` bytes, or `None` at the end of the stream. A longer one is skipped, so
/// that it costs one call and not the whole browser.
async fn next_message(pipe: &mut (impl AsyncBufRead + Unpin), limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut skipping = false;
    loop {
        let mut piece = Vec::new();
        pipe.take(limit + 1).read_until(TERMINATOR, &mut piece).await?;
        match piece.pop() {
            None => return Ok(None),
            Some(TERMINATOR) if !skipping => return Ok(Some(piece)),
            Some(TERMINATOR) => {
                tracing::warn!(limit, "skipped a message from the browser that was over the limit");
                skipping = false;
            }
            Some(_) => skipping = true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads through a buffer so small that messages straddle its edge.
    async fn messages_in(stream: &str, limit: u64) -> Vec<String> {
        let mut pipe = BufReader::with_capacity(3, stream.as_bytes());
        let mut messages = Vec::new();
        while let Some(message) = next_message(&mut pipe, limit).await.unwrap() {
            messages.push(String::from_utf8(message).unwrap());
        }
        messages
    }

    #[tokio::test]
    async fn only_whole_messages_arrive() {
        assert_eq!(messages_in("one\0and two\0cut sho", 100).await, ["one", "and two"]);
    }

    #[tokio::test]
    async fn a_message_over_the_limit_is_skipped() {
        assert_eq!(messages_in("fits\0spill\0far too long a message\0next\0", 4).await, ["fits", "next"]);
    }

    #[tokio::test]
    async fn what_was_queued_is_written_before_the_pipe_closes() {
        let (ours, mut theirs) = tokio::io::duplex(2);
        let Transport { outgoing, .. } = transport(tokio::io::empty(), ours);
        outgoing.send(b"one".into()).unwrap();
        outgoing.send(b"two".into()).unwrap();
        drop(outgoing);

        let mut written = String::new();
        theirs.read_to_string(&mut written).await.unwrap();
        assert_eq!(written, "one\0two\0");
    }
}
