//! The actions of Anthropic's computer toolset, which are also those of its earlier tool `computer`.

use serde::Deserialize;
use serde_json::json;

use crate::browser::MouseButton;
use crate::error::Result;
use crate::ops::Direction;
use crate::tools::computer::action::{Action, Pixel, Screen, notches};
use crate::tools::computer::keys::{Combination, sequence};

type Coordinate = [f64; 2];

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum Member {
    Screenshot,
    Zoom {
        region: [f64; 4],
    },
    CursorPosition,
    LeftClick(Pointing),
    RightClick(Pointing),
    MiddleClick(Pointing),
    DoubleClick(Pointing),
    TripleClick(Pointing),
    MouseMove {
        coordinate: Coordinate,
    },
    LeftMouseDown {
        coordinate: Option<Coordinate>,
    },
    LeftMouseUp {
        coordinate: Option<Coordinate>,
    },
    /// The oldest version gives no start, and drags from the pointer.
    LeftClickDrag {
        start_coordinate: Option<Coordinate>,
        coordinate: Coordinate,
        text: Option<String>,
    },
    Scroll {
        scroll_direction: Direction,
        scroll_amount: u32,
        coordinate: Option<Coordinate>,
        text: Option<String>,
    },
    Type {
        text: String,
    },
    Key {
        text: String,
        repeat: Option<usize>,
    },
    HoldKey {
        text: String,
        duration: f64,
    },
    Wait {
        duration: f64,
    },
}

#[derive(Deserialize)]
pub(super) struct Pointing {
    coordinate: Option<Coordinate>,
    /// The modifiers to hold.
    #[serde(alias = "key")]
    text: Option<String>,
}

fn pixel([x, y]: Coordinate) -> Pixel {
    Pixel { x, y }
}

impl Member {
    pub fn action(self, screen: Screen) -> Result<Action> {
        let or_pointer =
            |coordinate: Option<Coordinate>| coordinate.map_or_else(|| screen.pointer(), |at| Ok(pixel(at)));
        let target = |coordinate: Option<Coordinate>| coordinate.map(|at| screen.target(pixel(at)));
        let click = |Pointing { coordinate, text }: Pointing, button, count| -> Result<Action> {
            Ok(Action::click(screen.target(or_pointer(coordinate)?), button, count, &Combination::held(text)?))
        };
        match self {
            Self::Screenshot => Ok(Action::Screenshot),
            Self::Zoom { region } => screen.zoom(region),
            Self::CursorPosition => screen.pointer().map(|Pixel { x, y }| Action::Say(format!("X={x:.0},Y={y:.0}"))),
            Self::LeftClick(at) => click(at, MouseButton::Left, 1),
            Self::RightClick(at) => click(at, MouseButton::Right, 1),
            Self::MiddleClick(at) => click(at, MouseButton::Middle, 1),
            Self::DoubleClick(at) => click(at, MouseButton::Left, 2),
            Self::TripleClick(at) => click(at, MouseButton::Left, 3),
            Self::MouseMove { coordinate } => Ok(Action::on("mouse_move", screen.target(pixel(coordinate)))),
            Self::LeftMouseDown { coordinate } => Ok(Action::on("mouse_down", json!(target(coordinate)))),
            Self::LeftMouseUp { coordinate } => Ok(Action::on("mouse_up", json!(target(coordinate)))),
            Self::LeftClickDrag { start_coordinate, coordinate, text } => {
                screen.drag(&[or_pointer(start_coordinate)?, pixel(coordinate)], &Combination::held(text)?)
            }
            Self::Scroll { scroll_direction, scroll_amount, coordinate, text } => {
                let at = or_pointer(coordinate).ok().map(|at| screen.target(at));
                Action::scroll(at, scroll_direction, notches(scroll_amount), &Combination::held(text)?)
            }
            Self::Type { text } => Ok(Action::type_text(&text)),
            Self::Key { text, repeat } => Action::press(&sequence(&text)?, repeat),
            Self::HoldKey { text, duration } => Action::hold(&Combination::of([text])?, duration),
            Self::Wait { duration } => Action::wait(duration),
        }
    }
}
