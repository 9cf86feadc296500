//! Screens of common devices. A preset leaves the user agent alone, so the browser never poses as another.

use super::suggest::unknown;
use crate::browser::Screen;
use crate::error::Result;
use crate::model::Viewport;

/// Name, width and height in CSS pixels, device pixels to each, and whether it is a phone or a tablet.
const DEVICES: &[(&str, u32, u32, f64, bool)] = &[
    ("iPhone SE", 375, 667, 2.0, true),
    ("iPhone 15", 393, 852, 3.0, true),
    ("iPhone 15 Pro Max", 430, 932, 3.0, true),
    ("Pixel 7", 412, 915, 2.625, true),
    ("Galaxy S24", 360, 780, 3.0, true),
    ("iPad Mini", 768, 1024, 2.0, true),
    ("iPad Pro 11", 834, 1194, 2.0, true),
    ("Laptop", 1366, 768, 1.0, false),
    ("Laptop HiDPI", 1440, 900, 2.0, false),
    ("Desktop", 1920, 1080, 1.0, false),
];

/// Letter case, spaces and hyphens do not matter. `landscape` after a phone or tablet turns it.
pub(crate) fn screen_of(name: &str) -> Result<Screen> {
    let folded = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
    let wanted = folded(name);
    let upright = wanted.strip_suffix("landscape");
    let found = DEVICES.iter().find(|(name, ..)| folded(name) == upright.unwrap_or(&wanted));
    let &(_, width, height, scale, is_mobile) =
        found.ok_or_else(|| unknown("device", name, DEVICES.iter().map(|(name, ..)| *name)))?;
    let (width, height) = if upright.is_some() && is_mobile { (height, width) } else { (width, height) };
    Ok(Screen { viewport: Some(Viewport { width, height }), scale: Some(scale), is_mobile })
}
