//! Logins, the API layer and read-only mode on real apps.

use serde_json::json;
use surehand::Verdict::{Changed, Failed, Observed, Verified};
use surehand::{Config, SecretName, SecretSource, Service, Session, Target, VaultKind};

use crate::server::Server;
use crate::support::{Judged, config};

const PASSWORD: &str = "tide & lantern/47";

fn name(text: &str) -> SecretName {
    SecretName::new(text).expect("a name")
}

/// With the secrets `right` and `wrong`.
fn with_passwords(server: &Server, username: &str) -> Config {
    let source = |password: &str| SecretSource::value(password).origin(&server.origin).username(username);
    config()
        .secret("right", source(PASSWORD))
        .secret("wrong", source("not the one 1"))
        .timeout(crate::thrifty_agent::PATIENCE)
}

#[tokio::test]
#[ignore = "slow: `cargo xtask test apps` installs Gitea and runs this"]
async fn gitea_is_entered_with_a_code_and_called_with_a_key_that_no_answer_held() {
    let (gitea, home) = (Server::start("gitea.py", &["ada", PASSWORD]), tempfile::tempdir().unwrap());
    let at = |path: &str| format!("{}{path}", gitea.origin);
    let config = with_passwords(&gitea, "ada").home(home.path()).vault(VaultKind::File).vault_passphrase("a phrase 47");
    let session = Session::new(config.service("gitea", Service::new(at("/api/v1")).auth("Authorization: token {key}")));
    session.login(name("wrong")).url(at("/")).await.says(Failed, "incorrect");
    session.login(name("right")).await.is(Verified);

    session.goto(at("/user/settings/security/two_factor/enroll")).await.is(Verified);
    session.vault_capture("css=.user-setting-content", name("seed")).totp(true).await.is(Verified);
    session.fill_secret("Passcode", name("seed")).await.is(Verified);
    session.click(Target::role("button", "Verify")).expect_text("has been successfully enrolled").await.is(Verified);

    session.goto(at("/user/settings/applications")).await.is(Verified);
    let steps = json!([
        { "op": "fill", "target": "Token Name", "text": "agent" },
        { "op": "check", "target": "css=[value='write:repository']" },
        { "op": "check", "target": "css=[value='write:user']" },
        { "op": "click", "target": { "role": "button", "name": "Generate Token" } },
        { "op": "vault_capture", "target": "css=.flash-info", "name": "gitea" },
    ]);
    let made = session.request(json!({ "op": "batch", "steps": steps })).await;
    let key = regex_lite::Regex::new("[0-9a-f]{40}").unwrap();
    assert!(made.ok && !key.is_match(&json!(made).to_string()), "{}", made.verify);
    let repository = || session.api("gitea", "/user/repos").body(json!({ "name": "notes" }));
    repository().await.says(Changed, "201");
    repository().await.says(Failed, "already exists");
    let read = session.api("gitea", "/repos/ada/notes").await.unwrap();
    assert_eq!((read.verify.verdict, &read.data.body.unwrap()["full_name"]), (Observed, &json!("ada/notes")));

    session.click("Profile and Settings").await.is(Changed);
    session.click("Sign Out").await.is(Changed);
    let login = |password| session.login(name(password)).totp(name("seed")).url(at("/user/login"));
    login("wrong").await.says(Failed, "incorrect");
    login("right").await.says(Verified, "signed in as \"ada\"");
    session.goto(at("/user/settings")).expect_text("Public Profile").await.is(Verified);
}

#[tokio::test]
#[ignore = "slow: `cargo xtask test apps` runs this"]
async fn django_is_unchanged_after_every_control_of_its_user_pages_is_clicked() {
    const CONTROLS: &str = ":is(a[href], button, input, select, summary):not([type=hidden])";
    let (mut django, folder) = (Server::start("django_admin.py", &["admin", PASSWORD]), tempfile::tempdir().unwrap());
    let (config, state) = (with_passwords(&django, "admin"), folder.path().join("state.json"));
    let users = format!("{}/admin/auth/user/", django.origin);
    let owner = Session::new(config.clone());
    owner.login(name("wrong")).url(&users).await.says(Failed, "correct username");
    owner.login(name("right")).await.is(Verified);
    owner.export_state().path(&state).await.unwrap();
    let mut data = || {
        let tables = django.ask("SELECT name FROM sqlite_master WHERE type = 'table'");
        let rows = |table: &serde_json::Value| django.ask(&format!("SELECT * FROM {}", table[0]));
        tables.as_array().unwrap().iter().map(rows).collect::<Vec<_>>()
    };
    let before = data();

    let (session, mut blocked) = (Session::new(config.storage_state(state).read_only(true)), 0);
    for page in ["", "add/", "1/change/", "1/password/", "1/history/", "1/delete/"].map(|path| format!("{users}{path}"))
    {
        session.goto(&page).await.is(Verified);
        let controls = session.query(CONTROLS).limit(1000).await.unwrap().data.elements;
        for (nth, _) in controls.iter().enumerate().filter(|(_, control)| !control.hidden) {
            session.goto(&page).await.is(Verified);
            let target = session.query(CONTROLS).limit(1000).await.unwrap().data.elements.remove(nth).reference;
            let verify = session.click(target).timeout(std::time::Duration::from_secs(2)).await.block();
            blocked += verify.failed_requests.iter().filter(|request| request.blocked).count();
        }
    }
    assert!(blocked >= 12, "only {blocked} writes were tried");
    assert_eq!(data(), before);
    owner.goto(format!("{users}1/change/")).await.is(Verified);
    owner.click(Target::role("button", "Save").exact()).await.is(Changed);
    assert_ne!(data(), before);
}
