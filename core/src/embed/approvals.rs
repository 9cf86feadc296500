//! Approvals for a host that no Rust thread may call: it hears of each by an event, and answers by its number.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::Embedded;
use super::job;
use crate::model::Consent;

#[derive(Clone, Default)]
pub(super) struct Questions(Arc<Mutex<HashMap<u64, oneshot::Sender<Consent>>>>);

impl Embedded {
    /// From now on each `approval` event waits for [`Embedded::answer_approval`].
    pub fn take_approvals(&self) -> Result<(), String> {
        let Questions(questions) = self.questions.clone();
        self.worker.session().map_err(job::refusal)?.on_approval(move |request| {
            let (answer, answered) = oneshot::channel();
            let mut questions = questions.lock();
            questions.retain(|_, answer| !answer.is_closed());
            questions.insert(request.id, answer);
            async { answered.await.unwrap_or_default() }
        });
        Ok(())
    }

    /// It is not, once its time is up or its call is cancelled, or if the operator's own approver is asked.
    pub fn is_asking(&self, id: u64) -> bool {
        self.worker.session().is_ok() && self.questions.0.lock().get(&id).is_some_and(|answer| !answer.is_closed())
    }

    /// With `lasts`, a yes holds from now on. An answer that nothing waits for is dropped.
    pub fn answer_approval(&self, id: u64, is_approved: bool, lasts: bool) {
        if let Some(answer) = self.worker.session().ok().and_then(|_| self.questions.0.lock().remove(&id)) {
            let _ = answer.send(if is_approved && lasts { Consent::Always } else { is_approved.into() });
        }
    }
}
