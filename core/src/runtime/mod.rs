//! What runs a call: the session's engine, the life of one call, and the policy's gates on its way.

mod act;
mod answer;
mod answer_cache;
mod approval_gate;
#[cfg_attr(not(feature = "view"), allow(dead_code))]
mod attendance;
mod authorize;
mod caller;
mod camera;
mod compact;
mod context;
mod cursors;
#[cfg(feature = "attach")]
mod endpoint;
mod engine;
mod foreign_step;
mod hold_policy;
mod holds;
mod input_policy;
mod launcher;
mod lifecycle;
mod models;
mod observer;
mod outcome;
mod pacer;
mod page_state;
mod record;
mod request;
mod runner;
mod secret_mask;
mod secret_store;
mod secret_use;
mod shared_process;
mod steps;
mod supervisor;
mod traits;
mod watcher;
mod write_gate;
mod write_trigger;

pub(crate) use act::Act;
pub(crate) use approval_gate::{RiskyAction, changed_meanwhile};
#[cfg(feature = "view")]
pub(crate) use attendance::{Attendance, Control, HelpRequest, Question};
pub(crate) use caller::Caller;
#[cfg(feature = "view")]
pub(crate) use camera::ViewportShot;
pub(crate) use compact::{Compact, compact_as, lines};
pub(crate) use context::Context;
pub(crate) use cursors::{UNREAD, fingerprint};
pub(crate) use engine::Engine;
pub(crate) use hold_policy::check_button_is_up;
pub(crate) use holds::{Held, Hold};
pub(crate) use input_policy::InputClass;
pub(crate) use lifecycle::Invocation;
pub(crate) use models::MODEL_TIMEOUT_FACTOR;
pub(crate) use observer::{FinishedCall, Observer, Observers};
pub(crate) use outcome::{judge, observed, verified};
pub(crate) use pacer::Pacer;
pub(crate) use record::CallRecord;
pub(crate) use request::Request;
pub(crate) use runner::Runner;
pub(crate) use secret_mask::SecretMask;
pub(crate) use secret_store::SecretStore;
pub(crate) use shared_process::SharedProcess;
pub(crate) use steps::StepRunner;
pub(crate) use traits::{Action, Task};
pub(crate) use watcher::{Terms, hear_out};

#[cfg(feature = "embed")]
pub(crate) use request::read_fields;
pub use steps::{Step, Steps};
pub use watcher::{Fault, FaultKind, WatchedStep};
