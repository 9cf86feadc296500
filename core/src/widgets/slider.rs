//! Sliders and spinners that the page draws itself, moved by their keys.

use schemars::JsonSchema;
use serde::Deserialize;

use super::focus::focus;
use crate::browser::{Gesture, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;
use crate::observe::Input;
use crate::page::locate::Element;
use crate::runtime::Act;
use crate::verdict::{Intent, Postcondition};

page_calls! { Element:
    fn slider_state() -> Slider;
    fn is_spinner() -> bool;
}

/// Key pairs for up and down, large steps first. A slider may respond to only one pair of arrows.
const STRIDES: [[&str; 2]; 3] = [["PageUp", "PageDown"], ["ArrowRight", "ArrowLeft"], ["ArrowUp", "ArrowDown"]];
const MOST_PRESSES: f64 = 2000.0;
const CLOSE_ENOUGH: f64 = 1e-9;

#[derive(Deserialize, JsonSchema)]
struct Slider {
    now: Option<f64>,
    least: Option<f64>,
    most: Option<f64>,
}

pub(crate) async fn slide(act: &mut Act<'_>, text: &str) -> Result<Postcondition> {
    let slider = act.aimed()?.element;
    let name = &slider.mention;
    let Slider { now, least, most } = slider.slider_state().await?;
    let (least, most) = (least.unwrap_or(f64::MIN), most.unwrap_or(f64::MAX));
    let wanted = text.trim().parse().ok().filter(|wanted| (least..=most).contains(wanted)).ok_or_else(|| {
        let range = if most < f64::MAX { format!(" from {least} to {most}") } else { String::new() };
        Error::invalid(format!("{name} cannot hold {}", quote(text))).with_hint(format!("give a number{range}"))
    })?;
    let mut now = now.ok_or_else(|| {
        Error::new(ErrorCode::NotEditable, format!("{name} does not show its value")).with_hint("use press or drag")
    })?;
    if (now - wanted).abs() < CLOSE_ENOUGH {
        return Ok(Postcondition::Holds(format!("{name} already holds that")));
    }
    focus(&slider).await?;
    act.begin(Input::Keys, Intent::State).await?;
    for keys in STRIDES {
        if (now - wanted).abs() >= CLOSE_ENOUGH {
            now = stride(act, &slider, keys, now, wanted).await?;
        }
    }
    Ok(match (now - wanted).abs() < CLOSE_ENOUGH {
        true => Postcondition::Holds(format!("{name} holds {wanted}")),
        false => Postcondition::Broken(format!("{name} holds {now}, and its keys take it no nearer to {wanted}")),
    })
}

/// Whether the field is a spinner that has ignored the number typed into it, and may yet be stepped there.
pub(crate) async fn takes_only_steps(act: &mut Act<'_>, text: &str, before: Option<&str>) -> Result<bool> {
    let is_harmless = act.last_seen().is_some_and(|seen| !seen.wrote() && seen.action.strayed.is_none());
    if !is_harmless || text.trim().parse::<f64>().is_err() {
        return Ok(false);
    }
    let is_unchanged = act.read_back().await?.is_some_and(|state| state.value.as_deref() == before);
    Ok(is_unchanged && act.aimed()?.element.is_spinner().await?)
}

/// Tries a key once to learn what it does, and then presses it as often as brings the value nearest.
async fn stride(act: &mut Act<'_>, slider: &Element, [up, down]: [&str; 2], from: f64, wanted: f64) -> Result<f64> {
    let (first, opposite) = if wanted > from { (up, down) } else { (down, up) };
    let now = press(act, slider, first, 1).await?.unwrap_or(from);
    let presses = ((wanted - now) / (now - from)).round();
    if !(1.0..=MOST_PRESSES).contains(&presses.abs()) {
        return Ok(now);
    }
    let key = if presses > 0.0 { first } else { opposite };
    Ok(press(act, slider, key, presses.abs() as usize).await?.unwrap_or(now))
}

async fn press(act: &mut Act<'_>, slider: &Element, key: &str, times: usize) -> Result<Option<f64>> {
    act.send(Gesture::keys(&format!("{key} ").repeat(times))?).await?;
    act.settle().await?;
    Ok(slider.slider_state().await?.now)
}
