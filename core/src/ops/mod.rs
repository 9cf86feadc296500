//! The operations. Each type here is one operation's parameters; [`Session`](crate::Session) has a method for each.

mod act;
mod checking;
mod choosing;
mod compact;
mod context;
mod engine;
mod form;
mod inspecting;
mod keyboard;
mod navigation;
mod pointer;
mod reading;
mod screenshot;
mod scrolling;
mod tabs;
mod typing;

pub(crate) use act::{Act, Action};
pub use checking::{AssertThat, WaitFor};
pub use choosing::{Check, Select, Uncheck};
pub(crate) use compact::Compact;
pub(crate) use context::{Context, Task, Trail};
pub(crate) use engine::Engine;
pub use form::{Field, FillForm, Step, Steps};
pub use inspecting::{Console, ConsoleLine, ConsoleLines, Eval, Evaluated, Network, Requests, SessionStatus, Status};
pub use keyboard::Press;
pub use navigation::{Back, Forward, Goto, Reload};
pub use pointer::{Click, Hover};
pub use reading::{Bounds, Describe, Description, Find, Found, PageText, Snapshot, Text};
pub use screenshot::Screenshot;
pub use scrolling::{Direction, Scroll};
pub use tabs::{CloseTab, HandleDialog, NewTab, SwitchTab, TabList, Tabs};
pub use typing::{Fill, TypeText};
