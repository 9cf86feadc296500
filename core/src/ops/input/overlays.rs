//! Cookie banners and advertising popups.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::click::Click;
use crate::browser::{Document, Tab, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Verdict, Verify};
use crate::operation::operation;
use crate::page::locate::{Element, Offer};
use crate::page::snapshot::in_every_frame;
use crate::runtime::{Context, StepRunner, Steps, Task};

const MOST_CLICKS: u32 = 6;

page_calls!(Document: fn find_overlay(shunned: &[OverlayControl]) -> Offer<OverlayPlan>;);

/// Closes cookie banners and newsletter popups. It declines where it can, agrees to nothing but cookies, and reports
/// what it left open.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DismissOverlays {
    /// Whether to leave a banner open if accepting is the only way to close it.
    #[serde(default)]
    pub never_accept: bool,
}
operation!(DismissOverlays, "dismiss_overlays", Input, Input -> Steps);
options!(DismissOverlays { never_accept: bool });

/// What a control of an overlay does.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum OverlayControl {
    Decline,
    /// Keeps the choices as they are, with nothing optional ticked.
    Save,
    Settings,
    Close,
    Accept,
}

/// Why an overlay is left open, the most serious first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LeftBecause {
    Terms,
    Stuck,
    Typed,
    Unknown,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged)]
enum OverlayPlan {
    Take(OverlayControl),
    Leave(LeftBecause),
}

impl LeftBecause {
    fn describe(self, control: &Element) -> String {
        let why = match self {
            Self::Terms => ", as it asks for more than consent to cookies",
            Self::Stuck => "",
            Self::Typed => ", as it holds typed text",
            Self::Unknown => ", as it is not known to be safe to close",
        };
        format!("the overlay with {} [e{}] stays{why}", control.mention, control.number)
    }
}

impl Task for DismissOverlays {
    const TIMEOUT_FACTOR: u32 = MOST_CLICKS;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Steps>> {
        let tab = context.tab().await?;
        let mut job = StepRunner::new(context, Some(tab.id.to_string()));
        let mut shunned = Vec::from_iter(self.never_accept.then_some(OverlayControl::Accept));
        let (mut done, mut clicked, mut left) = (Vec::new(), Vec::new(), None);
        while let Some((control, plan)) = find(context, &tab, &shunned).await? {
            let name = &control.mention;
            let is_stuck = clicked.contains(&control.number) || clicked.len() == MOST_CLICKS as usize;
            let action = match plan {
                OverlayPlan::Take(action) if !is_stuck => action,
                // The app's own dialog is no banner, so the job is done.
                OverlayPlan::Leave(because @ (LeftBecause::Typed | LeftBecause::Unknown)) => {
                    left = Some(because.describe(&control));
                    break;
                }
                _ => {
                    let because = if let OverlayPlan::Leave(because) = plan { because } else { LeftBecause::Stuck };
                    let error = Error::new(ErrorCode::Covered, because.describe(&control));
                    let error =
                        error.with_hint("take a snapshot and choose a control; ask the user before you agree to terms");
                    let verdict = if clicked.is_empty() { Verdict::NotDone } else { Verdict::Failed };
                    return Ok(job.end(Outcome::cut_short(verdict, error)));
                }
            };
            let outcome = job.step(Click::call(control.target())).await;
            if !outcome.ok {
                return Ok(job.stopped_by(outcome));
            }
            clicked.push(control.number);
            match action {
                OverlayControl::Settings => shunned.push(action),
                OverlayControl::Decline | OverlayControl::Save => done.push(format!("declined by {name}")),
                OverlayControl::Close => done.push(format!("closed by {name}")),
                OverlayControl::Accept => done.push(format!("accepted by {name}, for want of a way to decline")),
            }
        }
        let gone = (!done.is_empty()).then(|| format!("the overlay is gone: {}", done.join("; ")));
        let reason = match (gone, left) {
            (None, None) => "no cookie banner or popup is to be seen".into(),
            (gone, left) => Vec::from_iter(gone.into_iter().chain(left)).join("; "),
        };
        Ok(job.end(Outcome::new(Value::Null, Verify::new(Verdict::Verified, reason))))
    }
}

/// The next control to click, or else a control of an overlay that is left open.
async fn find(context: &Context<'_>, tab: &Tab, shunned: &[OverlayControl]) -> Result<Option<(Element, OverlayPlan)>> {
    let ask =
        async |document: Document| Element::offered(document.find_overlay(shunned), &context.engine.pages.refs).await;
    let found = in_every_frame(tab, ask).await?.into_iter().filter_map(|(_, found)| found);
    Ok(found.min_by_key(|(_, plan)| if let OverlayPlan::Leave(because) = plan { Some(*because) } else { None }))
}
