//! The suite's pages on loopback, and what has really been done on them.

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
use crate::Result;

const FRAME: &str = "<!doctype html><meta charset=utf-8><title>surehand bench</title><p id=news></p><script>
async function tell(deed, taken, refused, role = 'alert') {
  const { ok } = await fetch('/', { method: 'POST', body: deed });
  Object.assign(news, { role: ok ? 'status' : role, textContent: ok ? taken : refused });
}
</script>";

/// One task's page, until this is dropped.
pub(super) struct Site {
    pub url: String,
    deeds: Arc<Mutex<Vec<String>>>,
    _server: JoinSet<std::io::Result<()>>,
}

impl Site {
    pub async fn of(task: &Task) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (url, deeds) = (format!("http://{}/", listener.local_addr()?), Arc::<Mutex<Vec<_>>>::default());
        let (taken, refuses) = (Arc::clone(&deeds), task.refuses.clone());
        let take = move |deed: String| {
            let is_taken = !refuses.contains(&deed);
            taken.lock().extend(is_taken.then_some(deed));
            std::future::ready(if is_taken { StatusCode::OK } else { StatusCode::CONFLICT })
        };
        let app = Router::new().route("/", get(Html(format!("{FRAME}{}", task.page))).post(take));
        let mut server = JoinSet::new();
        server.spawn(axum::serve(listener, app).into_future());
        Ok(Self { url, deeds, _server: server })
    }

    pub fn deeds(&self) -> Vec<String> {
        self.deeds.lock().clone()
    }
}
