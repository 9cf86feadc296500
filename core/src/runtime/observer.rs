//! How traces, recordings, the memory and events hear of calls. The runtime knows none of them.

use std::any::Any;

use serde_json::Value;

use super::caller::Caller;
use super::record::{InputFacts, TargetFacts};
use crate::error::{Error, Result};
use crate::model::Outcome;
use crate::operation::{BoxFuture, OperationInfo, ParentCall};

/// A call that has ended, and has yet to be answered.
pub(crate) struct FinishedCall<'a> {
    pub op: OperationInfo,
    /// As it came, with its secrets.
    pub request: &'a Value,
    pub caller: &'a Caller,
    pub parent: &'a ParentCall,
    pub target: &'a TargetFacts,
    pub input: &'a InputFacts,
}

impl FinishedCall<'_> {
    /// Whether a recording has it as a step.
    pub fn is_recordable(&self) -> bool {
        self.op.is_recordable() && !self.parent.is_internal
    }
}

pub(crate) trait Observer: Any + Send + Sync {
    /// The outcome still has its secrets, and what is added to it is redacted too.
    fn before_answer<'a>(&'a self, _: &'a FinishedCall<'a>, _: &'a mut Outcome) -> BoxFuture<'a, ()> {
        Box::pin(async {})
    }

    /// The outcome has been redacted.
    fn on_answer(&self, _: &FinishedCall<'_>, _: &mut Outcome) {}

    /// Whether it stores this caller's observations, which must then be searched for tokens too.
    fn stores_observations_of(&self, _: &Caller) -> bool {
        false
    }

    #[cfg(feature = "embed")]
    fn on_caller_left(&self, _: crate::browser::Owner) {}

    /// The browser is still running.
    fn on_close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// They are notified in this order.
#[derive(Default)]
pub(crate) struct Observers(pub Vec<Box<dyn Observer>>);

impl Observers {
    /// For an operation that starts, stops or reads one.
    pub fn get<T: Observer>(&self) -> Result<&T> {
        self.0.iter().find_map(|it| (&**it as &dyn Any).downcast_ref()).ok_or_else(Error::internal)
    }

    pub(super) fn store_observations_of(&self, caller: &Caller) -> bool {
        self.0.iter().any(|it| it.stores_observations_of(caller))
    }
}
