//! What stopped an action from outside: a wall that is for a person to clear, or the policy.

use crate::browser::{Document, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Verdict, Wall};
use crate::netguard::READ_ONLY;
use crate::policy;
use crate::verdict::{Observation, SeenWall};

page_calls!(Document: fn wall() -> Option<SeenWall>;);

pub(crate) fn needs_human(wall: Wall) -> Error {
    let hint = match wall {
        Wall::Abuse => "stop, and tell the user",
        _ => "ask the user to clear it; detect_wall with `wait` waits for that",
    };
    Error::new(ErrorCode::NeedsHuman, wall.in_words()).with_hint(hint)
}

/// The error for a `failed` verdict that a retry cannot fix.
pub(crate) fn obstacle(seen: &Observation, verdict: Verdict) -> Option<Error> {
    let blocked = seen.requests.iter().find(|request| request.summary.blocked && request.fails_the_action());
    let by_policy = blocked.map(|request| match request.blocked_by.as_deref().unwrap_or_default() {
        READ_ONLY => policy::read_only(request.summary.to_string()),
        option => policy::denied(request.summary.to_string(), option),
    });
    seen.stopping_wall().map(needs_human).or(by_policy).filter(|_| verdict == Verdict::Failed)
}

/// The CAPTCHA or abuse notice that stands before the whole of a tab's page.
pub(crate) async fn stopping_wall(tab: &Tab) -> Result<Option<Wall>> {
    let Some(main) = tab.documents()?.into_iter().find(|document| document.parent.is_none()) else { return Ok(None) };
    Ok(main.wall().await?.filter(|seen| seen.stops).map(|seen| seen.kind))
}
