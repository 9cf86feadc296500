//! At a CAPTCHA or another wall, the run waits for a person or ends.

use super::executor::Executor;
use super::record::RunResult;
use crate::error::{Error, ErrorCode};
use crate::model::{Outcome, Verdict, Wall};
use crate::ops::{DetectWall, HandOver, Observe};

impl Executor<'_> {
    /// A login form is left to the navigator, which may have a secret for it.
    pub(super) async fn handle_wall(&mut self, Outcome { error, verify, .. }: &Outcome) -> RunResult {
        let needs_human = error.as_ref().is_some_and(|error| error.code == ErrorCode::NeedsHuman);
        match verify.wall {
            Some(Wall::Abuse) => {
                self.stop_at(verify.wall, "the site has refused the run, as too many requests or as abuse")
            }
            Some(Wall::Captcha) => self.hand_over(verify.wall, "a CAPTCHA stands in the way").await,
            wall if needs_human => self.hand_over(wall, &verify.reason).await,
            _ => Ok(()),
        }
    }

    /// The run goes on only once the page shows that the wall is gone.
    pub(super) async fn hand_over(&mut self, wall: Option<Wall>, why: &str) -> RunResult {
        let (engine, url) = (self.context.engine, self.verify.url.clone());
        let has_window = !engine.browsers.launcher.is_headless() || engine.config.attach.is_some();
        let is_shown = has_window || engine.attendance.has_view();
        let request = match () {
            () if self.context.caller.is_unattended && !engine.attendance.has_viewer() => None,
            () if is_shown => Some(DetectWall::call().wait(true).into()),
            () => engine.config.profile.as_ref().and(url).map(|url| HandOver::call(url).into()),
        };
        let Some(request) = request else { return self.stop_at(wall, why) };
        let place = if is_shown && !has_window { "the live view" } else { "the browser's window" };
        self.context.report_progress(format!("waiting for a person in {place}, as {why}"));
        self.inputs.has_gap = true;
        let waited = self.execute(request).await?;
        if !waited.ok || waited.verify.verdict == Verdict::Observed {
            return self.stop_at(wall, why);
        }
        Ok(self.execute(Observe::call().into()).await.map(drop)?)
    }

    fn stop_at(&mut self, wall: Option<Wall>, why: &str) -> RunResult {
        self.verify.wall = wall;
        let hint = match wall {
            Some(Wall::Abuse) => "tell the user, and do not try again soon",
            _ => "run it with a view, headed or with a profile, so that a person can clear the way",
        };
        Err(Error::new(ErrorCode::NeedsHuman, why).with_hint(hint).into())
    }
}
