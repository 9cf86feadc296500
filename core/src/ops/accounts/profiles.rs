//! Getting logins into a session: from a person, or from another profile.

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{sleep, timeout, timeout_at};

use super::walls::{DetectWall, wall_in};
use crate::browser::{ConnectionMode, Owner, Tab};
use crate::call::{Call, options};
use crate::desktop::has_display;
use crate::driver::launch;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Verdict, Verify, parse_url, quote};
use crate::observe::Conditions;
use crate::operation::operation;
use crate::ops::navigate::Goto;
use crate::runtime::{Context, Task, verified};
use crate::store;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Shows a page to a person, so that they can log in. It returns when they close it, or when `expect` holds. A headless
/// session uses its live view. If it has none, it needs a named profile, and loses its tabs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HandOver {
    /// A page that needs the login.
    pub url: String,
}
operation!(HandOver, "hand_over", Accounts, Edit -> (), Acts; NeedsNoBrowser);

impl Task for HandOver {
    /// Ten minutes, by default.
    const TIMEOUT_FACTOR: u32 = 60;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let engine = context.engine;
        engine.rules().check_address(&parse_url(&self.url)?)?;
        let needs_window = engine.browsers.launcher.is_headless() && engine.config.attach.is_none();
        let has_screen = has_display() || engine.config.browser_args.iter().any(|arg| arg.starts_with("--display"));
        let can_open_window = has_screen && engine.config.profile.is_some();
        if needs_window && (engine.attendance.has_viewer() || (engine.attendance.has_view() && !can_open_window)) {
            return self.in_view(context).await;
        }
        if needs_window && (engine.config.profile.is_none() || context.caller.owner != Owner::HOST) {
            return Err(Error::new(
                ErrorCode::Unsupported,
                "the browser has no window, and no profile of this caller's to open one on",
            )
            .with_hint("start the session with `view`, with a `profile`, or headed"));
        }
        if needs_window && !has_screen {
            return Err(Error::new(ErrorCode::Unsupported, "this machine has no display to open a window on")
                .with_hint("run `surehand view`, or start the session with `view`, and call again"));
        }
        let was_done = if needs_window {
            engine.browsers.end().await;
            let _headed = engine.browsers.launcher.show_window();
            let was_done = self.show(context, true).await;
            context.parent.pauses.during(engine.browsers.end()).await;
            was_done?
        } else {
            self.show(context, false).await?
        };
        if was_done { self.judge(context).await } else { Err(unfinished()) }
    }
}

fn unfinished() -> Error {
    Error::new(ErrorCode::NeedsHuman, "nobody has finished with the page by the deadline")
        .with_hint("ask the user, and call again")
}

impl HandOver {
    /// Shows the page in the current tab, and waits until the person has handed back.
    async fn in_view(&self, context: &Context<'_>) -> Result<Outcome<()>> {
        let shown = context.step(Goto::call(&self.url)).await;
        if let Some(error) = shown.error.filter(|_| shown.verify.verdict == Verdict::NotDone) {
            return Err(error);
        }
        context.report_progress("waiting for a person to take over in the live view".into());
        let tab = context.browser().await?.tab(context.caller.owner, None)?;
        let asked = context.engine.attendance.ask_for_help(tab.id, "The agent asks you to sign in.".into());
        if !context.before_deadline(asked).await.ok_or_else(unfinished)? {
            context.engine.check_open()?;
            return Err(
                Error::new(ErrorCode::Denied, "the person has declined to take over").with_hint("tell the user")
            );
        }
        self.judge(context).await
    }

    /// Whether the person was done in time. Closing a browser's only tab ends it, which saves the profile.
    async fn show(&self, context: &Context<'_>, is_only_tab: bool) -> Result<bool> {
        let browser = context.parent.pauses.during(context.engine.browsers.get(true)).await?;
        if browser.mode() == (ConnectionMode::Attached { is_remote: true }) {
            return Err(Error::new(ErrorCode::Unsupported, "the browser is on another host, where no person sees it")
                .with_hint("use a session without attach"));
        }
        let owner = context.caller.owner;
        let tab = if is_only_tab { browser.tab(owner, None)? } else { browser.open_tab(owner, false).await? };
        tab.show()?;
        // A login page may well come with HTTP 401, or a CAPTCHA.
        let shown = context.step(Goto::call(&self.url).tab(tab.id.to_string())).await;
        if let Some(error) = shown.error.filter(|_| shown.verify.verdict == Verdict::NotDone) {
            return Err(error);
        }
        let waited = timeout_at(context.deadline(), wait_for_person(context, &tab)).await;
        // What the person has typed so far is not for the caller.
        if !is_only_tab {
            let _ = tab.close().await;
        }
        waited.map_or(Ok(false), |ended| ended.map(|()| true))
    }

    /// Loads the page again to check the login, since a closed window proves nothing.
    async fn judge(&self, context: &Context<'_>) -> Result<Outcome<()>> {
        let expect = &context.action.expect;
        let goto = context.step(Goto::call(&self.url).maybe(expect.clone(), Call::expect_all));
        let Outcome { error, verify, ok, .. } = context.parent.pauses.during(goto).await;
        let wall = context.parent.pauses.during(context.step(DetectWall::call())).await;
        let has_wall = !wall.ok || wall.verify.wall.is_some();
        let (verdict, finding) = match expect {
            _ if !ok || (expect.is_some() && !has_wall) => (verify.verdict, &*verify.reason),
            _ if has_wall => (Verdict::Failed, &*wall.verify.reason),
            _ => (Verdict::Changed, "the page asks for no login; `expect` would prove it"),
        };
        let reason = format!("the person is done, and {finding}");
        Ok(Outcome { error, ..Outcome::new((), Verify { verdict, reason, wall: wall.verify.wall, ..verify }) })
    }
}

/// Waits until the tab is closed, or `expect` holds on a page with no login form. Fails if the browser dies.
async fn wait_for_person(context: &Context<'_>, tab: &Tab) -> Result<()> {
    let expect = context.action.expect.clone().unwrap_or_default();
    let conditions = Conditions { locator: context.locator(tab), expect: &expect };
    let is_through = async || {
        let all = conditions.of_page().await?;
        Ok::<_, Error>(!all.is_empty() && all.iter().all(|one| one.met) && wall_in(tab).await?.is_none())
    };
    loop {
        match tab.with(|_| ()) {
            Err(_) if tab.url().is_none() => return Ok(()),
            alive => alive?,
        }
        if timeout(8 * POLL_INTERVAL, is_through()).await == Ok(Ok(true)) {
            return Ok(());
        }
        sleep(POLL_INTERVAL).await;
    }
}

/// Creates a named profile from the cookies and site storage of a Chrome profile. The source is not changed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CloneProfile {
    /// A name for the new profile, to pass to a later session as `profile`. It must not be in use.
    pub name: String,
    /// The folder of a Chrome profile, or the name of a surehand profile. By default, the user's only Chrome profile.
    pub source: Option<String>,
}
operation!(CloneProfile, "clone_profile", Profiles, Secret -> (); NeedsNoBrowser, Unrecorded);
options!(CloneProfile { source: into String });

impl Task for CloneProfile {
    const TIMEOUT_FACTOR: u32 = 30;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let (home, name) = (context.engine.home.clone(), self.name.clone());
        let clone = move || launch::clone_profile(&home, self.source.as_deref().map(Path::new), &self.name);
        let mistaken = |error: Error| match error.code {
            ErrorCode::InvalidConfig => Error { code: ErrorCode::InvalidRequest, ..error },
            _ => error,
        };
        let cloned = store::unblock(clone).await.map_err(mistaken)?;
        let source = quote(&cloned.source.to_string_lossy());
        let mut outcome =
            verified((), format!("the profile {name} has a copy of {} bytes from {source}", cloned.bytes))?;
        let caveat = "a browser has it open, so its newest logins may be missing";
        outcome.verify.pending.extend(cloned.was_open.then(|| caveat.into()));
        Ok(outcome)
    }
}
