//! What the release 0.1.0 stored opens whole.
//!
//! `released-home` is a state folder as that release's command wrote it, less its locks and the browser's caches. Only the
//! folder's own path has been changed in it. Never write it anew with a later build.

use std::fs;
use std::path::Path;

use crate::support::{BROWSER_ARGS, Home, run, serve};

pub const SHOP: &str = "<title>Shop</title><label>Name <input id=field></label>
    <button onclick=\"this.after('Added ' + field.value)\">Add</button><p id=who></p><script>who.append(document.cookie)</script>";

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

pub fn released_home() -> Home {
    let home = Home::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released-home"), home.0.path());
    home
}

#[test]
fn a_state_folder_of_the_release_opens_whole() {
    let (home, shop) = (released_home(), serve(SHOP));
    let says = |line: &str, parts: &[&str]| {
        let mut command = home.command(line);
        command.env("SUREHAND_VAULT_PASSPHRASE", "open the test vault");
        if line.starts_with("start") {
            command.args(BROWSER_ARGS.map(|flag| format!("--browser-arg={flag}")));
        }
        let output = run(&mut command).output();
        assert!(parts.iter().all(|part| output.contains(part)), "{line}: {output}");
    };
    says("vault list", &["shop for https://shop.example as \"ada\""]);
    says("audit show", &["deny_domains", "shop"]);
    says("start --profile work", &[]);
    says("status --json", &["bank.example", "retire"]);
    says(&format!("goto {shop} --expect-text login=ada"), &["verified"]);
    says(
        "recall --all-sites",
        &["Invoices are under Billing", "Prices are net", "Open the menu", "add-cook", "\"Add\""],
    );
    says("recall menu --all-sites", &["Open the menu before searching"]);
    says("lore_get returns", &["Returns take a week"]);
    says("procedure_get add-cook --json", &["\"successes\":1"]);
    says(&format!("replay add-cook site={shop} name=Kim --session default"), &["Added Kim"]);
    says("research_get prices", &["[verified]", "$12 a month"]);
    says("research_diff prices", &["0 changed, 0 missing, 0 new"]);
    says("report --trace 2027-01-02-104914905-c333 --format markdown", &["Added Eve"]);
    says("journal", &["Add a cook"]);
    says("extension setup", &["29495-a16c52-973ab3-0a68cf-b0a89a"]);
    says("audit verify", &[]);
}
