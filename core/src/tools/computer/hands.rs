//! Carries out actions, each as one or more calls of the catalogue.

use serde::Deserialize;
use serde_json::{Value, json};

use super::action::{Action, Gesture};
use super::kind::Kind;
use crate::browser::{Chord, Tab};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Dialog, Image, Outcome, TabInfo, Verdict, Verify};
use crate::operation::BoxFuture;
use crate::ops::TabList;
use crate::page::locate::Rect;
use crate::runtime::{Caller, Engine};

const SMALLEST_SCALE: f64 = 0.1;
const LARGEST_SCALE: f64 = 4.0;
/// A picture is taken again at a larger scale only if that gains more than rounding loses.
const WORTHWHILE_GAIN: f64 = 1.15;

/// A session, as a model may use it.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub pipeline: &'a dyn Pipeline,
}

/// Runs a request as every other call is run.
pub(crate) trait Pipeline: Sync {
    fn request(&self, request: Value) -> BoxFuture<'_, Outcome>;
}

/// What the model has been shown, and what it has yet to be told.
pub(super) struct Memory {
    /// Of its last screenshot.
    pub scale: f64,
    /// The open dialog that it was last told of.
    pub dialog: Option<Dialog>,
    /// The ref of the `<select>` that was open after its last action.
    pub open_list: Option<String>,
    /// The engine tells each piece of news once, and may have told it to a call that the model never sees.
    pub news: Verify,
}

/// An outcome, with the operation that gave it.
pub(super) struct Done {
    pub op: String,
    pub outcome: Outcome,
}

impl Done {
    pub fn refused(error: Error) -> Self {
        Self { op: String::new(), outcome: Outcome::not_done(error) }
    }
}

pub(super) struct Hands<'a, 'm> {
    pub access: Access<'a>,
    pub kind: Kind,
    pub memory: &'m mut Memory,
    /// The tab that the call names.
    pub tab: Option<String>,
    /// The last one that was taken, unless an action has followed it.
    pub picture: Option<Image>,
    /// Set once the session is closed or the work is cancelled.
    pub ended: Option<Error>,
}

impl Hands<'_, '_> {
    pub async fn perform(&mut self, action: Action) -> Done {
        self.picture = None;
        match action {
            Action::Act(request) | Action::Read(request) => self.run(request).await,
            Action::Gesture(gesture) => self.gesture(gesture).await,
            Action::Press(keys) => self.press(&keys).await,
            Action::Screenshot => self.screenshot().await,
            Action::Zoom(region) => {
                let scale = self.kind.room_for(region.width() + 2.0, region.height() + 2.0);
                self.capture(scale.clamp(SMALLEST_SCALE, LARGEST_SCALE), Some(region)).await
            }
            Action::Find(words) => self.find(&words).await,
            Action::SetValue { target, text } => self.set_value(target, &text).await,
            Action::Say(text) => {
                Done { op: String::new(), outcome: Outcome::new(Value::Null, Verify::new(Verdict::Observed, text)) }
            }
        }
    }

    /// The one way to the page. An operation that is not offered is refused here.
    pub async fn run(&mut self, mut request: Value) -> Done {
        let op = request["op"].as_str().unwrap_or_default().to_owned();
        if let Err(error) = self.access.caller.check_offered(&op) {
            return Done::refused(error);
        }
        if let Some(tab) = self.tab.as_deref().filter(|_| request["tab"].is_null()) {
            request["tab"] = tab.into();
        }
        let outcome = self.access.pipeline.request(request).await;
        if let Some(error @ Error { code: ErrorCode::Closed | ErrorCode::Cancelled, .. }) = &outcome.error {
            self.ended = Some(error.clone());
        }
        Done { op, outcome }
    }

    /// Keeps the news of a call whose own verdict the model does not get.
    pub fn set_aside(&mut self, done: &mut Done) {
        move_news(&mut done.outcome.verify, &mut self.memory.news);
    }

    pub fn tab(&self) -> Option<Tab> {
        self.access.engine.running_browser()?.tab(self.access.caller.owner, self.tab.as_deref()).ok()
    }

    pub fn open_dialog(&self) -> Option<Dialog> {
        self.tab()?.with(|tab| tab.open_dialog.clone()).ok()?
    }

    /// `None` unless exactly one of them is current, which both providers insist on.
    pub async fn tabs(&mut self) -> Option<Vec<TabInfo>> {
        let mut done = self.run(json!({ "op": "tabs" })).await;
        self.set_aside(&mut done);
        let TabList { tabs } = TabList::deserialize(&done.outcome.data).ok()?;
        (tabs.iter().filter(|tab| tab.current).count() == 1).then_some(tabs)
    }

    /// Takes what is in view, at a scale at which the provider leaves the picture as it is.
    pub async fn screenshot(&mut self) -> Done {
        let scale = self.memory.scale;
        let mut done = self.capture(scale, None).await;
        let Some([width, height]) = self.picture.as_ref().and_then(dimensions) else { return done };
        let room = self.kind.room_for(width.into(), height.into());
        let fitting = ((scale * room * 100.0).floor() / 100.0).clamp(SMALLEST_SCALE, 1.0);
        if fitting == scale || (room >= 1.0 && fitting < 1.0 && room < WORTHWHILE_GAIN) {
            return done;
        }
        self.set_aside(&mut done);
        let done = self.capture(fitting, None).await;
        if self.picture.is_some() {
            self.memory.scale = fitting;
        }
        done
    }

    /// The data is taken out, since its text would speak of targets that these tools do not have.
    async fn capture(&mut self, scale: f64, region: Option<Rect>) -> Done {
        let mut done = self.run(json!({ "op": "screenshot", "scale": scale, "region": region })).await;
        self.picture = serde_json::from_value(done.outcome.data.take()).ok();
        done
    }

    async fn gesture(&mut self, Gesture { steps, judged, prelude }: Gesture) -> Done {
        let (holds_something, mut result) = (steps.len() > 1, Done::refused(Error::internal()));
        for (nth, step) in steps.into_iter().enumerate() {
            let mut done = self.run(step).await;
            if !done.outcome.ok {
                if let Some(tab) = self.tab().filter(|_| holds_something) {
                    tab.let_go().await;
                }
                let verify = &mut done.outcome.verify;
                if nth > prelude && verify.verdict == Verdict::NotDone {
                    verify.verdict = if nth > judged { Verdict::Unsettled } else { Verdict::Failed };
                    verify.reason = format!("the action stopped part way, as {}", verify.reason);
                }
                self.set_aside(&mut result);
                return done;
            }
            if nth == judged { result = done } else { self.set_aside(&mut done) }
        }
        result
    }

    /// Keys do not reach the browser's own controls, so those that a person would use there are stood in for.
    async fn press(&mut self, keys: &str) -> Done {
        let pressed = Chord::parse_all(keys).ok();
        let is = |chord: &str| pressed == Chord::parse_all(chord).ok();
        // A key that was meant for the page must not answer a question that the model has not seen.
        let is_asked = self.memory.dialog.is_some() && self.memory.dialog == self.open_dialog();
        let request = match () {
            () if is_asked && is("Enter") => json!({ "op": "handle_dialog", "answer": "accept" }),
            () if is_asked && is("Escape") => json!({ "op": "handle_dialog", "answer": "dismiss" }),
            () if is("Control+Tab") && !self.kind.is_browser() => match self.next_tab().await {
                Ok(tab) => json!({ "op": "switch_tab", "tab": tab }),
                Err(error) => return Done::refused(error),
            },
            () => json!({ "op": "press", "keys": keys }),
        };
        let mut done = self.run(request).await;
        // Models select all before they type, whether or not the field is empty.
        if done.outcome.verify.verdict == Verdict::NoEffect
            && ["Control+a", "Control+A", "ControlOrMeta+a"].into_iter().any(is)
        {
            let (verdict, reason) = (Verdict::Observed, "there was nothing more to select".into());
            done.outcome =
                Outcome::new(Value::Null, Verify { verdict, reason, because: Vec::new(), ..done.outcome.verify });
        }
        done
    }

    async fn next_tab(&mut self) -> Result<String> {
        let tabs = self.tabs().await.unwrap_or_default();
        let next = tabs.iter().chain(&tabs).skip_while(|tab| !tab.current).nth(1).filter(|tab| !tab.current);
        next.map(|tab| tab.id.clone()).ok_or_else(|| Error::new(ErrorCode::NotFound, "there is no other tab"))
    }

    /// The providers let a model describe an element, but `find` matches words. The model can pick from the controls.
    async fn find(&mut self, words: &str) -> Done {
        let mut found = self.run(json!({ "op": "find", "text": words })).await;
        if found.outcome.data["count"] != 0 {
            return found;
        }
        self.set_aside(&mut found);
        let mut controls = self.run(json!({ "op": "snapshot", "only": "controls" })).await;
        if controls.outcome.ok {
            controls.outcome.verify.reason =
                format!("{}, so here are the page's controls", found.outcome.verify.reason);
        }
        controls
    }

    async fn set_value(&mut self, target: Value, text: &str) -> Done {
        let mut described = self.run(json!({ "op": "describe", "target": target })).await;
        if !described.outcome.ok {
            return described;
        }
        self.set_aside(&mut described);
        let [tag, role] = ["tag", "role"].map(|field| described.outcome.data[field].as_str().unwrap_or_default());
        let is_list = matches!(role, "combobox" | "listbox") && !matches!(tag, "input" | "textarea");
        let request = match is_list {
            true => json!({ "op": "select", "target": target, "option": text }),
            false => json!({ "op": "fill", "target": target, "text": text }),
        };
        self.run(request).await
    }
}

/// Moves what is told only once from one verify block to another.
pub(super) fn move_news(from: &mut Verify, to: &mut Verify) {
    to.late.append(&mut from.late);
    to.meanwhile.append(&mut from.meanwhile);
    to.notes.append(&mut from.notes);
    to.failed_requests.append(&mut from.failed_requests);
    to.opened_tabs.append(&mut from.opened_tabs);
    to.downloads.append(&mut from.downloads);
}

/// The width and the height, from the header of a PNG file.
pub(super) fn dimensions(picture: &Image) -> Option<[u32; 2]> {
    let number = |at: usize| Some(u32::from_be_bytes(picture.bytes.get(at..at + 4)?.try_into().ok()?));
    Some([number(16)?, number(20)?])
}
