//! Which element a target means.

use futures_util::future::join_all;
use surehand::{ErrorCode, Target, Verdict};

use crate::meant_by;
use crate::support::{Browser, Judged, ref_in};

const PAGE: &str = "<button id=first style=width:90px;height:40px>Save</button><button id=shout>SAVE</button>
    <button id=draft data-testid='a \"b'>Save draft</button><p id=words>Save</p><p id=odd>css=e1</p>
    <label>Email: <input id=email placeholder=you@example.org></label><a id=link href=#>Email</a>
    <button id=secret hidden>Secret</button><button id=close aria-label='Close it'>Done</button>
    <table><tr><td>Ada<td><button id=ada>Edit</button><tr><td>Bob<td><button id=bob>Edit</button></table>
    <div id=host></div><iframe title=Shop src={{OTHER}}/outer></iframe>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<button id=shadowed class=x>Inside</button>'</script>";

async fn browser() -> Browser {
    let browser = Browser::new().await;
    browser.site.page("/outer", "<button id=framed>Pay</button><iframe src={{HOME}}/inner></iframe>");
    browser.site.page("/inner", "<button id=deep>Edit</button>");
    browser.show(PAGE).await;
    browser
}

#[tokio::test]
async fn every_form_finds_its_best_match() {
    let browser = browser().await;
    let cases: [(Target, &str); _] = [
        ("Save".into(), "first"),
        ("SAVE".into(), "shout"),
        ("save".into(), "Ambiguous"),
        ("draft".into(), "draft"),
        (r#"button "Save draft""#.into(), "draft"),
        ("text=Ada".into(), "td"),
        ("you@example.org".into(), "email"),
        ("Done".into(), "close"),
        ("Secret".into(), "secret"),
        ("Inside".into(), "shadowed"),
        ("css=.x".into(), "shadowed"),
        ("Pay".into(), "framed"),
        ("css=#deep".into(), "deep"),
        ("css=a[".into(), "InvalidRequest"),
        (Target::text("css=e1"), "odd"),
        (Target::text("draft").exact(), "NotFound"),
        (Target::test_id("a \"b"), "draft"),
        (Target::point(30.0, 30.0), "first"),
        (Target::role("button", "Edit").nth(1), "bob"),
        (Target::role("button", "Edit").nth(2), "deep"),
        (Target::role("button", "Edit").nth(3), "NotFound"),
        (Target::text("Edit").within(Target::role("row", "Bob")), "bob"),
        (Target::text("Edit").within(r#"iframe "Shop""#), "deep"),
        (Target::text("Inside").within("css=#host"), "shadowed"),
    ];
    let mut wrong = Vec::new();
    let found = join_all(cases.iter().map(|(target, _)| meant_by(&browser, target.clone()))).await;
    for ((target, expected), found) in cases.into_iter().zip(found) {
        wrong.extend((found != expected).then(|| format!("{target}: {found}, not {expected}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test]
async fn the_action_picks_among_matches_but_never_among_equals() {
    let browser = browser().await;
    browser.fill("Email", "ada@example.org").await.is(Verdict::Verified);

    let failure = browser.click("Edit").await.unwrap_err();
    assert_eq!(failure.code(), ErrorCode::Ambiguous);
    let message = &failure.error().unwrap().message;
    assert!(message.starts_with("3 elements") && message.contains("Bob"), "{message}");
    assert_eq!(meant_by(&browser, ref_in(message, r#"button "Edit""#)).await, "ada");
}
