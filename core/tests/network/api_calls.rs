//! The page's own calls, with their bodies.

use surehand::ErrorCode;
use surehand::Verdict::{Changed, Observed, Verified};

use crate::refused;
use crate::support::{Browser, Judged};

#[tokio::test]
async fn calls_are_filtered_and_their_bodies_outlive_the_page() {
    let browser = Browser::showing(
        r#"<img src=/a.png><script>
          document.cookie = 'sid=crumb';
          fetch('/api/city?json={"city":"Z\\u00fcrich"}').then((it) => it.json());
          fetch('/api/order', { method: 'POST', body: '{"item":"Teapot"}', headers: { authorization: 'Bearer t0ken' } })
            .then((it) => it.json());
          const request = new XMLHttpRequest(); request.open('GET', '/api/gone?status=410'); request.send();
        </script>"#,
    )
    .await;
    browser.site.page("/next", "<p>Next");
    browser.goto(browser.site.other("/next")).await.is(Verified);

    assert_eq!(browser.api_calls().await.unwrap().data.calls.len(), 3);
    let found = browser.api_calls().contains("zürich").await.unwrap().data.calls;
    assert_eq!(found[0].response_body.as_deref(), Some(r#"{"city":"Z\u00fcrich"}"#));
    assert_eq!((found.len(), found[0].content_type.as_deref()), (1, Some("application/json")));
    for filtered in [browser.api_calls().method("post"), browser.api_calls().url("/order").contains("TEAPOT")] {
        let calls = filtered.await.unwrap().data.calls;
        assert_eq!((calls.len(), calls[0].request_body.as_deref()), (1, Some(r#"{"item":"Teapot"}"#)));
    }
    assert_eq!(browser.api_calls().failed_only(true).await.unwrap().data.calls[0].request.status, Some(410));
    browser.api_calls().limit(1).await.says(Observed, "left out 2 older");

    let told = browser.call("api_calls", "").await.text;
    assert!(told.contains("\n  sent: {\"item\":\"Teapot\"}\n  got: {}"), "{told}");
    assert!(!told.contains("t0ken") && !told.contains("crumb"), "{told}");
    refused(browser.api_calls().call(99_999).await, ErrorCode::NotFound, "no such API call");
}

#[tokio::test]
async fn a_long_body_is_cut_and_can_be_read_on() {
    let browser = Browser::showing("").await;
    let send = "fetch('/api', { method: 'POST', body: 'é'.repeat(70000) + 'needle' }).then((it) => it.text())";
    browser.value_of(send).await;

    let call = browser.api_calls().await.unwrap().data.calls.remove(0);
    assert_eq!(call.request_body, Some("é".repeat(400)));
    assert!(call.notes[0].ends_with(&format!("of 70006: read on with call {} and cursor 400", call.number)));
    let rest = browser.api_calls().call(call.number).cursor(69_999).await.unwrap().data.calls.remove(0);
    assert_eq!(rest.request_body.as_deref(), Some("éneedle"));
    let found = browser.api_calls().contains("needle").await.unwrap().data.calls.remove(0);
    assert!(found.request_body.unwrap().ends_with("needle"));

    browser.value_of("fetch('/api', { method: 'PUT', body: new Uint8Array([255, 0]) }).then(() => 0)").await;
    let binary = browser.api_calls().method("PUT").await.unwrap().data.calls.remove(0);
    assert_eq!((binary.request_body, &binary.notes[0][..]), (None, "the request body is not text"));
}

#[tokio::test]
async fn no_cut_or_search_gives_a_typed_password_away() {
    let browser = Browser::new().await;
    for password in ["Zq7 pä&ss/Wx9", "zqwx"] {
        browser
            .show(
                "<form id=form><input type=password name=pw aria-label=Secret></form><button id=go>Go</button><script>
                   const data = () => new FormData(form), send = (body) => fetch('/api', { method: 'POST', body });
                   go.onclick = () =>
                     [data(), new URLSearchParams(data()), JSON.stringify(Object.fromEntries(data()), null, 1)].map(send);
                 </script>",
            )
            .await;
        browser.fill("Secret", password).await.is(Verified);
        browser.click("Go").await.is(Changed);
        for max_chars in [0, 5, 12] {
            let calls = browser.api_calls().limit(3).max_chars(max_chars).await.unwrap().data.calls;
            let bodies: Vec<_> = calls.into_iter().map(|call| call.request_body.unwrap()).collect();
            let shows = |body: &String| ["=zq", "\"zq", "\nzq"].iter().any(|start| body.to_lowercase().contains(start));
            assert!(!bodies.iter().any(shows), "{bodies:?}");
            assert!(max_chars > 0 || bodies.iter().all(|body| body.contains("(hidden)")), "{bodies:?}");
        }
        assert_eq!(browser.api_calls().contains("pw=zq").await.unwrap().data.calls, []);
    }
}
