//! The user's extensions and init scripts.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use surehand::Verdict::{Failed, Verified};
use surehand::{ErrorCode, Session};

use crate::support::{Browser, Judged, Site, config, refused};

fn file(folder: &Path, name: &str, text: &str) -> PathBuf {
    fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

/// It signs each page, and opens a tab as it is installed, as many do.
fn extension() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let manifest = json!({
        "manifest_version": 3, "name": "Signer", "version": "1", "background": { "service_worker": "worker.js" },
        "content_scripts": [{ "matches": ["<all_urls>"], "js": ["sign.js"], "run_at": "document_end" }],
    });
    file(folder.path(), "manifest.json", &manifest.to_string());
    file(
        folder.path(),
        "worker.js",
        "chrome.runtime.onInstalled.addListener(() => chrome.tabs.create({ url: 'about:blank' }))",
    );
    file(folder.path(), "sign.js", "document.body.append('Signed by the extension')");
    folder
}

#[tokio::test]
async fn init_scripts_run_in_order_before_the_scripts_of_every_page_frame_and_popup() {
    crate::needs!(EarlyPopups);
    let folder = tempfile::tempdir().unwrap();
    let first = file(folder.path(), "first.js", "\u{feff}window.order = ['first']; // a comment\r\n");
    let second = file(folder.path(), "second.js", "order.push('second')");
    let config = config().init_script(&first).init_script(second).init_script(first);
    let browser = Browser::configured(config, Site::new().await).await;
    let tell = |place: &str| format!("<p><script>document.write('{place} saw ' + order)</script></p>");
    browser.site.page("/frame", &tell("The frame")).page("/popup", &tell("The popup"));
    let opener = "<iframe src={{OTHER}}/frame></iframe><button onclick=window.open('/popup')>Open</button>";
    browser.show(&format!("{}{opener}", tell("The page"))).await;
    let page = browser.look().await;
    assert!(page.contains("The page saw first,second") && page.contains("The frame saw first,second"), "{page}");

    assert!(browser.click("Open").await.unwrap().ok);
    let popup = browser.tabs().await.unwrap().data.tabs.pop().unwrap();
    browser.assert_that().text("The popup saw first,second").tab(popup.id).await.is(Verified);
}

#[tokio::test]
async fn what_an_init_script_sends_is_judged_and_guarded() {
    crate::about!(Engine);
    let folder = tempfile::tempdir().unwrap();
    let source = "const Socket = WebSocket;
        window.save = () => fetch('/api/save?status=500', { method: 'POST' });
        window.talk = () => new Socket('ws://localhost:' + location.port + '/socket')";
    let config = config().init_script(file(folder.path(), "init.js", source)).deny_domains(["localhost"]);
    let browser = Browser::configured(config, Site::new().await).await;
    browser.show("<button onclick=save()>Save</button><button onclick=talk()>Talk</button>").await;
    browser.click("Save").await.says(Failed, "HTTP 500");
    let verify = browser.click("Talk").await.block();
    assert!(verify.failed_requests.iter().any(|request| request.blocked), "{verify}");
    assert_eq!(browser.site.count("GET /socket"), 0);
}

#[tokio::test]
async fn an_extension_works_on_the_first_page_and_its_own_tab_is_not_made_current() {
    crate::about!(Engine);
    let folder = extension();
    let browser = Browser::configured(config().extension(folder.path()), Site::new().await).await;
    browser.show("<button onclick=this.after('Saved')>Save</button>").await;
    assert!(browser.look().await.contains("Signed by the extension"));
    browser.click("Save").expect_text("Saved").await.is(Verified);
    assert!(browser.tabs().await.unwrap().data.tabs[0].current);
}

#[tokio::test]
async fn what_cannot_be_loaded_stops_the_start_and_is_named() {
    crate::about!(Engine);
    let (empty, extension) = (tempfile::tempdir().unwrap(), extension());
    let missing = config().init_script(empty.path().join("gone.js"));
    refused(Session::launch_with(missing).await, ErrorCode::InvalidConfig, "gone.js cannot be read");
    let mistyped = config().init_script(file(empty.path(), "typo.js", "let a = 1;\nlet b = (;"));
    refused(Session::launch_with(mistyped).await, ErrorCode::InvalidConfig, "typo.js has an error in line 2");
    refused(
        Session::launch_with(config().extension(empty.path())).await,
        ErrorCode::InvalidConfig,
        "Manifest file is missing",
    );
    let shared = surehand::Browser::launch_with(config().extension(extension.path())).await;
    refused(shared, ErrorCode::Unsupported, "takes no profile, attach or extensions");
}
