//! What a run's input has come to, by the verdicts alone.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{DownloadState, Outcome, Tone, Verdict, Verify, url_matches};
use crate::operation::Effect;
use crate::ops::Description;
use crate::runtime::{Context, Step};

#[derive(Default)]
pub(super) struct Deeds {
    /// The page before the model's first input.
    before: Option<Page>,
    /// What the inputs have said of the elements that they changed.
    touched: String,
    has_acted: bool,
    pub has_downloaded: bool,
    /// Whether a click has flipped a switch, which the same click would flip back.
    pub has_flipped: bool,
    refusal: Option<(Reach, String)>,
    /// The last input, if its end is unknown; and whether the page has been read since.
    unsettled: Option<(Value, bool)>,
}

struct Page {
    url: String,
    words: String,
}

/// How far an input went. A refusal is put right only by one that goes as far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Field,
    Page,
    Server,
}

pub(super) fn is_input(effect: Effect) -> bool {
    matches!(effect, Effect::Input | Effect::Edit)
}

/// A snapshot escapes quotes, and the engine compares texts in any case and spacing.
pub(super) fn plain(text: &str) -> String {
    text.to_lowercase().replace(|letter: char| letter.is_whitespace() || letter == '\\', "")
}

pub(super) fn is_same_page(one: &str, other: &str) -> bool {
    one.split('?').next() == other.split('?').next()
}

/// A step that is not ok may only have been expected to look otherwise.
pub(super) fn may_have_worked(verify: &Verify) -> bool {
    let is_misjudged = verify.expectations.iter().any(|expectation| !expectation.met)
        && verify.failed_requests.iter().all(|request| request.method == "GET")
        && verify.messages.iter().all(|message| message.tone != Tone::Error);
    let has_asked = verify.dialogs.iter().any(|dialog| dialog.answer.is_none());
    (verify.verdict == Verdict::Unsettled && !has_asked) || (verify.verdict == Verdict::Failed && is_misjudged)
}

async fn describe(target: &Value, context: &Context<'_>) -> Option<Description> {
    let request = json!({ "op": "describe", "target": target, "timeout_ms": 500 });
    Description::deserialize(context.step(request).await.data).ok()
}

impl Deeds {
    /// A procedure is left out: it goes to pages of its own, and checks each step against them.
    pub async fn prepare_for(&mut self, request: &Value, effect: Effect, context: &Context<'_>) {
        if is_input(effect) && request["op"] != "replay" && self.before.is_none() {
            let page = context.step(json!({ "op": "snapshot", "max_chars": 0 })).await;
            let words = plain(page.data["text"].as_str().unwrap_or_default());
            self.before = Some(Page { url: page.verify.url.unwrap_or_default(), words });
        }
        if effect == Effect::Input && !request["target"].is_null() {
            let is_switch = |it: Description| {
                (it.checked.is_some() && !it.role.ends_with("radio")) || it.attributes.contains_key("aria-pressed")
            };
            self.has_flipped |= describe(&request["target"], context).await.is_some_and(is_switch);
        }
    }

    pub fn note(&mut self, request: &Value, effect: Effect, Outcome { data, verify, .. }: &Outcome) {
        if let Some(trouble) = verify.late.last().filter(|_| self.has_acted) {
            self.refusal = Some((Reach::Page, trouble.clone()));
        }
        self.has_downloaded |= verify.downloads.iter().any(|file| file.state == DownloadState::Completed)
            || (request["op"] == "save_download" && verify.verdict.is_ok());
        if !is_input(effect) || matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
            self.unsettled.iter_mut().for_each(|(_, is_read)| *is_read |= effect == Effect::Read);
            return;
        }
        let reach = Reach::of(request, effect, verify);
        if verify.verdict != Verdict::Failed {
            self.refusal.take_if(|(refused, _)| reach >= *refused);
        } else if !may_have_worked(verify) {
            let earlier = self.refusal.take().map_or(reach, |(earlier, _)| earlier);
            self.refusal = Some((reach.max(earlier), verify.reason.clone()));
        }
        let steps = Vec::<Step>::deserialize(&data["steps"]).unwrap_or_default();
        let altered = verify.changes.iter().filter(|line| line.starts_with('~'));
        let said = steps.iter().map(|step| &step.reason).chain([&verify.reason]).chain(altered);
        self.touched.extend(said.map(|words| plain(words)));
        self.unsettled = (verify.verdict == Verdict::Unsettled).then(|| (request.clone(), false));
        self.has_acted = true;
    }

    pub fn is_unsettled(&self) -> bool {
        self.unsettled.is_some()
    }

    pub fn is_blind_repeat(&self, request: &Value) -> bool {
        let is_same =
            |last: &Value| ["op", "target", "keys", "submit"].iter().all(|field| last[field] == request[field]);
        self.unsettled.as_ref().is_some_and(|(last, is_read)| !is_read && is_same(last))
    }

    pub fn refusal(&self) -> Option<String> {
        let (_, reason) = self.refusal.as_ref()?;
        Some(format!("a step was refused, and nothing has put that right: {reason}"))
    }

    pub fn is_idle(&self) -> bool {
        !self.has_acted && !self.has_downloaded
    }

    /// Whether a fact tells the page at `url` from what it was. `seen` is all that the run has been shown of that page.
    pub async fn is_news(&self, fact: &Value, url: &str, seen: &str, context: &Context<'_>) -> bool {
        let Some(before) = &self.before else { return self.has_acted };
        let given = |field: &str| fact[field].as_str().map(plain);
        let was_here =
            |text: &str| seen.contains(text) || (is_same_page(url, &before.url) && before.words.contains(text));
        let is_touched = |it: Description| self.touched.contains(&plain(&format!("{} \"{}\"", it.role, it.name)));
        given("text").is_some_and(|text| !before.words.contains(&text))
            || given("gone").is_some_and(|text| was_here(&text))
            || fact["url"].as_str().is_some_and(|pattern| !url_matches(pattern, &before.url))
            || (!fact["target"].is_null() && describe(&fact["target"], context).await.is_some_and(is_touched))
    }
}

impl Reach {
    fn of(request: &Value, effect: Effect, verify: &Verify) -> Self {
        let submits = request["op"] == "login" || !matches!(request["submit"], Value::Null | Value::Bool(false));
        match () {
            () if verify.requests.iter().chain(&verify.failed_requests).any(|it| it.method != "GET") => Self::Server,
            () if submits || effect == Effect::Input => Self::Page,
            () => Self::Field,
        }
    }
}
