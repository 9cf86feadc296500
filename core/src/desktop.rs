//! Whether this machine has a screen on which a person could see a window.

use std::env;

/// On macOS and Windows it is taken to have one.
pub fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(target_os = "macos", windows)) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
