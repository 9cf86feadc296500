//! Verdicts for input that another program sends.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::input::{Click, Fill, Press, Select, Upload};
use super::navigate::{Back, Forward, Goto, Reload};
use crate::browser::{StepKind, Tab};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::model::{Failure, Outcome, Verdict, Verify};
use crate::observe::{Conditions, await_left_work};
use crate::operation::{OperationInfo, operation};
use crate::runtime::{Context, Fault, Task, Terms, WatchedStep, compact_as, hear_out, lines, observed};
use crate::verdict::{WRITE_IN_DOUBT, describe_expectation};

const MOST_STEPS_TOLD: usize = 5;

/// Returns a CDP WebSocket URL for this session's browser, to which Playwright, Puppeteer or browser-use can connect.
/// Each click, key press and navigation that they send then gets a verdict. The URL contains a token: treat it as a
/// password.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Endpoint {}
operation!(Endpoint, "endpoint", Debugging, Secret -> EndpointInfo; Untraced, NeverAStep);

/// Where a CDP client connects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EndpointInfo {
    /// A `ws://` URL on loopback.
    pub url: String,
}
compact_as!(EndpointInfo, |it| it.url.clone());

impl Task for Endpoint {
    #[cfg(feature = "attach")]
    async fn run(self, context: &Context<'_>) -> Result<Outcome<EndpointInfo>> {
        context.browser().await?.mode().check_guests()?;
        let url = context.engine.endpoint_url(operation_of).await?;
        observed(EndpointInfo { url }, "the endpoint is listening")
    }

    #[cfg(not(feature = "attach"))]
    async fn run(self, _: &Context<'_>) -> Result<Outcome<EndpointInfo>> {
        Err(Error::new(crate::error::ErrorCode::Unsupported, "this build has no feature `attach`"))
    }
}

/// Starts collecting the steps that another program or a person takes, in any tab, until `watch_end`. `expect` applies
/// to the last of those steps, and `dialog` and `timeout_ms` to each. Watches may be nested.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WatchStart {}
operation!(WatchStart, "watch_start", Debugging, Read -> (), Acts; Untraced, NeverAStep);

impl Call<WatchStart> {
    /// Watches while `work` runs. Returns what that gives, and the answer of `watch_end`.
    ///
    /// If the future is dropped meanwhile, the watch stays open until a `watch_end`.
    pub async fn during<T>(self, work: impl Future<Output = T>) -> Result<(T, Outcome<WatchedSteps>), Failure> {
        let end = self.followed_by::<WatchEnd>();
        self.await?;
        let value = work.await;
        Ok((value, end.await?))
    }
}

impl Task for WatchStart {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        listen(context).await?;
        finish_steps(context).await;
        let (engine, tabs) = (context.engine, context.browser().await?.all_tabs());
        let timeout = context.options.timeout_ms.map(std::time::Duration::from_millis);
        let expect = context.action.expect.clone().unwrap_or_default();
        let mut terms = Terms { dialog: context.action.dialog, timeout, ..Terms::default() };
        for tab in &tabs {
            note_late_failures(context, tab);
            if let Ok(before) = (Conditions { locator: context.locator(tab), expect: &expect }).of_page().await {
                terms.met_before.insert(tab.id, before.iter().map(|it| it.met).collect());
            }
        }
        engine.watcher.open(Terms { expect, ..terms })?;
        observed((), "input is being watched")
    }
}

/// Waits for the steps since `watch_start` to settle, and returns the verify block of the last. If an earlier step
/// failed, or its write is in doubt, it returns that step's block. If no input was seen, it is not ok.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WatchEnd {}
operation!(WatchEnd, "watch_end", Debugging, Read -> WatchedSteps; Untraced, NeverAStep, NeedsNoBrowser);

/// What was done between `watch_start` and `watch_end`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WatchedSteps {
    /// The steps in order: at most 1,000, and first those that were not ok.
    pub steps: Vec<WatchedStep>,
    /// Their lost writes and script errors, also those that came after a step had ended.
    pub faults: Vec<Fault>,
}
compact_as!(WatchedSteps, |it| match it.steps.len() {
    0 | 1 => String::new(),
    _ => lines(&it.steps, |step| format!("  {}: {}: {}", step.name(), step.verify.verdict, step.verify.reason)),
});

impl Task for WatchEnd {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<WatchedSteps>> {
        let (engine, tabs) =
            (context.engine, context.engine.running_browser().map(|it| it.all_tabs()).unwrap_or_default());
        // The steps keep the deadline themselves, but for the time that a person takes over an approval.
        let closing = engine.watcher.close(&tabs, Instant::now() + context.remaining());
        let bracket = context.parent.pauses.during(closing).await;
        let bracket = bracket.ok_or_else(|| Error::invalid("no watch is open").with_hint("call watch_start first"))?;
        context.parent.pauses.during(join_all(tabs.iter().map(await_left_work))).await;
        for tab in &tabs {
            bracket.add_faults(&note_late_failures(context, tab));
        }
        let last_tab = bracket.last_tab();
        let (steps, faults) = bracket.take();
        let mut verify = verify_of(&steps);
        context.record.note_step(&verify);
        if let Some(tab) = last_tab.filter(|_| verify.verdict.is_ok() && verify.expectations.is_empty()) {
            let conditions = Conditions { locator: context.locator(&tab), expect: &bracket.terms.expect };
            verify = checked_now(verify, conditions).await?;
        }
        if let Some(fault) = faults.first().filter(|_| verify.verdict.is_ok()) {
            let reason = fault.text.lines().next().unwrap_or_default().into();
            verify = Verify { verdict: Verdict::Failed, reason, because: Vec::new(), ..verify };
        }
        Ok(Outcome::new(WatchedSteps { steps, faults }, verify))
    }
}

/// What has failed since the tab's latest step goes into the answer, and to the brackets that are open.
fn note_late_failures(context: &Context<'_>, tab: &Tab) -> Vec<Fault> {
    let late = context.engine.watcher.take_late_failures(tab);
    let faults: Vec<_> = late.iter().filter_map(Fault::of_late).collect();
    context.record.note_late(late.into_iter().map(|failure| failure.text));
    faults
}

fn verify_of(steps: &[WatchedStep]) -> Verify {
    let Some((last, earlier)) = steps.split_last() else {
        return Verify::new(Verdict::NoEffect, "no click, key or navigation was seen since watch_start");
    };
    // A step that was only cut short, with nothing sent, is common and harmless.
    let is_in_doubt = |verify: &Verify| {
        verify.verdict == Verdict::Unsettled
            && (!verify.requests.is_empty() || verify.because.iter().any(|it| WRITE_IN_DOUBT.contains(&it.as_str())))
    };
    let spoils = |step: &&WatchedStep| step.verify.verdict == Verdict::Failed || is_in_doubt(&step.verify);
    let told = |step: &WatchedStep| format!("at an earlier step, {}, {}", step.name(), step.verify.reason);
    let mut verify = match earlier.iter().find(spoils) {
        Some(step) => Verify { reason: told(step), ..step.verify.clone() },
        None => last.verify.clone(),
    };
    let others = earlier.iter().filter(|step| !step.ok && !spoils(step));
    verify.pending.extend(others.take(MOST_STEPS_TOLD).map(told));
    verify.late = steps.iter().flat_map(|step| step.verify.late.clone()).collect();
    verify
}

/// For a last step that had ended before its expectations were due.
async fn checked_now(verify: Verify, conditions: Conditions<'_>) -> Result<Verify> {
    let mut expectations = conditions.of_page().await?;
    expectations.extend(conditions.of_action(false, &verify.downloads));
    Ok(match expectations.iter().find(|it| !it.met).map(describe_expectation) {
        Some(reason) => Verify { verdict: Verdict::Failed, reason, because: Vec::new(), expectations, ..verify },
        None => Verify { expectations, ..verify },
    })
}

/// From now on, foreign input in the session's browser is judged.
pub(crate) async fn listen(context: &Context<'_>) -> Result<()> {
    context.engine.listen(&*context.browser().await?, operation_of).await
}

/// Waits until all foreign input so far has been judged.
pub(crate) async fn finish_steps(context: &Context<'_>) {
    let browser = context.engine.running_browser().filter(|browser| browser.is_listening());
    hear_out(&browser.map(|it| it.all_tabs()).unwrap_or_default()).await;
    context.parent.pauses.during(context.engine.watcher.finish_all()).await;
}

fn operation_of(kind: StepKind) -> OperationInfo {
    match kind {
        StepKind::Click => OperationInfo::of::<Click>(),
        StepKind::Press => OperationInfo::of::<Press>(),
        StepKind::Fill => OperationInfo::of::<Fill>(),
        StepKind::Select => OperationInfo::of::<Select>(),
        StepKind::Upload => OperationInfo::of::<Upload>(),
        StepKind::Goto => OperationInfo::of::<Goto>(),
        StepKind::Reload => OperationInfo::of::<Reload>(),
        StepKind::Back => OperationInfo::of::<Back>(),
        StepKind::Forward => OperationInfo::of::<Forward>(),
    }
}
