//! The values that callers give and get.

mod address;
mod config;
mod credentials;
mod emulation;
mod event;
mod expect;
mod image;
mod optional_json;
mod outcome;
mod path;
mod target;
mod tool;
mod verify;

pub(crate) use address::{origin_of, same_site, url_matches};
pub use config::Config;
pub use credentials::{Headers, HttpCredentials, Proxy};
pub(crate) use emulation::emulation_options;
pub use emulation::{ColorScheme, Emulation, Geolocation, Viewport};
pub use event::{CallEvent, ConsoleEvent, DialogEvent, DownloadEvent, Event, MissedEvent, ResponseEvent, TabEvent};
pub use expect::{DialogAnswer, Expect, ExpectedRequest};
pub use image::{Image, Mark};
pub(crate) use image::{from_base64, to_base64};
pub(crate) use optional_json::OptionalJson;
pub use outcome::{Failure, Outcome};
pub(crate) use path::FilePath;
pub use target::Target;
pub(crate) use target::{Query, Selector};
pub use tool::{ToolFormat, ToolResult};
pub use verify::{
    Dialog, DialogKind, Download, DownloadState, Expectation, Healed, Message, Request, TabInfo, Tone, Verdict, Verify,
    Wall,
};

/// The text, cut to `limit` characters and marked if it was longer.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Text from a page or a caller, as it stands in a sentence: quoted, on one line, and not too long.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(clip(text, 300)).to_string()
}
