//! Uploads and downloads.

use std::fs;
use std::path::PathBuf;

use surehand::ErrorCode;
use surehand::Verdict::{Changed, Failed, NotDone, Verified};
use tempfile::TempDir;

use crate::support::{Browser, Judged};

const UPLOADS: &str = "<label>Photo <input type=file></label>
    <label>Papers <input type=file multiple hidden></label>
    <button id=attach>Attach</button><button onclick=\"this.after('Opened')\">Menu</button>
    <div id=zone style='height:60px'>Drop here</div><p>Plain text</p>
    <label>Avatar <input type=file onchange=\"out.className = 'error'; out.textContent = 'Error: this type is not allowed'\"></label>
    <p id=out role=status></p>
    <script>
      const show = async ([file]) => (out.textContent = `Got ${file.name}: ${await file.text()}`);
      attach.onclick = () => Object.assign(document.createElement('input'), { type: 'file', onchange: (it) => show(it.target.files) }).click();
      zone.ondragover = (event) => event.preventDefault();
      zone.ondrop = (event) => (event.preventDefault(), show(event.dataTransfer.files));
    </script>";

fn two_files() -> (TempDir, PathBuf, PathBuf) {
    let folder = TempDir::with_prefix("files").expect("a temporary folder");
    let [a, b] = ["ä 1.txt", "b.txt"].map(|name| folder.path().join(name));
    fs::write(&a, "alpha").and_then(|()| fs::write(&b, "beta")).expect("two files");
    (folder, a, b)
}

#[tokio::test]
async fn files_go_to_a_field_a_chooser_or_a_drop_zone() {
    let (browser, (_folder, a, b)) = (Browser::showing(UPLOADS).await, two_files());
    browser.upload("Photo", &a).await.says(Verified, "ä 1.txt");
    browser.upload("Papers", [&a, &b]).await.says(Verified, "b.txt");
    browser.click("Attach").await.says(Changed, "file chooser");
    browser.upload("Attach", &a).await.says(Changed, "alpha");
    browser.upload("Drop here", &b).await.says(Changed, "beta");
    browser.upload("Drop here", &a).drop(true).await.says(Changed, "alpha");
}

#[tokio::test]
async fn an_upload_that_cannot_work_says_why() {
    let (browser, (folder, a, b)) = (Browser::showing(UPLOADS).await, two_files());
    let missing = browser.upload("Photo", folder.path().join("none.txt")).await.unwrap_err();
    assert_eq!((missing.code(), missing.verify().verdict), (ErrorCode::NotFound, NotDone));
    browser.upload("Photo", folder.path()).await.says(NotDone, "is not a file");
    browser.upload("Photo", [&a, &b]).await.says(NotDone, "one file only");
    browser.upload("Plain text", &a).await.says(Failed, "takes no files");
    browser.upload("Menu", &a).await.says(Failed, "no file chooser");
    browser.upload("Avatar", &a).await.says(Failed, "not allowed");
    assert_eq!(browser.tabs().await.unwrap().data.tabs.len(), 1);
}

#[tokio::test]
async fn a_download_is_listed_and_saved_without_overwriting() {
    let browser = Browser::showing("<a href=/?file=report.csv>Report</a> <a href=/?file=other.txt>Other</a>").await;
    let folder = TempDir::with_prefix("files").unwrap();
    let inner = folder.path().join("new");
    browser.save_download(&inner).await.says(NotDone, "no download");
    browser.click("Report").expect_download("report").await.is(Verified);
    browser.click("Other").await.says(Changed, "downloaded");

    let listed = browser.downloads().await.unwrap().data.downloads;
    assert_eq!(listed.iter().map(|file| &file.name).collect::<Vec<_>>(), ["report.csv", "other.txt"]);
    assert_eq!(browser.save_download(&inner).await.unwrap().data.path, inner.join("other.txt"));
    browser.save_download(&inner).timeout(std::time::Duration::from_millis(200)).await.says(NotDone, "left to save");
    for name in ["report.csv", "report (2).csv"] {
        let saved = browser.save_download(&inner).name("report").await.unwrap().data;
        assert_eq!((fs::read_to_string(&saved.path).unwrap().as_str(), saved.path), ("a,b\n", inner.join(name)));
    }
}

#[tokio::test]
async fn a_download_outlives_its_session_at_the_path_that_was_told() {
    let home = TempDir::new().unwrap();
    let browser =
        Browser::configured(crate::support::config().home(home.path()), crate::support::Site::new().await).await;
    browser.show("<a href=/?file=report.csv>Report</a>").await;
    let mut paths = Vec::new();
    for _ in 0..2 {
        let verify = browser.click("Report").await.is(Changed);
        paths.extend(
            verify.downloads[0].path.clone().filter(|path| verify.to_string().contains(path.to_str().unwrap())),
        );
    }
    browser.close().await;
    let contents: Vec<_> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    assert!(contents == ["a,b\n"; 2] && paths[0] != paths[1], "{paths:?}");
}

#[tokio::test]
async fn a_zone_that_only_lights_up_has_taken_no_file() {
    let folder = TempDir::with_prefix("files").unwrap();
    let file = folder.path().join("a.txt");
    fs::write(&file, "a").unwrap();
    let browser =
        Browser::showing("<div style=height:99px ondragover='this.title = `Let go`; return false'>Drop here</div>")
            .await;
    browser.upload("Drop here", &file).drop(true).await.says(surehand::Verdict::Failed, "did not take");
}
