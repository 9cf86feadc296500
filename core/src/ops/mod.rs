//! The operations. Each type here is one operation's parameters; [`Session`](crate::Session) has a method for each.

mod accounts;
mod batch;
mod downloads;
mod emulate;
mod eval;
mod input;
mod logs;
pub(crate) mod memory;
mod navigate;
mod network;
mod page_tools;
mod read;
mod script;
mod storage_state;
mod tabs;
mod users_tabs;
mod video;
mod view;
mod waits;
pub(crate) mod watch;

pub use accounts::*;
pub use batch::*;
pub use downloads::*;
pub use emulate::*;
pub use eval::*;
pub use input::*;
pub use logs::*;
pub use memory::*;
pub use navigate::*;
pub use network::*;
pub use page_tools::*;
pub use read::*;
pub use script::*;
pub use storage_state::*;
pub use tabs::*;
pub use users_tabs::*;
pub use video::*;
pub use view::*;
pub use waits::*;
pub use watch::*;

pub use crate::content::{Link, Table};
pub use crate::page::locate::LocatorBasis;
pub use crate::runtime::{Fault, FaultKind, Step, Steps, WatchedStep};
