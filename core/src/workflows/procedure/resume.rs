//! `resume`: continues a run that stopped, without repeating what has landed.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::compiler::compile;
use super::interpreter::Interpreter;
use super::journal::{Checkpoint, Header, Impact, StepState};
use super::library::in_library;
use super::replay::{Replay, Replayed, finish, prepare, take_inputs};
use super::resumption::{Resumed, Resumption};
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{OptionalJson, Outcome, origin_of};
use crate::operation::operation;
use crate::ops::Goto;
use crate::runtime::{Context, Task};

/// Continues a replay that stopped, even in another process. It never repeats a step that took effect.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Resume {
    /// The `stopped.handle` that the replay returned.
    pub handle: String,
    /// Fields to change in the stopped step, for this run only: `{"target":"e12"}`. With a different `op`, it replaces
    /// the whole step.
    #[serde(default)]
    #[schemars(with = "OptionalJson")]
    pub step: Option<Value>,
    /// Whether to skip the stopped step, because it is already done or is not needed.
    #[serde(default)]
    pub skip: bool,
    /// Values for inputs that a run does not store, such as passwords.
    #[serde(default)]
    pub inputs: BTreeMap<String, Value>,
}
operation!(Resume, "resume", Procedures, Input -> Replayed; NeedsNoBrowser, ListsSteps, NeverAStep);
options!(Resume { step: Value, skip: bool });

impl Call<Resume> {
    /// Gives one of [`Resume::inputs`].
    pub fn input(self, name: &str, value: impl Serialize) -> Self {
        self.with_entry("inputs", name, value)
    }
}

impl Task for Resume {
    const TIMEOUT_FACTOR: u32 = Replay::TIMEOUT_FACTOR;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Replayed>> {
        if self.step.as_ref().is_some_and(|step| !step.is_object() || self.skip) {
            return Err(Error::invalid("give either `step`, an object, or `skip`"));
        }
        let reopened = in_library(context, move |library| library.reopen_run(&self.handle)).await;
        let (journal, Header { name, inputs, texts }, checkpoints) = reopened?;
        let procedure = compile(&name, &texts, context.dispatch)?;
        let changed = self.inputs.iter().find(|(name, value)| inputs.get(*name).is_some_and(|first| first != *value));
        if let Some((name, _)) = changed {
            return Err(Error::invalid(format!("the run began with another value of {name}"))
                .with_hint("leave that input out, or give the same value"));
        }
        let mut values =
            take_inputs(&procedure, self.inputs.clone().into_iter().chain(inputs.clone()).collect(), context)?;
        // A default must not stand in for a value that was too secret to store.
        values.retain(|name, _| inputs.contains_key(name) || self.inputs.contains_key(name));
        let mut run = Interpreter::new(context, journal, prepare(&procedure, context).await?);
        let stopped = checkpoints.last().filter(|it| !matches!(it.state, StepState::Done | StepState::PassedOver));
        let has_moved_on = stopped.is_some_and(|it| match it.state {
            // The caller may have done the step by hand.
            StepState::Repeatable => {
                self.skip && run.page().is_some_and(|(url, _)| url != "about:blank" && Some(url) != it.url)
            }
            _ => self.step.is_none(),
        });
        let to_redo = restore_page(&run, &checkpoints, has_moved_on).await?;
        let resumption =
            |it: &Checkpoint| Resumption { step: it.step.clone(), skips: self.skip, state: it.state, patch: self.step };
        let stopped = stopped.map(resumption);
        let kept = checkpoints.into_iter().filter(|it| !to_redo.contains(&it.step));
        run.resumed = Some(Resumed { checkpoints: kept.map(|it| (it.step.clone(), it)).collect(), stopped });
        finish(run, procedure, values).await
    }
}

/// Goes back to the page where the run stopped, if that has been lost. Returns the steps that must be run again there.
async fn restore_page(
    run: &Interpreter<'_>,
    checkpoints: &[Checkpoint],
    has_moved_on: bool,
) -> Result<HashSet<String>> {
    let last_page = checkpoints.iter().rev().find_map(|it| Some((it.url.as_ref()?, it.document.as_ref())));
    let Some((url, document)) = last_page else { return Ok(HashSet::new()) };
    let (url_now, document_now) = run.page().unzip();
    let has_page = url_now.as_deref().is_some_and(|url| url != "about:blank");
    if document_now.as_ref() == document || (has_page && has_moved_on) || origin_of(url).is_none() {
        return Ok(HashSet::new());
    }
    let done = checkpoints.iter().rev().filter(|it| it.state == StepState::Done);
    let lost: Vec<_> = done.take_while(|it| it.impact != Impact::Lasting && !has_moved_on).collect();
    let is_there = url_now.as_ref() == Some(url);
    match lost.iter().find(|it| it.impact == Impact::InPage) {
        // The caller has brought the page back, and only they can know in what state.
        Some(_) if is_there => return Ok(HashSet::new()),
        Some(Checkpoint { step, .. }) => {
            let message = format!("step {step} changed only the page, which is gone, and it is not safe to repeat");
            return Err(Error::new(ErrorCode::Stale, message)
                .with_hint(format!("go to {url} and bring it to that state, then resume; or replay anew")));
        }
        None if is_there => {}
        None => {
            let outcome = run.context.step(Goto::call(url)).await;
            run.context.record.retract_input();
            if !outcome.ok || outcome.verify.url.as_ref() != Some(url) {
                let message = format!("{url} cannot be reached again: {}", outcome.verify.reason);
                return Err(Error::new(ErrorCode::Stale, message)
                    .with_hint("if it needs a login, sign in or use the run's profile, and resume"));
            }
        }
    }
    let intact = checkpoints.iter().filter(|it| it.document.as_ref() == document).flat_map(|it| &it.intact_fields);
    let settings = lost.into_iter().filter(|it| it.impact == Impact::Setting).map(|it| &it.step);
    Ok(settings.chain(intact).cloned().collect())
}
