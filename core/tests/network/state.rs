//! Cookies and local storage, out of one session and into another.

use std::fs;

use serde_json::{Value, json};
use surehand::ErrorCode::{InvalidRequest, NotFound};
use surehand::Session;
use surehand::Verdict::{Failed, Observed, Verified};

use crate::refused;
use crate::support::{Browser, Judged, Site, config};

crate::needs!(OwnStorage);

fn cookie(name: &str, domain: &str) -> Value {
    json!({
        "name": name, "value": "crumb", "domain": domain, "path": "/", "expires": -1,
        "httpOnly": false, "secure": false, "sameSite": "Lax",
    })
}

fn stored(origin: &str, value: &str) -> Value {
    json!({ "origin": origin, "localStorage": [{ "name": "key", "value": value }] })
}

#[tokio::test]
async fn a_state_is_exported_with_origins_that_are_closed_and_starts_another_session() {
    let browser =
        Browser::showing("<script>document.cookie = 'sid=crumb'; localStorage.setItem('key', 'é\"')</script>").await;
    browser.site.page("/b", "<script>localStorage.setItem('key', 'b')</script>").page("/", "");
    browser.goto(browser.site.other("/b")).await.is(Verified);
    let mut events = browser.events();

    let origins = [stored(&browser.site.origin, "é\""), stored(&browser.site.other(""), "b")];
    let expected = json!({ "cookies": [cookie("sid", "127.0.0.1")], "origins": origins });
    assert_eq!(browser.export_state().await.unwrap().data.state.unwrap().to_string(), expected.to_string());
    assert_eq!(browser.site.count("GET /") - browser.site.count("GET /favicon"), 2);
    assert!(matches!(events.next().await, Some(surehand::Event::Call(_))), "a tab was seen to open");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("auth/state.json");
    assert_eq!(browser.export_state().path(&path).await.unwrap().data.state, None);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777, 0o600);

    let second = Browser::configured(config().storage_state(&path), browser.site).await;
    assert_eq!(second.export_state().await.unwrap().data.state, Some(expected));
    second.show("<script>const found = [document.cookie, localStorage.getItem('key')]</script>").await;
    assert_eq!(second.value_of("found").await, json!(["sid=crumb", "é\""]));
}

#[tokio::test]
async fn an_import_is_read_back() {
    let browser = Browser::showing("<script>localStorage.setItem('own', 'kept')</script>").await;
    let with = |name: &str, changes: Value| {
        let mut cookie = cookie(name, ".shop.test");
        cookie.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        cookie
    };
    let partitioned =
        with("chip", json!({ "secure": true, "_crHasCrossSiteAncestor": true, "partitionKey": "https://a.test" }));
    let text = "'); throw 1 // </script>\u{2028}";
    let state = json!({
        "cookies": [partitioned, with("old", json!({ "expires": 5 })), with("far", json!({ "expires": 4e9, "httpOnly": true }))],
        "origins": [stored(&browser.site.url("/path"), text), stored("http://shop.test", "a"), stored("https://shop.test", "b")],
    });
    let verify = browser.import_state().state(state).await.says(Verified, "1 cookie had expired");
    assert!(verify.reason.contains("2 cookies and the local storage of 3 origins"), "{verify}");
    assert_eq!(browser.value_of("[localStorage.own, localStorage.getItem('key')]").await, json!(["kept", text]));
    let exported = browser.export_state().await.unwrap().data.state.unwrap();
    assert!(exported["cookies"].as_array().unwrap().contains(&partitioned), "{exported:#}");

    let unfit = json!({
        "cookies": [with("loose", json!({ "sameSite": "None" })), with("__Host-x", json!({})), with("fine", json!({}))],
        "origins": [stored("https://big.test", &"x".repeat(6 << 20))],
    });
    let reason = browser.import_state().state(unfit).await.is(Failed).reason;
    assert!(["loose", "__Host-x", "big.test"].iter().all(|name| reason.contains(name)), "{reason}");
    assert!(!reason.contains("fine") && !reason.contains("crumb"), "{reason}");
    browser.tabs().await.says(Observed, "1 tab");
}

#[tokio::test]
async fn a_file_is_read_as_people_save_it_or_its_fault_is_named() {
    let browser = Browser::on(Site::new().await).await;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    let import = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        browser.import_state().path(&path)
    };
    refused(browser.import_state().path(&path).await, NotFound, "there is no file");
    refused(Session::launch_with(config().storage_state(&path)).await, NotFound, "there is no file");
    refused(browser.import_state().path(folder.path()).await, InvalidRequest, "is not a file");
    refused(browser.export_state().path(folder.path()).await, InvalidRequest, "cannot be written");
    let manifest = folder.path().join("package.json");
    fs::write(&manifest, r#"{"name":"shop"}"#).unwrap();
    refused(browser.export_state().path(&manifest).await, InvalidRequest, "package.json");
    fs::write(&manifest, "").unwrap();
    for _ in 0..2 {
        browser.export_state().path(&manifest).await.unwrap();
    }
    refused(browser.import_state().await, InvalidRequest, "exactly one");

    let good = format!("{:#}", json!({ "cookies": [cookie("sid", "shop.test")], "origins": [] }));
    let utf16: Vec<_> = format!("\u{feff}{good}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, words) in [
        (&good.as_bytes()[..70], "is not JSON: EOF"),
        (&utf16, "not text in UTF-8"),
        (b"[]", "not an object with `cookies`"),
        (good.replace("-1", "\"crumb\"").as_bytes(), "at `cookies[0].expires`"),
        (good.replace("domain", "url").as_bytes(), "missing field `domain`"),
        (br#"{"origins": [{"origin": "file:///"}]}"#, "at `origins[0].origin`"),
    ] {
        assert!(!refused(import(bytes).await, InvalidRequest, words).contains("crumb"));
    }
    browser.export_state().await.says(Observed, "0 cookies");
    import(format!("\u{feff}{}\r\n", good.replace('\n', "\r\n")).as_bytes()).await.says(Verified, "1 cookie");
}

#[tokio::test]
async fn the_first_answer_says_what_the_sessions_state_could_not_give() {
    let folder = tempfile::TempDir::new().unwrap();
    let cookie = json!({ "name": "id", "value": "1", "domain": "127.0.0.1", "expires": 1000 });
    let origin = json!({ "origin": "http://127.0.0.1", "opfs": [{}] });
    let (file, state) =
        (folder.path().join("state.json"), json!({ "cookies": [cookie], "origins": [origin], "credentials": [{}] }));
    std::fs::write(&file, state.to_string()).unwrap();
    let browser = Browser::configured(config().storage_state(file), Site::new().await).await;
    let late = browser.tabs().await.unwrap().verify.late.join("; ");
    assert!(["1 cookie had expired", "OPFS", "passkeys"].iter().all(|words| late.contains(words)), "{late}");
    assert_eq!(browser.tabs().await.unwrap().verify.late, [""; 0]);
}
