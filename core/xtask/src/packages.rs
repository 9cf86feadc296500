//! Installs programs with the system's package manager.

use std::io::{self, IsTerminal};
use std::process::Command;

use crate::shell::{Failure, Result, command, is_on_path, run, succeeds};

#[derive(Clone, Copy)]
pub enum Package {
    Chromium,
    Ffmpeg,
    Jna,
    /// A keychain, a dialog, a screen to show it on and a way to press its keys.
    Desktop,
    /// What the feature `os-input` is linked with.
    Keymaps,
    Node,
    Python,
}

/// A package manager, and its names for what the project needs.
struct Manager {
    program: &'static str,
    needs_root: bool,
    refresh: Option<&'static str>,
    install: &'static str,
    chromium: &'static str,
    desktop: &'static str,
    jna: &'static str,
    keymaps: &'static str,
    node: &'static str,
    python: &'static str,
}

const DNF: Manager = Manager {
    program: "dnf",
    needs_root: true,
    refresh: None,
    install: "install --assumeyes",
    chromium: "chromium",
    desktop: "dbus-daemon gnome-keyring zenity xorg-x11-server-Xvfb xdotool",
    jna: "jna",
    keymaps: "libxkbcommon-devel pkgconf",
    node: "nodejs npm",
    python: "python3",
};

const MANAGERS: &[Manager] = &[
    Manager {
        program: "apt-get",
        refresh: Some("update --quiet"),
        install: "install --quiet --yes --no-install-recommends",
        chromium: "chromium fonts-liberation",
        desktop: "dbus gnome-keyring zenity xvfb xdotool",
        jna: "libjna-java",
        keymaps: "libxkbcommon-dev pkg-config",
        python: "python3 python3-venv",
        ..DNF
    },
    DNF,
    Manager {
        program: "pacman",
        install: "--sync --needed --noconfirm",
        python: "python",
        keymaps: "libxkbcommon pkgconf",
        desktop: "dbus gnome-keyring zenity xorg-server-xvfb xdotool",
        ..DNF
    },
    Manager {
        program: "apk",
        install: "add",
        keymaps: "libxkbcommon-dev pkgconf",
        desktop: "dbus gnome-keyring zenity xvfb xdotool",
        ..DNF
    },
    Manager {
        program: "brew",
        needs_root: false,
        refresh: None,
        install: "install",
        chromium: "--cask google-chrome",
        node: "node",
        python: "python",
        ..DNF
    },
];

pub fn install(package: Package) -> Result {
    let manager = MANAGERS.iter().find(|manager| is_on_path(manager.program));
    let manager = manager.ok_or_else(|| Failure::new("found no package manager to install it with"))?;
    let names = match package {
        Package::Chromium => manager.chromium,
        Package::Desktop => manager.desktop,
        Package::Ffmpeg => "ffmpeg",
        Package::Jna => manager.jna,
        Package::Keymaps => manager.keymaps,
        Package::Node => manager.node,
        Package::Python => manager.python,
    };
    let install = format!("{} {names}", manager.install);
    let by_hand = |failure: Failure| failure.advise(&format!("as root, run `{} {install}`", manager.program));
    if let Some(refresh) = manager.refresh {
        // One unreachable source fails the refresh, though the others may have the package.
        let _ = run(&mut manager.command(refresh).map_err(by_hand)?);
    }
    run(&mut manager.command(&install).map_err(by_hand)?)
}

impl Manager {
    fn command(&self, args: &str) -> Result<Command> {
        let is_root = command("id", "-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
        if is_root || !self.needs_root {
            let mut direct = command(self.program, args);
            direct.env("DEBIAN_FRONTEND", "noninteractive");
            return Ok(direct);
        }
        let can_ask_for_password = io::stdin().is_terminal() && is_on_path("sudo");
        if can_ask_for_password || succeeds(&mut command("sudo", "--non-interactive true")) {
            return Ok(command("sudo", &format!("{} {args}", self.program)));
        }
        Err(Failure::new(format!("{} needs root, and sudo cannot be used here", self.program)))
    }
}
