//! Makes sure that there is a browser for surehand to find.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::packages::{self, Package};
use crate::shell::{Failure, Profile, Result, cargo, run, say};
use crate::{places, store};

pub fn ensure() -> Result {
    ensure_with(cargo("run --package surehand-cli --"))
}

/// `surehand` is the command that fetches a browser, if the system has none to give.
pub fn ensure_with(mut surehand: Command) -> Result {
    if let Some(chosen) = store::path_from_env(places::BROWSER_VARIABLE) {
        return check_chosen(&chosen);
    }
    if places::any_browser().is_some() {
        return Ok(());
    }
    say("found no Chrome, Chromium or Edge; installing one");
    if !packages_chromium_as_a_snap()
        && let Err(failure) = packages::install(Package::Chromium)
    {
        say(failure);
    }
    if places::any_browser().is_some() {
        return Ok(());
    }
    say("fetching Chrome for Testing");
    run(surehand.arg("install-browser")).map_err(|failure| {
        failure.advise("install Chrome, Chromium or Edge, or set SUREHAND_BROWSER to one, and run this again")
    })
}

fn check_chosen(browser: &Path) -> Result {
    which::which(browser).map(drop).map_err(|_| {
        Failure::new(format!("SUREHAND_BROWSER names {}, which is not a program", browser.display()))
            .advise("correct it, or unset it to have a browser found or installed")
    })
}

/// Ubuntu's package installs a snap, which cannot see the system's temporary folder and does not run in containers.
fn packages_chromium_as_a_snap() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|release| release.lines().any(|line| line == "ID=ubuntu"))
}

/// Keeps a suite from the developer's own policy, vault and audit log, but not from a browser that is installed there.
pub fn with_test_home(suite: &mut Command) -> &mut Command {
    let is_in_home = |browser: &PathBuf| store::home().is_some_and(|home| browser.starts_with(home));
    let browser = store::path_from_env(places::BROWSER_VARIABLE).or_else(|| places::any_browser().filter(is_in_home));
    suite.env("SUREHAND_HOME", Profile::Debug.file("test-home")).envs(browser.map(|it| (places::BROWSER_VARIABLE, it)))
}
