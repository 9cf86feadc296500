//! Procedures: jobs that are recorded or written once, and replayed with no model.
//!
//! Each operation here is a method of [`Session`](crate::session::Session), as those in [`ops`](crate::ops) are.

mod admission;
mod advise;
mod compiler;
mod escape;
mod export;
mod format;
mod health;
mod inputs;
mod interpreter;
mod journal;
mod kind;
mod library;
mod library_ops;
mod recording;
mod replay;
mod resume;
mod resumption;
mod template;
mod writes;

pub use advise::Advise;
pub(crate) use advise::learn_at;
pub use export::{Language, ProcedureExport, Program};
pub use health::{Health, Standing};
pub use library_ops::{
    ProcedureDelete, ProcedureGet, ProcedureInfo, ProcedureInfos, ProcedureInput, ProcedureList, ProcedureSave,
    ProcedureSearch, ProcedureText,
};
pub(crate) use recording::save_recording;
pub use recording::{RecordSave, RecordStart, RecordStop, Recorded};
pub(crate) use replay::give_up;
pub use replay::{Replay, Replayed, Stop};
pub use resume::Resume;
