//! Hands for AI agents in a real browser, and proof.
//!
//! A [`Session`] drives Chromium. Every call returns a [`Verify`] block that says, from the page's real state, whether
//! it worked. A call whose verdict is not ok is a [`Failure`], so a program cannot run past one by accident.
//!
//! ```no_run
//! # async fn run() -> surehand::Result<()> {
//! let session = surehand::Session::launch().await?;
//! session.goto("http://localhost:8000/admin/").await?;
//! session.fill("Username", "ada").await?;
//! session.fill("Password", "correct horse").await?;
//! let outcome = session.click("Log in").expect_text("Site administration").await?;
//! println!("{}", outcome.verify);
//! # Ok(())
//! # }
//! ```

mod approval;
mod audit;
mod authorities;
mod browser;
mod browser_state;
mod call;
mod catalogue;
mod configuration;
mod content;
mod desktop;
mod driver;
#[cfg(feature = "embed")]
#[doc(hidden)]
pub mod embed;
mod error;
mod events;
#[cfg(any(feature = "api", feature = "attach", feature = "brain", feature = "install", feature = "llm"))]
mod http;
mod llm;
mod memory;
mod model;
mod netguard;
mod observe;
mod observers;
mod operation;
pub mod ops;
mod page;
mod pauses;
mod policy;
mod redact;
mod runtime;
mod services;
mod session;
mod shared_browser;
mod store;
mod tools;
mod trace;
mod vault;
mod verdict;
#[cfg(feature = "view")]
mod view;
mod widgets;
mod workflows;

pub use audit::{AuditEntry, AuditKind, AuditLog};
pub use call::Call;
pub use catalogue::protocol;
pub use configuration::ConfigFile;
pub use driver::launch::find_browser;
#[cfg(feature = "install")]
pub use driver::launch::{InstallOptions, InstalledBrowser, install_browser};
#[cfg(feature = "attach")]
pub use driver::relay::Extension;
pub use error::{Error, ErrorCode};
pub use events::Events;
pub use model::{
    App, ApprovalMode, ApprovalRequest, CallEvent, ColorScheme, Config, Consent, ConsoleEvent, Dialog, DialogAnswer,
    DialogEvent, DialogKind, Download, DownloadEvent, DownloadState, Emulation, Event, Expect, Expectation,
    ExpectedRequest, ExpectedValue, Failure, Geolocation, Headers, Healed, HttpCredentials, Image, InputKind, Mark,
    Memo, MemoKind, Message, MissedEvent, Models, Outcome, Pace, Policy, ProgressEvent, Proxy, Request, ResponseEvent,
    Risk, RiskKind, SecretInfo, SecretName, SecretSource, SecretText, SentField, Service, Stream, StreamKind, TabEvent,
    TabInfo, Target, Tone, ToolFormat, ToolResult, Usage, VaultKind, Verdict, Verify, Viewport, Wall,
};
pub use operation::{Acts, Effect, Group, Operation};
pub use session::Session;
pub use shared_browser::Browser;
pub use vault::Vault;
pub use workflows::{agent, evidence, procedure, research};

/// The result of a call. An [`Error`] converts into a [`Failure`], so `?` works on both.
pub type Result<T, E = Failure> = std::result::Result<T, E>;
