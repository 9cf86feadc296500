//! Operations with their types erased, so that the life of a call is compiled once and not for each of them.

use std::time::Duration;

use futures_util::TryFutureExt;
use serde::Serialize;
use serde_json::json;

use super::act::Act;
use super::context::Context;
use super::engine::Engine;
use super::request::{Request, with_help};
use super::traits::{Action, Task};
use crate::error::Result;
use crate::model::Outcome;
use crate::operation::BoxFuture;
use crate::page::locate::Aim;
use crate::verdict::Postcondition;

/// Makes one kind of operation from a request's parameters.
#[derive(Clone, Copy)]
pub(crate) struct Runner(fn(&Request) -> Result<Runnable>);

impl Runner {
    pub const fn task<O: Task>() -> Self {
        Self(|request| Ok(Runnable::Task(Box::new(request.parameters::<O>()?))))
    }

    pub const fn action<O: Action>() -> Self {
        Self(|request| Ok(Runnable::Action(Box::new(request.parameters::<O>()?))))
    }

    pub(super) fn read(self, request: &Request) -> Result<Runnable> {
        self.0(request)
    }

    /// Refuses bad parameters, and runs nothing.
    pub fn check(self, request: &Request) -> Result<()> {
        self.read(request)?.validate(request.op.name)
    }
}

pub(super) enum Runnable {
    Task(Box<dyn AnyTask>),
    Action(Box<dyn AnyAction>),
}

impl Runnable {
    pub fn validate(&self, name: &str) -> Result<()> {
        let validated = match self {
            Self::Task(task) => task.validate(),
            Self::Action(action) => action.validate(),
        };
        validated.map_err(|error| with_help(name, error))
    }
}

/// [`Task`], as a trait object.
pub(super) trait AnyTask: Send + Sync {
    fn timeout_factor(&self) -> u32;
    fn extra_time(&self) -> Duration;
    fn validate(&self) -> Result<()>;
    fn run<'a>(self: Box<Self>, context: &'a Context<'_>) -> BoxFuture<'a, Result<Outcome>>;
}

impl<O: Task> AnyTask for O {
    fn timeout_factor(&self) -> u32 {
        Task::timeout_factor(self)
    }

    fn extra_time(&self) -> Duration {
        Task::extra_time(self)
    }

    fn validate(&self) -> Result<()> {
        Task::validate(self)
    }

    fn run<'a>(self: Box<Self>, context: &'a Context<'_>) -> BoxFuture<'a, Result<Outcome>> {
        Box::pin(Task::run(*self, context).map_ok(erase_data))
    }
}

/// [`Action`], as a trait object.
pub(super) trait AnyAction: Send + Sync {
    fn queues(&self) -> bool;
    fn recovers(&self) -> bool;
    fn validate(&self) -> Result<()>;
    fn check_policy(&self, engine: &Engine) -> Result<()>;
    fn aim(&self) -> Option<Aim<'_>>;
    fn perform<'a>(&'a self, act: &'a mut Act<'_>) -> BoxFuture<'a, Result<Postcondition>>;
}

impl<O: Action> AnyAction for O {
    fn queues(&self) -> bool {
        O::QUEUES
    }

    fn recovers(&self) -> bool {
        O::RECOVERS
    }

    fn validate(&self) -> Result<()> {
        Action::validate(self)
    }

    fn check_policy(&self, engine: &Engine) -> Result<()> {
        Action::check_policy(self, engine)
    }

    fn aim(&self) -> Option<Aim<'_>> {
        Action::aim(self)
    }

    fn perform<'a>(&'a self, act: &'a mut Act<'_>) -> BoxFuture<'a, Result<Postcondition>> {
        Box::pin(Action::perform(self, act))
    }
}

pub(super) fn erase_data<T: Serialize>(Outcome { ok, data, error, verify }: Outcome<T>) -> Outcome {
    Outcome { ok, data: json!(data), error, verify }
}
