//! `fill_secret` and `vault_capture`, and what is refused while a page holds a secret.

use serde_json::json;
use surehand::AuditKind::{Approved, Refused, SecretStored, SecretUsed};
use surehand::ErrorCode::{Denied, NotFound};
use surehand::Verdict::{Changed, Failed, Verified};
use surehand::{ApprovalMode, SecretSource, Vault};

use crate::support::{Judged, refused};
use crate::{Account, PASSWORD, name};

const FORM: &str =
    "<form action=/api/in><label>Password <input type=password name=p></label><button>Go</button></form>";

fn sent_password() -> String {
    format!("GET /api/in?p={}", url::form_urlencoded::byte_serialize(PASSWORD.as_bytes()).collect::<String>())
}

#[tokio::test]
async fn a_secret_reaches_the_site_that_it_is_bound_to() {
    let account = Account::new().await;
    account.show(FORM).await;
    account.fill_secret("Password", name("PASS")).await.says(Verified, "holds the secret pass");
    assert!(account.press("Enter").await.is(Changed).url.unwrap().ends_with("?p=(hidden)"));
    assert_eq!((account.site.count(&sent_password()), account.audited()), (1, vec![SecretUsed]));
    account.show(FORM).await;
    refused(account.fill_secret("Password", name("other")).await, NotFound, "no secret of that name");
}

#[tokio::test]
async fn a_field_that_loses_a_part_of_it_fails() {
    let account = Account::new().await;
    account.show("<input type=password aria-label=Password maxlength=5>").await;
    let verify = account.fill_secret("Password", name("pass")).await.is(Failed);
    assert!(!verify.to_string().contains("Zébra"), "{verify}");
}

#[tokio::test]
async fn another_origin_takes_a_person_even_with_approvals_off() {
    let account = Account::with(|config| config.approvals(ApprovalMode::Off)).await;
    let (vault, source) = (Vault::open(&account.config).unwrap(), SecretSource::value(PASSWORD));
    vault.add(&name("kept"), &source.origin(&account.site.origin)).unwrap();
    account.site.page("/frame", FORM);
    account.show("<iframe src=/frame sandbox=allow-scripts></iframe>").await;
    refused(account.fill_secret("Password", name("kept")).await, Denied, "no origin");

    account.show("<iframe src={{OTHER}}/frame></iframe>").await;
    refused(account.fill_secret("Password", name("kept")).await, Denied, "it was not given");
    assert!(!account.look().await.contains("(hidden)"));
    let asked = account.answering(true);
    for _ in 0..2 {
        account.fill_secret("Password", name("kept")).await.is(Verified);
    }
    let destinations: Vec<_> = asked.lock().unwrap().iter().map(|it| it.destination.clone().unwrap()).collect();
    assert_eq!(destinations, [account.site.other("")]);
    assert_eq!(vault.list().unwrap()[0].origins, [account.site.url(""), account.site.other("")]);
    assert_eq!(account.audited(), [SecretStored, Refused, Refused, Approved, SecretStored, SecretUsed, SecretUsed]);
}

#[tokio::test]
async fn a_page_that_the_caller_has_mocked_gets_no_secret() {
    let account = Account::new().await;
    account.mock_requests("/fake").body(FORM).headers([("content-type", "text/html")]).await.is(Verified);
    account.goto(account.site.url("/fake")).await.is(Verified);
    account.clear_routes().await.is(Verified);
    refused(account.fill_secret("Password", name("pass")).await, Denied, "mock");
}

#[tokio::test]
async fn no_script_runs_while_any_tab_holds_a_secret() {
    let account = Account::with(|config| config.allow_schemes(["javascript"])).await;
    account.show(FORM).await;
    assert_eq!(account.value_of("1").await, 1);
    account.fill_secret("Password", name("pass")).await.is(Verified);
    refused(account.goto("javascript:document.title = 1").await, Denied, "holds a secret");
    account.new_tab().url(account.site.url("/")).await.is(Verified);
    refused(account.eval("1").await, Denied, "the tab t1 holds a secret");
    account.reload().tab("t1").await.is(Verified);
    assert_eq!(account.value_of("1").await, 1);
}

#[tokio::test]
async fn a_secret_cannot_be_spelt_out_by_editing_or_copying_it() {
    let account = Account::new().await;
    account.show("<input aria-label='API key'><input aria-label=Note>").await;
    account.fill_secret("API key", name("pass")).await.is(Verified);
    for keys in ["Control+A Control+C", "Home ArrowRight ArrowRight x", "Control+Z"] {
        let _ = account.press(keys).target("API key").await;
        let _ = account.press("Control+V").target("Note").await;
        assert!(!account.look().await.contains("horse"), "after {keys}");
    }
}

#[tokio::test]
async fn the_policy_can_keep_typed_text_out_of_password_fields() {
    let account = Account::with(|config| config.vault_only_passwords(true)).await;
    account.show(&format!("<input aria-label=User>{FORM}")).await;
    account.fill("User", "ada").await.is(Verified);
    refused(account.fill("Password", "guess").await, Denied, "only a secret from the vault");
    account.click("Password").await.is(Changed);
    refused(account.type_text("guess").await, Denied, "only a secret from the vault");
    refused(account.press("g").await, Denied, "only a secret from the vault");
    account.fill_secret("Password", name("pass")).await.is(Verified);
    account.fill_secret("Password", name("seed")).await.is(Verified);
}

#[tokio::test]
async fn a_picture_is_the_same_whatever_the_secret_is() {
    const SHOWN: &str = "<style>* { caret-color: transparent; outline: none; font: 16px monospace }</style>\
        <input type=password aria-label=Password oninput='echo.textContent = value'><p id=echo></p>\
        <button onclick=\"document.querySelector('input').type = 'text'\">Show</button>";
    let account = Account::new().await;
    let picture = async |password: &str| {
        account.show(SHOWN).await;
        account.fill("Password", password).await.is(Verified);
        let _ = account.click("Show").await;
        account.screenshot().await.unwrap().data.bytes
    };
    let [one, other, longer] = [picture("Zebra-991").await, picture("Otter-427").await, picture("Otter-4270").await];
    assert!(one == other && other != longer);
}

#[tokio::test]
async fn a_new_key_goes_into_the_vault_unseen() {
    let (account, key) = (Account::new().await, "sk-live_9f8e7d6c5b4a3210");
    let reveal =
        format!("<button onclick=\"made.textContent = 'Your key is {key}. Keep it.'\">Make</button><p id=made>");
    account.show(&reveal).await;
    let steps = [
        json!({ "op": "click", "target": "Make" }),
        json!({ "op": "vault_capture", "target": "css=#made", "name": "key" }),
    ];
    let outcome = account.batch(steps).await.unwrap();
    assert!(outcome.ok && !json!(outcome).to_string().contains("9f8e"), "{}", json!(outcome));
    assert!(account.look().await.contains("Your key is (hidden). Keep it."));
    assert_eq!(Vault::open(&account.config).unwrap().reveal(&name("key"), || true).unwrap().expose(), key);
    refused(account.vault_capture("css=#made", name("copy")).origins(["https://a.test"]).await, Denied, "kept already");
    refused(account.eval("made.textContent.split('')").await, Denied, "holds a secret");

    let later = surehand::Session::launch_with(account.config.clone()).await.unwrap();
    later.goto(account.site.url("/")).await.is(Verified);
    assert!(later.click("Make").await.is(Changed).to_string().contains("Your key is (hidden)"));
}

#[tokio::test]
async fn a_key_stays_unseen_when_its_capture_fails_and_is_taken_without_its_button() {
    let (account, key) = (Account::new().await, "sk-live_9f8e7d6c5b4a3210");
    let shown = format!("Key:<code>{key}</code><button>Copy</button>");
    account.show(&format!("<button onclick=\"made.innerHTML = '{shown}'\">Make</button><p id=made>")).await;
    let capture = json!({ "op": "vault_capture", "target": "css=#other", "name": "key", "timeout_ms": 100 });
    let outcome = account.batch([json!({ "op": "click", "target": "Make" }), capture]).await.unwrap();
    assert!(!outcome.ok && !format!("{}{}", json!(outcome), account.look().await).contains("9f8e"));
    account.vault_capture("css=#made", name("key")).await.is(Verified);
    assert_eq!(Vault::open(&account.config).unwrap().reveal(&name("key"), || true).unwrap().expose(), key);
}
