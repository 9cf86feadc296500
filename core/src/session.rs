//! `Session`, the entry point of the API.

use std::fmt;
use std::future::{Future, pending};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use crate::call::Call;
use crate::catalogue::{self, all, operations, route};
use crate::configuration::Setup;
use crate::error::Result;
use crate::events::Events;
use crate::model::{
    ApprovalRequest, Approver, Config, Consent, DialogAnswer, Failure, Outcome, SecretName, Target, ToolFormat,
    ToolResult,
};
use crate::observers::standard_observers;
use crate::operation::{BoxFuture, Dispatch, OperationInfo, ParentCall};
use crate::ops::{Field, Files, OptionNames};
use crate::runtime::{CallRecord, Caller, Engine, Invocation, SharedProcess};
use crate::tools::{self, Toolset};
#[cfg(feature = "view")]
use crate::view::LiveView;
use crate::workflows::procedure::Language;
use crate::workflows::research::TableFormat;

/// A browser, by default with a throwaway profile, and the refs that have been issued in it.
///
/// Clones share the browser, which ends when the last of them is dropped or any is closed. Actions on one tab run one
/// at a time; reads, waits and `handle_dialog` do not queue behind them. It needs a Tokio runtime with I/O and time.
#[derive(Clone)]
pub struct Session(pub(crate) Arc<Client>);

/// The engine, and who is calling it.
#[derive(Clone)]
pub(crate) struct Client {
    pub engine: Arc<Engine>,
    pub caller: Caller,
    /// What [`Session::call`] offers a model.
    toolset: Arc<Toolset>,
}

impl Session {
    /// Starts a headless browser.
    pub async fn launch() -> Result<Self, Failure> {
        Self::launch_with(Config::default()).await
    }

    /// Starts a browser as `config` says.
    pub async fn launch_with(config: Config) -> Result<Self, Failure> {
        let session = Self::new(config);
        session.start().await?;
        Ok(session)
    }

    pub(crate) async fn start(&self) -> Result<()> {
        self.0.open_view_if_wanted()?;
        self.0.engine.browser().await.map(drop)
    }

    /// A session whose browser starts with the first call that needs one.
    ///
    /// It reads `config.toml` and the environment now. If either is at fault, every call fails with `invalid_config`.
    pub fn new(config: Config) -> Self {
        Self::in_process(config, None)
    }

    /// `shared` is the process that it shares with other sessions, if it does.
    pub(crate) fn in_process(config: Config, shared: Option<Arc<SharedProcess>>) -> Self {
        let fallback = Setup { config: Config::default().strict(config.strict), ..Setup::default() };
        let setup = if shared.is_some() { Setup::in_shared_browser(config) } else { Setup::of(config) };
        let (toolset, mut engine) = match setup.and_then(|it| Ok((Toolset::with(&it.config.tools)?, it))) {
            Ok((toolset, setup)) => (toolset, Engine::new(setup, None, shared)),
            Err(fault) => (Toolset::with(&[]).unwrap_or_default(), Engine::new(fallback, Some(fault), shared)),
        };
        engine.observers = standard_observers(&engine);
        #[cfg(feature = "view")]
        engine.observers.0.push(Box::new(LiveView::new(&engine, run_as_person)));
        Self(Arc::new(Client { engine: Arc::new(engine), caller: Caller::default(), toolset: Arc::new(toolset) }))
    }

    /// A handle to the same engine, whose calls come from a changed [`Caller`].
    pub(crate) fn with_caller(&self, change: impl FnOnce(Caller) -> Caller) -> Self {
        Self(Arc::new(Client { caller: change(self.0.caller.clone()), ..Client::clone(&self.0) }))
    }

    /// A handle for a model's calls: risky actions ask by default, and only the offered operations are steps.
    pub(crate) fn as_model(&self) -> Self {
        self.with_caller(|it| Caller { asks_by_default: true, offered: Some(self.0.toolset.steps()), ..it })
    }

    /// Runs a request of the wire protocol, such as `{"op":"click","target":"e6"}`. Every request gets an answer.
    pub async fn request(&self, request: Value) -> Outcome {
        self.0.dispatch(request, ParentCall::default()).await
    }

    /// The same, unless `cancelled` ends first. The answer then says whether any input had been sent.
    pub async fn request_until(&self, request: Value, cancelled: impl Future<Output = ()>) -> Outcome {
        self.0.run(request, cancelled, ParentCall::default()).await
    }

    /// The tools to give to a model: the default ones, and those of [`Config::tools`].
    pub fn tools(&self, format: ToolFormat) -> Vec<Value> {
        self.0.toolset.definitions(format)
    }

    /// Runs a model's tool call. `arguments` is a JSON object, or a string that holds one.
    ///
    /// Whatever the model got wrong is told in the result's text, so that it can try again. A risky action waits for a
    /// person, unless `approvals` says otherwise.
    pub async fn call(&self, name: &str, arguments: impl Into<Value>) -> ToolResult {
        self.call_until(name, arguments.into(), pending()).await
    }

    pub(crate) async fn call_until(
        &self,
        name: &str,
        arguments: Value,
        cancelled: impl Future<Output = ()>,
    ) -> ToolResult {
        let Client { engine, toolset, .. } = &*self.0;
        let model = self.as_model();
        let request = engine.check_open().and_then(|()| tools::request_for(name, arguments));
        let outcome = match request.and_then(|request| toolset.check(name, &request).map(|()| request)) {
            Ok(request) => model.request_until(request, cancelled).await,
            Err(error) => Outcome::not_done(error),
        };
        tools::result_of(name, outcome, None)
    }

    /// Gets a verdict on input that another program sends, such as a client of [`endpoint`](Self::endpoint).
    ///
    /// It takes the options of [`watch_start`](Self::watch_start), and ends in [`during`](Call::during).
    pub fn watch(&self) -> Call<all::WatchStart> {
        self.watch_start()
    }

    /// Listens to what happens from now on: calls, navigations, console entries, dialogs and more.
    pub fn events(&self) -> Events {
        Events::of(&self.0.engine)
    }

    /// Has a person asked through `ask`, and not by a dialog on the desktop. `true` approves, and so does a [`Consent`].
    ///
    /// Never let a model answer. The action is denied if no answer comes in time, and the future is then dropped.
    pub fn on_approval<F>(&self, ask: impl Fn(ApprovalRequest) -> F + Send + Sync + 'static)
    where
        F: Future<Output: Into<Consent>> + Send + 'static,
    {
        self.0.engine.approvals.set_approver(Approver::new(ask));
    }

    /// Ends the browser and removes a throwaway profile; in one that is not its own, closes its own tabs. Later calls fail with `closed`.
    pub async fn close(&self) {
        self.0.engine.close().await;
    }
}

impl Client {
    async fn run(&self, request: Value, cancelled: impl Future<Output = ()>, parent: ParentCall) -> Outcome {
        let Self { engine, caller, .. } = self;
        if let Err(error) = self.open_view_if_wanted() {
            return Outcome::not_done(error);
        }
        let record = &CallRecord::default();
        Invocation { engine, caller, dispatch: self, record, parent: &parent }.run(request, route, cancelled).await
    }

    /// Not as the session is made, since that needs no Tokio runtime.
    fn open_view_if_wanted(&self) -> Result<()> {
        if self.engine.config.view == Some(true) { self.open_view().map(drop) } else { Ok(()) }
    }
}

#[cfg(feature = "view")]
fn run_as_person(engine: Arc<Engine>, owner: crate::browser::Owner, request: Value) -> BoxFuture<'static, Outcome> {
    let caller = Caller { owner, is_person: true, ..Caller::default() };
    let client = Client { engine, caller, toolset: Arc::new(Toolset::default()) };
    Box::pin(async move { client.dispatch(request, ParentCall::default()).await })
}

impl Dispatch for Client {
    fn dispatch(&self, request: Value, parent: ParentCall) -> BoxFuture<'_, Outcome> {
        Box::pin(self.run(request, pending(), parent))
    }

    fn check(&self, request: Value) -> Result<OperationInfo> {
        catalogue::check(request)
    }

    fn operations(&self) -> Vec<OperationInfo> {
        catalogue::traits().collect()
    }

    fn schema(&self, name: &str) -> Option<Value> {
        catalogue::operation(name)
    }

    fn tools(&self) -> Vec<(OperationInfo, Value)> {
        let tools = tools::definitions(ToolFormat::Anthropic, catalogue::is_tool, &[]).into_iter();
        tools.filter_map(|tool| Some((catalogue::traits().find(|op| tool["name"] == op.name)?, tool))).collect()
    }

    #[cfg(feature = "view")]
    fn open_view(&self) -> Result<String> {
        self.engine.observers.get::<LiveView>()?.open(&self.engine)
    }

    #[cfg(not(feature = "view"))]
    fn open_view(&self) -> Result<String> {
        Err(crate::error::Error::new(crate::error::ErrorCode::Unsupported, "this build has no feature `view`"))
    }

    fn render_for_model(&self, name: &str, outcome: Outcome) -> String {
        tools::result_of(name, outcome, None).text
    }
}

macro_rules! methods {
    ($($method:ident($($parameter:ident: $type:ty),*) -> $operation:ident, $runner:ident;)*) => {
        impl Session {$(
            #[doc = concat!("See [`", stringify!($operation), "`](all::", stringify!($operation), ").")]
            pub fn $method(&self $(, $parameter: impl Into<$type>)*) -> Call<all::$operation> {
                all::$operation::call($($parameter),*).on(self.0.clone()).strict(self.0.engine.config.strict)
            }
        )*}
    };
}
operations!(methods);

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").field("config", &self.0.engine.config).finish_non_exhaustive()
    }
}
