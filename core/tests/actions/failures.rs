//! Failure outranks appearance, and what only looks like failure raises no alarm.

use surehand::Verdict::{Changed, Failed, Unsettled};
use surehand::Wall;

use crate::support::{Browser, Judged};

#[tokio::test]
async fn a_happy_page_does_not_hide_a_failure() {
    let happy = |work: &str| format!("out.textContent = 'Saved'; {work}");
    let graphql =
        r#"await (await post('json={"errors":[{"message":"No stock"}]}', '{"query":"mutation { buy }"}')).json()"#;
    let cases = [
        ("a 500", happy("await post('status=500&delay=200')"), "HTTP 500"),
        (
            "by XHR",
            happy("const it = new XMLHttpRequest(); it.open('PUT', '/api/x?status=409'); it.send()"),
            "PUT /api/x?status=409",
        ),
        ("one of two", happy("await Promise.all([post('status=500&delay=100'), post()])"), "HTTP 500"),
        ("GraphQL", happy(graphql), "No stock"),
        ("ok: false", happy(r#"await (await post('json={"ok":false,"error":"Locked"}')).json()"#), "Locked"),
        ("a write that meets a login", happy("await post('to=/api/login')"), "login"),
        ("a throw", happy("null.x"), "TypeError"),
        ("a late throw", happy("setTimeout(() => missing(), 100)"), "ReferenceError"),
        ("a logged bug", happy("try { null.x } catch (error) { console.error('Render failed', error) }"), "TypeError"),
    ];
    let cases: Vec<_> = cases.iter().map(|(name, handler, words)| (*name, handler.as_str(), Failed, *words)).collect();
    Browser::new().await.check_cases("", &cases).await;
}

#[tokio::test]
async fn a_refusal_is_known_by_any_cue_in_any_language() {
    let cases = [
        ("words", "out.textContent = 'Something went wrong'", Failed, "went wrong"),
        ("colour", "out.innerHTML = '<p style=color:crimson>Tallennus ei onnistunut'", Failed, "Tallennus"),
        (
            "a wide colour",
            "out.innerHTML = '<p role=alert style=\"color: oklch(.58 .22 27)\">Nepavyko'",
            Failed,
            "Nepavyko",
        ),
        ("class", "out.innerHTML = '<div class=\"toast toast-error\">Nie tym razem</div>'", Failed, "Nie tym"),
        ("a field", "mail.ariaInvalid = true; why.textContent = 'Ei kelpaa'", Failed, r#""Ei kelpaa" (of "Mail")"#),
        ("the browser's own", "mail.reportValidity()", Failed, r#"(of "Mail")"#),
        ("a native alert", "alert('Error: no such account')", Failed, "no such account"),
        (
            "gone again",
            "out.innerHTML = '<p role=alert class=error>Nope'; setTimeout(() => out.innerHTML = '', 300)",
            Failed,
            "Nope",
        ),
    ];
    Browser::new()
        .await
        .check_cases("<input id=mail aria-label=Mail required aria-describedby=why><p id=why></p>", &cases)
        .await;
}

#[tokio::test]
async fn other_peoples_troubles_fail_nothing() {
    let browser = Browser::new().await;
    browser.site.page("/vendor.js", "addEventListener('click', () => null.x)");
    let cases = [
        ("a retry", "if (!(await post('status=503')).ok) await post(); out.textContent = 'Saved'", Changed, "Saved"),
        (
            "a slow retry",
            "await post('status=503'); setTimeout(async () => { await post(); out.textContent = 'Saved' }, 1500)",
            Changed,
            "Saved",
        ),
        ("a broken image", "out.innerHTML = 'Shown <img src=/missing.png>'", Changed, "Shown"),
        (
            "a third party",
            "out.textContent = 'Shown'; await fetch('{{OTHER}}/api/x?status=500', { method: 'POST' })",
            Changed,
            "Shown",
        ),
        ("a failed read", "out.textContent = 'Shown'; await fetch('/api/x?status=404')", Changed, "Shown"),
        ("a logged remark", "out.textContent = 'Shown'; console.error('Deprecated')", Changed, "Shown"),
        ("a silent check", "mail.checkValidity(); out.textContent = 'Shown'", Changed, "Shown"),
        ("good news in an alert", "out.innerHTML = '<p role=alert>Viesti on perillä'", Changed, "Viesti"),
        (
            "a deletion in red",
            "out.innerHTML = '<p role=alert class=alert-danger style=color:red>Draft deleted'",
            Changed,
            "Draft",
        ),
        (
            "a warning before the deed",
            "out.innerHTML = '<div role=dialog><p style=color:red>This cannot be undone.</p><button>Delete</button></div>'",
            Changed,
            "",
        ),
        (
            "a table of failures",
            "out.innerHTML = '<table>' + '<tr class=danger><td>Build<td>Failed'.repeat(3)",
            Changed,
            "",
        ),
        ("cut off by navigation", "post('hang').catch(() => {}); location = '/next'", Changed, "Next"),
    ];
    browser.site.page("/next", "<title>Next</title>");
    browser
        .check_cases("<input id=mail aria-label=Mail required><script src={{OTHER}}/vendor.js></script>", &cases)
        .await;
}

#[tokio::test]
async fn the_same_refusal_twice_is_no_success() {
    let browser = Browser::new().await;
    let page =
        "<form onsubmit='return false'><input aria-label=Code value=1></form><p id=note role=alert>Wrong code</p>";
    let cases = [
        ("written again", "await post(); note.textContent = 'Wrong code'", Failed, "Wrong code"),
        ("left standing", "await post()", Unsettled, "Wrong code"),
        ("cleared", "await post(); note.textContent = ''", Changed, ""),
    ];
    browser.check_cases(page, &cases).await;
}

const FORM: &str = "<input name=title aria-label=Title><button>Save</button></form>";
const LOGIN: &str =
    "<title>Sign in</title><form><input name=user><input type=password name=pw><button>Sign in</button></form>";

#[tokio::test]
async fn a_form_is_judged_by_the_page_that_comes_back() {
    let browser = Browser::new().await;
    let banner = "<p class=error>Your trial has expired</p>";
    let pages = [
        ("/errors", format!("<form method=post><ul class=errorlist><li>Titel fehlt</ul>{FORM}")),
        ("/plain", format!("<form method=post><p style=color:#c00>Otsikko puuttuu kokonaan</p>{FORM}")),
        ("/done", format!("<title>Done</title>{banner}<h1>Your post</h1>")),
        ("/login", LOGIN.into()),
    ];
    pages.iter().for_each(|(path, page)| _ = browser.site.page(path, page));
    let submit = async |action: &str| {
        browser.show(&format!("{banner}<form method=post action='{action}'>{FORM}")).await;
        browser.click("Save").await
    };
    submit("/errors").await.says(Failed, "Titel fehlt");
    submit("/plain").await.says(Failed, "Otsikko");
    submit("/done?status=500").await.says(Failed, "HTTP 500");
    submit("/x?to=/done").await.says(Changed, r#""Done" loaded"#);
    assert_eq!(submit("/x?to=/login").await.says(Failed, "login page").wall, Some(Wall::Login));
    submit("/logout?to=/login").await.is(Changed);
}

#[tokio::test]
async fn a_login_page_is_a_wall_only_when_it_was_not_asked_for() {
    let browser = Browser::new().await;
    browser.site.page("/login", LOGIN);
    browser.show("<a href=/login>Account</a>").await;
    assert_eq!(browser.click("Account").await.is(Changed).wall, None);
    browser.click(r#"button "Sign in""#).await.says(Failed, "login form came back");
    assert_eq!(
        browser.goto(browser.site.url("/x?to=/login")).await.is(surehand::Verdict::Verified).wall,
        Some(Wall::Login)
    );
}
