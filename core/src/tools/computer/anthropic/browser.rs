//! The actions of Anthropic's browser toolset.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::browser::MouseButton;
use crate::error::{Error, ErrorCode, Result};
use crate::ops::Direction;
use crate::tools::computer::action::{Action, Filter, Pixel, Screen, by_ref, notches};
use crate::tools::computer::keys::{Combination, sequence};

const DEFAULT_NOTCHES: u32 = 3;

/// The members that are off unless they are asked for, each with the operation that it needs.
pub(super) const OPTIONAL: [(&str, &str); 4] =
    [("file_upload", "upload"), ("read_console", "console"), ("read_network", "network"), ("javascript_exec", "eval")];
/// The API takes no text in their results, only the list of tabs.
pub(super) const ABOUT_TABS: [&str; 4] = ["new_tab", "list_tabs", "switch_tab", "close_tab"];

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum Member {
    Navigate { url: String },
    Screenshot,
    Zoom { region: [f64; 4] },
    LeftClick(Pointing),
    RightClick(Pointing),
    MiddleClick(Pointing),
    DoubleClick(Pointing),
    TripleClick(Pointing),
    Hover { target: Place },
    MouseMove { target: Pixel },
    LeftMouseDown { target: Pixel },
    LeftMouseUp { target: Pixel },
    LeftClickDrag { from: Pixel, target: Pixel },
    Scroll { target: Pixel, scroll_direction: Direction, scroll_amount: Option<u32> },
    ScrollTo { target: Place },
    Type { text: String },
    Key { text: String, repeat: Option<usize> },
    HoldKey { text: String, duration: f64 },
    FormInput { target: Place, value: Value },
    FileUpload { target: Place, paths: Option<Vec<String>>, document_ids: Option<Vec<String>> },
    ReadPage { r#ref: Option<String>, filter: Option<Filter> },
    Find { query: String },
    GetPageText,
    ReadConsole,
    ReadNetwork,
    JavascriptExec { text: String },
    Wait { duration: f64 },
    NewTab,
    ListTabs,
    SwitchTab { tab_id: String },
    CloseTab { tab_id: String },
}

#[derive(Deserialize)]
pub(super) struct Pointing {
    target: Place,
    modifiers: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Place {
    Coordinate(Pixel),
    Ref { r#ref: String },
}

impl Member {
    pub fn action(self, screen: Screen) -> Result<Action> {
        let aim = |place: Place| match place {
            Place::Coordinate(pixel) => screen.target(pixel),
            Place::Ref { r#ref } => by_ref(&r#ref),
        };
        let click = |Pointing { target, modifiers }: Pointing, button, count| -> Result<Action> {
            Ok(Action::click(aim(target), button, count, &Combination::held(modifiers)?))
        };
        let nothing_held = &Combination::default();
        Ok(match self {
            Self::Navigate { url } => Action::navigate(&url),
            Self::Screenshot => Action::Screenshot,
            Self::Zoom { region } => screen.zoom(region)?,
            Self::LeftClick(at) => click(at, MouseButton::Left, 1)?,
            Self::RightClick(at) => click(at, MouseButton::Right, 1)?,
            Self::MiddleClick(at) => click(at, MouseButton::Middle, 1)?,
            Self::DoubleClick(at) => click(at, MouseButton::Left, 2)?,
            Self::TripleClick(at) => click(at, MouseButton::Left, 3)?,
            Self::Hover { target } => Action::on("hover", aim(target)),
            Self::MouseMove { target } => Action::on("mouse_move", screen.target(target)),
            Self::LeftMouseDown { target } => Action::on("mouse_down", screen.target(target)),
            Self::LeftMouseUp { target } => Action::on("mouse_up", screen.target(target)),
            Self::LeftClickDrag { from, target } => screen.drag(&[from, target], nothing_held)?,
            Self::Scroll { target, scroll_direction, scroll_amount } => {
                let pixels = notches(scroll_amount.unwrap_or(DEFAULT_NOTCHES));
                Action::scroll(Some(screen.target(target)), scroll_direction, pixels, nothing_held)?
            }
            Self::ScrollTo { target } => Action::on("scroll", aim(target)),
            Self::Type { text } => Action::type_text(&text),
            Self::Key { text, repeat } => Action::press(&sequence(&text)?, repeat)?,
            Self::HoldKey { text, duration } => Action::hold(&Combination::of([text])?, duration)?,
            Self::FormInput { target, value } => set_value(aim(target), value)?,
            Self::FileUpload { document_ids: Some(ids), .. } if !ids.is_empty() => {
                return Err(Error::new(ErrorCode::Unsupported, "there are no staged documents").with_hint("give paths"));
            }
            Self::FileUpload { target, paths, .. } => {
                Action::Act(json!({ "op": "upload", "target": aim(target), "files": paths.unwrap_or_default() }))
            }
            Self::ReadPage { r#ref, filter } => Action::read_page(r#ref.as_deref().map(by_ref), filter),
            Self::Find { query } => Action::Find(query),
            Self::GetPageText => Action::Read(json!({ "op": "text" })),
            Self::ReadConsole => Action::Read(json!({ "op": "console" })),
            Self::ReadNetwork => Action::Read(json!({ "op": "network" })),
            Self::JavascriptExec { text } => Action::Read(json!({ "op": "eval", "script": text })),
            Self::Wait { duration } => Action::wait(duration)?,
            Self::NewTab => Action::Read(json!({ "op": "new_tab" })),
            Self::ListTabs => Action::Read(json!({ "op": "tabs" })),
            Self::SwitchTab { tab_id } => Action::Read(json!({ "op": "switch_tab", "tab": tab_id })),
            Self::CloseTab { tab_id } => Action::Read(json!({ "op": "close_tab", "tab": tab_id })),
        })
    }
}

fn set_value(target: Value, value: Value) -> Result<Action> {
    let text = match value {
        Value::Bool(is_checked) => return Ok(Action::on(if is_checked { "check" } else { "uncheck" }, target)),
        Value::String(text) => text,
        // A whole number may have come as 3.0.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Number(number) => number.to_string(),
        _ => return Err(Error::invalid("the value is not a text, a number or a boolean")),
    };
    Ok(Action::SetValue { target, text })
}
