//! What is known of the browser, as data. `events` keeps it current, and the handles read it under one lock.

mod bodies;
mod bounded;
mod browser;
mod credentials;
mod demonstration;
mod durable;
mod environment;
mod event_bus;
mod exchange;
mod foreign;
mod frame;
mod hop;
mod ids;
mod input;
mod interception;
mod journal;
mod mode;
mod notes;
mod tab;
mod time;
mod web_mcp;

pub(crate) use bodies::{Bodies, Body, NoText, Part, read_body};
pub(crate) use bounded::push_bounded;
pub(crate) use browser::BrowserState;
pub(super) use credentials::KEY_HEADERS;
pub(crate) use demonstration::{DemonstratedInput, Demonstration};
pub(crate) use durable::Durable;
pub(crate) use environment::{Environment, Screen};
pub(crate) use event_bus::{EventBus, Inbox};
pub(crate) use exchange::{Block, Exchange, Exchanges, LONGEST_URL, MOCK_HEADER, RequestCause, Resource};
#[cfg(feature = "attach")]
pub(crate) use foreign::FIRST_FOREIGN_ID;
pub(crate) use foreign::{FinalReport, StepListener, StepStart};
pub(crate) use frame::{Frame, FrameInfo, IsolatedWorld, Stage};
pub(crate) use hop::{Hop, HopHeaders, HopResponse};
pub(crate) use ids::{FrameId, Owner, TabId, TabIds};
pub use input::MouseButton;
pub(crate) use input::{Grip, Point};
pub(crate) use interception::{
    BlockLog, Challenger, HeaderList, HeldRequest, Login, MockResponse, PausedRequest, QueuedWrite, RequestFilter,
    RouteAction, WriteQueue,
};
pub(crate) use journal::{Chooser, Journal, JournalEntry, WorkerSocket};
pub(crate) use mode::ConnectionMode;
pub(crate) use notes::{ForeignInput, HeldMessage, Note, StepKind};
pub(crate) use tab::{DialogPolicy, TabState, crashed};
pub(crate) use time::{Moment, Stopwatch};
pub(crate) use web_mcp::{OfferedTool, ToolAnswer};
