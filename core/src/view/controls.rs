//! What a viewer's commands do to a session.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::messages::{Answer, Command, Outbox, PictureRequest, Update};
use super::takeover::Takeover;
use super::updates::{send_pictures, send_state_and_steps};
use super::watched::WatchedSession;
use crate::error::{Error, Result};
use crate::model::{Consent, Outcome};
use crate::observers::Recorder;
use crate::operation::Operation;
use crate::runtime::{Control, HelpRequest, Question};
use crate::workflows::procedure::{RecordStart, RecordStop};

/// Time to reload the page, or for a tunnel to come back. After it, questions are denied and a takeover ends.
const ABSENCE_LIMIT: Duration = Duration::from_secs(10);

/// Serves one session to one viewer, whose page is at `origin`.
pub(super) async fn attend(
    session: Arc<WatchedSession>,
    origin: String,
    outbox: Outbox,
    commands: mpsc::Receiver<String>,
) {
    if !session.has_page_of(&origin) {
        session.attendance.presence.send_modify(|it| it.viewers += 1);
        let _present = scopeguard::guard(session.clone(), leave);
        let (picture_request, picture_requests) = watch::channel(None);
        tokio::select! {
            () = obey(&session, &origin, &outbox, commands, picture_request) => {}
            _ = send_pictures(&session, &outbox, picture_requests) => {}
            never = send_state_and_steps(&session, &outbox) => match never {},
        }
    }
    outbox.send(Update::Refused).await;
}

fn leave(session: Arc<WatchedSession>) {
    session.attendance.presence.send_modify(|it| it.viewers -= 1);
    let Ok(runtime) = Handle::try_current() else { return };
    runtime.spawn(async move {
        if timeout(ABSENCE_LIMIT, session.attendance.until(|it| it.viewers > 0)).await.is_err() {
            session.attendance.presence.send_modify(|it| it.questions.clear());
            session.hand_back(|before| before).await;
        }
    });
}

/// Ends only if the viewer turns out to be in the session's own browser.
async fn obey(
    session: &WatchedSession,
    origin: &str,
    outbox: &Outbox,
    mut commands: mpsc::Receiver<String>,
    picture_request: watch::Sender<Option<PictureRequest>>,
) {
    while let Some(command) = commands.recv().await.filter(|_| !session.has_page_of(origin)) {
        // The parser's message could quote what the person has typed.
        let done = match serde_json::from_str(&command).map_err(|_| Error::invalid("that command is not known")) {
            Ok(command) => session.carry_out(command, &picture_request).await,
            Err(error) => Err(error),
        };
        if let Some(reply) = done.unwrap_or_else(|error| Some(Update::Notice { text: error.message, is_error: true })) {
            outbox.send(reply).await;
        }
    }
}

impl WatchedSession {
    async fn carry_out(
        &self,
        command: Command,
        picture: &watch::Sender<Option<PictureRequest>>,
    ) -> Result<Option<Update>> {
        match command {
            Command::Picture(request) => drop(picture.send_replace(Some(request))),
            Command::Explain { step } => {
                return Ok(Some(Update::Explanation { step, text: self.feed.explain(step, &self.vault) }));
            }
            Command::Answer { question, answer } => self.answer(question, answer)?,
            Command::Pause => return Ok(self.set_control(Control::Paused).await),
            Command::Resume => return Ok(self.set_control(Control::Agent).await),
            Command::Stop => return Ok(self.set_control(Control::Stopped).await),
            Command::TakeOver => return Ok(self.set_control(Control::Person).await),
            Command::HandBack => {
                return Ok(self
                    .hand_back(|before| if before == Control::Stopped { before } else { Control::Agent })
                    .await);
            }
            Command::Decline => self.end_help_requests(false),
            Command::Record { tab, name } => self.record(&tab, name).await?,
            Command::SaveRecording => return Ok(self.save_recording().await),
            Command::Input { tab, input } => {
                // Input that was on its way as another viewer handed back is dropped.
                if let Some(takeover) = &mut *self.takeover.lock().await {
                    takeover.pass_on(input, &self.tab(&tab)?, &*self.engine()?).await?;
                    self.feed.activity.send_replace(());
                }
            }
        }
        Ok(None)
    }

    fn answer(&self, id: u64, answer: Answer) -> Result<()> {
        let mut found = None;
        let is_meant = |question: &mut Question| question.request.id == id;
        self.attendance.presence.send_modify(|it| found = it.questions.extract_if(.., is_meant).next());
        let consent = match answer {
            Answer::Deny => Consent::Denied,
            Answer::Once => Consent::Once,
            Answer::Always => Consent::Always,
        };
        let sent = found.and_then(|question| question.answer.send(consent).ok());
        sent.ok_or_else(|| Error::invalid("that question is no longer open"))
    }

    /// `next` is given who had control before the takeover.
    async fn hand_back(&self, next: fn(Control) -> Control) -> Option<Update> {
        let before = self.takeover.lock().await.as_ref()?.control_before;
        let notice = self.set_control(next(before)).await;
        self.end_help_requests(true);
        notice
    }

    fn end_help_requests(&self, is_done: bool) {
        let answer = |request: HelpRequest| _ = request.answer.send(is_done);
        self.attendance.presence.send_modify(|it| it.help_requests.drain(..).for_each(answer));
    }

    /// The end of a takeover saves its recording, and gives what came of that.
    async fn set_control(&self, control: Control) -> Option<Update> {
        let (mut takeover, engine, mut notice) = (self.takeover.lock().await, self.engine().ok()?, None);
        if control == Control::Person {
            takeover.get_or_insert_with(|| Takeover::new(&self.tabs(), self.attendance.control()));
        } else if let Some(ending) = &mut *takeover {
            notice = self.save_recording().await;
            ending.end(&self.tabs(), &engine).await;
            *takeover = None;
        }
        self.attendance.presence.send_modify(|it| {
            it.control = control;
            // An approval is for the page as the agent left it.
            if matches!(control, Control::Person | Control::Stopped) {
                it.questions.drain(..).for_each(|question| _ = question.answer.send(Consent::Denied));
            }
        });
        notice
    }

    async fn record(&self, tab: &str, name: String) -> Result<()> {
        let (engine, owner) = (self.engine()?, self.tab(tab)?.owner().unwrap_or_default());
        if self.attendance.control() != Control::Person {
            return Err(Error::invalid("take over first"));
        }
        if let Some(other) = engine.observers.get::<Recorder>()?.with_log(owner, |log| log.recording.clone()) {
            return Err(Error::invalid(format!("{other} is being recorded already")));
        }
        let request = json!({ "op": RecordStart::NAME, "name": name, "watch": true });
        (self.run)(engine, owner, request).await.error.map_or(Ok(()), Err)?;
        *self.recording.lock() = Some((name, owner));
        Ok(())
    }

    /// A recording that cannot be saved is dropped, so that the agent's steps never become part of it.
    async fn save_recording(&self) -> Option<Update> {
        let ((_, owner), engine) = (self.recording.lock().take()?, self.engine().ok()?);
        let Outcome { ok, verify, .. } = (self.run)(engine.clone(), owner, json!({ "op": RecordStop::NAME })).await;
        engine.observers.get::<Recorder>().ok()?.with_log(owner, |log| log.recording = None);
        let text = if ok { verify.reason } else { format!("nothing was saved, as {}", verify.reason) };
        Some(Update::Notice { text, is_error: !ok })
    }
}
