//! Launches the real browser, and looks in `/proc` for what it leaves.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, Signal, kill_process, pidfd_open};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::*;
use crate::error::{Error, ErrorCode};

const TIMEOUT: Duration = Duration::from_secs(60);
/// Tells a copy of the test program to be the host that `a_killed_host_…` kills.
const BE_THE_HOST: &str = "SUREHAND_TEST_HOST";

fn options() -> Options {
    let offline = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"];
    Options { headless: true, args: offline.map(String::from).into(), ..Options::default() }
}

async fn call(transport: &mut Transport, mut command: Value) -> Value {
    command["id"] = 1.into();
    transport.outgoing.send(command.to_string().into()).unwrap();
    loop {
        let message = timeout(TIMEOUT, transport.incoming.recv()).await.unwrap().expect("the browser is gone");
        let mut message: Value = serde_json::from_slice(&message).unwrap();
        if message["id"] == 1 {
            assert_eq!(message["error"], Value::Null);
            return message["result"].take();
        }
    }
}

/// Evaluates an expression in a new tab.
async fn eval(transport: &mut Transport, expression: &str) -> Value {
    let tab = call(transport, json!({ "method": "Target.createTarget", "params": { "url": "about:blank" } })).await;
    let params = json!({ "targetId": tab["targetId"], "flatten": true });
    let session = call(transport, json!({ "method": "Target.attachToTarget", "params": params })).await;
    let params = json!({ "expression": expression, "returnByValue": true });
    let command = json!({ "method": "Runtime.evaluate", "sessionId": session["sessionId"], "params": params });
    call(transport, command).await["result"]["value"].take()
}

/// A browser that has run a page, and its throwaway folder.
async fn running(options: &Options) -> (Process, Transport, PathBuf) {
    let (process, mut transport) = launch(options).unwrap();
    assert_eq!(eval(&mut transport, "6 * 7").await, 42);
    let folder = process.downloads_dir(None).parent().unwrap().to_owned();
    assert!(processes_of(&folder).len() > 2);
    (process, transport, folder)
}

/// The live processes whose command lines name `folder`, as those of the browser and its crash handler do.
fn processes_of(folder: &Path) -> Vec<(Pid, String)> {
    let processes = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        Some((id, fs::read_to_string(entry.path().join("cmdline")).ok()?))
    });
    processes.filter(|(_, command_line)| command_line.contains(folder.to_str().unwrap())).collect()
}

/// The folder in which the browser has its socket.
fn socket_folder(folder: &Path) -> PathBuf {
    fs::read_link(folder.join("profile/SingletonSocket")).unwrap().parent().unwrap().to_owned()
}

#[track_caller]
fn assert_nothing_left(folder: &Path) {
    assert_eq!(processes_of(folder), []);
    assert!(!folder.exists());
}

/// A shell script in `folder` that stands for a browser. A shell writes it: a file that this program had open could
/// be inherited by another test's child, and could not be run until that child closed it.
fn script(folder: &Path, body: &str) -> Options {
    let path = folder.join("browser");
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
    assert!(Command::new("sh").args(["-c", write]).arg(&path).arg(body).status().unwrap().success());
    Options { executable: Some(path), ..options() }
}

async fn failure_of(options: &Options) -> Error {
    let (process, mut transport) = launch(options).unwrap();
    assert_eq!(timeout(TIMEOUT, transport.incoming.recv()).await.unwrap(), None);
    process.why_it_ended().await
}

#[tokio::test]
async fn it_starts_on_a_blank_page_in_a_desktop_window_with_a_mouse() {
    let (_process, mut transport, _) = running(&options()).await;
    let params = json!({ "filter": [{ "type": "page" }] });
    let pages = call(&mut transport, json!({ "method": "Target.getTargets", "params": params })).await;
    let pages = pages["targetInfos"].as_array().unwrap();
    assert!(pages.len() == 2 && pages.iter().all(|page| page["url"] == "about:blank"), "{pages:?}");

    let params = json!({ "targetId": pages[0]["targetId"] });
    let window = call(&mut transport, json!({ "method": "Browser.getWindowForTarget", "params": params })).await;
    assert_eq!([&window["bounds"]["width"], &window["bounds"]["height"]], [1280, 800]);
    assert_eq!(eval(&mut transport, "matchMedia('(hover: hover)').matches").await, true);
}

#[tokio::test]
async fn a_snap_is_given_only_folders_that_it_can_reach() {
    let (scripts, home) = (tempfile::tempdir().unwrap(), env::home_dir().unwrap());
    let snap = script(scripts.path(), &format!("# As /snap/bin/chromium\nexec {:?} \"$@\"", find_browser().unwrap()));
    let (process, _transport, folder) = running(&snap).await;
    assert_eq!(folder.parent(), Some(&*home.join("snap/chromium/common")));
    let lasting = home.join("snap/chromium/common/surehand/downloads");
    assert_eq!(process.downloads_dir(Some(home.join(".state/downloads"))), lasting);
    assert_eq!(process.downloads_dir(Some(home.join("state/downloads"))), home.join("state/downloads"));

    let profile = NamedProfile::claim(&crate::store::Home(Some(scripts.path().into())), "work", false).unwrap();
    let refusal = launch(&Options { profile: Some(profile.into()), ..snap }).err().unwrap();
    assert!(refusal.message.contains("is a snap"), "{refusal}");
}

#[tokio::test]
async fn a_closed_browser_leaves_nothing() {
    let (process, transport, folder) = running(&options()).await;
    let socket_folder = socket_folder(&folder);

    transport.outgoing.send(br#"{"id":2,"method":"Browser.close"}"#.into()).unwrap();
    tokio::spawn(process.end()).await.unwrap();

    assert_nothing_left(&folder);
    assert!(!socket_folder.exists());
}

#[test]
fn a_dropped_browser_leaves_nothing_though_no_runtime_runs_and_its_wrapper_does_not_exec() {
    let scripts = tempfile::tempdir().unwrap();
    let wrapper = script(scripts.path(), &format!("'{}' \"$@\"; exit", find_browser().unwrap().display()));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (process, _transport, folder) = runtime.block_on(running(&wrapper));
    let socket_folder = socket_folder(&folder);

    drop(process);

    assert_nothing_left(&folder);
    assert!(!socket_folder.exists());
}

#[tokio::test]
async fn a_browser_that_will_not_close_is_killed() {
    let (process, _transport, folder) = running(&options()).await;
    process.end().await;
    assert_nothing_left(&folder);
}

#[tokio::test]
async fn the_transport_ends_when_the_browser_is_killed() {
    let (process, mut transport, folder) = running(&options()).await;
    let is_main = |line: &str| line.contains("--remote-debugging-pipe") && !line.contains("--type=");
    for (id, _) in processes_of(&folder).into_iter().filter(|(_, line)| is_main(line)) {
        let _ = kill_process(id, Signal::KILL);
    }
    timeout(TIMEOUT, async { while transport.incoming.recv().await.is_some() {} }).await.unwrap();
    drop(process);
    assert_nothing_left(&folder);
}

#[tokio::test]
async fn a_killed_host_leaves_no_process_and_files_that_a_sweep_removes() {
    if env::var_os(BE_THE_HOST).is_some() {
        let (_process, _transport, folder) = running(&options()).await;
        eprintln!("{}", folder.display());
        // Returns only if the test that started this host is gone.
        std::io::read_to_string(std::io::stdin()).unwrap();
        return;
    }
    // Too long a path for the browser's socket.
    let temp = tempfile::Builder::new().prefix(&"long".repeat(25)).tempdir().unwrap();
    let mut host = Command::new(env::current_exe().unwrap())
        .args(["a_killed_host_leaves_no_process", "--nocapture"])
        .env(BE_THE_HOST, "1")
        .env("TMPDIR", temp.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let folder = PathBuf::from(BufReader::new(host.stderr.take().unwrap()).lines().next().unwrap().unwrap());
    let exits: Vec<_> =
        processes_of(&folder).into_iter().filter_map(|(id, _)| pidfd_open(id, PidfdFlags::empty()).ok()).collect();
    scratch::sweep(temp.path());
    let socket_folder = socket_folder(&folder);
    let socket_lock = fs::File::open(socket_folder.with_file_name(scratch::LOCK)).unwrap();

    host.kill().unwrap();
    host.wait().unwrap();
    for exit in exits {
        let exited = poll(&mut [PollFd::new(&exit, PollFlags::IN)], Some(&TIMEOUT.try_into().unwrap()));
        assert_eq!(exited, Ok(1));
    }

    scratch::sweep(temp.path());
    scratch::sweep(Path::new("/tmp"));
    // Another test's launch may have begun that sweep first.
    socket_lock.lock().unwrap();
    assert_nothing_left(&folder);
    assert!(!socket_folder.exists());
}

#[tokio::test]
async fn large_messages_pass_both_ways() {
    let (_process, mut transport, _) = running(&options()).await;
    let text = "x".repeat(8 << 20);
    assert!(eval(&mut transport, &format!("'{text}'")).await == text);
}

#[tokio::test]
async fn a_named_browser_that_is_missing_is_not_replaced_by_another() {
    let folder = tempfile::tempdir().unwrap();
    for (name, fault) in [(folder.path().join("chrome"), "was not found"), (folder.path().into(), "not an executable")]
    {
        let error = launch(&Options { executable: Some(name), ..options() }).unwrap_err();
        assert_eq!(error.code, ErrorCode::BrowserNotFound);
        assert!(error.message.contains(fault) && error.hint.is_some(), "{error}");
    }
}

#[tokio::test]
async fn a_failed_start_is_explained_in_the_browsers_words() {
    let scripts = tempfile::tempdir().unwrap();
    let body = "echo 'error while loading shared libraries: libnss3.so' >&2; echo 'ERROR:dbus/bus.cc' >&2; exit 127";
    let error = failure_of(&script(scripts.path(), body)).await;
    assert_eq!(error.code, ErrorCode::LaunchFailed);
    assert!(error.message.contains("127") && error.message.ends_with("libnss3.so"), "{error}");
    assert!(error.hint.unwrap().contains("install the library"));
}

#[tokio::test]
async fn a_window_with_no_display_is_explained() {
    let scripts = tempfile::tempdir().unwrap();
    let body = format!("unset DISPLAY; exec '{}' --ozone-platform=x11 \"$@\"", find_browser().unwrap().display());
    let error = failure_of(&Options { headless: false, ..script(scripts.path(), &body) }).await;
    assert!(error.hint.as_ref().unwrap().contains("no display"), "{error}");
}
