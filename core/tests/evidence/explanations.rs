//! Why a step got its verdict.

use std::fs;

use surehand::ErrorCode::NotFound;
use surehand::Verdict::{Failed, Observed, Verified};

use crate::support::{Judged, refused};
use crate::with_home;

#[tokio::test]
async fn a_step_is_explained_by_what_was_seen_with_no_secret_in_it() {
    let (browser, home) = with_home(|config| config.trace(true)).await;
    let page = "<input type=password id=key aria-label=Key><p id=out></p><button onclick=\"out.textContent = 'Saved ' + key.value;
        fetch('/api/pay?status=500&pw=' + key.value + '&access_token=a1b2c3d4e5', { method: 'POST', body: 'private body' })\">Pay</button>";
    browser.show(page).await;
    browser.fill("Key", "Zebra-horse-991").await.is(Verified);
    assert_eq!(browser.click("Pay").await.is(Failed).because, ["write_failed"]);
    browser.snapshot().await.is(Observed);

    let explained = browser.explain().await.unwrap().data;
    for line in ["Step 3: click button \"Pay\"", "(write, failed)", "* fault   write_failed", "  effect  page_changed"]
    {
        assert!(explained.text.contains(line), "no {line} in:\n{}", explained.text);
    }
    assert_eq!(explained.observation.unwrap()["requests"][0]["status"], 500);
    let kept = fs::read_to_string(home.path().join("traces").join(explained.trace).join("trace.jsonl")).unwrap();
    for secret in ["Zebra-horse", "a1b2c3d4e5", "private body"] {
        assert!(!kept.contains(secret) && !explained.text.contains(secret), "{secret} in {kept}");
    }
    assert!(browser.explain().step(2).await.unwrap().data.text.contains("* proof   value_kept"));
    refused(browser.explain().step(9).await, NotFound, "has no step 9");
}

#[tokio::test]
async fn a_trace_with_no_observations_still_opens() {
    let (browser, home) = with_home(|config| config).await;
    let step = r#"{"step":{"number":1,"at":"2026-11-01T10:00:00.000Z","op":"click","reads":false,"is_job":false,"subject":"button \"Pay\"","fields":{},"tab":"t1","outline":null,"error":null,"verify":{"verdict":"changed","reason":"\"Paid\" appeared","elapsed_ms":9}}}"#;
    let folder = home.path().join("traces/20261101-100000-a1");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("trace.jsonl"), format!("{{\"trace\":{{\"version\":1}}}}\n{step}\n\"end\"\n")).unwrap();
    let text = browser.explain().await.unwrap().data.text;
    assert!(text.contains("changed: \"Paid\" appeared") && text.contains("no observation"), "{text}");
}
