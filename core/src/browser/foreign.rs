//! Listening for foreign input, and what a step needs of its tab.

use futures_util::future::join_all;
use tokio::time::timeout;

use super::commands::target::listen_for_foreign_input;
use super::document::Document;
use super::held_writes::HeldWrites;
use super::instance::Browser;
use super::state::{Demonstration, FinalReport, StepListener, StepStart, TabState};
use super::tab::{STUCK_AFTER, Tab};
use crate::model::DialogAnswer;

impl Browser {
    pub fn is_listening(&self) -> bool {
        self.client.state.lock().step_listener.is_some()
    }

    /// From now on every page tells of foreign input. `on_start` runs under the lock on the state.
    pub async fn listen(
        &self,
        holds_writes: bool,
        on_start: impl Fn(Tab, StepStart) -> Option<DialogAnswer> + Send + Sync + 'static,
    ) {
        let replies: Vec<_> = {
            let (mut state, client) = (self.client.state.lock(), self.client.clone());
            if state.step_listener.is_some() || state.ended {
                return;
            }
            let on_start = Box::new(move |start: StepStart| on_start(Tab::new(client.clone(), start.tab), start));
            state.step_listener = Some(StepListener { holds_writes, on_start });
            let pages = state
                .sessions
                .iter()
                .filter(|(session, id)| state.tabs.get(id).is_some_and(|tab| !tab.is_worker(session)));
            pages.map(|(session, _)| listen_for_foreign_input(&self.client.connection, session, holds_writes)).collect()
        };
        join_all(replies.into_iter().map(|reply| timeout(STUCK_AFTER, reply.done()))).await;
    }
}

impl Tab {
    /// The documents that the tab had as the step began.
    pub fn documents_at(&self, start: &StepStart) -> Vec<Document> {
        start.frames.iter().filter_map(|frame| Document::of(self, frame)).collect()
    }

    pub fn take_held_writes(&self, start: &mut StepStart) -> Option<HeldWrites> {
        start.writes.take().map(|queue| HeldWrites::new(self.clone(), queue))
    }

    pub fn take_demonstration(&self, step: u32) -> Option<Demonstration> {
        let take = |tab: &mut TabState| {
            let all = &mut tab.foreign.demonstrations;
            all.remove(all.iter().position(|it| it.step == step)?)
        };
        self.with(take).ok()?
    }

    /// What each document saw of `step` until `next_step` began, as JSON.
    pub fn take_final_reports(&self, step: u32, next_step: u32) -> Vec<(Document, String)> {
        let is_wanted = |report: &FinalReport| report.step.map_or(report.next_step == next_step, |it| it == step);
        let taken = self.with(|tab| {
            let (wanted, others): (Vec<_>, Vec<_>) = tab.foreign.reports.drain(..).partition(is_wanted);
            tab.foreign.reports = others.into();
            wanted
        });
        taken.into_iter().flatten().filter_map(|it| Some((Document::of(self, &it.frame)?, it.json))).collect()
    }

    /// Waits until `holds` does, or the tab has gone. Unlike `until`, it goes on waiting behind a dialog.
    pub async fn until_even_blocked(&self, holds: impl Fn(&TabState) -> bool) {
        let _ = self.client.until(|state| state.tabs.get(&self.id).is_none_or(&holds).then_some(())).await;
    }

    /// Begins a step for a navigation that a guest is about to ask for.
    #[cfg(feature = "attach")]
    pub fn begin_navigation_step(&self, kind: super::StepKind, url: Option<String>) {
        let mut state = self.client.state.lock();
        // Pages draw their ids at random from the upper half of the range.
        let number = state.tabs.get(&self.id).map_or(0, |tab| tab.journal.actions % (1 << 29)) as u32;
        let id = super::state::FIRST_FOREIGN_ID + number;
        let input = super::state::ForeignInput { id, kind, subject: None, argument: url, control: None };
        super::events::begin_step(&mut state, self.id, None, input);
    }
}
