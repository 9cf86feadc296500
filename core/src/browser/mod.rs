//! The running browser: sole owner of its tabs, their frames, and the journal of what happens in them.
//!
//! It has four layers, each of which imports only from those before it: the data in `state`, the CDP `commands` that set
//! a target up, the handlers of CDP `events`, and the handles [`Tab`], [`Document`] and [`Browser`] in this folder.
//! `notes`, `runtime` and `scripts` depend on none of them.

mod additions;
mod capture;
mod client;
mod commands;
mod document;
mod events;
mod existing_tabs;
mod foreign;
#[cfg(feature = "attach")]
mod guest;
mod held_writes;
mod hidden_page;
mod input;
mod instance;
mod navigation;
#[cfg(test)]
pub(crate) mod page_api;
mod page_call;
mod recovery;
mod remote_object;
mod script_call;
mod scripts;
mod settings;
mod state;
mod tab;
mod tool_call;
mod version;

pub(crate) use capture::{Capture, PrintLayout};
pub(crate) use document::{Document, Handle};
#[cfg(feature = "attach")]
pub(crate) use guest::{Guest, Purpose};
pub(crate) use held_writes::{HeldWrite, HeldWrites};
pub use input::Modifier;
pub(crate) use input::{Chord, Clicks, Drag, Gesture, Trigger};
#[cfg(feature = "view")]
pub(crate) use input::{MouseAction, MouseEvent};
pub(crate) use instance::{Browser, BrowserLink};
pub(crate) use navigation::{Destination, TabHistory};
pub(crate) use page_call::{PageCall, page_calls};
pub use state::MouseButton;
pub(crate) use state::{
    Block, Body, Challenger, Chooser, ConnectionMode, DemonstratedInput, Demonstration, DialogPolicy, Durable,
    Environment, EventBus, Exchange, ForeignInput, FrameId, HeaderList, HeldRequest, Hop, HopHeaders, Inbox, Journal,
    JournalEntry, Login, MockResponse, Moment, NoText, Note, OfferedTool, Owner, Part, Point, RequestCause,
    RequestFilter, Resource, RouteAction, Screen, Stage, StepKind, StepStart, TabId, TabIds, TabState, ToolAnswer,
};
pub(crate) use tab::Tab;
