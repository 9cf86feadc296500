//! Restricts a client's browser-level commands to its own context and tabs.

use serde_json::{Value, json};

use super::router::{BrowserOwner, ClientId, Envelope, PendingCommand, Router};
use crate::driver::cdp::UNSUPPORTED;

/// Commands of surehand's own, which a hub and the extension know and no browser does.
pub(crate) const LIST_USERS_TABS: &str = "Surehand.listUsersTabs";
pub(crate) const TAKE_TAB: &str = "Surehand.takeTab";
pub(crate) const RELEASE_TAB: &str = "Surehand.releaseTab";

impl Router {
    pub fn on_client_message(&mut self, client: ClientId, message: Vec<u8>) {
        let Ok(Envelope { id: Some(id), session, .. }) = serde_json::from_slice(&message) else { return };
        let (field, value) = match session.map(|id| self.sessions.get(id).is_some_and(|it| it.client == client)) {
            Some(true) => return drop(self.browser.send(message)),
            Some(false) => ("error", json!({ "message": "the page has gone" })),
            None => {
                let mut command: Value = serde_json::from_slice(&message).unwrap_or_default();
                let (params, method) = (command["params"].take(), command["method"].as_str().unwrap_or_default());
                match self.rewrite(client, method, params) {
                    Ok(Some(rewritten)) => return self.send_for(client, Some(id), method, rewritten),
                    Ok(None) => ("result", json!({})),
                    Err(why) => ("error", json!({ "code": UNSUPPORTED, "message": why })),
                }
            }
        };
        self.queue_for(client, &json!({ "id": id, field: value }));
    }

    /// Sends a browser-level command, and remembers what the client had asked for.
    fn send_for(&mut self, client: ClientId, id: Option<u64>, asked: &str, (method, params): (&str, Value)) {
        let own_id = self.send(None, method, params);
        self.pending.insert(own_id, PendingCommand { client, id, method: asked.into() });
    }

    /// The command to send to the browser instead, if any.
    fn rewrite<'a>(
        &mut self,
        id: ClientId,
        method: &'a str,
        mut params: Value,
    ) -> Result<Option<(&'a str, Value)>, &'static str> {
        let client = self.clients.get_mut(&id).ok_or("the session has left")?;
        let (is_users, target) = (self.owner == BrowserOwner::User, params["targetId"].as_str().unwrap_or_default());
        match method {
            "Browser.close" => {
                self.disconnect(id);
                return Ok(None);
            }
            "Target.setAutoAttach" => {
                client.follows_workers = params["filter"].as_array().is_some_and(|kinds| kinds.len() > 1);
                return Ok(None);
            }
            "Target.activateTarget" if is_users => return Ok(None),
            "Target.createTarget" if is_users => params["background"] = true.into(),
            // Any other behaviour would redirect the user's own downloads too.
            "Browser.setDownloadBehavior" if is_users => {
                params = json!({ "behavior": "default", "eventsEnabled": true })
            }
            LIST_USERS_TABS if is_users => {
                return Ok(Some(("Target.getTargets", json!({ "filter": [{ "type": "page" }] }))));
            }
            TAKE_TAB if is_users => {
                client.targets.insert(target.into(), true);
                return Ok(Some(("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))));
            }
            RELEASE_TAB if is_users => {
                let (session, _) =
                    self.sessions.iter().find(|(_, it)| it.target == target).ok_or("the tab has gone")?;
                return Ok(Some(("Target.detachFromTarget", json!({ "sessionId": session }))));
            }
            "Target.createTarget"
            | "Browser.setDownloadBehavior"
            | "Browser.setPermission"
            | "Storage.getCookies"
            | "Storage.setCookies"
                if !is_users =>
            {
                params["browserContextId"] =
                    client.contexts.first().ok_or("the session has no context")?.as_str().into();
            }
            _ => {}
        }
        Ok(Some((method, params)))
    }

    pub fn on_response(&mut self, own_id: u64, mut answer: Value) {
        let Some(PendingCommand { client: client_id, id, method }) = self.pending.remove(&own_id) else { return };
        if let Some((client, result)) = self.clients.get_mut(&client_id).zip(answer.get_mut("result")) {
            let text = |value: &Value| value.as_str().map(String::from);
            match &*method {
                "Target.createBrowserContext" => client.contexts.extend(text(&result["browserContextId"])),
                "Target.createTarget" => client.targets.extend(text(&result["targetId"]).map(|target| (target, false))),
                "Target.getTargets" | LIST_USERS_TABS => {
                    let is_own =
                        |info: &Value| text(&info["targetId"]).is_some_and(|it| client.targets.contains_key(&it));
                    let all = result["targetInfos"].as_array_mut().into_iter();
                    all.for_each(|all| all.retain(|info| is_own(info) != (method == LIST_USERS_TABS)));
                }
                _ => {}
            }
            // Also close what was created while the client was leaving.
            if client.is_leaving && method.starts_with("Target.create") {
                self.disconnect(client_id);
            }
        }
        std::mem::take(&mut self.unclaimed).into_iter().for_each(|event| self.on_attached(event));
        if let Some(id) = id {
            answer["id"] = id.into();
            self.queue_for(client_id, &answer);
        }
    }

    /// Closes all that a client has opened. The user's own tabs stay open.
    pub fn disconnect(&mut self, id: ClientId) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        client.is_leaving = true;
        let own = std::mem::take(&mut client.targets).into_iter().filter(|(_, is_users)| !is_users);
        let dispose = |context| ("Target.disposeBrowserContext", json!({ "browserContextId": context }));
        let closings: Vec<_> = match self.owner {
            BrowserOwner::Surehand => client.contexts.drain(..).map(dispose).collect(),
            BrowserOwner::User => {
                own.map(|(target, _)| ("Target.closeTarget", json!({ "targetId": target }))).collect()
            }
        };
        closings.into_iter().for_each(|command| self.send_for(id, None, command.0, command));
    }
}
