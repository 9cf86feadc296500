//! Foreign input is what surehand did not send: a guest's, or a person's. Each click, key or navigation begins a step.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::mpsc::UnboundedReceiver;

use super::frame::Frame;
use super::ids::{FrameId, TabId};
use super::interception::QueuedWrite;
use super::time::{Moment, Stopwatch};
use crate::model::DialogAnswer;
use crate::policy::Control;

/// The ids of foreign steps begin here, and those of the engine's own actions stay below.
#[cfg(feature = "attach")]
pub(crate) const FIRST_FOREIGN_ID: u32 = 1 << 30;

/// The operation that would have sent the same input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(not(feature = "attach"), allow(dead_code))]
pub(crate) enum StepKind {
    Click,
    Press,
    Fill,
    Select,
    Upload,
    #[serde(skip)]
    Goto,
    #[serde(skip)]
    Reload,
    #[serde(skip)]
    Back,
    #[serde(skip)]
    Forward,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct ForeignInput {
    pub id: u32,
    pub kind: StepKind,
    /// The element that it went to.
    pub subject: Option<String>,
    /// The keys of a `press`, or the URL of a `goto`.
    pub argument: Option<String>,
    /// The control that it sets off.
    pub control: Option<Control>,
}

/// A tab as a step's input found it.
pub(crate) struct StepStart {
    pub tab: TabId,
    pub input: ForeignInput,
    pub since: Moment,
    pub url: String,
    /// The frame that got the input. A navigation has none.
    pub frame: Option<FrameId>,
    pub(in crate::browser) frames: Vec<Frame>,
    /// The frames that were on their way to another document.
    pub leaving: Vec<FrameId>,
    /// The tab's writes from then on, if they are held.
    pub(in crate::browser) writes: Option<UnboundedReceiver<QueuedWrite>>,
}

/// Who hears of foreign input.
pub(crate) struct StepListener {
    pub holds_writes: bool,
    /// It runs under the lock on the state, and gives the answer to the step's native questions.
    pub on_start: Box<dyn Fn(StepStart) -> Option<DialogAnswer> + Send + Sync>,
}

/// What a document saw of a step up to the next input.
pub(crate) struct FinalReport {
    /// `None` for a new document, which knows only of its own load.
    pub step: Option<u32>,
    pub next_step: u32,
    pub frame: Frame,
    pub json: String,
}

/// The foreign input of one tab.
#[derive(Default)]
pub(crate) struct ForeignState {
    /// How many presses, releases and keys there have been.
    pub events: u64,
    pub since_event: Stopwatch,
    pub is_button_down: bool,
    pub(in crate::browser) reports: VecDeque<FinalReport>,
}
