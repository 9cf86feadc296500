//! Native dialogs, as they open and close.

use serde::Deserialize;

use crate::browser::state::{JournalEntry, RequestFilter, Stage, TabState};
use crate::driver::cdp::Connection;
use crate::driver::cdp::domains::page;
use crate::model::{Dialog, DialogAnswer, DialogEvent, DialogKind, Event, clip};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DialogOpening {
    #[serde(rename = "type")]
    kind: DialogKind,
    message: String,
    default_prompt: Option<String>,
}

pub(super) fn opened(
    tab: &mut TabState,
    connection: &Connection,
    gate: &dyn RequestFilter,
    has_guests: bool,
    opening: DialogOpening,
) {
    let mut dialog = Dialog { kind: opening.kind, message: clip(&opening.message, 600), answer: None };
    // A guest fails if it answers a dialog that has closed.
    let is_left_open =
        (has_guests && !tab.answers_dialogs()) || (tab.dialog_policy.leaves_risks && gate.is_risky(&dialog));
    dialog.answer = match dialog.kind {
        _ if is_left_open => None,
        DialogKind::Alert => Some(DialogAnswer::Accept),
        DialogKind::Confirm | DialogKind::Prompt => tab.dialog_policy.question,
        DialogKind::BeforeUnload => tab.dialog_policy.leaving,
    };
    if let Some(answer) = dialog.answer {
        let (accept, prompt_text) = (answer == DialogAnswer::Accept, opening.default_prompt);
        connection.send(Some(&tab.session), page::HandleJavaScriptDialog { accept, prompt_text });
    } else {
        tab.open_dialog = Some(dialog.clone());
        tab.default_prompt = opening.default_prompt;
    }
    tab.publish(|tab| Event::Dialog(DialogEvent { tab, dialog: dialog.clone() }));
    tab.journal.record(JournalEntry::Dialog(dialog));
}

#[derive(Deserialize)]
pub(super) struct DialogClosed {
    result: bool,
}

pub(super) fn closed(tab: &mut TabState, DialogClosed { result }: DialogClosed) {
    tab.open_dialog = None;
    let latest = tab.journal.newest_first().find(|entry| matches!(entry, JournalEntry::Dialog(_)));
    let Some(JournalEntry::Dialog(dialog)) = latest else { return };
    dialog.answer.get_or_insert(if result { DialogAnswer::Accept } else { DialogAnswer::Dismiss });
    if dialog.kind == DialogKind::BeforeUnload {
        let stage = if result { Stage::Fetching } else { Stage::Idle };
        let leaving = tab.frames.iter_mut().filter(|frame| matches!(frame.stage, Stage::Asked | Stage::Fetching));
        leaving.for_each(|frame| frame.enter(stage));
    }
}
