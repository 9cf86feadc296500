//! Asking what stands before a page.

use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};

use crate::browser::{Document, Tab, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Verdict, Verify, Wall};
use crate::operation::operation;
use crate::page::snapshot::in_every_frame;
use crate::runtime::{Context, Task, compact_as};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A person needs longer than a page does.
const WAIT_TIMEOUT_FACTOR: u32 = 12;

page_calls!(Document: fn any_wall() -> Option<Wall>;);

/// Reports whether a CAPTCHA, an abuse notice or a login form blocks the page. It never solves or evades one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DetectWall {
    /// Whether to wait until a person has cleared it, for up to 2 minutes or `timeout_ms`.
    #[serde(default)]
    pub wait: bool,
}
operation!(DetectWall, "detect_wall", Accounts, Read -> WallFound; Unrecorded);
options!(DetectWall { wait: bool });

/// What blocks a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WallFound {
    /// The wall, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wall: Option<Wall>,
}

compact_as!(WallFound, |_| String::new());

impl Task for DetectWall {
    fn timeout_factor(&self) -> u32 {
        if self.wait { WAIT_TIMEOUT_FACTOR } else { 1 }
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<WallFound>> {
        let tab = context.tab().await?;
        let first = wall_in(&tab).await?;
        let mut wall = first;
        // A login form that appears once a CAPTCHA is solved is the caller's to fill, so the wait ends.
        let stands = |wall: Option<Wall>| wall.is_some() && (wall != Some(Wall::Login) || first == wall);
        let reason = first.map(|wall| format!("The agent waits for you to clear {}.", name_of(wall)));
        let mut help = pin!(context.engine.attendance.ask_for_help(tab.id, reason.unwrap_or_default()).fuse());
        while self.wait && stands(wall) && Instant::now() + POLL_INTERVAL < context.deadline() {
            if timeout(POLL_INTERVAL, &mut help).await == Ok(false) {
                break;
            }
            wall = wall_in(&tab).await?;
        }
        let (verdict, reason) = match (first, wall) {
            (_, Some(wall)) if self.wait && stands(Some(wall)) => (Verdict::Failed, format!("{} stays", name_of(wall))),
            (Some(first), _) if self.wait => (Verdict::Verified, format!("{} has been cleared", name_of(first))),
            (_, Some(wall)) => (Verdict::Observed, format!("{} stands in the way", name_of(wall))),
            (_, None) => (Verdict::Observed, "no wall is to be seen".into()),
        };
        let hint = "ask the user to clear it, in a browser that has a window or a live view";
        let error = (verdict == Verdict::Failed).then(|| Error::new(ErrorCode::NeedsHuman, &reason).with_hint(hint));
        Ok(Outcome { error, ..Outcome::new(WallFound { wall }, Verify { wall, ..Verify::new(verdict, reason) }) })
    }
}

pub(crate) async fn wall_in(tab: &Tab) -> Result<Option<Wall>> {
    let walls = in_every_frame(tab, async |document: Document| document.any_wall().await).await?;
    Ok(walls.into_iter().filter_map(|(_, wall)| wall).min_by_key(|wall| *wall == Wall::Login))
}

fn name_of(wall: Wall) -> &'static str {
    match wall {
        Wall::Login => "the login form",
        Wall::Captcha => "the CAPTCHA",
        Wall::Abuse => "the abuse notice",
    }
}
