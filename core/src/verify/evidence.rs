//! Everything that is known of an action, as plain data.

use std::time::Duration;

use serde::Deserialize;

use super::requests::{Ending, Role, Sent};
use super::walls::Sighting;
use crate::browser::{Chooser, Notice, Submission};
use crate::error::Error;
use crate::model::{Dialog, Download, Expectation, TabInfo};

/// What kind of result an action is after.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Intent {
    /// Whatever the page makes of the input.
    #[default]
    Open,
    /// A state that the operation reads back: a value, a tick, a position.
    State,
    /// Another page.
    Navigation,
}

/// What an operation says of its own postcondition.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Claim {
    /// It has none, or what it is about has left the page.
    #[default]
    None,
    Holds(String),
    /// It cannot tell, but has seen a result that no line shows.
    Shows(String),
    Broken(String),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub intent: Intent,
    /// The element that the input was for.
    pub subject: String,
    /// Why the page could not be looked at: a crash, a closed tab, an open question, or no answer.
    pub interruption: Option<Error>,
    /// Whether the input was seen to arrive, and where it was stopped on its way to.
    pub arrived: bool,
    pub strayed: Option<String>,
    pub before: Before,
    pub navigation: Option<Navigation>,
    /// Old work took the tab to another page.
    pub drifted: bool,
    pub submission: Option<Submission>,
    pub page: PageReport,
    pub requests: Vec<Sent>,
    /// Program errors in the app's own handling.
    pub bugs: Vec<String>,
    pub console_errors: Vec<String>,
    pub dialogs: Vec<Dialog>,
    pub opened_tabs: Vec<OpenedTab>,
    pub downloads: Vec<Download>,
    pub chooser: Option<Chooser>,
    pub expectations: Vec<Expectation>,
    /// Whether the caller expected the very status that a request failed with.
    pub expects_error_status: bool,
    /// A document that has to arrive before anything can be said.
    pub loading: Option<String>,
    /// Frames, scripts and windows that are on their way, and are waited for only a while.
    pub trailing: bool,
    pub limits: Vec<String>,
    /// Since the input, or since the page that it led to was parsed.
    pub elapsed: Duration,
    /// Since any of the action's work was last seen running.
    pub calm_for: Duration,
    /// Since a new page last asked its app for something other than before, as an app does while it starts.
    pub since_new_read: Option<Duration>,
}

/// The page as the input found it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Before {
    pub url: String,
    pub messages: Vec<String>,
    pub at_login: bool,
    /// Whether it had a CAPTCHA or an abuse notice.
    pub at_captcha: bool,
    pub digest: Option<u32>,
}

/// A new document that the action led to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Navigation {
    pub url: String,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub redirected: bool,
    pub in_main_frame: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct OpenedTab {
    pub info: TabInfo,
    pub failure: Option<String>,
}

/// What the agents report, of all the frames together.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PageReport {
    /// Whether work that is worth waiting for was still running.
    pub working: bool,
    /// Whether it has content, and no spinner that it came with.
    pub is_up: bool,
    pub title: String,
    /// Whether the action's own changes amount to a result.
    pub changed: bool,
    pub changed_beyond_fields: bool,
    /// Whether the only result is that fields are empty again.
    pub only_emptied: bool,
    /// A result that showed at first, and was taken back.
    pub undone: Option<String>,
    pub changes: Vec<String>,
    /// Changes that may yet turn out to be a clock's.
    pub doubtful: Vec<String>,
    /// Changes that only old work made, in places that do not keep changing.
    pub unexplained: Vec<String>,
    pub lines_added: usize,
    /// Whether new controls have come.
    pub offers_choices: bool,
    /// Results that show in no line, as clauses.
    pub effects: Vec<String>,
    pub messages: Vec<Notice>,
    pub tried_submit: bool,
    pub busy: Option<Busy>,
    pub animating: bool,
    pub slow: Vec<SlowJob>,
    /// Whether the action spoke to a socket or a worker.
    pub spoke: bool,
    pub login: Option<LoginForm>,
    pub wall: Option<Sighting>,
    /// Of a new document: its forms' signatures, and the digest of its content.
    pub forms: Vec<String>,
    pub digest: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Busy {
    pub sign: String,
    /// An uncertain sign counts only while some of the action's work is left.
    pub certain: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LoginForm {
    /// False on the second page of a login, which knows who is asking.
    pub asks_who: bool,
}

/// Unfinished work that is not waited for as a matter of course.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct SlowJob {
    pub kind: JobKind,
    pub delay: f64,
    /// Whether it is part of a chain that seems to re-arm for ever.
    pub loops: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum JobKind {
    Timer,
    Task,
    Request,
    Reply,
}

impl PageReport {
    /// Takes in another frame's report.
    pub fn absorb(&mut self, other: Self) {
        if self.title.is_empty() {
            self.title = other.title;
        }
        self.working |= other.working;
        self.is_up |= other.is_up;
        self.only_emptied = (self.only_emptied || !self.changed) && (other.only_emptied || !other.changed);
        self.undone = self.undone.take().or(other.undone);
        self.changed |= other.changed;
        self.changed_beyond_fields |= other.changed_beyond_fields;
        self.changes.extend(other.changes);
        self.doubtful.extend(other.doubtful);
        self.unexplained.extend(other.unexplained);
        self.lines_added += other.lines_added;
        self.offers_choices |= other.offers_choices;
        self.effects.extend(other.effects);
        self.messages.extend(other.messages);
        self.tried_submit |= other.tried_submit;
        self.busy = [self.busy.take(), other.busy].into_iter().flatten().max_by_key(|busy| busy.certain);
        self.animating |= other.animating;
        self.slow.extend(other.slow);
        self.spoke |= other.spoke;
        self.login = self.login.or(other.login);
        self.wall = self.wall.into_iter().chain(other.wall).max_by_key(|wall| wall.stops);
        self.forms.extend(other.forms);
        self.digest = self.digest.or(other.digest);
    }
}

impl Evidence {
    /// Whether the action tried to write to the app, with success or not.
    pub fn wrote(&self) -> bool {
        self.requests.iter().any(Sent::is_app_write)
    }

    /// Whether it handed something in: a form, or a write.
    pub fn submitted(&self) -> bool {
        self.submission.is_some() || self.page.tried_submit || self.wrote()
    }

    /// Whether the page has taken a typed text further: saved it, or shown it elsewhere.
    pub fn has_taken(&self, text: &str) -> bool {
        let shows = |line: &String| line.starts_with('+') && line.contains(text.trim_matches([' ', ',']));
        self.wrote() || (self.page.changes.iter().any(shows) && self.page.messages.iter().all(|it| it.field.is_none()))
    }

    pub(super) fn failed_read(&self) -> Option<&Sent> {
        self.requests.iter().find(|sent| sent.ending == Ending::Failed && sent.role == Role::Read)
    }

    /// Whether the form that was sent is on the new page again.
    pub fn form_came_back(&self) -> bool {
        self.submission.as_ref().is_some_and(|sent| self.page.forms.contains(&sent.signature))
    }
}
