//! The real extension, in a browser that is started as its user would.

use serde_json::json;
use surehand::ErrorCode::{Crashed, Denied, ProfileLocked, Unsupported};
use surehand::Verdict::{Changed, Unsettled, Verified};
use surehand::{Extension, Session};

use crate::support::ways::UsersBrowser;
use crate::support::{Judged, Site, config, refused};
use crate::{FRAME, HANGS, IN_USE, work_in_users_tab};

const GROUPED: &str = "chrome.tabGroups.query({ title: 'surehand' }).then((all) => all.length === 1)";

#[tokio::test]
async fn the_agent_has_only_the_tabs_that_it_opens_or_is_given() {
    let (site, users) = (Site::new().await, UsersBrowser::with_extension(&config()).await);
    site.page("/", IN_USE).page("/frame", FRAME);
    let mut user = users.open(&site.url("/"), false).await;
    let session = Session::launch_with(users.reached_by(config().allow_schemes(["chrome"]))).await.unwrap();
    assert_eq!(session.tabs().await.unwrap().data.tabs.len(), 1);
    assert_eq!(user.run("document.visibilityState").await, "visible");
    refused(session.take_tab("Inbox").await, Unsupported, "only the user");
    assert!(session.goto("chrome://extensions").await.block().reason.contains("own pages"));
    refused(Session::launch_with(users.reached_by(config())).await, ProfileLocked, "one session");

    let mut popup = users.popup().await;
    popup.until(GROUPED).await;
    popup.click("share").await;
    popup.until("state.textContent.includes('2 tabs')").await;
    session.switch_tab("t2").await.is(Verified);
    work_in_users_tab(&session, &site).await;
    session.release_tab().await.is(Verified);
    popup.until("share.textContent === 'Share this tab'").await;

    session.new_tab().await.is(Verified);
    let own = "chrome.tabGroups.query({}).then(([{ id }]) => chrome.tabs.query({ groupId: id }))";
    popup.until(&format!("{own}.then((all) => all.length === 2)")).await;
    popup.run(&format!("{own}.then((all) => chrome.tabs.ungroup(all[1].id))")).await;
    popup.until("state.textContent.includes('1 tab.')").await;

    session.close().await;
    popup.until(&format!("{GROUPED}.then((is) => !is)")).await;
    assert_eq!(user.run("document.title").await, "Inbox");
}

#[tokio::test]
async fn the_switches_are_the_users_alone() {
    let (site, users) = (Site::new().await, UsersBrowser::with_extension(&config()).await);
    let (session, mut popup) = (Session::launch_with(users.reached_by(config())).await.unwrap(), users.popup().await);
    session.on_approval(async |_| false);
    site.page("/", &format!("{HANGS}<button onclick=\"this.after('Gone')\">Delete</button>"));
    session.goto(site.url("/")).await.is(Verified);
    session.click("Delete").await.is(Changed);
    popup.click("approval").await;
    while session.click("Delete").await.is_ok() {}
    refused(session.click("Delete").await, Denied, "approval");

    let stop = async {
        site.hears("POST /api").await;
        popup.click("stop").await;
    };
    let clicked = tokio::join!(session.click("Save").into_future(), stop).0.unwrap();
    assert_eq!((clicked.verify.verdict, clicked.error.unwrap().code), (Unsettled, Crashed));
    refused(session.goto(site.url("/")).await, Denied, "has stopped the extension");
    popup.until("chrome.action.getBadgeText({}).then((text) => text === 'OFF')").await;
    popup.click("stop").await;
    popup.until("state.textContent.startsWith('Paired')").await;
    session.goto(site.url("/")).await.is(Verified);
}

#[tokio::test]
async fn it_connects_again_after_either_side_has_restarted() {
    let (site, mut users) = (Site::new().await, UsersBrowser::with_extension(&config()).await);
    let url = site.page("/", FRAME).url("/");
    Session::launch_with(users.reached_by(config())).await.unwrap().close().await;
    let session = Session::launch_with(users.reached_by(config())).await.unwrap();
    users.user().await.send("Browser.close", json!({})).await;
    users.process.wait().unwrap();
    while session.tabs().await.is_ok() {}
    let folder = std::mem::replace(&mut users.folder, tempfile::tempdir().unwrap());
    let _restarted = UsersBrowser::start(&config(), Some(folder));
    session.goto(url).await.is(Verified);
}

#[tokio::test]
async fn a_web_page_or_a_wrong_code_gets_nothing_and_no_guard_is_pretended() {
    let (site, users) = (Site::new().await, UsersBrowser::with_extension(&config()).await);
    let (config, mut popup) = (users.reached_by(config()), users.popup().await);
    refused(Session::launch_with(config.clone().read_only(true)).await, Unsupported, "cannot enforce");
    let code = Extension::set_up(&config).unwrap().code;
    let (port, _) = code.expose().split_once('-').unwrap();
    popup.click("unpair").await;
    popup.until("!document.forms[0].hidden").await;

    let mut page = users.open(&site.page("/", FRAME).url("/"), false).await;
    let pry = async {
        page.until(&format!(
            "fetch('http://127.0.0.1:{port}', {{ method: 'HEAD', mode: 'no-cors' }}).then(() => true, () => false)"
        ))
        .await;
        let socket = format!(
            "new Promise((done) => Object.assign(new WebSocket('ws://127.0.0.1:{port}'), {{ onopen: () => done('open'), onerror: () => done('refused') }}))"
        );
        assert_eq!(page.run(&socket).await, "refused");
        popup.pair(&format!(" {port}-ABCDEF 000000-000000-000000")).await;
    };
    refused(tokio::join!(Session::launch_with(config), pry).0, Denied, "another code");
    popup.until("state.textContent.includes('code is wrong')").await;
}
