//! Changing a part of a field's text.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::{Gesture, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Target, check_length, count, quote};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, ControlKind, Element, Use};
use crate::runtime::{Act, Action};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::code_editor;
use crate::widgets::text_field::{LONGEST_FILL, Selection, TextEntry, start_edit};
use crate::widgets::typing::replace_selection;

/// In rich text each place is an edit of its own.
const MOST_PLACES: usize = 200;

page_calls!(Element: fn select_words(words: &str, index: usize) -> bool;);

/// Finds words in a field and replaces them. The rest stays as it is, with its formatting.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReplaceText {
    /// The field.
    pub target: Target,
    /// The words to replace, exactly as they appear in the field.
    pub find: String,
    /// What to put in their place.
    pub replacement: String,
    /// Whether to replace every occurrence. Otherwise there must be exactly one.
    #[serde(default)]
    pub all: bool,
}
operation!(ReplaceText, "replace_text", Input, Edit -> (), Acts);
options!(ReplaceText { all: bool });

impl Action for ReplaceText {
    fn validate(&self) -> Result<()> {
        if self.find.is_empty() {
            return Err(Error::invalid("there is nothing to find"));
        }
        [&self.find, &self.replacement].into_iter().try_for_each(|text| check_length("the text", text, LONGEST_FILL))
    }

    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, Use::Type))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let Aimed { element, facts, .. } = act.aimed()?;
        let name = &element.mention;
        if facts.secret || matches!(facts.kind, ControlKind::Picked | ControlKind::Slider) {
            return Err(
                Error::new(ErrorCode::NotEditable, format!("{name} can only be set whole")).with_hint("use fill")
            );
        }
        let before = match facts.kind {
            ControlKind::Code => {
                code_editor::begin(act).await?;
                code_editor::read(act).await?
            }
            kind => as_read(kind, act.read_value().await?.unwrap_or_default()),
        };
        let places = match self.count_matches(&before, facts.kind, name) {
            Ok(places) => places,
            Err(error) if facts.kind == ControlKind::Code => {
                return code_editor::unselect(act).await.map(|()| act.refuse(error));
            }
            Err(error) => return Err(error),
        };
        let text = &before.replace(&self.find, &self.replacement);
        let claim = match facts.kind {
            ControlKind::Code => code_editor::replace_all(act, text).await?,
            ControlKind::Rich => self.edit_in_place(act, places, text).await?,
            _ => TextEntry { text, leaves: true }.replace_all(act).await?,
        };
        Ok(match claim {
            Postcondition::Holds(_) => {
                Postcondition::Holds(format!("{name} has {} in {}", quote(&self.replacement), count(places, "place")))
            }
            other => other,
        })
    }
}

impl ReplaceText {
    fn count_matches(&self, text: &str, kind: ControlKind, field: &str) -> Result<usize> {
        let (places, words) = (text.matches(&self.find).count(), quote(&self.find));
        let growth = places.saturating_mul(self.replacement.len());
        match places {
            0 => Err(Error::new(ErrorCode::NotFound, format!("{field} does not hold {words}"))
                .with_hint("letter case counts; describe gives the field's text")),
            2.. if !self.all => Err(Error::new(ErrorCode::Ambiguous, format!("{field} holds {words} {places} times"))
                .with_hint("give more of the words around it, or all")),
            _ if growth > LONGEST_FILL || (kind == ControlKind::Rich && places > MOST_PLACES) => {
                Err(Error::new(ErrorCode::LimitExceeded, format!("{places} places are too many for this replacement"))
                    .with_hint("give more of the words around it, so that fewer places match"))
            }
            _ => Ok(places),
        }
    }

    /// From the last place to the first, so that a replacement which holds the words is not found again.
    async fn edit_in_place(&self, act: &mut Act<'_>, places: usize, wanted: &str) -> Result<Postcondition> {
        let field = act.aimed()?.element;
        start_edit(act, Selection::End).await?;
        act.begin(Input::Keys, Intent::State).await?;
        for index in (0..places).rev() {
            if !field.select_words(&self.find, index).await? {
                let error = Error::new(ErrorCode::Unsupported, "in rich text the words must lie within one paragraph");
                return Ok(act.refuse(error));
            }
            match self.replacement.as_str() {
                "" => act.send(Gesture::keys("Backspace")?).await?,
                text => replace_selection(act, text).await?,
            }
        }
        act.settle().await?;
        let Some(held) = act.read_value().await? else { return Ok(Postcondition::None) };
        Ok(match held.split_whitespace().eq(wanted.split_whitespace()) {
            true => Postcondition::Holds(String::new()),
            false => {
                Postcondition::Broken(format!("{} holds {} instead of {}", field.mention, quote(&held), quote(wanted)))
            }
        })
    }
}

/// Rich text keeps some of its spaces as no-break ones.
fn as_read(kind: ControlKind, text: String) -> String {
    if kind == ControlKind::Rich { text.replace('\u{a0}', " ") } else { text }
}
