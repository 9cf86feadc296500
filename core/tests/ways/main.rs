//! What is particular to each way to a browser: profiles, attaching, the extension, and a shared process.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod attach;
#[cfg(all(feature = "os-input", target_os = "linux"))]
mod desk;
mod extension;
mod profiles;
mod shared;
#[path = "../support/mod.rs"]
mod support;

/// Its button asks the server, which never answers.
const HANGS: &str = "<button onclick=\"fetch('/api?hang', { method: 'POST' })\">Save</button>";
/// It has a clock, a frame of another site, and work that is not saved.
const IN_USE: &str = "<title>Inbox</title><p id=clock></p><button onclick=\"this.after('Starred')\">Star</button>\
    <button>Dead</button><iframe src={{OTHER}}/frame></iframe><script>onbeforeunload = (event) => event.preventDefault();\
    setInterval(() => clock.textContent = Date.now(), 100)</script>";
const FRAME: &str = "<button onclick=\"this.after('Framed')\">Inner</button>";

/// What must hold of a tab that was the user's, at `IN_USE`, and is now the current one.
async fn work_in_users_tab(session: &surehand::Session, site: &support::Site) {
    use support::Judged;
    use surehand::Verdict::{Failed, Verified};
    let verify = session.click("Star").expect_text("Starred").await.is(Verified);
    assert!(verify.pending.join("").contains("before surehand attached"), "{verify}");
    assert!(!session.click("Dead").await.unwrap().ok);
    session.click("Inner").expect_text("Framed").await.is(Verified);
    session.goto(site.url("/frame")).await.says(Failed, "told to stay");
    support::refused(session.close_tab().await, surehand::ErrorCode::Denied, "is the user's");
    support::refused(session.press("Control+V").await, surehand::ErrorCode::Denied, "clipboard");
}
