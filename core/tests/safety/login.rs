//! `login`, on forms of each common shape.

use surehand::ErrorCode::{Ambiguous, NeedsHuman, NotFound};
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
    account.login(name("pass")).await.says(Verified, r#"signed in: the page offers "Sign out""#);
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

#[tokio::test]
async fn a_form_for_something_else_gets_nothing() {
    let account = account().await;
    let posting = |inside: String| format!("<form method=post action=/api/other>{inside}</form>");
    for page in [
        posting(format!("{WORD}<button>Delete my account</button>")),
        posting(format!("{HOME}<label>Network <input></label>{WORD}<button>Connect</button>")),
        posting(format!("<title>Shop</title>{WHO}{WORD}<button>Get started</button>")),
        format!("<footer>{}</footer>", posting(format!("{WHO}<button>Sign in for deals</button>"))),
        posting(format!("{HOME}<label>Security code <input></label><button>Pay now</button>")),
    ] {
        account.show(&page).await;
        let login = account.login(name("pass")).totp(name("seed")).timeout(std::time::Duration::from_millis(500));
        assert_eq!(login.await.err().map(|it| it.code()), Some(NotFound), "{page}");
    }
    assert_eq!((account.site.count("POST"), account.audited()), (0, vec![]));
}

#[tokio::test]
async fn a_second_step_is_no_success_though_it_offers_to_sign_out() {
    let account = account().await;
    for step in [
        "<h1>Two-step verification</h1><p>Tap Yes on the prompt.",
        "<h1>Almost there</h1><p>Choose a verification method",
        "<h1>Enter the code</h1><label>Code <input></label><button>Done</button>",
        "<input type=password aria-label=New><input type=password aria-label=Again><button>Save</button>",
    ] {
        account.site.page("/next", &format!("<a href=/>Sign out</a>{step}"));
        account.show(&form(&format!("{WHO}{WORD}"), "/next", "0")).await;
        assert_eq!(account.login(name("pass")).await.unwrap().error.map(|it| it.code), Some(NeedsHuman), "{step}");
    }
}

#[tokio::test]
async fn only_the_users_own_session_counts_as_signed_in_already() {
    let account = account().await;
    for (page, is_own) in [
        ("<header>Welcome, ada. <a href=/>Log out</a></header>", true),
        ("<h1>Welcome back, ada.</h1><p>Your session has expired.", false),
        ("<nav><b>ada</b></nav><a href=/>How do I log out?</a>", false),
        ("<a href=/>Log out</a><p>bob: hi ada", false),
        ("<a href=/>Log out</a><p>Signed in as bob<p>Hi ada", false),
        ("<nav>ada <a href=/>Log out</a></nav>", true),
        ("<nav aria-label=Breadcrumb><a href=/>Users</a> ada</nav><a href=/>Log out</a>", false),
    ] {
        account.show(page).await;
        let outcome = account.login(name("pass")).timeout(std::time::Duration::from_millis(500)).await;
        assert_eq!(outcome.as_ref().is_ok_and(|it| it.ok), is_own, "{page}: {outcome:?}");
    }
}

#[tokio::test]
async fn the_likeliest_field_and_button_are_taken_and_a_tie_is_refused() {
    let account = account().await;
    let astray = "type=button onclick=\"fetch('/api/astray')\"";
    let links = "<a href=/a>Part</a>".repeat(6);
    account
        .site
        .page("/home", &format!("{HOME}{links}<p role=alert class=error>A build failed</p><p>Tip: check your inbox"));
    for page in [
        form(&format!("{WHO}<label>Passcode <input type=password name=word></label>"), "/home", "0"),
        form(&format!("{WHO}<label>Account ID <input oninput=\"fetch('/api/astray')\"></label>{WORD}"), "/home", "0"),
        form(&format!("{WHO}{WORD}<button {astray}>Sign in by email link</button>"), "/home", "0"),
        form(&format!("{WHO}{WORD}<button {astray}>Continue</button>"), "/home", "0")
            .replace("in</b", "in with email</b"),
        form(&format!("{WHO}{WORD}<a hidden href=/>Log out</a>"), "/home", "0").replace("Sign in", "ログイン"),
    ] {
        account.show(&page).await;
        let outcome = account.login(name("pass")).totp(name("seed")).await.unwrap();
        assert!(outcome.ok && account.site.count("GET /api/astray") == 0, "{page}: {}", outcome.verify);
    }
    account.show(&form(&format!("<input aria-label=Realm><input aria-label=Handle>{WORD}"), "/home", "0")).await;
    refused(account.login(name("pass")).await, Ambiguous, "username");
}
