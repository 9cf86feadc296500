//! What the agent in a page tells the engine unasked.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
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
    },
    Submitted(Submission),
    /// What a password field holds. It is handed on to be masked, and never enters the journal.
    Secret {
        value: String,
    },
    /// The action's work is leaving a page with this digest of its content.
    Leaving {
        digest: u32,
    },
    /// Old work is leaving the page.
    Drifted,
    /// A program error in the latest action's work.
    Threw {
        text: String,
        script: Option<String>,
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

#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Submission {
    pub destination: String,
    /// The names of the form's fields.
    pub signature: String,
}

/// A message as the page shows it, before its tone is judged.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Notice {
    pub text: String,
    pub kind: NoticeKind,
    /// The words of its classes, and of its icon's.
    pub marks: Vec<String>,
    pub colour: Option<Colour>,
    pub age: NoticeAge,
    pub field: Option<String>,
    /// Whether `field` is the action's target.
    pub on_target: bool,
    /// Whether it has gone again.
    pub passed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NoticeKind {
    /// In a live region, or a native alert.
    #[default]
    Announced,
    /// It has a message's class.
    Styled,
    /// New text with no mark of a message.
    Plain,
    /// The error of a field that is marked as invalid.
    Field,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NoticeAge {
    #[default]
    New,
    /// It was there before, and the action wrote it again.
    Redrawn,
    Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Colour {
    Red,
    Green,
}
