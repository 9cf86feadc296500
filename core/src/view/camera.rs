//! Takes the live pictures of a session, at a pace that leaves the browser to the agent.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::browser::{Tab, TabId};
use crate::error::Result;
use crate::runtime::{Attendance, Control, Question, SecretStore, ViewportShot};

/// While the agent has control, the pause after a picture is this many times what it took.
const PAUSE_FACTOR: u32 = 6;
const SHORTEST_PAUSE: Duration = Duration::from_millis(150);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const PAUSE_FOR_PERSON: Duration = Duration::from_millis(30);

/// All viewers share it, so that more of them cost the browser no more.
#[derive(Default)]
pub(super) struct Camera(Mutex<Roll>);

#[derive(Default)]
struct Roll {
    not_before: Option<Instant>,
    latest: Option<(TabId, ViewportShot)>,
}

impl Camera {
    /// A page that cannot be asked now, as behind a dialog, keeps its last picture. `None` means: try again.
    pub async fn take(&self, tab: &Tab, vault: &SecretStore, attendance: &Attendance) -> Result<Option<ViewportShot>> {
        let mut roll = self.0.lock().await;
        let has_one = roll.latest.as_ref().is_some_and(|(id, _)| *id == tab.id);
        if let Some(not_before) = roll.not_before {
            let not_before = if has_one { not_before } else { not_before.min(Instant::now() + SHORTEST_PAUSE) };
            let needs_picture = attendance.until(|it| it.control == Control::Person || !it.questions.is_empty());
            tokio::select! {
                () = sleep_until(not_before) => {}
                () = async { tokio::join!(needs_picture, sleep_until(Instant::now() + PAUSE_FOR_PERSON)).0 } => {}
            }
        }
        let is_in_tab = |question: &&Question| question.scene.tab == Some(tab.id);
        let question = attendance.presence.borrow().questions.iter().find(is_in_tab).map(|it| it.scene.picture.clone());
        let (began, is_leaving) = (Instant::now(), tab.with(|tab| !tab.leaving_frames().is_empty())?);
        let taken = match question {
            Some(Some(before_input)) if is_leaving => Ok(Some(before_input)),
            _ => vault.live_picture(tab, question.is_some()).await,
        };
        roll.not_before = Some(Instant::now() + (began.elapsed() * PAUSE_FACTOR).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        match taken {
            Ok(None) => Ok(None),
            Ok(Some(shot)) => Ok(Some(roll.latest.insert((tab.id, shot)).1.clone())),
            Err(error) => {
                let main = tab.documents().ok().and_then(|documents| documents.into_iter().next());
                let is_of_page = |shot: &ViewportShot| main.is_some_and(|main| shot.view.starts_with(main.id()));
                let latest = roll.latest.as_ref().filter(|(id, shot)| *id == tab.id && is_of_page(shot));
                latest.map(|(_, shot)| Some(shot.clone())).ok_or(error)
            }
        }
    }
}
