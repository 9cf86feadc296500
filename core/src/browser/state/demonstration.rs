//! A step of foreign input as a recording needs it: the call that would do the same.

use schemars::JsonSchema;
use serde::Deserialize;

use super::durable::Durable;
use super::input::MouseButton;

/// A page sends it as the step begins, and again whenever more of the input has come.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Demonstration {
    pub step: u32,
    /// `None` for keys that went to no control.
    pub element: Option<Durable>,
    /// What the pointer has to be on for the element to show.
    pub hovered: Option<Durable>,
    /// Where a drag ended.
    pub destination: Option<Durable>,
    pub is_secret: bool,
    pub input: DemonstratedInput,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum DemonstratedInput {
    Click {
        count: u8,
        button: MouseButton,
        modifiers: Vec<String>,
    },
    Tick {
        on: bool,
    },
    Drag,
    Press {
        keys: String,
    },
    /// The field's whole value.
    Fill {
        text: String,
    },
    /// What was added at the caret. `None` if more was done than typing.
    Type {
        text: Option<String>,
    },
    Select {
        options: Vec<String>,
    },
    /// A page learns only the files' names.
    Upload {
        names: Vec<String>,
    },
}
