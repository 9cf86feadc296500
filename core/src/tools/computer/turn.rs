//! One turn of a model: its calls in order, up to the first that is not ok, and an answer to each.

use std::iter;

use serde::Serialize;
use serde_json::{Value, json};

use super::action::{Plan, Screen};
use super::hands::{Done, Hands, move_news};
use super::report::Report;
use super::{anthropic, open_list, openai};
use crate::error::Error;
use crate::model::{Outcome, TabInfo, Verdict, Verify, clip, one_line};
use crate::tools::{result_of, untrusted};

const LONGEST_TITLE: usize = 200;
const LONGEST_URL: usize = 2000;
const NOT_OK: &str = "an earlier action was not ok";
const CHANGED_BY_PERSON: &str = "a person has used the browser meanwhile";
const DIALOG_ADVICE: &str = "  A dialog of the browser is open. The key Enter accepts it, and Escape dismisses it.";

/// What came of a model's turn.
#[derive(Serialize)]
pub(crate) struct Turn {
    /// What to send to the model, in the provider's form.
    replies: Vec<Value>,
    /// Whether every action was carried out, and is ok.
    ok: bool,
    /// One for each action that was tried.
    verdicts: Vec<Verify>,
}

/// The error is for the host, and not for the model.
pub(super) async fn answer(
    hands: Hands<'_, '_>,
    output: &[Value],
    acknowledged: &[String],
) -> Result<Turn, Box<Outcome>> {
    let kind = hands.kind;
    let is_call = if kind.is_openai() { openai::is_call } else { anthropic::is_call };
    let calls: Vec<_> = output.iter().filter(|item| is_call(kind, item)).collect();
    calls.iter().try_for_each(|call| openai::check_acknowledged(call, acknowledged)).map_err(Outcome::not_done)?;
    // Every call of the turn was aimed by the same screenshot.
    let scale = hands.memory.scale;
    let (mut runner, mut replies, mut ok) =
        (Runner { hands, scale, halt: None, verdicts: Vec::new() }, Vec::new(), true);
    for (nth, call) in (1..).zip(&calls) {
        let report = runner.report_on(call, nth == calls.len()).await;
        if let Some(error) = runner.hands.ended.take() {
            let has_acted =
                runner.verdicts.iter().any(|it| !matches!(it.verdict, Verdict::NotDone | Verdict::Observed));
            return Err(Outcome::cut_short(if has_acted { Verdict::Unsettled } else { Verdict::NotDone }, error).into());
        }
        ok &= report.ok;
        match kind.is_openai() {
            true => replies.extend(openai::reply(kind, call, &report)),
            false => replies.push(anthropic::reply(kind, call, &report)),
        }
    }
    // Every call has its output before any message comes.
    replies.sort_by_key(|reply| reply["type"] == "message");
    Ok(Turn { replies, ok, verdicts: runner.verdicts })
}

struct Runner<'a, 'm> {
    hands: Hands<'a, 'm>,
    scale: f64,
    /// Why the rest of the turn is not run.
    halt: Option<&'static str>,
    verdicts: Vec<Verify>,
}

/// The actions of one call, as far as they got.
#[derive(Default)]
struct Progress {
    tried: Vec<Done>,
    /// Lines that follow the verdicts.
    remarks: Vec<String>,
    is_cut_short: bool,
    has_changed_view: bool,
}

impl Runner<'_, '_> {
    async fn report_on(&mut self, call: &Value, is_last: bool) -> Report {
        (self.hands.tab, self.hands.picture) = (None, None);
        let kind = self.hands.kind;
        let mut progress = self.carry_out(call).await;
        let mut ok = !progress.is_cut_short && progress.tried.iter().all(|done| done.outcome.ok);

        let is_only_picture = kind.is_openai() && !kind.is_browser();
        let ends_turn = is_last || self.halt.is_some();
        let wants_picture = is_only_picture || (progress.has_changed_view && ends_turn && (ok || kind.is_openai()));
        if wants_picture && self.hands.picture.is_none() {
            progress.remarks.extend(self.look().await);
        }
        self.hands.memory.dialog = self.hands.open_dialog().filter(|_| !ok);
        if self.hands.memory.dialog.is_some() {
            progress.remarks.push(DIALOG_ADVICE.into());
        }
        if progress.has_changed_view && self.hands.memory.open_list.is_some() {
            progress.remarks.push(open_list::ADVICE.into());
        }
        self.hands.tab = None;
        let tabs = if kind.is_browser() && (ok || kind.is_openai()) { self.hands.tabs().await } else { None };

        let opened = progress.tried.last_mut().map(|last| self.add_news(last)).unwrap_or_default();
        if let Some(last) = progress.tried.last().filter(|_| ok && anthropic::takes_no_text(kind, call)) {
            // Only an error can tell of a failure here. Other news waits for the next result.
            ok = last.outcome.verify.late.is_empty() && tabs.is_some();
            if ok {
                move_news(&mut last.outcome.verify.clone(), &mut self.hands.memory.news);
            }
        }
        if !ok {
            self.halt = self.halt.or(Some(NOT_OK));
        }
        self.verdicts.extend(progress.tried.iter().map(|done| done.outcome.verify.clone()));
        let tell = |Done { op, mut outcome }: Done| {
            // This text goes out in the user's role, so it quotes the page as little as it can.
            if is_only_picture {
                outcome.verify.changes.clear();
            }
            result_of(&op, outcome, None).text
        };
        let text = Vec::from_iter(progress.tried.into_iter().map(tell).chain(progress.remarks)).join("\n");
        let tabs = tabs.map(|tabs| tabs.into_iter().map(escaped).collect());
        Report { ok, text, picture: self.hands.picture.take(), tabs, opened }
    }

    /// Adds what the screenshot and the list of tabs were told. Gives the ids of the tabs that have opened.
    fn add_news(&mut self, Done { op, outcome }: &mut Done) -> Vec<String> {
        move_news(&mut self.hands.memory.news, &mut outcome.verify);
        if !outcome.verify.meanwhile.is_empty() {
            self.halt = self.halt.or(Some(CHANGED_BY_PERSON));
        }
        match op.as_str() {
            "new_tab" => Vec::from_iter(outcome.data["id"].as_str().map(String::from)),
            _ => outcome.verify.opened_tabs.iter().map(|tab| tab.id.clone()).collect(),
        }
    }

    async fn carry_out(&mut self, call: &Value) -> Progress {
        let mut progress = Progress::default();
        if self.halt.is_some() {
            return self.left_out(progress, "this call");
        }
        let Plan { actions, tab } = match self.plan(call) {
            Ok(plan) => plan,
            Err(error) => return Progress { tried: vec![Done::refused(error)], ..progress },
        };
        self.hands.tab = tab;
        let total = actions.len();
        let numbered = (1..).zip(actions).flat_map(|(nth, parts)| iter::repeat(nth).zip(parts));
        for (nth, action) in numbered.collect::<Vec<(usize, _)>>() {
            if self.halt.is_some() {
                return self.left_out(progress, &format!("the rest, from action {nth} on,"));
            }
            progress.has_changed_view |= action.changes_view();
            let mut done = open_list::perform(&mut self.hands, action).await;
            move_news(&mut self.hands.memory.news, &mut done.outcome.verify);
            let Outcome { ok, verify, .. } = &mut done.outcome;
            if total > 1 {
                verify.reason = format!("at action {nth}, {}", verify.reason);
            }
            self.halt = if *ok { (!verify.meanwhile.is_empty()).then_some(CHANGED_BY_PERSON) } else { Some(NOT_OK) };
            if let Some(tab) = verify.opened_tabs.last().filter(|_| !self.hands.kind.is_browser()) {
                progress.remarks.extend(self.follow(tab.id.clone()).await);
            }
            progress.tried.push(done);
        }
        progress
    }

    fn plan(&self, call: &Value) -> Result<Plan, Error> {
        let pointer = self.hands.tab().and_then(|tab| tab.with(|tab| tab.input.pointer).ok()?);
        let (kind, screen) = (self.hands.kind, Screen { scale: self.scale, pointer });
        if kind.is_openai() { openai::plan(kind, call, screen) } else { anthropic::plan(kind, call, screen) }
    }

    fn left_out(&self, mut progress: Progress, what: &str) -> Progress {
        progress.remarks.push(format!("{}: {what} was not run, as {}", Verdict::NotDone, self.halt.unwrap_or(NOT_OK)));
        Progress { is_cut_short: true, ..progress }
    }

    /// A computer tool has no action for tabs, so a new one comes to the front, as it would for a person.
    async fn follow(&mut self, tab: String) -> Option<String> {
        let mut switch = self.hands.run(json!({ "op": "switch_tab", "tab": tab })).await;
        self.hands.set_aside(&mut switch);
        switch.outcome.ok.then(|| {
            self.halt = self.halt.or(Some("a new tab has come to the front"));
            "  The new tab is in front now. Control+Tab goes to the next tab.".into()
        })
    }

    /// Takes the screenshot that follows an action, or says why there is none.
    async fn look(&mut self) -> Option<String> {
        let mut shot = self.hands.screenshot().await;
        self.hands.set_aside(&mut shot);
        let reason = one_line(&untrusted::visible(&shot.outcome.verify.reason));
        self.hands.picture.is_none().then(|| format!("  No screenshot could be taken, as {reason}"))
    }
}

fn escaped(tab: TabInfo) -> TabInfo {
    let line = |text: &str, limit| clip(&untrusted::data(&one_line(text)), limit);
    TabInfo { title: line(&tab.title, LONGEST_TITLE), url: line(&tab.url, LONGEST_URL), ..tab }
}
