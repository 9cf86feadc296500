//! Where browsers are on each platform.
//!
//! `cargo xtask` compiles this file too, so that set-up finds just the browsers that surehand will. It uses nothing
//! of the crate but `store`.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::store;

/// The environment variable with which the user chooses a browser.
pub(super) const BROWSER_VARIABLE: &str = "SUREHAND_BROWSER";

const ON_PATH: &[&str] = &[
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
];
const ON_LINUX: &[&str] = &[
    "/opt/google/chrome/chrome",
    "/usr/bin/chromium",
    "/usr/bin/chromium-browser",
    "/opt/microsoft/msedge/msedge",
    "/snap/bin/chromium",
];
const ON_MACOS: &[&str] = &[
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Chromium.app/Contents/MacOS/Chromium",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
const ON_WINDOWS: &[&str] = &[
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

/// The system's browser, or else the newest one that surehand installed.
pub(super) fn any_browser() -> Option<PathBuf> {
    let mut candidates = ON_PATH.iter().map(PathBuf::from).chain(usual_paths());
    candidates.find_map(|candidate| which::which(candidate).ok()).or_else(|| newest_in(&installs_folder()?))
}

fn usual_paths() -> Vec<PathBuf> {
    let (roots, paths) = match OS {
        "macos" => {
            (vec![Some("/Applications".into()), env::home_dir().map(|home| home.join("Applications"))], ON_MACOS)
        }
        "windows" => {
            (["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(store::path_from_env).into(), ON_WINDOWS)
        }
        _ => return ON_LINUX.iter().map(PathBuf::from).collect(),
    };
    paths.iter().flat_map(|path| roots.iter().flatten().map(move |root| root.join(path))).collect()
}

/// Holds one folder for each installed version, named after it.
pub(super) fn installs_folder() -> Option<PathBuf> {
    Some(store::home()?.join("browsers"))
}

/// The executable of the highest version in a folder of installs.
pub(super) fn newest_in(installs: &Path) -> Option<PathBuf> {
    let versions = fs::read_dir(installs).ok()?.flatten().filter_map(|entry| {
        let version = parse_version(entry.file_name().to_str()?)?;
        Some((version, which::which(executable_in(&entry.path())).ok()?))
    });
    versions.max().map(|(_, executable)| executable)
}

/// The numbers of a version such as `140.0.7339.80`.
pub(super) fn parse_version(text: &str) -> Option<Vec<u32>> {
    text.split('.').map(|number| number.parse().ok()).collect()
}

/// What Chrome for Testing calls this platform, whether or not it has a build for it.
pub(super) fn platform() -> String {
    match (OS, ARCH) {
        ("linux", "x86_64") => "linux64".into(),
        ("linux", "aarch64") => "linux-arm64".into(),
        ("macos", "x86_64") => "mac-x64".into(),
        ("macos", "aarch64") => "mac-arm64".into(),
        ("windows", "x86") => "win32".into(),
        ("windows", _) => "win64".into(),
        _ => format!("{OS}-{ARCH}"),
    }
}

/// Where the executable is in an unpacked archive of Chrome for Testing.
pub(super) fn executable_in(unpacked: &Path) -> PathBuf {
    unpacked.join(format!("chrome-{}", platform())).join(match OS {
        "macos" => "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
        "windows" => "chrome.exe",
        _ => "chrome",
    })
}
