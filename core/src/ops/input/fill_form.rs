//! Several fields in one call.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checkbox::{Check, Uncheck};
use super::click::Click;
use super::fill::Fill;
use super::select::{OptionNames, Select};
use crate::call::{Call, options};
use crate::error::{Error, Result};
use crate::model::{Expect, Outcome, Target, Verdict, Verify, check_count, count};
use crate::operation::{Acts, operation};
use crate::ops::waits::AssertThat;
use crate::runtime::{Context, StepRunner, Steps, Task};

const MOST_FIELDS: usize = 200;

/// Fills in several fields, and can then click a button. It stops at the first step that is not ok.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FillForm {
    /// The fields, in order.
    pub fields: Vec<Field>,
    /// What to click once every field is filled. The verdict is then for that click.
    pub submit: Option<Target>,
}
operation!(FillForm, "fill_form", Input, Edit -> Steps, Acts;
    DefaultTool, Unrecorded, Repeatable, RunTool(&["fields", "submit", "expect"]));
options!(FillForm { submit: into Target });

/// A field, and exactly one of `text`, `option` and `checked`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Field {
    /// The field.
    pub target: Target,
    /// The text to fill in.
    pub text: Option<String>,
    /// The option or options to select.
    pub option: Option<OptionNames>,
    /// Whether it should be checked.
    pub checked: Option<bool>,
}

/// Without its text, which may be a password.
impl fmt::Debug for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Field").field("target", &self.target).finish_non_exhaustive()
    }
}

impl Field {
    /// A field to `fill`.
    pub fn text(target: impl Into<Target>, text: impl Into<String>) -> Self {
        Self { target: target.into(), text: Some(text.into()), option: None, checked: None }
    }

    /// A list to `select` in.
    pub fn option(target: impl Into<Target>, option: impl Into<OptionNames>) -> Self {
        Self { target: target.into(), text: None, option: Some(option.into()), checked: None }
    }

    /// A box to `check` or `uncheck`.
    pub fn checked(target: impl Into<Target>, checked: bool) -> Self {
        Self { target: target.into(), text: None, option: None, checked: Some(checked) }
    }

    /// The request that sets it, and the one that asks whether it still is so.
    fn requests(&self, expect: Option<Expect>) -> Result<(Value, Call<AssertThat>)> {
        fn expecting<O: Acts>(call: Call<O>, expect: Option<Expect>) -> Value {
            call.maybe(expect, Call::expect_all).into()
        }
        let (target, holds) = (self.target.clone(), AssertThat::call().target(self.target.clone()));
        match (&self.text, &self.option, self.checked) {
            (Some(text), None, None) => Ok((expecting(Fill::call(target, text), expect), holds.value(text))),
            (None, Some(option), None) => {
                let holds = holds.maybe(option.all().first(), |holds, first| holds.value(first));
                Ok((expecting(Select::call(target, option.clone()), expect), holds))
            }
            (None, None, Some(true)) => Ok((expecting(Check::call(target), expect), holds.checked(true))),
            (None, None, Some(false)) => Ok((expecting(Uncheck::call(target), expect), holds.checked(false))),
            _ => Err(Error::invalid(format!("the field {target} needs exactly one of text, option and checked"))),
        }
    }
}

impl Task for FillForm {
    /// Each step may need as long as a call does.
    fn timeout_factor(&self) -> u32 {
        self.fields.len().min(MOST_FIELDS) as u32 + 1
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Steps>> {
        check_count("fill_form", "fields", self.fields.len(), MOST_FIELDS)?;
        let expect = &context.action.expect;
        let is_last_step = |nth| self.submit.is_none() && nth == self.fields.len();
        let requests =
            (1..).zip(&self.fields).map(|(nth, it)| it.requests(expect.clone().filter(|_| is_last_step(nth))));
        let (settings, checks): (Vec<_>, Vec<_>) = requests.collect::<Result<_>>()?;
        let mut checks: Vec<_> = checks.into_iter().map(Value::from).collect();
        let context = &context.deferring_saves();
        let mut job = StepRunner::of_callers_steps(context, Some(context.tab().await?.id.to_string()));
        let mut changes = Vec::new();
        let mut last = Outcome::new(Value::Null, Verify::default());
        for (setting, check) in settings.into_iter().zip(&mut checks) {
            last = job.step(setting).await;
            if !last.ok {
                return Ok(job.stopped_by(last));
            }
            changes.extend(last.verify.changes.iter().take(5).cloned());
            // Skip the final check of a field that fails it already: one that empties itself, or shows its value
            // elsewhere.
            if !job.probe(check.clone()).await.ok {
                *check = Value::Null;
            }
        }
        // A later field may have reset an earlier one, as a country does its region.
        checks.pop();
        for check in checks.into_iter().filter(|check| !check.is_null()) {
            let again = job.probe(check).await;
            if again.verify.verdict == Verdict::Failed {
                let reason = format!("a later field undid an earlier one: {}", again.verify.reason);
                return Ok(job.end(Outcome::new(Value::Null, Verify::new(Verdict::Failed, reason))));
            }
        }
        let Some(submit) = self.submit else {
            if last.verify.expectations.is_empty() {
                last.verify.reason = format!("{} kept what was entered", count(self.fields.len(), "field"));
            }
            last.verify.changes = changes;
            return Ok(job.end_once_saved(last).await);
        };
        let submitted = job.step(Click::call(submit).maybe(expect.clone(), Call::expect_all)).await;
        Ok(if submitted.ok { job.end(submitted) } else { job.stopped_by(submitted) })
    }
}
