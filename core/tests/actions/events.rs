//! What a listener hears.

use serde_json::{Value, json};
use surehand::{Event, Events, Session, Verdict};

use crate::support::{Browser, Judged, config};

async fn all_of(mut events: Events) -> Vec<Value> {
    let mut all = Vec::new();
    while let Some(event) = events.next().await {
        all.push(json!(event));
    }
    all
}

#[tokio::test]
async fn each_kind_of_event_is_heard_in_order_until_the_session_closes() {
    let browser = Browser::showing(
        r#"<button onclick="console.warn('hi'); alert('Note'); fetch('/api/save?status=500', { method: 'POST' })">Go</button>
           <a href="/?file=a.csv">Get</a>"#,
    )
    .await;
    let events = browser.events();

    browser.click("Go").await.is(Verdict::Failed);
    browser.click("Get").expect_download("a.csv").await.is(Verdict::Verified);
    browser.new_tab().url(browser.site.url("/?second")).await.is(Verdict::Verified);
    browser.close_tab().await.is(Verdict::Verified);
    browser.close().await;

    let events = all_of(events).await;
    let mut rest = events.iter();
    for (kind, pointer, value) in [
        ("console", "/text", json!("hi")),
        ("dialog", "/dialog/message", json!("Note")),
        ("response", "/request/status", json!(500)),
        ("call", "/verify/verdict", json!("failed")),
        ("download", "/download/state", json!("in_progress")),
        ("download", "/download/state", json!("completed")),
        ("tab_opened", "/tab", json!("t2")),
        ("navigation", "/url", json!(browser.site.url("/?second"))),
        ("call", "/op", json!("new_tab")),
        ("tab_closed", "/tab", json!("t2")),
    ] {
        let is_it = |event: &Value| event["event"] == kind && event["data"].pointer(pointer) == Some(&value);
        assert!(rest.any(is_it), "no {kind} with {value}, in its place, in {events:#?}");
    }
}

#[tokio::test]
async fn a_password_is_masked_also_in_an_event_that_is_heard_after_the_close() {
    let browser = Browser::showing(
        r#"<label>Password <input type=password id=p value="Tr0ub4dor&3"></label>
           <button onclick="console.log('sent ' + p.value); fetch('/api?p=' + encodeURIComponent(p.value))">Go</button>"#,
    )
    .await;
    let events = browser.events();

    browser.click("Go").await.block();
    browser.close().await;

    let heard = json!(all_of(events).await).to_string();
    assert!(heard.contains("sent (hidden)") && heard.contains("/api?p=(hidden)"), "{heard}");
    assert!(!heard.contains("Tr0ub"), "{heard}");
}

#[tokio::test]
async fn a_listener_that_falls_behind_is_told_how_much_it_missed() {
    crate::about!(Engine);
    let session = Session::new(config());
    let mut events = session.events();

    for _ in 0..10_006 {
        session.status().await.is(Verdict::Observed);
    }

    assert!(matches!(events.next().await, Some(Event::Missed(missed)) if missed.count == 6));
    assert!(matches!(events.next().await, Some(Event::Call(call)) if call.op == "status"));
}

#[tokio::test]
async fn a_listener_ends_with_a_session_that_is_dropped_or_was_closed_before() {
    crate::about!(Engine);
    let session = Session::new(config());
    let mut early = session.events();
    session.close().await;
    assert_eq!(session.events().next().await, None);
    assert_eq!(early.next().await, None);

    let mut of_a_dropped_one = Session::new(config()).events();
    assert_eq!(of_a_dropped_one.next().await, None);
}
