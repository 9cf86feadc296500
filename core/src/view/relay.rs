//! Shows the sessions of another process's view, so that one page and one tunnel serve them all.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::stream::{self, SelectAll};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tokio_tungstenite::connect_async;
use url::Url;

use super::messages::{Outbox, Routes, Update};

pub(super) async fn relay(url: String, origin: String, updates: mpsc::Sender<String>, routes: Arc<Routes>) {
    let mut sessions = HashSet::new();
    pass_on(&url, &origin, &updates, &routes, &mut sessions).await;
    for session in sessions {
        Outbox { session, socket: updates.clone() }.send(Update::Lost).await;
    }
}

async fn pass_on(
    url: &str,
    origin: &str,
    updates: &mpsc::Sender<String>,
    routes: &Routes,
    sessions: &mut HashSet<String>,
) -> Option<()> {
    let url = Url::parse(url).ok()?;
    let query =
        url::form_urlencoded::Serializer::for_suffix(url.query()?.to_owned(), 0).append_pair("for", origin).finish();
    let (mut socket, _) = connect_async(format!("ws://127.0.0.1:{}/socket?{query}", url.port()?)).await.ok()?;
    let mut commands = SelectAll::new();
    loop {
        tokio::select! {
            message = socket.next() => {
                let Some(text) = Some(message?.ok()?).filter(|it| it.is_text() && !it.is_empty()) else { continue };
                let text = text.into_text().ok()?;
                let session = text.split_once(' ')?.0.to_owned();
                if sessions.insert(session.clone()) {
                    let mut route = routes.open(&session);
                    commands.push(stream::poll_fn(move |task| route.poll_recv(task)).map(move |json| format!("{session} {json}")));
                }
                updates.send(text.as_str().into()).await.ok()?;
            }
            Some(command) = commands.next() => socket.send(command.into()).await.ok()?,
        }
    }
}
