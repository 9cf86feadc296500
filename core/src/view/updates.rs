//! Tells one viewer of a session's state, steps and pictures. Nothing in the session waits for any of it.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::messages::{Outbox, PictureRequest, QuestionCard, State, TabCard, Update};
use super::watched::WatchedSession;
use crate::browser::Tab;
use crate::model::{TabInfo, clip};
use crate::runtime::ViewportShot;

const STEPS_AT_ONCE: usize = 100;
/// Quick steps are sent together.
const BATCH_PAUSE: Duration = Duration::from_millis(100);
/// A page changes its URL, its title and its looks with no step too.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// So many pictures may be alike before the tab counts as idle.
const ALIKE_UNTIL_IDLE: u32 = 10;
const TITLES_LIMIT: Duration = Duration::from_secs(1);

pub(super) async fn send_state_and_steps(session: &WatchedSession, outbox: &Outbox) -> Infallible {
    let (mut presence, mut activity) = (session.attendance.presence.subscribe(), session.feed.activity.subscribe());
    let (mut sent_state, mut sent_step) = (None, 0);
    loop {
        let state = state_of(session).await;
        if sent_state.as_ref() != Some(&state) {
            outbox.send(Update::State(sent_state.insert(state).clone())).await;
        }
        let steps = session.feed.after(sent_step, STEPS_AT_ONCE);
        if let Some(last) = steps.last() {
            let has_more = steps.len() == STEPS_AT_ONCE;
            sent_step = last.number;
            // A secret may have become known since the step.
            let steps =
                steps.into_iter().map(|step| session.vault.secrets().scrubbed(step.clone()).unwrap_or(step).into());
            outbox.send(Update::Steps { steps: steps.collect() }).await;
            if has_more {
                continue;
            }
        }
        tokio::select! {
            _ = presence.changed() => {}
            _ = async { tokio::join!(activity.changed(), sleep(BATCH_PAUSE)) } => {}
            () = sleep(POLL_INTERVAL) => {}
        }
    }
}

async fn state_of(session: &WatchedSession) -> State {
    let tabs = tab_cards(session).await;
    let recording = session.recording.lock().as_ref().map(|(name, _)| name.clone());
    let (secrets, latest_tab) = (session.vault.secrets().for_person(), session.feed.latest_tab());
    let presence = session.attendance.presence.borrow();
    let questions = presence.questions.iter().map(|question| QuestionCard {
        request: question.request.clone(),
        tab: question.scene.tab.map(|tab| tab.to_string()),
        outline: question.scene.outline.clone(),
    });
    let help = presence.help_requests.first();
    let is_open = |id: &String| tabs.iter().any(|tab| tab.id == *id);
    let active_tab = help.map(|it| it.tab.to_string()).or(latest_tab).filter(is_open);
    State {
        name: session.name.get().cloned().unwrap_or_default(),
        has_ended: presence.has_ended,
        control: presence.control,
        active_tab: active_tab.or_else(|| Some(tabs.first()?.id.clone())),
        tabs: tabs
            .into_iter()
            .map(|TabCard { id, url, title, dialog }| TabCard {
                id,
                url: clip(&secrets.masked(url), 2000),
                title: secrets.masked(title),
                dialog: dialog.and_then(|dialog| secrets.scrubbed(dialog)),
            })
            .collect(),
        questions: questions.collect(),
        help: help.map(|it| secrets.masked(it.reason.clone())),
        recording,
    }
}

async fn tab_cards(session: &WatchedSession) -> Vec<TabCard> {
    let (tabs, mut infos) = (session.tabs(), Vec::<TabInfo>::new());
    if let Some(browser) = session.engine().ok().and_then(|engine| engine.running_browser()) {
        for owner in tabs.iter().filter_map(Tab::owner).collect::<HashSet<_>>() {
            infos.extend(timeout(TITLES_LIMIT, browser.tabs(owner)).await.into_iter().flatten().flatten());
        }
    }
    let card = |tab: &Tab| {
        let (id, dialog) = (tab.id.to_string(), tab.with(|tab| tab.open_dialog.clone()).ok()?);
        let title = infos.iter().find(|info| info.id == id).map(|info| info.title.clone()).unwrap_or_default();
        Some(TabCard { id, url: tab.url()?, title, dialog })
    };
    tabs.iter().filter_map(card).collect()
}

pub(super) async fn send_pictures(
    session: &WatchedSession,
    outbox: &Outbox,
    mut requests: watch::Receiver<Option<PictureRequest>>,
) -> Option<()> {
    let (mut sent, mut sent_series) = (None, 0);
    loop {
        requests.changed().await.ok()?;
        let PictureRequest { tab, series } = requests.borrow_and_update().clone()?;
        if std::mem::replace(&mut sent_series, series) != series {
            sent = None;
        }
        let (mut activity, mut alike) = (session.feed.activity.subscribe(), 0);
        while !requests.has_changed().ok()? {
            let picture = take_picture(session, &tab).await;
            if sent.as_ref() != Some(&picture) {
                outbox.send(Update::Picture { series, picture: sent.insert(picture).clone().map(Box::new) }).await;
                break;
            }
            alike += 1;
            if (alike > ALIKE_UNTIL_IDLE || picture.is_none())
                && timeout(POLL_INTERVAL, activity.changed()).await.is_ok()
            {
                alike = 0;
            }
        }
    }
}

async fn take_picture(session: &WatchedSession, tab: &str) -> Option<ViewportShot> {
    let tab = session.tab(tab).ok()?;
    loop {
        if let Some(shot) = session.camera.take(&tab, &session.vault, &session.attendance).await.ok()? {
            return Some(shot);
        }
    }
}
