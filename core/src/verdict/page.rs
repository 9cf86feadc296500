//! What the page scripts report: changes, messages, signs of work, and the state of the page.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Wall, clip, quote};

/// The page as it is after the action.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Page {
    pub title: String,
    /// Of a new document: why it cannot be used yet.
    pub unready: Option<Unready>,
    /// Of a new document: whether it has only a few words, and no control.
    pub is_sparse: bool,
    pub busy: Option<Busy>,
    pub login: Option<LoginForm>,
    pub wall: Option<SeenWall>,
    /// Of a new document: true if it offers to sign out, and false if it only offers to sign in.
    pub signed_in: Option<bool>,
    /// Of a new document: its forms' signatures, and the digest of its content.
    pub forms: Vec<String>,
    pub digest: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Unready {
    /// What the page is, as in "is blank".
    pub state: String,
    /// Whether it has a program to run or content to reveal, and so is not meant to stay like this.
    pub has_more: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Busy {
    pub sign: String,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Certainty {
    /// It may as well be content, as "50%" may.
    Perhaps,
    /// A plain sign, among much that is new.
    Likely,
    Sure,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct LoginForm {
    /// False on the second page of a login, which knows who is asking.
    pub asks_who: bool,
}

/// A CAPTCHA or an abuse notice.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SeenWall {
    pub kind: Wall,
    /// Whether it stands before the whole page, and not just before one form.
    pub stops: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Submission {
    pub destination: String,
    /// The names of the form's fields.
    pub signature: String,
}

/// A line of the page that differs from what was in its place.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Change {
    pub kind: ChangeKind,
    /// In snapshot notation.
    pub line: String,
    pub part: Part,
    pub place: Place,
    pub cause: Cause,
    /// No rule reads it and the line says the same, so it is not stored.
    #[serde(default, skip_serializing)]
    pub content: LineContent,
}

/// What a changed line holds, as data.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct LineContent {
    /// The role and name of the element that it begins with.
    pub lead: Option<(String, String)>,
    /// Its texts, names and values, with no notation.
    pub words: String,
    /// Its texts, links and headings alone.
    pub prose: String,
    /// What that element holds, unless it is a secret.
    pub value: String,
    /// Whether it has no element, and needs no quotes.
    pub is_plain: bool,
    /// The handles of its elements that have refs.
    pub handles: Vec<u32>,
    pub is_row: bool,
    /// Whether it has a secret field's masked value.
    pub has_secret: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChangeKind {
    Added,
    Altered,
    Removed,
}

/// Which part of a line has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Content,
    NewControl,
    /// A field's value or state.
    Field,
    EmptiedField,
    /// A busy sign, a tooltip, a ripple, or the control going dead.
    Incidental,
}

/// The most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    Message,
    Dialog,
    Content,
    /// What every page of the site has: its menus, header and footer.
    Menu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    Own,
    /// The action's work drew it, but it may yet turn out to be a clock's.
    Doubtful,
    /// Scripts that were running before the action made it, in a place that does not keep changing.
    Unexplained,
}

/// How many changed lines are not listed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Omitted {
    pub added: usize,
    pub removed: usize,
    /// By clocks, feeds, or the pointer on its way.
    pub uncaused: usize,
}

/// A result that shows in no line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SideEffect {
    Address(String),
    Copied,
    Printed,
    Theme,
    /// The target has taken another colour.
    Recoloured,
    Scrolled,
    /// The field that was clicked has the focus.
    Focused(String),
    TextSelected,
    FocusMoved(String),
    CaretMoved,
}

/// A message as the page shows it, before its tone is read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Notice {
    pub text: String,
    pub kind: NoticeKind,
    /// The words of its classes, and of its icon's, that the lexicon knows.
    pub marks: Vec<String>,
    pub colour: Option<Colour>,
    pub age: NoticeAge,
    pub field: Option<String>,
    /// Whether `field` is the action's target.
    pub on_target: bool,
    /// Whether the action has emptied `field`.
    pub emptied: bool,
    /// For an old message: whether all the text that the action added is in its part of the page.
    pub amid_changes: bool,
    /// Whether it has gone again.
    pub passed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoticeKind {
    /// It interrupts: a native alert, the role `alert`, or an assertive live region.
    #[default]
    Alert,
    /// Any other live region.
    Status,
    /// It has a message's class.
    Styled,
    /// New text with no mark of a message.
    Plain,
    /// The error of a field that is marked as invalid.
    Field,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoticeAge {
    #[default]
    New,
    /// It came while the action ran, but from a script that was running before.
    Uncaused,
    /// It was there before, and the action wrote it again.
    Redrawn,
    Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Colour {
    Red,
    Amber,
    Green,
}

/// What of the action has not ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Work {
    /// Whether work that is worth waiting for was still running.
    pub running: bool,
    pub animating: bool,
    pub slow: Vec<SlowJob>,
    /// Whether the action spoke to a worker, which may answer again.
    pub asked_worker: bool,
    /// A document that has to arrive before anything can be said.
    pub loading: Option<String>,
    /// Frames, scripts and windows that are on their way, and are waited for only a while.
    pub trailing: bool,
}

/// Unfinished work that is not waited for as a matter of course.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SlowJob {
    pub kind: JobKind,
    /// In milliseconds.
    pub delay: u64,
    /// Whether it is part of a chain that seems to re-arm for ever.
    pub loops: bool,
    /// Of a timer that an edit has set, and that may be a debounced save: an id that timers of its kind share.
    #[serde(default)]
    pub save: Option<u32>,
    /// Whether timers of its kind have led to nothing on this site.
    #[serde(default)]
    pub is_idle: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JobKind {
    Timer,
    Task,
    Request,
    Reply,
}

impl Work {
    /// The timers that may be debounced saves.
    pub fn due_saves(&self) -> impl Iterator<Item = u32> {
        self.slow.iter().filter(|job| !job.is_idle).filter_map(|job| job.save)
    }
}

impl Notice {
    pub fn is_new(&self) -> bool {
        self.age == NoticeAge::New
    }

    pub(super) fn is_announced(&self) -> bool {
        matches!(self.kind, NoticeKind::Alert | NoticeKind::Status)
    }

    /// A label, a price or a count is no complaint.
    pub(super) fn is_sentence(&self) -> bool {
        let is_unspaced = self.text.chars().filter(|it| *it >= '\u{0E00}' && it.is_alphabetic()).count() >= 6;
        let words = self.text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count();
        let has_digits = self.text.contains(|letter: char| letter.is_ascii_digit());
        is_unspaced || words >= if has_digits { 5 } else { 3 }
    }
}

impl SideEffect {
    /// Whether any input could cause it, so that it does not prove a submit.
    pub(super) fn is_minor(&self) -> bool {
        matches!(self, Self::Scrolled | Self::Focused(_) | Self::TextSelected | Self::FocusMoved(_) | Self::CaretMoved)
    }
}

impl fmt::Display for SideEffect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(url) => write!(formatter, "the URL became {url}"),
            Self::Copied => formatter.write_str("text was copied to the clipboard"),
            Self::Printed => formatter.write_str("the page asked for the print dialog"),
            Self::Theme => formatter.write_str("the page changed colour"),
            Self::Recoloured => formatter.write_str("the control changed colour"),
            Self::Scrolled => formatter.write_str("the page scrolled"),
            Self::Focused(field) => write!(formatter, "{field} has the focus"),
            Self::TextSelected => formatter.write_str("its text is selected"),
            Self::FocusMoved(element) => write!(formatter, "the focus moved to {element}"),
            Self::CaretMoved => formatter.write_str("the caret or the selection moved"),
        }
    }
}

/// As a clause.
impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = clip(&self.line, 160);
        let what = if line.contains('"') || line.contains(" [e") { line } else { quote(&line) };
        match self.kind {
            ChangeKind::Added => write!(formatter, "{what} appeared"),
            ChangeKind::Altered => write!(formatter, "the page now shows {what}"),
            ChangeKind::Removed => write!(formatter, "{what} went"),
        }
    }
}
