//! Serves the suite's pages on loopback, and records the writes that they send.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::get;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::tasks::Task;
use crate::exit::Result;

const PAGE_HEAD: &str = "<!doctype html><meta charset=utf-8><title>surehand bench</title><p id=news></p><script>
async function tell(write, taken, refused, role = 'alert') {
  const { ok } = await fetch('/', { method: 'POST', body: write });
  Object.assign(news, { role: ok ? 'status' : role, textContent: ok ? taken : refused });
}
</script>";

/// One task's page, until this is dropped.
pub(super) struct Site {
    pub url: String,
    writes: Arc<Mutex<Vec<String>>>,
    _server: JoinSet<std::io::Result<()>>,
}

impl Site {
    pub async fn of(task: &Task) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (url, writes) = (format!("http://{}/", listener.local_addr()?), Arc::<Mutex<Vec<_>>>::default());
        let (taken, refuses) = (Arc::clone(&writes), task.refuses.clone());
        let take = move |write: String| {
            let is_taken = !refuses.contains(&write);
            taken.lock().extend(is_taken.then_some(write));
            std::future::ready(if is_taken { StatusCode::OK } else { StatusCode::CONFLICT })
        };
        let app = Router::new().route("/", get(Html(format!("{PAGE_HEAD}{}", task.page))).post(take));
        let mut server = JoinSet::new();
        server.spawn(axum::serve(listener, app).into_future());
        Ok(Self { url, writes, _server: server })
    }

    pub fn writes(&self) -> Vec<String> {
        self.writes.lock().clone()
    }
}
