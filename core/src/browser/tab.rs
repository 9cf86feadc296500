//! A handle on one tab.

use std::future::Future;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, HandleJavaScriptDialogParams, StopLoadingParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{ActivateTargetParams, CloseTargetParams};
use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use chromiumoxide_types::Command;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use super::Link;
use super::document::Document;
use super::runtime::value_of;
use super::state::{Owner, Stage, State, TabId, TabState};
use crate::driver::cdp::{Connection, Reply};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Dialog, DialogAnswer, Event};

/// A page that does not answer for this long is taken to be stuck in a loop.
pub(super) const STUCK_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Tab {
    pub(super) link: Link,
    pub id: TabId,
}

pub(super) fn crashed() -> Error {
    Error::new(ErrorCode::Crashed, "the tab has crashed").with_hint("goto replaces it")
}

fn blocked_by(question: &Dialog) -> Error {
    Error::new(ErrorCode::DialogOpen, format!("{question}, and blocks the page"))
        .with_hint("answer it with handle_dialog")
}

impl Tab {
    pub(super) fn new(link: Link, id: TabId) -> Self {
        Self { link, id }
    }

    /// Another tab of the same browser.
    pub fn sibling(&self, id: TabId) -> Self {
        Self::new(self.link.clone(), id)
    }

    /// Only a page that closes its own tab may have done so by the action.
    fn closed(&self, state: &State) -> Error {
        if state.dismissed.contains(&self.id) {
            return Error::new(ErrorCode::Crashed, format!("the tab {} was closed meanwhile", self.id));
        }
        Error::new(ErrorCode::NotFound, format!("the tab {} has closed", self.id))
            .with_hint("tabs lists those that are open")
    }

    pub fn with<T>(&self, look: impl FnOnce(&mut TabState) -> T) -> Result<T> {
        let mut state = self.link.shared.state.lock();
        if state.ended {
            return Err(Connection::ended());
        }
        state.tabs.get_mut(&self.id).map(look).ok_or_else(|| self.closed(&state))
    }

    /// Waits until `look` finds something. It fails as soon as the page cannot go on: crashed, closed or blocked.
    pub async fn until<T>(&self, mut look: impl FnMut(&TabState) -> Option<T>) -> Result<T> {
        let found = self.link.until(|state| match state.tabs.get(&self.id) {
            _ if state.ended => None,
            None => Some(Err(self.closed(state))),
            Some(tab) if tab.crashed => Some(Err(crashed())),
            Some(TabState { question: Some(question), .. }) => Some(Err(blocked_by(question))),
            Some(tab) => look(tab).map(Ok),
        });
        found.await?
    }

    /// Fails if the page cannot be asked anything now.
    pub async fn check(&self) -> Result<()> {
        self.until(|_| Some(())).await
    }

    /// Runs `work`, unless the page turns out to be unable to answer it.
    pub async fn unless_blocked<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            blocked = self.until(|_| None) => blocked,
            done = work => done,
        }
    }

    pub fn url(&self) -> Option<String> {
        self.link.shared.state.lock().tabs.get(&self.id).map(|tab| tab.url().to_owned())
    }

    pub fn owner(&self) -> Option<Owner> {
        self.with(|tab| tab.owner).ok()
    }

    /// Whether the requests of shared and service workers are in its journal.
    pub fn watches_shared_workers(&self) -> bool {
        !self.mode().is_users()
    }

    /// Queues a command for the tab's main frame.
    pub(super) fn send(&self, command: impl Command) -> Result<Reply> {
        let session = self.with(|tab| tab.session.clone())?;
        Ok(self.send_to(&session, command))
    }

    pub(super) fn send_to(&self, session: &str, command: impl Command) -> Reply {
        self.link.connection.send(Some(session), command)
    }

    pub(super) async fn call<T: DeserializeOwned>(&self, command: impl Command) -> Result<T> {
        self.unless_blocked(async { self.send(command)?.read().await }).await
    }

    /// The documents of its frames, the main one first.
    pub fn documents(&self) -> Result<Vec<Document>> {
        self.with(|tab| tab.frames.iter().filter_map(|frame| Document::of(self, frame)).collect())
    }

    /// The same, once the main frame has a document that has been parsed.
    pub async fn parsed_documents(&self) -> Result<Vec<Document>> {
        let parsed = self.until(|tab| (tab.is_ready() && tab.main_frame().stage != Stage::Parsing).then_some(()));
        // A document that streams for ever is read as far as it has come.
        if let Ok(parsed) = timeout(STUCK_AFTER, parsed).await {
            parsed?;
        }
        self.until(|tab| tab.is_ready().then_some(())).await?;
        self.documents()
    }

    /// Runs a script in the page's own world. The inner error is what it threw.
    pub async fn evaluate(&self, script: &str) -> Result<Result<Value, String>> {
        let params = EvaluateParams {
            return_by_value: Some(true),
            await_promise: Some(true),
            allow_unsafe_eval_blocked_by_csp: Some(true),
            ..EvaluateParams::new(script)
        };
        self.call(params).await.map(value_of)
    }

    /// Answers the open question, and returns it.
    pub async fn answer(&self, answer: DialogAnswer, text: Option<String>) -> Result<Dialog> {
        let (question, suggested) = self.with(|tab| (tab.question.take(), tab.suggested_answer.take()))?;
        let question = question.ok_or_else(|| Error::new(ErrorCode::NotFound, "no native dialog is open"))?;
        let params =
            HandleJavaScriptDialogParams { accept: answer == DialogAnswer::Accept, prompt_text: text.or(suggested) };
        self.send(params)?.done().await?;
        Ok(Dialog { answer: Some(answer), ..question })
    }

    /// Makes the tab able to navigate, whatever state it is in, and says what that took.
    pub async fn free(&self) -> Result<Option<String>> {
        let (is_crashed, is_asking, stage) =
            self.with(|tab| (tab.crashed, tab.question.is_some(), tab.main_frame().stage))?;
        if self.with(|tab| tab.is_users)? {
            return self.check().await.map(|()| None);
        }
        if is_crashed {
            return self.replace().await.map(|()| Some("the crashed tab was replaced".into()));
        }
        let dismissed =
            if is_asking { Some(self.answer(DialogAnswer::Dismiss, None).await?.to_string()) } else { None };
        if stage == Stage::Fetching {
            // Until a navigation ends, the page is not given any command.
            self.send(StopLoadingParams::default())?;
        }
        match timeout(STUCK_AFTER, self.evaluate("0")).await {
            Ok(Err(error)) if error.code == ErrorCode::Protocol => Ok(dismissed),
            Ok(Ok(_)) => Ok(dismissed),
            _ => self.replace().await.map(|()| Some("the stuck tab was replaced".into())),
        }
    }

    /// Puts a blank tab in this one's place, under the same name.
    async fn replace(&self) -> Result<()> {
        let (owner, is_read_only) = self.with(|tab| (tab.owner, tab.is_read_only))?;
        let fresh = self.link.open_tab(owner, is_read_only).await?;
        let mut state = self.link.shared.state.lock();
        let mut replacement = state.tabs.remove(&fresh).ok_or_else(|| self.closed(&state))?;
        let old = state.tabs.remove(&self.id).ok_or_else(|| self.closed(&state))?;
        state.sessions.retain(|_, tab| *tab != self.id);
        state.sessions.insert(replacement.session.clone(), self.id);
        // The name that it was opened under is no more.
        replacement.publish_tab_event(Event::TabClosed);
        (replacement.id, replacement.turn, replacement.opener) = (old.id, old.turn, old.opener);
        state.tabs.insert(self.id, replacement);
        self.link.connection.abandon(&old.session, &crashed());
        self.link.connection.send(None, CloseTargetParams::new(old.target));
        Ok(())
    }

    /// Makes it the tab that calls go to.
    pub async fn activate(&self) -> Result<()> {
        let (target, owner) = self.with(|tab| (tab.target.clone(), tab.owner))?;
        self.link.connection.send(None, ActivateTargetParams::new(target)).done().await?;
        // That may leave the focus in the address bar.
        self.bring_to_front();
        self.link.shared.state.lock().current.insert(owner, self.id);
        Ok(())
    }

    /// Never in the user's own browser.
    pub fn bring_to_front(&self) {
        let _ = (!self.mode().is_users()).then(|| self.show());
    }

    /// Brings it to the front, in the user's own browser too.
    pub fn show(&self) -> Result<()> {
        self.send(BringToFrontParams::default()).map(drop)
    }

    /// From now on the page has the focus only if its window really has.
    #[cfg(feature = "os-input")]
    pub fn stop_emulating_focus(&self) -> Result<()> {
        use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetFocusEmulationEnabledParams;
        self.send(SetFocusEmulationEnabledParams::new(false)).map(drop)
    }

    pub async fn close(&self) -> Result<()> {
        let target = self.with(|tab| tab.target.clone())?;
        self.link.shared.state.lock().dismissed.insert(self.id);
        self.link.connection.send(None, CloseTargetParams::new(target)).done().await?;
        self.link.until(|state| (!state.tabs.contains_key(&self.id)).then_some(())).await
    }
}
