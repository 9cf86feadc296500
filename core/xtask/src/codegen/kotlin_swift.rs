//! The typed layer that UniFFI gives to Kotlin and Swift.

use super::File;
use super::catalogue::Catalogue;

pub fn files(_: &Catalogue) -> Vec<File> {
    Vec::new()
}
