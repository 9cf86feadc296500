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

/// Enough for the longest debounce that is awaited, and its response.
const SAVING_LIMIT: Duration = Duration::from_secs(8);

/// Watches the saves that earlier edits in the tab have left due. `None` if there are none, or the page has gone.
/// With `is_leaving`, it also waits for timers that have not saved anything before, since this time they may.
pub(crate) async fn await_saves(tab: &Tab, refs: &Refs, sites: &Arc<Sites>, is_leaving: bool) -> Option<Observation> {
    let take_due = |TabState { journal, .. }: &mut TabState| {
        let is_due = std::mem::take(&mut journal.has_due_saves) || is_leaving;
        journal.timers_due_since.take_if(|_| is_due)
    };
    let due_since = tab.with(take_due).ok()??;
    let options = WatchOptions {
        input: Input::None,
        intent: Intent::State,
        target: None,
        dialogs: DialogPolicy::default(),
        expect: Expect::default(),
        deadline: Instant::now() + SAVING_LIMIT,
        saves_since: Some(due_since),
    };
    let deadline = options.deadline;
    let mut watch = Watch::arm(tab, refs, sites, options).await.ok()?;
    let mut seen = watch.settle(refs, deadline, SettlePoint::Last).await;
    seen.action.claim = Postcondition::Holds("the edits were saved".into());
    Some(seen)
}
