//! The stages of an action: take the tab's turn, aim, act once, settle, judge.

use tokio::time::Instant;

use crate::browser::Tab;
use crate::error::{Error, ErrorCode, Result};
use crate::locate::{Aim, Aimed, Element, Sight, Use};
use crate::model::{Outcome, Selector, Target, Verdict, Verify};
use crate::observe::{Conditions, obstacle};
use crate::operation::{Effect, Group};
use crate::ops::{Act, Action, Context, view_of};
use crate::trace::Outline;
use crate::verdict::{Claim, Role, describe_expectation};

pub(super) async fn act<O: Action>(operation: &O, context: &Context<'_>) -> Result<Outcome<()>> {
    let tab = tab_for::<O>(context).await?;
    let _turn = if O::QUEUES { Some(context.take_turn(&tab).await?) } else { None };
    if O::RECOVERS {
        let recovery = tab.free().await?;
        let trail = &mut context.trail.lock().recovery;
        *trail = trail.take().or(recovery);
    }
    if O::QUEUES {
        tab.check().await?;
        context.engine.suspended.lock().remove(&tab.id);
    }
    // More edits may follow, but anything else could take the page away.
    if O::QUEUES
        && context.effect != Effect::Edit
        && let Some(unsaved) = context.await_saves(&tab, O::GROUP == Group::Navigation).await
    {
        if context.defers_saves {
            return Ok(Outcome::new((), unsaved));
        }
        context.trail.lock().late.push(unsaved.reason);
    }
    context.prepare_to_hold_writes().await?;
    let (first_patience, paused) = (context.patience(), context.pauses.so_far());
    // A person may be asked during an attempt, and their time does not count.
    let patience = || first_patience + (context.pauses.so_far() - paused);
    loop {
        match attempt(operation, context, &tab, patience()).await? {
            Attempt::Made(outcome) => return Ok(*outcome),
            Attempt::Withheld(error) if Instant::now() >= patience() => return Err(error),
            Attempt::Withheld(_) => {}
        }
    }
}

async fn tab_for<O: Action>(context: &Context<'_>) -> Result<Tab> {
    let browser = context.browser().await?;
    if O::RECOVERS && context.options.tab.is_none() && browser.tab(context.caller.owner, None).is_err() {
        browser.open_tab(context.caller.owner, false).await?;
    }
    context.tab().await
}

enum Attempt {
    Made(Box<Outcome<()>>),
    /// The page heard nothing of it, so it may be aimed again.
    Withheld(Error),
}

async fn attempt<O: Action>(operation: &O, context: &Context<'_>, tab: &Tab, patience: Instant) -> Result<Attempt> {
    let aimed = match operation.target() {
        Some((target, usage)) => {
            let aim = Aim { target, usage, offset: operation.position().map(Into::into) };
            Some(aim.take(context.locator(tab), patience, context.deadline()).await?)
        }
        None => None,
    };
    if let Some((Aimed { element, durable, sight, .. }, (target, usage))) = aimed.as_ref().zip(operation.target()) {
        if element.matched.is_some() && matches!(usage, Use::Press | Use::Script) {
            check_it_is_meant(target, element, context)?;
        }
        context.note_healing(element);
        context.note_target(target, durable.clone());
        note_sight(element, sight, context);
        context.trail.lock().matched.clone_from(&element.matched);
    }
    let mut act = Act::new(context, tab.clone(), aimed);
    let performed = operation.perform(&mut act).await;
    context.trail.lock().is_at_secret = act.aimed.as_ref().is_some_and(|aimed| aimed.facts.secret);
    if !context.trail.lock().sent_input {
        return match act.refusal.take().map_or(performed, Err) {
            Err(error)
                if matches!(error.code, ErrorCode::Stale | ErrorCode::Protocol)
                    && act.aimed.is_some()
                    && !act.is_final =>
            {
                Ok(Attempt::Withheld(error))
            }
            performed => Ok(Attempt::Made(Box::new(without_input(performed?, context, tab).await?))),
        };
    }
    let performed = performed.or_else(|error| if act.was_stopped { Ok(act.refuse(error)) } else { Err(error) });
    let claim = performed.as_ref().cloned().unwrap_or_default();
    let mut seen = act.conclude(&claim).await?;
    if let Some(onto) = seen.action.strayed.as_ref().filter(|_| !seen.action.arrived && act.deliveries == 1) {
        context.trail.lock().sent_input = false;
        let error = Error::new(ErrorCode::Covered, format!("a click on {} would land on {onto}", seen.action.subject));
        return Ok(Attempt::Withheld(error.with_hint("take a new snapshot")));
    }
    // Input that was cut short is not rescued by what the page looks like, unless the page has moved on.
    let has_moved_on = seen.is_new_page() || seen.work.loading.is_some();
    let cut_short = performed.err().filter(|error| error.code != ErrorCode::DialogOpen && !has_moved_on);
    seen.interruption = seen.interruption.or(cut_short);
    let verify = seen.verify(tab.url());
    if let Some(denial) = act.denial() {
        let sent = seen.requests.iter().find(|it| it.role == Role::Write && !it.summary.blocked);
        let shown = match (sent, seen.own_changes().next()) {
            (Some(sent), _) => format!(". Another of its writes was sent: {}", sent.summary),
            (None, Some(_)) => ". The page has changed all the same, and what it shows is not saved".into(),
            (None, None) => String::new(),
        };
        let reason = format!("{}, so that was not sent{shown}", denial.message);
        let verify = Verify { verdict: Verdict::Failed, reason, because: Vec::new(), ..verify };
        context.trail.lock().observation = Some(seen);
        return Ok(Attempt::Made(Box::new(Outcome { error: Some(denial), ..Outcome::new((), verify) })));
    }
    let obstacle = obstacle(&seen, verify.verdict);
    let error = seen.interruption.clone().filter(|_| verify.verdict == Verdict::Unsettled);
    context.trail.lock().observation = Some(seen);
    if error.as_ref().is_some_and(|error| error.code == ErrorCode::DialogOpen) {
        context.engine.suspended.lock().extend(act.watch.take().map(|watch| (tab.id, watch)));
        let reason = format!("{}: answer it with handle_dialog, or next time with `dialog`", verify.reason);
        return Ok(Attempt::Made(Box::new(Outcome::new((), Verify { reason, ..verify }))));
    }
    Ok(Attempt::Made(Box::new(Outcome { error: error.or(act.refusal).or(obstacle), ..Outcome::new((), verify) })))
}

/// A dialog's "Cancel" may have gone, and left only "Cancel order".
fn check_it_is_meant(target: &Target, element: &Element, context: &Context<'_>) -> Result<()> {
    let (Selector::Text(words) | Selector::Role { name: Some(words), .. }) = target.query()?.selector else {
        return Ok(());
    };
    let Element { mention, number, .. } = element;
    if mention.split_once('"').is_some_and(|(_, name)| context.engine.rules().understates(&words, name)) {
        let message = format!("nothing is called {target}, and {mention} [e{number}] does more than that says");
        return Err(Error::new(ErrorCode::NotFound, message).with_hint("if it is meant, give its ref or whole name"));
    }
    Ok(())
}

/// For the trace. An element in a frame has no outline, as the frame may have been scrolled.
fn note_sight(element: &Element, Sight { bounds, scroll }: &Sight, context: &Context<'_>) {
    let outline = || Outline { bounds: *bounds, view: view_of(&element.document, *scroll) };
    let mut trail = context.trail.lock();
    (trail.subject, trail.outline) = (Some(element.mention.clone()), element.document.parent.is_none().then(outline));
}

/// The postcondition held already. What the caller expected must hold too, and proves nothing more.
async fn without_input(claim: Claim, context: &Context<'_>, tab: &Tab) -> Result<Outcome<()>> {
    let expect = context.action.expect.clone().unwrap_or_default();
    let conditions = Conditions { locator: context.locator(tab), expect: &expect };
    let mut expectations = conditions.of_page().await?;
    expectations.extend(conditions.of_action(false, &[]));
    expectations.iter_mut().for_each(|expectation| expectation.already_true = expectation.met);
    let (verdict, reason) = match (claim, expectations.iter().find(|expectation| !expectation.met)) {
        (Claim::Holds(reason), None) => (Verdict::Verified, reason),
        (Claim::Holds(reason), Some(unmet)) => {
            (Verdict::Failed, format!("{reason}, so nothing was sent, and {}", describe_expectation(unmet)))
        }
        (Claim::Broken(reason), _) => (Verdict::NotDone, reason),
        (Claim::None | Claim::Shows(_), _) => (Verdict::NotDone, "there was nothing to send".into()),
    };
    Ok(Outcome::new((), Verify { expectations, ..Verify::new(verdict, reason) }))
}
