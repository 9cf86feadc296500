//! The state of one tab.

use std::collections::VecDeque;
use std::sync::Arc;

use super::event_bus::EventBus;
use super::exchange::{Block, Exchange, LONGEST_URL, RequestCause, Resource};
use super::foreign::ForeignState;
use super::frame::{Frame, Stage};
use super::ids::{FrameId, Owner, TabId};
use super::input::InputState;
use super::interception::WriteQueue;
use super::journal::Journal;
use super::time::Stopwatch;
use super::web_mcp::ToolAnswer;
use crate::driver::cdp::SessionId;
use crate::error::{Error, ErrorCode};
use crate::model::{Dialog, DialogAnswer, Event, TabEvent, clip};

/// How native dialogs are answered while an action runs. An alert is always acknowledged.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DialogPolicy {
    pub question: Option<DialogAnswer>,
    pub leaving: Option<DialogAnswer>,
    /// Whether a `confirm()` or `prompt()` that is risky to accept is left open, whatever `question` says.
    pub leaves_risks: bool,
}

pub(crate) fn crashed() -> Error {
    Error::new(ErrorCode::Crashed, "the tab has crashed").with_hint("goto replaces it")
}

#[derive(Default)]
pub(crate) struct TabState {
    pub(in crate::browser) id: TabId,
    pub(in crate::browser) events: EventBus,
    /// Its CDP target id, which is also the id of its main frame.
    pub target: String,
    pub session: SessionId,
    #[cfg_attr(not(feature = "attach"), allow(dead_code))]
    pub(in crate::browser) context: Option<String>,
    pub opener: Option<TabId>,
    pub(in crate::browser) owner: Owner,
    /// Since a link last asked for a new tab that has not opened yet.
    pub(in crate::browser) since_tab_request: Option<Stopwatch>,
    /// Parents come before their children.
    pub frames: Vec<Frame>,
    pub crashed: bool,
    /// Whether its latest click never reached the page, as happens while the browser shows a prompt of its own.
    pub has_missed_input: bool,
    /// Whether the user opened it. Such a tab is never replaced, nor are its dialogs dismissed to free it.
    pub is_users: bool,
    /// Whether its page was loaded before surehand attached.
    pub is_late: bool,
    /// Whether its first page was. Unlike `is_late`, this stays set after a navigation.
    pub first_page_was_late: bool,
    /// Whether it may have frames that no event has reported.
    pub(in crate::browser) has_unknown_frames: bool,
    /// Whether it was opened as read-only, whatever the session's policy says.
    pub is_read_only: bool,
    /// Whether a page of it has used a worker that other tabs share.
    pub(in crate::browser) shares_worker: bool,
    /// Whether it emulates a touch screen.
    pub has_touch: bool,
    pub input: InputState,
    /// The open native dialog, which blocks the page until it is answered.
    pub open_dialog: Option<Dialog>,
    /// The default text of an open `prompt()`.
    pub(in crate::browser) default_prompt: Option<String>,
    pub dialog_policy: DialogPolicy,
    /// How many of the engine's own actions are being watched in it.
    pub own_watches: usize,
    pub foreign: ForeignState,
    pub journal: Journal,
    /// Where its writes wait for approval, once an action has asked to hold them.
    pub(in crate::browser) write_queue: Option<WriteQueue>,
    /// The id of the download that was saved last.
    pub saved_download: Option<String>,
    /// The latest results of its pages' WebMCP tools.
    pub tool_answers: VecDeque<ToolAnswer>,
    /// What its password fields have held since the last call was answered.
    pub(in crate::browser) secrets: Vec<String>,
    /// Locked by the running action, so that a tab's actions run one at a time.
    pub turn: Arc<tokio::sync::Mutex<()>>,
    /// Locked while its secrets are masked for a screenshot.
    pub masking: Arc<tokio::sync::Mutex<()>>,
}

impl TabState {
    /// `event` is given the tab's id.
    pub(in crate::browser) fn publish(&self, event: impl FnOnce(String) -> Event) {
        self.events.publish(|| event(self.id.to_string()));
    }

    pub(in crate::browser) fn publish_tab_event(&self, kind: fn(TabEvent) -> Event) {
        self.publish(|tab| kind(TabEvent { tab, url: clip(self.url(), 2000) }));
    }

    pub fn main_frame(&self) -> &Frame {
        &self.frames[0]
    }

    pub fn url(&self) -> &str {
        &self.main_frame().url
    }

    /// For a navigation that is known to come, since its first event may be some time in arriving.
    pub fn expect_navigation(&mut self) {
        self.frames[0].enter(Stage::Asked);
    }

    /// The frames that are on their way to another document.
    pub fn leaving_frames(&self) -> Vec<FrameId> {
        let leaving = self.frames.iter().filter(|frame| matches!(frame.stage, Stage::Asked | Stage::Fetching));
        leaving.map(|frame| frame.id.clone()).collect()
    }

    /// Whether a native dialog is the engine's to answer, even if a guest is connected.
    pub(in crate::browser) fn answers_dialogs(&self) -> bool {
        self.own_watches > 0 || self.dialog_policy.question.is_some()
    }

    pub(in crate::browser) fn is_ready(&self) -> bool {
        self.main_frame().world.is_some()
    }

    pub fn frame(&self, id: &str) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.id == id)
    }

    /// Whether one of the tab's sessions is a worker's, and no frame's.
    pub(in crate::browser) fn is_worker(&self, session: &str) -> bool {
        self.session != session
            && self.frames.iter().all(|frame| frame.world.as_ref().is_none_or(|it| it.session != session))
    }

    /// The session that takes commands for a frame.
    pub fn session_of(&self, frame: &str) -> &str {
        self.frame(frame).and_then(|frame| frame.world.as_ref()).map_or(&self.session, |world| &world.session)
    }

    /// Adds the frame if it is new. Its events come by several CDP sessions, and any may be the first.
    pub(in crate::browser) fn frame_mut(&mut self, id: &str) -> &mut Frame {
        let index = self.frames.iter().position(|frame| frame.id == id).unwrap_or_else(|| {
            self.frames.push(Frame { id: id.to_owned(), ..Frame::default() });
            self.frames.len() - 1
        });
        &mut self.frames[index]
    }

    pub(in crate::browser) fn forget_worlds(&mut self, session: &str) {
        for frame in &mut self.frames {
            frame.world.take_if(|world| world.session == session);
        }
    }

    /// Records a request or a socket message that was stopped inside the page, so that the browser never saw it.
    pub(in crate::browser) fn record_blocked(&mut self, method: String, url: &str, cause: RequestCause, block: Block) {
        let at = self.journal.tick();
        let mut exchange = Exchange {
            id: format!("seal-{}", at.number()),
            resource: Resource::Fetch,
            cause,
            method,
            url: clip(url, LONGEST_URL),
            sender: clip(self.url(), LONGEST_URL),
            sent_at: at,
            answered_at: Some(at),
            ..Exchange::default()
        };
        exchange.set_block(Some(block));
        self.journal.exchanges.insert(exchange, |dropped| self.journal.bodies.forget(dropped));
    }

    pub(in crate::browser) fn remove_children(&mut self, parent: &str) {
        let children: Vec<_> = self.frames.extract_if(1.., |frame| frame.parent.as_deref() == Some(parent)).collect();
        children.iter().for_each(|child| self.remove_children(&child.id));
    }

    pub(in crate::browser) fn remove_frame(&mut self, id: &str) {
        self.remove_children(id);
        self.frames.retain(|frame| frame.id != id || frame.id == self.target);
    }
}
