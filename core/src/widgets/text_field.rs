//! The ways in which text gets into the field that an action is aimed at.

use schemars::JsonSchema;
use serde::Serialize;

use super::focus::{return_to_field, takes_no_focus};
use super::typing::{Controls, insert, note_if_stopped, type_keys};
use crate::browser::{Chord, Document, Gesture, page_calls};
use crate::error::{Error, Result};
use crate::model::quote;
use crate::observe::Input;
use crate::page::locate::{Aimed, Element};
use crate::page::snapshot::in_every_frame;
use crate::redact::{is_regrouped, is_secret_in_plain_sight};
use crate::runtime::Act;
use crate::verdict::{Intent, Kept, Postcondition, kept};

pub(crate) const LONGEST_FILL: usize = 1_000_000;
pub(crate) const LONGEST_TYPING: usize = 2000;
/// For a field that listens to keys. A longer text is inserted, as a person would paste it.
const LONGEST_TYPED_AT_ONCE: usize = 100;

page_calls!(Document: fn was_field_redrawn() -> bool;);
page_calls! { Element:
    fn accepts_picked(value: &str) -> bool;
    fn set_picked(value: &str) -> String;
    pub fn leave() -> bool;
    fn is_ordinary_field() -> bool;
    pub fn keep_secret() -> ();
    fn start_edit(selection: Selection) -> bool;
}

/// What is selected in a field as an edit begins.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Selection {
    All,
    /// Nothing, with the caret at the end.
    End,
}

/// A text to replace the contents of the action's target.
pub(crate) struct TextEntry<'a> {
    pub text: &'a str,
    /// Whether to leave the field afterwards, as a person who goes on would.
    pub leaves: bool,
}

impl TextEntry<'_> {
    pub async fn pick(&self, act: &mut Act<'_>, Aimed { element, .. }: &Aimed) -> Result<Postcondition> {
        if !element.accepts_picked(self.text).await? {
            return Err(Error::invalid(format!("{} cannot hold {}", element.mention, quote(self.text))).with_hint(
                "write 2031-03-14, 13:45, 2031-03-14T13:45, 2031-03, 2031-W11, #ff8800 or a number, as its type asks",
            ));
        }
        act.begin(Input::Keys, Intent::State).await?;
        start_edit(act, Selection::All).await?;
        // An app may take the value only when a key is let go, or the field is left.
        let key: String = act.deliver(element.set_picked(self.text)).await?;
        act.send(Gesture::keys(&key)?).await?;
        let claim = self.judge(act).await?;
        self.leave(act, claim).await
    }

    pub async fn replace_all(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let is_split = act.read_back().await?.is_some_and(|state| state.boxes > 1);
        self.replace(act, is_split).await
    }

    /// Inserts the text and ends on a real key. If the field does not take that, types it key by key.
    pub async fn replace(&self, act: &mut Act<'_>, is_split: bool) -> Result<Postcondition> {
        act.begin(Input::Keys, Intent::State).await?;
        start_edit(act, Selection::All).await?;
        let mut claim = Postcondition::None;
        let is_paced = !self.text.is_empty() && act.context.engine.pacer.key_pause(self.text).is_some();
        let needs_keys = is_split || is_paced || (act.aimed()?.facts.keyed && self.text.len() <= LONGEST_TYPED_AT_ONCE);
        if !needs_keys {
            self.insert(act).await?;
            claim = self.judge(act).await?;
        }
        // A field that is drawn anew from each input may not survive half a value, such as "1." of "1.5".
        if !needs_keys && may_try_again(act, &claim) && act.aimed()?.element.document.was_field_redrawn().await? {
            start_edit(act, Selection::All).await?;
            insert(act, self.text).await?;
            claim = self.judge(act).await?;
        }
        if needs_keys || (may_try_again(act, &claim) && self.text.chars().count() <= LONGEST_TYPING) {
            clear(act).await?;
            claim = match type_keys(act, self.text, Controls::Inserted, is_split).await? {
                true => self.judge(act).await?,
                false => return Ok(unfinished()),
            };
        }
        self.leave(act, claim).await
    }

    /// Leaving the field would close the suggestions that it has just opened.
    async fn leave(&self, act: &mut Act<'_>, claim: Postcondition) -> Result<Postcondition> {
        let may_leave = self.leaves
            && matches!(claim, Postcondition::Holds(_))
            && act.last_seen().is_some_and(|seen| !seen.offers_choices());
        let element = act.aimed()?.element;
        if may_leave && element.leave().await.unwrap_or(false) { self.judge(act).await } else { Ok(claim) }
    }

    /// Enters the text without reading it back, for a search box.
    pub async fn enter(&self, act: &mut Act<'_>) -> Result<()> {
        act.begin(Input::Keys, Intent::State).await?;
        start_edit(act, Selection::All).await?;
        self.insert(act).await
    }

    async fn insert(&self, act: &mut Act<'_>) -> Result<()> {
        let (bulk, key) = match self.text.char_indices().next_back() {
            None => ("", Chord::parse_all("Backspace")?),
            // Enter or Tab would send the form or leave the field.
            Some((_, last)) if last.is_control() => (self.text, Chord::parse_all("Shift")?),
            Some((at, last)) => (&self.text[..at], vec![Chord::typing(last)]),
        };
        if !bulk.is_empty() {
            insert(act, bulk).await?;
        }
        act.send(Gesture::Keys(key)).await?;
        note_if_stopped(act, self.text).await.map(drop)
    }

    pub async fn judge(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let is_taken = act.settle().await?.has_taken(self.text);
        let Aimed { element, facts, .. } = act.aimed()?;
        let Some(value) = act.read_value().await? else { return Ok(Postcondition::None) };
        let field = &element.mention;
        // A card number may be reformatted in groups. A reformatted password would be the wrong password.
        let kept = kept(self.text, &value);
        let is_card = facts.secret
            && kept == Kept::Formatted
            && is_regrouped(self.text, &value)
            && element.is_ordinary_field().await.unwrap_or(false);
        Ok(match (kept, facts.secret) {
            (Kept::Exactly, true) => Postcondition::Holds(format!("{field} holds what was typed")),
            // A field that makes a chip of its text, or sends a full code by itself, is rightly empty again.
            _ if value.is_empty() && is_taken && !self.text.is_empty() => Postcondition::None,
            _ if is_card => Postcondition::Holds(format!("{field} holds what was typed, in groups")),
            (_, true) => Postcondition::Broken(format!("{field} does not hold what was typed")),
            (Kept::Exactly, _) => Postcondition::Holds(format!("{field} holds {}", quote(&value))),
            (Kept::Formatted, _) => Postcondition::Holds(format!("{field} holds it, formatted as {}", quote(&value))),
            (Kept::No, _) => {
                Postcondition::Broken(format!("{field} holds {} instead of {}", quote(&value), quote(self.text)))
            }
        })
    }
}

fn may_try_again(act: &Act<'_>, claim: &Postcondition) -> bool {
    let is_harmless = act.last_seen().is_none_or(|seen| !seen.wrote() && seen.action.strayed.is_none());
    is_harmless && matches!(claim, Postcondition::Broken(_))
}

/// The postcondition of typing that stopped part way.
pub(crate) fn unfinished() -> Postcondition {
    Postcondition::Broken("the text did not arrive whole".into())
}

/// The postcondition of adding text to a field, which now holds `value`. `verb` is how it was added.
pub(crate) fn judge_addition(field: &Aimed, value: &str, is_kept: bool, verb: &str) -> Postcondition {
    let (name, shown) = (&field.element.mention, if field.facts.secret { "(hidden)".into() } else { quote(value) });
    match is_kept {
        true => Postcondition::Holds(format!("{name} holds {shown}")),
        false => Postcondition::Broken(format!("{name} did not keep what was {verb}, and holds {shown}")),
    }
}

/// What is about to go into a password field, or is of a card or a bank account, is masked from now on.
pub(crate) async fn mask_if_secret(act: &mut Act<'_>, text: &str) -> Result<()> {
    let Some(Aimed { element, facts, .. }) = &mut act.aimed else { return Ok(()) };
    let is_in_plain_sight =
        !facts.secret && is_secret_in_plain_sight(&element.name, &facts.purpose, facts.is_one_of_boxes, text);
    act.context.engine.secrets().note_typed(text);
    facts.secret |= is_in_plain_sight;
    if facts.secret {
        act.context.engine.secrets().add(text);
    }
    if is_in_plain_sight {
        // A code of three digits is known only by its field.
        element.keep_secret().await?;
    }
    Ok(())
}

/// An action with no target is aimed at the field that has the focus, if one does.
pub(crate) async fn aim_at_focus(act: &mut Act<'_>) -> Result<()> {
    if act.aimed.is_none() {
        return_to_field(act).await?;
        let refs = &act.context.engine.pages.refs;
        let found = in_every_frame(&act.tab, async |document| Aimed::focused_in(document, refs).await).await?;
        act.aimed = found.into_iter().find_map(|(_, field)| field);
    }
    Ok(())
}

pub(crate) async fn start_edit(act: &Act<'_>, selection: Selection) -> Result<()> {
    let element = act.aimed()?.element;
    if element.start_edit(selection).await? { Ok(()) } else { Err(takes_no_focus(&element)) }
}

/// Clears the field. An input mask may delete only one digit per Backspace, whatever is selected.
async fn clear(act: &mut Act<'_>) -> Result<()> {
    let mut last = None;
    loop {
        let value = act.read_value().await?.unwrap_or_default();
        start_edit(act, Selection::All).await?;
        if value.is_empty() || last.is_some_and(|last| value.len() >= last) {
            return Ok(());
        }
        last = Some(value.len());
        act.send(Gesture::keys("Backspace")?).await?;
    }
}
