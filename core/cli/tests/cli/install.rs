//! `surehand install-browser`, against a mirror on loopback.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use axum::Router;
use axum::routing::get;
use serde_json::json;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Ran, names_in, run, surehand};

const VERSION: &str = "140.0.1.2";
const CONTENT: &str = "a stand-in for the browser";
const IN_A_MAC_BUILD: &str = "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing";
const BUILDS: [(&str, &str); 5] = [
    ("linux64", "chrome"),
    ("linux-arm64", "chrome"),
    ("mac-arm64", IN_A_MAC_BUILD),
    ("mac-x64", IN_A_MAC_BUILD),
    ("win64", "chrome.exe"),
];

/// One archive that serves for every platform.
fn archive() -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (platform, executable) in BUILDS {
        let options = SimpleFileOptions::default().unix_permissions(0o755);
        zip.start_file(format!("chrome-{platform}/{executable}"), options)?;
        zip.write_all(CONTENT.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Serves `archive` until the test ends, and returns the address of its index.
async fn mirror_of(archive: Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
    let origin = format!("http://{}", listener.local_addr().expect("an address"));
    let builds = BUILDS.map(|(platform, _)| json!({ "platform": platform, "url": format!("{origin}/chrome.zip") }));
    let index = json!({ "channels": { "Stable": { "version": VERSION, "downloads": { "chrome": builds } } } });
    let routes = Router::new().route("/index.json", get(index.to_string())).route("/chrome.zip", get(archive));
    tokio::spawn(axum::serve(listener, routes).into_future());
    format!("{origin}/index.json")
}

async fn install(index_url: &str, home: &Path) -> Ran {
    let mut command = surehand();
    command.args(["install-browser", "--index-url", index_url]).env("SUREHAND_HOME", home).env("NO_PROXY", "127.0.0.1");
    spawn_blocking(move || run(&mut command)).await.expect("the command ran")
}

#[tokio::test]
async fn it_installs_once_and_says_where() {
    let (index_url, home) = (mirror_of(archive().unwrap()).await, TempDir::new().unwrap());
    for state in ["is installed", "was already installed"] {
        let ran = install(&index_url, home.path()).await;
        assert_eq!(ran.code, Some(0), "{ran:#?}");
        let (said, path) = ran.stdout.trim_end().split_once(": ").unwrap();
        assert_eq!(said, format!("Chrome for Testing {VERSION} {state}"));
        assert!(Path::new(path).starts_with(home.path()), "{path}");
        assert_eq!(fs::read_to_string(path).unwrap(), CONTENT);
    }
}

#[tokio::test]
async fn a_bad_mirror_exits_with_2_and_installs_nothing() {
    let (index_url, home) = (mirror_of("<h1>Sign in</h1>".into()).await, TempDir::new().unwrap());
    for (url, words) in [(format!("{index_url}.missing"), "404"), (index_url, "could not unpack")] {
        let ran = install(&url, home.path()).await;
        assert!(ran.code == Some(2) && ran.stdout.is_empty(), "{ran:#?}");
        assert!(ran.stderr.contains("install_failed") && ran.stderr.contains(words), "{ran:#?}");
    }
    assert_eq!(names_in(&home.path().join("browsers")), [""; 0]);
}
