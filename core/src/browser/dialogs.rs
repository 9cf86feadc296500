//! Native dialogs, as they open and close.

use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use serde::Deserialize;

use super::interception::Gate;
use super::journal::JournalEntry;
use super::state::{Stage, TabState};
use crate::driver::cdp::Connection;
use crate::model::{Dialog, DialogAnswer, DialogEvent, DialogKind, Event as News, clip};

/// How native dialogs are answered while an action runs. An alert is always acknowledged.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DialogPolicy {
    pub question: Option<DialogAnswer>,
    pub leaving: Option<DialogAnswer>,
    /// Whether a question that is risky to accept is left open all the same.
    pub leaves_risks: bool,
}

impl DialogPolicy {
    pub(super) fn answer(self, kind: DialogKind) -> Option<DialogAnswer> {
        match kind {
            DialogKind::Alert => Some(DialogAnswer::Accept),
            DialogKind::Confirm | DialogKind::Prompt => self.question,
            DialogKind::BeforeUnload => self.leaving,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DialogOpening {
    #[serde(rename = "type")]
    kind: DialogKind,
    message: String,
    default_prompt: Option<String>,
}

pub(super) fn opened(tab: &mut TabState, connection: &Connection, gate: &dyn Gate, opening: DialogOpening) {
    let mut dialog = Dialog { kind: opening.kind, message: clip(&opening.message, 600), answer: None };
    let is_left_open = tab.dialog_policy.leaves_risks && gate.is_risky(&dialog);
    dialog.answer = tab.dialog_policy.answer(opening.kind).filter(|_| !is_left_open);
    if let Some(answer) = dialog.answer {
        let reply = HandleJavaScriptDialogParams {
            accept: answer == DialogAnswer::Accept,
            prompt_text: opening.default_prompt,
        };
        connection.send(Some(&tab.session), reply);
    } else {
        tab.question = Some(dialog.clone());
        tab.suggested_answer = opening.default_prompt;
    }
    tab.publish(|tab| News::Dialog(DialogEvent { tab, dialog: dialog.clone() }));
    tab.journal.record(JournalEntry::Dialog(dialog));
}

#[derive(Deserialize)]
pub(super) struct DialogClosed {
    result: bool,
}

pub(super) fn closed(tab: &mut TabState, DialogClosed { result }: DialogClosed) {
    tab.question = None;
    let dialogs = tab
        .journal
        .newest_first()
        .filter_map(|it| if let JournalEntry::Dialog(dialog) = it { Some(dialog) } else { None });
    let Some(dialog) = dialogs.take(1).next() else { return };
    dialog.answer.get_or_insert(if result { DialogAnswer::Accept } else { DialogAnswer::Dismiss });
    if dialog.kind == DialogKind::BeforeUnload {
        let stage = if result { Stage::Fetching } else { Stage::Idle };
        tab.frames
            .iter_mut()
            .filter(|frame| matches!(frame.stage, Stage::Asked | Stage::Fetching))
            .for_each(|frame| frame.enter(stage));
    }
}
