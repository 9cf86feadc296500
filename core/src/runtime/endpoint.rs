//! The session's CDP endpoint. It passes its guests' commands on, and makes steps of their navigations.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::attendance::Control;
use super::engine::Engine;
use super::foreign_step::StepOperations;
use super::watcher::hear_out;
use crate::browser::{Guest, Purpose, StepKind, Tab, TabId, TabState};
use crate::driver::endpoint::{ClientSocket, Listener};
use crate::error::Result;
use crate::model::origin_of;
use crate::observe::await_left_work;

/// A press in a frame that runs no script is never told of.
const PRESS_LIMIT: Duration = Duration::from_millis(250);
const HISTORY_LIMIT: Duration = Duration::from_secs(1);

impl Engine {
    /// The URL is the same for as long as the session lives, also if its browser is replaced.
    pub async fn endpoint_url(self: &Arc<Self>, operations: StepOperations) -> Result<String> {
        let mut running = self.endpoint.lock().await;
        self.check_open()?;
        if let Some((url, _)) = &*running {
            return Ok(url.clone());
        }
        let (listener, engine) = (Listener::bind().await?, Arc::downgrade(self));
        let (url, mut listening) = (listener.url.clone(), JoinSet::new());
        listening.spawn(listener.serve(move |socket| drop(tokio::spawn(serve(engine.clone(), socket, operations)))));
        *running = Some((url.clone(), listening));
        Ok(url)
    }
}

async fn serve(engine: Weak<Engine>, socket: ClientSocket, operations: StepOperations) -> Option<()> {
    let mut guest = admit(engine.upgrade()?, socket, operations).await.ok()?;
    // While a command waits, only the same tab's input and navigations queue behind it. What the step is waiting for may
    // well need another, such as the guest's answer to a request that it has paused.
    let mut turns: HashMap<TabId, Arc<Mutex<()>>> = HashMap::new();
    let mut waiting = FuturesUnordered::new();
    loop {
        let command = tokio::select! {
            command = guest.next_command() => command,
            Some((command, _turn)) = waiting.next() => { guest.forward(command); continue }
        };
        let Some(command) = command else { break };
        turns.retain(|_, turn| Arc::strong_count(turn) > 1);
        let is_held = engine.upgrade().is_some_and(|engine| engine.attendance.control() != Control::Agent);
        match guest.purpose_of(&command) {
            Some((purpose, tabs))
                if tabs.iter().any(|tab| is_held || needs_wait(&purpose, tab) || turns.contains_key(&tab.id)) =>
            {
                let (engine, turn) = (engine.clone(), turns.entry(tabs[0].id).or_default().clone());
                waiting.push(async move {
                    let turn = turn.lock_owned().await;
                    join_all(tabs.iter().map(|tab| prepare(&engine, &purpose, tab))).await;
                    (command, turn)
                });
            }
            _ => guest.forward(command),
        }
    }
    drop(waiting);
    // Its own browser contexts go with it.
    if let Some(engine) = engine.upgrade() {
        engine.watcher.finish_all().await;
    }
    guest.leave().await;
    Some(())
}

async fn admit(engine: Arc<Engine>, socket: ClientSocket, operations: StepOperations) -> Result<Guest> {
    let browser = engine.browsers.get(true).await?;
    engine.listen(&browser, operations).await?;
    browser.admit(socket).await
}

/// The frames of one origin begin a step together. Any other has to be told before the click comes.
fn needs_wait(purpose: &Purpose, tab: &Tab) -> bool {
    let has_other_origins = |tab: &mut TabState| tab.frames.iter().any(|it| origin_of(&it.url) != origin_of(tab.url()));
    match purpose {
        Purpose::Input { is_release } => *is_release && tab.with(has_other_origins).unwrap_or(false),
        _ => true,
    }
}

async fn prepare(engine: &Weak<Engine>, purpose: &Purpose, tab: &Tab) {
    let Some(engine) = engine.upgrade() else { return };
    engine.attendance.until(|it| it.control == Control::Agent).await;
    let watcher = &engine.watcher;
    let navigation = match purpose {
        Purpose::Input { .. } if !needs_wait(purpose, tab) => return,
        Purpose::Input { .. } => {
            let _ = timeout(PRESS_LIMIT, tab.until_even_blocked(|tab| tab.foreign.is_button_down)).await;
            return watcher.until_armed(tab).await;
        }
        Purpose::Close => None,
        Purpose::Goto(url) => Some((StepKind::Goto, Some(url.clone()))),
        Purpose::Reload => Some((StepKind::Reload, None)),
        Purpose::History(entry) => Some((way_to(tab, *entry).await.unwrap_or(StepKind::Back), None)),
    };
    // The page is about to go, and with it all that could still be seen of the latest step.
    hear_out(std::slice::from_ref(tab)).await;
    watcher.finish(tab).await;
    await_left_work(tab).await;
    let Some((kind, url)) = navigation else {
        watcher.take_late_failures(tab);
        return;
    };
    tab.begin_navigation_step(kind, url);
    watcher.until_armed(tab).await;
}

async fn way_to(tab: &Tab, entry: i64) -> Option<StepKind> {
    let history = timeout(HISTORY_LIMIT, tab.history()).await.ok()?.ok()?;
    let index = history.entries.iter().position(|it| it.id == entry)?;
    Some(if index > history.current_index { StepKind::Forward } else { StepKind::Back })
}
