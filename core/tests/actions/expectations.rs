//! What a caller expects, waits for and asserts.

use std::time::Duration;

use surehand::Verdict::{Changed, Failed, NoEffect, NotDone, Observed, Verified};
use surehand::{ErrorCode, ExpectedRequest, ExpectedValue};

use crate::support::{Browser, Judged, refused};

crate::about!(Verdicts);

const SHORT: Duration = Duration::from_millis(800);
const PAGE: &str = "
    <p id=old>Old news</p><input aria-label=Draft value='Typed words'><p hidden>Unseen</p><p>Price 10.50, not yet confirmed</p><p id=out>Unsaved</p>
    <button onclick=\"old.remove(); out.innerHTML = 'Saved <button>Undo</button>'; history.pushState(0, '', '/orders/7');
        fetch('/api/orders?status=201', { method: 'POST' })\">Save</button>
    <button onclick=\"out.textContent = 'Other'\">Other</button><button>Dead</button>
    <button onclick=\"fetch('/api/x?status=422', { method: 'POST' }).then(() => out.innerHTML = '<b role=alert>Order could not be saved')\">Refuse</button>";

#[tokio::test]
async fn a_denial_does_not_meet_an_expectation_and_ends_with_its_line() {
    let browser = Browser::new().await;
    for denial in ["Nothing was saved", "No changes were saved", "None of the files have been saved", "Nothing saved"] {
        browser.show(&format!("<p>{denial}")).await;
        browser.assert_that().text("saved").await.is(Failed);
    }
    browser.show("<p>No<p>Profile was saved").await;
    browser.assert_that().text("saved").await.is(Verified);
    browser.assert_that().text("no profile").await.is(Verified);
}

#[tokio::test]
async fn every_kind_of_expectation_can_hold() {
    let browser = Browser::showing(PAGE).await;
    let request = ExpectedRequest::to("/api/orders").method("post").status(201);
    let call = browser
        .click("Save")
        .expect_text("saved")
        .expect_gone("Old news")
        .expect_url("/orders/*")
        .expect_visible(r#"button "Undo""#);
    let verify = call.expect_request(request).await.is(Verified);
    assert_eq!(verify.expectations.iter().filter(|it| it.met && !it.already_true).count(), 5);
    assert_eq!(verify.navigated_from, Some(browser.site.url("/")));
}

#[tokio::test]
async fn every_kind_of_expectation_can_fail() {
    crate::about!(Browser);
    let browser = Browser::showing(PAGE).await;
    let click = || browser.click("Dead").timeout(SHORT);
    for unseen in ["Saved", "Unseen", "Typed words", "Price 10", "confirmed"] {
        click().expect_text(unseen).await.says(Failed, "does not show");
    }
    click().expect_gone("Old news").await.says(Failed, "still there");
    click().expect_url("/orders").await.says(Failed, "does not match");
    click().expect_visible("css=[hidden]").await.says(Failed, "not visible");
    click().expect_request(ExpectedRequest::to("/api")).await.says(Failed, "no request");
    click().expect_download("").await.says(Failed, "no file");
    click().expect_text(" ").await.says(NotDone, "empty");
}

#[tokio::test]
async fn several_texts_a_pattern_and_a_value_can_be_expected() {
    let page = "<label>Total <input id=total value=0></label><p>Basket</p><p id=out></p><button>Dead</button>
        <select aria-label=Size id=size><option>Small<option>Large</select>
        <button onclick=\"total.value = '1,250.00'; size.value = 'Large'; out.textContent = 'Order 1042 placed for Ada'\">Buy</button>";
    let browser = Browser::showing(page).await;
    let dead = || browser.click("Dead").timeout(SHORT);
    dead().expect_texts(["Basket", "placed"]).await.says(Failed, r#""placed" does not show"#);
    dead().expect_pattern(r"Order \d+").await.says(Failed, "no line matches");
    dead().expect_value(ExpectedValue::of("Total", "5")).await.says(Failed, r#"it holds "0""#);
    dead().expect_value(ExpectedValue::of("Nowhere", "5")).await.is(Failed);
    dead().expect_value(ExpectedValue::of("Total", "0")).expect_pattern("^Bask").await.is(NoEffect);
    for pattern in ["(", "a*", "(?=a)b", "(a{1000}){1000}"] {
        refused(dead().expect_pattern(pattern).await, ErrorCode::InvalidRequest, "pattern");
    }
    refused(dead().expect_texts(["Basket", " "]).await, ErrorCode::InvalidRequest, "empty");

    let call = browser.click("Buy").expect_texts(["Basket", "for Ada"]).expect_pattern(r"^Order \d{4} placed");
    let verify = call.expect_value(ExpectedValue::of("Total", "1250")).await.is(Verified);
    assert_eq!(verify.expectations.iter().map(|it| it.already_true).collect::<Vec<_>>(), [true, false, false, false]);
    browser.show(page).await;
    browser.click("Buy").expect_value(ExpectedValue::of("Size", "Large")).await.is(Verified);
}

#[tokio::test]
async fn an_expected_failure_excuses_no_other() {
    let browser = Browser::new().await;
    for (work, verdict) in [
        ("", Verified),
        ("fetch('/api/x?status=500', { method: 'POST' })", Failed),
        ("null.x", Failed),
        ("out.insertAdjacentHTML('afterend', '<p role=alert>The database is unavailable')", Failed),
    ] {
        let handler = format!("out.textContent = 'Name is required'; {work}");
        browser.show(&format!("<p id=out role=alert></p><button onclick=\"{handler}\">Save</button>")).await;
        browser.click("Save").expect_text("Name is required").await.is(verdict);
    }
    for (more, verdict) in [("", Verified), ("<p role=alert>Card declined", Failed)] {
        let handler = format!(
            "fetch('/api/x?status=422', {{ method: 'POST' }}); out.innerHTML = '<p role=alert>Invalid count 7{more}'"
        );
        let page = format!("<div id=out></div><button onclick=\"{handler}\">Save</button>");
        browser.show(&page).await;
        browser.click("Save").expect_request(ExpectedRequest::to("/api/x").status(422)).await.is(verdict);
        browser.show(&page).await;
        browser.click("Save").expect_pattern(r"Invalid count \d+").await.is(verdict);
    }
}

#[tokio::test]
async fn what_held_before_proves_nothing() {
    let browser = Browser::showing(PAGE).await;
    assert!(browser.click("Dead").expect_text("Old news").await.is(NoEffect).expectations[0].already_true);
    browser.click("Dead").expect_gone("Never there").await.is(NoEffect);
    browser.click("Other").expect_text("Old news").await.is(Changed);
}

#[tokio::test]
async fn what_held_before_proves_nothing_where_the_form_comes_back() {
    let form = "<form method=post><input name=who aria-label=Name><button>Add</button></form><p>Bob";
    let browser = Browser::showing(form).await;
    assert!(browser.click("Add").expect_text("Bob").await.is(Changed).expectations[0].already_true);
    browser.site.page("/", "<p>Bob");
    browser.click("Add").expect_text("Bob").await.is(Verified);
}

#[tokio::test]
async fn a_row_is_sought_as_a_snapshot_writes_it() {
    let browser = Browser::showing("<table><tr><td>Ann Lee<td>Bob<td><button>Delete</button><td>Paid</table>").await;
    let written = browser.find("Ann").await.unwrap().data.lines.remove(0);
    browser.assert_that().text("Ann Lee | Bob").await.is(Verified);
    for row in ["row: Ann Lee | Bob", written.trim()] {
        refused(browser.click("Delete").expect_text(row).await, ErrorCode::InvalidRequest, "snapshot notation");
    }
    for verdict in [Failed, Verified] {
        for row in ["Ann Lee | Bob", "row: Ann Lee | Bob", r#"Bob | button "Delete""#, written.trim()] {
            browser.assert_that().gone(row).await.is(verdict);
        }
        browser.value_of("document.querySelector('tr')?.remove()").await;
    }
}

#[tokio::test]
async fn a_failure_is_excused_only_if_it_is_what_was_expected() {
    let browser = Browser::new().await;
    for (text, verdict) in [("could not be saved", Verified), ("saved", Failed), ("Order", Failed)] {
        browser.show(PAGE).await;
        browser.click("Refuse").expect_text(text).await.is(verdict);
    }
    browser.click("Refuse").expect_request(ExpectedRequest::to("/api/x").status(422)).await.is(Verified);
}

#[tokio::test]
async fn waiting_ends_when_it_is_so_or_at_the_deadline() {
    let browser = Browser::showing(
        "<p id=out>Waiting</p><p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 50)</script>",
    )
    .await;
    let early = browser.wait_for().text("Ready").timeout(SHORT).await.unwrap();
    assert_eq!(early.verify.verdict, Failed);
    assert!(early.error.unwrap().hint.unwrap().contains("wait longer with timeout_ms"));
    let waiting = browser.wait_for().text("Ready").gone("Waiting").visible("css=b").url("#done").into_future();
    let (waited, _) = tokio::join!(waiting, browser.value_of("out.innerHTML = '<b>Ready</b>', location.hash = 'done'"));
    waited.is(Verified);

    browser.value_of("void fetch('/api/x?delay=900').then(() => out.textContent = 'Loaded')").await;
    browser.wait_for().quiet(true).await.is(Verified);
    browser.assert_that().text("Loaded").await.is(Verified);
    browser.wait_for().time_ms(20).await.is(Observed);
    browser.wait_for().await.is(NotDone);
}

#[tokio::test]
async fn an_assertion_asks_only_what_is_so() {
    let browser = Browser::showing(
        "<input aria-label=Name value=Ada><input type=checkbox aria-label=News checked><button disabled>Send</button>",
    )
    .await;
    browser.assert_that().target("Name").value("Ada").await.is(Verified);
    browser.assert_that().target("Name").value("Bob").await.says(Failed, r#"it holds "Ada""#);
    browser.assert_that().target("News").checked(true).await.is(Verified);
    browser.assert_that().target("Send").enabled(true).await.is(Failed);
    browser.assert_that().text("Send").gone("Sent").await.is(Verified);
    browser.assert_that().target("Name").await.is(NotDone);
}

#[tokio::test]
async fn a_page_is_not_quiet_while_a_delayed_save_is_due() {
    let browser = Browser::new().await;
    browser.click_with("", "out.textContent = 'Edited'; setTimeout(() => post(), 1500)").await;
    browser.wait_for().quiet(true).await.is(Verified);
    assert_eq!(browser.site.count("POST"), 1);
}
