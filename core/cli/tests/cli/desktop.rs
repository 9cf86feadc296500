//! A real gnome-keyring and a real dialog, each on a bus or a screen of the test's own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::support::{Exec, Home, assert_refused, goto, run, run_with_input, serve};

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

    let mut keyring = on_bus(Command::new("gnome-keyring-daemon"));
    keyring.args(["--foreground", "--unlock", "--components=secrets"]);
    let _keyring = Daemon::start(
        keyring.envs(["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"].map(|it| (it, desktop.path()))),
        "a phrase",
    );
    let call = |method: &str, arguments: &[&str]| {
        let to = ["--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"];
        run(on_bus(Command::new("dbus-send")).args(to).arg(format!("org.freedesktop.{method}")).args(arguments))
    };
    // It tells nobody when it has joined the bus.
    (0..10_000).find(|_| call("DBus.Peer.Ping", &[]).code == Some(0)).expect("gnome-keyring joins the bus");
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
    call("Secret.Service.Lock", &["array:objpath:/org/freedesktop/secrets/collection/login"]).output();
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
