//! A browser that is running already, with the user's own tabs in it.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use serde_json::json;
use surehand::ErrorCode::{Ambiguous, BrowserNotFound, Crashed, InvalidConfig, LaunchFailed, Unsupported};
use surehand::Verdict::{Changed, Failed, Unsettled, Verified};
use surehand::{Config, Session};

use crate::support::ways::UsersBrowser;
use crate::support::{Judged, Site, config, refused};
use crate::{FRAME, HANGS, IN_USE, work_in_users_tab};

#[tokio::test]
async fn the_users_tabs_stay_as_they_were_and_in_front() {
    let (site, users) = (Site::new().await, UsersBrowser::start(&config(), None));
    site.page("/", IN_USE).page("/frame", FRAME).page("/own", "<a href=/frame target=_blank>More</a>");
    let mut frozen = users.open(&site.url("/frame"), false).await;
    let mut user = users.open(&site.url("/"), false).await;
    frozen.send("Page.setWebLifecycleState", json!({ "state": "frozen" })).await;
    let before = users.urls().await;

    let port = users.address.split([':', '/']).nth(4).unwrap();
    let session = Session::launch_with(config().attach(format!("http://127.0.0.1:{port}"))).await.unwrap();
    session.goto(site.url("/own")).await.is(Verified);
    session.new_tab().url(site.url("/own")).await.is(Verified);
    assert_eq!(user.run("document.visibilityState").await, "visible");
    assert_eq!(session.click("More").await.is(Changed).opened_tabs.len(), 1);
    assert_eq!(session.tabs().await.unwrap().data.tabs.len(), 3);

    refused(session.take_tab("127.0.0.1").await, Ambiguous, "Inbox");
    session.take_tab("inbox").await.is(Verified);
    work_in_users_tab(&session, &site).await;
    session.close().await;
    while users.urls().await.len() > before.len() {}
    assert_eq!(users.urls().await, before);
}

#[tokio::test]
async fn read_only_holds_for_the_sessions_tabs_and_not_for_the_users() {
    let (site, users) = (Site::new().await, UsersBrowser::start(&config(), None));
    site.page("/", "<button onclick=\"fetch('/api', { method: 'POST' })\">Save</button>");
    let session = Session::launch_with(users.reached_by(config().read_only(true))).await.unwrap();
    session.goto(site.url("/")).await.is(Verified);
    assert!(session.click("Save").await.is(Failed).pending.join("").contains("are not guarded"));
    let mut user = users.open(&site.url("/"), false).await;
    assert_eq!(user.run("fetch('/api/own', { method: 'POST' }).then((it) => it.ok)").await, true);
    assert_eq!(site.count("POST"), 1);
    refused(session.take_tab("127").await, Unsupported, "cannot be guarded");
}

#[tokio::test]
async fn a_browser_that_goes_away_in_a_call_has_crashed() {
    for quits in [false, true] {
        let (site, mut users) = (Site::new().await, UsersBrowser::start(&config(), None));
        let session = Session::launch_with(users.reached_by(config())).await.unwrap();
        session.goto(site.page("/", HANGS).url("/")).await.is(Verified);
        let end = async {
            site.hears("POST /api").await;
            match quits {
                true => drop(users.user().await.send("Browser.close", json!({})).await),
                false => users.process.kill().unwrap(),
            }
        };
        let clicked = tokio::join!(session.click("Save").into_future(), end).0.unwrap();
        assert_eq!((clicked.verify.verdict, clicked.error.unwrap().code), (Unsettled, Crashed));
    }
}

#[tokio::test]
async fn a_key_goes_in_a_header_and_is_never_told() {
    let users = UsersBrowser::start(&config(), None);
    let gate = async |headers: HeaderMap| match headers.get("x-key").is_some_and(|key| key == "s3cret") {
        true => StatusCode::IM_A_TEAPOT,
        false => StatusCode::UNAUTHORIZED,
    };
    let site = Site::with_routes(Router::new().route("/cdp", get(gate)).route("/cdp/json/version", get(gate))).await;
    let gated = site.url("/cdp?token=s3cret");
    let at = |address: &str| config().attach(address);
    let with_key = |config: Config| config.attach_headers([("X-Key", "s3cret")]);
    for (config, code, words) in [
        (at(&gated), LaunchFailed, "HTTP 401"),
        (at(&gated.replace("http", "ws")), LaunchFailed, "HTTP 401"),
        (with_key(at(&gated)), LaunchFailed, "HTTP 418"),
        (with_key(at(&gated.replace("http", "ws"))), LaunchFailed, "HTTP 418"),
        (at(&gated.replace("http", "wss")), BrowserNotFound, "can be reached"),
        (at(&site.url("/api")), LaunchFailed, "is no browser"),
        (at(&users.address.replace("browser/", "browser/0")), LaunchFailed, "changes with each start"),
        (with_key(at("ws://browser.test")), InvalidConfig, "unencrypted"),
        (at("ws://ada:s3cret@127.0.0.1"), InvalidConfig, "has a username"),
        (at("chrome"), InvalidConfig, "is not a URL"),
        (users.reached_by(config()).profile("work"), Unsupported, "its own profile"),
        (users.reached_by(config()).permissions(["camera"]), Unsupported, "user's own tabs"),
    ] {
        let said = format!("{config:?}") + &refused(Session::launch_with(config).await, code, words);
        assert!(!said.contains("s3cret"), "{said}");
    }
}

/// To surehand, an address that is not loopback is another host.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn files_are_refused_for_a_browser_on_another_host() {
    let (site, users) = (Site::new().await, UsersBrowser::start(&config(), None));
    let session = Session::launch_with(config().attach(users.address.replace("127.0.0.1", "0.0.0.0"))).await.unwrap();
    session.goto(site.page("/", "<input type=file aria-label=File>").url("/")).await.is(Verified);
    let file = tempfile::Builder::new().prefix("note").tempfile().unwrap();
    refused(session.upload("File", file.path()).await, Unsupported, "on this machine");
    refused(session.save_download(users.path()).await, Unsupported, "on this machine");
}

#[tokio::test]
async fn only_the_cookies_of_the_sessions_sites_go_out_and_none_come_in() {
    let (site, users) = (Site::new().await, UsersBrowser::start(&config(), None));
    users.open(&site.page("/", "<script>document.cookie = 'at=' + location.hostname</script>").other("/"), false).await;
    let session = Session::launch_with(users.reached_by(config())).await.unwrap();
    session.goto(site.url("/")).await.is(Verified);
    let state = json!(session.export_state().await.unwrap().data)["state"].take();
    assert_eq!((state["cookies"][0]["value"].as_str(), state["cookies"].get(1)), (Some("127.0.0.1"), None));
    refused(session.import_state().state(state).await, Unsupported, "user's own browser");
}
