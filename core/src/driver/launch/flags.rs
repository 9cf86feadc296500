//! The browser's command line.
//!
//! Nothing here weakens what protects a person: certificates are checked, sites are isolated from each other, and
//! popups need a gesture.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cookie_key::CookieKey;
use super::named::NamedProfile;
use crate::authorities::Authorities;

/// How to start the browser.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// A path, or a name on `PATH`. Without it, `find_browser` chooses.
    pub executable: Option<PathBuf>,
    pub headless: bool,
    /// Without it, the profile is a throwaway.
    pub profile: Option<Arc<NamedProfile>>,
    /// Whether to turn off the browser's own requests, which the network guard cannot see.
    pub is_guarded: bool,
    /// Trusted beside the browser's own.
    pub authorities: Authorities,
    /// Whether extensions will be loaded.
    pub has_extensions: bool,
    /// More flags. They come after surehand's own, and so override them.
    pub args: Vec<String>,
}

impl Options {
    pub(super) fn cookie_key(&self) -> CookieKey {
        self.profile.as_ref().map(|profile| profile.cookie_key).unwrap_or_default()
    }
}

const ALWAYS: &[&str] = &[
    // A port would let any local program drive the browser. The pipe also ends it when the host dies.
    "--remote-debugging-pipe",
    "--window-size=1280,800",
    // No traffic but the pages' own.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    // A faster start.
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-field-trial-config",
    // No prompts from the browser itself, which no operation could answer.
    "--disable-hang-monitor",
    "--disable-search-engine-choice-screen",
    "--no-default-browser-check",
    "--no-first-run",
    // A tab that is not in front runs as if it were.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Going back loads a document, like any other navigation.
    "--disable-back-forward-cache",
    // Input takes effect at once, also on a page that has yet to be painted.
    "--allow-pre-commit-input",
    "--disable-smooth-scrolling",
    // Containers have too little shared memory for a large page.
    "--disable-dev-shm-usage",
    // Edge, and Chrome in an administrator's terminal on Windows, would otherwise start again without the pipe.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
];

/// Session cookies survive a restart only if the browser restores its last session.
const NAMED_PROFILE: &[&str] = &["--restore-last-session", "--hide-crash-restore-bubble"];

const HEADLESS: &[&str] = &[
    "--headless",
    "--mute-audio",
    // Claims a mouse, without which styles under `@media (hover: hover)` never apply.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

const ENABLE_FEATURES: &str = "--enable-features=";
/// Lets a page offer tools. A feature that is also disabled stays off.
const ENABLED_FEATURES: &[&str] = &["WebMCP"];

const DISABLE_FEATURES: &str = "--disable-features=";
const DISABLED_FEATURES: &[&str] = &[
    // A faster start.
    "InitialWebUI",
    "MediaRouter",
    "OptimizationHints",
    "Translate",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
    // Delays every task until the frame after an input. The injected script awaits a frame itself, where one matters.
    "DeferRendererTasksAfterInput",
    // Sends the shape of each form to a server.
    "AutofillServerCommunication",
];

/// With these a page can make the network service POST reports to any URL, past the network guard.
const UNGUARDED_FEATURES: &[&str] = &["NetworkErrorLogging", "Reporting"];

/// Every argument, in order. Of two flags with one name the browser takes the later.
pub(super) fn command_line(options: &Options, user_data: &Path, as_root: bool) -> Vec<OsString> {
    let mut args: Vec<OsString> = ALWAYS.iter().map(OsString::from).collect();
    if options.headless {
        args.extend(HEADLESS.iter().map(OsString::from));
    }
    if options.profile.is_some() {
        args.extend(NAMED_PROFILE.iter().map(OsString::from));
    }
    // The first lets the pipe, which only surehand holds, load extensions.
    args.push(
        if options.has_extensions { "--enable-unsafe-extension-debugging" } else { "--disable-extensions" }.into(),
    );
    args.extend(options.cookie_key().flags().iter().map(OsString::from));
    if as_root {
        // Chromium refuses to start as root with its sandbox.
        args.push("--no-sandbox".into());
    }
    let mut user_data_flag = OsString::from("--user-data-dir=");
    user_data_flag.push(user_data);
    args.push(user_data_flag);

    // The caller's lists of features join ours, which they would otherwise replace.
    let disabled = [DISABLED_FEATURES, if options.is_guarded { UNGUARDED_FEATURES } else { &[] }].concat();
    let mut lists = [(ENABLE_FEATURES, ENABLED_FEATURES.to_vec()), (DISABLE_FEATURES, disabled)];
    for arg in &options.args {
        match lists.iter_mut().find_map(|(flag, list)| Some((arg.strip_prefix(*flag)?, list))) {
            Some((features, list)) => list.push(features),
            None => args.push(arg.into()),
        }
    }
    args.extend(lists.map(|(flag, list)| format!("{flag}{}", list.join(",")).into()));
    args.push("about:blank".into());
    args
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(args: &[&str], as_root: bool) -> Vec<String> {
        let options =
            Options { headless: true, args: args.iter().map(|&arg| arg.into()).collect(), ..Options::default() };
        command_line(&options, Path::new("data"), as_root).into_iter().map(|arg| arg.into_string().unwrap()).collect()
    }

    #[test]
    fn only_root_goes_without_the_sandbox() {
        assert!(flags(&[], true).contains(&"--no-sandbox".into()));
        assert!(!flags(&[], false).join(" ").contains("sandbox"));
    }

    #[test]
    fn protections_stay_on() {
        let line = flags(&[], false).join(" ").to_lowercase();
        for weakening in ["debugging-port", "certificate", "web-security", "isolat", "per-process", "popup-blocking"] {
            assert!(!line.contains(weakening), "{weakening} in {line}");
        }
    }

    #[test]
    fn the_callers_disabled_features_join_ours() {
        let flags = flags(&["--disable-features=One,Two"], false);
        let lists: Vec<_> = flags.iter().filter(|flag| flag.starts_with(DISABLE_FEATURES)).collect();
        assert!(matches!(lists[..], [list] if list.contains("Translate") && list.ends_with(",One,Two")), "{lists:?}");
    }
}
