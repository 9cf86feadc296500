//! The session as a Rust program meets it.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, NoEffect, NotDone, Unsettled, Verified};
use surehand::{ErrorCode, Session};

use crate::support::{Browser, Judged, Site, config};

#[tokio::test]
async fn a_strict_call_cannot_be_run_past() {
    crate::about!(Engine);
    let session = Session::launch_with(config().strict(true)).await.unwrap();
    let browser = Browser { users: None, session, site: Site::new().await };
    browser.show("<button>Dead</button>").await;
    let failure = browser.click("Dead").await.unwrap_err();
    assert_eq!((failure.code(), failure.verify().verdict), (ErrorCode::NotOk, NoEffect));
    assert!(!browser.click("Dead").strict(false).await.unwrap().ok);
    assert_eq!(browser.click("css=[").strict(false).await.unwrap_err().code(), ErrorCode::InvalidRequest);
    browser.close().await;
    assert_eq!(browser.snapshot().await.unwrap_err().code(), ErrorCode::Closed);
}

#[tokio::test(flavor = "multi_thread")]
async fn clones_on_many_threads_take_turns_on_a_tab() {
    let browser =
        Browser::showing("<button onclick=\"setTimeout(() => out.append('x'), 30)\">Add</button><p id=out></p>").await;
    let clicks: Vec<_> = (0..5).map(|_| tokio::spawn(browser.session.clone().click("Add").into_future())).collect();
    for click in clicks {
        assert_eq!(click.await.unwrap().is(Changed).changes.len(), 1);
    }
    assert_eq!(browser.value_of("out.textContent").await, "xxxxx");
}

#[tokio::test]
async fn a_dropped_call_leaves_the_tab_free_and_no_button_down() {
    let browser = Browser::showing(
        "<button onclick=\"out.textContent = 'Sent'; fetch('/api/x?hang', { method: 'POST' })\">Slow</button><p id=out></p>
         <button onclick=\"out.textContent = 'Next'\">Quick</button>
         <script>let down = 0; onpointerdown = () => down++; onpointerup = () => down--</script>",
    )
    .await;
    tokio::select! {
        outcome = browser.click("Slow").into_future() => panic!("it ended: {outcome:?}"),
        sent = browser.wait_for().text("Sent").into_future() => drop(sent.is(Verified)),
    }
    browser.click("Quick").await.says(Changed, "Next");
    assert_eq!(browser.value_of("down").await, 0);

    let sent = async { _ = browser.wait_for().text("Sent").await };
    browser.request_until(json!({ "op": "click", "target": "Slow" }), sent).await.says(Unsettled, "cancelled");
    browser.request_until(json!({ "op": "click", "target": "Slow" }), async {}).await.says(NotDone, "cancelled");
}

#[tokio::test]
async fn eval_gives_data_or_says_what_was_thrown() {
    let browser = Browser::showing("<script>const answer = 42</script>").await;
    assert_eq!(
        browser.value_of("Promise.resolve({ answer, list: [null, 'a'] })").await,
        json!({ "answer": 42, "list": [null, "a"] })
    );
    assert_eq!(browser.value_of("undefined").await, json!(null));
    browser.eval("nope()").await.says(Failed, "ReferenceError: nope is not defined");
    browser.eval("window").await.is(Failed);
}

#[tokio::test]
async fn the_console_and_the_network_are_listed() {
    let browser = Browser::showing(
        "<img src=/a.png><script>console.log('one', { two: 2 }); fetch('/api/x?status=404'); setTimeout(() => null.x)</script>",
    )
    .await;
    let entries = browser.console().await.unwrap().data.entries;
    assert_eq!((entries[0].level.as_str(), entries[0].text.as_str()), ("log", "one {two: 2}"));
    assert!(browser.console().errors_only(true).await.unwrap().data.entries[0].text.starts_with("Uncaught TypeError"));
    let failed = browser.network().failed_only(true).await.unwrap().data.requests;
    assert_eq!(
        failed.iter().map(|it| (it.url.clone(), it.status)).collect::<Vec<_>>(),
        [(browser.site.url("/api/x?status=404"), Some(404))]
    );
    assert_eq!(browser.network().assets(true).url("a.png").await.unwrap().data.requests.len(), 1);
}

#[tokio::test]
async fn a_screenshot_is_of_the_view_or_the_whole_page() {
    let browser = Browser::showing("<body style='margin: 0; height: 2500px'>").await;
    let height = |png: Vec<u8>| u32::from_be_bytes(png[20..24].try_into().unwrap());
    // A tab in the background of a user's browser gets its window's size only as it is first drawn.
    assert_eq!(height(browser.screenshot().await.unwrap().data.bytes), browser.value_of("innerHeight").await);
    assert_eq!(height(browser.screenshot().full_page(true).await.unwrap().data.bytes), 2500);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_last_clone_takes_the_browser_and_its_profile_with_it() {
    crate::about!(Engine);
    let marker = format!("--user-agent=drop-{}", std::process::id());
    let commands = || {
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        let commands = processes.filter_map(|process| std::fs::read_to_string(process.path().join("cmdline")).ok());
        commands.filter(|command| command.contains(&marker)).collect::<Vec<_>>()
    };
    let session = Session::launch_with(config().browser_arg(&marker)).await.unwrap();
    let clone = session.clone();
    drop(session);
    clone.goto("about:blank").await.is(Verified);
    let running = commands().join(" ");
    let profile = running.split(['\0', ' ']).find_map(|flag| flag.strip_prefix("--user-data-dir=")).unwrap();
    assert!(std::path::Path::new(profile).exists());

    drop(clone);
    assert_eq!(commands(), [""; 0]);
    assert!(!std::path::Path::new(profile).exists());
}
