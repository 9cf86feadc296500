//! Requests as a HAR file.

use std::fs;

use serde_json::{Value, json};
use surehand::ErrorCode;
use surehand::Verdict::Verified;

use crate::support::{Browser, Judged, refused};

const LOGIN: &str = r#"<form method=post action="/api/in?to=/home"><input name=user value=ada>
    <input aria-label=Password type=password name=pw><button>Sign in</button></form>"#;
const HOME: &str = r#"<button onclick="save()">Save</button><script>
    document.cookie = 'sid=cookie-4f9d1c';
    const save = () => fetch('/api/notes?page=2&access_token=Zk81hQp2Lm94XcVb7Tn3&delay=50', {
      method: 'PUT', body: JSON.stringify({ note: 'Milk', refresh_token: 'r-77aa' }),
      headers: { Authorization: 'Bearer abc-123', 'X-Shop': 'shop-key-9', 'Content-Type': 'application/json' },
    }).then(() => fetch('http://127.0.0.1:1/gone'));
</script>"#;

fn header<'a>(message: &'a Value, name: &str) -> &'a Value {
    let mut headers = message["headers"].as_array().unwrap().iter();
    &headers.find(|header| header["name"].as_str().unwrap().eq_ignore_ascii_case(name)).unwrap()["value"]
}

#[tokio::test]
async fn it_has_each_hop_with_its_bodies_and_no_credential() {
    let (browser, folder) = (Browser::showing(LOGIN).await, tempfile::tempdir().unwrap());
    browser.site.page("/home", HOME);
    browser.fill("Password", "Zebra-horse-991").await.is(Verified);
    browser.click("Sign in").expect_url("/home").await.is(Verified);
    browser.click("Save").await.block();

    let path = folder.path().join("job.har");
    let saved = browser.export_har(&path).await.unwrap().data;
    let text = fs::read_to_string(&path).unwrap();
    for secret in ["horse", "cookie-4f9d1c", "Zk81hQp2", "r-77aa", "abc-123", "shop-key-9"] {
        assert!(!text.contains(secret), "{secret} in {text}");
    }
    let har: Value = serde_json::from_str(&text).unwrap();
    let entries = har["log"]["entries"].as_array().unwrap();
    assert_eq!(entries.len(), saved.entries);
    let entry = |end: &str| entries.iter().find(|it| it["request"]["url"].as_str().unwrap().ends_with(end)).unwrap();

    let (login, home) = (entry("/api/in?to=/home"), entry(&browser.site.url("/home")));
    assert_eq!(
        login["request"]["postData"],
        json!({ "mimeType": "application/x-www-form-urlencoded", "text": "user=ada&pw=(hidden)" })
    );
    assert_eq!([&login["response"]["status"], &login["response"]["redirectURL"]], [&json!(303), &json!("/home")]);
    assert_eq!([&home["request"]["method"], &home["request"]["postData"]], [&json!("GET"), &Value::Null]);

    let save = entry("delay=50");
    assert_eq!(save["request"]["queryString"][0], json!({ "name": "page", "value": "2" }));
    assert_eq!(save["request"]["postData"]["text"], r#"{"note":"Milk","refresh_token":"(hidden)"}"#);
    assert_eq!([header(&save["request"], "authorization"), header(&save["request"], "x-shop")], ["(hidden)"; 2]);
    assert_eq!(
        save["response"]["content"],
        json!({ "mimeType": "application/json; charset=utf-8", "text": "{}", "size": 2 })
    );
    assert!(save["timings"]["wait"].as_f64().unwrap() > 0.0, "{save}");
    assert!(login["startedDateTime"].as_str() < save["startedDateTime"].as_str());

    let lost = &entry("/gone")["response"];
    assert_eq!([&lost["status"], &lost["_error"]], [&json!(0), &json!("net::ERR_UNSAFE_PORT")]);

    assert_eq!(browser.export_har(folder.path().join("part.har")).url("/notes").await.unwrap().data.entries, 1);
    refused(browser.export_har(&path).await, ErrorCode::InvalidRequest, "exists already");
    refused(browser.export_har(folder.path().join("notes.docx")).await, ErrorCode::InvalidRequest, ".har");
}

#[tokio::test]
async fn a_credential_is_masked_under_any_name_even_after_sign_out_and_fetched_html_is_left_out() {
    let script = r#"<button onclick="use()">Save</button><script>
        const [key, session] = ['9944b09199c62bcf9418ad846dd0e4bb', '51f0c2d7e8a94b36a1d07c55e2f3b841'];
        document.cookie = 'visit=' + session;
        const use = () => fetch('/api/notes', {
          method: 'POST', headers: { Authorization: 'Token ' + key }, body: JSON.stringify({ key, result: session }),
        }).then(() => (document.cookie = 'visit=; max-age=0', fetch('/part'))).then((response) => response.text());
    </script>"#;
    let (browser, folder) = (Browser::showing(script).await, tempfile::tempdir().unwrap());
    browser.site.page("/part", "<meta name=csrf content=form-guard-77>");
    browser.click("Save").await.block();

    let path = folder.path().join("job.har");
    browser.export_har(&path).await.unwrap();
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("/part") && text.contains(r#"{\"key\":\"(hidden)\",\"result\":\"(hidden)\"}"#), "{text}");
    assert!(!text.contains("form-guard-77"), "{text}");
}
