//! Follows frames and their navigations.

use serde::Deserialize;

use crate::browser::commands::emulation;
use crate::browser::state::{BrowserState, FrameInfo, JournalEntry, Stage, Stopwatch, TabState};
use crate::driver::cdp::Connection;
use crate::driver::cdp::domains::runtime;
use crate::model::{Event, origin_of, same_site};

const ORIGINS_KEPT: usize = 5000;

/// The fields of all the `Page` events that are about one frame.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    url: String,
    name: String,
    reason: String,
    disposition: String,
    navigation_type: String,
    #[serde(rename = "type")]
    kind: String,
    frame: FrameInfo,
}

pub(super) fn handle(tab: &mut TabState, name: &str, event: FrameEvent) {
    let id = event.frame_id;
    let stage = tab.frame(&id).map(|frame| frame.stage);
    match name {
        "frameAttached" if stage.is_none() => {
            tab.frame_mut(&id).parent = event.parent_frame_id;
            tab.journal.record(JournalEntry::FrameAdded(id));
        }
        // A frame that moves to another process is "swapped", and lives on.
        "frameDetached" if event.reason != "swap" => tab.remove_frame(&id),
        "frameRequestedNavigation" if event.disposition == "currentTab" && stage.is_some() => {
            tab.frame_mut(&id).enter(Stage::Asked);
            tab.foreign.opened_url.take_if(|url| *url == event.url);
            let by_user = event.reason == "anchorClick" || event.reason.starts_with("formSubmission");
            let by_clock = event.reason.ends_with("Refresh");
            tab.journal.record(JournalEntry::NavigationAsked { frame: id, by_user, by_clock });
        }
        "frameStartedNavigating"
            if stage.is_some() && !event.navigation_type.to_lowercase().contains("samedocument") =>
        {
            // A popup's first page is its opener's doing.
            let is_popups = tab.opener.is_some() && origin_of(tab.url()).is_none();
            if id == tab.target && stage != Some(Stage::Asked) && !is_popups {
                tab.foreign.opened_url = (tab.own_watches == 0).then_some(event.url);
            }
            let frame = tab.frame_mut(&id);
            frame.is_history_navigation = event.navigation_type.starts_with("history");
            frame.enter(Stage::Fetching);
        }
        "navigatedWithinDocument" if stage.is_some() => {
            let frame = tab.frame_mut(&id);
            frame.url = event.url;
            if frame.stage == Stage::Asked {
                frame.enter(Stage::Idle);
            }
            announce_navigation(tab, &id);
        }
        "lifecycleEvent" if event.name == "DOMContentLoaded" && stage == Some(Stage::Parsing) => {
            tab.frame_mut(&id).enter(Stage::Finishing);
        }
        // For a page from the back/forward cache, this comes before `frameNavigated`.
        "frameStoppedLoading" if stage == Some(Stage::Fetching) && tab.frame_mut(&id).is_history_navigation => {
            tab.frame_mut(&id).enter(Stage::Asked)
        }
        // The old document stops loading when a new one is asked for.
        "frameStoppedLoading" if stage.is_some_and(|stage| stage != Stage::Asked) => {
            tab.frame_mut(&id).enter(Stage::Idle)
        }
        // The browser does not say who opened a tab for a link that was clicked with a key held.
        "frameRequestedNavigation" if event.disposition.starts_with("new") && event.reason == "anchorClick" => {
            tab.since_tab_request = Some(Stopwatch::default());
            tab.journal.record(JournalEntry::TabAsked);
        }
        "windowOpen" => tab.journal.record(JournalEntry::WindowAsked),
        _ => {}
    }
}

pub(super) fn navigated(state: &mut BrowserState, connection: &Connection, session: &str, event: FrameEvent) {
    let Some(tab) = state.sessions.get(session).and_then(|id| state.tabs.get_mut(id)) else { return };
    let (is_main, origin) = (event.frame.id == tab.target, origin_of(&event.frame.url));
    // The storage of a cross-site frame is partitioned, and is no part of that site's own.
    if (is_main || same_site(&event.frame.url, tab.url())) && state.origins.len() < ORIGINS_KEPT {
        state.origins.extend(origin.clone());
    }
    if let Some(visited) = state.read_only_origins.as_mut().filter(|_| tab.is_read_only) {
        visited.extend(origin);
    }
    commit(tab, event.frame);
    if event.kind == "BackForwardCacheRestore" {
        restored(tab, connection);
    }
    if is_main {
        emulation::reapply_to_processes(state, connection);
    }
}

fn commit(tab: &mut TabState, to: FrameInfo) {
    tab.remove_children(&to.id);
    if to.id == tab.target {
        tab.is_late = false;
        tab.input.forget_held();
        tab.foreign.is_button_down = false;
    }
    let frame = tab.frame_mut(&to.id);
    frame.parent = to.parent_id.or(frame.parent.take());
    frame.is_error_page = to.unreachable_url.is_some();
    frame.url = to.unreachable_url.unwrap_or(to.url + &to.url_fragment);
    frame.tools.clear();
    frame.enter(Stage::Parsing);
    let at = tab.journal.tick();
    tab.journal.exchanges.abandon_old(&to.id, &to.loader_id, at);
    announce_navigation(tab, &to.id);
    tab.journal.record(JournalEntry::Navigated { frame: to.id, loader: to.loader_id });
}

/// No event reports the load of a page from the back/forward cache. Enabling `Runtime` anew reports its worlds.
fn restored(tab: &mut TabState, connection: &Connection) {
    tab.frames[0].enter(Stage::Idle);
    tab.has_unknown_frames = true;
    connection.send(Some(&tab.session), runtime::Disable::new());
    connection.send(Some(&tab.session), runtime::Enable::new());
}

fn announce_navigation(tab: &TabState, frame: &str) {
    if frame == tab.target {
        tab.publish_tab_event(Event::Navigation);
    }
}
