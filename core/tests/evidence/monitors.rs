use serde_json::{Value, json};
use surehand::Event;

use crate::support::Browser;
use crate::with_home;

pub const LOGIN: &str = "<title>Sign in</title><h1>Sign in</h1><form method=post><input aria-label=Email>\
    <input type=password aria-label=Password><button>Sign in</button></form>";

fn queue(state: &str, length: &str) -> String {
    format!("<h1>Queue</h1><p>Region north<p>Owner Ada<p>{state}<p>Waiting <b id=length>{length}</b>")
}

async fn next_news(events: &mut surehand::Events) -> String {
    loop {
        if let Event::Progress(progress) = events.next().await.unwrap() {
            return progress.message;
        }
    }
}

/// Serves each page until the monitor has told of a look at it. Returns its answer, and what it told.
async fn watch(browser: &Browser, condition: Value, pages: &[&str]) -> (Value, Vec<String>) {
    let (mut events, mut told) = (browser.events(), Vec::new());
    let mut request = json!({ "op": "monitor", "url": browser.site.page("/", pages[0]).url("/"), "interval_ms": 100 });
    request.as_object_mut().unwrap().extend(condition.as_object().unwrap().clone());
    let serve = async {
        for page in &pages[1..] {
            // The look after a change of page may have begun before it.
            told.extend([next_news(&mut events).await, next_news(&mut events).await].into_iter().skip(1));
            browser.site.page("/", page);
        }
        std::future::pending().await
    };
    let answer = tokio::select! { answer = browser.request(request) => json!(answer), () = serve => unreachable!() };
    (answer, told)
}

#[tokio::test]
async fn it_fires_on_a_text_a_change_and_a_threshold_and_keeps_evidence() {
    let (browser, _home) = with_home(|config| config).await;
    let pages = [&*queue("Running", "900"), &queue("Passed: module not found", "1,250")];
    for (condition, words) in [
        (json!({ "text": "Passed" }), "\"Passed\" shows"),
        (json!({ "gone": "Running" }), "Running"),
        (json!({ "target": "css=#length" }), "changed from \"900\" to \"1,250\""),
        (json!({ "target": "css=#length", "above": 1000 }), "1250, which is above 1000"),
    ] {
        let (answer, told) = watch(&browser, condition, &pages).await;
        assert!(
            answer["verify"]["verdict"] == "verified" && answer["verify"]["reason"].as_str().unwrap().contains(words),
            "{answer}"
        );
        let folder = std::path::Path::new(answer["data"]["evidence"]["folder"].as_str().unwrap());
        assert!(std::fs::read_to_string(folder.join("page.txt")).unwrap().contains("Passed") && told.len() == 1);
    }
}

#[tokio::test]
async fn an_outage_or_a_login_wall_is_not_the_text_having_gone() {
    let (browser, _home) = with_home(|config| config).await;
    let (running, broken) = (queue("Running", "9"), queue("<script>fetch('/api/state?status=503')</script>", "9"));
    let pages =
        [&*running, "<h1>Too many requests</h1>", "", &broken, "<script>location = '/down?status=502'</script>", LOGIN];
    let (answer, told) = watch(&browser, json!({ "gone": "Running" }), &pages).await;
    assert_eq!(
        json!([answer["error"]["code"], answer["verify"]["wall"], answer["data"]["triggered"]]),
        json!(["needs_human", "login", false]),
        "{answer}"
    );
    assert_eq!(
        Vec::from_iter(told.iter().map(|it| it.contains("out of order"))),
        [false, true, true, true, true],
        "{told:?}"
    );
}

#[tokio::test]
async fn a_notice_in_unknown_words_is_an_outage_if_it_takes_the_place_of_the_page() {
    let (browser, _home) = with_home(|config| config).await;
    let steps = String::from_iter((1..20).map(|nth| format!("<p>Step {nth} of the build")));
    let pages = [&*(queue("Running", "9") + &steps), "<h1>Palaamme pian</h1>", &(queue("Passed", "9") + &steps)];
    let (answer, told) = watch(&browser, json!({ "gone": "Running" }), &pages).await;
    assert!(answer["ok"] == true && told.last().unwrap().contains("taken its place"), "{answer} {told:?}");
}

#[tokio::test]
async fn what_was_never_seen_is_not_verified_to_have_gone() {
    let (browser, _home) = with_home(|config| config).await;
    let (answer, _) =
        watch(&browser, json!({ "gone": "Runnnig" }), &["<h1>Down for maintenance</h1>", &queue("Running", "9")]).await;
    assert!(
        answer["error"]["code"] == "not_found" && answer["ok"] == false && answer["data"]["outages"].as_u64() > Some(0),
        "{answer}"
    );
}

#[tokio::test]
async fn it_ends_at_its_limit_and_refuses_what_it_cannot_watch() {
    let (browser, _home) = with_home(|config| config).await;
    for (condition, code) in [
        (json!({ "text": "Passed", "max_ms": 300 }), "timeout"),
        (json!({ "gone": "Running", "max_ms": 300, "url": browser.site.url("/?status=500") }), "unreachable"),
        (json!({ "text": "Passed", "gone": "Running" }), "invalid_request"),
        (json!({ "target": "css=h1", "below": 1 }), "invalid_request"),
        (json!({ "text": "Passed", "interval_ms": 1 }), "limit_exceeded"),
    ] {
        let (answer, _) = watch(&browser, condition, &[&queue("Running", "9")]).await;
        assert_eq!(answer["error"]["code"], code, "{answer}");
    }
}

#[tokio::test]
async fn a_cancelled_monitor_closes_its_tab() {
    let (browser, _home) = with_home(|config| config).await;
    browser.show(&queue("Running", "9")).await;
    let (mut events, monitor) = (browser.events(), browser.monitor().url(browser.site.url("/")).text("Passed"));
    tokio::select! { answer = monitor.into_future() => panic!("{answer:?}"), _ = next_news(&mut events) => {} }
    while browser.tabs().await.unwrap().data.tabs.len() > 1 {}
    browser.assert_that().text("Running").await.unwrap();
}
