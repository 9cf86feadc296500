//! Code editors, which draw only a part of their text, and close brackets and indent as it is typed.

use super::clipboard::{copy, paste_keys};
use super::focus::focus;
use crate::browser::{Gesture, page_calls};
use crate::error::Result;
use crate::model::quote;
use crate::observe::Input;
use crate::page::locate::Element;
use crate::runtime::Act;
use crate::verdict::{Intent, Postcondition};

page_calls!(Element: fn selected_code() -> String;);

pub(crate) async fn begin(act: &mut Act<'_>) -> Result<()> {
    focus(&act.aimed()?.element).await?;
    act.begin(Input::Keys, Intent::State).await
}

/// Selects all of the text, and has the editor say what that is.
pub(crate) async fn read(act: &mut Act<'_>) -> Result<String> {
    act.send(Gesture::keys("ControlOrMeta+a")?).await?;
    act.settle().await?;
    act.aimed()?.element.selected_code().await
}

/// Pastes over all of the text, since an editor takes a paste as it is.
pub(crate) async fn replace_all(act: &mut Act<'_>, text: &str) -> Result<Postcondition> {
    let (editor, text) = (act.aimed()?.element, text.replace("\r\n", "\n"));
    if !text.is_empty() {
        copy(&editor.document, &text, None).await?;
    }
    read(act).await?;
    act.send(if text.is_empty() { Gesture::keys("Backspace")? } else { paste_keys()? }).await?;
    if act.settle_and_check_failed().await? {
        return Ok(Postcondition::None);
    }
    let held = read(act).await?;
    unselect(act).await?;
    // With nothing to select, some editors copy the empty line.
    Ok(match held == text || (text.is_empty() && held.trim().is_empty()) {
        true => Postcondition::Holds(format!("{} holds the text", editor.mention)),
        false => Postcondition::Broken(format!("{} holds {} instead", editor.mention, quote(&held))),
    })
}

pub(crate) async fn unselect(act: &mut Act<'_>) -> Result<()> {
    act.send(Gesture::keys(if cfg!(target_os = "macos") { "Meta+ArrowDown" } else { "Control+End" })?).await
}
