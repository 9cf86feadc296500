//! A tab's bounded record of what has happened in it.

use std::collections::{HashMap, VecDeque};

use serde::Deserialize;

use super::bodies::Bodies;
use super::bounded::push_bounded;
use super::exchange::Exchanges;
use super::ids::{FrameId, TabId};
use super::notes::Note;
use super::time::{Moment, Stopwatch};
use crate::model::{Dialog, Download};

const ENTRIES_KEPT: usize = 2000;
const CONSOLE_ENTRIES_KEPT: usize = 500;

#[derive(Clone, Debug)]
pub(crate) enum JournalEntry {
    FrameAdded(FrameId),
    /// `by_user` means by a link or a form, and `by_clock` by a refresh header or tag. Otherwise a script asked.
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
    /// Foreign input has begun a step, while these frames were on their way to another document.
    ForeignStep {
        id: u32,
        leaving: Vec<FrameId>,
    },
    Dialog(Dialog),
    Chooser(Chooser),
    /// An HTML5 drag, with its data.
    DragBegan(serde_json::Value),
    /// `window.open()`, or a link with a target.
    WindowAsked,
    /// A link has asked for a new tab or window, as on a Control-click.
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

/// A file chooser that waits for its files.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Chooser {
    pub frame_id: FrameId,
    /// Its `<input>`. One from `showOpenFilePicker` has none.
    pub backend_node_id: Option<i64>,
}

#[derive(Default)]
pub(crate) struct WorkerTraffic {
    /// Of the shared and service workers at the origins of the tab's frames.
    pub exchanges: Exchanges,
    pub sockets: HashMap<String, WorkerSocket>,
}

#[derive(Default)]
pub(crate) struct WorkerSocket {
    pub url: String,
    pub is_closed: bool,
    /// When each of the latest messages passed, and whether it was outgoing.
    pub frames: VecDeque<(Moment, bool)>,
    pub last_frame: Stopwatch,
}

#[derive(Default)]
pub(crate) struct Journal {
    now: Moment,
    /// Failures up to here have been reported to a caller.
    pub told_until: Moment,
    entries: VecDeque<(Moment, JournalEntry)>,
    pub console: VecDeque<ConsoleEntry>,
    pub exchanges: Exchanges,
    pub workers: WorkerTraffic,
    /// How many inputs have been watched.
    pub actions: u64,
    /// Whether the latest input came from a caller whose writes need no approval.
    pub skips_write_approval: bool,
    /// Where the latest action began, if it was an edit.
    pub edited_since: Option<Moment>,
    /// Where the latest edit began, whatever has been done since.
    pub last_edit: Option<Moment>,
    /// Where the first edit began that left a timer which nobody has waited for.
    pub timers_due_since: Option<Moment>,
    /// Whether one of those timers may be a debounced save.
    pub has_due_saves: bool,
    pub(in crate::browser) bodies: Bodies,
}

impl Journal {
    pub fn now(&self) -> Moment {
        self.now
    }

    pub(in crate::browser) fn tick(&mut self) -> Moment {
        self.now.0 += 1;
        self.now
    }

    pub(in crate::browser) fn record(&mut self, entry: JournalEntry) {
        if self.entries.len() == ENTRIES_KEPT {
            // A flood of dialogs must not push out what came before it, so a new one replaces the last.
            let dialog = self.entries.iter().rposition(|(_, old)| matches!(old, JournalEntry::Dialog(_)));
            self.entries.remove(dialog.filter(|_| matches!(entry, JournalEntry::Dialog(_))).unwrap_or(0));
        }
        let at = self.tick();
        self.entries.push_back((at, entry));
    }

    pub(in crate::browser) fn log(&mut self, level: &str, text: String) {
        let at = self.tick();
        push_bounded(&mut self.console, CONSOLE_ENTRIES_KEPT, ConsoleEntry { at, level: level.to_owned(), text });
    }

    pub fn since(&self, moment: Moment) -> impl DoubleEndedIterator<Item = &JournalEntry> + Clone {
        self.between(moment, self.now)
    }

    pub fn between(&self, since: Moment, until: Moment) -> impl DoubleEndedIterator<Item = &JournalEntry> + Clone {
        let [first, end] =
            [since, until.max(since)].map(|moment| self.entries.partition_point(|(at, _)| *at <= moment));
        self.entries.range(first..end).map(|(_, entry)| entry)
    }

    /// The first step of foreign input after that moment: when it began, its id, and the frames that were leaving.
    pub fn next_foreign_step(&self, since: Moment) -> Option<(Moment, u32, &[FrameId])> {
        let first = self.entries.partition_point(|(at, _)| *at <= since);
        self.entries.range(first..).find_map(|(at, entry)| match entry {
            JournalEntry::ForeignStep { id, leaving } => Some((*at, *id, &leaving[..])),
            _ => None,
        })
    }

    pub(in crate::browser) fn newest_first(&mut self) -> impl Iterator<Item = &mut JournalEntry> {
        self.entries.iter_mut().rev().map(|(_, entry)| entry)
    }
}
