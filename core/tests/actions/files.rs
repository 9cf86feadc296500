//! Uploads and downloads.

use std::fs;
use std::path::PathBuf;

use surehand::ErrorCode;
use surehand::Verdict::{Changed, Failed, NotDone, Verified};
use tempfile::TempDir;

use crate::support::{Browser, Judged, refused};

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
async fn a_file_input_with_no_label_is_named_by_the_text_before_it() {
    let browser = Browser::showing("<table><tr><th>Scan</th><td><input type=file name=f1></td></tr></table>").await;
    let (_folder, a, _) = two_files();
    browser.upload("Scan", &a).await.says(Verified, "holds");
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

#[tokio::test]
async fn a_zone_that_must_be_entered_from_outside_takes_the_drop() {
    let (browser, (_folder, a, _)) = (Browser::new().await, two_files());
    let taking = "zone.ondragover = () => !armed;
        zone.ondrop = (event) => (event.preventDefault(), out.append(`Got ${event.dataTransfer.files[0].name}`))";
    for arming in [
        "row.ondragenter = ({ target }) => { armed ||= target === row }",
        "ondragenter = ({ target }) => { armed ||= !row.contains(target) }",
        "zone.ondragenter = ({ target }) => { armed = target === zone }",
    ] {
        browser
            .show(&format!(
                "<p id=out>Files</p><div id=row style=padding:9px>
                 <div id=zone role=button style='padding:9px;text-align:center'><b>Drop here</b></div></div>
                 <script>let armed = false; {arming}; {taking}</script>"
            ))
            .await;
        browser.upload("css=#zone", &a).drop(true).await.says(Changed, "Got ä 1.txt");
    }
}

#[tokio::test]
async fn a_folder_is_uploaded_only_if_all_in_it_may_be() {
    let (folder, a, _) = two_files();
    fs::create_dir(folder.path().join("inner")).unwrap();
    fs::write(folder.path().join("inner/c.txt"), "gamma").unwrap();
    let browser = Browser::showing(
        "<label>Album <input id=album type=file webkitdirectory></label><p id=out></p>
         <button onclick=\"Object.assign(document.createElement('input'), { type: 'file', webkitdirectory: true,
           onchange: ({ target }) => out.append(`Got ${target.files.length}`) }).click()\">Import</button>",
    )
    .await;
    browser.upload("Album", &a).await.says(NotDone, "takes one folder");
    browser.upload("Album", folder.path()).await.says(Verified, "3 files");
    let paths = "[...album.files].map((file) => file.webkitRelativePath.replace(/^[^/]+./, '')).sort().join()";
    assert_eq!(browser.value_of(paths).await, "b.txt,inner/c.txt,ä 1.txt");
    browser.upload("Import", folder.path()).await.says(Changed, "Got 3");

    browser.on_approval(async |_| false);
    let key = "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXk";
    for (name, content, words) in [("inner/notes.txt", key, "private key"), ("inner/.env", "A=1", "hidden")] {
        fs::write(folder.path().join(name), content).unwrap();
        refused(browser.upload("Album", folder.path()).await, ErrorCode::Denied, words);
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"), folder.path().join("link"))
            .unwrap();
        refused(browser.upload("Album", folder.path()).await, ErrorCode::Denied, "outside");
    }
}

#[tokio::test]
async fn a_picker_of_the_file_system_api_is_answered() {
    let (_folder, a, b) = two_files();
    let browser = Browser::showing(
        "<button onclick=pick(false)>Open</button><button onclick=pick(true)>Open all</button><p id=out></p>
         <script>async function pick(multiple) {
           const files = await Promise.all((await showOpenFilePicker({ multiple })).map((handle) => handle.getFile()));
           out.textContent = `Read ${await Promise.all(files.map((file) => file.text()))}`;
         }</script>",
    )
    .await;
    browser.upload("Open", &a).await.says(Changed, "Read alpha");
    browser.upload("Open all", [&a, &b]).await.says(Changed, "Read alpha,beta");
    browser.upload("Open", [&a, &b]).await.says(Failed, "one file only");
}
