//! A date or a time that is entered in segments: one for the day, one for the month, and so on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calendar::Day;
use crate::browser::{Chord, Document, Gesture, page_calls};
use crate::error::{Error, Result};
use crate::model::quote;
use crate::observe::Input;
use crate::page::locate::Element;
use crate::runtime::Act;
use crate::verdict::{Intent, Postcondition};

page_calls!(Element: fn plan_segments(when: When) -> Option<usize>;);
page_calls! { Document:
    fn enter_segment(index: usize) -> Option<String>;
    fn leave_segments() -> ();
    fn read_segments() -> Option<SegmentsState>;
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub(crate) struct When {
    date: Option<Day>,
    time: Option<TimeOfDay>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
struct TimeOfDay {
    hour: u8,
    minute: u8,
    second: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SegmentsState {
    shown: String,
    is_kept: bool,
}

impl When {
    /// Reads `2031-03-14`, `13:45`, `13:45:30` or `2031-03-14T13:45`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.split_once(['T', ' ']) {
            Some((date, time)) => Some(Self { date: Some(Day::parse(date)?), time: Some(TimeOfDay::parse(time)?) }),
            None if text.contains(':') => Some(Self { date: None, time: Some(TimeOfDay::parse(text)?) }),
            None => Some(Self { date: Some(Day::parse(text)?), time: None }),
        }
    }
}

impl TimeOfDay {
    fn parse(text: &str) -> Option<Self> {
        let parts = text.splitn(3, ':').map(|part| part.parse().ok()).collect::<Option<Vec<u8>>>()?;
        let time = Self { hour: *parts.first()?, minute: *parts.get(1)?, second: parts.get(2).copied() };
        (time.hour < 24 && time.minute < 60 && time.second < Some(60)).then_some(time)
    }
}

/// Types each part into its segment. `None` if the target has no segments, and nothing was sent.
pub(crate) async fn fill_segments(act: &mut Act<'_>, text: &str, leaves: bool) -> Result<Option<Postcondition>> {
    let (Some(when), field) = (When::parse(text), act.aimed()?.element) else { return Ok(None) };
    let Some(segments) = field.plan_segments(when).await? else { return Ok(None) };
    if segments == 0 {
        let message = format!("{} is one of several segments, which cannot hold {}", field.mention, quote(text));
        return Err(Error::invalid(message).with_hint("fill each segment by itself"));
    }
    let document = &field.document;
    if let Some(SegmentsState { is_kept: true, shown }) = document.read_segments().await? {
        return Ok(Some(Postcondition::Holds(format!("the segments already hold {}", quote(&shown)))));
    }
    act.begin(Input::Keys, Intent::State).await?;
    for index in 0..segments {
        let Some(keys) = act.deliver(document.enter_segment(index)).await? else { break };
        for key in keys.chars() {
            act.send(Gesture::Keys(vec![Chord::typing(key)])).await?;
        }
        // The page may move the focus on a moment later, which must not split the next part.
        if act.settle().await?.action.strayed.is_some() {
            break;
        }
    }
    if leaves {
        act.deliver(document.leave_segments()).await?;
    }
    act.settle().await?;
    let state = document.read_segments().await.ok().flatten();
    act.read_back().await?;
    Ok(Some(match state {
        Some(SegmentsState { is_kept: true, shown }) => {
            Postcondition::Holds(format!("the segments hold {}", quote(&shown)))
        }
        Some(SegmentsState { shown, .. }) => {
            Postcondition::Broken(format!("the segments hold {} instead of {}", quote(&shown), quote(text)))
        }
        None => Postcondition::Broken("the segments left the page before they could be read back".into()),
    }))
}
