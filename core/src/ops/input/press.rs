//! Keys by name.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::{Chord, Gesture};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Target, check_length};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Use};
use crate::policy::denied;
use crate::runtime::{Act, Action, Engine};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::focus::{focus, return_to_field};
use crate::widgets::text_field::LONGEST_TYPING;

/// Presses keys.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Press {
    /// Keys with spaces between, such as `Enter` or `ControlOrMeta+A Delete`.
    pub keys: String,
    /// The element to focus first: by default the focused one.
    pub target: Option<Target>,
}
operation!(Press, "press", Input, Input -> (), Acts; DefaultTool, RunTool(&["keys", "target"]));
options!(Press { target: into Target });

impl Action for Press {
    fn validate(&self) -> Result<()> {
        check_length("the text", &self.keys, LONGEST_TYPING)?;
        Chord::parse_all(&self.keys).map(drop)
    }

    fn check_policy(&self, engine: &Engine) -> Result<()> {
        check_chords(&Chord::parse_all(&self.keys)?, engine)
    }

    fn aim(&self) -> Option<Aim<'_>> {
        self.target.as_ref().map(|target| Aim::new(target, Use::Keys))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let held = act.tab.held_modifiers()?;
        let chords: Vec<_> = Chord::parse_all(&self.keys)?.into_iter().map(|it| it.under(held).capitalized()).collect();
        check_chords(&chords, act.context.engine)?;
        match &act.aimed {
            Some(aimed) => focus(&aimed.element).await?,
            None => return_to_field(act).await?,
        }
        act.begin(Input::Keys, Intent::Open).await?;
        for (index, chord) in chords.into_iter().enumerate() {
            // The first key must reach the target. It may well move the focus for the others.
            if let Some(watch) = act.watch.as_mut().filter(|_| index == 1) {
                watch.drop_guard().await;
            }
            act.send(Gesture::Keys(vec![chord])).await?;
        }
        Ok(Postcondition::None)
    }
}

/// Refuses the shortcuts that the policy forbids.
pub(super) fn check_chords(chords: &[Chord], engine: &Engine) -> Result<()> {
    if chords.iter().any(Chord::pastes) && (engine.config.attach.is_some() || !engine.browsers.launcher.is_headless()) {
        return Err(Error::new(ErrorCode::Denied, "the clipboard is the user's, and may hold a password")
            .with_hint("use paste, with the text"));
    }
    let closes = chords.iter().any(Chord::closes);
    match closes && engine.rules().policy.allow_closing_keys != Some(true) {
        true => Err(denied("those keys would close a tab or the browser".into(), "allow_closing_keys")),
        false => Ok(()),
    }
}
