//! What the browser would hand to the desktop, and hands to surehand instead: file choosers and drags.

use serde::Deserialize;
use serde_json::Value;

use super::journal::JournalEntry;
use super::state::{FrameId, TabState};

/// A file chooser that waits for its files.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Chooser {
    pub frame_id: FrameId,
    /// Its input. One from `showOpenFilePicker` has none.
    pub backend_node_id: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct Dragged {
    data: Value,
}

pub(super) fn chooser_opened(tab: &mut TabState, chooser: Chooser) {
    tab.journal.record(JournalEntry::Chooser(chooser));
}

pub(super) fn drag_began(tab: &mut TabState, Dragged { data }: Dragged) {
    tab.journal.record(JournalEntry::DragBegan(data));
}
