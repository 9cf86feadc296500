//! Domains, schemes, keys, uploads, rates, and the policy's floor.

use surehand::ErrorCode::{Denied, InvalidConfig, RateLimited, ReadOnly};
use surehand::Verdict::{Failed, Verified};
use surehand::{Config, Pace, Session};

use crate::Account;
use crate::support::{Judged, config, refused};

#[tokio::test]
async fn no_request_reaches_a_domain_that_is_not_allowed() {
    crate::needs!(NetworkGuard);
    let policies: [fn(Config) -> Config; 2] =
        [|it| it.allow_domains(["127.0.0.1"]), |it| it.deny_domains(["LocalHost"])];
    for policy in policies {
        let account = Account::with(policy).await;
        let far = account.site.other("/api/far");
        let page = format!(
            "<img src={far}><iframe src={far}></iframe><link rel=prefetch href={far}><a href={far}>Away</a>\
            <a href={far} target=_blank>Aside</a><a href='/?to={far}'>Round</a>\
            <script type=speculationrules>{{\"prefetch\": [{{\"urls\": [\"{far}\"]}}]}}</script>\
            <script>fetch('{far}'); new WebSocket('{far}')</script>"
        );
        account.show(&page).await;
        refused(account.goto(&far).await, Denied, "no request to localhost");
        refused(account.new_tab().url(&far).await, Denied, "no request to localhost");
        for link in ["Away", "Round"] {
            let outcome = account.click(link).await.unwrap();
            assert_eq!((outcome.verify.verdict, outcome.error.map(|it| it.code)), (Failed, Some(Denied)), "{link}");
        }
        account.click("Aside").await.is(Failed);
        account.close().await;
        assert_eq!(account.site.count("GET /api/far"), 0);
    }
}

#[tokio::test]
async fn schemes_keys_and_files_are_refused_until_the_operator_allows_them() {
    crate::needs!(FileUrls);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.html");
    std::fs::write(&file, "<input type=file aria-label=Photo>").unwrap();
    let (address, inner) = (format!("file://{}", file.display()), folder.path().join("inner"));
    std::fs::create_dir(&inner).unwrap();

    let account = Account::with(|config| config.upload_folders([&inner])).await;
    for url in [&*address, " JavaScript:alert(1)", "chrome://version", "about:version"] {
        refused(account.goto(url).await, Denied, "allow_schemes");
    }
    account.show("<input type=file aria-label=Photo>").await;
    refused(account.press("a Control+Shift+W").await, Denied, "allow_closing_keys");
    refused(account.upload("Photo", inner.join("../a.html")).await, Denied, "outside the folders");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&file, inner.join("link")).unwrap();
        refused(account.upload("Photo", inner.join("link")).await, Denied, "outside the folders");
    }
    refused(account.export_state().path(account.home.path().join("config.toml")).await, Denied, "surehand's own state");

    let account =
        Account::with(|config| config.allow_schemes(["file", "javascript"]).upload_folders([folder.path()])).await;
    account.goto(address).await.is(Verified);
    account.upload("Photo", file).await.is(Verified);
    account.goto("javascript:document.body.append('Ran')").expect_text("Ran").await.is(Verified);
}

#[tokio::test]
async fn actions_count_against_a_limit_and_reads_do_not() {
    let account = Account::with(|config| config.tab_actions_per_minute(2).pace(Pace::Human)).await;
    account.show("<input aria-label=Name onkeydown='keys.append(event.key)'><p id=keys>Keys ").await;
    account.look().await;
    account.fill("Name", "ada").expect_text("Keys ada").await.is(Verified);
    let error = account.fill("Name", "bo").await.unwrap_err().error().cloned().unwrap();
    assert!(error.code == RateLimited && error.retry_after_ms.is_some_and(|wait| wait <= 60_001), "{error:?}");
    account.look().await;
    account.new_tab().url(account.site.url("/")).await.is(Verified);
}

#[tokio::test]
async fn the_file_is_a_floor_and_a_broken_one_stops_the_session() {
    crate::about!(Engine);
    let home = tempfile::tempdir().unwrap();
    let session = |text: &str| {
        std::fs::write(home.path().join("config.toml"), text).unwrap();
        Session::new(config().home(home.path()).read_only(false).read_only_allow(["/*"]))
    };
    let held = session("\u{feff}# Mine\r\nRead-Only = true\r\n");
    refused(held.fill("Name", "a").await, ReadOnly, "read-only");
    assert_eq!(held.status().await.unwrap().data.policy.read_only_allow, Some(Vec::new()));
    for (text, words) in [
        ("readonly = true", "did you mean read_only?"),
        ("read_only = yes", "line 1 of"),
        ("[policy]\nread_only = true", "no option \"policy\""),
        ("deny_domains = ['a.test/admin']", "deny_domains cannot hold"),
        ("version = 2", "format version 2"),
    ] {
        refused(session(text).goto("about:blank").await, InvalidConfig, words);
    }
}
