//! Sending text to the field that is being edited, and saying how far that got.

use super::focus::takes_no_focus;
use crate::browser::{Chord, Document, Gesture, page_calls};
use crate::error::Result;
use crate::model::count;
use crate::page::locate::Element;
use crate::runtime::{Act, InputClass};

/// The browser lays the field out anew for each line that it inserts.
const MOST_LINES_INSERTED: usize = 30;

page_calls! { Document:
    fn caret_to_end() -> ();
    fn typed_before_stray() -> Option<usize>;
}
page_calls!(Element: fn insert_lines(text: &str) -> bool;);

/// How a line break or a tab gets into the field.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Controls {
    /// By Enter or Tab, which may send the form or leave the field.
    Pressed,
    Inserted,
    /// Inserted, or else pressed. A block editor begins a new block only on Enter.
    Either,
}

/// Puts the text in the place of the selection, with no key events.
pub(crate) async fn replace_selection(act: &mut Act<'_>, text: &str) -> Result<()> {
    let text = text.replace("\r\n", "\n");
    if text.matches('\n').nth(MOST_LINES_INSERTED).is_none() {
        return act.send(Gesture::Insert(text)).await;
    }
    let field = act.aimed()?.element;
    let has_focus = act.deliver_as(&InputClass::Typing, field.insert_lines(&text)).await?;
    if has_focus { Ok(()) } else { Err(takes_no_focus(&field)) }
}

/// The same, at the end of the field's text.
pub(crate) async fn insert(act: &mut Act<'_>, text: &str) -> Result<()> {
    replace_selection(act, text).await?;
    // In rich text, Chromium leaves the caret short by one for each paragraph that it has inserted.
    if text.contains('\n') {
        act.aimed()?.element.document.caret_to_end().await?;
    }
    Ok(())
}

/// One key at a time, so that the page can move the caret or, with `is_split`, the focus between them.
/// Returns whether all of the text was typed.
pub(crate) async fn type_keys(act: &mut Act<'_>, text: &str, controls: Controls, is_split: bool) -> Result<bool> {
    let (page, text) = (page_of(act)?, text.replace('\r', ""));
    for (typed, character) in text.chars().enumerate() {
        // It stands if the key fails, or the time runs out.
        act.shortfall = Some(shortfall(act, typed, &text));
        if page_of(act)? != page {
            return Ok(false);
        }
        match (character, controls) {
            ('\n', Controls::Either) => break_line(act).await?,
            (_, Controls::Inserted | Controls::Either) if character.is_control() => {
                act.send(Gesture::Insert(character.into())).await?
            }
            _ => act.send(Gesture::Keys(vec![Chord::typing(character)])).await?,
        }
        if let Some(pause) = act.context.engine.pacer.key_pause(&text) {
            tokio::time::sleep(pause).await;
        }
        if is_split && act.settle().await?.action.strayed.is_some() {
            break;
        }
    }
    Ok(!note_if_stopped(act, &text).await?)
}

async fn break_line(act: &mut Act<'_>) -> Result<()> {
    let before = act.read_value().await?;
    act.send(Gesture::Insert("\n".into())).await?;
    act.aimed()?.element.document.react_to_scroll().await?;
    if act.read_value().await? == before { act.send(Gesture::keys("Enter")?).await } else { Ok(()) }
}

/// Whether the page's guard has stopped the text on its way to another element. The answer then says where.
pub(crate) async fn note_if_stopped(act: &mut Act<'_>, text: &str) -> Result<bool> {
    act.shortfall = None;
    if let Some(aimed) = &act.aimed {
        let typed = aimed.element.document.typed_before_stray().await.ok().flatten();
        act.shortfall = typed.map(|typed| shortfall(act, typed, text));
    }
    Ok(act.shortfall.is_some())
}

/// A secret's length is not told.
fn shortfall(act: &Act<'_>, typed: usize, text: &str) -> String {
    match act.aimed.as_ref().is_some_and(|aimed| aimed.facts.secret) {
        true => "typing stopped part way".into(),
        false => format!("typing stopped after {typed} of {}", count(text.chars().count(), "character")),
    }
}

/// The document that the keys are meant for, if the tab still has it.
fn page_of(act: &Act<'_>) -> Result<Option<String>> {
    let is_meant = |it: &Document| act.aimed.as_ref().is_none_or(|aimed| aimed.element.document.frame == it.frame);
    Ok(act.tab.documents()?.into_iter().find(is_meant).map(|document| document.id().to_owned()))
}
