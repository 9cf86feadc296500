use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use surehand::ErrorCode::{InvalidRequest, NotFound, Storage};
use surehand::Verdict::{Changed, Failed, NotDone, Observed, Verified};
use surehand::evidence::ReportFormat::{Json, Markdown};
use surehand::{ApprovalMode, Session};
use tempfile::TempDir;

use crate::support::{Browser, Judged, config, refused};
use crate::with_home;

const HOSTILE: &str = "</title></svg><img src=/seen onerror=alert(1)> ![x](/seen)";
const FORM: &str = "<input aria-label=Name><input type=password aria-label=Key>\
    <button onclick='said.textContent = document.querySelector(`input`).value'>Say</button><p id=said></p>\
    <button onclick='fetch(`/api/pay?status=500`, { method: `POST` })'>Retry</button><button>Delete account</button>";

async fn steps_of(session: &Session) -> Vec<Value> {
    let text = session.report().format(Json).await.unwrap().data.text.unwrap();
    serde_json::from_value(serde_json::from_str::<Value>(&text).unwrap()["steps"].take()).unwrap()
}

fn lines_in(home: &Path) -> PathBuf {
    home.join("traces").read_dir().unwrap().next().unwrap().unwrap().path().join("trace.jsonl")
}

#[tokio::test]
async fn nothing_is_traced_until_it_is_asked_for() {
    let (browser, _home) = with_home(|config| config).await;
    browser.show(FORM).await;
    refused(browser.report().await, NotFound, "no trace");
    browser.trace_start().await.is(Verified);
    browser.fill("Name", "Ada").await.is(Verified);
    let steps = steps_of(&browser).await;
    assert_eq!(json!([steps.len(), steps[0]["op"], steps[0]["fields"]["text"]]), json!([1, "fill", "Ada"]));
    assert!(fs::read(steps[0]["picture"].as_str().unwrap()).unwrap().starts_with(b"\xff\xd8"));
}

#[tokio::test]
async fn a_report_keeps_page_text_as_text_and_shows_what_was_refused() {
    let (browser, _home) = with_home(|config| config.trace(true).approvals(ApprovalMode::Ask)).await;
    browser.on_approval(|_| async { false });
    browser.show(FORM).await;
    browser.fill("Name", HOSTILE).await.is(Verified);
    browser.click("Say").await.is(Changed);
    browser.click("Retry").await.is(Failed);
    browser.click("Delete account").await.is(NotDone);
    let markdown = browser.report().format(Markdown).await.unwrap().data.text.unwrap();
    assert!(markdown.contains("5 calls, 2 not ok") && markdown.contains("(not approved)"), "{markdown}");
    assert!(markdown.contains("&lt;img") && !markdown.contains('<') && !markdown.contains("![x]"), "{markdown}");

    // Without its policy, so that only the escaping is tried.
    let html = fs::read_to_string(browser.report().await.unwrap().data.path.unwrap()).unwrap();
    let browser = Browser::showing(&html.replace("Content-Security-Policy", "none")).await;
    let seen = "[document.querySelectorAll('img, script').length, document.querySelectorAll('nav li').length]";
    assert_eq!(browser.value_of(seen).await, json!([0, 2]));
    browser.assert_that().text("<img src=/seen").await.unwrap();
    assert_eq!(browser.site.count("GET /seen"), 0);
}

#[tokio::test]
async fn a_password_is_not_kept_even_if_it_never_reached_its_field() {
    let (browser, home) = with_home(|config| config.trace(true)).await;
    browser.show(FORM).await;
    browser.fill("Pasword", "misaimed-otter").timeout(std::time::Duration::from_millis(200)).await.is(NotDone);
    browser.fill("Key", "landed-heron").await.is(Verified);
    browser.fill("Key", "k9").await.is(Verified);
    browser.press("pressed-vole").await.is(NotDone);
    let url = browser.site.url("/?access_token=given-marten").replace("://", "://ada:login-stoat@");
    browser.goto(&url).await.is(Verified);
    assert_eq!(steps_of(&browser).await.len(), 6);
    let bundle = browser.collect_evidence(url).await.unwrap().data.folder;
    let files = [lines_in(home.path()), bundle.join("note.md"), bundle.join("manifest.json")];
    let lines = files.map(|path| fs::read_to_string(path).unwrap()).concat();
    assert!(
        ["otter", "heron", "k9", "vole", "marten", "stoat"].iter().all(|secret| !lines.contains(secret)),
        "{lines}"
    );
}

#[tokio::test]
async fn a_card_that_was_typed_is_not_kept() {
    let (browser, home) = with_home(|config| config.trace(true)).await;
    let grouping = r"value = value.replace(/(\d{4})(?=\d)/g, '$1\u00a0')";
    let form = format!(
        "<input aria-label='Card number' oninput=\"{grouping}\"><input aria-label=CVC oninput='defaultValue = value'>\
         <input aria-label=IMEI>"
    );
    browser.show(&form).await;
    browser.fill("Card number", "5105105105105100").await.says(Verified, "in groups");
    browser.fill("CVC", "918").await.is(Verified);
    browser.fill("IMEI", "490154203237518").await.says(Verified, "490154203237518");
    assert_eq!(steps_of(&browser).await.len(), 4);
    let kept = fs::read_to_string(lines_in(home.path())).unwrap();
    let is_clean = |told: &str| !["5105 1", "5105\u{a0}1", "51051051", "\"918"].iter().any(|it| told.contains(it));
    assert!(is_clean(&kept), "{kept}");
    // A server may send the form back as it was filled.
    for _ in 0..2 {
        let html = browser.html().await.unwrap().data.html;
        let described = browser.describe("CVC").await.unwrap().data;
        let queried = browser.query("input").attributes(["value"]).await.unwrap().data;
        let extracted = browser.extract().await.unwrap().data.markdown;
        let told = format!("{html} {described:?} {queried:?} {extracted}");
        assert!(is_clean(&told) && !extracted.contains("918"), "{told}");
        browser.show("<input aria-label=CVC value=918>").await;
    }
    browser.show("<input placeholder=0000 name=cc_number><input placeholder=123 id=cardCvv><input aria-label='Card number 2'>").await;
    for (field, digits) in [("0000", "4111111111111111"), ("123", "456"), ("Card number 2", "3412")] {
        browser.fill(field, digits).await.says(Verified, "holds what was typed");
    }
}

#[tokio::test]
async fn a_trace_that_was_cut_short_still_renders_and_a_later_format_is_refused() {
    let (browser, home) = with_home(|config| config.trace(true)).await;
    browser.show(FORM).await;
    browser.click("Retry").await.is(Failed);
    browser.close().await;
    let (path, later) = (lines_in(home.path()), Session::new(config().home(home.path())));
    let whole = fs::read_to_string(&path).unwrap();
    let markdown = async || later.report().format(Markdown).await.map(|it| it.data.text.unwrap());
    assert!(!markdown().await.unwrap().contains("Note:"));

    fs::write(&path, &whole[..whole.find(r#""op":"click""#).unwrap()]).unwrap();
    let cut = markdown().await.unwrap();
    assert!(["1. goto", "is damaged", "cut short"].iter().all(|words| cut.contains(words)), "{cut}");
    later.report().await.is(Verified);

    fs::write(&path, whole.replacen("\"version\":1", "\"version\":2", 1)).unwrap();
    refused(markdown().await, Storage, "version");
    assert_eq!(later.trace_list().await.unwrap().data.problems.len(), 1);
}

#[tokio::test]
async fn a_trace_that_cannot_be_written_fails_with_a_message_and_the_action_does_not() {
    let (browser, home) = with_home(|config| config).await;
    fs::write(home.path().join("traces"), "not a folder").unwrap();
    browser.show(FORM).await;
    refused(browser.trace_start().await, Storage, "has stopped");
    let verify = browser.fill("Name", "Ada").await.is(Verified);
    assert!(verify.pending.iter().any(|it| it.contains("has stopped")), "{verify:?}");
}

#[tokio::test]
async fn only_the_latest_hundred_traces_are_kept() {
    let (browser, home) = with_home(|config| config).await;
    for nth in 0..120 {
        let folder = home.path().join(format!("traces/2001-{nth:03}"));
        fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join("trace.jsonl"), "")).unwrap();
    }
    browser.trace_start().await.is(Verified);
    let traces = browser.trace_list().await.unwrap().data.traces;
    assert_eq!((traces.len(), &*traces[99].name), (100, "2001-021"));
}

#[tokio::test]
async fn a_gif_has_a_frame_for_each_picture_and_a_browser_shows_it() {
    let ((browser, _home), folder) =
        (with_home(|config| config.trace(true).allow_schemes(["file"])).await, TempDir::new().unwrap());
    browser.show(FORM).await;
    browser.click("Retry").await.is(Failed);
    browser.status().await.is(Observed);
    refused(browser.gif(folder.path().join("notes.txt")).await, InvalidRequest, "does not end in .gif");
    let path = folder.path().join("job.gif");
    browser.gif(&path).await.says(Verified, "shows 2 of");
    let notes = folder.path().join("notes.md");
    fs::write(&notes, "Mine").unwrap();
    refused(browser.gif(&path).await, InvalidRequest, "exists already");
    refused(browser.report().path(&notes).await, InvalidRequest, "exists already");
    assert_eq!(fs::read_to_string(&notes).unwrap(), "Mine");
    let film = folder.path().join("mine.webm");
    fs::rename(notes, &film).unwrap();
    refused(browser.video_start(&film).await, InvalidRequest, "exists already");
    browser.goto(format!("file://{}", path.display())).await.is(Verified);
    assert_eq!(browser.value_of("document.images[0].naturalWidth").await, 800);
}
