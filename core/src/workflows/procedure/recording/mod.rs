//! Makes a procedure from the calls that a caller has just made.

mod context;
mod corrections;
mod demonstration;
mod expectations;
mod message_pattern;
mod parameters;
mod portable_steps;
mod step;
mod yaml;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::library::YamlFile;
use super::library_ops::{ProcedureInfo, save};
use crate::browser::Tab;
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, count};
use crate::observers::{RecordedStep, Recorder, StepLog};
use crate::operation::operation;
use crate::ops::watch;
use crate::runtime::{Compact, Context, Task, verified};
use crate::store::Name;

/// Starts recording the calls that are ok. `record_stop` saves them as a procedure.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RecordStart {
    /// The name to save it under.
    pub name: String,
    /// Whether to also record what a person does in the browser's window. A CDP client's steps are always recorded.
    #[serde(default)]
    pub watch: bool,
}
operation!(RecordStart, "record_start", Procedures, Browse -> (); NeedsNoBrowser, Unrecorded, NeverAStep);
options!(RecordStart { watch: bool });

impl Task for RecordStart {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let name = Name::new(&self.name)?;
        if self.watch {
            watch::listen(context).await?;
            // A new window has its focus in the address bar, which would send the person's first keys to a search engine.
            context.tab().await.iter().for_each(Tab::bring_to_front);
        }
        watch::finish_steps(context).await;
        let fresh = StepLog { recording: Some(name.to_string()), ..StepLog::default() };
        let earlier = with_step_log(context, |log| std::mem::replace(log, fresh).recording)?;
        let dropped = earlier.map(|earlier| format!(", and the recording {earlier} is dropped")).unwrap_or_default();
        verified((), format!("{name} is being recorded{dropped}"))
    }
}

/// Ends the recording, and saves it as a procedure. What was typed or selected becomes its inputs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RecordStop {
    /// Extra inputs. Each is a name, and the value that it had in the recording: `{"customer":"Ada"}`.
    #[serde(default)]
    pub inputs: BTreeMap<String, String>,
    /// What the procedure does. `procedure_search` searches this.
    pub description: Option<String>,
}
operation!(RecordStop, "record_stop", Procedures, Save -> Recorded; NeedsNoBrowser, Unrecorded, NeverAStep);
options!(RecordStop { description: into String });

/// Saves the latest calls that were ok as a procedure. It needs no `record_start`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RecordSave {
    /// The name to save it under.
    pub name: String,
    /// How many of the latest steps to save: by default all, up to 100. Each field of a form is one step.
    pub last: Option<usize>,
    /// Extra inputs. Each is a name, and the value that it had in the steps: `{"customer":"Ada"}`.
    #[serde(default)]
    pub inputs: BTreeMap<String, String>,
    /// What the procedure does. `procedure_search` searches this.
    pub description: Option<String>,
}
operation!(RecordSave, "record_save", Procedures, Save -> Recorded; NeedsNoBrowser, Unrecorded, NeverAStep);
options!(RecordSave { last: usize, description: into String });

impl Call<RecordStop> {
    /// Gives one of [`RecordStop::inputs`].
    pub fn input(self, name: &str, value: &str) -> Self {
        self.with_entry("inputs", name, value)
    }
}

impl Call<RecordSave> {
    /// Gives one of [`RecordSave::inputs`].
    pub fn input(self, name: &str, value: &str) -> Self {
        self.with_entry("inputs", name, value)
    }
}

/// A procedure that has been recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recorded {
    /// What it is.
    pub procedure: ProcedureInfo,
    /// Its text.
    pub yaml: String,
    /// The calls that could not be saved as steps, each with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Other remarks about the recording.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

impl Compact for Recorded {
    fn compact(&self) -> String {
        let left_out = self.left_out.iter().map(|call| format!("\n  left out: {call}"));
        let left_out = left_out.chain(self.remarks.iter().map(|remark| format!("\n  {remark}")));
        format!("  {}{}", self.procedure, left_out.collect::<String>())
    }
}

impl Task for RecordStop {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Recorded>> {
        watch::finish_steps(context).await;
        let (name, steps, has_overrun) =
            with_step_log(context, |log| (log.recording.clone(), Vec::from(log.steps.clone()), log.has_overrun))?;
        let hint = "record_save keeps the latest steps all the same";
        let name = Name::new(&name.ok_or_else(|| Error::invalid("no recording has begun").with_hint(hint))?)?;
        if has_overrun {
            let message = format!("a recording may have {} steps", steps.len());
            return Err(Error::new(ErrorCode::LimitExceeded, message).with_hint("record the job in parts"));
        }
        // The recording ends only once it is saved, so that a mistake in the inputs can be corrected.
        let (saved, _) = save_recording(&name, steps, self.inputs, self.description, context).await?;
        with_step_log(context, |log| log.recording = None)?;
        Ok(saved)
    }
}

impl Task for RecordSave {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Recorded>> {
        watch::finish_steps(context).await;
        let mut steps: Vec<_> = with_step_log(context, |log| log.steps.iter().cloned().collect())?;
        let too_few = || {
            Error::invalid(format!("the session has only {}", count(steps.len(), "step")))
                .with_hint("give a smaller `last`, or leave it out")
        };
        let earlier = steps.len().checked_sub(self.last.unwrap_or(steps.len())).ok_or_else(too_few)?;
        let name = Name::new(&self.name)?;
        Ok(save_recording(&name, steps.split_off(earlier), self.inputs, self.description, context).await?.0)
    }
}

fn with_step_log<T>(context: &Context<'_>, work: impl FnOnce(&mut StepLog) -> T) -> Result<T> {
    Ok(context.engine.observers.get::<Recorder>()?.with_log(context.caller.owner, work))
}

/// Saves calls as a draft procedure. Also returns the names and values of its password inputs, which are not in the
/// file.
pub(crate) async fn save_recording(
    name: &Name,
    calls: Vec<RecordedStep>,
    chosen: BTreeMap<String, String>,
    description: Option<String>,
    context: &Context<'_>,
) -> Result<(Outcome<Recorded>, Vec<(String, String)>)> {
    let (steps, left_out) = portable_steps::steps_of(calls, context);
    if steps.is_empty() {
        return Err(Error::invalid("no step has been ok yet").with_hint("reads such as snapshot are no steps"));
    }
    let number = steps.len();
    let yaml::Written { yaml, remarks, passwords } =
        context.with_secrets(|secrets| yaml::yaml_of(steps, chosen, description, secrets))?;
    let (procedure, place) =
        save(name.clone(), YamlFile { file: "the recording".into(), yaml: yaml.clone() }, context).await?;
    let lacking =
        if left_out.is_empty() { String::new() } else { format!(", without {}", count(left_out.len(), "call")) };
    let reason = format!("a draft of {}{lacking} is {place}", count(number, "step"));
    Ok((verified(Recorded { procedure, yaml, left_out, remarks }, reason)?, passwords))
}
