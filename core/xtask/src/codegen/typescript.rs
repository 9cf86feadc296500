//! The typed TypeScript layer.

use super::File;
use super::catalogue::Catalogue;

pub fn files(_: &Catalogue) -> Vec<File> {
    Vec::new()
}
