//! Publishes each answer as an event.

use crate::browser::EventBus;
use crate::model::{CallEvent, Event, Outcome};
use crate::runtime::{FinishedCall, Observer};

pub(super) struct CallEvents(pub EventBus);

impl Observer for CallEvents {
    fn on_answer(&self, call: &FinishedCall<'_>, Outcome { ok, error, verify, .. }: &mut Outcome) {
        let op = call.op.name;
        tracing::debug!(verdict = %verify.verdict, elapsed_ms = verify.elapsed_ms, "{op} was answered");
        let (subject, watched) = (&call.target.subject, call.input.is_foreign);
        let call = || CallEvent {
            op: op.into(),
            subject: subject.clone(),
            watched,
            ok: *ok,
            error: error.clone(),
            verify: verify.clone(),
        };
        self.0.publish(|| Event::Call(call().into()));
    }
}
