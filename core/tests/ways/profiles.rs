//! Named profiles, their clones, and handing a page to a person.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use surehand::ErrorCode::{InvalidConfig, InvalidRequest, NotFound, ProfileLocked};
use surehand::Verdict::Verified;
use surehand::{Config, Session};
use tempfile::TempDir;

use crate::support::ways::UsersBrowser;
use crate::support::{Judged, Site, config, refused};

const SIGN_IN: &str = "document.cookie = 'dated=1; max-age=9999'; document.cookie = 'undated=1'; localStorage.kept = 1";
const LOGINS: &str = "document.cookie + ' ' + localStorage.kept";

async fn logins_in(config: Config, site: &Site) -> serde_json::Value {
    let session = Session::launch_with(config).await.unwrap();
    assert_eq!(
        session.tabs().await.unwrap().data.tabs.into_iter().map(|tab| tab.url).collect::<Vec<_>>(),
        ["about:blank"]
    );
    session.goto(site.url("/")).await.is(Verified);
    let logins = session.eval(LOGINS).await.unwrap().data.value;
    session.close().await;
    logins
}

#[tokio::test]
async fn a_profile_has_one_owner_and_keeps_its_logins_even_if_it_is_only_dropped() {
    let (site, home) = (Site::new().await, TempDir::new().unwrap());
    let named = |name: &str| config().home(home.path()).profile(name);
    let session = Session::launch_with(named("Work")).await.unwrap();
    session.goto(site.page("/", "<p>Shop").url("/")).await.is(Verified);
    session.eval(SIGN_IN).await.unwrap();
    refused(Session::launch_with(named("work")).await, ProfileLocked, &format!("process {}", std::process::id()));
    refused(Session::launch_with(named("../work")).await, InvalidConfig, "name has");
    drop(session);
    while home.path().join("profiles/work/owner.json").exists() {
        tokio::task::yield_now().await;
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("another-host-4242", home.path().join("profiles/work/data/SingletonLock")).unwrap();
    for _ in 0..2 {
        assert_eq!(logins_in(named("work"), &site).await, "dated=1; undated=1 1");
    }
    assert_eq!(logins_in(named("other"), &site).await, " undefined");
}

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() { files_in(&path) } else { [(path.clone(), fs::read(path).unwrap_or_default())].into() }
        })
        .collect()
}

#[tokio::test]
async fn a_clone_has_the_logins_of_a_chrome_profile_which_stays_untouched() {
    let (site, home, mut users) = (Site::new().await, TempDir::new().unwrap(), UsersBrowser::start(&config(), None));
    users.open(&site.page("/", "<p>Shop").url("/"), false).await.run(SIGN_IN).await;
    users.user().await.send("Browser.close", json!({})).await;
    users.process.wait().unwrap();
    let (source, config) = (users.path().join("chromium"), config().home(home.path()));
    let (before, session) = (files_in(&source), Session::new(config.clone()));

    let clone = |name: &str, source: &Path| session.clone_profile(name).source(source.to_string_lossy());
    clone("mine", &source).await.is(Verified);
    refused(clone("mine", &source).await, InvalidRequest, "already");
    refused(clone("empty", home.path()).await, NotFound, "no profile");
    assert!(!home.path().join("profiles/mine/data/Default/Login Data").exists());
    let logins = logins_in(config.profile("mine"), &site).await;
    assert!(logins.as_str().is_some_and(|it| it.starts_with("dated=1") && it.ends_with(" 1")), "{logins}");
    assert!(files_in(&source) == before);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_person_signs_in_at_a_window_and_the_session_goes_on_without_one() {
    use surehand::Verdict::{Changed, Failed};
    let (site, home, screen) = (Site::new().await, TempDir::new().unwrap(), crate::support::screen::Screen::new());
    let form = "<form onsubmit=\"document.cookie = 'in=1'\" action=/><input type=password autofocus onfocus=\"fetch('/api/shown')\">\
        <button>Sign in</button></form><script>if (document.cookie) { document.body.innerHTML = 'Your orders'; fetch('/api/in') }</script>";
    let (url, config) = (site.page("/", form).url("/"), screen.show(config().home(home.path())));
    refused(Session::new(config.clone()).hand_over(&url).await, surehand::ErrorCode::Unsupported, "profile");

    let session = Session::new(config.profile("work"));
    let person = async |signs_in: bool, seen: usize| {
        while site.count("GET /api/shown") <= seen {
            tokio::task::yield_now().await;
        }
        screen.activate("127.0.0.1");
        if signs_in {
            screen.xdotool("key Return");
            site.hears("GET /api/in").await;
        }
        screen.xdotool("key ctrl+w");
    };
    tokio::join!(session.hand_over(&url).into_future(), person(false, 0)).0.says(Failed, "login form");
    let unattended = session.hand_over(&url).expect_text("Sign in").timeout(std::time::Duration::from_secs(3)).await;
    assert_eq!(unattended.block().verdict, surehand::Verdict::Unsettled);
    let seen = site.count("GET /api/shown");
    tokio::join!(session.hand_over(&url).into_future(), person(true, seen)).0.says(Changed, "asks for no login");
    assert!(session.eval("navigator.userAgent").await.unwrap().data.value.to_string().contains("Headless"));
    session.hand_over(&url).expect_text("Your orders").await.is(Verified);
    session.close().await;
}
