//! Date fields that take no typing, and are set in a calendar of the page's own.

use schemars::JsonSchema;
use serde::Serialize;

use crate::browser::page_calls;
use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;
use crate::page::locate::{Element, Offer};
use crate::runtime::Act;
use crate::verdict::{Intent, Postcondition};

page_calls! { Element:
    fn calendar_step(day: Day) -> Offer<i32>;
    fn is_calendar_open() -> bool;
    fn holds_day(day: Day) -> bool;
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub(crate) struct Day {
    year: u16,
    month: u8,
    day: u8,
}

impl Day {
    /// Reads `2031-03-14`.
    pub fn parse(text: &str) -> Option<Self> {
        let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] else { return None };
        let day = Self { year: year.parse().ok()?, month: month.parse().ok()?, day: day.parse().ok()? };
        (year.len() == 4 && (1..=day.days_in_month()).contains(&day.day)).then_some(day)
    }

    fn days_in_month(self) -> u8 {
        let divides = |by| self.year.is_multiple_of(by);
        match self.month {
            2 => 28 + u8::from(divides(4) && (!divides(100) || divides(400))),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        }
    }
}

/// Opens the calendar, turns it to the month, and clicks the day.
pub(crate) async fn pick_day(act: &mut Act<'_>, day: Day) -> Result<Postcondition> {
    let field = act.aimed()?;
    let name = &field.element.mention;
    let before = act.read_value().await?;
    act.click(field.clone(), Intent::State).await?;
    let mut months_away = i32::MAX;
    while months_away != 0 {
        if act.settle_and_check_failed().await? {
            return Ok(Postcondition::None);
        }
        let step = Element::offered(field.element.calendar_step(day), &act.context.engine.pages.refs).await;
        let step = step.or_else(|error| if error.code == ErrorCode::Stale { Ok(None) } else { Err(error) })?;
        let Some((control, away)) = step.filter(|(_, away)| away.abs() < months_away) else {
            let problem = if months_away == i32::MAX { "opens no calendar that has" } else { "has a calendar without" };
            let error = Error::new(ErrorCode::NotEditable, format!("{name} is read-only, and {problem} that day"));
            return Ok(act.refuse(error.with_hint("take a snapshot, and click what it offers")));
        };
        months_away = away.abs();
        act.click_element(&control).await?;
    }
    act.settle().await?;
    act.aimed = Some(field.clone());
    let Some(value) = act.read_value().await? else { return Ok(Postcondition::None) };
    let field = act.aimed()?.element;
    // The old value may read as the day, with month and day swapped. A calendar that took the click would have closed.
    let is_ignored = before.as_ref() == Some(&value) && field.is_calendar_open().await?;
    Ok(match !is_ignored && field.holds_day(day).await? {
        true => Postcondition::Holds(format!("{name} holds it, formatted as {}", quote(&value))),
        false => Postcondition::Broken(format!("{name} holds {} after its day was clicked", quote(&value))),
    })
}
