//! What the `surehand` command needs of the engine beyond its stable API.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value;

pub use crate::approval::RememberedApprovals;
use crate::browser::Owner;
use crate::catalogue;
use crate::configuration::Setup;
pub use crate::configuration::only_tightens;
pub use crate::desktop::has_display;
use crate::driver::launch;
use crate::error::Result;
pub use crate::error::without_os_code;
use crate::llm::{Choice, Role};
pub use crate::model::exact_numbers::{parse_exactly, with_plain_numbers};
pub use crate::model::problem::plain_problem;
use crate::model::{ApprovalRequest, Approver, Config, Consent, Outcome, Policy, Verdict, Verify};
use crate::operation::{Effect, Group};
use crate::policy;
use crate::runtime::Caller;
use crate::session::{Client, Session};
use crate::store::{self, Home};
pub use crate::store::{home, lock, open_private, replace};
pub use crate::tools::untrusted::leading_ref;
pub use crate::tools::{Toolset, result_of};
pub use crate::view::View;
use crate::view::{self, LiveView};
use crate::workflows::agent::instructions;

/// Starts the session's browser now. Returns a warning for each option that could not be applied.
pub async fn start(session: &Session) -> Result<Vec<String>> {
    session.start().await.map(|()| session.0.engine.browsers.take_remarks())
}

/// Whether its browser has been started, and has not ended.
pub fn has_browser(session: &Session) -> bool {
    session.0.engine.running_browser().is_some_and(|browser| !browser.has_ended())
}

/// The same browser for another client, who has tabs of its own and sees no others.
pub fn with_own_tabs(session: &Session) -> Session {
    static NEXT_OWNER: AtomicU64 = AtomicU64::new(1);
    session.with_caller(|_| Caller { owner: Owner(NEXT_OWNER.fetch_add(1, Ordering::Relaxed)), ..Caller::default() })
}

/// Closes the tabs of a session that [`with_own_tabs`] made.
pub async fn close_own_tabs(session: &Session) {
    let Client { engine, caller, .. } = &*session.0;
    engine.forget_caller(caller.owner);
    while let Some(tab) = engine.running_browser().and_then(|browser| browser.tab(caller.owner, None).ok()) {
        if tab.close().await.is_err() {
            break;
        }
    }
}

/// The same session, which asks for approvals unless the operator says otherwise: by `ask`, if it is given.
pub fn with_approvals<F: Future<Output: Into<Consent>> + Send + 'static>(
    session: &Session,
    ask: Option<impl Fn(ApprovalRequest) -> F + Send + Sync + 'static>,
) -> Session {
    session.with_caller(|caller| Caller { approver: ask.map(Approver::new), asks_by_default: true, ..caller })
}

/// The same session, in which a procedure may have only these operations as steps.
pub fn with_allowed_steps(session: &Session, steps: Arc<[String]>) -> Session {
    session.with_caller(|caller| Caller { offered: Some(steps), ..caller })
}

/// The same session, which is traced unless the operator says otherwise.
pub fn with_trace(session: &Session) -> Session {
    session.with_caller(|caller| Caller { traces_by_default: true, ..caller })
}

/// The same session, whose long calls report their progress.
pub fn with_progress(session: &Session, report: impl Fn(&str) + Send + Sync + 'static) -> Session {
    session.with_caller(|caller| Caller { on_progress: Some(Arc::new(report)), ..caller })
}

/// The same session, which opens no approval dialog on the desktop.
pub fn unattended(session: &Session) -> Session {
    session.with_caller(|caller| Caller { is_unattended: true, ..caller })
}

/// Serves one live view for all sessions of this process, if these options ask for one. `label` names the sessions.
pub fn share_view(options: Config, label: &str) -> Result<Option<Arc<View>>> {
    // A fault in the options is for each session to report.
    let setup = Setup::of(options).ok().filter(|setup| setup.config.view == Some(true));
    setup.map(|it| View::serve(it.config.view_port, &it.home, label, false).map(view::share)).transpose()
}

/// Keeps a daemon's steps for a view that is opened later. That view also shows the sessions of the user's other views.
pub fn host_view(session: &Session, name: String) -> Result<()> {
    session.0.engine.observers.get::<LiveView>().map(|view| view.host(name))
}

/// The URLs of the live views that the user's processes serve.
pub fn view_urls() -> Result<Vec<String>> {
    view::announced_urls()
}

/// Fails while a person has paused, stopped or taken over the session.
pub fn check_control(session: &Session) -> Result<()> {
    session.0.engine.attendance.check_control()
}

/// These options, merged with `config.toml` and the environment as a session would merge them now.
pub fn effective_config(options: Config) -> Result<Config> {
    Setup::of(options).map(|setup| setup.config)
}

/// Whether `held` has every rule of `wanted`.
pub fn satisfies(held: &Policy, wanted: &Policy) -> bool {
    policy::satisfies(held, wanted)
}

/// `wanted`, without anything that is looser than `floor`.
pub fn tightened(floor: Policy, wanted: Policy) -> Policy {
    policy::tightened(floor, wanted)
}

/// An outcome with no data, for a request that the command answers itself.
pub fn outcome(verdict: Verdict, reason: impl Into<String>) -> Outcome {
    Outcome::new(Value::Null, Verify::new(verdict, reason))
}

/// The approvals that the user has given for good.
pub fn remembered_approvals() -> Result<RememberedApprovals> {
    RememberedApprovals::of(&Home::of(None))
}

/// The path of a file or folder in `SUREHAND_HOME`.
pub fn in_home(name: &str) -> Result<PathBuf> {
    Home::of(None).file(name)
}

/// 32 random hexadecimal digits.
pub fn token() -> Result<String> {
    Ok(store::hex(&store::random::<16>()?))
}

/// Whether one of the user's own browsers is running.
pub fn is_users_browser_open() -> bool {
    launch::user_data_folders().iter().any(|folder| launch::is_open(folder))
}

/// What the protocol says of one operation, with `$defs` of its own.
pub fn operation(name: &str) -> Option<Value> {
    catalogue::operation(name)
}

/// As the operation declares them.
pub fn group_and_effect(name: &str) -> Option<(Group, Effect)> {
    catalogue::traits().find(|it| it.name == name).map(|it| (it.group, it.effect))
}

/// Validates a request without running it.
pub fn check(request: Value) -> Result<()> {
    catalogue::check(request).map(drop)
}

/// Fails if a session with these options would lack a model for `run`.
pub fn check_models(options: Config) -> Result<()> {
    let (models, roles) = (effective_config(options)?.models, [Role::Planner, Role::Navigator, Role::Validator]);
    roles.into_iter().try_for_each(|role| Choice::of(role, &models).map(drop))
}

/// The user's file of one of the standing instructions. If there is none, it is made with the default text.
pub fn instructions_file(name: &str) -> Result<PathBuf> {
    let default = instructions::DEFAULTS.into_iter().find(|(known, _)| *known == name).map(|(_, text)| text.into());
    instructions::shelf(&Home::of(None))?
        .change(&store::Name::new(name)?, |_, old| Ok(default.filter(|_| old.is_none())))
}
