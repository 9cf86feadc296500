//! A real gnome-keyring and a real dialog, each on a bus or a screen of the test's own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::released::{SHOP, released_home};
use crate::support::{
    BROWSER_ARGS, Exec, Home, PATIENCE, Ran, assert_refused, goto, lines_of, run, run_with_input, serve,
};

/// Ends when dropped.
struct Daemon(Child);

impl Daemon {
    /// With the first line that it prints.
    fn start(command: &mut Command, input: &str) -> (Self, String) {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut process =
            spawned.unwrap_or_else(|error| panic!("{command:?}: {error}; `cargo xtask setup` installs it"));
        process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (Self(process), line.trim().into())
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), rustix::process::Signal::TERM);
        let _ = self.0.wait();
    }
}

/// It starts no service by itself.
fn start_bus(folder: &Path) -> (Daemon, String) {
    let settings = format!(
        "<busconfig><listen>unix:dir={}</listen><policy context='default'>\
        <allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>",
        folder.display()
    );
    std::fs::write(folder.join("bus.conf"), settings).unwrap();
    Daemon::start(
        Command::new("dbus-daemon").args(["--print-address", "--config-file"]).arg(folder.join("bus.conf")),
        "",
    )
}

fn call_keyring(bus: &str, method: &str, arguments: &[&str]) -> Ran {
    let to = ["--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"];
    let mut send = Command::new("dbus-send");
    run(send.env("DBUS_SESSION_BUS_ADDRESS", bus).args(to).arg(format!("org.freedesktop.{method}")).args(arguments))
}

fn start_keyring(folder: &Path, bus: &str) -> Daemon {
    let mut keyring = Command::new("gnome-keyring-daemon");
    keyring.args(["--foreground", "--unlock", "--components=secrets"]).env("DBUS_SESSION_BUS_ADDRESS", bus);
    let (daemon, _) =
        Daemon::start(keyring.envs(["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"].map(|it| (it, folder))), "a phrase");
    // It tells nobody when it has joined the bus.
    (0..10_000)
        .find(|_| call_keyring(bus, "DBus.Peer.Ping", &[]).code == Some(0))
        .expect("gnome-keyring joins the bus");
    daemon
}

fn lock_keyring(bus: &str) {
    call_keyring(bus, "Secret.Service.Lock", &["array:objpath:/org/freedesktop/secrets/collection/login"]).output();
}

#[test]
fn a_profile_moves_under_the_keychain_and_keeps_its_login() {
    let (home, desktop, shop) = (released_home(), tempfile::tempdir().unwrap(), serve(SHOP));
    let (_bus, address) = start_bus(desktop.path());
    let _keyring = start_keyring(desktop.path(), &address);
    let visit = |script: &str| {
        let mut exec = Exec::start_with(|it| {
            home.apply(it)
                .arg("--profile=work")
                .env("DBUS_SESSION_BUS_ADDRESS", &address)
                .env("SUREHAND_VAULT", "keychain")
        });
        let mut answer = exec.ask(json!({ "op": "goto", "url": shop }));
        if answer["ok"] == true {
            answer = exec.ask(json!({ "op": "eval", "script": script }));
        }
        exec.finish();
        answer
    };
    assert_eq!(visit("document.cookie = 'cart=7'; document.cookie")["data"]["value"], "login=ada; cart=7");
    // Chromium marks what it has encrypted with its public key as v10, and with the keychain's as v11.
    let cookies = std::fs::read(home.0.path().join("profiles/work/data/Default/Cookies")).unwrap();
    assert!(cookies.windows(3).any(|mark| mark == b"v11"));
    assert_eq!(visit("document.cookie")["data"]["value"], "login=ada; cart=7");
    lock_keyring(&address);
    assert_refused(&visit("1"), "vault_unavailable", "locked");
}

#[test]
fn the_vault_is_kept_in_gnome_keyring_and_a_locked_one_is_named() {
    let (home, desktop) = (Home::new(), tempfile::tempdir().unwrap());
    let (_bus, address) = start_bus(desktop.path());
    let on_bus = |mut command: Command| {
        command.env("DBUS_SESSION_BUS_ADDRESS", &address).env_remove("SUREHAND_VAULT");
        command
    };
    let surehand = |line: &str| on_bus(home.command(line));
    let shop = serve("<input type=password aria-label=Password oninput='document.title = value.length'>");
    let add = |name: &str| run_with_input(&mut surehand(&format!("vault add {name} --origin {shop}")), "Zebra-991");
    add("shop").assert_refused("set SUREHAND_VAULT=file");

    let _keyring = start_keyring(desktop.path(), &address);
    for name in ["shop", "spare"] {
        add(name).output();
    }
    run(&mut surehand("vault delete spare")).output();
    assert_eq!(run(&mut surehand("vault list")).output(), format!("shop for {shop}\n"));
    assert!(!home.0.path().join("vault.json").exists());

    let mut exec =
        Exec::start_with(|it| home.apply(it).env("DBUS_SESSION_BUS_ADDRESS", &address).env_remove("SUREHAND_VAULT"));
    let fill = json!({ "op": "fill_secret", "target": "Password", "name": "shop" });
    exec.data(json!({ "op": "goto", "url": shop }));
    exec.data(fill.clone());
    assert_eq!(exec.data(json!({ "op": "tabs" }))["tabs"][0]["title"], "9");

    let index = std::fs::read(home.0.path().join("keychain.json")).unwrap();
    lock_keyring(&address);
    assert_refused(&exec.ask(fill), "vault_unavailable", "locked");
    add("more").assert_refused("locked");
    assert_eq!(std::fs::read(home.0.path().join("keychain.json")).unwrap(), index);
}

#[test]
fn the_desktop_dialog_approves_only_by_its_own_button() {
    let (_screen, number) =
        Daemon::start(Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]), "");
    let (home, display) = (Home::new(), format!(":{number}"));
    let mut exec = Exec::start_with(|it| {
        home.apply(it)
            .arg("--approvals=ask")
            .env("DISPLAY", &display)
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
            .env_remove("WAYLAND_DISPLAY")
    });
    exec.data(goto("<button onclick=\"this.after('Gone')\">Delete</button>"));
    for (keys, verdict) in [("Return", "not_done"), ("Tab Return", "changed")] {
        exec.send(json!({ "op": "click", "target": "Delete" }));
        let person = format!("search --sync --onlyvisible --name approve windowfocus --sync key --window 0 {keys}");
        run(Command::new("xdotool").args(person.split(' ')).env("DISPLAY", &display)).output();
        assert_eq!(exec.answer()["verify"]["verdict"], verdict);
    }
}

#[test]
fn a_job_that_a_person_does_in_the_window_is_saved_and_replays() {
    let (_screen, number) =
        Daemon::start(Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]), "");
    let (home, display) = (Home::new(), format!(":{number}"));
    let site = serve(
        "<title>Notes</title><form onsubmit=\"this.after('Kept ' + note.value); return false\"><input name=note aria-label=Note autofocus></form>",
    );
    let command = |line: &str| {
        let mut command = home.command(line);
        command.args(BROWSER_ARGS.map(|flag| format!("--browser-arg={flag}")));
        command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        command
    };
    let mut recording = command(&format!("record keep {site}"));
    let mut recording = recording.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = lines_of(recording.stderr.take().unwrap());
    let mut told = std::iter::from_fn(|| lines.recv_timeout(PATIENCE).ok());
    assert!(told.any(|line| line.starts_with("Do the job")));
    let person = "search --sync --onlyvisible --name Notes windowfocus --sync key --window 0 t e a Return";
    run(Command::new("xdotool").args(person.split(' ')).env("DISPLAY", &display)).output();
    assert!(told.any(|line| line.contains("Kept tea")));
    writeln!(recording.stdin.take().unwrap()).unwrap();
    let saved = String::from_utf8(recording.wait_with_output().unwrap().stdout).unwrap();
    assert!(saved.contains("a draft of 2 steps"), "{saved}");
    run(&mut command("replay keep note=rice")).assert_says(0, "^Kept rice$");
}

#[test]
fn with_nobody_to_ask_it_is_denied_and_an_approver_is_told_the_request() {
    let home = Home::new();
    let ask = |script: &str| {
        let mut exec = Exec::start_with(|it| {
            home.apply(it).arg("--approvals=ask").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")
        });
        exec.ask(json!({ "op": "eval", "script": script }))
    };
    assert_refused(&ask("1"), "denied", "no callback or desktop dialog");
    std::fs::write(home.0.path().join("config.toml"), "approver = ['grep', '-q', '6 . 7']").unwrap();
    assert_refused(&ask("1"), "denied", "it was not given");
    assert_eq!(ask("6 * 7")["data"]["value"], 42);
}
