//! Begins a step for each foreign input, before any of its effects is recorded.

use tokio::sync::mpsc::unbounded_channel;
use tokio::time::Instant;

use crate::browser::state::{
    BrowserState, DialogPolicy, ForeignInput, FrameId, JournalEntry, StepStart, TabId, WriteQueue,
};

/// `frame` got the input, unless that is a navigation.
pub(in crate::browser) fn begin_step(state: &mut BrowserState, id: TabId, frame: Option<FrameId>, input: ForeignInput) {
    let BrowserState { tabs, step_listener: Some(listener), current, .. } = state else { return };
    // In a document that one of the engine's actions has just led to, the page cannot know whose input it gets.
    let Some(tab) = tabs.get_mut(&id).filter(|tab| tab.own_watches == 0) else { return };
    let leaving = tab.leaving_frames();
    tab.journal.record(JournalEntry::ForeignStep { id: input.id, leaving: leaving.clone() });
    tab.journal.actions += 1;
    let writes = (listener.holds_writes && frame.is_some()).then(|| {
        let (sender, writes) = unbounded_channel();
        tab.write_queue = Some(WriteQueue { sender, since: Instant::now() });
        tab.journal.skips_write_approval = false;
        writes
    });
    let (since, url, frames) = (tab.journal.now(), tab.url().to_owned(), tab.frames.clone());
    if frame.is_none() {
        tab.expect_navigation();
    }
    let opened_url = tab.foreign.opened_url.take().filter(|_| frame.is_some());
    let answer =
        (listener.on_start)(StepStart { tab: id, input, since, url, opened_url, frame, frames, leaving, writes });
    tab.dialog_policy = DialogPolicy { question: answer, leaving: answer, leaves_risks: false };
    // A guest often opens a tab of its own, and leaves the session's first one blank.
    let owner = tab.owner;
    if current.get(&owner).and_then(|id| tabs.get(id)).is_none_or(|tab| tab.url() == "about:blank") {
        current.insert(owner, id);
    }
}
