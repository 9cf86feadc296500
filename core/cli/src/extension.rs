//! `surehand extension`.

use std::path::Path;
use std::process::Stdio;

use clap::Subcommand;
use surehand::embed::command::is_users_browser_open;
use surehand::{Config, Extension, find_browser};

use crate::exit::Result;
use crate::terminal::{confirm, is_interactive, print};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write the extension's files, load it if the browser allows, and print the code that pairs it
    #[command(after_help = "Then:\n  surehand start --attach extension")]
    Setup,
    /// Revoke the current pairing code
    Unpair,
}

impl Command {
    pub fn run(self) -> Result {
        if let Self::Unpair = self {
            Extension::unpair(&Config::default())?;
            return Ok(print(
                "No new session can use the code; Stop in the extension ends one that is connected. `surehand extension setup` prints the new one.",
            )?);
        }
        let Extension { folder, code, .. } = Extension::set_up(&Config::default())?;
        let first_step = match load(&folder)? {
            true => {
                "The browser is starting with the extension, until you close it. To keep it, or if it is missing:\n   open"
            }
            false => "Open",
        };
        Ok(print(format_args!(
            "1. {first_step} chrome://extensions, turn on Developer mode, choose Load unpacked, and pick\n   {}\n\
             2. Click surehand in the toolbar's extensions menu, and enter this code:\n   {}\n\
             3. Run `surehand start --attach extension`, or give `surehand mcp` that flag.",
            folder.display(),
            code.expose()
        ))?)
    }
}

/// Returns whether it has started the browser with the extension.
fn load(folder: &Path) -> Result<bool> {
    let Some(browser) = find_browser().ok().filter(|_| is_interactive() && !is_users_browser_open()) else {
        return Ok(false);
    };
    if !takes_flag(&description_of(&browser)) || !confirm(&format!("Start {} with the extension?", browser.display())) {
        return Ok(false);
    }
    let mut command = std::process::Command::new(browser);
    command
        .arg(format!("--load-extension={}", folder.display()))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok(command.spawn().is_ok())
}

/// Chromium and Chrome for Testing load an extension by a flag, as they start. Chrome itself does not.
fn takes_flag(description: &str) -> bool {
    ["Chromium", "for Testing", "chrome-win"].iter().any(|name| description.contains(name))
}

/// On Windows `--version` opens a window and blocks, so the browser's folder has to tell.
fn description_of(browser: &Path) -> String {
    if cfg!(windows) {
        return browser.to_string_lossy().into();
    }
    let printed = std::process::Command::new(browser).arg("--version").output().map(|output| output.stdout);
    String::from_utf8_lossy(&printed.unwrap_or_default()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branded_browsers_are_told_by_their_version_or_their_folder() {
        let unbranded =
            ["Google Chrome for Testing 140.0", r"C:\Chromium\Application\chrome.exe", r"D:\chrome-win64\chrome.exe"];
        let branded =
            ["Google Chrome 140.0", r"C:\Google\Chrome\Application\chrome.exe", r"C:\Edge\Application\msedge.exe"];
        assert_eq!((unbranded.map(takes_flag), branded.map(takes_flag)), ([true; 3], [false; 3]));
    }
}
