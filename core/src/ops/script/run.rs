//! Runs a script's calls one by one as steps, and gives the verdict on the whole.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use heck::{ToLowerCamelCase, ToSnakeCase};
use scopeguard::ScopeGuard;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::messages::{Ending, MEMORY_MB, Message, MethodCall, Thrown, VALUE_BYTES};
use super::sandbox::Sandbox;
use super::signature::{Signature, outcome_for_script};
use super::types::{Script, Scripted};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Verdict, Verify, check_length, clip, count, one_line, quote};
use crate::operation::{CallOptions, Effect, Operation, OperationInfo};
use crate::ops::read::{Screenshot, Snapshot};
use crate::runtime::{Context, StepRunner, Task};

const CODE_CHARS: usize = 100_000;
const MOST_STEPS: usize = 1000;
/// All the time that the script itself may run, between its steps.
const COMPUTE_TIME: Duration = Duration::from_secs(5);
const WHAT_IT_HAS: &str = "the code is an async function's body, runs outside the page, and has only `session` and `log`: wait with session.waitFor";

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
        let run = Run::new(context, job, self.code.lines().count());
        // A call that is cancelled still says what it did.
        let mut run = scopeguard::guard(run, |run| context.record.note_partial_data(json!(run.so_far())));
        let sandbox = Sandbox::start(self.code)?;
        let ended = run.until_end(sandbox).await;
        Ok(ScopeGuard::into_inner(run).conclude(ended))
    }
}

/// Why a script did not get to return.
enum Stop {
    /// The step of this number was not ok, and nothing caught that.
    Step(usize),
    /// A step has gone wrong after it was answered.
    Late(Box<Verify>),
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

struct Run<'a> {
    context: &'a Context<'a>,
    job: StepRunner<'a>,
    lines: usize,
    signatures: HashMap<&'static str, Signature>,
    /// The log and the screenshot so far.
    output: Scripted,
    /// By step number, each with its line in the script.
    failures: Vec<(usize, Option<usize>, Outcome)>,
    last_action: Option<Verify>,
    last_step: Verify,
    /// The text of a snapshot of the whole page, if no action has come after it.
    last_snapshot: Option<String>,
    /// How many steps have sent input, or may have.
    inputs: usize,
    /// The step at which a person said no, or is needed.
    refused_at: Option<usize>,
}

impl<'a> Run<'a> {
    fn new(context: &'a Context<'a>, job: StepRunner<'a>, lines: usize) -> Self {
        let (signatures, output, failures, inputs, refused_at) = Default::default();
        let (last_action, last_step, last_snapshot) = Default::default();
        Self {
            context,
            job,
            lines,
            signatures,
            output,
            failures,
            last_action,
            last_step,
            last_snapshot,
            inputs,
            refused_at,
        }
    }

    async fn until_end(&mut self, mut sandbox: Sandbox) -> Result<Value, Stop> {
        let mut compute_left = COMPUTE_TIME;
        loop {
            let (context, since) = (self.context, Instant::now());
            let message = context.before_deadline(timeout(compute_left, sandbox.next())).await.ok_or_else(overdue)?;
            compute_left = compute_left.saturating_sub(since.elapsed());
            match message.map_err(|_| endless())?? {
                Message::Log(line) => self.output.log.push(line),
                Message::Call(call) => sandbox.answer(self.answer(call).await?.to_string()),
                Message::End(ending) => return self.value_of(ending),
            }
        }
    }

    /// Runs a call as a step, and gives what the prelude makes its result of.
    async fn answer(&mut self, call: MethodCall) -> Result<Value, Stop> {
        let (context, line) = (self.context, call.line);
        let op = self.admit(&call)?;
        let signature = self.signatures.entry(op.name).or_insert_with(|| Signature {
            name: op.name,
            schema: context.dispatch.schema(op.name).unwrap_or_default(),
        });
        let misused = |error: Error| at_line(line, error).with_hint(signature.usage());
        if let Some(name) = &call.unset {
            return Err(misused(Error::invalid(format!("{} has no value", quote(name)))).into());
        }
        let args = serde_json::from_str(&call.args).map_err(|_| too_deep("an argument"))?;
        let (request, is_strict) = signature.request(args).map_err(misused)?;
        // A mistake in the code is no failure of the page, so no `catch` may hide it.
        context.dispatch.check(request.clone()).map_err(misused)?;

        let (number, is_read) = (self.job.steps().len() + 1, op.effect == Effect::Read);
        let shows_page = op.name == Snapshot::NAME && request["within"].is_null();
        context.report_progress(format!("step {number}: {}", op.name));
        let Some(mut outcome) = context.before_deadline(self.job.step(request)).await else {
            self.failures.push((number, line, Outcome::cut_short(Verdict::Unsettled, overdue())));
            return Err(Stop::Step(number));
        };
        if op.name == Screenshot::NAME && outcome.ok {
            self.output.screenshot = serde_json::from_value(outcome.data.clone()).ok();
        }
        if shows_page || !is_read {
            self.last_snapshot =
                outcome.data["text"].as_str().filter(|text| shows_page && !text.is_empty()).map(Into::into);
        }
        let data = signature.data_for_script(outcome.data.take());
        let mut shown = outcome_for_script(&outcome);
        shown["data"] = data;
        let (text, throws) = (outcome.verify.to_string(), !outcome.is_returned(is_strict));
        self.note(number, line, is_read, outcome);
        if let Some(doubt) = self.job.late_doubt() {
            return Err(Stop::Late(doubt.into()));
        }
        Ok(json!({ "outcome": shown, "text": text, "step": number, "throws": throws }))
    }

    fn note(&mut self, number: usize, line: Option<usize>, is_read: bool, outcome: Outcome) {
        let Outcome { ok, error, verify, .. } = &outcome;
        self.inputs += usize::from(!is_read && verify.verdict != Verdict::NotDone);
        self.last_step = verify.clone();
        if *ok && !is_read {
            self.last_action = Some(verify.clone());
        }
        let code = error.as_ref().map(|error| error.code);
        if code == Some(ErrorCode::NeedsHuman) || (code == Some(ErrorCode::Denied) && verify.risk.is_some()) {
            self.refused_at = Some(number);
        }
        self.failures.extend((!outcome.ok).then_some((number, line, outcome)));
    }

    /// The operation of a call, if the script may make it now.
    fn admit(&self, MethodCall { method, line, behind, .. }: &MethodCall) -> Result<OperationInfo, Stop> {
        let op = self.operation(method).map_err(|error| at_line(*line, error))?;
        if self.job.steps().len() == MOST_STEPS {
            return Err(past_limit(format!("a script may have {MOST_STEPS} steps"), "do the job in parts").into());
        }
        // In `rows.forEach(async …)` every row would be opened first, and each edit would then land in the last.
        let reads = |method: &String| self.operation(method).is_ok_and(|op| op.effect == Effect::Read);
        if !behind.is_empty() && !behind.iter().chain([method]).all(reads) {
            let error = Error::new(ErrorCode::ScriptError, "a call was made before the last one had ended");
            return Err(at_line(*line, error).with_hint("await each action, and loop with for…of").into());
        }
        // No `catch` may try another way round a person.
        if op.effect != Effect::Read {
            self.context.engine.attendance.check_untouched(self.context.caller.owner)?;
            self.refused_at.map_or(Ok(()), |number| Err(Stop::Step(number)))?;
        }
        Ok(op)
    }

    fn operation(&self, method: &str) -> Result<OperationInfo> {
        let Context { dispatch, caller, .. } = self.context;
        let is_callable = |op: &OperationInfo| !op.is_privileged() && op.name != Script::NAME;
        let (operations, name) = (dispatch.operations(), method.to_snake_case());
        let denied = |why: &str| Error::new(ErrorCode::Denied, format!("{method} {why}"));
        match operations.iter().find(|op| op.name == name) {
            Some(op) if !is_callable(op) => Err(denied("cannot be called from a script").with_hint(WHAT_IT_HAS)),
            Some(op) if caller.is_offered(op.name) => Ok(*op),
            Some(_) => Err(denied("is not a tool here").with_hint("only the user can add it: ask them")),
            None => {
                let callable = operations.iter().filter(|op| is_callable(op) && caller.is_offered(op.name));
                let methods: Vec<_> = callable.map(|op| op.name.to_lower_camel_case()).collect();
                let error = Error::new(ErrorCode::ScriptError, format!("session has no method {}", quote(method)));
                Err(error.with_hint(format!("it has {}", methods.join(", "))))
            }
        }
    }

    fn value_of(&self, ending: Ending) -> Result<Value, Stop> {
        let faulty = |message: &str| Error::new(ErrorCode::ScriptError, message).with_hint(WHAT_IT_HAS);
        let did_nothing = self.job.steps().is_empty() && self.output.log.is_empty();
        Err(Stop::Error(match ending {
            Ending::Returned(json) if json.len() > VALUE_BYTES => {
                past_limit(format!("a script may return {VALUE_BYTES} bytes of JSON"), "return a part")
            }
            // As when the code is a whole function, which nothing calls.
            Ending::Returned(json) if json == "null" && did_nothing => {
                faulty("the script made no call and gave no value")
            }
            Ending::Returned(json) => return Ok(serde_json::from_str(&json).map_err(|_| too_deep("its value"))?),
            Ending::Threw(Thrown { step: Some(number), .. }) => return Err(Stop::Step(number)),
            Ending::Threw(Thrown { text, line, .. }) => {
                let error = faulty(&format!("the script threw {}", quote(&one_line(&clip(&text, 600)))));
                // Code that ends too early is noticed on the line after it.
                at_line(line.map(|line| line.min(self.lines)), error)
            }
            Ending::Stuck => faulty("the script awaits a promise that nothing can settle"),
            Ending::OutOfMemory => past_limit(format!("a script may use {MEMORY_MB} MB"), "keep less of what it reads"),
            Ending::OutOfStack => past_limit("the script's calls are nested too deeply", "look for endless recursion"),
        }))
    }

    fn so_far(&self) -> Scripted {
        let caught = self.failures.iter().map(|(number, ..)| *number).collect();
        Scripted { steps: self.job.steps().to_vec(), caught, ..self.output.clone() }
    }

    fn conclude(self, ended: Result<Value, Stop>) -> Outcome<Scripted> {
        let mut data = self.so_far();
        // The caller has to hear of a person's no, whatever the script has made of it.
        let ended = ended.and_then(|value| {
            data.value = value;
            self.refused_at.map_or(Ok(()), |number| Err(Stop::Step(number)))
        });
        let mut outcome = match ended {
            Ok(()) => Outcome::new(Value::Null, self.success(&data.value)),
            Err(Stop::Late(doubt)) => {
                Outcome::new(Value::Null, Verify { verdict: doubt.verdict, reason: doubt.reason, ..self.last_seen() })
            }
            Err(Stop::Step(number)) => {
                data.caught.retain(|caught| *caught != number);
                self.failure_of(number)
            }
            Err(Stop::Error(error)) => {
                let verdict = if self.inputs > 0 { Verdict::Failed } else { Verdict::NotDone };
                let verify = Verify { verdict, reason: error.message.clone(), ..self.last_seen() };
                Outcome { error: Some(error), ..Outcome::new(Value::Null, verify) }
            }
        };
        let is_open = |step: &Outcome| step.verify.verdict == Verdict::Unsettled && !step.verify.awaits_answer();
        let doubts = self.failures.iter().filter(|(number, _, step)| data.caught.contains(number) && is_open(step));
        outcome.verify.pending.extend(doubts.map(|(number, ..)| format!("step {number} may have landed")));
        let Outcome { ok, error, verify, .. } = self.job.end(outcome);
        Outcome { ok, data, error, verify }
    }

    /// The changes of the last action that was ok, at the last URL.
    fn last_seen(&self) -> Verify {
        let Verify { changes, messages, url, .. } = self.last_action.clone().unwrap_or_default();
        Verify { changes, messages, url: self.last_step.url.clone().or(url), ..Verify::default() }
    }

    fn success(&self, value: &Value) -> Verify {
        let ran = format!("the script ran {}", count(self.job.steps().len(), "step"));
        let (verdict, reason) = match (&self.last_action, self.failures.len()) {
            (Some(action), 0) => (action.verdict, ran),
            (None, 0) if self.last_step.verdict == Verdict::Verified => (Verdict::Verified, ran),
            (None, 0) => (Verdict::Observed, ran),
            _ if self.last_step.awaits_answer() => (Verdict::Unsettled, format!("{ran}, and left a dialog open")),
            (action, caught) => {
                let verdict = if action.is_some() { Verdict::Changed } else { Verdict::Observed };
                let kinds: BTreeSet<_> =
                    self.failures.iter().map(|(.., step)| step.verify.verdict.to_string()).collect();
                (
                    verdict,
                    format!("{ran}, and caught {} ({})", count(caught, "failure"), Vec::from_iter(kinds).join(", ")),
                )
            }
        };
        let Verify { url, .. } = self.last_seen();
        let mut verify = Verify { verdict, reason, url, ..self.last_action.clone().unwrap_or_default() };
        // The page itself says all that its last changes would.
        if value.as_str().zip(self.last_snapshot.as_ref()).is_some_and(|(text, page)| text.contains(page)) {
            verify.changes.clear();
        }
        verify
    }

    fn failure_of(&self, number: usize) -> Outcome {
        let Some((_, line, outcome)) = self.failures.iter().find(|(other, ..)| *other == number) else {
            return Outcome::not_done(Error::internal());
        };
        let (mut outcome, line) = (outcome.clone(), line.map(|line| format!(" (line {line})")).unwrap_or_default());
        let verify = &mut outcome.verify;
        verify.reason = format!("at step {number}{line}, {}", verify.reason);
        // These two say that the call is safe to repeat, which it is not once another step has sent input.
        let own_input = usize::from(verify.verdict == Verdict::NoEffect);
        if self.inputs > own_input && matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
            verify.verdict = Verdict::Failed;
        }
        if verify.changes.is_empty() {
            verify.changes = self.last_seen().changes;
        }
        outcome
    }
}

fn at_line(line: Option<usize>, error: Error) -> Error {
    match line {
        Some(line) => Error { message: format!("in line {line}, {}", error.message), ..error },
        None => error,
    }
}

fn past_limit(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorCode::LimitExceeded, message).with_hint(hint)
}

fn too_deep(what: &str) -> Error {
    past_limit(format!("in the script, {what} is nested too deeply"), "use flat data")
}

fn endless() -> Error {
    past_limit(format!("a script may compute for {} s", COMPUTE_TIME.as_secs()), "look for an endless loop")
}

fn overdue() -> Error {
    Error::new(ErrorCode::Timeout, "the script ran past its deadline")
        .with_hint("raise timeout_ms, or do the job in parts")
}
