//! Procedures: jobs that are recorded or written once, and replayed with no model.
//!
//! Each operation here is a method of [`Session`](crate::session::Session), as those in [`ops`](crate::ops) are.

mod advising;
mod compiling;
mod escaping;
mod export;
mod format;
mod health;
mod inputs;
mod journal;
mod kind;
mod library;
mod managing;
mod recording;
mod replaying;
mod resuming;
mod running;
mod template;

pub use advising::Advise;
pub use export::{Language, ProcedureExport, Program};
pub use health::{Health, Standing};
pub use managing::{
    ProcedureDelete, ProcedureGet, ProcedureInfo, ProcedureInfos, ProcedureInput, ProcedureList, ProcedureSave,
    ProcedureSearch, ProcedureText,
};
pub(crate) use recording::keep;
pub use recording::{RecordSave, RecordStart, RecordStop, Recorded};
pub use replaying::{Replay, Replayed, Stop};
pub use resuming::Resume;
