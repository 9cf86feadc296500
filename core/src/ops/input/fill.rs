//! A field's whole value.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::{Chord, Gesture};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Target, Verdict, check_length};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, ControlKind, Use};
use crate::runtime::{Act, Action};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::calendar::{Day, pick_day};
use crate::widgets::code_editor;
use crate::widgets::date_segments::{When, fill_segments};
use crate::widgets::focus::focus;
use crate::widgets::slider::{slide, takes_only_steps};
use crate::widgets::text_field::{LONGEST_FILL, TextEntry, mask_if_secret};

/// Replaces the value of a field, and reads it back: text, rich text, code, a slider, a date, a time or a colour.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fill {
    /// The field.
    pub target: Target,
    /// The new value. Write a date as `2031-03-14`, and a time as `13:45`.
    pub text: String,
    /// Whether to press Enter after the text is accepted. The verdict is then for the submit.
    #[serde(default)]
    pub submit: bool,
}
operation!(Fill, "fill", Input, Edit -> (), Acts;
    DefaultTool, SetsField, Repeatable, EntersValue, RunTool(&["target", "text", "submit"]));
options!(Fill { submit: bool });

impl Action for Fill {
    fn validate(&self) -> Result<()> {
        check_length("the text", &self.text, LONGEST_FILL)
    }

    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, if When::parse(&self.text).is_some() { Use::Date } else { Use::Type }))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        mask_if_secret(act, &self.text).await?;
        let claim = match fill_segments(act, &self.text, !self.submit).await? {
            Some(claim) => claim,
            None => self.fill_field(act).await?,
        };
        let went_well = act.last_seen().is_none_or(|seen| seen.verdict_with(&claim) == Verdict::Verified);
        if !self.submit || !went_well {
            return Ok(claim);
        }
        focus(&act.aimed()?.element).await?;
        act.begin(Input::Keys, Intent::Open).await?;
        act.send(Gesture::Keys(vec![Chord::typing('\n')])).await?;
        Ok(Postcondition::None)
    }
}

impl Fill {
    async fn fill_field(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let aimed = act.aimed()?;
        let before = act.read_back().await?.ok_or_else(|| aimed.element.gone())?;
        let entry = TextEntry { text: &self.text, leaves: !self.submit };
        Ok(match (aimed.facts.kind, Day::parse(&self.text)) {
            (ControlKind::Code, _) => {
                code_editor::begin(act).await?;
                code_editor::replace_all(act, &self.text).await?
            }
            (ControlKind::Slider, _) => slide(act, &self.text).await?,
            _ if before.value.as_ref() == Some(&self.text) => {
                Postcondition::Holds(format!("{} already holds that", aimed.element.mention))
            }
            (ControlKind::Picked, _) => entry.pick(act, &aimed).await?,
            (ControlKind::Calendar, Some(day)) => pick_day(act, day).await?,
            (ControlKind::Calendar, None) => {
                return Err(Error::new(ErrorCode::NotEditable, format!("{} is read-only", aimed.element.mention))
                    .with_hint("if it opens a date picker, give a date such as 2031-03-14"));
            }
            _ => match entry.replace(act, before.boxes > 1).await? {
                Postcondition::Broken(_) if takes_only_steps(act, &self.text, before.value.as_deref()).await? => {
                    slide(act, &self.text).await?
                }
                claim => claim,
            },
        })
    }
}
