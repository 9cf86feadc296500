//! Code editors, which draw only a part of their text, and close brackets and indent as it is typed.

use serde_json::json;

use super::Act;
use super::keyboard::focus;
use super::pasting::{copy, paste_keys};
use crate::error::Result;
use crate::input::Gesture;
use crate::model::quote;
use crate::observe::Input;
use crate::verdict::{Claim, Intent};

pub(super) async fn begin(act: &mut Act<'_>) -> Result<()> {
    focus(&act.aimed()?.element).await?;
    act.begin(Input::Keys, Intent::State).await
}

/// Selects all of the text, and has the editor say what that is.
pub(super) async fn read(act: &mut Act<'_>) -> Result<String> {
    act.send(Gesture::keys("ControlOrMeta+a")?).await?;
    act.settle().await?;
    act.aimed()?.element.ask("selectedCode", json!({})).await
}

/// Pastes over all of the text, since an editor takes a paste as it is.
pub(super) async fn replace_all(act: &mut Act<'_>, text: &str) -> Result<Claim> {
    let (editor, text) = (act.aimed()?.element, text.replace("\r\n", "\n"));
    if !text.is_empty() {
        copy(&editor.document, &text, None).await?;
    }
    read(act).await?;
    act.send(if text.is_empty() { Gesture::keys("Backspace")? } else { paste_keys()? }).await?;
    if act.has_gone_wrong().await? {
        return Ok(Claim::None);
    }
    let held = read(act).await?;
    unselect(act).await?;
    // With nothing to select, some editors copy the empty line.
    Ok(match held == text || (text.is_empty() && held.trim().is_empty()) {
        true => Claim::Holds(format!("{} holds the text", editor.mention)),
        false => Claim::Broken(format!("{} holds {} instead", editor.mention, quote(&held))),
    })
}

pub(super) async fn unselect(act: &mut Act<'_>) -> Result<()> {
    act.send(Gesture::keys(if cfg!(target_os = "macos") { "Meta+ArrowDown" } else { "Control+End" })?).await
}
