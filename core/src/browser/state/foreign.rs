//! Foreign input is what surehand did not send: a guest's, or a person's. Each click, key or navigation begins a step.

use std::collections::VecDeque;

use tokio::sync::mpsc::UnboundedReceiver;

use super::demonstration::Demonstration;
use super::frame::Frame;
use super::ids::{FrameId, TabId};
use super::interception::QueuedWrite;
use super::notes::ForeignInput;
use super::time::{Moment, Stopwatch};
use crate::model::DialogAnswer;

/// The ids of foreign steps begin here, and those of the engine's own actions stay below.
#[cfg(feature = "attach")]
pub(crate) const FIRST_FOREIGN_ID: u32 = 1 << 30;

/// A tab as a step's input found it.
pub(crate) struct StepStart {
    pub tab: TabId,
    pub input: ForeignInput,
    pub since: Moment,
    pub url: String,
    /// A URL that was opened since the last step, and not by the page or the engine: as from the address bar.
    pub opened_url: Option<String>,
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
    /// The latest of each step that has yet to be answered.
    pub(in crate::browser) demonstrations: VecDeque<Demonstration>,
    pub(in crate::browser) opened_url: Option<String>,
}
