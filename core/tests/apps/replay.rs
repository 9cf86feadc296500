//! The Django job, recorded once and replayed on fresh databases.

use std::time::Instant;

use serde_json::json;
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::ops::Field;
use surehand::{Config, SecretName, SecretSource, Session};
use tempfile::TempDir;

use crate::django::{GRANTS, USERS};
use crate::server::Server;
use crate::support::{Judged, config, ref_in};

const PASSWORD: &str = "tide & lantern/47";
const LOG: &str = "SELECT object_repr, action_flag FROM django_admin_log ORDER BY id";
/// Django's log says only that permissions changed, and the user is gone by the end.
const KEEP_GRANTS: [&str; 2] = [
    "CREATE TABLE granted (username, codename)",
    "CREATE TRIGGER keep AFTER INSERT ON auth_user_user_permissions BEGIN INSERT INTO granted GRANTS; END",
];

pub async fn on_fresh_django(home: &TempDir) -> (Server, Session) {
    let mut django = Server::start("django_admin.py", &["admin", PASSWORD]);
    KEEP_GRANTS.iter().for_each(|sql| drop(django.ask(&sql.replace("GRANTS", GRANTS))));
    let config: Config =
        config().home(home.path()).secret("django", SecretSource::value(PASSWORD).origin(&django.origin));
    (django, Session::launch_with(config).await.unwrap())
}

/// As an agent does it: by the refs of snapshots, and with two mistakes.
pub async fn do_job(session: &Session, origin: &str) {
    let at = async |written: &str| ref_in(&session.snapshot().max_chars(0).await.unwrap().data.text, written);
    let click = async |written: &str| session.click(at(written).await).await;
    session.goto(format!("{origin}/admin/")).await.is(Verified);
    let wrong = vec![Field::text("Username", "admin"), Field::text("Password", "not the one")];
    session.fill_form(wrong).submit("Log in").await.is(Failed);
    session.fill_secret("Password", SecretName::new("django").unwrap()).await.is(Verified);
    click("button \"Log in\"").await.is(Changed);
    click("link \"Users\"").await.is(Changed);
    session.click("Add user").await.is(Changed);
    for (word, verdict) in [("qwerty123", Failed), ("maple=orbit 58!", Changed)] {
        let fields = [("Username", "clerk"), ("css=#id_password1", word), ("css=#id_password2", word)];
        session.fill_form(Vec::from(fields.map(|(field, text)| Field::text(field, text)))).await.is(Verified);
        click("button \"Save\"").await.is(verdict);
    }
    session.fill("css=#id_user_permissions_input", "view group").await.is(Verified);
    let permission = "Authentication and Authorization | group | Can view group";
    session.select("css=#id_user_permissions_from", permission).await.is(Verified);
    session.click("Choose selected user permissions").await.is(Changed);
    click("button \"Save\"").await.is(Changed);
    click("link \"clerk\"").await.is(Changed);
    session.click("link \"Delete\"").await.is(Changed);
    click("button \"Yes, I’m sure\"").await.is(Changed);
}

async fn record_and_replay(times: usize) {
    let home = TempDir::new().unwrap();
    let (django, session) = on_fresh_django(&home).await;
    session.record_start("staff").await.is(Verified);
    let began = Instant::now();
    do_job(&session, &django.origin).await;
    let recording_time = began.elapsed();
    let saved = session.record_stop().input("user", "clerk").input("filter", "view group");
    let recorded =
        saved.input("permission", "Authentication and Authorization | group | Can view group").await.unwrap().data;
    assert!(recorded.left_out.is_empty() && !recorded.yaml.contains("maple"), "{recorded:?}");
    println!("{}\nrecorded in {recording_time:.1?}", recorded.yaml);

    for nth in 0..times {
        let (mut django, session) = on_fresh_django(&home).await;
        let (user, (verb, model)) =
            (format!("zoë.{nth}"), [("add", "user"), ("change", "group"), ("view", "permission")][nth % 3]);
        let replay = session
            .replay("staff")
            .input("site", &django.origin)
            .input("user", &user)
            .input("password", "fern/ladder 31");
        let replay = replay.input("filter", format!("{verb} {model}"));
        let verify = replay
            .input("permission", format!("Authentication and Authorization | {model} | Can {verb} {model}"))
            .await
            .is(Verified);
        assert_eq!(verify.healed, []);
        assert_eq!(django.ask(LOG), json!([[user, 1], [user, 2], [user, 3]]));
        assert_eq!(django.ask("SELECT * FROM granted"), json!([[user, format!("{verb}_{model}")]]));
        assert_eq!(django.ask(USERS), json!([["admin"]]));
        println!("replayed in {} ms", verify.elapsed_ms);
    }
}

#[tokio::test]
async fn the_job_replays_with_other_inputs() {
    record_and_replay(1).await;
}

#[tokio::test]
#[ignore = "slow: `cargo xtask test apps` runs this"]
async fn the_job_replays_twenty_times_of_twenty() {
    record_and_replay(20).await;
}
