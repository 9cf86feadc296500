//! A handle on one tab.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use serde::de::DeserializeOwned;

use super::client::Client;
use super::commands::socket_guard;
use super::commands::target::NewTarget;
use super::state::{Body, ConnectionMode, Exchange, Owner, Part, TabId, TabState, crashed, read_body};
use crate::driver::cdp::domains::{network, page, target};
use crate::driver::cdp::{Command, Connection, Reply};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Dialog, DialogAnswer, same_site};

const TRIES_TO_OPEN: usize = 3;
/// A page that does not answer for this long is taken to be stuck in a loop.
pub(super) const STUCK_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Tab {
    pub(super) client: Client,
    pub id: TabId,
}

fn dialog_open(question: &Dialog) -> Error {
    Error::new(ErrorCode::DialogOpen, format!("{question}, and blocks the page"))
        .with_hint("answer it with handle_dialog")
}

impl Tab {
    pub(super) fn new(client: Client, id: TabId) -> Self {
        Self { client, id }
    }

    /// Another tab of the same browser.
    pub fn sibling(&self, id: TabId) -> Self {
        Self::new(self.client.clone(), id)
    }

    /// Opens a blank tab, and waits for its document.
    pub(super) async fn open(client: &Client, owner: Owner, is_read_only: bool) -> Result<Self> {
        // A new tab is given a spare process, which may have died along with the tab that is being replaced.
        for _ in 0..TRIES_TO_OPEN {
            let created = client.connection.send(None, target::CreateTarget::new("about:blank"));
            let NewTarget { target_id } = created.read().await?;
            let opened = client.until(|state| {
                let (&id, tab) = state.tabs.iter().find(|(_, tab)| tab.target == target_id)?;
                let opened = (tab.crashed || tab.is_ready()).then_some((id, tab.crashed));
                state.give(id, owner);
                opened
            });
            match opened.await? {
                (id, false) if is_read_only => return Self::new(client.clone(), id).into_read_only().await,
                (id, false) => return Ok(Self::new(client.clone(), id)),
                (id, true) => client.state.lock().remove_tab(id),
            }
            client.connection.send(None, target::CloseTarget::new(target_id));
        }
        Err(crashed())
    }

    /// For a tab that is still blank.
    async fn into_read_only(self) -> Result<Self> {
        let session = self.with(|tab| {
            tab.is_read_only = true;
            tab.session.clone()
        })?;
        let installed = {
            let mut state = self.client.state.lock();
            state.read_only_origins.get_or_insert_default();
            socket_guard::install_in_page(&state, &self.client.connection, &session)
        };
        if let Some(reply) = installed {
            reply.done().await?;
        }
        Ok(self)
    }

    /// Runs `access` under the lock on the state. It fails if the tab has gone.
    pub fn with<T>(&self, access: impl FnOnce(&mut TabState) -> T) -> Result<T> {
        let mut state = self.client.state.lock();
        if state.ended {
            return Err(Connection::ended());
        }
        state.tabs.get_mut(&self.id).map(access).ok_or_else(|| state.closed_error(self.id))
    }

    /// Reads a tab that has just closed. `None` while it is open.
    pub fn as_it_closed<T>(&self, read: impl FnOnce(&TabState) -> T) -> Option<T> {
        self.client.state.lock().closed.iter().find(|tab| tab.id == self.id).map(read)
    }

    /// Waits until `find` finds something. It fails as soon as the page cannot go on: crashed, closed or blocked.
    pub async fn until<T>(&self, mut find: impl FnMut(&TabState) -> Option<T>) -> Result<T> {
        let found = self.client.until(|state| match state.tabs.get(&self.id) {
            _ if state.ended => None,
            None => Some(Err(state.closed_error(self.id))),
            Some(tab) if tab.crashed => Some(Err(crashed())),
            Some(TabState { open_dialog: Some(question), .. }) => Some(Err(dialog_open(question))),
            Some(tab) => find(tab).map(Ok),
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
        self.client.state.lock().tabs.get(&self.id).map(|tab| tab.url().to_owned())
    }

    pub fn mode(&self) -> ConnectionMode {
        self.client.state.lock().mode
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
        self.client.connection.send(Some(session), command)
    }

    /// Waits for input that has been queued.
    pub(super) async fn until_handled(&self, replies: Vec<Reply>) -> Result<()> {
        self.unless_blocked(try_join_all(replies.into_iter().map(Reply::done))).await.map(drop)
    }

    pub(super) async fn call<T: DeserializeOwned>(&self, command: impl Command) -> Result<T> {
        self.unless_blocked(async { self.send(command)?.read().await }).await
    }

    /// Answers the open native dialog, and returns it.
    pub async fn answer(&self, answer: DialogAnswer, text: Option<String>) -> Result<Dialog> {
        let (question, suggested) = self.with(|tab| (tab.open_dialog.take(), tab.default_prompt.take()))?;
        let question = question.ok_or_else(|| Error::new(ErrorCode::NotFound, "no native dialog is open"))?;
        let params =
            page::HandleJavaScriptDialog { accept: answer == DialogAnswer::Accept, prompt_text: text.or(suggested) };
        self.send(params)?.done().await?;
        Ok(Dialog { answer: Some(answer), ..question })
    }

    /// A request's or a response's body: from its copy, or else from the browser. It is empty if there was none.
    pub async fn body(&self, exchange: &Exchange, part: Part) -> Result<Body> {
        let copy = self.with(|tab| tab.journal.bodies.get(exchange.sent_at, part))?;
        let (id, session) = (exchange.id.clone(), &exchange.session);
        let body = match (part, copy) {
            (Part::Request, _) if !exchange.has_body => return Ok(Ok(String::new())),
            (Part::Response, _) if matches!(exchange.status, None | Some(204)) => return Ok(Ok(String::new())),
            (_, Some(copy)) => copy.boxed(),
            (Part::Request, None) => read_body(self.send_to(session, network::GetRequestPostData::new(id))).boxed(),
            (Part::Response, None) => read_body(self.send_to(session, network::GetResponseBody::new(id))).boxed(),
        };
        self.unless_blocked(body.map(Ok)).await
    }

    /// How a page of this tab could get past the policy, if that covers only this tab and not the whole browser.
    pub fn policy_gaps(&self) -> Vec<String> {
        let state = self.client.state.lock();
        let Some(own) = state.tabs.get(&self.id) else { return Vec::new() };
        if socket_guard::rules_for(&state, &own.session).is_none_or(|rules| rules["isTabOnly"] != true) {
            return Vec::new();
        }
        if state.mode.is_users() {
            return vec![
                "the user's own tabs, and workers that they have started, are not guarded: a page can ask them to act"
                    .into(),
            ];
        }
        let is_of_its_site = |tab: &TabState| tab.frames.iter().any(|frame| same_site(&frame.url, own.url()));
        let other = state.tabs.values().find(|tab| !tab.is_read_only && is_of_its_site(tab));
        let by_tab = other
            .map(|tab| format!("the tab {} is at this site and not read-only: a page can ask it to write", tab.id));
        let worker =
            own.shares_worker.then_some("the site has a shared or service worker, whose sockets are not read-only");
        by_tab.into_iter().chain(worker.map(String::from)).collect()
    }

    /// Makes it the tab that calls go to.
    pub async fn activate(&self) -> Result<()> {
        let (target, owner) = self.with(|tab| (tab.target.clone(), tab.owner))?;
        self.client.connection.send(None, target::ActivateTarget::new(target)).done().await?;
        // That may leave the focus in the address bar.
        self.bring_to_front();
        self.client.state.lock().current.insert(owner, self.id);
        Ok(())
    }

    /// Does nothing in the user's own browser.
    pub fn bring_to_front(&self) {
        let _ = (!self.mode().is_users()).then(|| self.show());
    }

    /// Brings it to the front, in the user's own browser too.
    pub fn show(&self) -> Result<()> {
        self.send(page::BringToFront::new()).map(drop)
    }

    /// From now on the page has the focus only if its window really has.
    #[cfg(feature = "os-input")]
    pub fn stop_emulating_focus(&self) -> Result<()> {
        self.send(crate::driver::cdp::domains::emulation::SetFocusEmulationEnabled::new(false)).map(drop)
    }

    pub async fn close(&self) -> Result<()> {
        let target = self.with(|tab| tab.target.clone())?;
        self.client.state.lock().closed_from_outside.insert(self.id);
        self.client.connection.send(None, target::CloseTarget::new(target)).done().await?;
        self.until_gone().await
    }

    pub(super) async fn until_gone(&self) -> Result<()> {
        self.client.until(|state| (!state.tabs.contains_key(&self.id)).then_some(())).await
    }
}
