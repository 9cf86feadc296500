//! Follows the browser's downloads.

use serde::Deserialize;

use super::journal::Happening;
use super::state::State;
use crate::model::{Download, DownloadEvent, DownloadState, Event, clip};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Progress {
    guid: String,
    frame_id: String,
    url: String,
    suggested_filename: String,
    state: String,
    file_path: Option<std::path::PathBuf>,
}

/// A link that opens a tab only to download in it is the opener's download.
pub(super) fn began(state: &mut State, event: Progress) {
    let Some(tab) = state.tabs.values().find(|tab| tab.frame(&event.frame_id).is_some()) else { return };
    let file =
        Download { name: event.suggested_filename, url: clip(&event.url, 300), state: DownloadState::InProgress };
    tab.announce(|tab| Event::Download(DownloadEvent { tab, download: file.clone() }));
    for id in [Some(tab.id), tab.opener].into_iter().flatten() {
        let happening = Happening::Download { id: event.guid.clone(), file: file.clone() };
        state.tabs.entry(id).and_modify(|tab| tab.journal.record(happening));
    }
}

pub(super) fn went_on(state: &mut State, event: Progress) {
    let ending = match event.state.as_str() {
        "completed" => DownloadState::Completed,
        "canceled" => DownloadState::Failed,
        _ => return,
    };
    let mut news = None;
    for tab in state.tabs.values_mut() {
        for happening in tab.journal.newest_first() {
            if let Happening::Download { id, file } = happening
                && *id == event.guid
            {
                file.state = ending;
                news = Some(DownloadEvent { tab: tab.id.to_string(), download: file.clone() });
            }
        }
    }
    state
        .users_downloads
        .extend(event.file_path.filter(|_| news.is_some() && state.way.is_users()).map(|path| (event.guid, path)));
    news.into_iter().for_each(|news| state.herald.announce(|| Event::Download(news)));
}
