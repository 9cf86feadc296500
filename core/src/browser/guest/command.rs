//! A command that a guest has sent, and what it is about to do.

use serde::Deserialize;
use serde_json::Value;

use crate::driver::cdp::SessionId;
use crate::model::parse_lenient;

#[derive(Deserialize)]
pub(crate) struct GuestCommand {
    pub(super) id: i64,
    pub(super) method: String,
    #[serde(default)]
    pub(super) params: Value,
    #[serde(rename = "sessionId")]
    pub(super) session: Option<SessionId>,
}

pub(crate) enum Purpose {
    /// The pointer or the keys.
    Input {
        is_release: bool,
    },
    Goto(String),
    Reload,
    /// To the entry of the tab's history that has this id.
    History(i64),
    Close,
}

impl GuestCommand {
    /// The error is the id to answer with, if the text has one.
    pub(super) fn parse(text: &str) -> Result<Self, Option<i64>> {
        let mut command: Self = parse_lenient(text).map_err(|_| parse_lenient::<Value>(text).ok()?["id"].as_i64())?;
        command.session.take_if(|session| session.is_empty());
        match command.params {
            Value::Null => Ok(Self { params: Value::Object(Default::default()), ..command }),
            Value::Object(_) => Ok(command),
            _ => Err(Some(command.id)),
        }
    }

    pub(super) fn text(&self, parameter: &str) -> Option<String> {
        self.params[parameter].as_str().map(String::from)
    }

    pub(super) fn purpose(&self) -> Option<Purpose> {
        Some(match &*self.method {
            "Page.navigate" => Purpose::Goto(self.text("url")?),
            "Page.reload" => Purpose::Reload,
            "Page.navigateToHistoryEntry" => Purpose::History(self.params["entryId"].as_i64()?),
            "Page.close" | "Target.closeTarget" | "Target.disposeBrowserContext" => Purpose::Close,
            method if method.starts_with("Input.") => {
                Purpose::Input { is_release: self.params["type"] == "mouseReleased" }
            }
            _ => return None,
        })
    }
}
