//! Hostile pages.

use std::time::Duration;

use surehand::ErrorCode;
use surehand::Verdict::{Changed, Verified};

use crate::support::{Browser, Judged};

#[tokio::test]
async fn every_call_has_a_deadline_on_a_page_stuck_in_a_loop() {
    let browser = Browser::showing("<button onclick='for (;;);'>Spin</button>").await;
    let limit = Duration::from_millis(800);
    assert_eq!(
        browser.click("Spin").timeout(limit).await.unwrap().error.map(|error| error.code),
        Some(ErrorCode::Timeout)
    );
    assert_eq!(browser.snapshot().timeout(limit).await.unwrap_err().code(), ErrorCode::Timeout);
    assert_eq!(browser.click("Spin").timeout(limit).await.unwrap_err().code(), ErrorCode::Timeout);
    browser.goto(browser.site.url("/")).await.says(Verified, "stuck tab was replaced");
    assert_eq!(browser.tabs().await.unwrap().data.tabs.len(), 1);
}

#[tokio::test]
async fn a_flood_does_not_hide_the_write_that_failed() {
    let handler =
        "post('status=500'); for (let i = 0; i < 3000; i++) console.log('\\ud800', i); out.textContent = 'Saved'";
    let verify = Browser::new().await.click_with("", handler).await;
    assert_eq!(verify.verdict, surehand::Verdict::Failed, "{verify}");
}

#[tokio::test]
async fn a_page_that_breaks_the_builtins_is_still_driven() {
    let page = "<script>JSON.stringify = Array.prototype.map = Element.prototype.getBoundingClientRect = Promise = () => { throw 1 }</script>";
    assert_eq!(
        Browser::new().await.click_with(page, "setTimeout(() => out.textContent = 'Fine', 50)").await.verdict,
        Changed
    );
}
