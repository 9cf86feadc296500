//! The session: the door to everything.

use std::fmt;
use std::future::{Future, pending};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use crate::call::Call;
use crate::catalogue::{operations, route};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, DialogAnswer, Failure, Outcome, Target};
use crate::operation::{BoxFuture, Dispatch};
use crate::ops::{self, Engine, Field};
use crate::pipeline::Passage;

/// A browser with a throwaway profile, and the refs that have been issued in it.
///
/// Clones share the browser, which ends when the last of them is dropped or any is closed. Actions on one tab run one
/// at a time; reads, waits and `handle_dialog` do not queue behind them. It needs a Tokio runtime with I/O and time.
#[derive(Clone)]
pub struct Session(Arc<Core>);

struct Core(Engine);

impl Session {
    /// Starts a headless browser.
    pub async fn launch() -> Result<Self, Failure> {
        Self::launch_with(Config::default()).await
    }

    /// Starts a browser as `config` says.
    pub async fn launch_with(config: Config) -> Result<Self, Failure> {
        let session = Self::new(config);
        session.0.0.browser(false).await?;
        Ok(session)
    }

    /// A session whose browser starts with the first call that needs one.
    pub fn new(config: Config) -> Self {
        Self(Arc::new(Core(Engine::new(config))))
    }

    /// Runs a request of the wire protocol, such as `{"op":"click","target":"e6"}`. Every request gets an answer.
    pub async fn request(&self, request: Value) -> Outcome {
        self.0.dispatch(request).await
    }

    /// The same, unless `cancelled` ends first. The answer then says whether any input had been sent.
    pub async fn request_until(&self, request: Value, cancelled: impl Future<Output = ()>) -> Outcome {
        self.0.run(request, cancelled).await
    }

    /// Ends the browser and removes its profile. Later calls fail with `closed`.
    pub async fn close(&self) {
        self.0.0.close().await;
    }
}

impl Core {
    async fn run(&self, request: Value, cancelled: impl Future<Output = ()>) -> Outcome {
        let (started, trail) = (Instant::now(), Mutex::default());
        let passage = Passage { engine: &self.0, dispatch: self, trail: &trail };
        let work = async {
            self.0.check_open()?;
            let (run, request) = route(request)?;
            run(passage, request).await
        };
        let result = tokio::select! {
            biased;
            () = cancelled => Err(Error::new(ErrorCode::Cancelled, "the call was cancelled")),
            result = work => result,
        };
        passage.answer(result, started)
    }
}

impl Dispatch for Core {
    fn dispatch(&self, request: Value) -> BoxFuture<'_, Outcome> {
        Box::pin(self.run(request, pending()))
    }
}

macro_rules! methods {
    ($($method:ident($($parameter:ident: $type:ty),*) -> $operation:ident, $runner:ident;)*) => {
        impl Session {$(
            #[doc = concat!("See [`ops::", stringify!($operation), "`].")]
            pub fn $method(&self $(, $parameter: impl Into<$type>)*) -> Call<ops::$operation> {
                Call::new(self.0.clone(), self.0.0.config.strict)
                    $(.with(stringify!($parameter), Into::<$type>::into($parameter)))*
            }
        )*}
    };
}
operations!(methods);

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").field("config", &self.0.0.config).finish_non_exhaustive()
    }
}
