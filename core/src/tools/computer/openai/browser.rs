//! The actions of the browser toolset in OpenAI's SDKs. Each is a function tool, whose name begins with `browser_`.

use serde::Deserialize;
use serde_json::json;

use crate::browser::MouseButton;
use crate::error::{Error, ErrorCode, Result};
use crate::ops::Direction;
use crate::tools::computer::action::{Action, Filter, Pixel, Screen, by_ref};
use crate::tools::computer::keys::Combination;

const LONGEST_TIMEOUT_MS: u64 = 30_000;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum Member {
    Navigate { url: String },
    Screenshot,
    Zoom { region: [f64; 4] },
    ReadPage { filter: Option<Filter> },
    ReadPageScoped { root: Option<String>, filter: Option<Filter> },
    GetPageText,
    Find { query: String },
    Click { target: String },
    ClickAt { x: f64, y: f64, button: MouseButton, click_count: u8, keys: Vec<String> },
    Hover { target: String },
    HoverAt { x: f64, y: f64 },
    DragPath { path: Vec<Pixel>, keys: Vec<String> },
    Type { text: String, target: Option<String> },
    Key { keys: Vec<String> },
    HoldKeys { keys: Vec<String>, duration_ms: f64 },
    SelectOption { target: String, values: Vec<String> },
    SetChecked { target: String, checked: bool },
    Scroll { direction: Direction, amount: f64 },
    ScrollTo { target: String },
    WaitFor { text: String, timeout_ms: u64 },
    NewTab { url: Option<String> },
    ListTabs,
    SwitchTab { tab_id: String },
    CloseTab { tab_id: String },
    ReadDiagnostics { source: Source, limit: usize },
    RunScript { source: String, timeout_ms: u64 },
    UploadFile,
    DownloadFile,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Source {
    Console,
    Network,
}

impl Member {
    pub fn action(self, screen: Screen) -> Result<Action> {
        Ok(match self {
            Self::Navigate { url } => Action::navigate(&url),
            Self::Screenshot => Action::Screenshot,
            Self::Zoom { region } => screen.zoom(region)?,
            Self::ReadPage { filter } => Action::read_page(None, filter),
            Self::ReadPageScoped { root, filter } => Action::read_page(root.as_deref().map(by_ref), filter),
            Self::GetPageText => Action::Read(json!({ "op": "text" })),
            Self::Find { query } => Action::Find(query),
            Self::Click { target } => Action::on("click", by_ref(&target)),
            Self::ClickAt { x, y, button, click_count, keys } => {
                Action::click(screen.target(Pixel { x, y }), button, click_count, &Combination::held(keys)?)
            }
            Self::Hover { target } => Action::on("hover", by_ref(&target)),
            Self::HoverAt { x, y } => Action::on("hover", screen.target(Pixel { x, y })),
            Self::DragPath { path, keys } => screen.drag(&path, &Combination::held(keys)?)?,
            Self::Type { text, target: None } => Action::type_text(&text),
            Self::Type { text, target: Some(target) } => {
                Action::Act(json!({ "op": "fill", "target": by_ref(&target), "text": text }))
            }
            Self::Key { keys } => Action::Press(Combination::of(keys)?.chords()),
            Self::HoldKeys { keys, duration_ms } => Action::hold(&Combination::of(keys)?, duration_ms / 1000.0)?,
            Self::SelectOption { target, values } => {
                Action::Act(json!({ "op": "select", "target": by_ref(&target), "option": values }))
            }
            Self::SetChecked { target, checked } => {
                Action::on(if checked { "check" } else { "uncheck" }, by_ref(&target))
            }
            Self::Scroll { direction, amount } => {
                Action::scroll(None, direction, screen.distance(amount.max(0.0)), &Combination::default())?
            }
            Self::ScrollTo { target } => Action::on("scroll", by_ref(&target)),
            Self::WaitFor { text, timeout_ms } => {
                Action::Act(json!({ "op": "wait_for", "text": text, "timeout_ms": limited(timeout_ms)? }))
            }
            Self::NewTab { url } => Action::Act(json!({ "op": "new_tab", "url": url })),
            Self::ListTabs => Action::Read(json!({ "op": "tabs" })),
            Self::SwitchTab { tab_id } => Action::Act(json!({ "op": "switch_tab", "tab": tab_id })),
            Self::CloseTab { tab_id } => Action::Read(json!({ "op": "close_tab", "tab": tab_id })),
            Self::ReadDiagnostics { source: Source::Console, limit } => {
                Action::Read(json!({ "op": "console", "limit": limit }))
            }
            Self::ReadDiagnostics { source: Source::Network, limit } => {
                Action::Read(json!({ "op": "network", "limit": limit }))
            }
            Self::RunScript { source, timeout_ms } => {
                Action::Read(json!({ "op": "eval", "script": source, "timeout_ms": limited(timeout_ms)? }))
            }
            Self::UploadFile | Self::DownloadFile => {
                return Err(Error::new(ErrorCode::Unsupported, "there are no grants for files here")
                    .with_hint("a click on a link downloads its file; ask the user for an upload"));
            }
        })
    }
}

fn limited(timeout_ms: u64) -> Result<u64> {
    match timeout_ms <= LONGEST_TIMEOUT_MS {
        true => Ok(timeout_ms),
        false => Err(Error::new(ErrorCode::LimitExceeded, format!("timeout_ms is at most {LONGEST_TIMEOUT_MS}"))),
    }
}
