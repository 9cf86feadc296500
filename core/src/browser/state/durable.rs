//! What a page says of how to find an element on another day.

use schemars::JsonSchema;
use serde::Deserialize;

use super::input::Point;
use crate::model::Target;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Durable {
    /// Its role, name and surroundings, if a snapshot lists it.
    pub target: Option<Target>,
    /// If it has no twin: the same, but of its surroundings only what names its record is demanded.
    pub lenient: Option<Target>,
    /// If a text with a number tells it from a few twins: the same by their order instead.
    pub by_order: Option<Target>,
    /// Its test id, id or text.
    pub selector: Option<Target>,
    /// The texts of its row that no twin has.
    pub cells: Vec<Cell>,
    pub has_twins: bool,
    /// Where in a picture a point that was given lies.
    pub position: Option<Point>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Cell {
    pub text: String,
    /// What `near` takes before the text, to mean only that column.
    pub place: String,
}
