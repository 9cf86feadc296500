//! Keeps a tenant's commands to the browser as a whole within what is the tenant's own.

use serde_json::{Value, json};

use super::switchboard::{Asked, Head, Switchboard, TenantId};
use super::{LIST_USERS_TABS, Landlord, RELEASE_TAB, TAKE_TAB};
use crate::driver::cdp::UNSUPPORTED;

impl Switchboard {
    pub fn hear_tenant(&mut self, tenant: TenantId, message: Vec<u8>) {
        let Ok(Head { id: Some(id), session, .. }) = serde_json::from_slice(&message) else { return };
        match session.map(|session| self.lines.get(session).is_some_and(|line| line.tenant == tenant)) {
            Some(true) => drop(self.browser.send(message)),
            Some(false) => self.post(tenant, &json!({ "id": id, "error": { "message": "the page has gone" } })),
            None => {
                let mut command: Value = serde_json::from_slice(&message).unwrap_or_default();
                let (params, method) = (command["params"].take(), command["method"].as_str().unwrap_or_default());
                match self.confine(tenant, method, params) {
                    Ok(Some((own_method, params))) => {
                        let asked = Asked { tenant, id: Some(id), method: method.into() };
                        let own_id = self.send(None, own_method, params);
                        self.asked.insert(own_id, asked);
                    }
                    Ok(None) => self.post(tenant, &json!({ "id": id, "result": {} })),
                    Err(why) => {
                        self.post(tenant, &json!({ "id": id, "error": { "code": UNSUPPORTED, "message": why } }))
                    }
                }
            }
        }
    }

    /// The command that the browser gets in its place, if any.
    fn confine<'a>(
        &mut self,
        id: TenantId,
        method: &'a str,
        mut params: Value,
    ) -> Result<Option<(&'a str, Value)>, &'static str> {
        let tenant = self.tenants.get_mut(&id).ok_or("the session has left")?;
        let (is_visit, target) = (self.landlord == Landlord::User, params["targetId"].as_str().unwrap_or_default());
        match method {
            "Browser.close" => {
                self.evict(id);
                return Ok(None);
            }
            "Target.setAutoAttach" => {
                tenant.follows_workers = params["filter"].as_array().is_some_and(|kinds| kinds.len() > 1);
                return Ok(None);
            }
            "Target.activateTarget" if is_visit => return Ok(None),
            "Target.createTarget" if is_visit => params["background"] = true.into(),
            // Any other behaviour would take the user's own downloads too.
            "Browser.setDownloadBehavior" if is_visit => {
                params = json!({ "behavior": "default", "eventsEnabled": true })
            }
            LIST_USERS_TABS if is_visit => {
                return Ok(Some(("Target.getTargets", json!({ "filter": [{ "type": "page" }] }))));
            }
            TAKE_TAB if is_visit => {
                tenant.targets.insert(target.into(), true);
                return Ok(Some(("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))));
            }
            RELEASE_TAB if is_visit => {
                let (session, _) =
                    self.lines.iter().find(|(_, line)| line.target == target).ok_or("the tab has gone")?;
                return Ok(Some(("Target.detachFromTarget", json!({ "sessionId": session }))));
            }
            "Target.createTarget"
            | "Browser.setDownloadBehavior"
            | "Browser.setPermission"
            | "Storage.getCookies"
            | "Storage.setCookies"
                if !is_visit =>
            {
                params["browserContextId"] = tenant.context.as_deref().ok_or("the session has no context")?.into();
            }
            _ => {}
        }
        Ok(Some((method, params)))
    }

    pub fn answered(&mut self, own_id: u64, mut answer: Value) {
        let Some(Asked { tenant: tenant_id, id, method }) = self.asked.remove(&own_id) else { return };
        if let Some((tenant, result)) = self.tenants.get_mut(&tenant_id).zip(answer.get_mut("result")) {
            let text = |value: &Value| value.as_str().map(String::from);
            match &*method {
                "Target.createBrowserContext" => tenant.context = text(&result["browserContextId"]),
                "Target.createTarget" => tenant.targets.extend(text(&result["targetId"]).map(|target| (target, false))),
                "Target.getTargets" | LIST_USERS_TABS => {
                    let is_own =
                        |info: &Value| text(&info["targetId"]).is_some_and(|it| tenant.targets.contains_key(&it));
                    let all = result["targetInfos"].as_array_mut().into_iter();
                    all.for_each(|all| all.retain(|info| is_own(info) != (method == LIST_USERS_TABS)));
                }
                _ => {}
            }
            // What was made while it was leaving goes too.
            if tenant.is_leaving && method.starts_with("Target.create") {
                self.evict(tenant_id);
            }
        }
        std::mem::take(&mut self.unclaimed).into_iter().for_each(|event| self.attached(event));
        if let Some(id) = id {
            answer["id"] = id.into();
            self.post(tenant_id, &answer);
        }
    }

    /// Closes all that a tenant has opened. The user's own tabs are let go with the connection.
    pub fn evict(&mut self, id: TenantId) {
        let Some(tenant) = self.tenants.get_mut(&id) else { return };
        tenant.is_leaving = true;
        let own = std::mem::take(&mut tenant.targets).into_iter().filter(|(_, is_users)| !is_users);
        let closings: Vec<_> = match tenant.context.take() {
            Some(context) => vec![("Target.disposeBrowserContext", json!({ "browserContextId": context }))],
            None => own.map(|(target, _)| ("Target.closeTarget", json!({ "targetId": target }))).collect(),
        };
        for (method, params) in closings {
            let own_id = self.send(None, method, params);
            self.asked.insert(own_id, Asked { tenant: id, id: None, method: method.into() });
        }
    }
}
