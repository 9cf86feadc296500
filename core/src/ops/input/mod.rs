//! The pointer, keys and forms.

mod checkbox;
mod click;
mod drag;
mod fill;
mod fill_form;
mod held_keys;
mod mouse;
mod overlays;
mod paste;
mod press;
mod replace_text;
mod scroll;
mod select;
mod type_text;
mod upload;
mod upload_paths;

pub use checkbox::*;
pub use click::*;
pub use drag::*;
pub use fill::*;
pub use fill_form::*;
pub use held_keys::*;
pub use mouse::*;
pub use overlays::*;
pub use paste::*;
pub use press::*;
pub use replace_text::*;
pub use scroll::*;
pub use select::*;
pub use type_text::*;
pub use upload::*;
