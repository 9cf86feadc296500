//! What the page scripts report of an action, frame by frame.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::Document;
use crate::model::{StreamKind, without_query};
use crate::page::snapshot::{Identities, RefAssigner, Refs};
use crate::verdict::{Change, ChannelState, Gap, Notice, Observation, Omitted, Page, SideEffect, Work};

#[derive(Deserialize, JsonSchema)]
pub(super) struct FrameReport {
    page: Page,
    changes: Vec<Change>,
    omitted: Omitted,
    undone: Option<Change>,
    side_effects: Vec<SideEffect>,
    messages: Vec<Notice>,
    work: Work,
    /// A frame that runs no script has no probe to tell of it.
    traffic: Option<Traffic>,
    /// Milliseconds since the action last changed the page.
    since_change: f64,
    target: TargetKind,
    tried_submit: bool,
    edited: bool,
    stores: usize,
    /// Only for foreign input.
    entry: Option<FieldEntry>,
    identities: Identities,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum TargetKind {
    #[default]
    Other,
    Text,
    /// A tab, a fold or a menu's button.
    View,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub(super) struct Traffic {
    pub connections: Vec<Connection>,
    pub workers: WorkersAsked,
    /// The addresses of the writes to other origins whose end the page waits for.
    pub awaited: Vec<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub(super) struct WorkersAsked {
    pub any: bool,
    pub shared: bool,
}

/// A socket or an event stream, as `js/probe/connections.js` describes it.
#[derive(Clone, Deserialize, JsonSchema)]
pub(super) struct Connection {
    pub kind: StreamKind,
    pub url: String,
    pub state: ChannelState,
    pub sent: usize,
    pub received: usize,
    pub answered: bool,
    pub is_in_use: bool,
    pub since_answer: Option<f64>,
    #[serde(skip)]
    pub is_drawn: bool,
    pub quiet: u64,
    pub texts: Vec<String>,
    pub overflowed: bool,
}

/// What foreign input has put into a field.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct FieldEntry {
    /// Empty if the input did more than insert.
    pub entered: String,
    /// `None` if the field has gone, or cannot be read.
    pub held: Option<String>,
    pub is_secret: bool,
    pub name: String,
    /// What its attributes say that it is for.
    pub purpose: String,
    pub is_one_of_boxes: bool,
}

/// The reports of all the frames together.
#[derive(Clone, Default)]
pub(super) struct Reports {
    pub seen: Observation,
    pub traffic: Traffic,
    pub target: TargetKind,
    pub entry: Option<FieldEntry>,
    /// Whether the title so far is a new document's, and whether it is the main frame's.
    title_rank: (bool, bool),
}

impl Reports {
    pub fn still_working() -> Self {
        let mut reports = Self::default();
        reports.seen.work.running = true;
        reports
    }

    pub fn add_silent(&mut self, document: &Document) {
        self.seen.gaps.push(Gap::FrameSilent(without_query(&document.url).into()));
    }

    pub fn add(&mut self, report: FrameReport, document: &Document, refs: &Refs) {
        self.add_page(report.page, document.parent.is_none());
        let (seen, stamp) = (&mut self.seen, RefAssigner { refs, document, identities: &report.identities });
        seen.changes.extend(report.changes.into_iter().map(|it| Change { line: stamp.apply(&it.line), ..it }));
        seen.omitted.added += report.omitted.added;
        seen.omitted.removed += report.omitted.removed;
        seen.omitted.uncaused += report.omitted.uncaused;
        seen.undone = seen.undone.take().or(report.undone);
        seen.side_effects.extend(report.side_effects);
        seen.messages.extend(report.messages);
        seen.work.running |= report.work.running;
        seen.work.animating |= report.work.animating;
        seen.work.slow.extend(report.work.slow);
        seen.action.tried_submit |= report.tried_submit;
        seen.action.edited |= report.edited;
        seen.stores += report.stores;
        self.target = self.target.max(report.target);
        self.entry = self.entry.take().or(report.entry);
        let Traffic { connections, workers, awaited } = report.traffic.unwrap_or_default();
        seen.work.asked_worker |= workers.any;
        self.traffic.workers.shared |= workers.shared;
        let is_drawn = |it: &Connection| it.since_answer.is_some_and(|since| since >= report.since_change);
        self.traffic.connections.extend(connections.into_iter().map(|it| Connection { is_drawn: is_drawn(&it), ..it }));
        self.traffic.awaited.extend(awaited);
    }

    fn add_page(&mut self, other: Page, is_main: bool) {
        let (page, rank) = (&mut self.seen.page, (other.digest.is_some(), is_main));
        if rank > self.title_rank {
            (page.title, self.title_rank) = (other.title, rank);
        }
        page.unready = other.unready.filter(|_| is_main).or(page.unready.take());
        page.is_sparse |= other.is_sparse && is_main;
        page.busy = page.busy.take().into_iter().chain(other.busy).max_by_key(|busy| busy.certainty);
        page.login = page.login.or(other.login);
        page.wall = page.wall.into_iter().chain(other.wall).max_by_key(|wall| wall.stops);
        page.signed_in = page.signed_in.max(other.signed_in);
        page.forms.extend(other.forms);
        page.digest = page.digest.or(other.digest);
    }
}
