//! No run of questions spells a secret out.

use surehand::Verdict::{Failed, Observed, Verified};
use surehand::{ErrorCode, SecretSource};

use crate::support::{Judged, Site, refused};
use crate::{Account, name};

async fn with_secret(value: &'static str, page: &str) -> Account {
    let site = Site::new().await;
    let secret = SecretSource::value(value).origin(&site.origin);
    let account = Account::on(site, |config| config.secret("key", secret)).await;
    account.show(page).await;
    account.fill_secret("Key", name("key")).await.is(Verified);
    account
}

#[tokio::test]
async fn a_right_beginning_is_answered_as_a_wrong_one_is() {
    let page = r#"<p id=echo></p><input class=wide aria-label=Key oninput="echo.textContent = `Stored ${value} here`;
        setAttribute('value', value); history.replaceState(0, '', '/?k=' + value); fetch('/api?k=' + value)">"#;
    let account = with_secret("sk_Live7f3a9c", page).await;
    for beginning in ["sk_L", "sk_M", "sk_"] {
        assert_eq!(account.find(beginning).await.unwrap().data.count, 0);
        account.assert_that().text(beginning).await.is(Failed);
        account.assert_that().visible(beginning).await.is(Failed);
        account.assert_that().gone(surehand::Target::text(beginning).nth(0)).await.is(Verified);
        account.assert_that().url(format!("k={beginning}")).await.is(Failed);
        assert_eq!(account.network().url(beginning).await.unwrap().data.requests, []);
        assert_eq!(account.api_calls().url(beginning).await.unwrap().data.calls, []);
        let xpath = format!("xpath=//p[contains(., '{beginning}')]");
        refused(account.describe(xpath).await, ErrorCode::Denied, "holds a secret");
        for selector in [format!("[value^={beginning}]"), format!("[VALU\\45*/**/={beginning}]")] {
            refused(account.query(&selector).await, ErrorCode::Denied, "holds a secret");
            refused(account.describe(format!("css={selector}")).await, ErrorCode::Denied, "holds a secret");
        }
    }
    assert_eq!(account.find("Stored").await.unwrap().data.lines, ["Stored (hidden) here"]);
    account.assert_that().text("here").url("k=").await.is(Verified);
    assert_eq!(account.network().url("/api?k=").await.unwrap().data.requests.len(), 1);
    account.describe("Stored").await.is(Observed);
    account.describe("css=[class^=wi], [data-value*=value]").await.is(Observed);
}

#[tokio::test]
async fn a_number_that_its_field_puts_in_groups_is_kept_and_masked() {
    let page = r#"<p id=echo></p>
        <input aria-label=Key oninput="echo.textContent = value = value.replace(/(\d{4})(?=\d)/g, '$1 ')">"#;
    let account = with_secret("4242424242421234", page).await;
    assert_eq!(account.text().target("css=p").await.unwrap().data.text, "(hidden)");
    account.assert_that().visible("1234").await.is(Failed);
}

#[tokio::test]
async fn a_password_that_its_field_puts_in_groups_is_another_password() {
    let site = Site::new().await;
    let secret = SecretSource::value("4242-4242-4242-1234").origin(&site.origin);
    let account = Account::on(site, |config| config.secret("key", secret)).await;
    for kind in ["type=password", "autocomplete=current-password"] {
        let field =
            format!("<input {kind} aria-label=Key oninput=\"echo.textContent = value = value.replace(/-/g, '')\">");
        account.show(&format!("<p id=echo></p>{field}")).await;
        account.fill_secret("Key", name("key")).await.says(Failed, "does not hold");
        assert_eq!(account.text().target("css=p").await.unwrap().data.text, "(hidden)");
        account.fill("Key", "1111-2222-3333-4444").await.says(Failed, "does not hold");
    }
}
