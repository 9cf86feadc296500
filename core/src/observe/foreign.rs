//! Watching a step of foreign input. The page begins that watch by itself, and ends it when the next input comes.

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::report::FieldEntry;
use super::sites::Sites;
use super::watch::{Input, OTHER_FRAME_LIMIT, Watch};
use crate::browser::{Document, StepKind, StepStart, Tab, page_calls};
use crate::model::{one_line, quote};
use crate::redact::is_secret_in_plain_sight;
use crate::verdict::{Intent, Kept, Observation, Postcondition, keeps_watching, kept};

page_calls!(Document: fn join_step(id: u32, is_navigation: bool) -> (););

impl Watch {
    /// Takes up a step that has begun, and tells the tab's other documents of it.
    pub async fn follow(tab: &Tab, sites: &Arc<Sites>, start: &StepStart) -> Self {
        let (input, intent) = match start.input.kind {
            StepKind::Click => (Input::Press, Intent::Open),
            StepKind::Press => (Input::Keys, Intent::Open),
            StepKind::Fill => (Input::Keys, Intent::State),
            StepKind::Select | StepKind::Upload => (Input::None, Intent::State),
            StepKind::Goto | StepKind::Reload | StepKind::Back | StepKind::Forward => (Input::None, Intent::Navigation),
        };
        let mut watch = Self::new(tab, sites, input, intent, Some(start.input.id));
        watch.subject = start.input.subject.clone().unwrap_or(std::mem::take(&mut watch.subject));
        (watch.since, watch.url_before) = (start.since, start.url.clone());
        watch.target_frame.clone_from(&start.frame);
        watch.leaving = if start.frame.is_some() { start.leaving.clone() } else { Vec::new() };
        let is_late = watch.is_overtaken();
        let join = async |document: Document| {
            let joined = || timeout(OTHER_FRAME_LIMIT, document.join_step(start.input.id, start.frame.is_none()));
            let has_begun = Some(&document.frame) == start.frame.as_ref();
            (has_begun || (!is_late && matches!(joined().await, Ok(Ok(()))))).then_some(document)
        };
        watch.armed = join_all(tab.documents_at(start).into_iter().map(join)).await.into_iter().flatten().collect();
        watch
    }

    pub fn take_secret(&mut self) -> Option<String> {
        self.foreign.as_mut()?.secret.take()
    }

    /// Adds the step's own postcondition, and whether the next input came too soon to judge it.
    pub(super) fn conclude_foreign(&mut self, seen: &mut Observation, entry: Option<FieldEntry>) {
        let Some(foreign) = &mut self.foreign else { return };
        if let Some(entry) = entry {
            let is_secret = entry.holds_secret();
            seen.action.claim = entry.claim(&self.subject, is_secret, seen);
            if is_secret {
                // Masking cannot find a short code, or a part of a secret, in the field's line.
                seen.changes.retain(|change| !change.line.contains(&self.subject) || entry.is_secret);
                foreign.secret = entry.held.filter(|held| !held.is_empty()).or(Some(entry.entered));
            }
        }
        if seen.action.claim == Postcondition::None && seen.action.intent == Intent::State {
            seen.action.intent = Intent::Open;
        }
        if foreign.final_reports.is_some() {
            // What a field's or a new page's timers still do is told of in `late`, if it fails.
            let has_ended = matches!(seen.action.claim, Postcondition::Holds(_)) || seen.is_new_page();
            seen.work.running &= !has_ended;
            seen.action.was_cut_short =
                *foreign.was_cut_short.get_or_insert_with(|| !has_ended && keeps_watching(seen, false));
        }
    }
}

impl FieldEntry {
    fn holds_secret(&self) -> bool {
        let text = self.held.as_ref().unwrap_or(&self.entered);
        self.is_secret || is_secret_in_plain_sight(&self.name, &self.purpose, self.is_one_of_boxes, text)
    }

    fn claim(&self, field: &str, is_secret: bool, seen: &Observation) -> Postcondition {
        let Some(held) = self.held.as_ref().filter(|_| !self.entered.is_empty()) else { return Postcondition::None };
        let shown = if is_secret { "(hidden)".into() } else { quote(held) };
        if one_line(held).contains(&one_line(&self.entered)) || kept(&self.entered, held) != Kept::No {
            return Postcondition::Holds(format!("{field} holds {shown}"));
        }
        // A field that makes a chip of its text is rightly empty again.
        match held.is_empty() && seen.has_taken(&self.entered) {
            true => Postcondition::None,
            false => Postcondition::Broken(format!("{field} did not keep what was entered, and holds {shown}")),
        }
    }
}
