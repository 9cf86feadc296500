//! Research tables: claims that are checked against their captured sources, and how they drift between runs.
//!
//! Each operation here is a method of [`Session`](crate::session::Session), as those in [`ops`](crate::ops) are.

mod capture;
mod drift;
mod export;
mod quotations;
mod table;
mod table_ops;
mod upsert;

pub use capture::{Capture, ResearchCapture};
pub use drift::{ChangedRow, Drift, ResearchDiff};
pub use export::{ResearchExport, TableFormat, TableText};
pub use table::{ResearchRow, RowStatus};
pub use table_ops::{ResearchDefine, ResearchDelete, ResearchGet, ResearchList, ResearchTable, ResearchTables};
pub use upsert::ResearchUpsert;
