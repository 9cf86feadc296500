//! What a provider's action comes to, in the terms of the catalogue.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::keys::Combination;
use crate::browser::{MouseButton, Point};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{clip, plain_problem};
use crate::ops::Direction;
use crate::page::locate::Rect;

const LONGEST_WAIT_SECONDS: f64 = 30.0;
const MOST_REPEATS: usize = 100;
const MOST_POINTS: usize = 100;
/// How far one notch of a wheel scrolls.
const NOTCH_PIXELS: u32 = 100;

/// One action of a model. Its points are in CSS pixels.
pub(super) enum Action {
    /// A request that acts, after which the model wants to see the page.
    Act(Value),
    /// A request whose answer is text.
    Read(Value),
    /// Requests between which a key or a button stays down.
    Gesture(Gesture),
    Press(String),
    Screenshot,
    Zoom(Rect),
    Find(String),
    /// Gives a text to a field or a list, whichever the target is.
    SetValue {
        target: Value,
        text: String,
    },
    /// Needs nothing of the page.
    Say(String),
}

pub(super) struct Gesture {
    pub steps: Vec<Value>,
    /// The step whose verdict is that of the whole, if all are ok.
    pub judged: usize,
    /// How many of the first steps only press modifiers.
    pub prelude: usize,
}

/// What one call of a model asks for.
pub(super) struct Plan {
    /// For each action as the model wrote it, its parts. Only a scroll along both axes has two.
    pub actions: Vec<Vec<Action>>,
    pub tab: Option<String>,
}

impl Plan {
    /// For a browser tool, whose calls have one action and may name a tab.
    pub fn in_tab(action: Action, input: &Value) -> Result<Self> {
        let tab: Option<String> = read(input["tab_id"].clone())?;
        Ok(Self { actions: vec![vec![action]], tab: tab.filter(|tab| !tab.is_empty()) })
    }
}

/// A pixel of a screenshot.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Pixel {
    pub x: f64,
    pub y: f64,
}

/// What a model's coordinates are read against.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    /// How many pixels of the model's last screenshot make a CSS pixel.
    pub scale: f64,
    pub pointer: Option<Point>,
}

impl Screen {
    pub fn target(self, Pixel { x, y }: Pixel) -> Value {
        json!({ "x": x / self.scale, "y": y / self.scale })
    }

    pub fn pointer(self) -> Result<Pixel> {
        let nowhere = || Error::invalid("the pointer is not on the page yet").with_hint("give a coordinate");
        self.pointer.map(|Point { x, y }| Pixel { x: x * self.scale, y: y * self.scale }).ok_or_else(nowhere)
    }

    pub fn distance(self, pixels: f64) -> u32 {
        (pixels.abs() / self.scale).round() as u32
    }

    pub fn zoom(self, [left, top, right, bottom]: [f64; 4]) -> Result<Action> {
        match left < right && top < bottom {
            true => Ok(Action::Zoom(Rect { left, top, right, bottom }.scaled(self.scale.recip()))),
            false => Err(Error::invalid("the region is empty").with_hint("give its left, top, right and bottom")),
        }
    }

    /// `drag` counts its waypoints from an element, so a longer path is walked with the button down.
    pub fn drag(self, path: &[Pixel], held: &Combination) -> Result<Action> {
        let at = |op: &str, pixel: &Pixel| json!({ "op": op, "target": self.target(*pixel) });
        let steps = match path {
            [from, to] => vec![json!({ "op": "drag", "target": self.target(*from), "to": self.target(*to) })],
            [from, between @ .., to] if path.len() <= MOST_POINTS => {
                let moves = between.iter().map(|pixel| at("mouse_move", pixel));
                [at("mouse_down", from)].into_iter().chain(moves).chain([at("mouse_up", to)]).collect()
            }
            _ => return Err(Error::invalid(format!("a drag's path has from 2 to {MOST_POINTS} points"))),
        };
        Ok(Action::holding(held, steps))
    }
}

impl Action {
    pub fn click(target: Value, button: MouseButton, count: u8, held: &Combination) -> Self {
        let mut request = json!({ "op": "click", "target": target });
        // A recording keeps every field that is given.
        let options = [
            ("button", json!(button), button != MouseButton::Left),
            ("count", json!(count), count != 1),
            ("modifiers", json!(held.modifiers()), !held.modifiers().is_empty()),
        ];
        for (name, value, _) in options.into_iter().filter(|(.., is_wanted)| *is_wanted) {
            request[name] = value;
        }
        Self::Act(request)
    }

    pub fn on(op: &str, target: Value) -> Self {
        Self::Act(json!({ "op": op, "target": target }))
    }

    pub fn navigate(url: &str) -> Self {
        Self::Act(match url.trim().to_lowercase().as_str() {
            op @ ("back" | "forward" | "reload") => json!({ "op": op }),
            _ => json!({ "op": "goto", "url": url }),
        })
    }

    pub fn type_text(text: &str) -> Self {
        Self::Act(json!({ "op": "type_text", "text": text }))
    }

    pub fn press(chords: &str, repeat: Option<usize>) -> Result<Self> {
        match repeat.unwrap_or(1) {
            times @ 1..=MOST_REPEATS => Ok(Self::Press(vec![chords; times].join(" "))),
            _ => Err(Error::invalid(format!("repeat is from 1 to {MOST_REPEATS}"))),
        }
    }

    pub fn scroll(target: Option<Value>, direction: Direction, pixels: u32, held: &Combination) -> Result<Self> {
        if pixels == 0 {
            return Err(Error::invalid("the distance to scroll is 0"));
        }
        let request = json!({ "op": "scroll", "target": target, "direction": direction, "pixels": pixels });
        Ok(Self::holding(held, vec![request]))
    }

    pub fn wait(seconds: f64) -> Result<Self> {
        pause(seconds).map(Self::Act)
    }

    pub fn hold(keys: &Combination, seconds: f64) -> Result<Self> {
        let key = |op: &str| json!({ "op": op, "key": keys.chords() });
        Ok(Self::Gesture(Gesture {
            steps: vec![key("key_down"), pause(seconds)?, key("key_up")],
            judged: 0,
            prelude: 0,
        }))
    }

    pub fn read_page(within: Option<Value>, filter: Option<Filter>) -> Self {
        let only = matches!(filter, Some(Filter::Interactive)).then_some("controls");
        Self::Read(json!({ "op": "snapshot", "within": within, "only": only }))
    }

    /// The steps, with the modifiers down. The last step is the one that counts.
    pub fn holding(held: &Combination, mut steps: Vec<Value>) -> Self {
        let (key, last) = (held.chords(), steps.len().saturating_sub(1));
        let prelude = usize::from(!key.is_empty());
        if prelude > 0 {
            steps.insert(0, json!({ "op": "key_down", "key": key }));
            steps.push(json!({ "op": "key_up", "key": key }));
        }
        Self::Gesture(Gesture { steps, judged: prelude + last, prelude })
    }

    /// Whether a screenshot should follow it.
    pub fn changes_view(&self) -> bool {
        matches!(self, Self::Act(_) | Self::Gesture(_) | Self::Press(_) | Self::SetValue { .. })
    }
}

/// Which lines of a page to read.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Filter {
    All,
    Interactive,
}

/// A ref is never read as a name or a selector.
pub(super) fn by_ref(reference: &str) -> Value {
    json!({ "ref": reference })
}

pub(super) fn notches(count: u32) -> u32 {
    count.saturating_mul(NOTCH_PIXELS)
}

fn pause(seconds: f64) -> Result<Value> {
    match (0.0..=LONGEST_WAIT_SECONDS).contains(&seconds) {
        true => Ok(json!({ "op": "wait_for", "time_ms": (seconds * 1000.0).round() as u64 })),
        false => {
            Err(Error::new(ErrorCode::LimitExceeded, format!("a wait is from 0 to {LONGEST_WAIT_SECONDS} seconds")))
        }
    }
}

pub(super) fn read<T: DeserializeOwned>(input: Value) -> Result<T> {
    serde_json::from_value(input).map_err(|error| {
        Error::invalid(format!("the action cannot be read: {}", clip(&plain_problem(&error.to_string()), 600)))
    })
}

/// Reads the input of a tool whose name is the action, as an enum with the tag `action`.
pub(super) fn read_member<T: DeserializeOwned>(name: &str, input: &Value) -> Result<T> {
    let mut fields = input.as_object().cloned().ok_or_else(|| Error::invalid("the action's input is not an object"))?;
    fields.insert("action".into(), name.into());
    read(fields.into())
}
