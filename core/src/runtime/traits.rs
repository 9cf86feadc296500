//! The two kinds of operation.

use std::time::Duration;

use super::act::Act;
use super::context::Context;
use super::engine::Engine;
use crate::error::Result;
use crate::model::Outcome;
use crate::operation::{Acts, Operation};
use crate::page::locate::Aim;
use crate::verdict::Postcondition;

/// An operation that sends no input of its own.
pub(crate) trait Task: Operation {
    /// Its timeout as a multiple of the session's, if the caller sets none.
    const TIMEOUT_FACTOR: u32 = 1;

    /// The same, where it depends on the parameters.
    fn timeout_factor(&self) -> u32 {
        Self::TIMEOUT_FACTOR
    }

    /// Time that it needs on top of its deadline.
    fn extra_time(&self) -> Duration {
        Duration::ZERO
    }

    /// Refuses bad parameters before anything starts.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn run(self, context: &Context<'_>) -> impl Future<Output = Result<Outcome<Self::Output>>> + Send;
}

/// An operation that sends input. The runtime aims before it, and settles and judges after it.
pub(crate) trait Action: Acts<Output = ()> {
    /// Whether it waits for the tab's running action to end.
    const QUEUES: bool = true;
    /// Whether it replaces a dead browser, and recovers a tab that has crashed, hangs or shows a dialog.
    const RECOVERS: bool = false;

    /// Refuses bad parameters before anything starts.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Refuses parameters that the policy forbids.
    fn check_policy(&self, _: &Engine) -> Result<()> {
        Ok(())
    }

    /// The element that the runtime finds and waits for before `perform`.
    fn aim(&self) -> Option<Aim<'_>> {
        None
    }

    /// Sends the input, and says what became of the operation's own postcondition.
    fn perform(&self, act: &mut Act<'_>) -> impl Future<Output = Result<Postcondition>> + Send;
}
