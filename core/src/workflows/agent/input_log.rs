//! What a run's input has changed, judged by the verdicts and never by a model.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::record::Abort;
use crate::model::{DownloadState, Outcome, Target, Tone, Verdict, Verify, url_matches};
use crate::operation::{Effect, Operation, OperationInfo};
use crate::ops::{Describe, Description, Login, PageText, SaveDownload, Snapshot};
use crate::runtime::{Context, Steps};
use crate::workflows::procedure::Replay;

#[derive(Default)]
pub(super) struct InputLog {
    /// The page before the model's first input.
    before: Option<Page>,
    /// The reasons and changed lines of all inputs, which name the elements that they changed.
    touched: String,
    /// The operation that is sending input right now.
    pub in_flight: Option<String>,
    has_sent: bool,
    has_acted: bool,
    /// Whether the ok steps lack something that may have mattered: a person's help, or a step that may have worked.
    pub has_gap: bool,
    /// Whether a procedure may have done the job already, so that no more input may be sent.
    pub is_closed: bool,
    has_downloaded: bool,
    /// Whether a click has toggled a switch, which a replay would toggle back.
    pub has_toggled: bool,
    /// The last refused input that no later one has made up for, with its reason.
    refusal: Option<(Reach, String)>,
    /// The last input if it is `unsettled`, and whether the page has been read since.
    unsettled: Option<(Value, bool)>,
}

struct Page {
    url: String,
    words: String,
}

/// How far an input went. Only an input that goes as far makes up for a refused one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Field,
    Page,
    Server,
}

fn is_input(op: OperationInfo) -> bool {
    matches!(op.effect, Effect::Input | Effect::Edit)
}

/// A snapshot escapes quotes, and the engine compares texts in any case and spacing.
pub(super) fn normalized(text: &str) -> String {
    text.to_lowercase().replace(|letter: char| letter.is_whitespace() || letter == '\\', "")
}

pub(super) fn is_same_page(one: &str, other: &str) -> bool {
    one.split('?').next() == other.split('?').next()
}

/// Whether a step that is not ok may have worked: it is `unsettled`, or only its expectation failed.
fn may_have_worked(verify: &Verify) -> bool {
    let is_misjudged = verify.expectations.iter().any(|expectation| !expectation.met)
        && verify.failed_requests.iter().all(|request| request.method == "GET")
        && verify.messages.iter().all(|message| message.tone != Tone::Error);
    let has_asked = verify.dialogs.iter().any(|dialog| dialog.answer.is_none());
    (verify.verdict == Verdict::Unsettled && !has_asked) || (verify.verdict == Verdict::Failed && is_misjudged)
}

async fn describe(target: &Value, context: &Context<'_>) -> Option<Description> {
    context.read(Describe::call(Target::deserialize(target).ok()?).timeout(Duration::from_millis(500))).await.ok()
}

impl InputLog {
    /// A replay takes no snapshot first: it opens its own pages, and checks each step there.
    pub async fn before_step(&mut self, request: &Value, op: OperationInfo, context: &Context<'_>) {
        if is_input(op) && op.name != Replay::NAME && self.before.is_none() {
            let page = context.step(Snapshot::call().max_chars(0)).await;
            let words = PageText::deserialize(page.data).map(|page| normalized(&page.text)).unwrap_or_default();
            self.before = Some(Page { url: page.verify.url.unwrap_or_default(), words });
        }
        if op.effect == Effect::Input {
            let is_switch = |it: Description| {
                (it.checked.is_some() && !it.role.ends_with("radio")) || it.attributes.contains_key("aria-pressed")
            };
            self.has_toggled |= describe(&request["target"], context).await.is_some_and(is_switch);
        }
        self.in_flight = (op.effect != Effect::Read).then(|| op.name.into());
    }

    pub fn after_step(&mut self, request: &Value, op: OperationInfo, Outcome { data, verify, ok, .. }: &Outcome) {
        if self.in_flight.take().is_some() {
            self.has_sent |= verify.verdict != Verdict::NotDone;
            self.has_gap |= !ok && (op.name == Replay::NAME || may_have_worked(verify));
        }
        if let Some(trouble) = verify.late.last().filter(|_| self.has_acted) {
            self.refusal = Some((Reach::Page, trouble.clone()));
        }
        self.has_downloaded |= verify.downloads.iter().any(|file| file.state == DownloadState::Completed)
            || (op.name == SaveDownload::NAME && verify.verdict.is_ok());
        if !is_input(op) || matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
            self.unsettled.iter_mut().for_each(|(_, is_read)| *is_read |= op.effect == Effect::Read);
            return;
        }
        let reach = Reach::of(request, op, verify);
        if verify.verdict != Verdict::Failed {
            self.refusal.take_if(|(refused, _)| reach >= *refused);
        } else if !may_have_worked(verify) {
            let earlier = self.refusal.take().map_or(reach, |(earlier, _)| earlier);
            self.refusal = Some((reach.max(earlier), verify.reason.clone()));
        }
        let steps = Steps::deserialize(data).map(|job| job.steps).unwrap_or_default();
        let altered = verify.changes.iter().filter(|line| line.starts_with('~'));
        let said = steps.iter().map(|step| &step.reason).chain([&verify.reason]).chain(altered);
        self.touched.extend(said.map(|words| normalized(words)));
        self.unsettled = (verify.verdict == Verdict::Unsettled).then(|| (request.clone(), false));
        self.has_acted = true;
    }

    /// The verdict of a run that ends short of its goal.
    pub fn verdict_of(&self, abort: &Abort) -> Verdict {
        match self.has_sent {
            _ if self.in_flight.is_some() || self.unsettled.is_some() => Verdict::Unsettled,
            false if abort.error.is_some() => Verdict::NotDone,
            true if abort.may_be_done => Verdict::Unsettled,
            _ => Verdict::Failed,
        }
    }

    /// Why the model may not take this step now.
    pub fn objection_to(&self, request: &Value, op: OperationInfo) -> Option<&'static str> {
        let is_same = |last: &Value| ["op", "target", "keys", "submit"].iter().all(|it| last[it] == request[it]);
        if self.unsettled.as_ref().is_some_and(|(last, is_read)| !is_read && is_same(last)) {
            return Some("it may have taken effect already, so read the page first");
        }
        (self.is_closed && is_input(op))
            .then_some("the procedure may have done the job, so only look, and then finish or give up")
    }

    /// Why the input so far cannot have reached the goal, whatever the page shows. A goal that `only_reads` needs no input.
    pub fn check_done(&self, only_reads: bool, has_new_fact: bool) -> Result<(), String> {
        match &self.refusal {
            Some((_, reason)) => Err(format!("a step was refused, and nothing has put that right: {reason}")),
            None if only_reads || self.has_downloaded || (self.has_acted && has_new_fact) => Ok(()),
            None if !self.has_acted => Err("no step has changed anything yet".into()),
            None => Err("none of its evidence is new since the first input, so it shows nothing".into()),
        }
    }

    /// Whether a fact became true during the run. `seen` is all that the run has been shown of the page at `url`.
    pub async fn is_new(&self, fact: &Value, url: &str, seen: &str, context: &Context<'_>) -> bool {
        let Some(before) = &self.before else { return self.has_acted };
        let given = |field: &str| fact[field].as_str().map(normalized);
        let was_here =
            |text: &str| seen.contains(text) || (is_same_page(url, &before.url) && before.words.contains(text));
        let is_touched = |it: Description| self.touched.contains(&normalized(&format!("{} \"{}\"", it.role, it.name)));
        given("text").is_some_and(|text| !before.words.contains(&text))
            || given("gone").is_some_and(|text| was_here(&text))
            || fact["url"].as_str().is_some_and(|pattern| !url_matches(pattern, &before.url))
            || describe(&fact["target"], context).await.is_some_and(is_touched)
    }
}

impl Reach {
    fn of(request: &Value, op: OperationInfo, verify: &Verify) -> Self {
        let submits = op.name == Login::NAME || !matches!(request["submit"], Value::Null | Value::Bool(false));
        match () {
            () if verify.requests.iter().chain(&verify.failed_requests).any(|it| it.method != "GET") => Self::Server,
            () if submits || op.effect == Effect::Input => Self::Page,
            () => Self::Field,
        }
    }
}
