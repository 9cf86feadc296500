//! The keys and buttons that a guest has down, to be let go of if it leaves.

use std::collections::HashMap;

use futures_util::future::join_all;
use serde::Deserialize;

use super::command::GuestCommand;
use crate::browser::state::{Grip, MouseButton, Point, TabId};
use crate::browser::tab::Tab;
use crate::driver::cdp::domains::input;

#[derive(Default)]
pub(super) struct HeldInput(HashMap<TabId, Held>);

struct Held {
    tab: Tab,
    keys: Vec<input::DispatchKeyEvent>,
    grip: Option<Grip>,
}

impl HeldInput {
    pub fn note(&mut self, tab: &Tab, GuestCommand { params, .. }: &GuestCommand) {
        let held = self.0.entry(tab.id).or_insert_with(|| Held { tab: tab.clone(), keys: Vec::new(), grip: None });
        match params["type"].as_str().unwrap_or_default() {
            kind @ ("keyDown" | "rawKeyDown" | "keyUp") => {
                let Ok(key) = input::DispatchKeyEvent::deserialize(params) else { return };
                held.keys.retain(|down| down.code != key.code || (key.code.is_none() && down.key != key.key));
                held.keys.extend((kind != "keyUp").then_some(key));
            }
            "mousePressed" => {
                let button = MouseButton::deserialize(&params["button"]).unwrap_or_default();
                held.grip = Point::deserialize(params).ok().map(|from| Grip { button, from, data: None });
            }
            "mouseReleased" | "drop" | "dragCancel" => held.grip = None,
            _ => {}
        }
        self.0.retain(|_, held| held.grip.is_some() || !held.keys.is_empty());
    }

    pub async fn let_go(self) {
        let let_go = |Held { tab, keys, grip }| {
            let _ = tab.with(|tab| {
                tab.input.keys.extend(keys);
                tab.input.grip = grip.or(tab.input.grip.take());
            });
            tab.let_go()
        };
        join_all(self.0.into_values().map(let_go)).await;
    }
}
