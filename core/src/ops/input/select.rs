//! Choosing from a list, of the browser's or of the page's own making.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorCode, Result};
use crate::model::{Several, Target, several};
use crate::operation::operation;
use crate::page::locate::{Aim, ControlKind, Use};
use crate::runtime::{Act, Action};
use crate::verdict::Postcondition;
use crate::widgets::custom_list;
use crate::widgets::native_list;

const MOST_OPTIONS: usize = 200;

/// Selects an option in a list, dropdown or autocomplete. It opens it, searches if needed, and checks the result.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Select {
    /// The list, or the control that opens it.
    pub target: Target,
    /// The option's label or value. A list selects several.
    pub option: OptionNames,
}
operation!(Select, "select", Input, Edit -> (), Acts;
    DefaultTool, SetsField, Repeatable, EntersValue, RunTool(&["target", "option"]));

/// One option's label or value, or a list of them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OptionNames(Several<String>);
several!(OptionNames of String: &str, String, &String);

impl OptionNames {
    pub(super) fn all(&self) -> &[String] {
        self.0.all()
    }
}

impl Action for Select {
    fn validate(&self) -> Result<()> {
        match self.option.all().len() {
            ..=MOST_OPTIONS => Ok(()),
            _ => Err(Error::new(ErrorCode::LimitExceeded, format!("select takes at most {MOST_OPTIONS} options"))),
        }
    }

    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, Use::Choose))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        match act.aimed()?.facts.kind {
            ControlKind::List => native_list::select(act, self.option.all()).await,
            ControlKind::Suggesting => native_list::take_suggestion(act, self.option.all()).await,
            _ => custom_list::select(act, self.option.all()).await,
        }
    }
}
