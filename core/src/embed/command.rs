//! What the `surehand` command needs of the engine beyond its stable API.

use std::fs::File;
use std::future::Future;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use serde_json::Value;

pub use crate::approval::RememberedApprovals;
use crate::browser::Owner;
use crate::call::millis;
use crate::configuration::{self, Setup, home_of};
use crate::error::{Error, Result};
use crate::llm::{Choice, Role};
pub use crate::model::exact_numbers::{parse_exactly, with_plain_numbers};
use crate::model::{ApprovalRequest, Approver, Config, Consent, Outcome, Policy, ToolResult, Verdict, Verify};
use crate::operation::Operation;
use crate::ops::Api;
use crate::policy;
use crate::runtime::Caller;
use crate::session::{Client, Session};
use crate::store;
use crate::tools;
pub use crate::tools::Toolset;
use crate::workflows::agent::instructions;

/// Parses a request. One of `api` keeps its numbers exact.
pub fn parse_request(json: &[u8]) -> serde_json::Result<Value> {
    let request: Value = serde_json::from_slice(json)?;
    match request["op"] == Api::NAME {
        true => parse_exactly(&String::from_utf8_lossy(json)),
        false => Ok(request),
    }
}

/// Starts the session's browser now, and says what its options could not give it.
pub async fn start(session: &Session) -> Result<Vec<String>> {
    session.start().await.map(|()| session.0.engine.browsers.take_remarks())
}

/// Whether its browser has been started, and has not ended.
pub fn has_browser(session: &Session) -> bool {
    session.0.engine.started().is_some_and(|browser| !browser.has_ended())
}

fn seated(session: &Session, caller: Caller) -> Session {
    Session(Arc::new(Client { engine: Arc::clone(&session.0.engine), caller }))
}

/// The same browser for another client, who has tabs of its own and sees no others.
pub fn guest(session: &Session) -> Session {
    static GUESTS: AtomicU64 = AtomicU64::new(1);
    seated(session, Caller { owner: Owner(GUESTS.fetch_add(1, Ordering::Relaxed)), ..Caller::default() })
}

/// Closes a guest's tabs.
pub async fn see_out(guest: &Session) {
    let Client { engine, caller } = &*guest.0;
    engine.forget_caller(caller.owner);
    while let Some(tab) = engine.started().and_then(|browser| browser.tab(caller.owner, None).ok()) {
        if tab.close().await.is_err() {
            break;
        }
    }
}

/// The same session, in which approvals are asked for unless the operator says otherwise: by `ask`, if it is given.
pub fn asking<F: Future<Output: Into<Consent>> + Send + 'static>(
    session: &Session,
    ask: Option<impl Fn(ApprovalRequest) -> F + Send + Sync + 'static>,
) -> Session {
    seated(session, Caller { approver: ask.map(Approver::new), asks_by_default: true, ..session.0.caller.clone() })
}

/// The same session, in which a procedure may have only these operations as steps.
pub fn offering(session: &Session, steps: Arc<[String]>) -> Session {
    seated(session, Caller { offered: Some(steps), ..session.0.caller.clone() })
}

/// The same session, which is traced unless the operator says otherwise.
pub fn traced(session: &Session) -> Session {
    seated(session, Caller { traces_by_default: true, ..session.0.caller.clone() })
}

/// The same session, whose long calls tell how they are getting on.
pub fn reporting(session: &Session, tell: impl Fn(&str) + Send + Sync + 'static) -> Session {
    seated(session, Caller { on_progress: Some(Arc::new(tell)), ..session.0.caller.clone() })
}

/// The same session, which opens no dialog on the desktop.
pub fn unattended(session: &Session) -> Session {
    seated(session, Caller { is_unattended: true, ..session.0.caller.clone() })
}

/// The policy that a session with these options would have now.
pub fn policy_of(config: Config) -> Result<Policy> {
    Setup::of(config).map(|setup| setup.config.policy)
}

/// Whether an option of the policy, written as in a variable, allows nothing that a default forbids.
pub fn only_tightens(variable: &str, value: &str) -> bool {
    configuration::policy_in(variable, value).is_ok_and(|policy| !policy::loosens(Policy::default(), policy))
}

/// Whether `held` has every rule of `wanted`.
pub fn satisfies(held: &Policy, wanted: &Policy) -> bool {
    policy::satisfies(held, wanted)
}

/// `wanted`, as far as `floor` lets it.
pub fn on_floor(floor: Policy, wanted: Policy) -> Policy {
    policy::on_floor(floor, wanted)
}

/// An operation's outcome as text. `warning` is a line to stand before what the page wrote.
pub fn result_of(name: &str, outcome: Outcome, warning: Option<&str>) -> ToolResult {
    tools::result_of(name, outcome, warning)
}

/// The answer to a job of the command's own that is done.
pub fn verified(reason: impl Into<String>, began: Instant) -> Outcome {
    Outcome::new(Value::Null, Verify { elapsed_ms: millis(began.elapsed()), ..Verify::new(Verdict::Verified, reason) })
}

/// The answer to a start, with what it has to remark.
pub fn started(reason: impl Into<String>, began: Instant, remarks: Vec<String>) -> Outcome {
    let mut outcome = verified(reason, began);
    outcome.verify.late = remarks;
    outcome
}

/// The answer to a request of the command's own that changes no page.
pub fn observed(reason: impl Into<String>) -> Outcome {
    Outcome::new(Value::Null, Verify::new(Verdict::Observed, reason))
}

/// The answer to a call that may have sent input before it was lost sight of.
pub fn unsettled(error: Error) -> Outcome {
    Outcome::cut_short(Verdict::Unsettled, error)
}

/// What the user has approved from now on.
pub fn remembered_approvals() -> Result<RememberedApprovals> {
    RememberedApprovals::of(&home_of(None))
}

/// The folder of the user's state.
pub fn home() -> Option<PathBuf> {
    store::home()
}

/// The place of a file or folder in `SUREHAND_HOME`.
pub fn in_home(name: &str) -> Result<PathBuf> {
    home_of(None).file(name)
}

/// Opens a file that only this user can reach, and makes it and its folder if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    store::open_private(path)
}

/// Waits for the sole right to change a file, which lasts until this is dropped.
pub fn lock(path: &Path) -> Result<File> {
    store::lock(path)
}

/// Replaces a file in one step, with a private one. A link is written through.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    store::replace(path, content)
}

/// 32 hexadecimal digits that nobody can guess.
pub fn token() -> Result<String> {
    Ok(store::hex(&store::random::<16>()?))
}

/// Whether one of the user's own browsers is running.
pub fn is_users_browser_open() -> bool {
    crate::driver::launch::user_data_folders().iter().any(|folder| crate::driver::launch::is_open(folder))
}

/// Whether these options, the environment or `config.toml` name a profile, or a browser to attach to.
pub fn names_browser(config: Config) -> Result<bool> {
    Setup::of(config).map(|setup| setup.config.profile.is_some() || setup.config.attach.is_some())
}

/// What the protocol says of one operation, with `$defs` of its own.
pub fn operation(name: &str) -> Option<Value> {
    crate::catalogue::operation(name)
}

/// Says what is wrong with a request, without running it.
pub fn check(request: Value) -> Result<()> {
    crate::catalogue::check(request).map(drop)
}

/// Says what a session with these options would lack for a run.
pub fn check_models(config: Config) -> Result<()> {
    let models = Setup::of(config)?.config.models;
    [Role::Planner, Role::Navigator, Role::Validator]
        .into_iter()
        .try_for_each(|role| Choice::of(role, &models).map(drop))
}

/// The user's file of one of the standing instructions. If there is none, it is made with the default text.
pub fn instructions_file(name: &str) -> Result<PathBuf> {
    let default = instructions::DEFAULTS.into_iter().find(|(known, _)| *known == name).map(|(_, text)| text.into());
    instructions::shelf(&home_of(None))?
        .change(&store::Name::new(name)?, |_, old| Ok(default.filter(|_| old.is_none())))
}
