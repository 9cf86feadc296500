//! Goals: a model chooses the steps, and the engine decides what they have shown.
//!
//! Each operation here is a method of [`Session`](crate::session::Session), as those in [`ops`](crate::ops) are.

mod agent_loop;
mod briefing;
mod executor;
mod history;
mod input_log;
pub(crate) mod instructions;
mod journal;
mod navigator;
mod proof;
mod recipe;
mod record;
mod run;
mod toolbox;
mod walls;

pub use journal::{Journal, RunRecords};
pub use record::{Ending, RunRecord};
pub use run::Run;
