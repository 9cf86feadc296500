//! What a view holds of one session. It outlives the session, so that its steps can still be read.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use serde_json::Value;
use tokio::sync::Mutex;

use super::camera::Camera;
use super::feed::Feed;
use super::takeover::Takeover;
use crate::browser::{Owner, Tab};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, origin_of, quote};
use crate::operation::BoxFuture;
use crate::runtime::{Attendance, Engine, SecretStore};

/// Runs a request for the person, in the tabs of this owner.
pub(crate) type RunAsPerson = fn(Arc<Engine>, Owner, Value) -> BoxFuture<'static, Outcome>;

pub(super) struct WatchedSession {
    /// Unique among the running processes, since one view may relay another.
    pub id: String,
    pub name: OnceLock<String>,
    engine: OnceLock<Weak<Engine>>,
    pub attendance: Arc<Attendance>,
    pub vault: Arc<SecretStore>,
    pub run: RunAsPerson,
    pub feed: Feed,
    pub camera: Camera,
    /// Locked for each change of control, and for each input.
    pub takeover: Mutex<Option<Takeover>>,
    /// The name of the demonstration that the person is giving, and whose tabs it is in.
    pub recording: parking_lot::Mutex<Option<(String, Owner)>>,
}

impl WatchedSession {
    pub fn new(engine: &Engine, run: RunAsPerson) -> Self {
        static SESSIONS: AtomicU64 = AtomicU64::new(1);
        let id = format!("{}-{}", std::process::id(), SESSIONS.fetch_add(1, Ordering::Relaxed));
        let (attendance, vault) = (engine.attendance.clone(), engine.vault.clone());
        let (name, engine, feed, camera, takeover, recording) = Default::default();
        Self { id, name, engine, attendance, vault, run, feed, camera, takeover, recording }
    }

    pub fn attach_to(&self, engine: &Arc<Engine>, port: u16) {
        self.engine.get_or_init(|| Arc::downgrade(engine));
        engine.rules().view_port.get_or_init(|| port);
        self.feed.start();
        self.attendance.presence.send_modify(|it| it.has_view = true);
    }

    pub fn has_ended(&self) -> bool {
        self.attendance.presence.borrow().has_ended
    }

    pub fn engine(&self) -> Result<Arc<Engine>> {
        let engine = self.engine.get().and_then(Weak::upgrade).filter(|_| !self.has_ended());
        engine.ok_or_else(|| Error::new(ErrorCode::Closed, "the session has ended"))
    }

    /// Those of every caller.
    pub fn tabs(&self) -> Vec<Tab> {
        let browser = self.engine().ok().and_then(|engine| engine.running_browser());
        browser.filter(|browser| !browser.has_ended()).map(|browser| browser.all_tabs()).unwrap_or_default()
    }

    pub fn tab(&self, name: &str) -> Result<Tab> {
        let found = self.tabs().into_iter().find(|tab| tab.id.to_string() == name);
        found.ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no tab {}", quote(name))))
    }

    /// Whether the session's own browser has a page of this origin. A viewer there may be the agent itself.
    pub fn has_page_of(&self, origin: &str) -> bool {
        let origin = origin_of(origin);
        let has_it = |tab: &Tab| tab.with(|tab| tab.frames.iter().any(|frame| origin_of(&frame.url) == origin));
        self.tabs().iter().any(|tab| has_it(tab).unwrap_or(false))
    }
}
