//! Django's login, in profiles and in many sessions at once.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::time::Duration;

use futures_util::future::join_all;
use surehand::Verdict::{Failed, Verified};
use surehand::{Browser, Event, Session, Verify};

use crate::server::Server;
use crate::support::{Judged, config};

const PASSWORD: &str = "tide & lantern/47";

async fn log_in(session: &Session, url: &str, user: &str, password: &str) -> Verify {
    session.goto(url).await.is(Verified);
    session.fill("Username", user).await.is(Verified);
    session.fill("Password", password).await.is(Verified);
    session.click("button \"Log in\"").expect_text(format!("Welcome, {user}.")).await.block()
}

#[tokio::test]
async fn a_login_is_there_after_a_restart_and_in_a_clone() {
    let (django, home) = (Server::start("django_admin.py", &["admin", PASSWORD]), tempfile::tempdir().unwrap());
    let (url, named) = (format!("{}/admin/", django.origin), |name| config().home(home.path()).profile(name));
    let first = Session::new(named("work"));
    log_in(&first, &url, "admin", PASSWORD).await.is(Verified);
    first.close().await;
    Session::new(named("copy")).clone_profile("copy").source("work").await.is(Verified);
    for name in ["work", "copy"] {
        let later = Session::new(named(name));
        later.goto(&url).expect_text("Welcome, admin.").await.is(Verified);
        later.close().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn sixteen_sessions_in_one_browser_log_in_at_once() {
    let mut django = Server::start("django_admin.py", &["admin", PASSWORD]);
    for nth in 0..16 {
        django.ask(&format!(
            "INSERT INTO auth_user (username, password, is_superuser, is_staff, is_active, first_name, last_name, email, date_joined) \
             SELECT 'user{nth}', password, 1, 1, 1, '', '', '', date_joined FROM auth_user WHERE id = 1"
        ));
    }
    let browser = Browser::launch_with(config().timeout(Duration::from_secs(180))).await.unwrap();
    let work = async |nth: usize| {
        let (session, mark, is_right) = (browser.session(), format!("who={nth}."), !nth.is_multiple_of(4));
        let (url, mut events) = (format!("{}/admin/login/?next=/admin/%3F{mark}", django.origin), session.events());
        let verify =
            log_in(&session, &url, &format!("user{nth}"), if is_right { PASSWORD } else { "not the one" }).await;
        verify.is(if is_right { Verified } else { Failed });
        let cookies = serde_json::json!(session.export_state().await.unwrap().data).to_string();
        assert_eq!(cookies.matches("sessionid").count(), usize::from(is_right));
        session.close().await;
        let mut navigations = Vec::new();
        while let Some(event) = events.next().await {
            navigations.extend(if let Event::Navigation(news) = event { Some(news.url) } else { None });
        }
        navigations.retain(|url| url != "about:blank");
        assert!(navigations.len() == 2 && navigations.iter().all(|url| url.contains(&mark)), "{navigations:?}");
    };
    join_all((0..16).map(work)).await;
    assert_eq!(django.ask("SELECT count(*) FROM auth_user WHERE last_login IS NOT NULL")[0][0], 12);
}
