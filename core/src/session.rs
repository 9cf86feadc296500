//! The session: the door to everything.

use std::fmt;
use std::future::{Future, pending};
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::FutureExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use crate::call::Call;
use crate::catalogue::{self, all, operations, route};
use crate::error::{Error, Result};
use crate::events::Events;
use crate::model::{
    ApprovalRequest, Approver, Config, Consent, DialogAnswer, Failure, Outcome, SecretName, Target, ToolFormat,
    ToolResult,
};
use crate::operation::{BoxFuture, Descent, Dispatch, Effect};
use crate::ops::{Caller, Engine, Field, Files, OptionNames};
use crate::pipeline::Passage;
use crate::procedure::Language;
use crate::research::TableFormat;
use crate::tools::{self, Toolset};

/// A browser, by default with a throwaway profile, and the refs that have been issued in it.
///
/// Clones share the browser, which ends when the last of them is dropped or any is closed. Actions on one tab run one
/// at a time; reads, waits and `handle_dialog` do not queue behind them. It needs a Tokio runtime with I/O and time.
#[derive(Clone)]
pub struct Session(pub(crate) Arc<Seat>);

/// The engine, as one caller has it.
pub(crate) struct Seat {
    pub engine: Arc<Engine>,
    pub caller: Caller,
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
        self.0.engine.browser(false).await.map(drop)
    }

    /// A session whose browser starts with the first call that needs one.
    ///
    /// It reads `config.toml` and the environment now. If either is at fault, every call fails with `invalid_config`.
    pub fn new(config: Config) -> Self {
        Self::of(Engine::new(config, None))
    }

    pub(crate) fn of(mut engine: Engine) -> Self {
        engine.fault = engine.fault.or(Toolset::with(&engine.config.tools).err());
        Self(Arc::new(Seat { engine: Arc::new(engine), caller: Caller::default() }))
    }

    /// Runs a request of the wire protocol, such as `{"op":"click","target":"e6"}`. Every request gets an answer.
    pub async fn request(&self, request: Value) -> Outcome {
        self.0.dispatch(request, Descent::default()).await
    }

    /// The same, unless `cancelled` ends first. The answer then says whether any input had been sent.
    pub async fn request_until(&self, request: Value, cancelled: impl Future<Output = ()>) -> Outcome {
        self.0.run(request, cancelled, Descent::default()).await
    }

    /// The tools to give to a model: the default ones, and those of [`Config::tools`].
    pub fn tools(&self, format: ToolFormat) -> Vec<Value> {
        self.toolset().definitions(format)
    }

    /// A session whose option is at fault says so on every call.
    fn toolset(&self) -> Toolset {
        Toolset::with(&self.0.engine.config.tools).unwrap_or_default()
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
        let (Seat { engine, caller }, toolset) = (&*self.0, self.toolset());
        let caller = Caller { asks_by_default: true, offered: Some(toolset.steps()), ..caller.clone() };
        let model = Seat { engine: Arc::clone(engine), caller };
        let request = engine.check_open().and_then(|()| tools::request_for(name, arguments));
        let outcome = match request.and_then(|request| toolset.check(name, &request).map(|()| request)) {
            Ok(request) => model.run(request, cancelled, Descent::default()).await,
            Err(error) => Outcome::not_done(error),
        };
        tools::result_of(name, outcome, None)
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
        *self.0.engine.approvals.host.lock() = Some(Approver::new(ask));
    }

    /// Ends the browser and removes a throwaway profile; in one that is not its own, closes its own tabs. Later calls fail with `closed`.
    pub async fn close(&self) {
        self.0.engine.close().await;
    }
}

impl Seat {
    async fn run(&self, request: Value, cancelled: impl Future<Output = ()>, descent: Descent) -> Outcome {
        let (started, trail) = (Instant::now(), Mutex::default());
        let passage =
            Passage { engine: &self.engine, caller: &self.caller, dispatch: self, trail: &trail, descent: &descent };
        let work = async {
            self.engine.check_open()?;
            trail.lock().request = request.clone();
            let (run, request) = route(request)?;
            trail.lock().op = Some(request.op);
            run(passage, request).await
        };
        let ended = async {
            tokio::select! {
                biased;
                () = cancelled => Err(Error::cancelled()),
                result = work => result,
            }
        };
        // No lock here is poisoned by a panic, and the trail still says whether input was sent.
        let result = AssertUnwindSafe(ended).catch_unwind().await.unwrap_or_else(|_| Err(Error::internal()));
        passage.answer(result, started).await
    }
}

impl Dispatch for Seat {
    fn dispatch(&self, request: Value, descent: Descent) -> BoxFuture<'_, Outcome> {
        Box::pin(self.run(request, pending(), descent))
    }

    fn check(&self, request: Value) -> Result<Effect> {
        catalogue::check(request)
    }

    fn schema(&self, name: &str) -> Option<Value> {
        catalogue::operation(name)
    }

    fn tools(&self) -> Vec<Value> {
        tools::definitions(ToolFormat::Anthropic, catalogue::is_tool, &[])
    }

    fn tell(&self, name: &str, outcome: Outcome) -> String {
        tools::result_of(name, outcome, None).text
    }
}

macro_rules! methods {
    ($($method:ident($($parameter:ident: $type:ty),*) -> $operation:ident, $runner:ident;)*) => {
        impl Session {$(
            #[doc = concat!("See [`", stringify!($operation), "`](all::", stringify!($operation), ").")]
            pub fn $method(&self $(, $parameter: impl Into<$type>)*) -> Call<all::$operation> {
                Call::new(self.0.clone(), self.0.engine.config.strict)
                    $(.with(stringify!($parameter), Into::<$type>::into($parameter)))*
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
