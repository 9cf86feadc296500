//! What stopped an action from outside: a wall that is for a person to clear, or the policy.

use serde::Deserialize;

use super::evidence::{Evidence, Intent};
use super::failure::is_at_wall;
use crate::error::{Error, ErrorCode};
use crate::model::{Verdict, Verify, Wall};
use crate::netguard::READ_ONLY;
use crate::policy;

/// A CAPTCHA or an abuse notice, as the agent sees it.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Sighting {
    pub kind: Wall,
    /// Whether it stands before the whole page, and not just before one form.
    pub stops: bool,
}

pub(crate) fn needs_human(wall: Wall) -> Error {
    let (message, hint) = match wall {
        Wall::Abuse => ("the site has taken the requests for abuse, or for too many", "stop, and tell the user"),
        _ => ("a CAPTCHA stands in the way", "ask the user to clear it; detect_wall with `wait` waits for that"),
    };
    Error::new(ErrorCode::NeedsHuman, message).with_hint(hint)
}

impl Evidence {
    pub(super) fn wall(&self) -> Option<Wall> {
        let is_news = |seen: &Sighting| seen.stops || self.navigation.is_some() || !self.before.at_captcha;
        let is_sent_to_login = self.submitted() || self.navigation.as_ref().is_some_and(|to| to.redirected);
        let seen = self.page.wall.filter(is_news).map(|seen| seen.kind);
        seen.or(self.stopping_wall()).or((is_at_wall(self) && is_sent_to_login).then_some(Wall::Login))
    }

    /// The wall that the action has run into.
    pub(super) fn stopping_wall(&self) -> Option<Wall> {
        let is_throttled = self.navigation.as_ref().is_some_and(|to| to.in_main_frame && to.status == Some(429));
        let came_back = self.navigation.is_none() || self.form_came_back();
        let is_challenged = self.submitted() && came_back && !self.before.at_captcha;
        let has_moved = self.intent != Intent::State || self.navigation.is_some() || !self.before.at_captcha;
        let seen = self.page.wall.filter(|seen| (seen.stops && has_moved) || is_challenged);
        seen.map(|seen| seen.kind).or(is_throttled.then_some(Wall::Abuse))
    }

    /// The error that goes with a verdict of failure, if no other try could do better.
    pub fn obstacle(&self, verify: &Verify) -> Option<Error> {
        let blocked = self.requests.iter().find(|sent| sent.summary.blocked && sent.fails_the_action());
        let by_policy = blocked.map(|sent| {
            let option = sent.summary.error.as_deref().and_then(|error| error.rsplit(' ').next()).unwrap_or_default();
            match option {
                READ_ONLY => policy::read_only(sent.summary.to_string()),
                option => policy::denied(sent.summary.to_string(), option),
            }
        });
        self.stopping_wall().map(needs_human).or(by_policy).filter(|_| verify.verdict == Verdict::Failed)
    }
}
