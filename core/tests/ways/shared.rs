//! Many sessions in one process.

use surehand::ErrorCode::{Closed, ReadOnly};
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::{Browser, Config};

use crate::support::{Judged, Site, config, refused};

const PAGE: &str = "<input aria-label=Name><button onclick=\"fetch('/api', { method: 'POST' })\">Save</button>";

#[tokio::test]
async fn each_session_has_its_own_storage_tabs_and_rules() {
    let (site, browser) = (Site::new().await, Browser::launch_with(config()).await.unwrap());
    let (free, guarded) = (browser.session(), browser.session_with(config().read_only(true)));
    for session in [&free, &guarded] {
        session.goto(site.page("/", PAGE).url("/")).await.is(Verified);
        assert_eq!(session.eval("document.cookie + localStorage.length").await.unwrap().data.value, "0");
        session.eval("document.cookie = 'a=b'; localStorage.a = 'b'").await.unwrap();
        assert_eq!(session.tabs().await.unwrap().data.tabs.len(), 1);
    }
    guarded.click("Save").await.is(Failed);
    guarded.close().await;
    free.click("Save").await.is(Changed);
    assert_eq!(site.count("POST"), 1);

    browser.close().await;
    while free.tabs().await.is_ok() {}
    refused(free.goto(site.url("/")).await, Closed, "Browser is closed");
}

#[tokio::test]
async fn a_session_cannot_loosen_the_browsers_policy() {
    let browser = Browser::launch_with(config().read_only(true)).await.unwrap();
    refused(browser.session_with(Config::default().read_only(false)).fill("Name", "Ada").await, ReadOnly, "read-only");
}
