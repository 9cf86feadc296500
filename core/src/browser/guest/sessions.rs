//! Translates between a guest, which takes itself for the browser's only client, and its sessions on the connection.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::command::GuestCommand;
use super::scope::Scope;
use crate::browser::client::Client;
use crate::driver::cdp::domains::{runtime, target};
use crate::driver::cdp::{GuestId, SessionId};
use crate::model::parse_lenient;

pub(super) struct Sessions {
    client: Client,
    guest: GuestId,
    /// The browser-level session, which the guest knows as no session.
    root: SessionId,
    /// The target of each session that it has been told of.
    targets: HashMap<SessionId, String>,
    /// Its unanswered commands, by their ids on the connection.
    asked: HashMap<u64, Asked>,
    pub scope: Scope,
}

struct Asked {
    id: i64,
    method: String,
    session: Option<SessionId>,
}

#[derive(Serialize, Deserialize)]
struct Message<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'a str>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    params: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    result: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    error: Option<&'a RawValue>,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    session: Option<&'a str>,
}

impl Sessions {
    pub fn new(client: Client, guest: GuestId, root: SessionId) -> Self {
        let scope = Scope::new(client.state.lock().context.clone());
        Self { client, guest, root, targets: HashMap::new(), asked: HashMap::new(), scope }
    }

    pub fn target_of(&self, session: &str) -> Option<String> {
        self.targets.get(session).cloned()
    }

    pub fn send(&mut self, GuestCommand { id, method, mut params, session }: GuestCommand) -> Result<(), &'static str> {
        if session.as_ref().is_some_and(|session| !self.targets.contains_key(session)) {
            return Err("Session with given id not found.");
        }
        self.scope.confine(&method, &mut params)?;
        // The hub gives this session the tabs of a context only if it has seen that context made.
        let is_for_hub = self.scope.is_shared() && method == "Target.createBrowserContext";
        let route = (!is_for_hub).then(|| session.as_deref().unwrap_or(&self.root));
        let sent = self.client.connection.send_for_guest(self.guest, route, &method, &params);
        self.asked.insert(sent, Asked { id, method, session });
        Ok(())
    }

    /// A message of the browser's as the guest is to get it, if it is to.
    pub fn for_guest(&mut self, text: &str) -> Option<String> {
        let message: Message<'_> = serde_json::from_str(text).ok()?;
        if let Some(id) = message.id {
            let Asked { id, method, session } = self.asked.remove(&id.try_into().ok()?)?;
            let screened = message.result.filter(|_| self.scope.screens(&method)).and_then(|result| {
                let mut result = parse_lenient(result.get()).ok()?;
                self.scope.screen(&method, &mut result);
                to_raw_value(&result).ok()
            });
            let result = screened.as_deref().or(message.result);
            return serde_json::to_string(&Message { id: Some(id), result, session: session.as_deref(), ..message })
                .ok();
        }
        let (from, method) = (message.session?, message.method?);
        let session = Some(from).filter(|from| *from != self.root);
        let is_passed = session.is_none_or(|session| self.targets.contains_key(session))
            && self
                .passes(from, method, || parse_lenient(message.params.map_or("", RawValue::get)).unwrap_or_default());
        is_passed.then(|| serde_json::to_string(&Message { session, ..message }).ok())?
    }

    fn passes(&mut self, from: &str, event: &str, params: impl FnOnce() -> Value) -> bool {
        match event {
            "Target.attachedToTarget" => self.note_attached(from, &params()),
            "Target.detachedFromTarget" => {
                params()["sessionId"].as_str().and_then(|it| self.targets.remove(it)).is_some()
            }
            "Target.targetCreated" | "Target.targetInfoChanged" => self.scope.shows(&params()["targetInfo"]),
            // Playwright would dismiss a dialog that the engine is about to answer.
            "Page.javascriptDialogOpening" => {
                let state = self.client.state.lock();
                let tab = state.tabs.values().find(|tab| Some(&tab.target) == self.targets.get(from));
                !tab.is_some_and(|tab| tab.answers_dialogs())
            }
            _ => true,
        }
    }

    /// Another session's target is let go at once, as it may be waiting for this guest.
    fn note_attached(&mut self, parent: &str, event: &Value) -> bool {
        let (session, target) = (event["sessionId"].as_str().unwrap_or_default(), &event["targetInfo"]);
        if self.scope.shows(target) {
            self.targets.insert(session.into(), target["targetId"].as_str().unwrap_or_default().into());
            return true;
        }
        self.client.connection.send(Some(session), runtime::RunIfWaitingForDebugger::new());
        // A service worker that is detached as it starts never installs.
        if target["type"] != "service_worker" {
            let detach = target::DetachFromTarget::new(session.to_owned());
            self.client.connection.send(Some(parent), detach);
        }
        false
    }
}
