//! How a session has come by its browser, and what follows from that.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::Browser;
use super::attach::{TargetInfo, Targets};
use super::state::{Owner, Stage, TabState};
use super::tab::{STUCK_AFTER, Tab};
use crate::driver::cdp::{Transport, Untyped};
use crate::driver::hub::{LIST_USERS_TABS, RELEASE_TAB, TAKE_TAB};
use crate::driver::launch::Process;
use crate::error::{Error, ErrorCode, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "attach"), allow(dead_code))]
pub(crate) enum ConnectionMode {
    /// The process is all its own.
    Launched,
    /// It has a context of its own, in a process with other sessions.
    Shared,
    Attached {
        is_elsewhere: bool,
    },
    /// Through the extension.
    Extension,
}

impl ConnectionMode {
    /// Whether the browser, its cookies and its workers are the user's.
    pub fn is_users(self) -> bool {
        matches!(self, Self::Attached { .. } | Self::Extension)
    }

    /// In the user's browser on this machine, an import would replace their own logins for good.
    pub fn check_import(self) -> Result<()> {
        let is_at_hand = matches!(self, Self::Extension | Self::Attached { is_elsewhere: false });
        let refusal = Error::new(ErrorCode::Unsupported, "no cookies or storage are put into the user's own browser");
        if is_at_hand { Err(refusal.with_hint("use a profile")) } else { Ok(()) }
    }

    /// Refuses a file that would have to lie on another host.
    pub fn check_files(self, what: &str) -> Result<()> {
        let refusal = || Error::new(ErrorCode::Unsupported, format!("{what} needs a browser on this machine"));
        if self == (Self::Attached { is_elsewhere: true }) { Err(refusal()) } else { Ok(()) }
    }
}

/// An open way to a browser.
pub(crate) struct Endpoint {
    pub transport: Transport,
    pub mode: ConnectionMode,
    pub process: Option<Process>,
    /// The folder for downloads, unless the browser is the user's.
    pub downloads: Option<PathBuf>,
}

impl Endpoint {
    pub fn launched((process, transport): (Process, Transport)) -> Self {
        Self {
            transport,
            mode: ConnectionMode::Launched,
            downloads: Some(process.downloads_dir()),
            process: Some(process),
        }
    }
}

impl Browser {
    pub fn mode(&self) -> ConnectionMode {
        self.link.shared.state.lock().mode
    }

    /// Whether the user has asked, in the extension, to approve risky actions.
    pub fn requires_approval(&self) -> bool {
        self.link.shared.state.lock().requires_approval
    }

    /// Those that the session does not have.
    pub async fn users_tabs(&self) -> Result<Vec<TargetInfo>> {
        Ok(self.send(Untyped::new(LIST_USERS_TABS, json!({}))).read::<Targets>().await?.target_infos)
    }

    pub async fn take_tab(&self, owner: Owner, target: &str) -> Result<Tab> {
        self.send(Untyped::new(TAKE_TAB, json!({ "targetId": target }))).done().await?;
        let taken = self.link.until(|state| {
            let (&id, _) = state.tabs.iter().find(|(_, tab)| tab.target == target)?;
            state.give(id, owner);
            Some(id)
        });
        Ok(Tab::new(self.link.clone(), taken.await?))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameTree {
    frame: KnownFrame,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KnownFrame {
    id: String,
    parent_id: Option<String>,
    url: String,
    #[serde(default)]
    url_fragment: String,
}

impl Tab {
    pub fn mode(&self) -> ConnectionMode {
        self.link.shared.state.lock().mode
    }

    /// Leaves it open, as the user's.
    pub async fn release(&self) -> Result<()> {
        let target = self.with(|tab| tab.target.clone())?;
        self.link.connection.send(None, Untyped::new(RELEASE_TAB, json!({ "targetId": target }))).done().await?;
        self.link.until(|state| (!state.tabs.contains_key(&self.id)).then_some(())).await
    }

    /// Learns of the frames that were there before surehand was, of which no event tells.
    pub async fn catch_up(&self) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Answer {
            frame_tree: FrameTree,
        }
        let Some(main) = self.with(|tab| tab.has_unknown_frames.then(|| tab.session.clone()))? else { return Ok(()) };
        let (mut asked, mut next) = (Vec::new(), Some(main.clone()));
        while let Some(session) = next {
            match timeout(STUCK_AFTER, self.send_to(&session, Untyped::new("Page.getFrameTree", json!({}))).read())
                .await
            {
                Ok(Ok(Answer { frame_tree })) => self.with(|tab| learn(tab, frame_tree))?,
                // It is tried again with the next call.
                Err(_) if session == main => return Ok(()),
                _ => {}
            }
            asked.push(session);
            let state = self.link.shared.state.lock();
            next = state
                .sessions
                .iter()
                .find(|(it, tab)| **tab == self.id && !asked.contains(it))
                .map(|(it, _)| it.clone());
        }
        self.with(|tab| {
            let depth =
                |id: &String| std::iter::successors(Some(id), |id| tab.frame(id)?.parent.as_ref()).take(100).count();
            let depths: std::collections::HashMap<_, _> =
                tab.frames.iter().map(|frame| (frame.id.clone(), depth(&frame.id))).collect();
            tab.frames.sort_by_key(|frame| depths[&frame.id]);
            tab.has_unknown_frames = false;
        })
    }
}

fn learn(tab: &mut TabState, FrameTree { frame: known, child_frames }: FrameTree) {
    let frame = tab.frame_mut(&known.id);
    frame.parent = known.parent_id.or(frame.parent.take());
    if frame.stage == Stage::Idle && !known.url.is_empty() {
        frame.url = known.url + &known.url_fragment;
    }
    child_frames.into_iter().for_each(|child| learn(tab, child));
}
