//! A browser that is killed or frozen.

use std::time::Duration;

use surehand::Verdict::{Unsettled, Verified};
use surehand::{ErrorCode, Session};

use crate::support::{Browser, Judged, Site, config};

/// Signals the processes of the browser that was started with `marker`: its renderers, or all of them.
fn signal_browser(marker: &str, renderers_only: bool, signal: rustix::process::Signal) {
    let mut killed = 0;
    for entry in std::fs::read_dir("/proc").expect("Linux has /proc").flatten() {
        let command = std::fs::read_to_string(entry.path().join("cmdline")).unwrap_or_default();
        let pid = entry.file_name().to_str().and_then(|name| rustix::process::Pid::from_raw(name.parse().ok()?));
        if let Some(pid) =
            pid.filter(|_| command.contains(marker) && (!renderers_only || command.contains("--type=renderer")))
        {
            killed += usize::from(rustix::process::kill_process(pid, signal).is_ok());
        }
    }
    assert!(killed > 0, "no process has {marker}");
}

#[tokio::test]
async fn a_crash_fails_the_call_in_progress_and_goto_recovers() {
    crate::about!(Engine);
    for (renderers_only, recovery) in [(true, "crashed tab was replaced"), (false, "dead browser was replaced")] {
        let (arrived, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
        let hang = async move || {
            arrived.send(()).unwrap();
            std::future::pending::<()>().await
        };
        let site = Site::with_routes(axum::Router::new().route("/hang", axum::routing::post(hang))).await;
        // Chromium hands this flag on to its renderers.
        let marker = format!("--user-agent=crash-{}-{renderers_only}", std::process::id());
        let browser =
            Browser { users: None, session: Session::launch_with(config().browser_arg(&marker)).await.unwrap(), site };
        browser.show("<button onclick=\"fetch('/hang', { method: 'POST' })\">Send</button>").await;

        let click = browser.click("Send").timeout(Duration::from_secs(3600)).into_future();
        let (clicked, ()) = tokio::join!(click, async {
            arrivals.recv().await;
            signal_browser(&marker, renderers_only, rustix::process::Signal::KILL);
        });
        let outcome = clicked.unwrap();
        assert_eq!((outcome.verify.verdict, outcome.error.unwrap().code), (Unsettled, ErrorCode::Crashed));
        assert_eq!(browser.snapshot().await.unwrap_err().code(), ErrorCode::Crashed);
        browser.goto(browser.site.url("/")).await.says(Verified, recovery);
    }
}

#[tokio::test]
async fn goto_replaces_a_frozen_browser() {
    crate::about!(Engine);
    let marker = format!("--user-agent=frozen-{}", std::process::id());
    let session = Session::launch_with(config().browser_arg(&marker)).await.unwrap();
    let browser = Browser { users: None, session, site: Site::new().await };
    browser.show("Hello").await;
    signal_browser(&marker, false, rustix::process::Signal::STOP);
    browser.goto(browser.site.url("/")).await.says(Verified, "dead browser was replaced");
}
