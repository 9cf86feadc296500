//! All that was seen of an action, as plain data. It has no body of a request or an answer, so a trace may keep it.

use serde::{Deserialize, Serialize};

use super::page::{Cause, Change, ChangeKind, Notice, Omitted, Page, Part, SideEffect, Submission, Work};
use super::traffic::{Author, Channel, Ending, Http, Role};
use crate::error::Error;
use crate::model::{Dialog, Download, Expectation, TabInfo};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Observation {
    pub action: Action,
    pub before: Before,
    /// Why the page could not be looked at: a crash, a closed tab, an open native dialog, or no answer.
    pub interruption: Option<Error>,
    pub navigation: Option<Navigation>,
    /// Whether the tab navigated for a reason other than the action.
    pub drifted: bool,
    pub page: Page,
    pub changes: Vec<Change>,
    pub omitted: Omitted,
    /// A result that showed at first, and was taken back.
    pub undone: Option<Change>,
    pub side_effects: Vec<SideEffect>,
    pub messages: Vec<Notice>,
    pub requests: Vec<Http>,
    pub channels: Vec<Channel>,
    /// How often the action wrote to local storage or IndexedDB.
    pub stores: usize,
    /// Errors in the app's own scripts.
    pub script_errors: Vec<String>,
    /// No rule reads these, and a page may log anything, so they are not kept.
    #[serde(skip)]
    pub console_errors: Vec<String>,
    pub dialogs: Vec<Dialog>,
    pub opened_tabs: Vec<OpenedTab>,
    pub downloads: Vec<Download>,
    pub opened_chooser: bool,
    pub expectations: Vec<Expectation>,
    pub work: Work,
    pub gaps: Vec<Gap>,
    pub timing: Timing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Action {
    pub intent: Intent,
    pub manner: Manner,
    /// The element that the input was for.
    pub subject: String,
    pub claim: Postcondition,
    /// Whether the input was seen to arrive.
    pub arrived: bool,
    /// The other element that it was about to hit, if it was stopped for that.
    pub strayed: Option<String>,
    /// Whether its element moved between the press and the release, so that the click can still be completed.
    #[serde(skip)]
    pub has_slipped: bool,
    /// Whether it is foreign input, and the next came while there was still something to wait for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_cut_short: bool,
    /// The same of the step before it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follows_cut_short: bool,
    /// Whether it changed a field.
    pub edited: bool,
    /// Whether it pressed a submit button, or Enter in a field.
    pub tried_submit: bool,
    pub submission: Option<Submission>,
}

/// What kind of result an action is after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Intent {
    /// Whatever the page makes of the input.
    #[default]
    Open,
    /// A state that the operation reads back: a value, a checkbox, a position.
    State,
    /// Another page.
    Navigation,
}

/// Whether an action needs the app's answer to have worked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Manner {
    #[default]
    Acting,
    /// Text into a field, of which many apps only take note.
    Typing,
    /// A hover, a scroll, or a click on a tab or a disclosure: it only changes what is in view.
    Viewing,
}

/// What an operation says of its own postcondition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Postcondition {
    /// It has none, or what it is about has left the page.
    #[default]
    None,
    Holds(String),
    /// It cannot tell, but has seen a result that no line shows.
    Shows(String),
    Broken(String),
}

/// The page as the input found it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Before {
    pub url: String,
    pub messages: Vec<String>,
    pub at_login: bool,
    /// Whether it had a CAPTCHA or an abuse notice.
    pub at_captcha: bool,
    pub digest: Option<u32>,
    /// Of a page that was left, as [`Page::signed_in`].
    pub signed_in: Option<bool>,
}

/// A new document that the action led to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Navigation {
    pub url: String,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub redirected: bool,
    pub in_main_frame: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OpenedTab {
    pub info: TabInfo,
    pub failure: Option<String>,
}

/// Something that could not be seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Gap {
    /// A frame, by its address, that did not say what became of it.
    FrameSilent(String),
    /// A write whose answer was too large, or one of too many, or was not kept by the browser.
    BodyUnread(String),
    /// A socket or stream whose messages were too large or too many.
    MessagesUnread(String),
    JournalFull,
    /// The page was running before surehand attached.
    AttachedLate,
    /// The action spoke to a shared or service worker whose requests are not watched.
    WorkerUnwatched,
    TabLoading(String),
    /// A socket that still owed the step before an answer.
    SocketShared(String),
}

/// In milliseconds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Timing {
    /// Since the input, or since the page that it led to was parsed.
    pub elapsed: u64,
    /// Since any of the action's work was last seen running.
    pub calm: u64,
    /// Since a new page last fetched a script or data that it had not before, as an app does while it starts.
    pub since_progress: u64,
}

impl Observation {
    pub fn is_new_page(&self) -> bool {
        self.navigation.is_some()
    }

    pub(super) fn writes(&self) -> impl Iterator<Item = &Http> {
        self.requests.iter().filter(|request| request.role == Role::Write)
    }

    /// Whether the action tried to write to the app by HTTP, with success or not.
    pub fn wrote(&self) -> bool {
        self.writes().next().is_some()
    }

    pub fn has_open_write(&self) -> bool {
        self.writes().any(|write| write.ending == Ending::Open)
    }

    /// Whether it wrote to the app by any transport.
    pub fn sent(&self) -> bool {
        self.wrote() || self.channels.iter().any(|channel| channel.sent > 0)
    }

    /// Whether it submitted a form or sent a write.
    pub fn submitted(&self) -> bool {
        self.action.submission.is_some() || self.action.tried_submit || self.wrote()
    }

    /// A write of the action's own, which the app accepted.
    pub(super) fn accepted_writes(&self) -> impl Iterator<Item = &Http> {
        self.writes().filter(|write| write.ending == Ending::Accepted && write.author == Author::Action)
    }

    pub(super) fn failed_read(&self) -> Option<&Http> {
        self.requests.iter().find(|it| it.role == Role::Read && matches!(it.ending, Ending::Failed | Ending::Lost))
    }

    /// A file chooser, a download or a tab.
    pub(super) fn has_opened_something(&self) -> bool {
        self.opened_chooser || !self.downloads.is_empty() || !self.opened_tabs.is_empty()
    }

    /// Whether the form that was sent is on the new page again.
    pub fn form_came_back(&self) -> bool {
        self.action.submission.as_ref().is_some_and(|sent| self.page.forms.contains(&sent.signature))
    }

    pub fn own_changes(&self) -> impl Iterator<Item = &Change> + Clone {
        self.changes.iter().filter(|change| change.cause == Cause::Own)
    }

    /// The action's own changes, but for those that only come with an action, such as a busy sign.
    pub(super) fn results(&self) -> impl Iterator<Item = &Change> + Clone {
        self.own_changes().filter(|change| change.part != Part::Incidental)
    }

    /// The values that the action has put into fields.
    pub fn field_results(&self) -> impl Iterator<Item = &str> {
        let fields = self.own_changes().filter(|it| it.part == Part::Field && it.kind != ChangeKind::Removed);
        fields.map(|change| &*change.content.value).filter(|value| !value.is_empty())
    }

    pub fn has_result(&self) -> bool {
        self.results().next().is_some() || self.omitted.added + self.omitted.removed > 0
    }

    pub(super) fn has_result_beyond_fields(&self) -> bool {
        self.results().any(|change| !matches!(change.part, Part::Field | Part::EmptiedField))
    }

    pub(super) fn lines_added(&self) -> usize {
        self.own_changes().filter(|change| change.kind != ChangeKind::Removed).count() + self.omitted.added
    }

    /// Whether new controls have come.
    pub fn offers_choices(&self) -> bool {
        self.own_changes().any(|change| change.part == Part::NewControl)
    }

    /// Whether the page has taken a typed text further: saved it, or shown it elsewhere.
    pub fn has_taken(&self, text: &str) -> bool {
        let shows =
            |it: &Change| it.kind == ChangeKind::Added && it.content.words.contains(text.trim_matches([' ', ',']));
        self.wrote() || (self.own_changes().any(shows) && self.messages.iter().all(|it| it.field.is_none()))
    }

    /// Whether something that the caller expected has come about.
    pub(super) fn is_proved(&self) -> bool {
        self.expectations.iter().any(|expectation| expectation.met && !expectation.already_true)
    }
}
