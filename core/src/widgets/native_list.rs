//! The browser's own lists.

use std::collections::BTreeSet;

use super::choices::{Choice, Choices, listed, takes_one};
use super::focus::focus;
use super::text_field::TextEntry;
use crate::browser::{Clicks, Gesture, Modifier, page_calls};
use crate::error::Result;
use crate::model::RiskKind;
use crate::observe::Input;
use crate::page::locate::{Aim, Element, FoundElement, Use};
use crate::runtime::{Act, InputClass};
use crate::verdict::{Intent, Postcondition};

page_calls! { Element:
    fn set_option(index: usize) -> ();
    fn is_open() -> bool;
    fn option(index: usize) -> FoundElement;
}

/// Makes these its only selection.
pub(crate) async fn select(act: &mut Act<'_>, wanted: &[String]) -> Result<Postcondition> {
    let list = act.aimed()?;
    let name = &list.element.mention;
    let choices: Choices = list.element.choices().await?;
    if !choices.multiple && wanted.len() != 1 {
        return Err(takes_one(name));
    }
    let indices = wanted.iter().map(|option| choices.usable(option, name)).collect::<Result<BTreeSet<_>>>()?;
    let options: Vec<_> = indices.iter().map(|index| &choices.options[*index]).collect();
    let labels = listed(options.iter().map(|option| &option.label));
    if choices.has_only(&options) {
        return Ok(Postcondition::Holds(format!("{name} already has {labels} selected")));
    }
    let risks =
        options.iter().filter_map(|option| act.context.engine.rules().risk_in(&option.label, "the option says"));
    // "Post" and "Purchase" are as often what a list is filtered by.
    let mut risks = risks.filter(|risk| choices.acts_at_once && !matches!(risk.kind, RiskKind::Send | RiskKind::Buy));
    if let Some(risk) = risks.next() {
        act.check_input(&InputClass::Known(risk)).await?;
    }
    match indices.first() {
        Some(index) if choices.dropdown => choose_in_dropdown(act, &list.element, &choices, *index).await?,
        _ => click_options(act, &list.element, &choices, &indices).await?,
    }
    act.settle().await?;
    act.aimed = Some(list.clone());
    if act.read_back().await?.is_none() {
        return Ok(Postcondition::None);
    }
    let now: Choices = act.aimed()?.element.choices().await?;
    Ok(match now.has_only(&options) {
        true => Postcondition::Holds(format!("{name} has {labels} selected")),
        false => {
            let chosen = listed(now.selected().map(|option| &option.label));
            Postcondition::Broken(format!("{name} has {chosen} selected instead of {labels}"))
        }
    })
}

/// The protocol's input does not reach a `<datalist>`'s popup, and choosing there only enters the text.
pub(crate) async fn take_suggestion(act: &mut Act<'_>, wanted: &[String]) -> Result<Postcondition> {
    let field = act.aimed()?.element;
    let [wanted] = wanted else { return Err(takes_one(&field.mention)) };
    let choices: Choices = field.choices().await?;
    let text = &choices.options[choices.usable(wanted, &field.mention)?].value;
    TextEntry { text, leaves: true }.replace_all(act).await
}

impl Choices {
    pub(crate) fn selected(&self) -> impl Iterator<Item = &Choice> {
        self.options.iter().filter(|option| option.selected)
    }

    fn has_only(&self, options: &[&Choice]) -> bool {
        self.selected().map(|option| &option.value).eq(options.iter().map(|option| &option.value))
    }

    /// The keys that go to an option of an open dropdown and take it. The page hears of that one option only.
    fn keys_to(&self, index: usize) -> String {
        let steps = self.options[..index].iter().filter(|option| option.enabled).count();
        let from_end = self.options[index + 1..].iter().filter(|option| option.enabled).count();
        match steps <= from_end {
            true => format!("Home {}Enter", "ArrowDown ".repeat(steps)),
            false => format!("End {}Enter", "ArrowUp ".repeat(from_end)),
        }
    }
}

async fn choose_in_dropdown(act: &mut Act<'_>, list: &Element, choices: &Choices, index: usize) -> Result<()> {
    focus(list).await?;
    act.begin(Input::Keys, Intent::State).await?;
    // On macOS the list is a menu of the system's, which the protocol's keys do not reach.
    let by_script = list.set_option(index);
    if cfg!(target_os = "macos") {
        return act.deliver(by_script).await.map(drop);
    }
    if !list.is_open().await? {
        act.send(Gesture::keys("Alt+ArrowDown")?).await?;
    }
    // On a closed list each arrow would choose an option, and Enter might send the form.
    if list.is_open().await? {
        act.send(Gesture::keys(&choices.keys_to(index))?).await?;
    } else if act.tab.mode().is_users() {
        // A tab in the background opens no list.
        act.deliver(by_script).await?;
    }
    Ok(())
}

/// A plain click makes an option the only one. With the modifier, a click turns it on or off.
async fn click_options(act: &mut Act<'_>, list: &Element, choices: &Choices, wanted: &BTreeSet<usize>) -> Result<()> {
    let selected = (0..choices.options.len()).filter(|index| choices.options[*index].selected);
    let clicks: Vec<_> = if wanted.is_empty() { selected.collect() } else { wanted.iter().copied().collect() };
    for (nth, index) in clicks.into_iter().enumerate() {
        if nth > 0 && act.settle_and_check_failed().await? {
            break;
        }
        let option = list.option(index).await?.element(&list.document, &act.context.engine.pages.refs);
        let aimed = act.aim(Aim::new(&option.target(), Use::Press)).await?;
        let modifiers = Vec::from_iter((nth > 0 || wanted.is_empty()).then_some(Modifier::ControlOrMeta));
        let clicks = Clicks { modifiers, ..act.aimed.insert(aimed).point.into() };
        act.begin(Input::Press, Intent::State).await?;
        act.send(Gesture::Click(clicks)).await?;
    }
    Ok(())
}
