//! A tab's bounded record of what has happened in it.

use std::collections::VecDeque;

use super::bodies::Bodies;
use super::handovers::Chooser;
use super::network::Exchanges;
use super::notes::Note;
use super::state::{FrameId, TabId};
use super::workers::WorkerTraffic;
use crate::model::{Dialog, Download};

const HAPPENINGS_KEPT: usize = 2000;
const CONSOLE_ENTRIES_KEPT: usize = 500;

/// A place in a tab's order of events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(u64);

impl Moment {
    pub fn number(self) -> u64 {
        self.0
    }
}

#[derive(Clone, Debug)]
pub(crate) enum JournalEntry {
    FrameAdded(FrameId),
    /// `by_user` is a link or a form; the rest is script, or with `by_clock` a refresh header.
    NavigationAsked {
        frame: FrameId,
        by_user: bool,
        by_clock: bool,
    },
    Navigated {
        frame: FrameId,
        loader: String,
    },
    Note {
        frame: FrameId,
        note: Note,
    },
    Dialog(Dialog),
    Chooser(Chooser),
    /// An HTML5 drag, with what it carries.
    DragBegan(serde_json::Value),
    WindowAsked,
    /// By a link, which may also ask for a window.
    TabAsked,
    TabOpened(TabId),
    Download {
        id: String,
        file: Download,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct ConsoleEntry {
    pub at: Moment,
    pub level: String,
    pub text: String,
}

#[derive(Default)]
pub(crate) struct Journal {
    now: Moment,
    /// Up to here, callers have been told what went wrong.
    pub told_until: Moment,
    happenings: VecDeque<(Moment, JournalEntry)>,
    pub console: VecDeque<ConsoleEntry>,
    pub exchanges: Exchanges,
    pub workers: WorkerTraffic,
    /// How many inputs have been watched.
    pub actions: u64,
    /// Where the latest action began, if it was an edit.
    pub edited_since: Option<Moment>,
    /// Where the latest edit began, whatever has been done since.
    pub last_edit: Option<Moment>,
    /// Where the first edit began that left a timer which nobody has waited for.
    pub timers_due_since: Option<Moment>,
    /// Whether one of those may be a save, as its like is not known to lead to nothing.
    pub has_due_saves: bool,
    pub(super) bodies: Bodies,
}

impl Journal {
    pub fn now(&self) -> Moment {
        self.now
    }

    pub(super) fn tick(&mut self) -> Moment {
        self.now.0 += 1;
        self.now
    }

    pub(super) fn record(&mut self, happening: JournalEntry) {
        if self.happenings.len() == HAPPENINGS_KEPT {
            // In a storm of dialogs, what came before it matters more than one more alert.
            let dialog = self.happenings.iter().rposition(|(_, old)| matches!(old, JournalEntry::Dialog(_)));
            self.happenings.remove(dialog.filter(|_| matches!(happening, JournalEntry::Dialog(_))).unwrap_or(0));
        }
        let at = self.tick();
        self.happenings.push_back((at, happening));
    }

    pub(super) fn log(&mut self, level: &str, text: String) {
        if self.console.len() == CONSOLE_ENTRIES_KEPT {
            self.console.pop_front();
        }
        let at = self.tick();
        self.console.push_back(ConsoleEntry { at, level: level.to_owned(), text });
    }

    pub fn since(&self, moment: Moment) -> impl DoubleEndedIterator<Item = &JournalEntry> + Clone {
        let first = self.happenings.partition_point(|(at, _)| *at <= moment);
        self.happenings.range(first..).map(|(_, happening)| happening)
    }

    pub(super) fn newest_first(&mut self) -> impl Iterator<Item = &mut JournalEntry> {
        self.happenings.iter_mut().rev().map(|(_, happening)| happening)
    }
}
