//! Tabs, and the windows that pages open.

use surehand::ErrorCode;
use surehand::Verdict::{Changed, Failed, Verified};

use crate::support::{Browser, Judged};

#[tokio::test]
async fn tabs_open_switch_and_close() {
    let browser = Browser::showing("<title>One</title><button onclick='this.remove()'>First</button>").await;
    let first = browser.ref_of(r#"button "First""#).await;
    let second =
        browser.new_tab().url(browser.site.page("/two", "<title>Two</title>Second").url("/two")).await.unwrap().data;
    assert_eq!((second.id.as_str(), second.title.as_str(), browser.look().await.as_str()), ("t2", "Two", "Second"));
    assert_eq!(browser.click(&first).await.unwrap_err().code(), ErrorCode::Stale);
    browser.click(&first).tab("t1").await.is(Changed);
    assert!(browser.screenshot().tab("t1").await.unwrap().data.bytes.starts_with(b"\x89PNG"));

    browser.switch_tab("t1").await.is(Verified);
    let tabs = browser.tabs().await.unwrap().data.tabs;
    assert_eq!(
        tabs.iter().map(|tab| (tab.title.as_str(), tab.current)).collect::<Vec<_>>(),
        [("One", true), ("Two", false)]
    );
    assert_eq!(browser.switch_tab("t9").await.unwrap_err().code(), ErrorCode::NotFound);
    assert_eq!(browser.close_tab().await.unwrap().data.tabs[0].id, "t2");
    assert_eq!(browser.close_tab().await.unwrap().data.tabs[0].url, "about:blank");
    browser.show("Still usable").await;
}

#[tokio::test]
async fn a_window_that_a_click_opens_is_reported_and_judged() {
    let browser = Browser::new().await;
    browser.site.page("/popup", "<button onclick='window.close()'>Done</button>");
    browser
        .show("<button onclick=\"window.open('/popup')\">Open</button><a href=/missing target=_blank>Broken</a>")
        .await;
    let opened = browser.click("Open").await.is(Changed).opened_tabs.remove(0);
    assert_eq!(opened.url, browser.site.url("/popup"));
    browser.click("Done").tab(opened.id).await.says(Changed, "closed");
    browser.click("Broken").await.says(Failed, "HTTP 404");
}

#[tokio::test]
async fn a_window_that_closes_itself_does_not_hide_its_failed_write() {
    let browser = Browser::showing("<button onclick=\"window.open('/popup')\">Open</button>").await;
    // A body may go with the window before it is read, which leaves a doubt. HTTP 204 has none.
    for (status, verdict, answer) in [(500, Failed, "HTTP 500"), (204, Changed, "HTTP 204")] {
        let save = format!("fetch('/api?status={status}', {{ method: 'POST' }}).then(() => window.close())");
        browser.site.page("/popup", &format!("<button onclick=\"{save}\">Save</button>"));
        let opened = browser.click("Open").await.is(Changed).opened_tabs.remove(0);
        let verify = browser.click("Save").tab(opened.id).await.is(verdict);
        assert!(verify.to_string().contains(answer), "{verify}");
    }
}

#[tokio::test]
async fn an_action_that_is_cut_off_by_closing_its_tab_or_session_is_unsettled() {
    for closes_session in [false, true] {
        let browser =
            Browser::showing("<button onclick=\"fetch('/api?hang', { method: 'POST' })\">Save</button>").await;
        let close = async {
            browser.site.hears("POST /api").await;
            if closes_session { browser.close().await } else { drop(browser.close_tab().await) }
        };
        let (clicked, ()) = tokio::join!(browser.click("Save").into_future(), close);
        clicked.is(surehand::Verdict::Unsettled);
    }
}
