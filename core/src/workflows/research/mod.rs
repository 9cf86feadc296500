//! Research tables: claims that are checked against their captured sources, and how they drift between runs.
//!
//! Each operation here is a method of [`Session`](crate::session::Session), as those in [`ops`](crate::ops) are.

mod capturing;
mod claims;
mod defining;
mod drift;
mod exporting;
mod table;
mod upserting;

pub use capturing::{Capture, ResearchCapture};
pub use defining::{ResearchDefine, ResearchDelete, ResearchGet, ResearchList, ResearchTable, ResearchTables};
pub use drift::{ChangedRow, Drift, ResearchDiff};
pub use exporting::{ResearchExport, TableFormat, TableText};
pub use table::{ResearchRow, RowStatus};
pub use upserting::ResearchUpsert;
