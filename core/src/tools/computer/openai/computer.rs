//! The actions of OpenAI's computer tool.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::browser::MouseButton;
use crate::error::{Error, Result};
use crate::ops::Direction;
use crate::tools::computer::action::{Action, Pixel, Plan, Screen, read};
use crate::tools::computer::keys::Combination;

/// The action `wait` names no time.
const WAIT_SECONDS: f64 = 1.0;
const MOST_ACTIONS: usize = 200;

type Keys = Option<Vec<String>>;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Written {
    Screenshot,
    Click { x: f64, y: f64, button: Button, keys: Keys },
    DoubleClick { x: f64, y: f64, keys: Keys },
    Move { x: f64, y: f64, keys: Keys },
    Drag { path: Vec<Pixel>, keys: Keys },
    Scroll { x: f64, y: f64, scroll_x: f64, scroll_y: f64, keys: Keys },
    Type { text: String },
    Keypress { keys: Vec<String> },
    Wait,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Button {
    Left,
    Right,
    Wheel,
    Back,
    Forward,
}

/// The current tool gives a list in `actions`, and the preview one `action`.
pub(super) fn plan(call: &Value, screen: Screen) -> Result<Plan> {
    let written: Vec<Written> = match (&call["actions"], &call["action"]) {
        (Value::Null, one) => vec![read(one.clone())?],
        (list, Value::Null) => read(list.clone())?,
        _ => return Err(Error::invalid("the call has both action and actions")),
    };
    if !(1..=MOST_ACTIONS).contains(&written.len()) {
        return Err(Error::invalid(format!("a call has from 1 to {MOST_ACTIONS} actions")));
    }
    let actions = written.into_iter().map(|it| it.actions(screen)).collect::<Result<Vec<_>>>()?;
    Ok(Plan { actions, tab: None })
}

impl Written {
    fn actions(self, screen: Screen) -> Result<Vec<Action>> {
        let held = |keys: Keys| Combination::held(keys.unwrap_or_default());
        let at = |x, y| screen.target(Pixel { x, y });
        let action = match self {
            Self::Screenshot => Action::Screenshot,
            Self::Click { x, y, button, keys } => match button {
                Button::Left => Action::click(at(x, y), MouseButton::Left, 1, &held(keys)?),
                Button::Right => Action::click(at(x, y), MouseButton::Right, 1, &held(keys)?),
                Button::Wheel => Action::click(at(x, y), MouseButton::Middle, 1, &held(keys)?),
                Button::Back => Action::navigate("back"),
                Button::Forward => Action::navigate("forward"),
            },
            Self::DoubleClick { x, y, keys } => Action::click(at(x, y), MouseButton::Left, 2, &held(keys)?),
            Self::Move { x, y, keys } => {
                Action::holding(&held(keys)?, vec![json!({ "op": "mouse_move", "target": at(x, y) })])
            }
            Self::Drag { path, keys } => screen.drag(&path, &held(keys)?)?,
            Self::Scroll { x, y, scroll_x, scroll_y, keys } => {
                return scrolls(screen, at(x, y), scroll_x, scroll_y, &held(keys)?);
            }
            Self::Type { text } => Action::type_text(&text),
            Self::Keypress { keys } => Action::Press(Combination::of(keys)?.chords()),
            Self::Wait => Action::wait(WAIT_SECONDS)?,
        };
        Ok(vec![action])
    }
}

/// One for each axis, and the longer first.
fn scrolls(screen: Screen, at: Value, right: f64, down: f64, held: &Combination) -> Result<Vec<Action>> {
    let across = (if right < 0.0 { Direction::Left } else { Direction::Right }, screen.distance(right));
    let along = (if down < 0.0 { Direction::Up } else { Direction::Down }, screen.distance(down));
    let (longer, shorter) = if across.1 > along.1 { (across, along) } else { (along, across) };
    let axes = [longer].into_iter().chain((shorter.1 > 0).then_some(shorter));
    axes.map(|(direction, pixels)| Action::scroll(Some(at.clone()), direction, pixels, held)).collect()
}
