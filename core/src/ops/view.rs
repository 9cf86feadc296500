//! Opens the live view.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::Outcome;
use crate::operation::operation;
use crate::runtime::{Context, Task, compact_as, observed};

/// Returns the URL of the session's live view, where a person can watch, approve and take over. Anyone with the URL can
/// do all that: treat it as a password, and never give it to a model.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ViewUrl {}
operation!(ViewUrl, "view_url", Debugging, Secret -> ViewInfo; NeedsNoBrowser, Untraced, NeverAStep);

/// Where a person opens the live view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ViewInfo {
    /// An `http://` URL on loopback.
    pub url: String,
}
compact_as!(ViewInfo, |it| it.url.clone());

impl Task for ViewUrl {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ViewInfo>> {
        observed(ViewInfo { url: context.dispatch.open_view()? }, "the live view is being served")
    }
}
