//! Tabs that were open before surehand attached: the user's own, and the frames that they had already.

use std::collections::HashMap;

use serde::Deserialize;
use tokio::time::timeout;

use super::commands::target::{TargetInfo, Targets};
use super::instance::Browser;
use super::state::{FrameInfo, Owner, Stage, TabState};
use super::tab::{STUCK_AFTER, Tab};
use crate::driver::cdp::commands;
use crate::driver::cdp::domains::page;
use crate::driver::hub::{LIST_USERS_TABS, RELEASE_TAB, TAKE_TAB};
use crate::error::Result;

commands! {
    LIST_USERS_TABS => ListUsersTabs();
    RELEASE_TAB => ReleaseTab(target_id: String);
    TAKE_TAB => TakeTab(target_id: String);
}

impl Browser {
    /// The user's tabs that the session has not taken.
    pub async fn users_tabs(&self) -> Result<Vec<TargetInfo>> {
        Ok(self.send(ListUsersTabs::new()).read::<Targets>().await?.target_infos)
    }

    pub async fn take_tab(&self, owner: Owner, target: &str) -> Result<Tab> {
        self.send(TakeTab::new(target)).done().await?;
        let taken = self.client.until(|state| {
            let (&id, _) = state.tabs.iter().find(|(_, tab)| tab.target == target)?;
            state.give(id, owner);
            Some(id)
        });
        Ok(Tab::new(self.client.clone(), taken.await?))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameTree {
    frame: FrameInfo,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

impl Tab {
    /// Leaves it open, as the user's.
    pub async fn release(&self) -> Result<()> {
        let target = self.with(|tab| tab.target.clone())?;
        self.let_go().await;
        self.client.connection.send(None, ReleaseTab::new(target)).done().await?;
        self.until_gone().await
    }

    /// Asks for the frames that no event has reported, if there may be any.
    pub async fn catch_up(&self) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Reply {
            frame_tree: FrameTree,
        }
        let Some(main) = self.with(|tab| tab.has_unknown_frames.then(|| tab.session.clone()))? else { return Ok(()) };
        let (mut asked, mut next) = (Vec::new(), Some(main.clone()));
        while let Some(session) = next {
            let reply = self.send_to(&session, page::GetFrameTree::new());
            match timeout(STUCK_AFTER, reply.read()).await {
                Ok(Ok(Reply { frame_tree })) => self.with(|tab| add_frames(tab, frame_tree))?,
                // It is tried again with the next call.
                Err(_) if session == main => return Ok(()),
                _ => {}
            }
            asked.push(session);
            let state = self.client.state.lock();
            let mut sessions = state.sessions.iter().filter(|(_, tab)| **tab == self.id).map(|(session, _)| session);
            next = sessions.find(|session| !asked.contains(session)).cloned();
        }
        self.with(|tab| {
            let depth =
                |id: &String| std::iter::successors(Some(id), |id| tab.frame(id)?.parent.as_ref()).take(100).count();
            let depths: HashMap<_, _> = tab.frames.iter().map(|frame| (frame.id.clone(), depth(&frame.id))).collect();
            tab.frames.sort_by_key(|frame| depths[&frame.id]);
            tab.has_unknown_frames = false;
        })
    }
}

fn add_frames(tab: &mut TabState, FrameTree { frame: known, child_frames }: FrameTree) {
    let frame = tab.frame_mut(&known.id);
    frame.parent = known.parent_id.or(frame.parent.take());
    if frame.stage == Stage::Idle && !known.url.is_empty() {
        frame.url = known.url + &known.url_fragment;
    }
    child_frames.into_iter().for_each(|child| add_frames(tab, child));
}
