//! A guest is another CDP client in this session's browser, such as Playwright.
//!
//! The browser gives it a browser-level session of its own, so what it enables and attaches to is apart from the engine's,
//! and ends when it leaves.

mod command;
mod held;
mod scope;
mod sessions;

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

pub(crate) use command::{GuestCommand, Purpose};
use held::HeldInput;
use sessions::Sessions;

use super::client::Client;
use super::commands::target::direct_downloads;
use super::instance::Browser;
use super::state::Environment;
use super::tab::Tab;
use crate::browser::commands::target::TargetSession;
use crate::driver::cdp::domains::{emulation, target};
use crate::driver::cdp::{GuestId, SessionId};
use crate::driver::endpoint::ClientSocket;
use crate::error::Result;

/// JSON-RPC's codes, which CDP uses.
const INVALID_REQUEST: i64 = -32600;
const SERVER_ERROR: i64 = -32000;

pub(crate) struct Guest {
    client: Client,
    id: GuestId,
    root: SessionId,
    socket: ClientSocket,
    sessions: Arc<Mutex<Sessions>>,
    held: HeldInput,
    /// Passes the browser's messages on, and ends when the browser does.
    downstream: JoinHandle<()>,
}

impl Browser {
    pub async fn admit(&self, socket: ClientSocket) -> Result<Guest> {
        let client = self.client.clone();
        let attached: TargetSession = self.send(target::AttachToBrowserTarget::new()).read().await?;
        let root = SessionId::from(attached.session_id);
        let (id, messages) = client.connection.admit_guest(root.clone());
        let sessions = Arc::new(Mutex::new(Sessions::new(client.clone(), id, root.clone())));
        client.state.lock().guests += 1;
        let downstream = tokio::spawn(pass_on(messages, sessions.clone(), socket.outgoing.clone()));
        Ok(Guest { client, id, root, socket, sessions, held: HeldInput::default(), downstream })
    }
}

async fn pass_on(mut messages: mpsc::Receiver<String>, sessions: Arc<Mutex<Sessions>>, to: mpsc::Sender<String>) {
    while let Some(message) = messages.recv().await {
        let Some(message) = sessions.lock().for_guest(&message) else { continue };
        if to.send(message).await.is_err() {
            return;
        }
    }
}

impl Guest {
    /// `None` once the guest or the browser has gone. What is no command is answered with an error.
    pub async fn next_command(&mut self) -> Option<GuestCommand> {
        loop {
            let text = tokio::select! {
                text = self.socket.incoming.recv() => text?,
                _ = &mut self.downstream => return None,
            };
            match GuestCommand::parse(&text) {
                // The browser is the session's, so the guest only leaves it.
                Ok(command) if command.method == "Browser.close" => {
                    self.reply(json!({ "id": command.id, "sessionId": command.session, "result": {} }));
                    return None;
                }
                Ok(command) => return Some(command),
                Err(id) => {
                    let message = "a command is a JSON object with a whole number in `id` and a text in `method`";
                    self.reply(json!({ "id": id, "error": { "code": INVALID_REQUEST, "message": message } }));
                }
            }
        }
    }

    /// What the command is about to do, if the engine has to prepare for that, and in which tabs.
    pub fn purpose_of(&self, command: &GuestCommand) -> Option<(Purpose, Vec<Tab>)> {
        let purpose = command.purpose()?;
        let target = command.text("targetId").or_else(|| self.sessions.lock().target_of(command.session.as_deref()?));
        let context = command.text("browserContextId");
        let is_of_frame = command.text("frameId").is_some_and(|frame| Some(frame) != target);
        let state = self.client.state.lock();
        let is_meant = |tab: &super::TabState| match &context {
            Some(context) => tab.context.as_ref() == Some(context),
            None => Some(&tab.target) == target.as_ref() && !is_of_frame,
        };
        let tabs = state.tabs.iter().filter(|(_, tab)| is_meant(tab));
        Some((purpose, tabs.map(|(id, _)| Tab::new(self.client.clone(), *id)).collect()))
    }

    pub fn forward(&mut self, command: GuestCommand) {
        match self.purpose_of(&command) {
            Some((Purpose::Input { .. }, tabs)) => tabs.iter().for_each(|tab| self.held.note(tab, &command)),
            Some((Purpose::Close, tabs)) => {
                self.client.state.lock().closed_from_outside.extend(tabs.iter().map(|tab| tab.id));
            }
            _ => {}
        }
        let (id, session) = (command.id, command.session.clone());
        if let Err(message) = self.sessions.lock().send(command) {
            self.reply(
                json!({ "id": id, "sessionId": session, "error": { "code": SERVER_ERROR, "message": message } }),
            );
        }
    }

    /// A guest that does not read what it is sent goes without.
    fn reply(&self, mut message: serde_json::Value) {
        message.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let _ = self.socket.outgoing.try_send(message.to_string());
    }

    /// Lets go of what it held down, and gives the engine back the settings that it replaced.
    pub async fn leave(self) {
        let Self { client, id, root, sessions, held, downstream, .. } = self;
        downstream.abort();
        held.let_go().await;
        let connection = &client.connection;
        let contexts = sessions.lock().scope.take_guests_contexts();
        for context in contexts {
            connection.send(None, target::DisposeBrowserContext::new(context));
        }
        let _ = connection.send(None, target::DetachFromTarget::new(root)).done().await;
        connection.remove_guest(id);
        let mut state = client.state.lock();
        state.guests -= 1;
        direct_downloads(connection, state.downloads.as_deref());
        for session in state.sessions.keys() {
            // The browser ignores a setting that this session has made already.
            for is_on in [false, true] {
                connection.send(Some(session), emulation::SetFocusEmulationEnabled::new(is_on));
            }
            state.environment.apply(&Environment::default(), connection, session);
        }
    }
}
