//! Where browsers are on each platform.
//!
//! `cargo xtask` compiles this file too, so that set-up finds just the browsers that surehand will. It uses nothing
//! of the crate but `store`.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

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

/// Ubuntu's `chromium-browser` is a script of about 2 KB that starts the snap.
const LONGEST_WRAPPER: u64 = 16 << 10;

/// The system's browser, or else the newest one that surehand installed.
pub(super) fn any_browser() -> Option<PathBuf> {
    let candidates = ON_PATH.iter().map(PathBuf::from).chain(usual_paths());
    let of_system = candidates.filter_map(|candidate| which::which(candidate).ok());
    best_of(of_system.chain(iter::once_with(|| newest_in(&installs_folder()?)).flatten()))
}

/// The first, but a snap comes last, since it cannot reach most folders.
pub(super) fn best_of(mut browsers: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let first = browsers.next()?;
    if is_snap(&first) { browsers.find(|other| !is_snap(other)).or(Some(first)) } else { Some(first) }
}

/// Whether it is a snap's command, a link to one, or a script that starts one.
pub(super) fn is_snap(executable: &Path) -> bool {
    let is_short = executable.metadata().is_ok_and(|file| file.len() <= LONGEST_WRAPPER);
    executable.starts_with("/snap/bin")
        || executable.canonicalize().is_ok_and(|real| real.ends_with("bin/snap"))
        || (is_short && fs::read_to_string(executable).is_ok_and(|script| script.contains("/snap/bin/")))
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
