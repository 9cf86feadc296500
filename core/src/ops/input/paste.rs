//! Pasting, through the real clipboard.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::options;
use crate::error::{Error, Result};
use crate::model::{Target, check_length, one_line};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, ControlKind, Use};
use crate::runtime::{Act, Action};
use crate::verdict::{Intent, Kept, Postcondition, kept};
use crate::widgets::clipboard::{copy, paste_keys};
use crate::widgets::text_field::{LONGEST_FILL, Selection, aim_at_focus, judge_addition, mask_if_secret, start_edit};

/// Puts text on the clipboard and pastes it, at the caret or after a field's current value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Paste {
    /// What to paste.
    pub text: String,
    /// The element to focus first: by default the focused one.
    pub target: Option<Target>,
    /// An HTML version of the text, for rich text editors.
    pub html: Option<String>,
}
operation!(Paste, "paste", Input, Edit -> (), Acts; EntersValue);
options!(Paste { target: into Target, html: into String });

impl Action for Paste {
    fn validate(&self) -> Result<()> {
        if self.text.is_empty() {
            return Err(Error::invalid("the text is empty"));
        }
        [&self.text].into_iter().chain(&self.html).try_for_each(|text| check_length("the text", text, LONGEST_FILL))
    }

    fn aim(&self) -> Option<Aim<'_>> {
        self.target.as_ref().map(|target| Aim::new(target, Use::Keys))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        aim_at_focus(act).await?;
        mask_if_secret(act, &self.text).await?;
        let Some(aimed @ Aimed { element, facts, .. }) = &act.aimed.clone() else {
            copy(&act.tab.parsed_documents().await?[0], &self.text, self.html.as_deref()).await?;
            act.begin(Input::Keys, Intent::Open).await?;
            return act.send(paste_keys()?).await.map(|()| Postcondition::None);
        };
        copy(&element.document, &self.text, self.html.as_deref()).await?;
        let before = act.read_value().await?.unwrap_or_default();
        start_edit(act, Selection::End).await?;
        act.begin(Input::Keys, Intent::State).await?;
        act.send(paste_keys()?).await?;
        let first_word = self.text.split(|letter: char| !letter.is_alphanumeric()).find(|word| !word.is_empty());
        let seen = act.settle().await?;
        let shows_elsewhere =
            first_word.is_none_or(|word| seen.own_changes().any(|it| it.content.words.contains(word)));
        let now = act.read_value().await?;
        // A grid or tag field turns a paste into something else, and a code editor renders only part of its text.
        let is_telling = |now: &String| facts.kind != ControlKind::Code && (*now != before || !shows_elsewhere);
        let Some(now) = now.filter(is_telling) else { return Ok(Postcondition::None) };
        let times_in = |text: &str| one_line(text).matches(&one_line(&self.text)).count();
        let is_kept = times_in(&now) > times_in(&before)
            || (now == self.text && now != before)
            || kept(&format!("{before}{}", self.text), &now) != Kept::No;
        Ok(judge_addition(aimed, &now, is_kept, "pasted"))
    }
}
