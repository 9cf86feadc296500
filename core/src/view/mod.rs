//! The live view: a web page on which a person watches sessions, approves their writes and takes over.

mod announcement;
mod camera;
mod changes;
mod controls;
mod feed;
mod messages;
mod relay;
mod server;
mod takeover;
mod updates;
mod viewer;
mod watched;

use std::sync::{Arc, Weak};

#[cfg(feature = "embed")]
pub(crate) use announcement::announced_urls;
use parking_lot::Mutex;
pub use server::View;
pub(crate) use watched::RunAsPerson;
use watched::WatchedSession;

use crate::error::{Error, ErrorCode, Result};
use crate::model::Outcome;
use crate::operation::BoxFuture;
use crate::runtime::{Control, Engine, FinishedCall, Observer};

/// The view that every session of this process joins, if the command has opened one.
static SHARED: Mutex<Weak<View>> = Mutex::new(Weak::new());

/// A session's side of the live view. It keeps the steps, also before anyone looks.
pub(crate) struct LiveView {
    session: Arc<WatchedSession>,
    view: Mutex<Option<Arc<View>>>,
}

impl LiveView {
    pub fn new(engine: &Engine, run: RunAsPerson) -> Self {
        Self { session: WatchedSession::new(engine, run).into(), view: Mutex::default() }
    }

    /// Starts to serve the view if nothing does yet, and gives its URL.
    pub fn open(&self, engine: &Arc<Engine>) -> Result<String> {
        if engine.config.view == Some(false) {
            return Err(Error::new(ErrorCode::Denied, "the live view is turned off")
                .with_hint("that is the user's option view: ask them"));
        }
        let mut own = self.view.lock();
        engine.check_open()?;
        if let Some(view) = &*own {
            return Ok(view.url());
        }
        let shared = SHARED.lock().upgrade();
        let has_name = self.session.name.get().is_some();
        let serve = || View::serve(engine.config.view_port, &engine.home, "session", has_name).map(Arc::new);
        let view = own.insert(shared.map_or_else(serve, Ok)?);
        self.session.attach_to(engine, view.port);
        view.add(self.session.clone());
        Ok(view.url())
    }

    /// For a daemon's session. A view that is opened later has its steps, and the user's other views too.
    #[cfg(feature = "embed")]
    pub fn host(&self, name: String) {
        self.session.name.get_or_init(|| name);
        self.session.feed.start();
    }
}

/// While the view lives, sessions of this process show in it, and open none of their own.
#[cfg(feature = "embed")]
pub(crate) fn share(view: View) -> Arc<View> {
    let view = Arc::new(view);
    *SHARED.lock() = Arc::downgrade(&view);
    view
}

impl Observer for LiveView {
    fn before_answer<'a>(&'a self, call: &'a FinishedCall<'a>, outcome: &'a mut Outcome) -> BoxFuture<'a, ()> {
        let attendance = &self.session.attendance;
        let can_help = attendance.has_view() && attendance.control() == Control::Agent && !call.parent.is_step;
        if let Some(Error { code: ErrorCode::NeedsHuman, hint: Some(hint), .. }) = &mut outcome.error
            && can_help
        {
            hint.push_str("; the user can take over in the live view");
        }
        Box::pin(async {})
    }

    fn on_answer(&self, call: &FinishedCall<'_>, outcome: &mut Outcome) {
        self.session.feed.add(call, outcome, &self.session.vault);
    }
}

impl Drop for LiveView {
    fn drop(&mut self) {
        self.session.attendance.end();
    }
}
