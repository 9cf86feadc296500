//! Failure outranks appearance, and what only looks like failure raises no alarm.

use surehand::Verdict::{Changed, Failed, Unsettled, Verified};
use surehand::Wall;

use crate::support::{Browser, Judged};

crate::about!(Verdicts);

#[tokio::test]
async fn a_happy_page_does_not_hide_a_failure() {
    crate::about!(Browser);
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
        ("one of a batch", happy("await post('flaky', 'item=1'); await post('flaky', 'item=2')"), "HTTP 503"),
        (
            "in a worker",
            happy("const it = new Worker('/worker.js'); it.onmessage = () => {}; it.postMessage(0)"),
            "HTTP 500",
        ),
        (
            "a path with a word of statistics",
            happy("await fetch('/api/analytics/pixel-9?status=500', { method: 'POST' })"),
            "HTTP 500",
        ),
        ("a body that is never read", happy(r#"await post('json={"success":false}')"#), "says it failed"),
        ("GraphQL", happy(graphql), "No stock"),
        ("ok: false", happy(r#"await (await post('json={"ok":false,"error":"Locked"}')).json()"#), "Locked"),
        ("a write that meets a login", happy("await post('to=/api/login')"), "login"),
        ("a throw", happy("null.x"), "TypeError"),
        ("a late throw", happy("setTimeout(() => missing(), 100)"), "ReferenceError"),
        ("a logged bug", happy("try { null.x } catch (error) { console.error('Render failed', error) }"), "TypeError"),
    ];
    let cases: Vec<_> = cases.iter().map(|(name, handler, words)| (*name, handler.as_str(), Failed, *words)).collect();
    let browser = Browser::new().await;
    browser.site.page(
        "/worker.js",
        "onmessage = () => fetch('/api/x?status=500', { method: 'POST' }).then(() => postMessage(0))",
    );
    browser.check_cases("", &cases).await;
}

#[tokio::test]
async fn an_answer_that_may_be_a_refusal_is_no_proof() {
    // The escapes keep each word out of the request, which would else seem to ask for it.
    let cases = [
        ("false", "await post('json=false')", Unsettled, "the answer false"),
        ("not valid", r#"await post('json={"valid":false}')"#, Unsettled, "may be a refusal"),
        ("a record", r#"await post('json={"id":7,"status":"%66ailed"}')"#, Unsettled, r#"the answer "failed""#),
        ("a happy page", r#"await post('json={"status":"%64eclined"}'); out.append('Thanks')"#, Unsettled, "declined"),
        ("a toggle", "await post('json=false'); out.append('Muted')", Changed, "Muted"),
        ("a star", r#"await post('json={"id":7,"state":"%72ejected"}'); out.append('Starred')"#, Changed, "Starred"),
        ("asked for", r#"await post('json={"status":"%64eclined"}', 'do=decline')"#, Changed, "HTTP 200"),
        ("in other words", r#"await post('json={"status":"%72ejected"}', 'do=bulkDeny')"#, Changed, "HTTP 200"),
        ("a way back", r#"await post('json={"status":"%64eclined"}', 'decline_url=/declined')"#, Unsettled, "refusal"),
        ("a check first", "await post('json=false'); await post('')", Changed, "HTTP 200"),
        ("another state", r#"await post('json={"status":"queued"}')"#, Changed, "HTTP 200"),
    ];
    let browser = Browser::new().await;
    browser.check_cases("", &cases).await;
    for (answer, verdict) in [("false", Verified), ("%7B%22status%22:%22%64enied%22%7D", Unsettled)] {
        let save = format!("fetch('/api/save?json={answer}', {{ method: 'POST' }})");
        browser.show(&format!("<input type=checkbox aria-label=Public onchange=\"{save}\">")).await;
        browser.check("Public").await.is(verdict);
    }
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
        (
            "amid a redraw",
            "await post(); out.innerHTML = '<p>Item'.repeat(9) + '<p style=color:red>Payment could not be made'",
            Failed,
            "Payment",
        ),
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
    crate::about!(Browser);
    let browser = Browser::new().await;
    browser.site.page("/vendor.js", "addEventListener('click', () => null.x)");
    let cases = [
        ("a retry", "if (!(await post('flaky')).ok) await post('flaky'); out.textContent = 'Saved'", Changed, "Saved"),
        (
            "a slow retry",
            "await post('flaky'); out.innerHTML = '<p role=alert>Failed, retrying'; setTimeout(async () => { await post('flaky'); out.textContent = 'Saved' }, 1500)",
            Changed,
            "Saved",
        ),
        ("a broken image", "out.innerHTML = 'Shown <img src=/missing.png>'", Changed, "Shown"),
        (
            "a third party",
            "out.textContent = 'Shown'; fetch('{{OTHER}}/api/x?status=500', { method: 'POST' }).catch(() => {})",
            Changed,
            "Shown",
        ),
        ("a failed read", "out.textContent = 'Shown'; await fetch('/api/x?status=404')", Changed, "Shown"),
        (
            "a read by WebDAV",
            "out.textContent = 'Shown'; await fetch('/api/x?status=404', { method: 'PROPFIND' })",
            Changed,
            "Shown",
        ),
        (
            "a listing that is not there",
            "await post(); await fetch('/shares/list', { method: 'POST' }); out.textContent = 'Shown'",
            Changed,
            "Shown",
        ),
        ("a red price", "out.innerHTML = '<b style=color:red>Now only 12.00 each'", Changed, "12.00"),
        ("errors as a topic", "out.innerHTML = '<h2>Error log</h2><p>3 errors today'", Changed, "Error log"),
        ("a logged remark", "out.textContent = 'Shown'; console.error('Deprecated')", Changed, "Shown"),
        ("a silent check", "mail.checkValidity(); out.textContent = 'Shown'", Changed, "Shown"),
        ("good news in an alert", "await post(); out.innerHTML = '<p role=alert>Viesti on perillä'", Changed, "Viesti"),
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
async fn a_write_that_ends_signed_out_is_in_doubt() {
    let browser = Browser::new().await;
    browser.site.page("/home", "<a href=/?do=login>Kirjaudu</a>").page("/done", "<a href=/?do=logout>Ulos</a>");
    for (action, verdict) in [("/x?to=/home", Unsettled), ("/x?to=/done", Changed), ("/logout?to=/home", Changed)] {
        browser.show(&format!("<a href=/?do=logout>Ulos</a><form method=post action='{action}'>{FORM}")).await;
        browser.click("Save").await.is(verdict);
    }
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

#[tokio::test]
async fn a_change_that_is_no_sign_of_success_is_unsettled() {
    let cases = [
        (
            "taken back",
            "out.textContent = 'Liked'; await post('delay=200'); out.textContent = ''",
            Unsettled,
            "taken back",
        ),
        (
            "a count restored",
            "count.textContent = '2 items'; setTimeout(() => count.textContent = '1 item', 300)",
            Unsettled,
            "taken back",
        ),
        ("perhaps statistics", "await fetch('/api/events', { method: 'POST' })", Unsettled, "statistics"),
        ("content lost", "count.remove(); await fetch('/api/x?status=500')", Unsettled, "only lost content"),
        ("a form emptied", "form.requestSubmit()", Unsettled, "emptied"),
        (
            "given up",
            "out.textContent = 'Sent'; fetch('/api/x?hang', { method: 'POST', signal: AbortSignal.timeout(200) }).catch(() => {})",
            Unsettled,
            "given up",
        ),
    ];
    let page = "<p id=count role=status>1 item</p><form id=form onsubmit=\"note.value = ''; return false\"><input id=note aria-label=Note value=Hi></form>";
    Browser::new().await.check_cases(page, &cases).await;
}
