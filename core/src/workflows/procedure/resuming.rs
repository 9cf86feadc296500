//! Going on with a run that stopped, without repeating what has landed.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::compiling::{check_step, compile};
use super::journal::{Header, Mark, Residue, State};
use super::library::Library;
use super::replaying::{DEADLINES_TO_RUN, Replayed, check_allowed, finish, prepare, take_inputs};
use super::running::Runner;
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{OptionalJson, Outcome, origin_of};
use crate::operation::{Effect, operation};
use crate::runtime::{Context, Task};

/// Goes on with a replay that stopped, also in another process. It never repeats a step that landed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Resume {
    /// What the replay gave in `stopped`.
    pub handle: String,
    /// Fields to change in the stopped step, for this run: `{"target":"e12"}`. With another `op`, a whole step.
    #[serde(default)]
    #[schemars(with = "OptionalJson")]
    pub step: Option<Value>,
    /// Whether to go on after the stopped step, as it has been done or is not needed.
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

/// What is to become of the step that stopped the run.
pub(super) struct Resumption {
    pub step: String,
    pub skips: bool,
    state: State,
    patch: Option<Value>,
}

impl Task for Resume {
    fn deadlines(&self) -> u32 {
        DEADLINES_TO_RUN
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Replayed>> {
        if self.step.as_ref().is_some_and(|step| !step.is_object() || self.skip) {
            return Err(Error::invalid("give either `step`, an object, or `skip`"));
        }
        let reopened = Library(context.engine.home.clone()).run(move |library| library.reopen_run(&self.handle)).await;
        let (journal, Header { name, inputs, texts }, marks) = reopened?;
        let procedure = compile(&name, &texts, context.dispatch)?;
        let changed = self.inputs.iter().find(|(name, value)| inputs.get(*name).is_some_and(|first| first != *value));
        if let Some((name, _)) = changed {
            return Err(Error::invalid(format!("the run began with another value of {name}")));
        }
        let mut values = take_inputs(&procedure, self.inputs.clone().into_iter().chain(inputs.clone()), context)?;
        // A default must not stand in for a value that was too secret to store.
        values.retain(|name, _| inputs.contains_key(name) || self.inputs.contains_key(name));
        let mut runner = Runner::new(context, journal, prepare(&procedure, context).await?);
        let stopped = marks.last().filter(|mark| !matches!(mark.state, State::Done | State::PassedOver));
        let has_moved_on = stopped.is_some_and(|mark| match mark.state {
            // The caller may have done the step by hand.
            State::Repeatable => {
                self.skip && runner.page().is_some_and(|(url, _)| url != "about:blank" && Some(url) != mark.url)
            }
            _ => self.step.is_none(),
        });
        let to_redo = restore_page(&runner, &marks, has_moved_on).await?;
        runner.resumption = stopped.map(|mark| Resumption {
            step: mark.step.clone(),
            skips: self.skip,
            state: mark.state,
            patch: self.step,
        });
        runner.marks =
            marks.into_iter().filter(|mark| !to_redo.contains(&mark.step)).map(|it| (it.step.clone(), it)).collect();
        runner.is_resumed = true;
        finish(runner, procedure, values).await
    }
}

/// Goes back to the page where the run stopped, if that has been lost. Returns the steps whose work went with it.
async fn restore_page(runner: &Runner<'_>, marks: &[Mark], has_moved_on: bool) -> Result<HashSet<String>> {
    let Some((url, document)) = marks.iter().rev().find_map(|mark| Some((mark.url.as_ref()?, mark.document.as_ref())))
    else {
        return Ok(HashSet::new());
    };
    let (url_now, document_now) = runner.page().unzip();
    let has_page = url_now.as_deref().is_some_and(|url| url != "about:blank");
    if document_now.as_ref() == document || (has_page && has_moved_on) || origin_of(url).is_none() {
        return Ok(HashSet::new());
    }
    let done = marks.iter().rev().filter(|mark| mark.state == State::Done);
    let lost: Vec<_> = done.take_while(|mark| mark.residue != Residue::Lasting && !has_moved_on).collect();
    let is_there = url_now.as_ref() == Some(url);
    match lost.iter().find(|mark| mark.residue == Residue::InPage) {
        // The caller has brought the page back, and only they can know in what state.
        Some(_) if is_there => return Ok(HashSet::new()),
        Some(Mark { step, .. }) => {
            let message = format!("step {step} changed only the page, which is gone, and it is not safe to repeat");
            return Err(Error::new(ErrorCode::Stale, message)
                .with_hint(format!("go to {url} and bring it to that state, then resume; or replay anew")));
        }
        None if is_there => {}
        None => {
            let outcome = runner.context.step(json!({ "op": "goto", "url": url })).await;
            runner.context.record.set_input_sent(false);
            if !outcome.ok || outcome.verify.url.as_ref() != Some(url) {
                return Err(Error::new(
                    ErrorCode::Stale,
                    format!("{url} cannot be reached again: {}", outcome.verify.reason),
                )
                .with_hint("if it needs a login, sign in or use the run's profile, and resume"));
            }
        }
    }
    let standing = marks.iter().filter(|mark| mark.document.as_ref() == document).flat_map(|mark| &mark.standing);
    let settings = lost.into_iter().filter(|mark| mark.residue == Residue::Setting).map(|mark| &mark.step);
    Ok(settings.chain(standing).cloned().collect())
}

impl Resumption {
    /// `None` if the step is not to be run. `written` is the step as its procedure has it.
    pub async fn request_for(self, written: Result<Value>, runner: &mut Runner<'_>) -> Result<Option<(Value, Effect)>> {
        let (step, context) = (&self.step, runner.context);
        let patch = self.patch.as_ref().and_then(Value::as_object);
        let is_other =
            patch.and_then(|it| it.get("op")).is_some_and(|op| written.as_ref().map_or(true, |it| it["op"] != *op));
        let mut request = if is_other { json!({}) } else { written? };
        patch.into_iter().flatten().for_each(|(name, value)| request[name] = value.clone());
        let effect = check_step(&request, context.dispatch)?;
        check_allowed(request["op"].as_str().unwrap_or_default(), effect, context)?;
        let asks_only_to_look = patch.is_none_or(|patch| patch.keys().eq(["expect"]));
        if self.state == State::Repeatable || is_other || (self.state == State::Doubtful && !asks_only_to_look) {
            return Ok(Some((request, effect)));
        }
        let refusal = |message: String, hint| Err(Error::invalid(message).with_hint(hint));
        if !asks_only_to_look {
            return refusal(
                format!("step {step} has landed, and is not repeated"),
                "resume without `step`, or with only `expect` in it",
            );
        }
        if shows_expected(&request["expect"], context).await {
            return Ok(None);
        }
        if self.state == State::Landed && patch.is_none() {
            runner.remarks.push(format!("step {step} landed, but not with the expected effect"));
            return Ok(None);
        }
        refusal(
            format!("step {step} may have landed, and the page does not show that it has"),
            "look, and resume with `skip` if it has; if it has not, with `step` set to its target",
        )
    }
}

/// An address alone proves nothing here, as resuming may have gone there by itself.
async fn shows_expected(expect: &Value, context: &Context<'_>) -> bool {
    let mut check: Value =
        ["text", "visible", "url", "gone"].into_iter().map(|field| (field, expect[field].clone())).collect();
    check["op"] = "assert_that".into();
    !(expect["text"].is_null() && expect["visible"].is_null()) && context.step(check).await.ok
}
