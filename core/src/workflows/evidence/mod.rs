//! Proof for a person: reports of a trace, bundles of evidence, and monitors.
//!
//! Each operation here is a method of [`Session`](crate::session::Session), as those in [`ops`](crate::ops) are.

#[cfg(feature = "gif")]
mod animation;
mod bundle;
mod collect_evidence;
mod explain;
mod html;
mod markdown;
mod monitor;
mod note;
mod number;
mod outage;
mod page_capture;
mod page_reader;
mod summary;
mod trace_ops;

pub(crate) use bundle::write_bundle;
pub use bundle::{Bundle, BundleFile};
pub use collect_evidence::CollectEvidence;
pub use explain::{Explain, Explanation};
#[cfg(feature = "view")]
pub(crate) use html::{STYLE, style_of};
pub(crate) use markdown::escape;
pub use monitor::{Monitor, Watched};
pub use note::NoteTemplate;
pub(crate) use number::cuts_number;
pub(crate) use page_capture::PageCapture;
pub(crate) use page_reader::PageReader;
pub use trace_ops::{Gif, Rendered, Report, ReportFormat, TraceInfo, TraceList, TraceStart, Traces};
