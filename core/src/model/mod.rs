//! The values that callers give and get.

mod address;
mod app;
mod approval;
mod config;
mod credentials;
mod emulation;
mod event;
pub(crate) mod exact_numbers;
mod expect;
mod image;
mod lenient_json;
mod limits;
mod memo;
mod models;
mod outcome;
mod policy;
pub(crate) mod problem;
mod provider;
mod schemas;
mod secret;
mod service;
mod several;
mod target;
mod text;
mod tool;
mod verify;

pub(crate) use address::{
    from_path, is_loopback, named_origin, origin_of, parse_url, registrable_domain, same_site, url_matches,
    web_address, without_fragment, without_login, without_query,
};
pub use app::App;
pub(crate) use approval::Approver;
pub use approval::{ApprovalRequest, Consent, Risk, RiskKind, SentField};
pub use config::{Config, InputKind};
pub use credentials::{Headers, HttpCredentials, Proxy};
pub(crate) use emulation::emulation_options;
pub use emulation::{ColorScheme, Emulation, Geolocation, Viewport};
pub use event::{
    CallEvent, ConsoleEvent, DialogEvent, DownloadEvent, Event, MissedEvent, ProgressEvent, ResponseEvent, TabEvent,
};
pub use expect::{DialogAnswer, Expect, ExpectedRequest, ExpectedValue};
pub use image::{Image, Mark};
pub(crate) use image::{from_base64, to_base64};
pub(crate) use lenient_json::parse_lenient;
pub(crate) use limits::{check_count, check_length};
pub use memo::{Memo, MemoKind};
pub use models::{Models, Usage};
pub use outcome::{Failure, Outcome};
pub use policy::{ApprovalMode, Pace, Policy};
pub(crate) use problem::{plain_json_problem, plain_problem};
pub(crate) use provider::{Dialect, Provider};
pub(crate) use schemas::{FilePath, OptionalJson};
pub use secret::{SecretInfo, SecretName, SecretSource, SecretText, VaultKind};
pub use service::Service;
pub(crate) use several::{Several, several};
pub(crate) use target::{LONGEST_SOUGHT, Query, Selector};
pub(crate) use text::{clip, count, one_line, quote, spaced};

pub use target::Target;
pub use tool::{ToolFormat, ToolResult};
pub use verify::{
    Dialog, DialogKind, Download, DownloadState, Expectation, Healed, Message, Request, Stream, StreamKind, TabInfo,
    Tone, Verdict, Verify, Wall,
};

pub(crate) type LazyRegex = std::sync::LazyLock<regex_lite::Regex>;

/// A [`LazyRegex`] of this crate's own. Its parts are joined.
macro_rules! pattern {
    ($($part:literal),+ $(,)?) => {
        std::sync::LazyLock::new(|| regex_lite::Regex::new(concat!($($part),+)).expect("the pattern is valid"))
    };
}
pub(crate) use pattern;

pub(crate) fn all<T>(items: impl IntoIterator<Item: Into<T>>) -> Vec<T> {
    items.into_iter().map(Into::into).collect()
}
