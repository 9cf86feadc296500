//! The outcome of an operation, before the runtime completes it.

use super::act::Act;
use super::context::Context;
use crate::browser::Tab;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Verdict, Verify};
use crate::observe::{Conditions, obstacle};
use crate::verdict::{Observation, Postcondition, Role, describe_expectation};

pub(crate) fn observed<T>(data: T, reason: impl Into<String>) -> Result<Outcome<T>> {
    Ok(Outcome::new(data, Verify::new(Verdict::Observed, reason)))
}

pub(crate) fn verified<T>(data: T, reason: impl Into<String>) -> Result<Outcome<T>> {
    Ok(Outcome::new(data, Verify::new(Verdict::Verified, reason)))
}

/// The outcome of an action that sent input. `cut_short` is the error that stopped it part way.
pub(crate) fn judge(mut act: Act<'_>, mut seen: Observation, cut_short: Option<Error>) -> Outcome<()> {
    // Input that was cut short is not rescued by what the page looks like, unless the page has moved on.
    let has_moved_on = seen.is_new_page() || seen.work.loading.is_some();
    let cut_short = cut_short.filter(|error| error.code != ErrorCode::DialogOpen && !has_moved_on);
    seen.interruption = seen.interruption.or(cut_short);
    let mut verify = seen.verify(act.tab.url());
    let error = match (act.denial(), seen.interruption.clone().filter(|_| verify.verdict == Verdict::Unsettled)) {
        (Some(denial), _) => {
            verify = after_denial(verify, &denial, &seen);
            Some(denial)
        }
        (None, Some(error)) if error.code == ErrorCode::DialogOpen => {
            act.context.engine.pages.suspend(&act.tab, act.watch.take());
            verify.reason.push_str(": answer it with handle_dialog, or next time with `dialog`");
            None
        }
        (None, interruption) => interruption.or(act.refusal.take()).or(obstacle(&seen, verify.verdict)),
    };
    if let Some(shortfall) = act.shortfall.as_ref().filter(|_| !verify.verdict.is_ok()) {
        verify.reason = format!("{}; {shortfall}", verify.reason);
    }
    act.context.record.note_observation(seen);
    Outcome { error, ..Outcome::new((), verify) }
}

/// The verify block of an action that had a write denied.
pub(super) fn after_denial(verify: Verify, denial: &Error, seen: &Observation) -> Verify {
    let sent = seen.requests.iter().find(|it| it.role == Role::Write && !it.summary.blocked);
    let more = match (sent, seen.own_changes().next()) {
        (Some(sent), _) => format!(". Another of its writes was sent: {}", sent.summary),
        (None, Some(_)) => ". The page has changed all the same, and what it shows is not saved".into(),
        (None, None) => String::new(),
    };
    let reason = format!("{}, so that was not sent{more}", denial.message);
    Verify { verdict: Verdict::Failed, reason, because: Vec::new(), ..verify }
}

/// The outcome of an action that sent nothing, as when a box was already checked. `expect` must still hold.
pub(super) async fn without_input(claim: Postcondition, context: &Context<'_>, tab: &Tab) -> Result<Outcome<()>> {
    let expect = context.action.expect.clone().unwrap_or_default();
    let conditions = Conditions { locator: context.locator(tab), expect: &expect };
    let mut expectations = conditions.of_page().await?;
    expectations.extend(conditions.of_action(false, &[]));
    expectations.iter_mut().for_each(|expectation| expectation.already_true = expectation.met);
    let (verdict, reason) = match (claim, expectations.iter().find(|expectation| !expectation.met)) {
        (Postcondition::Holds(reason), None) => (Verdict::Verified, reason),
        (Postcondition::Holds(reason), Some(unmet)) => {
            (Verdict::Failed, format!("{reason}, so nothing was sent, and {}", describe_expectation(unmet)))
        }
        (Postcondition::Broken(reason), _) => (Verdict::NotDone, reason),
        (Postcondition::None | Postcondition::Shows(_), _) => (Verdict::NotDone, "there was nothing to send".into()),
    };
    Ok(Outcome::new((), Verify { expectations, ..Verify::new(verdict, reason) }))
}
