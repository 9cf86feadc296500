//! Keeps a guest to its session's browser contexts, in a browser that other sessions share.

use serde_json::Value;

/// They act on the browser's default context unless they name another.
const TAKE_A_CONTEXT: [&str; 9] = [
    "Browser.cancelDownload",
    "Browser.grantPermissions",
    "Browser.resetPermissions",
    "Browser.setDownloadBehavior",
    "Browser.setPermission",
    "Storage.clearCookies",
    "Storage.getCookies",
    "Storage.setCookies",
    "Target.createTarget",
];

pub(super) struct Scope {
    /// The session's context, which the guest takes for the default one. `None` if the whole browser is the session's.
    own: Option<String>,
    guests: Vec<String>,
}

impl Scope {
    pub fn new(own: Option<String>) -> Self {
        Self { own, guests: Vec::new() }
    }

    pub fn is_shared(&self) -> bool {
        self.own.is_some()
    }

    fn has_context(&self, context: &Value) -> bool {
        self.own.as_ref().is_none_or(|own| self.guests.iter().chain([own]).any(|it| context == it))
    }

    pub fn shows(&self, target: &Value) -> bool {
        target["type"] == "browser" || self.has_context(&target["browserContextId"])
    }

    pub fn confine(&self, method: &str, params: &mut Value) -> Result<(), &'static str> {
        let Some(own) = &self.own else { return Ok(()) };
        match params.get("browserContextId").filter(|context| !context.is_null()) {
            Some(context) if context == own && method == "Target.disposeBrowserContext" => {
                return Err("that context is the session's own");
            }
            Some(context) if !self.has_context(context) => return Err("there is no such browser context"),
            None if TAKE_A_CONTEXT.contains(&method) => params["browserContextId"] = own.as_str().into(),
            _ => {}
        }
        Ok(())
    }

    /// Whether the answer to this command has to be read by `screen`.
    pub fn screens(&self, method: &str) -> bool {
        self.is_shared() && method.starts_with("Target.")
    }

    pub fn screen(&mut self, method: &str, result: &mut Value) {
        if method == "Target.createBrowserContext" {
            self.guests.extend(result["browserContextId"].as_str().map(String::from));
        }
        if let Some(Value::Array(targets)) = result.get_mut("targetInfos") {
            targets.retain(|target| self.shows(target));
        }
        if let Some(Value::Array(contexts)) = result.get_mut("browserContextIds") {
            contexts.retain(|context| self.guests.iter().any(|it| context == it));
        }
        if let Some(default) = result.get_mut("defaultBrowserContextId") {
            *default = self.own.clone().into();
        }
    }

    pub fn take_guests_contexts(&mut self) -> Vec<String> {
        std::mem::take(&mut self.guests)
    }
}
