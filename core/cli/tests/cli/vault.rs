//! `surehand vault`, `totp` and `audit`, with the vault in a file.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::{fs, thread};

use serde_json::json;

use crate::support::{Exec, Home, names_in, run, run_with_input, serve};

const ADD: &str = "vault add Shop --origin shop.test --username ada";

#[test]
fn a_secret_is_added_listed_and_deleted_and_no_pipe_or_file_gets_its_value() {
    let home = Home::new();
    let added = run_with_input(&mut home.command(ADD), "Zebra-991\n").output();
    assert_eq!(added, "Added shop for https://shop.test as \"ada\"\n");
    run_with_input(&mut home.command(ADD), "other").assert_refused("there is a secret shop already");
    assert_eq!(home.run("vault list").output(), added["Added ".len()..]);
    home.run("vault get shop").assert_refused("only to a person at a terminal");
    for name in names_in(home.0.path()) {
        let path = home.0.path().join(&name);
        assert!(!fs::read_to_string(&path).unwrap().contains("Zebra"), "{name}");
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{name}");
    }
    home.run("vault delete shop").output();
    assert_eq!(home.run("vault list").output(), "");
    let log = home.run("audit show").output();
    let kinds: Vec<_> = log.lines().filter_map(|line| line.split(' ').nth(2)).collect();
    assert_eq!(kinds, ["secret_stored", "refused", "secret_deleted"]);
}

#[test]
fn bad_input_names_its_cause_and_leaves_the_vault_whole() {
    let home = Home::new();
    run_with_input(&mut home.command(ADD), "Zebra-991").output();
    let before = fs::read(home.0.path().join("vault.json")).unwrap();
    for (options, passphrase, input, cause) in [
        ("a.test", "wrong", "a", "the passphrase does not open"),
        ("a.test", "", "a", "set SUREHAND_VAULT_PASSPHRASE"),
        ("a.test", "a phrase", "\r\n", "the secret is empty"),
        ("*.a.test", "a phrase", "a", "is no origin"),
        ("a.test --totp", "a phrase", "123456", "it is a code"),
    ] {
        let mut add = home.command(&format!("vault add new --origin {options}"));
        run_with_input(add.env("SUREHAND_VAULT_PASSPHRASE", passphrase), input).assert_refused(cause);
    }
    home.run("totp shop").assert_refused("no seed");
    assert_eq!(fs::read(home.0.path().join("vault.json")).unwrap(), before);
}

#[test]
fn a_code_comes_from_the_vault_the_environment_or_a_password_manager() {
    let (home, seed) = (Home::new(), "otpauth://totp/a?secret=gezdgnbvgy3tqojq&digits=8");
    run_with_input(&mut home.command("vault add kept --origin a.test"), &format!("\u{feff}{seed}\r\n")).output();
    let declared = format!(
        "secrets.set = {{ env = 'SEED', origins = ['a.test'] }}\nsecrets.printed = {{ command = ['echo', '{seed}'], origins = ['a.test'] }}"
    );
    fs::write(home.0.path().join("config.toml"), declared).unwrap();
    for name in ["kept", "set", "printed"] {
        let code = run(home.command(&format!("totp {name}")).env("SEED", seed)).output();
        assert!(code.trim().len() == 8 && code.trim().parse::<u32>().is_ok(), "{code}");
    }
}

#[test]
fn a_person_adds_a_secret_by_the_form_while_an_agent_works() {
    let (home, shop) =
        (Home::new(), serve("<input type=password aria-label=Password oninput='document.title = value.length'>"));
    let mut agent = Exec::start_with(|command| home.apply(command));
    agent.data(json!({ "op": "goto", "url": shop }));
    let mut form = home.command(&format!("vault form shop --origin {shop}")).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(form.stdout.take().unwrap()).lines().map(Result::unwrap);
    let url = lines.next().unwrap().split(' ').find(|word| word.starts_with("http")).unwrap().to_owned();

    let (host, token) = url["http://".len()..].split_once('/').unwrap();
    for (path, headers, status) in [
        ("guess", format!("Host: {host}"), "404"),
        (token, "Host: evil.test".into(), "403"),
        (token, format!("Host: {host}\r\nOrigin: http://evil.test"), "403"),
    ] {
        let (mut stream, mut answer) = (std::net::TcpStream::connect(host).unwrap(), String::new());
        let rest =
            "Connection: close\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 7\r\n\r\nvalue=a";
        stream.write_all(format!("POST /{path} HTTP/1.1\r\n{headers}\r\n{rest}").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{answer}");
    }
    let mut person = Exec::start();
    person.data(json!({ "op": "goto", "url": url }));
    person.data(json!({ "op": "fill", "target": "Password or key", "text": "Zébra &+ 991" }));
    person.data(json!({ "op": "click", "target": "Store", "expect": { "text": "It is in the vault" } }));
    assert_eq!(lines.next().unwrap(), format!("Added shop for {shop}"));
    assert!(form.wait().unwrap().success());

    agent.data(json!({ "op": "fill_secret", "target": "Password", "name": "shop" }));
    assert_eq!(agent.data(json!({ "op": "tabs" }))["tabs"][0]["title"], "12");
}

#[test]
fn several_processes_keep_one_whole_log() {
    let home = Home::new();
    let refusals = format!("{}\n", json!({ "op": "fill", "target": "a", "text": "b" })).repeat(25);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| run_with_input(&mut home.command("exec --read-only"), &refusals).output());
        }
    });
    assert_eq!(home.run("audit verify").output(), "The log is whole: 100 entries\n");
    assert!(home.run("audit show --json --last 1").output().starts_with(r#"{"version":1,"number":100,"#));
    let log = home.0.path().join("audit.jsonl");
    fs::write(&log, fs::read_to_string(&log).unwrap().replacen("refused", "approved", 1)).unwrap();
    home.run("audit verify").assert_refused("line 1 has been changed");
}
