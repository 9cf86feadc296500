//! Sockets and event streams: a reply is the action's, and a push is not.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use axum::routing::get;
use futures_util::{StreamExt, stream};
use tokio::time::{interval, sleep};

use crate::app::App;
use crate::app::Should::{DoNothing, NotPass, Show};

/// How often the server pushes, and how long it takes over an answer.
const PACE: Duration = Duration::from_millis(150);

/// Answers a question after the next push, so that the first message to come is not the reply.
async fn converse(mut socket: WebSocket) -> Option<()> {
    let mut pushes = interval(PACE);
    let mut owes_answer = false;
    loop {
        tokio::select! {
            heard = socket.recv() => owes_answer |= heard?.ok()? == Message::text("question"),
            _ = pushes.tick() => {
                socket.send(Message::text("push")).await.ok()?;
                if std::mem::take(&mut owes_answer) {
                    sleep(PACE / 2).await;
                    socket.send(Message::text("The answer")).await.ok()?;
                }
            }
        }
    }
}

fn repeating(event: Event) -> impl IntoResponse {
    Sse::new(stream::repeat(event).then(async |event| {
        sleep(PACE).await;
        Ok::<_, Infallible>(event)
    }))
}

async fn app() -> App {
    let routes = Router::new()
        .route(
            "/socket",
            get(async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(async |socket| _ = converse(socket).await)),
        )
        .route("/pushes", get(async || repeating(Event::default().event("news").data("push"))))
        .route("/answer", get(async || repeating(Event::default().data("The answer"))));
    App::with_routes("platform", routes).await
}

#[tokio::test]
async fn on_a_socket() {
    let steps = [
        ("Dead", NotPass),
        ("Dead", DoNothing),
        ("Post", Show("My own post")),
        ("Ask", Show("The answer")),
        ("Ignored", NotPass),
    ];
    app().await.click_through("Socket", &steps).await;
}

#[tokio::test]
async fn on_an_event_stream() {
    app().await.click_through("Stream", &[("Dead", NotPass), ("Dead", DoNothing), ("Ask", Show("The answer"))]).await;
}
