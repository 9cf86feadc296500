use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use surehand::Verdict::{Failed, Verified};
use surehand::evidence::NoteTemplate::{CiTriage, FlagAudit};

use crate::support::Judged;
use crate::with_home;

const BUILD: &str = "<title>Build 7</title><h1>Build 7</h1><p>Lint passed<p>Tests failed: &lt;b&gt;3&lt;/b&gt;\
    <label><input type=checkbox checked>Fast lane</label><img src=/lost.png><p style='margin-top: 2000px'>The end\
    <script>console.error('no runner'); fetch('/api/seen', { method: 'POST' })</script>";

#[tokio::test]
async fn a_bundle_has_what_was_seen_and_its_hashes_and_nothing_was_written() {
    let (browser, _home) = with_home(|config| config).await;
    browser.show("<p>Mine").await;
    let url = browser.site.page("/build", BUILD).url("/build");
    let outcome = browser.collect_evidence(&url).template(CiTriage).title("../Why red").await.unwrap();
    assert_eq!(outcome.verify.verdict, Verified, "{outcome:?}");
    let read = |name: &str| fs::read(outcome.data.folder.join(name)).unwrap();
    let note = String::from_utf8(read("note.md")).unwrap();
    let expected = ["Why red", "- Tests failed: &lt;b&gt;3", "no runner", "/lost.png", "/api/seen"];
    assert!(expected.iter().all(|words| note.contains(words)) && !note.contains("Lint"), "{note}");
    assert!(read("page.txt").ends_with(b"The end"));
    assert!(u32::from_be_bytes(read("screenshot.png")[20..24].try_into().unwrap()) > 2000);
    let manifest: Value = serde_json::from_slice(&read("manifest.json")).unwrap();
    assert_eq!((&manifest["files"], outcome.data.files.len()), (&json!(outcome.data.files), 6));
    for file in &outcome.data.files {
        assert_eq!(
            file.sha256,
            String::from_iter(Sha256::digest(read(&file.name)).iter().map(|byte| format!("{byte:02x}")))
        );
    }

    let flags = browser.collect_evidence(&url).template(FlagAudit).await.unwrap().data.folder;
    assert!(fs::read_to_string(flags.join("note.md")).unwrap().contains("checkbox \"Fast lane\" checked"));
    assert_eq!(browser.site.count("POST"), 0);
    assert_eq!(browser.tabs().await.unwrap().data.tabs.len(), 1);
    browser.assert_that().text("Mine").await.unwrap();
}

#[tokio::test]
async fn an_error_page_or_a_login_wall_is_not_passed_off_as_the_page() {
    let (browser, _home) = with_home(|config| config).await;
    browser.collect_evidence(browser.site.url("/gone")).await.says(Failed, "404");
    browser.site.page("/login", crate::monitors::LOGIN);
    browser.collect_evidence(browser.site.url("/private?to=/login")).await.says(Failed, "login wall");
}

#[tokio::test]
async fn a_download_is_kept() {
    let (browser, _home) = with_home(|config| config).await;
    browser
        .site
        .page("/", "<p>Your export<a id=it href=/export?file=rows.csv></a><script>onload = () => it.click()</script>");
    let bundle = browser.collect_evidence(browser.site.url("/")).await.unwrap().data;
    assert_eq!(
        fs::read_to_string(bundle.folder.join("downloads/rows.csv")).ok().as_deref(),
        Some("a,b\n"),
        "{bundle:?}"
    );
}
