//! Text, key by key.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::{Document, Handle, page_calls};
use crate::call::options;
use crate::error::{Error, Result};
use crate::model::{Target, check_length, one_line};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, ControlKind, Use};
use crate::runtime::{Act, Action};
use crate::verdict::{ChangeKind, Intent, Kept, LineContent, Observation, Postcondition, kept};
use crate::widgets::text_field::{
    LONGEST_TYPING, Selection, aim_at_focus, judge_addition, mask_if_secret, start_edit, unfinished,
};
use crate::widgets::typing::{Controls, type_keys};

page_calls!(Document: fn formatted_blocks() -> usize;);

/// Types text key by key, after the field's current value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TypeText {
    /// What to type. A line break presses Enter.
    pub text: String,
    /// The field. Without it, the keys go to the focused element.
    pub target: Option<Target>,
}
operation!(TypeText, "type_text", Input, Edit -> (), Acts; EntersValue);
options!(TypeText { target: into Target });

impl Action for TypeText {
    fn validate(&self) -> Result<()> {
        if self.text.is_empty() {
            return Err(Error::invalid("the text is empty").with_hint("fill with an empty text clears a field"));
        }
        check_length("the text", &self.text, LONGEST_TYPING)
    }

    fn aim(&self) -> Option<Aim<'_>> {
        self.target.as_ref().map(|target| Aim::new(target, Use::Type))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        aim_at_focus(act).await?;
        let (text, enters) = self.text.strip_suffix('\n').map_or((self.text.as_str(), false), |text| (text, true));
        mask_if_secret(act, text).await?;
        let Some(Aimed { element, facts, .. }) = &act.aimed.clone() else {
            act.begin(Input::Keys, Intent::Open).await?;
            return press_each(act, &self.text).await;
        };
        let before = act.read_back().await?.ok_or_else(|| element.gone())?;
        let is_plain = facts.kind != ControlKind::Code && (facts.multiline || !self.text.contains(['\n', '\t']));
        let is_rich = facts.kind == ControlKind::Rich;
        let blocks_before = if is_rich { element.document.formatted_blocks().await? } else { 0 };
        act.begin(Input::Keys, Intent::State).await?;
        start_edit(act, Selection::End).await?;
        if is_plain && !enters {
            let controls = if is_rich { Controls::Either } else { Controls::Inserted };
            if !type_keys(act, text, controls, before.boxes > 1).await? {
                return Ok(unfinished());
            }
        } else if enters && !text.is_empty() {
            // What counts is what Enter does, not that the text before it arrived.
            if !type_keys(act, text, Controls::Pressed, false).await? {
                return Ok(unfinished());
            }
            // The page may have swapped the field for another.
            act.read_back().await?;
            act.begin(Input::Keys, Intent::Open).await?;
            return press_each(act, "\n").await;
        } else {
            return press_each(act, &self.text).await;
        }
        let is_echoed = is_echoed(act.settle().await?, text, element.handle);
        let Some(value) = act.read_value().await? else { return Ok(Postcondition::None) };
        let (retypes, before) = (before.selected == text, before.value.unwrap_or_default());
        let is_kept = ((value != before || retypes) && value.contains(text))
            || kept(&format!("{before}{text}"), &value) != Kept::No
            || (is_rich
                && lacks_only_marks(text, &value)
                && element.document.formatted_blocks().await? > blocks_before);
        // A terminal's field only catches keys, for the page to show elsewhere.
        let is_terminal = !is_kept && is_echoed && value.chars().count() <= 1 && text.ends_with(&value);
        Ok(if is_terminal { Postcondition::None } else { judge_addition(&act.aimed()?, &value, is_kept, "typed") })
    }
}

async fn press_each(act: &mut Act<'_>, text: &str) -> Result<Postcondition> {
    Ok(if type_keys(act, text, Controls::Pressed, false).await? { Postcondition::None } else { unfinished() })
}

/// Whether rich text has each line, but for a mark such as `## ` or `1. ` that it may have made a heading or a list of.
fn lacks_only_marks(text: &str, held: &str) -> bool {
    let is_mark = |word: &str| {
        let signs = word.trim_start_matches(|letter: char| letter.is_ascii_digit());
        !signs.is_empty() && signs.chars().all(|letter| letter.is_ascii_punctuation())
    };
    let mut held = held.lines().map(one_line).filter(|line| !line.is_empty());
    text.lines().filter(|line| !line.trim().is_empty()).all(|line| {
        let words = line.split_once(' ').filter(|(first, _)| is_mark(first)).map_or(line, |(_, words)| words);
        words.trim().is_empty() || held.any(|line| line.contains(&one_line(words)))
    })
}

/// Whether the typing made the text appear, at the start of a word, somewhere other than in its field.
fn is_echoed(seen: &Observation, text: &str, field: Handle) -> bool {
    let echoes =
        |line: &LineContent| !line.handles.contains(&field) && format!(" {}", line.words).contains(&format!(" {text}"));
    seen.messages.iter().all(|notice| notice.field.is_none())
        && seen.own_changes().any(|it| it.kind != ChangeKind::Removed && echoes(&it.content))
}
