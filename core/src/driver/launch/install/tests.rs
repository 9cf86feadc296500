//! Installs from a server on loopback.

use std::future::{pending, ready};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::thread;

use serde_json::json;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::unpack::{Limits, unpack};
use super::*;

const VERSION: &str = "140.0.1.2";

enum Entry<'a> {
    File(&'a str, u32),
    Link(&'a str, &'a str),
}

/// An archive of these entries, in which each file holds its own name.
fn zip_of(entries: &[Entry]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for entry in entries {
        match *entry {
            Entry::File(name, mode) => {
                zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode)).unwrap();
                zip.write_all(name.as_bytes()).unwrap();
            }
            Entry::Link(name, target) => zip.add_symlink(name, target, SimpleFileOptions::default()).unwrap(),
        }
    }
    zip.finish().unwrap().into_inner()
}

fn browser_zip() -> Vec<u8> {
    let executable = places::executable_in(Path::new(""));
    zip_of(&[
        Entry::File(executable.to_str().unwrap(), 0o755),
        Entry::File("versions/1/data", 0o666),
        Entry::Link("versions/current", "1"),
    ])
}

fn response(status: u16, length: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n").as_bytes(), body].concat()
}

fn ok(body: &[u8]) -> Vec<u8> {
    response(200, body.len(), body)
}

/// A server with an index of one release, and an empty folder to install it in.
struct Mirror {
    options: InstallOptions,
    installs: TempDir,
}

impl Mirror {
    fn serving(archive_response: Vec<u8>) -> Self {
        Self::listing(VERSION, &places::platform(), archive_response)
    }

    fn listing(version: &str, platform: &str, archive_response: Vec<u8>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let builds = json!([{ "platform": platform, "url": format!("{origin}/chrome.zip") }]);
        let index = json!({ "channels": { "Stable": { "version": version, "downloads": { "chrome": builds } } } });
        let index_response = ok(index.to_string().as_bytes());
        thread::spawn(move || {
            // Connections are held open, so that a response that is shorter than it claims stalls.
            let mut held = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: String = lines.take_while(|line| !line.is_empty()).collect();
                let response = if request.starts_with("GET /index.json") { &index_response } else { &archive_response };
                stream.write_all(response).unwrap();
                held.push(stream);
            }
        });
        let options = InstallOptions::default().index_url(format!("{origin}/index.json"));
        Self { options, installs: tempfile::tempdir().unwrap() }
    }

    fn install(&self) -> Result<InstalledBrowser> {
        http::block_on(install_in(self.installs.path(), &self.options, pending::<()>()))
    }

    fn installed(&self) -> Vec<String> {
        let entries = fs::read_dir(self.installs.path()).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    #[track_caller]
    fn assert_refused(&self, code: ErrorCode, reason: &str) {
        let error = self.install().unwrap_err();
        assert!(error.code == code && error.message.contains(reason) && error.hint.is_some(), "{error}");
        assert_eq!(self.installed(), [""; 0]);
    }
}

#[test]
fn installs_once_with_modes_and_links() {
    let mirror = Mirror::serving(ok(&browser_zip()));
    let browser = mirror.install().unwrap();
    assert_eq!((browser.version.as_str(), browser.already_there), (VERSION, false));
    assert_eq!(places::newest_in(mirror.installs.path()).as_ref(), Some(&browser.path));
    assert_eq!(mirror.installed(), [VERSION]);

    let current = mirror.installs.path().join(VERSION).join("versions/current");
    assert_eq!(fs::read_link(&current).unwrap(), Path::new("1"));
    assert_eq!(fs::read_to_string(current.join("data")).unwrap(), "versions/1/data");
    assert_eq!(fs::metadata(current.join("data")).unwrap().permissions().mode() & 0o133, 0);

    assert_eq!(mirror.install().unwrap(), InstalledBrowser { already_there: true, ..browser });
}

#[test]
fn of_several_installs_at_once_one_wins_and_all_succeed() {
    let mirror = Mirror::serving(ok(&browser_zip()));
    let browsers = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| mirror.install())).map(|install| install.join().unwrap().unwrap())
    });
    assert_eq!(browsers.iter().filter(|browser| !browser.already_there).count(), 1);
    assert_eq!(mirror.installed(), [VERSION]);
}

#[test]
fn the_newest_version_is_found_by_number() {
    let installs = tempfile::tempdir().unwrap();
    for version in ["99.0.0.1", "140.0.9.0", "140.0.10.0"] {
        unpack(Cursor::new(browser_zip()), &installs.path().join(version), unpack::LIMITS).unwrap();
    }
    fs::create_dir(installs.path().join("141.0.0.0")).unwrap();
    assert_eq!(places::newest_in(installs.path()), Some(places::executable_in(&installs.path().join("140.0.10.0"))));
}

#[test]
fn a_bad_download_installs_nothing() {
    for (archive_response, reason) in [
        (response(404, 0, b""), "404"),
        (response(200, 2 << 30, b""), "too large"),
        (ok(b"<h1>Sign in to this network</h1>"), "could not unpack"),
        (ok(&zip_of(&[Entry::File("README", 0o644)])), "holds no browser"),
    ] {
        Mirror::serving(archive_response).assert_refused(ErrorCode::InstallFailed, reason);
    }
}

#[test]
fn a_stalled_download_times_out() {
    let mut mirror = Mirror::serving(response(200, 1000, b"PK"));
    mirror.options = mirror.options.timeout(Duration::from_millis(300));
    mirror.assert_refused(ErrorCode::InstallFailed, "timeout");
}

#[test]
fn a_cancelled_download_installs_nothing() {
    let mirror = Mirror::serving(ok(&browser_zip()));
    let installed = http::block_on(install_in(mirror.installs.path(), &mirror.options, ready(())));
    assert_eq!(installed.unwrap_err().code, ErrorCode::Cancelled);
    assert_eq!(mirror.installed(), [""; 0]);
}

#[test]
fn an_index_without_a_usable_release_is_refused() {
    Mirror::listing(VERSION, "amiga", Vec::new()).assert_refused(ErrorCode::Unsupported, "no build for");
    Mirror::listing("../1", &places::platform(), Vec::new()).assert_refused(ErrorCode::InstallFailed, "not a version");
}

#[tokio::test]
async fn an_https_index_is_fetched_over_tls() {
    const TLS_HANDSHAKE: u8 = 0x16;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/index.json", listener.local_addr().unwrap());
    let first_byte = thread::spawn(move || BufReader::new(listener.accept().unwrap().0).fill_buf().unwrap()[0]);

    let error = install_browser(InstallOptions::default().index_url(&url)).await.unwrap_err();

    assert!(error.code == ErrorCode::InstallFailed && error.message.contains(&url), "{error}");
    assert_eq!(first_byte.join().unwrap(), TLS_HANDSHAKE);
}

#[test]
fn nothing_is_written_outside_the_folder() {
    let parent = tempfile::tempdir().unwrap();
    let escaped = parent.path().join("escaped");
    for entries in [
        &[Entry::File("../escaped", 0o644)][..],
        &[Entry::File(escaped.to_str().unwrap(), 0o644)],
        &[Entry::Link("up", ".."), Entry::File("up/escaped", 0o644)],
        &[Entry::Link("out", parent.path().to_str().unwrap()), Entry::File("out/escaped", 0o644)],
    ] {
        let error = unpack(Cursor::new(zip_of(entries)), &parent.path().join("inside"), unpack::LIMITS).unwrap_err();
        assert!(error.to_string().contains("out of its folder"), "{error}");
        assert!(!escaped.exists());
    }
}

#[test]
fn an_archive_must_keep_within_its_limits() {
    let archive = zip_of(&[Entry::File("four", 0o644), Entry::File("more", 0o644)]);
    let fits = |limits| unpack(Cursor::new(&archive), tempfile::tempdir().unwrap().path(), limits).is_ok();
    assert!(fits(Limits { bytes: 8, entries: 2 }));
    assert!(!fits(Limits { bytes: 7, entries: 2 }));
    assert!(!fits(Limits { bytes: 8, entries: 1 }));
}
