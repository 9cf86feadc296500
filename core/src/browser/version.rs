//! The oldest browser that surehand works in.

use crate::error::{Error, ErrorCode, Result};

/// The page scripts use `RegExp.escape`. The extension's manifest names the same version.
const OLDEST_MAJOR: u32 = 136;

/// `product` is such as `Chrome/156.0.8078.73`. A browser that gives no number gets the benefit of the doubt.
pub(super) fn check_version(product: &str) -> Result<()> {
    let major = product.split(['/', '.']).nth(1).and_then(|major| major.parse::<u32>().ok());
    if major.is_none_or(|major| major >= OLDEST_MAJOR) {
        return Ok(());
    }
    let message = format!("the browser is {product}, and surehand needs version {OLDEST_MAJOR} or later");
    Err(Error::new(ErrorCode::LaunchFailed, message)
        .with_hint("update it, or run `surehand install-browser` and set SUREHAND_BROWSER to the path that it prints"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_browser_that_is_known_to_be_too_old_is_refused() {
        for product in ["Chrome/136.0.7103.49", "HeadlessChrome/156.0.0.0", "Edg/1000.1", "Chrome", ""] {
            assert!(check_version(product).is_ok(), "{product}");
        }
        for product in ["Chrome/135.0.7049.114", "Edg/99.0.1150.30"] {
            assert!(check_version(product).unwrap_err().message.contains("needs version 136"), "{product}");
        }
    }

    #[test]
    fn the_extension_asks_for_the_same_version() {
        let manifest: serde_json::Value = serde_json::from_str(include_str!("../../extension/manifest.json")).unwrap();
        assert_eq!(manifest["minimum_chrome_version"], OLDEST_MAJOR.to_string());
    }
}
