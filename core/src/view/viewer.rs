//! One open page of the view: its socket, shared by all the sessions that it shows.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{interval, timeout};

use super::announcement::urls_in;
use super::controls::attend;
use super::messages::{Outbox, Routes};
use super::relay::relay;
use super::watched::WatchedSession;
use crate::store::unblock;

const PING_INTERVAL: Duration = Duration::from_secs(3);
/// A browser answers pings by itself, also in a hidden tab. One that is silent for this long has vanished.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
const SCAN_INTERVAL: Duration = Duration::from_secs(1);
const UPDATES_QUEUED: usize = 8;

/// By their numbers in the view.
pub(super) type Sessions = BTreeMap<u64, Arc<WatchedSession>>;

pub(super) struct Viewer {
    /// Of its page.
    origin: String,
    updates: mpsc::Sender<String>,
    routes: Arc<Routes>,
    tasks: JoinSet<()>,
}

impl Viewer {
    /// `others` is the folder of the views to relay, and the URL there that is this view's own.
    pub async fn serve(
        socket: WebSocket,
        origin: String,
        sessions: watch::Receiver<Sessions>,
        others: Option<(PathBuf, String)>,
    ) {
        let ((mut sink, mut stream), (updates, mut to_write)) =
            (socket.split(), mpsc::channel::<String>(UPDATES_QUEUED));
        let routes = Arc::<Routes>::default();
        let viewer = Self { origin, updates, routes: routes.clone(), tasks: JoinSet::new() };
        let write = async {
            let mut pings = interval(PING_INTERVAL);
            loop {
                let text = tokio::select! {
                    update = to_write.recv() => update?,
                    // A page's script cannot hear a ping, so an empty message goes with it.
                    _ = pings.tick() => sink.feed(Message::Ping(Default::default())).await.ok().map(|()| String::new())?,
                };
                sink.send(Message::Text(text.into())).await.ok()?;
            }
        };
        let read = async {
            loop {
                if let Message::Text(text) = timeout(SILENCE_LIMIT, stream.next()).await.ok()??.ok()? {
                    routes.deliver(&text).await;
                }
            }
        };
        let _: Option<()> = tokio::select! {
            ended = write => ended,
            ended = read => ended,
            ended = viewer.follow(sessions, others) => ended,
        };
    }

    /// Takes up each session as it comes, until the view ends.
    async fn follow(
        mut self,
        mut sessions: watch::Receiver<Sessions>,
        others: Option<(PathBuf, String)>,
    ) -> Option<()> {
        let (mut last, mut scans) = (0, interval(SCAN_INTERVAL));
        let mut relayed: HashSet<_> = others.iter().map(|(_, own)| own.clone()).collect();
        loop {
            for (number, session) in sessions.borrow_and_update().range(last + 1..) {
                last = *number;
                let outbox = Outbox { session: session.id.clone(), socket: self.updates.clone() };
                let commands = self.routes.open(&session.id);
                self.tasks.spawn(attend(session.clone(), self.origin.clone(), outbox, commands));
            }
            if let Some((folder, _)) = others.clone() {
                let urls = unblock(move || Ok(urls_in(&folder))).await.unwrap_or_default();
                for url in urls.into_iter().filter(|url| relayed.insert(url.clone())) {
                    self.tasks.spawn(relay(url, self.origin.clone(), self.updates.clone(), self.routes.clone()));
                }
            }
            tokio::select! {
                changed = sessions.changed() => changed.ok()?,
                _ = scans.tick(), if others.is_some() => {}
            }
        }
    }
}
