//! Choosing from a list, of the browser's or of the page's own making.

mod choices;
mod custom;
mod native;

pub(super) use choices::Choices;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::several::{Several, several};
use super::{Act, Action};
use crate::error::{Error, ErrorCode, Result};
use crate::locate::{Kind, Use};
use crate::model::Target;
use crate::operation::operation;
use crate::verdict::Claim;

const MOST_OPTIONS: usize = 200;

/// Chooses in a list, a dropdown or an autocomplete field: it opens it, searches if need be, and checks the choice.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Select {
    /// The list, or the control that opens it.
    pub target: Target,
    /// The option's label, or else its value. A list of them chooses several.
    pub option: OptionNames,
}
operation!(Select, "select", Input, Edit -> (), Acts);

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

    fn target(&self) -> Option<(&Target, Use)> {
        Some((&self.target, Use::Choose))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        match act.aimed()?.facts.kind {
            Kind::List => native::select(act, self.option.all()).await,
            Kind::Suggesting => native::take_suggestion(act, self.option.all()).await,
            _ => custom::select(act, self.option.all()).await,
        }
    }
}

fn takes_one(list: &str) -> Error {
    Error::invalid(format!("{list} takes exactly one option"))
}
