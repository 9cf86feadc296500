//! Follows the browser's downloads.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::browser::state::{BrowserState, JournalEntry};
use crate::model::{Download, DownloadEvent, DownloadState, Event, clip};
use crate::store::create_named;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Progress {
    guid: String,
    frame_id: String,
    url: String,
    suggested_filename: String,
    state: String,
    file_path: Option<PathBuf>,
}

/// A link may open a tab only to download in it, so the opener's journal gets the download too.
pub(super) fn began(state: &mut BrowserState, event: Progress) {
    let Some(tab) = state.tabs.values().find(|tab| tab.frame(&event.frame_id).is_some()) else { return };
    let file = Download {
        name: event.suggested_filename,
        url: clip(&event.url, 300),
        state: DownloadState::InProgress,
        path: None,
    };
    tab.publish(|tab| Event::Download(DownloadEvent { tab, download: file.clone() }));
    for id in [Some(tab.id), tab.opener].into_iter().flatten() {
        let entry = JournalEntry::Download { id: event.guid.clone(), file: file.clone() };
        state.tabs.entry(id).and_modify(|tab| tab.journal.record(entry));
    }
}

pub(super) fn progressed(state: &mut BrowserState, event: Progress) {
    let ending = match event.state.as_str() {
        "completed" => DownloadState::Completed,
        "canceled" => DownloadState::Failed,
        _ => return,
    };
    let (mut update, mut path) = (None, None);
    for tab in state.tabs.values_mut() {
        for entry in tab.journal.newest_first() {
            if let JournalEntry::Download { id, file } = entry
                && *id == event.guid
            {
                file.state = ending;
                if ending == DownloadState::Completed {
                    let locate =
                        || state.downloads.as_ref().map_or(event.file_path.clone(), |it| Some(rename(it, id, file)));
                    file.path.clone_from(path.get_or_insert_with(locate));
                }
                update = Some(DownloadEvent { tab: tab.id.to_string(), download: file.clone() });
            }
        }
    }
    update.into_iter().for_each(|update| state.events.publish(|| Event::Download(update)));
}

/// The browser saves a file under its id, so that no site chooses a path. It keeps that name if renaming fails.
fn rename(folder: &Path, id: &str, file: &Download) -> PathBuf {
    let saved = folder.join(id);
    let renamed = create_named(folder, &file.name).and_then(|(_, path)| fs::rename(&saved, &path).map(|()| path));
    renamed.unwrap_or(saved)
}
