//! Anthropic's Messages API: its tool entries, `tool_use` blocks and `tool_result` blocks.

mod browser;
mod computer;

use serde_json::{Map, Value, json};

use super::action::{Plan, Screen, read, read_member};
use super::kind::Kind;
use super::report::Report;
use crate::error::Result;
use crate::runtime::Caller;

pub(super) fn definition(kind: Kind, caller: &Caller, [width, height]: [u32; 2]) -> Value {
    let single = |version: &str| json!({ "type": version, "name": "computer", "display_width_px": width, "display_height_px": height });
    match kind {
        Kind::AnthropicBrowser => {
            let config = |(member, op): (&str, &str)| (member.to_owned(), json!({ "enabled": caller.is_offered(op) }));
            json!({ "type": "browser_toolset_20260801", "configs": Map::from_iter(browser::OPTIONAL.map(config)) })
        }
        Kind::AnthropicComputer20251124 => {
            let mut tool = single("computer_20251124");
            tool["enable_zoom"] = true.into();
            tool
        }
        Kind::AnthropicComputer20250124 => single("computer_20250124"),
        Kind::AnthropicComputer20241022 => single("computer_20241022"),
        _ => json!({ "type": "computer_toolset_20260801" }),
    }
}

/// A member's name is not reserved, so a tool of the host's own may have it too. The family's name is.
pub(super) fn is_call(kind: Kind, block: &Value) -> bool {
    let family = block["toolset_name"].as_str().or(block["name"].as_str());
    block["type"] == "tool_use" && family == Some(if kind.is_browser() { "browser" } else { "computer" })
}

pub(super) fn plan(kind: Kind, block: &Value, screen: Screen) -> Result<Plan> {
    let (name, input) = (block["name"].as_str().unwrap_or_default(), &block["input"]);
    let member: computer::Member = match kind {
        Kind::AnthropicBrowser => {
            return Plan::in_tab(read_member::<browser::Member>(name, input)?.action(screen)?, input);
        }
        Kind::AnthropicComputer => read_member(name, input)?,
        _ => read(input.clone())?,
    };
    Ok(Plan { actions: vec![vec![member.action(screen)?]], tab: None })
}

/// Whether the result of this call, if it is no error, has only the list of tabs.
pub(super) fn takes_no_text(kind: Kind, block: &Value) -> bool {
    kind == Kind::AnthropicBrowser && browser::ABOUT_TABS.iter().any(|name| block["name"] == *name)
}

/// The API refuses an error that holds anything but text.
pub(super) fn reply(kind: Kind, block: &Value, report: &Report) -> Value {
    let text = json!({ "type": "text", "text": report.text });
    let picture = report.encoded_picture().map(
        |data| json!({ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": data } }),
    );
    let (is_error, content) = match (report.ok, takes_no_text(kind, block), browser_state(report)) {
        (true, true, Some(state)) => (false, vec![state]),
        (true, false, state) => (false, [Some(text), picture, state].into_iter().flatten().collect()),
        _ => (true, vec![text]),
    };
    let mut result =
        json!({ "type": "tool_result", "tool_use_id": block["id"], "content": content, "is_error": is_error });
    if block["toolset_name"].is_string() {
        result["toolset_name"] = block["toolset_name"].clone();
    }
    result
}

fn browser_state(Report { tabs, opened, .. }: &Report) -> Option<Value> {
    let tabs = tabs.as_ref()?;
    let entries =
        tabs.iter().map(|tab| json!({ "tab_id": tab.id, "title": tab.title, "url": tab.url, "active": tab.current }));
    let mut state = json!({ "type": "browser_state", "tabs": Vec::from_iter(entries) });
    let changes: Vec<_> = (tabs.iter().filter(|tab| opened.contains(&tab.id)))
        .map(|tab| json!({ "type": "tab_opened", "tab_id": tab.id }))
        .collect();
    if !changes.is_empty() {
        state["state_changes"] = changes.into();
    }
    Some(state)
}
