//! What a session knows of its pages from one call to the next.

use std::sync::Arc;

use parking_lot::Mutex;

use super::cursors::Cursors;
use super::holds::Holds;
use crate::browser::Tab;
use crate::observe::{Sites, Watch, await_saves};
use crate::page::snapshot::Refs;
use crate::verdict::Observation;

pub(crate) struct PageState {
    pub refs: Refs,
    pub sites: Arc<Sites>,
    pub(super) cursors: Cursors,
    pub holds: Holds,
    /// The watches of actions that a native dialog interrupted, until it is answered.
    suspended: Mutex<Vec<(Tab, Watch)>>,
}

impl PageState {
    pub(super) fn new(refs: Refs, sites: Sites) -> Self {
        let (cursors, holds, suspended) = Default::default();
        Self { refs, sites: sites.into(), cursors, holds, suspended }
    }

    pub(super) fn suspend(&self, tab: &Tab, watch: Option<Watch>) {
        let mut suspended = self.suspended.lock();
        suspended.retain(|(other, _)| other.id != tab.id && other.owner().is_some());
        suspended.extend(watch.map(|watch| (tab.clone(), watch)));
    }

    pub fn take_suspended(&self, tab: &Tab) -> Option<Watch> {
        self.suspended.lock().extract_if(.., |(own, _)| own.id == tab.id).next().map(|(_, watch)| watch)
    }

    pub(super) async fn await_saves(&self, tab: &Tab, is_leaving: bool) -> Option<Observation> {
        await_saves(tab, &self.refs, &self.sites, is_leaving).await
    }
}
