//! What subscribes to a session's calls.

use events::CallEvents;

use crate::runtime::{Engine, Observers};

mod events;
mod memory;
mod recorder;
mod step;
mod tracer;
mod video;

pub(crate) use memory::SessionMemory;
pub(crate) use recorder::{ForeignFacts, RecordedStep, Recorder, RunLog, Shown, StepLog};
#[cfg(feature = "view")]
pub(crate) use step::{is_step, step_of};
pub(crate) use tracer::Tracer;
pub(crate) use video::VideoRecorder;

/// Every session's observers. Events come last, so that they see the final answer.
pub(crate) fn standard_observers(engine: &Engine) -> Observers {
    Observers(vec![
        Box::<Recorder>::default(),
        Box::new(SessionMemory::new(engine)),
        Box::new(Tracer::new(engine)),
        Box::<VideoRecorder>::default(),
        Box::new(CallEvents(engine.events.clone())),
    ])
}
