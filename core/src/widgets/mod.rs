//! How each kind of control is operated. The input operations choose among these.

pub(crate) mod calendar;
pub(crate) mod choices;
pub(crate) mod clipboard;
pub(crate) mod code_editor;
pub(crate) mod custom_list;
pub(crate) mod date_segments;
pub(crate) mod dragging;
pub(crate) mod focus;
pub(crate) mod native_list;
pub(crate) mod slider;
pub(crate) mod text_field;
pub(crate) mod typing;
