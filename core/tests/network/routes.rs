//! Blocking and mocking.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, Observed, Verified};
use surehand::{ErrorCode, ExpectedRequest};

use crate::refused;
use crate::support::{Browser, Judged};

const SAVING: &str = "<button onclick=\"fetch('/api/save', { method: 'POST' }).finally(() => out.append('Done'))\">Save</button><p id=out>";

#[tokio::test]
async fn a_verify_block_tells_of_a_mock_and_of_a_block() {
    let browser = Browser::showing(SAVING).await;
    browser.mock_requests("/api/save").method("post").json(json!({ "id": 1 })).await.says(Verified, "POST requests");
    for click in [browser.click("Save"), browser.click("Save").expect_request(ExpectedRequest::to("/api/save"))] {
        let verify = click.await.block();
        assert!(
            verify.verdict.is_ok() && verify.to_string().contains("POST /api/save (mocked) got HTTP 200"),
            "{verify}"
        );
    }
    browser.block_requests("**/api/*").await.is(Verified);
    browser.click("Save").await.says(Failed, r#"a block by your rule "**/api/*""#);
    browser.goto(browser.site.url("/api/page")).await.says(Failed, "a block by your rule");
    assert_eq!(browser.site.count("POST") + browser.site.count("GET /api"), 0);

    browser.show(SAVING).await;
    browser.clear_routes().await.says(Verified, "2 routes, which had taken 4 requests");
    assert_eq!(browser.click("Save").await.is(Changed).requests[0].url, "/api/save");
    assert_eq!(browser.site.count("POST /api/save"), 1);
}

#[tokio::test]
async fn a_mock_of_another_site_does_not_meet_an_expectation_unseen() {
    let browser = Browser::showing(&SAVING.replace("/api", "{{OTHER}}/api")).await;
    browser.mock_requests("/api/save").await.is(Verified);
    let verify = browser.click("Save").expect_request(ExpectedRequest::to("/api/save")).await.is(Verified);
    assert!(verify.to_string().contains("/api/save (mocked)"), "{verify}");
}

#[tokio::test]
async fn a_mock_has_its_status_headers_method_and_times() {
    let browser = Browser::showing("").await;
    browser.mock_requests("/api/thé").status(299).headers([("X-Kind", "a, b")]).body("é").times(1).await.is(Verified);
    browser.mock_requests("/api").method("DELETE").await.is(Verified);
    let read = "fetch('/api/thé').then(async (it) => [it.status, it.headers.get('x-kind'), await it.text()])";
    assert_eq!(browser.value_of(read).await, json!([299, "a, b", "é"]));
    assert_eq!(browser.value_of(read).await, json!([200, null, "{}"]));

    // The server would not pass this one's preflight.
    browser.mock_requests("/elsewhere").json(json!([1])).times(1).await.is(Verified);
    let put = format!(
        "fetch('{}', {{ method: 'PUT', credentials: 'include', headers: {{ 'x-a': 'b' }} }}).then((it) => it.json())",
        browser.site.other("/elsewhere")
    );
    assert_eq!(browser.value_of(&put).await, json!([1]));
    assert_eq!(browser.api_calls().method("PUT").await.unwrap().data.calls[0].response_body.as_deref(), Some("[1]"));

    browser.mock_requests("/page").headers([("Content-Type", "text/html")]).body("<title>Made</title>").await.unwrap();
    let loaded = browser.goto(browser.site.url("/page")).await.says(Verified, "Made");
    assert!(loaded.requests[0].mocked);
}

#[tokio::test]
async fn routes_reach_frames_popups_and_workers_that_were_there_before() {
    crate::needs!(EarlyPopups);
    let browser = Browser::new().await;
    let get = "(url) => fetch(url).then((it) => it.text(), () => 'failed')";
    let site = &browser.site;
    site.page("/worker.js", &format!("onmessage = async ({{ data }}) => postMessage(await ({get})(data))"));
    site.page(
        "/frame",
        &format!("<script>onmessage = async (it) => parent.postMessage(await ({get})(it.data), '*')</script>"),
    );
    site.page("/popup", "<script>fetch('/api/data').then((it) => it.text()).then((it) => document.write(it))</script>");
    browser
        .show(
            "<iframe src={{OTHER}}/frame></iframe><a href=/popup target=_blank>Open</a><script>
               const worker = new Worker('/worker.js');
               const ask = (url) => Promise.all([
                 new Promise((resolve) => { worker.onmessage = (it) => resolve(it.data); worker.postMessage(url) }),
                 new Promise((resolve) => { onmessage = (it) => resolve(it.data); frames[0].postMessage(url, '*') }),
               ]);
             </script>",
        )
        .await;
    assert_eq!(browser.value_of("ask('/api/data')").await, json!(["{}", "{}"]));

    browser.mock_requests("/api/data").body("made").await.is(Verified);
    assert_eq!(browser.value_of("ask('/api/data')").await, json!(["made", "made"]));
    let popup = browser.click("Open").await.is(Changed).opened_tabs.remove(0);
    assert!(browser.wait_for().text("made").tab(popup.id).await.unwrap().ok);
    browser.clear_routes().url("/api/data").await.is(Verified);
    assert_eq!(browser.value_of("ask('/api/data')").await, json!(["{}", "{}"]));
    assert_eq!(site.count("GET /api/data"), 4);
}

#[tokio::test]
async fn a_service_worker_neither_escapes_a_route_nor_hides_it() {
    let browser = Browser::showing(SAVING).await;
    let worker = "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))";
    browser.site.page("/service.js", worker);
    let install = "new Promise((resolve) => {
        navigator.serviceWorker.oncontrollerchange = () => resolve(); navigator.serviceWorker.register('/service.js') })";
    browser.value_of(install).await;

    browser.mock_requests("/api/save").await.is(Verified);
    assert!(browser.click("Save").await.is(Changed).requests[0].mocked);
    browser.mock_requests("/api/save").json(json!({ "error": "Sold out" })).await.is(Verified);
    browser.click("Save").await.says(Failed, "Sold out");
    browser.block_requests("/api/save").await.is(Verified);
    browser.click("Save").await.says(Failed, "a block by your rule");
    assert_eq!(browser.site.count("POST"), 0);
    browser.clear_routes().await.is(Verified);
    assert_eq!(browser.fetched("/api/save").await, "{}");
    browser.tabs().await.says(Observed, "1 tab");
}

#[tokio::test]
async fn a_bad_route_is_refused_and_not_made() {
    use ErrorCode::{InvalidRequest, LimitExceeded, NotFound};
    let browser = Browser::showing("").await;
    let mock = || browser.mock_requests("/api");
    refused(mock().headers([("X-A", "b\r\nSet-Cookie: c=d")]).await, InvalidRequest, "control character");
    refused(mock().headers([("X A", "b")]).await, InvalidRequest, "name is not valid");
    refused(mock().status(99).await, InvalidRequest, "200 to 599");
    refused(mock().body("a").json(1).await, InvalidRequest, "both");
    refused(mock().times(0).await, InvalidRequest, "times");
    refused(mock().body("a".repeat(9 << 20)).await, LimitExceeded, "8 MiB");
    for (url, words) in [(" ", "empty"), ("example.com/*", "whole URL"), ("*.{png,jpg}", "braces")] {
        refused(browser.block_requests(url).await, InvalidRequest, words);
    }
    refused(browser.clear_routes().url("/api").await, NotFound, "there are none");
    assert_eq!(browser.fetched("/api").await, "{}");
}
