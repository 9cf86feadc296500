//! The messages that the injected script sends by itself, through a binding.

use schemars::JsonSchema;
use serde::Deserialize;

use super::demonstration::Demonstration;
use crate::policy::Control;
use crate::verdict::{Notice, Submission};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(tag = "note", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Note {
    /// The input has arrived. `standing` are the messages that the page already showed.
    Began {
        standing: Vec<String>,
        at_login: bool,
        at_captcha: bool,
    },
    /// The input was about to reach another element, and was stopped.
    Strayed {
        onto: String,
        /// Whether only the release was stopped, as the element moved after the press.
        has_slipped: bool,
    },
    /// A press that had slipped has been taken up again, on its element.
    Resumed,
    /// Foreign input has come. This note and the next three never enter the journal.
    Foreign(Box<ForeignInput>),
    Demonstrated(Box<Demonstration>),
    /// A button or a key of foreign input has gone down or up.
    Continued {
        is_button_down: bool,
    },
    /// The last report on a step, as the next is about to begin.
    Overtaken {
        step: Option<u32>,
        next_step: u32,
        json: String,
    },
    Submitted(Submission),
    /// What a password field holds. It is handed on to be masked, and never enters the journal.
    Secret {
        value: String,
    },
    /// It goes to whoever holds the tab's writes, and never enters the journal.
    Held(HeldMessage),
    /// The action's work is leaving a page with these digests: of its content, and of each line of links.
    Leaving {
        digest: u32,
        links: Vec<u32>,
        signed_in: Option<bool>,
    },
    /// Old work is leaving the page.
    Drifted,
    /// A program error in the latest action's work.
    Threw {
        text: String,
        script: Option<String>,
        /// Whether it was in work that an earlier action had left.
        is_late: bool,
    },
    /// The latest action's work showed a message after the action was answered.
    Late {
        message: Notice,
    },
    /// The page changed the value of the field that was filled last, as the focus left it.
    Rewritten {
        field: String,
        before: String,
        after: String,
    },
}

/// What the page was about to send on a WebSocket. `text` is empty if it is binary.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct HeldMessage {
    pub id: u32,
    pub url: String,
    pub text: String,
}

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

/// The input that begins a step.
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
