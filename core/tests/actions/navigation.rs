//! Going to pages.

use std::time::Duration;

use surehand::Verdict::{Changed, Failed, NotDone, Unsettled, Verified};

use crate::support::{Browser, Judged};

#[tokio::test]
async fn goto_is_verified_only_by_a_page_that_loaded() {
    let browser = Browser::new().await;
    let site = &browser.site;
    site.page("/app", "<title>App</title><p id=out></p><script>fetch('/api/x?delay=400').then(() => out.textContent = 'Rows')</script>");
    site.page("/hop", "<script>setTimeout(() => location.replace('/app'), 50)</script>");
    let verify = browser.goto(site.url("/hop")).await.says(Verified, r#""App" loaded"#);
    assert_eq!((verify.url, verify.title.as_deref()), (Some(site.url("/app")), Some("App")));
    assert_eq!(browser.look().await, "Rows");

    browser.goto(site.url("/app#part")).await.is(Verified);
    browser.goto(site.url("/missing")).await.says(Failed, "HTTP 404");
    browser.goto(site.url("/app?status=503")).await.says(Failed, "HTTP 503");
    browser.goto("http://no-such-host.test/").await.says(Failed, "ERR_NAME_NOT_RESOLVED");
    browser.goto(site.url("/app?status=204")).await.is(Failed);
    browser.goto(site.url("/x?file=a.csv")).await.says(Changed, "a.csv");
    browser.goto("javascript:alert(1)").await.is(NotDone);
    browser.goto("about:blank").await.is(Verified);
}

#[tokio::test]
async fn goto_waits_until_the_page_can_be_used() {
    let browser = Browser::new().await;
    let site = &browser.site;
    site.page(
        "/app.js",
        "window.start = () => (document.body.style.opacity = 1, root.innerHTML = '<button>Begin</button>')",
    );
    for (nth, waiting) in
        ["<div id=root></div>", "<p id=root>Loading…</p>", "<body style=opacity:0><p id=root>Hello"].iter().enumerate()
    {
        site.page("/stuck", &format!("{waiting}<script src=/app.js></script>"));
        let state = ["is still blank", "is still starting", "is still transparent"][nth];
        browser.goto(site.url("/stuck")).timeout(Duration::from_secs(2)).await.says(Unsettled, state);
        site.page("/slow", &format!("{waiting}<script src=/app.js></script><script>setTimeout(start, 3500)</script>"));
        browser.goto(site.url("/slow")).await.is(Verified);
        assert!(browser.look().await.contains("Begin"));
    }
    browser.show("<p id=root>Ladataan<script src=/app.js></script><script>setTimeout(start, 2000)</script>").await;
    assert!(browser.look().await.contains("Begin"));
}

#[tokio::test]
async fn history_is_walked_across_and_within_documents() {
    let browser = Browser::new().await;
    browser.site.page(
        "/b",
        "<title>B</title><p id=out></p><script>onpopstate = () => out.textContent = 'At ' + location.pathname</script>",
    );
    browser.show("<title>A</title><a href=/b>On</a>").await;
    browser.back().await.says(NotDone, "no earlier page");
    browser.click("On").await.says(Changed, r#""B" loaded"#);
    browser.value_of("history.pushState(0, '', '/b/deep')").await;
    browser.back().await.says(Verified, "At /b");
    browser.back().await.says(Verified, r#""A" loaded"#);
    browser.forward().await.says(Verified, r#""B" loaded"#);
    browser.reload().await.says(Verified, r#""B" loaded"#);
    assert_eq!(browser.back().await.is(Verified).url, Some(browser.site.url("/")));
}

#[tokio::test]
async fn a_frames_own_navigation_is_judged_too() {
    let browser = Browser::new().await;
    browser.site.page("/inner", "<a href=/second>On</a>").page("/second", "<p>Second</p><a href=/missing>Broken</a>");
    browser.show("<iframe src={{OTHER}}/inner></iframe>").await;
    assert!(browser.click("On").await.is(Changed).changes.contains(&"+ Second".into()));
    browser.click("Broken").await.says(Failed, "HTTP 404");
}

#[tokio::test]
async fn a_page_that_leaves_by_itself_is_not_the_clicks_doing() {
    let browser = Browser::new().await;
    browser.site.page("/next", "<title>Next</title>");
    browser.show("<button onclick='seen = true'>Dead</button><script>let seen; setInterval(() => { if (seen) { seen = false; location = '/next' } }, 100)</script>").await;
    browser.click("Dead").await.says(Unsettled, "not because of the input");
}

#[tokio::test]
async fn a_sandboxed_frame_that_runs_no_script_is_not_loading_for_ever() {
    let mail = "<iframe sandbox srcdoc='<details><summary>Quoted text</summary>See you</details>'></iframe>";
    Browser::showing(mail).await.click("Quoted text").await.says(Changed, "See you");
}

#[tokio::test]
async fn a_navigation_that_began_before_the_press_is_not_its_result() {
    let browser = Browser::new().await;
    browser.site.page("/next", "<title>Next</title><p role=status>Saved</p>");
    browser.show("<button onpointerover=\"location = '/next'\">Dead</button>").await;
    let outcome = browser.click("Dead").await.unwrap();
    assert!(!outcome.ok, "{}", outcome.verify);
}
