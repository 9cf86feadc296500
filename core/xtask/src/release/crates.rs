//! The two crates for crates.io.

use super::VERSION;
use crate::shell::{Result, cargo, run, say, succeeds};

/// The second depends on the first.
const CRATES: [&str; 2] = ["surehand", "surehand-cli"];

/// Compiles each from just the files that would be published.
pub fn verify() -> Result {
    run(cargo("package --locked").args(CRATES.iter().flat_map(|name| ["--package", name])))
}

/// Skips what is published, so that a release that stopped halfway can be run again.
pub fn publish() -> Result {
    for name in CRATES {
        if succeeds(&mut cargo(&format!("info --registry crates-io {name}@{VERSION}"))) {
            say(format_args!("{name} {VERSION} is published already"));
        } else {
            // `verify` has compiled it, in a job that has no token for a build script to see.
            run(cargo("publish --locked --no-verify --package").arg(name))?;
        }
    }
    Ok(())
}
