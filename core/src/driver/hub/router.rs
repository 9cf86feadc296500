//! Tracks which client owns each target, and routes the browser's messages to it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::driver::cdp::SessionId;
use crate::model::parse_lenient;

pub(super) type ClientId = u64;

/// The browser may answer a client's command with no session id, so the hub's own ids start above any client's.
const FIRST_ID: u64 = 1 << 30;
const NEW_TAB_TIMEOUT: Duration = Duration::from_secs(2);

/// Whose browser it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BrowserOwner {
    /// Each session makes a browser context, and has all that is in it.
    Surehand,
    /// A session has the tabs that it opens or takes, and those that they open.
    #[cfg_attr(not(feature = "attach"), allow(dead_code))]
    User,
}

pub(super) struct Client {
    inbox: mpsc::Sender<Vec<u8>>,
    /// Its own browser context, and then those of its guests.
    pub contexts: Vec<String>,
    /// Each target, and whether it is the user's own tab, which stays open.
    pub targets: HashMap<String, bool>,
    pub follows_workers: bool,
    pub is_leaving: bool,
    /// A clicked link whose new tab will have no opener: its URL, when, and whether it was in a tab of the user's.
    awaited_link: Option<(Value, Instant, bool)>,
}

pub(super) struct CdpSession {
    pub client: ClientId,
    pub target: String,
    parent: Option<SessionId>,
}

/// A browser-level command that has not been answered yet.
pub(super) struct PendingCommand {
    pub client: ClientId,
    /// The id that the client gave it, if the client waits for the response.
    pub id: Option<u64>,
    pub method: String,
}

/// The fields of a message that routing needs.
#[derive(Deserialize)]
pub(super) struct Envelope<'a> {
    pub id: Option<u64>,
    method: Option<&'a str>,
    #[serde(rename = "sessionId")]
    pub session: Option<&'a str>,
}

pub(super) struct Router {
    pub browser: mpsc::UnboundedSender<Vec<u8>>,
    pub owner: BrowserOwner,
    pub clients: HashMap<ClientId, Client>,
    pub sessions: HashMap<SessionId, CdpSession>,
    pub pending: HashMap<u64, PendingCommand>,
    /// New tabs that may be the answer to a `createTarget`, which comes after them.
    pub unclaimed: Vec<Value>,
    outbox: Vec<(ClientId, Vec<u8>)>,
    last_id: u64,
}

impl Router {
    pub fn new(browser: mpsc::UnboundedSender<Vec<u8>>, owner: BrowserOwner) -> Self {
        let (clients, sessions, pending, unclaimed, outbox) = Default::default();
        let mut router = Self { browser, owner, clients, sessions, pending, unclaimed, outbox, last_id: 0 };
        let kinds = ["page", "service_worker", "shared_worker"].map(|kind| json!({ "type": kind }));
        let filter = &kinds[..if owner == BrowserOwner::User { 1 } else { 3 }];
        let follow = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
        router.send(None, "Target.setAutoAttach", follow);
        router
    }

    pub fn add_client(&mut self, inbox: mpsc::Sender<Vec<u8>>) -> ClientId {
        self.last_id += 1;
        let targets = HashMap::new();
        let client = Client {
            inbox,
            contexts: Vec::new(),
            targets,
            follows_workers: false,
            is_leaving: false,
            awaited_link: None,
        };
        self.clients.insert(self.last_id, client);
        self.last_id
    }

    /// Returns the command's id.
    pub fn send(&mut self, session: Option<&str>, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = FIRST_ID + self.last_id % FIRST_ID;
        let mut command = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        let _ = self.browser.send(command.to_string().into());
        id
    }

    pub fn queue_for(&mut self, client: ClientId, message: &Value) {
        self.outbox.push((client, message.to_string().into()));
    }

    /// Delivers the queued messages. A client that is leaving is removed once all its targets are closed.
    pub async fn flush(&mut self) {
        for (id, message) in std::mem::take(&mut self.outbox) {
            if let Some(client) = self.clients.get(&id)
                && client.inbox.send(message).await.is_err()
            {
                self.disconnect(id);
            }
        }
        self.clients.retain(|id, client| !client.is_leaving || self.pending.values().any(|it| it.client == *id));
    }

    pub fn on_browser_message(&mut self, message: Vec<u8>) {
        let text = String::from_utf8_lossy(&message);
        let Ok(Envelope { id, method, session }) = serde_json::from_str(&text) else { return };
        let parsed = || parse_lenient::<Value>(&text).unwrap_or_default();
        let recipient = session.and_then(|session| Some(self.sessions.get(session)?.client));
        match (id, method.unwrap_or_default()) {
            (Some(id), _) if id >= FIRST_ID => return self.on_response(id, parsed()),
            (_, "Target.attachedToTarget") => return self.on_attached(parsed()),
            (_, "Target.detachedFromTarget") => return self.on_detached(&parsed()),
            (_, "Page.frameRequestedNavigation") => self.note_link(session.unwrap_or_default(), &parsed()["params"]),
            // Sent to all: each client recognizes its own downloads by their frames.
            (_, "Browser.downloadWillBegin" | "Browser.downloadProgress") if session.is_none() => {
                self.outbox.extend(self.clients.keys().map(|client| (*client, message.clone())));
            }
            _ => {}
        }
        self.outbox.extend(recipient.map(|client| (client, message)));
    }

    fn note_link(&mut self, session: &str, link: &Value) {
        let root =
            std::iter::successors(self.sessions.get(session), |it| self.sessions.get(it.parent.as_ref()?)).last();
        if let Some(root) = root.filter(|_| link["disposition"] != "currentTab")
            && let Some(client) = self.clients.get_mut(&root.client)
        {
            client.awaited_link =
                Some((link["url"].clone(), Instant::now(), client.targets.get(&root.target) == Some(&true)));
        }
    }

    pub fn on_attached(&mut self, mut event: Value) {
        let text = |value: &Value| value.as_str().map(String::from);
        let (parent, info) = (text(&event["sessionId"]), &event["params"]["targetInfo"]);
        let Some((session, target)) = text(&event["params"]["sessionId"]).zip(text(&info["targetId"])) else { return };
        let is_lone_worker =
            parent.is_none() && matches!(info["type"].as_str(), Some("service_worker" | "shared_worker"));
        let claim = match &parent {
            Some(parent) => self.sessions.get(parent).map(|it| (it.client, false)),
            None if info["type"] == "browser" => {
                let asking = self.pending.iter().filter(|(_, it)| it.method == "Target.attachToBrowserTarget");
                asking.min_by_key(|(id, _)| **id).map(|(_, it)| (it.client, false))
            }
            None => self.claim(&target, info),
        };
        let is_wanted = |(id, _): &(ClientId, bool)| {
            self.clients.get(id).is_some_and(|client| !client.is_leaving && (client.follows_workers || !is_lone_worker))
        };
        let Some((client, is_users)) = claim.filter(is_wanted) else {
            if claim.is_none() && self.pending.values().any(|pending| pending.method == "Target.createTarget") {
                return self.unclaimed.push(event);
            }
            self.send(Some(&session), "Runtime.runIfWaitingForDebugger", json!({}));
            // A service worker that is detached as it starts never installs.
            if !is_lone_worker {
                self.send(parent.as_deref(), "Target.detachFromTarget", json!({ "sessionId": session }));
            }
            return;
        };
        if let Some(client) = self.clients.get_mut(&client).filter(|_| parent.is_none()) {
            client.targets.insert(target.clone(), is_users);
        }
        event["params"]["isUsers"] = is_users.into();
        event["params"]["isLate"] = (is_users && event["params"]["waitingForDebugger"] != true).into();
        self.sessions.insert(session, CdpSession { client, target, parent });
        self.queue_for(client, &event);
    }

    /// The client that a new target belongs to, and whether it counts as the user's own tab.
    fn claim(&mut self, target: &str, info: &Value) -> Option<(ClientId, bool)> {
        self.clients.iter_mut().find_map(|(id, client)| {
            let inherited =
                [Some(target), info["openerId"].as_str()].into_iter().flatten().find_map(|it| client.targets.get(it));
            let is_in_context = client.contexts.iter().any(|context| info["browserContextId"] == *context);
            let is_awaited = |(url, requested_at, _): &mut (Value, Instant, bool)| {
                let may_be_it = info["openerId"].is_null() && (info["url"] == *url || info["url"] == "");
                self.owner == BrowserOwner::User && may_be_it && requested_at.elapsed() < NEW_TAB_TIMEOUT
            };
            let is_users = inherited.copied().or(is_in_context.then_some(false));
            Some((*id, is_users.or_else(|| client.awaited_link.take_if(is_awaited).map(|(.., is_users)| is_users))?))
        })
    }

    fn on_detached(&mut self, event: &Value) {
        let session = event["params"]["sessionId"].as_str().unwrap_or_default();
        if let Some(CdpSession { client, target, parent }) = self.remove_session(session) {
            self.clients.get_mut(&client).filter(|_| parent.is_none()).map(|client| client.targets.remove(&target));
            self.queue_for(client, event);
        }
    }

    fn remove_session(&mut self, session: &str) -> Option<CdpSession> {
        let children = self.sessions.iter().filter(|(_, it)| it.parent.as_deref() == Some(session));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.remove_session(&child);
        }
        self.sessions.remove(session)
    }
}
