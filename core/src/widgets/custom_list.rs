//! Lists that the page draws itself. They are used as a person would: open, search, click, and look.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::choices::{Choice, Choices, listed, takes_one};
use super::focus::focus;
use super::text_field::TextEntry;
use crate::browser::{Document, Gesture, page_calls};
use crate::call::millis;
use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;
use crate::observe::Input;
use crate::page::locate::{Aim, Aimed, Element, Offer, Use};
use crate::runtime::Act;
use crate::verdict::{Intent, Postcondition};

const TIME_TO_FINISH: Duration = Duration::from_millis(1500);

page_calls!(Document: fn offered_option(index: usize) -> Offer<()>;);
page_calls! { Element:
    fn start_choosing() -> String;
    fn backing_choices() -> Option<Choices>;
    fn offered_options(is_asked: bool) -> Vec<Choice>;
    fn seek_option(wanted: &str, budget_ms: u64) -> Option<Scan>;
    fn is_list_open() -> bool;
    fn shows_chosen(names: &[&String], typed: bool) -> Showing;
}

/// Chooses each option. What a multiple list had before stays chosen.
pub(crate) async fn select(act: &mut Act<'_>, wanted: &[String]) -> Result<Postcondition> {
    let control = act.aimed()?;
    let name = control.element.mention.clone();
    let shown: String = control.element.start_choosing().await?;
    match wanted {
        [] => return Err(takes_one(&name)),
        // A field's text may have been typed, and never chosen.
        [only] if *only == shown && !control.facts.takes_text => {
            return Ok(Postcondition::Holds(format!("{name} already has {} selected", quote(only))));
        }
        _ => {}
    }
    let backing = control.element.backing_choices().await?;
    let typed_before = if control.facts.takes_text { shown } else { String::new() };
    let mut dropdown = Dropdown { control, was_opened: false, searched_in: None, typed_before };
    let mut chosen = Vec::new();
    for option in wanted {
        // A click on what is chosen would take it away again.
        let held = backing.as_ref().and_then(|list| list.options.get(list.index_of(option, &name).ok()?));
        if let Some(held) = held.filter(|held| held.selected) {
            chosen.push(held.clone());
            continue;
        }
        match dropdown.choose(act, option).await? {
            Ok(choice) => chosen.push(choice),
            Err(claim) => return Ok(claim),
        }
    }
    if act.watch.is_none() {
        return Ok(Postcondition::Holds(format!("{name} already has {} selected", labels_of(&chosen))));
    }
    match backing {
        Some(before) => dropdown.conclude_by_backing(act, &chosen, &before).await,
        None => dropdown.conclude(act, &chosen).await,
    }
}

fn labels_of(choices: &[Choice]) -> String {
    listed(choices.iter().map(|choice| &choice.label))
}

struct Dropdown {
    control: Aimed,
    was_opened: bool,
    /// The field that a search text was typed into.
    searched_in: Option<Aimed>,
    /// What the control held, if it is a field.
    typed_before: String,
}

/// What the page shows of an option.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Showing {
    is_chosen: bool,
    /// What the control shows, if that has changed.
    display: Option<String>,
    /// The icon or code that it has come to show in the place of a label, in words.
    sign: Option<String>,
}

/// What scrolling through a list has found.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scan {
    /// All that the list has drawn so far.
    options: Vec<Choice>,
    end: ScanEnd,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum ScanEnd {
    Found,
    Exhausted,
    OutOfTime,
}

impl Dropdown {
    /// The inner error is how the action ends, if it cannot go on.
    async fn choose(&mut self, act: &mut Act<'_>, wanted: &str) -> Result<Result<Choice, Postcondition>> {
        let name = self.control.element.mention.clone();
        let mut choices = self.offers(act, false).await?;
        if choices.options.is_empty() && !self.control.facts.takes_text {
            self.click_control(act).await?;
            self.was_opened = true;
            if act.settle_and_check_failed().await? {
                return Ok(Err(Postcondition::None));
            }
            choices = self.offers(act, true).await?;
        }
        let unsearched = choices.usable(wanted, &name);
        let is_missing = |found: &Result<usize>| found.as_ref().is_err_and(|error| error.code == ErrorCode::NotFound);
        let mut found = unsearched.clone();
        if is_missing(&found) && self.search(act, wanted).await? {
            if act.settle_and_check_failed().await? {
                return Ok(Err(Postcondition::None));
            }
            let earlier = std::mem::replace(&mut choices, self.offers(act, true).await?);
            found = choices.usable(wanted, &name);
            // A search that finds nothing has hidden the near ones.
            if is_missing(&found) && earlier.options.len() > choices.options.len() {
                found = unsearched;
            }
        }
        let is_settled = match found {
            // A part of a label may fit another option too, further down. A search has put the best ones first.
            Ok(index) => self.searched_in.is_some() || choices.options[index].is_called(wanted),
            Err(_) => !is_missing(&found),
        };
        if !is_settled && let Some(label) = self.scan(act, wanted).await? {
            choices = self.offers(act, true).await?;
            found = label.and_then(|label| choices.usable(&label, &name));
        }
        let index = match found {
            Ok(index) => index,
            Err(error) => return self.give_up(act, error).await.map(Err),
        };
        let choice = choices.options.swap_remove(index);
        if !choice.selected {
            self.click_option(act, index).await?;
            if act.settle_and_check_failed().await? {
                return Ok(Err(Postcondition::None));
            }
        }
        Ok(Ok(choice))
    }

    /// Scrolls to the option, in a list that draws only those in view or loads more at its end. Gives what names it
    /// there, or `None` if the list does not scroll.
    async fn scan(&mut self, act: &mut Act<'_>, wanted: &str) -> Result<Option<Result<String>>> {
        if !self.return_to_control(act).await? {
            return Ok(None);
        }
        if act.watch.is_none() {
            act.begin(Input::None, Intent::State).await?;
        }
        let (list, context) = (self.control.element.clone(), act.context);
        // The rest of the time is for choosing, or for closing the list.
        let budget_ms = || millis(context.remaining().saturating_sub(TIME_TO_FINISH));
        let mut known = 0;
        let Scan { options, end } = loop {
            let Some(scan) = list.seek_option(wanted, budget_ms()).await? else { return Ok(None) };
            if scan.end != ScanEnd::Exhausted || scan.options.len() == known {
                break scan;
            }
            known = scan.options.len();
            act.settle().await?;
        };
        if end == ScanEnd::OutOfTime {
            let message = format!("{} is too long to search for {} in time", list.mention, quote(wanted));
            return Ok(Some(Err(Error::new(ErrorCode::Timeout, message).with_hint("give a longer timeout"))));
        }
        let all = Choices { options, ..Choices::default() };
        let found = all.usable(wanted, &list.mention).map(|index| &all.options[index]);
        let name = found.map(|it| if it.value == wanted { it.value.clone() } else { it.label.clone() });
        if let (Ok(name), ScanEnd::Exhausted) = (&name, end) {
            list.seek_option(name, budget_ms()).await?;
        }
        // The list may have yet to draw its rows for the last time.
        act.settle().await?;
        Ok(Some(name))
    }

    /// Makes the control the action's subject again, as the page has it now. False if it has left the page.
    async fn return_to_control(&mut self, act: &mut Act<'_>) -> Result<bool> {
        act.aimed = Some(self.control.clone());
        let is_there = act.read_back().await?.is_some();
        self.control = act.aimed()?;
        Ok(is_there)
    }

    /// `is_asked` if the list has just been opened or searched, so that whatever has come up is an option.
    async fn offers(&mut self, act: &mut Act<'_>, is_asked: bool) -> Result<Choices> {
        let options = match self.return_to_control(act).await? {
            true => self.control.element.offered_options(is_asked).await?,
            false => Vec::new(),
        };
        Ok(Choices { options, ..Choices::default() })
    }

    async fn click_control(&mut self, act: &mut Act<'_>) -> Result<()> {
        // It may have moved since it was aimed at, and its name may have changed with its choice.
        let element = act.context.locator(&act.tab).refreshed(&self.control.element).await?;
        self.control = act.aim(Aim::new(&element.target(), Use::Press)).await?;
        act.click(self.control.clone(), Intent::State).await
    }

    async fn click_option(&mut self, act: &mut Act<'_>, index: usize) -> Result<()> {
        let (document, refs) = (&self.control.element.document, &act.context.engine.pages.refs);
        let offered = Element::offered(document.offered_option(index), refs).await?;
        let (option, ()) = offered.ok_or_else(|| Error::new(ErrorCode::Stale, "the option has left the page"))?;
        act.click_element(&option).await
    }

    /// Types into the control, or into the field that its list has given the focus. False if there is neither.
    async fn search(&mut self, act: &mut Act<'_>, text: &str) -> Result<bool> {
        let field = match self.control.facts.takes_text {
            true => Some(self.control.clone()),
            false if self.was_opened => {
                Aimed::focused_in(self.control.element.document.clone(), &act.context.engine.pages.refs).await?
            }
            false => None,
        };
        let Some(field) = field.filter(|field| field.facts.takes_text && !field.facts.secret) else { return Ok(false) };
        act.aimed = Some(field.clone());
        (self.searched_in, self.was_opened) = (Some(field), true);
        TextEntry { text, leaves: false }.enter(act).await?;
        Ok(true)
    }

    /// Leaves the list as it was found.
    async fn give_up(&mut self, act: &mut Act<'_>, error: Error) -> Result<Postcondition> {
        if let Some(field) = self.searched_in.take() {
            act.aimed = Some(field);
            TextEntry { text: &self.typed_before, leaves: false }.enter(act).await?;
            act.settle().await?;
            self.offers(act, true).await?;
        }
        self.close(act).await?;
        Ok(act.refuse(error))
    }

    /// Escape is the last resort, since it may close a dialog too.
    async fn close(&mut self, act: &mut Act<'_>) -> Result<()> {
        if !self.was_opened || !self.return_to_control(act).await? {
            return Ok(());
        }
        let control = self.control.element.clone();
        if !control.is_list_open().await? {
            return Ok(());
        }
        let can_toggle = !self.control.facts.takes_text && self.searched_in.is_none();
        if can_toggle && control.spot_in_view().await?.is_some() {
            self.click_control(act).await?;
            if act.settle_and_check_failed().await? || !control.is_list_open().await.unwrap_or(false) {
                return Ok(());
            }
        } else if self.control.facts.takes_text {
            focus(&control).await?;
        }
        act.begin(Input::None, Intent::State).await?;
        act.send(Gesture::keys("Escape")?).await?;
        act.settle().await.map(drop)
    }

    /// Judges by the hidden `<select>` behind the widget, since that is what a form sends.
    async fn conclude_by_backing(
        &mut self,
        act: &mut Act<'_>,
        chosen: &[Choice],
        before: &Choices,
    ) -> Result<Postcondition> {
        self.offers(act, false).await?;
        self.close(act).await?;
        let is_there = self.return_to_control(act).await?;
        let control = &self.control.element;
        let Some(now) = (if is_there { control.backing_choices().await? } else { None }) else {
            return Ok(Postcondition::None);
        };
        let is_held = |choice: &Choice| {
            now.selected().any(|held| [&choice.label, &choice.lead].contains(&&held.label) || choice.has_value_of(held))
        };
        let kept = before.selected().filter(|earlier| before.multiple && !earlier.value.is_empty());
        let held = listed(now.selected().map(|option| &option.label));
        Ok(match chosen.iter().chain(kept).find(|choice| !is_held(choice)) {
            None => Postcondition::Holds(format!("{} has {held} selected", control.mention)),
            Some(lost) => Postcondition::Broken(format!(
                "{} has {held} selected, and not {}",
                control.mention,
                quote(&lost.label)
            )),
        })
    }

    async fn conclude(&mut self, act: &mut Act<'_>, chosen: &[Choice]) -> Result<Postcondition> {
        let name = self.control.element.mention.clone();
        let has_led_on = act.last_seen().is_some_and(|seen| seen.navigation.is_some() || seen.wrote());
        let still_offered = self.offers(act, false).await?;
        let is_ticked =
            |choice: &Choice| still_offered.options.iter().any(|it| it.label == choice.label && it.selected);
        // Some lists apply a choice only as they close.
        self.close(act).await?;
        if !self.return_to_control(act).await? {
            return Ok(Postcondition::None);
        }
        for choice in chosen.iter().filter(|choice| !is_ticked(choice)) {
            let names: Vec<_> = [&choice.label, &choice.lead].into_iter().filter(|name| !name.is_empty()).collect();
            let label = quote(&choice.label);
            match self.control.element.shows_chosen(&names, self.searched_in.is_some()).await? {
                Showing { is_chosen: true, .. } => {}
                Showing { display: Some(shown), .. } if is_short_for(&shown, choice) => {
                    return Ok(Postcondition::Shows(format!("{name} shows {} for {label}", quote(&shown))));
                }
                Showing { sign: Some(sign), .. } if chosen.len() == 1 => {
                    return Ok(Postcondition::Shows(format!("{name} shows {sign} for {label}")));
                }
                Showing { display: None, .. } if has_led_on => return Ok(Postcondition::None),
                Showing { display, .. } => {
                    let instead = display.map(|shown| format!(", but {}", quote(&shown))).unwrap_or_default();
                    return Ok(Postcondition::Broken(format!("{name} does not show {label} as chosen{instead}")));
                }
            }
        }
        Ok(Postcondition::Holds(format!("{name} has {} selected", labels_of(chosen))))
    }
}

/// A control may show the beginning of the label, the option's value, or how many are chosen.
fn is_short_for(shown: &str, choice: &Choice) -> bool {
    let is_count = shown.contains(|letter: char| letter.is_ascii_digit()) && !choice.label.contains(char::is_numeric);
    !shown.is_empty() && (choice.label.starts_with(shown) || choice.value == shown || is_count)
}
