//! Keys that stay down from one call to the next.

use schemars::JsonSchema;
use serde::Deserialize;

use super::press::check_chords;
use crate::browser::{Chord, Gesture};
use crate::call::options;
use crate::error::{Error, Result};
use crate::model::{Target, check_length, quote};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Use};
use crate::runtime::{Act, Action, Engine, Held, Hold, InputClass};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::focus::focus;

const LONGEST_CHORD: usize = 100;

/// Presses a key and keeps it down until `key_up`. A modifier applies to the clicks and keys in between.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KeyDown {
    /// A key or a chord, such as `Shift` or `Control+Alt`.
    pub key: String,
    /// The element to focus first: by default the focused one.
    pub target: Option<Target>,
}
operation!(KeyDown, "key_down", Input, Input -> (), Acts);
options!(KeyDown { target: into Target });

impl Action for KeyDown {
    fn validate(&self) -> Result<()> {
        chord_of(&self.key).map(drop)
    }

    fn check_policy(&self, engine: &Engine) -> Result<()> {
        check_chords(&[chord_of(&self.key)?], engine)
    }

    fn aim(&self) -> Option<Aim<'_>> {
        self.target.as_ref().map(|target| Aim::new(target, Use::Keys))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let (tab, key) = (act.tab.clone(), quote(&self.key));
        let chord = chord_of(&self.key)?.under(tab.held_modifiers()?).capitalized();
        if chord.is_empty() || tab.holds_key_of(&chord)? {
            return Ok(Postcondition::Holds(format!("{key} is down already")));
        }
        check_chords(std::slice::from_ref(&chord), act.context.engine)?;
        if let Some(aimed) = &act.aimed {
            focus(&aimed.element).await?;
        }
        act.begin(Input::Keys, Intent::State).await?;
        act.deliver_as(&class_of(&chord), tab.hold_keys(&chord)).await?;
        if chord.trigger().is_some() {
            act.context.engine.pages.holds.put(&tab, Held::Key, Hold::begun_by(act.context, None));
        }
        if act.settle().await?.action.strayed.is_some() {
            tab.release_keys(&chord).await?;
        }
        Ok(match tab.holds_key_of(&chord)? {
            true => Postcondition::Holds(format!("{key} is down")),
            false => Postcondition::None,
        })
    }
}

/// Releases a key that `key_down` pressed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KeyUp {
    /// A key or a chord, such as `Shift` or `Control+Alt`.
    pub key: String,
}
operation!(KeyUp, "key_up", Input, Input -> (), Acts);

impl Action for KeyUp {
    fn validate(&self) -> Result<()> {
        chord_of(&self.key).map(drop)
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let (tab, chord, key) = (act.tab.clone(), chord_of(&self.key)?, quote(&self.key));
        if !tab.holds_key_of(&chord)? {
            return Ok(Postcondition::Holds(format!("{key} is up already")));
        }
        // Space clicks a button as it comes up, and the focus may have moved since it went down.
        let class = chord.trigger().map_or(InputClass::Other, InputClass::Keys);
        if class != InputClass::Other {
            act.context.engine.pages.holds.take(&tab, Held::Key).pass_approvals_to(act.context);
        }
        act.begin(Input::Keys, Intent::State).await?;
        act.deliver_as(&class, tab.release_keys(&chord)).await?;
        Ok(Postcondition::Holds(format!("{key} is up")))
    }
}

fn chord_of(key: &str) -> Result<Chord> {
    check_length("the key", key, LONGEST_CHORD)?;
    let [chord] = Chord::parse_all(key)?.try_into().map_err(|_| Error::invalid("give one key or chord"))?;
    Ok(chord)
}

fn class_of(chord: &Chord) -> InputClass {
    InputClass::of(&Gesture::Keys(vec![chord.clone()]))
}
