//! Which tenant each target belongs to, and so who hears each of the browser's messages.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::Landlord;
use crate::driver::cdp::SessionId;
use crate::model::parse_lenient;

pub(super) type TenantId = u64;

/// The browser may answer a tenant's command with no session, so the hub's own ids lie above any tenant's.
const FIRST_ID: u64 = 1 << 30;
const TAB_COMES_WITHIN: Duration = Duration::from_secs(2);

pub(super) struct Tenant {
    inbox: mpsc::Sender<Vec<u8>>,
    pub context: Option<String>,
    /// Each with whether it is the user's, and so stays open.
    pub targets: HashMap<String, bool>,
    pub follows_workers: bool,
    pub is_leaving: bool,
    /// A link that asked for a tab, which the browser will open with no opener; and whether it is in a tab of the user's.
    awaited_link: Option<(Value, Instant, bool)>,
}

pub(super) struct Line {
    pub tenant: TenantId,
    pub target: String,
    parent: Option<SessionId>,
}

/// A command to the browser as a whole that has yet to be answered.
pub(super) struct Asked {
    pub tenant: TenantId,
    /// The tenant's own, if it waits for the answer.
    pub id: Option<u64>,
    pub method: String,
}

/// As much of a message as says where it goes.
#[derive(Deserialize)]
pub(super) struct Head<'a> {
    pub id: Option<u64>,
    method: Option<&'a str>,
    #[serde(rename = "sessionId")]
    pub session: Option<&'a str>,
}

pub(super) struct Switchboard {
    pub browser: mpsc::UnboundedSender<Vec<u8>>,
    pub landlord: Landlord,
    pub tenants: HashMap<TenantId, Tenant>,
    pub lines: HashMap<SessionId, Line>,
    pub asked: HashMap<u64, Asked>,
    /// New tabs that may be the answer to a `createTarget`, which comes after them.
    pub unclaimed: Vec<Value>,
    mail: Vec<(TenantId, Vec<u8>)>,
    count: u64,
}

impl Switchboard {
    pub fn new(browser: mpsc::UnboundedSender<Vec<u8>>, landlord: Landlord) -> Self {
        let (tenants, lines, asked, unclaimed, mail) = Default::default();
        let mut board = Self { browser, landlord, tenants, lines, asked, unclaimed, mail, count: 0 };
        let kinds = ["page", "service_worker", "shared_worker"].map(|kind| json!({ "type": kind }));
        let filter = &kinds[..if landlord == Landlord::User { 1 } else { 3 }];
        let follow = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
        board.send(None, "Target.setAutoAttach", follow);
        board
    }

    pub fn admit(&mut self, inbox: mpsc::Sender<Vec<u8>>) -> TenantId {
        self.count += 1;
        let targets = HashMap::new();
        let tenant =
            Tenant { inbox, context: None, targets, follows_workers: false, is_leaving: false, awaited_link: None };
        self.tenants.insert(self.count, tenant);
        self.count
    }

    pub fn has_tenants(&self) -> bool {
        !self.tenants.is_empty()
    }

    /// Returns the command's id.
    pub fn send(&mut self, session: Option<&str>, method: &str, params: Value) -> u64 {
        self.count += 1;
        let id = FIRST_ID + self.count % FIRST_ID;
        let mut command = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        let _ = self.browser.send(command.to_string().into());
        id
    }

    pub fn post(&mut self, tenant: TenantId, message: &Value) {
        self.mail.push((tenant, message.to_string().into()));
    }

    /// A tenant that is leaving is let go once all that it had is closed.
    pub async fn deliver(&mut self) {
        for (id, message) in std::mem::take(&mut self.mail) {
            if let Some(tenant) = self.tenants.get(&id)
                && tenant.inbox.send(message).await.is_err()
            {
                self.evict(id);
            }
        }
        self.tenants.retain(|id, tenant| !tenant.is_leaving || self.asked.values().any(|asked| asked.tenant == *id));
    }

    pub fn hear_browser(&mut self, message: Vec<u8>) {
        let text = String::from_utf8_lossy(&message);
        let Ok(Head { id, method, session }) = serde_json::from_str(&text) else { return };
        let whole = || parse_lenient::<Value>(&text).unwrap_or_default();
        let listener = session.and_then(|session| Some(self.lines.get(session)?.tenant));
        match (id, method.unwrap_or_default()) {
            (Some(id), _) if id >= FIRST_ID => return self.answered(id, whole()),
            (_, "Target.attachedToTarget") => return self.attached(whole()),
            (_, "Target.detachedFromTarget") => return self.detached(&whole()),
            (_, "Page.frameRequestedNavigation") => self.note_link(session.unwrap_or_default(), &whole()["params"]),
            // Each tenant knows its own downloads by their frames.
            (_, "Browser.downloadWillBegin" | "Browser.downloadProgress") => {
                self.mail.extend(self.tenants.keys().map(|tenant| (*tenant, message.clone())));
            }
            _ => {}
        }
        self.mail.extend(listener.map(|tenant| (tenant, message)));
    }

    fn note_link(&mut self, session: &str, link: &Value) {
        let root = std::iter::successors(self.lines.get(session), |line| self.lines.get(line.parent.as_ref()?)).last();
        if let Some(root) = root.filter(|_| link["disposition"] != "currentTab")
            && let Some(tenant) = self.tenants.get_mut(&root.tenant)
        {
            tenant.awaited_link =
                Some((link["url"].clone(), Instant::now(), tenant.targets.get(&root.target) == Some(&true)));
        }
    }

    pub fn attached(&mut self, mut event: Value) {
        let text = |value: &Value| value.as_str().map(String::from);
        let (parent, info) = (text(&event["sessionId"]), &event["params"]["targetInfo"]);
        let Some((session, target)) = text(&event["params"]["sessionId"]).zip(text(&info["targetId"])) else { return };
        let is_lone_worker =
            parent.is_none() && matches!(info["type"].as_str(), Some("service_worker" | "shared_worker"));
        let claim = match &parent {
            Some(parent) => self.lines.get(parent).map(|line| (line.tenant, false)),
            None => self.claim(&target, info),
        };
        let is_wanted = |(id, _): &(TenantId, bool)| {
            self.tenants.get(id).is_some_and(|tenant| !tenant.is_leaving && (tenant.follows_workers || !is_lone_worker))
        };
        let Some((tenant, is_users)) = claim.filter(is_wanted) else {
            if claim.is_none() && self.asked.values().any(|asked| asked.method == "Target.createTarget") {
                return self.unclaimed.push(event);
            }
            self.send(Some(&session), "Runtime.runIfWaitingForDebugger", json!({}));
            // A service worker that is let go as it starts never installs.
            if !is_lone_worker {
                self.send(parent.as_deref(), "Target.detachFromTarget", json!({ "sessionId": session }));
            }
            return;
        };
        if let Some(tenant) = self.tenants.get_mut(&tenant).filter(|_| parent.is_none()) {
            tenant.targets.insert(target.clone(), is_users);
        }
        event["params"]["isUsers"] = is_users.into();
        event["params"]["isLate"] = (is_users && event["params"]["waitingForDebugger"] != true).into();
        self.lines.insert(session, Line { tenant, target, parent });
        self.post(tenant, &event);
    }

    /// Whose a new target is, and whether it is the user's all the same.
    fn claim(&mut self, target: &str, info: &Value) -> Option<(TenantId, bool)> {
        self.tenants.iter_mut().find_map(|(id, tenant)| {
            let kin =
                [Some(target), info["openerId"].as_str()].into_iter().flatten().find_map(|it| tenant.targets.get(it));
            let is_in_context = tenant.context.as_ref().is_some_and(|context| info["browserContextId"] == *context);
            let is_awaited = |(url, asked, _): &mut (Value, Instant, bool)| {
                let may_be_it = info["openerId"].is_null() && (info["url"] == *url || info["url"] == "");
                self.landlord == Landlord::User && may_be_it && asked.elapsed() < TAB_COMES_WITHIN
            };
            let is_users = kin.copied().or(is_in_context.then_some(false));
            Some((*id, is_users.or_else(|| tenant.awaited_link.take_if(is_awaited).map(|(.., is_users)| is_users))?))
        })
    }

    fn detached(&mut self, event: &Value) {
        let session = event["params"]["sessionId"].as_str().unwrap_or_default();
        if let Some(Line { tenant, target, .. }) = self.hang_up(session) {
            self.tenants.get_mut(&tenant).map(|tenant| tenant.targets.remove(&target));
            self.post(tenant, event);
        }
    }

    fn hang_up(&mut self, session: &str) -> Option<Line> {
        let children = self.lines.iter().filter(|(_, line)| line.parent.as_deref() == Some(session));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.hang_up(&child);
        }
        self.lines.remove(session)
    }
}
