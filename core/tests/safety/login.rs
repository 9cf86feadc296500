//! `login`, on forms of each common shape.

use surehand::ErrorCode::{NeedsHuman, NotFound};
use surehand::Verdict::{Failed, Unsettled, Verified};
use surehand::{SecretSource, Wall};

use crate::support::{Judged, refused};
use crate::{Account, PASSWORD, name};

const HOME: &str = "<nav><a href=/>Sign out</a></nav><h1>Dashboard</h1>";
const WHO: &str = "<label>Email <input name=user></label>";
const WORD: &str = "<label>Password <input type=password name=word></label>";

/// A form that goes on to `next` if its `word` is right, and otherwise does `wrong`.
fn form(fields: &str, next: &str, wrong: &str) -> String {
    let right = serde_json::json!(PASSWORD);
    format!(
        "<title>Sign in</title><form>{fields}<button>Sign in</button></form><p role=alert id=said></p><script>\
        document.forms[0].onsubmit = async (event) => {{ event.preventDefault(); const {{ word }} = event.target;\
        await fetch('/api/try', {{ method: 'POST' }}); if (!word || word.value === {right}) location = '{next}'; else {wrong} }}\
        </script>"
    )
}

async fn account() -> Account {
    let site = crate::support::Site::new().await;
    let wrong = SecretSource::value("not-the-one-1").origin(&site.origin).username("ada");
    site.page("/home", HOME);
    Account::on(site, |config| config.secret("wrong", wrong)).await
}

#[tokio::test]
async fn a_wrong_password_fails_and_is_sent_once() {
    let account = account().await;
    for (wrong, words) in
        [("said.textContent = 'Invalid password'", "Invalid password"), ("word.value = ''", "still there")]
    {
        account.show(&form(&format!("{WHO}{WORD}"), "/home", wrong)).await;
        assert_eq!(account.detect_wall().await.unwrap().data.wall, Some(Wall::Login));
        account.login(name("wrong")).timeout(std::time::Duration::from_secs(4)).await.says(Failed, words);
    }
    assert_eq!(account.site.count("POST /api/try"), 2);
    account.login(name("pass")).await.says(Verified, r#"signed in as "ada": the page offers "Sign out""#);
}

#[tokio::test]
async fn it_goes_from_a_link_over_several_pages_to_boxes_for_the_code() {
    let account = account().await;
    let boxes =
        "<input maxlength=1 inputmode=numeric oninput='nextElementSibling ? nextElementSibling.focus() : go()'>";
    let code = "function go() { const code = [...document.querySelectorAll('input')].map((it) => it.value).join('');\
        fetch('/api/code/' + code, { method: 'POST' }).then(() => location = '/home') }";
    (account.site.page("/who", &form(WHO, "/word", "0")).page("/word", &form(WORD, "/code", "0")))
        .page("/code", &format!("<h1>Two-factor code</h1><div>{}</div><script>{code}</script>", boxes.repeat(6)));
    account.show("<input type=search aria-label=Search><a href=/who>Log in</a>").await;

    let asked = account.login(name("pass")).await.unwrap();
    assert_eq!((asked.verify.verdict, asked.error.unwrap().code), (Failed, NeedsHuman));
    account.login(name("pass")).totp(name("seed")).url(account.site.url("/")).await.is(Verified);
    let codes: Vec<_> =
        account.site.requests().into_iter().filter_map(|it| Some(it.strip_prefix("POST /api/code/")?.len())).collect();
    assert_eq!(codes, [6]);
}

#[tokio::test]
async fn a_form_that_has_gone_is_no_proof() {
    let account = account().await;
    let (page, soon) = (form(&format!("{WHO}{WORD}"), "/next", "0"), std::time::Duration::from_secs(4));
    account.site.page("/next", "<h1>Welcome to the shop</h1>");
    account.show(&page).await;
    account.login(name("pass")).timeout(soon).await.says(Unsettled, "give `expect`");
    account.show(&page).await;
    account.login(name("pass")).expect_text("Welcome").await.is(Verified);

    account.site.page("/next", &format!("{HOME}<p>Check your phone to approve this sign-in."));
    account.show(&page).await;
    account.login(name("pass")).await.says(Failed, "asks for more");
    account.show("<h1>Shop</h1>").await;
    refused(account.login(name("pass")).timeout(soon / 4).await, NotFound, "no login form");
}

#[tokio::test]
async fn it_takes_its_fields_by_name_and_leaves_a_sign_up_form_alone() {
    let account = account().await;
    let sign_up =
        "<form><input aria-label='Your email'><input type=password aria-label=New><button>Sign up</button></form>";
    let page = form(&format!("{WHO}{WORD}"), "/home", "0") + sign_up;
    account.show(&page).await;
    account.login(name("pass")).await.is(Verified);

    account.show(&form("<input id=a><input id=b name=word>", "/home", "0")).await;
    account.login(name("pass")).username_field("css=#a").password_field("css=#b").submit("Sign in").await.is(Verified);
}
