//! Proof for a person: reports of a trace, bundles of evidence, and monitors.
//!
//! Each operation here is a method of [`Session`](crate::session::Session), as those in [`ops`](crate::ops) are.

#[cfg(feature = "gif")]
mod animation;
mod bundle;
mod collecting;
mod explaining;
mod html;
mod markdown;
mod monitoring;
mod note;
mod number;
mod outage;
mod reporting;
mod telling;
mod visit;
mod watch;

pub(crate) use bundle::{Sighting, new_folder, write_bundle};
pub use collecting::{Bundle, BundleFile, CollectEvidence};
pub use explaining::{Explain, Explanation};
pub(crate) use markdown::plain;
pub use monitoring::{Monitor, Watched};
pub use note::NoteTemplate;
pub use reporting::{Gif, Rendered, Report, ReportFormat, TraceInfo, TraceList, TraceStart, Traces};
pub(crate) use visit::Visit;
