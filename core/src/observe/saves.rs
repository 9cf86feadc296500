//! Debounced saves that an edit has left for later.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::sites::Sites;
use super::watch::{Input, SettlePoint, Watch, WatchOptions};
use crate::browser::{DialogPolicy, Tab, TabState};
use crate::model::Expect;
use crate::page::snapshot::Refs;
use crate::verdict::{Intent, Observation, Postcondition};

/// For the longest debounce that is waited for, and its answer.
const SAVING_LIMIT: Duration = Duration::from_secs(8);

/// Watches the saves that earlier edits in the tab have left due. `None` if there are none, or the page has gone.
/// Before the page is left, that includes the timers whose like has led to nothing, as this time it may not.
pub(crate) async fn await_saves(tab: &Tab, refs: &Refs, sites: &Arc<Sites>, is_leaving: bool) -> Option<Observation> {
    let take_due = |TabState { journal, .. }: &mut TabState| {
        let is_due = std::mem::take(&mut journal.has_due_saves) || is_leaving;
        journal.timers_due_since.take_if(|_| is_due)
    };
    let due_since = tab.with(take_due).ok()??;
    let arming = WatchOptions {
        input: Input::None,
        intent: Intent::State,
        target: None,
        dialogs: DialogPolicy::default(),
        expect: Expect::default(),
        deadline: Instant::now() + SAVING_LIMIT,
        saves_since: Some(due_since),
    };
    let deadline = arming.deadline;
    let mut watch = Watch::arm(tab, refs, sites, arming).await.ok()?;
    let mut seen = watch.settle(refs, deadline, SettlePoint::Last).await;
    seen.action.claim = Postcondition::Holds("the edits were saved".into());
    Some(seen)
}
