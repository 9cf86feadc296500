//! Runs a script's calls, one by one, as steps.

use std::collections::HashMap;
use std::time::Duration;

use scopeguard::ScopeGuard;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::errors::{Stop, at_line, endless, faulty, overdue, past_limit, too_deep, value_of};
use super::history::History;
use super::messages::{Ending, Message, MethodCall};
use super::methods::operation_of;
use super::sandbox::Sandbox;
use super::signature::{Signature, outcome_for_script};
use super::types::{Script, Scripted};
use crate::error::{Error, Result};
use crate::model::{Outcome, Verdict, check_length, quote};
use crate::operation::{CallOptions, Effect, Operation, OperationInfo};
use crate::ops::read::{Screenshot, Snapshot};
use crate::runtime::{Context, StepRunner, Task};

const CODE_CHARS: usize = 100_000;
const MOST_STEPS: usize = 1000;
/// All the time that the script itself may run, between its steps.
const COMPUTE_TIME: Duration = Duration::from_secs(5);

impl Task for Script {
    const TIMEOUT_FACTOR: u32 = 30;

    fn validate(&self) -> Result<()> {
        if self.code.trim_start().starts_with("```") {
            return Err(Error::invalid("the code is in a Markdown fence").with_hint("give the code alone"));
        }
        if self.code.contains('\0') {
            return Err(Error::invalid("the code has a NUL character").with_hint(r"write it as \0"));
        }
        check_length("a script", &self.code, CODE_CHARS)
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Scripted>> {
        // Each step has the usual timeout. With the script's own, one missing element could use it up.
        let of_steps = Context { options: CallOptions::default(), ..context.clone() };
        let job = StepRunner::of_callers_steps(&of_steps, context.options.tab.clone()).without_data();
        let (signatures, history, output) = Default::default();
        let (run, lines) = (Run { context, job, signatures, history, output }, self.code.lines().count());
        // A call that is cancelled still says what it did.
        let mut run = scopeguard::guard(run, |run| context.record.note_partial_data(json!(run.so_far())));
        let sandbox = Sandbox::start(self.code)?;
        let ended = run.until_end(sandbox).await.and_then(|ending| value_of(ending, lines));
        Ok(ScopeGuard::into_inner(run).conclude(ended))
    }
}

struct Run<'a> {
    context: &'a Context<'a>,
    job: StepRunner<'a>,
    signatures: HashMap<&'static str, Signature>,
    history: History,
    /// The log and the screenshot so far.
    output: Scripted,
}

impl Run<'_> {
    async fn until_end(&mut self, mut sandbox: Sandbox) -> Result<Ending, Stop> {
        let mut compute_left = COMPUTE_TIME;
        loop {
            let (context, since) = (self.context, Instant::now());
            let message = context.before_deadline(timeout(compute_left, sandbox.next())).await.ok_or_else(overdue)?;
            compute_left = compute_left.saturating_sub(since.elapsed());
            match message.map_err(|_| endless(COMPUTE_TIME))?? {
                Message::Log(line) => self.output.log.push(line),
                Message::Call(call) => sandbox.answer(self.answer(call).await?.to_string()),
                Message::End(ending) => return Ok(ending),
            }
        }
    }

    /// Runs a call as a step, and gives what the prelude makes its result of.
    async fn answer(&mut self, call: MethodCall) -> Result<Value, Stop> {
        let (context, op) = (self.context, self.admit(&call)?);
        let signature = self.signatures.entry(op.name).or_insert_with(|| Signature {
            name: op.name,
            schema: context.dispatch.schema(op.name).unwrap_or_default(),
        });
        let (request, is_strict) = request_of(&call, signature, context)?;
        let (is_read, shows_page) =
            (op.effect == Effect::Read, op.name == Snapshot::NAME && request["within"].is_null());

        context.report_progress(format!("step {}: {}", self.job.steps().len() + 1, op.name));
        let Some(mut outcome) = context.before_deadline(self.job.step(request)).await else {
            let cut_short = Outcome::cut_short(Verdict::Unsettled, overdue());
            return Err(Stop::Step(self.history.add(cut_short, is_read, call.line)));
        };
        let data = outcome.data.take();
        if op.name == Screenshot::NAME && outcome.ok {
            self.output.screenshot = serde_json::from_value(data.clone()).ok();
        }
        if shows_page {
            self.history.last_snapshot = data["text"].as_str().filter(|text| !text.is_empty()).map(Into::into);
        }
        let mut shown = outcome_for_script(&outcome);
        shown["data"] = signature.data_for_script(data);
        let (text, throws) = (outcome.verify.to_string(), !outcome.is_returned(is_strict));
        let step = self.history.add(outcome, is_read, call.line);
        match self.job.late_doubt() {
            Some(doubt) => Err(Stop::Late(doubt.into())),
            None => Ok(json!({ "outcome": shown, "text": text, "step": step, "throws": throws })),
        }
    }

    /// The operation of a call, if the script may make it now.
    fn admit(&self, call: &MethodCall) -> Result<OperationInfo, Stop> {
        let op = operation_of(call, self.context).map_err(|error| at_line(call.line, error))?;
        if self.job.steps().len() == MOST_STEPS {
            return Err(past_limit(format!("a script may have {MOST_STEPS} steps"), "do the job in parts").into());
        }
        if op.effect != Effect::Read {
            self.context.engine.attendance.check_untouched(self.context.caller.owner)?;
            self.history.check_no_refusal()?;
        }
        Ok(op)
    }

    fn so_far(&self) -> Scripted {
        Scripted { steps: self.job.steps().to_vec(), caught: self.history.failed_steps(), ..self.output.clone() }
    }

    fn conclude(self, ended: Result<Value, Stop>) -> Outcome<Scripted> {
        let mut data = self.so_far();
        let ended = match ended {
            // As when the code is a whole function, which nothing calls.
            Ok(Value::Null) if data.steps.is_empty() && data.log.is_empty() => {
                Err(faulty("the script made no call and gave no value").into())
            }
            ended => ended.map(|value| data.value = value),
        };
        let (outcome, caught) = self.history.conclude(ended.map(|()| &data.value));
        let Outcome { ok, error, verify, .. } = self.job.end(outcome);
        Outcome { ok, data: Scripted { caught, ..data }, error, verify }
    }
}

/// The request, and whether it is strict. A mistake here is no failure of the page, so no `catch` may hide it.
fn request_of(call: &MethodCall, signature: &Signature, context: &Context<'_>) -> Result<(Value, bool)> {
    let misused = |error: Error| at_line(call.line, error).with_hint(signature.usage());
    if let Some(name) = &call.unset {
        return Err(misused(Error::invalid(format!("{} has no value", quote(name)))));
    }
    let args = serde_json::from_str(&call.args).map_err(|_| too_deep("an argument"))?;
    let (request, is_strict) = signature.request(args).map_err(misused)?;
    context.dispatch.check(request.clone()).map_err(misused)?;
    Ok((request, is_strict))
}
