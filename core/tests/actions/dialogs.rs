//! Native dialogs.

use surehand::DialogAnswer::{Accept, Dismiss};
use surehand::ErrorCode;
use surehand::Verdict::{Changed, Failed, NoEffect, Unsettled, Verified};

use crate::support::{Browser, Judged};

crate::about!(Input, Browser);

const PAGE: &str = "<p id=out></p><button onclick=\"if (confirm('Sure?')) out.textContent = 'Gone'\">Delete</button>
    <button onclick=\"out.textContent = 'Hi ' + prompt('Name?', 'you')\">Greet</button>
    <button onclick=\"confirm('Sure?') && fetch('/api/x?status=500', { method: 'POST' })\">Fail</button>
    <button onclick=\"onbeforeunload = (event) => event.preventDefault(); out.textContent = 'Edited'\">Edit</button>
    <a href=/next>Next</a>";

#[tokio::test]
async fn a_question_is_answered_as_the_call_says() {
    let browser = Browser::showing(PAGE).await;
    browser.click("Delete").dialog(Dismiss).await.says(NoEffect, "dismissed");
    assert_eq!(browser.click("Delete").dialog(Accept).await.says(Changed, "Gone").dialogs[0].answer, Some(Accept));
    browser.click("Greet").dialog(Accept).await.says(Changed, "Hi you");
}

#[tokio::test]
async fn a_question_left_open_blocks_until_it_is_handled() {
    let browser = Browser::showing(PAGE).await;
    assert_eq!(browser.handle_dialog(Accept).await.unwrap_err().code(), ErrorCode::NotFound);
    browser.click("Greet").await.says(Unsettled, "Name?");
    assert_eq!(browser.snapshot().await.unwrap_err().code(), ErrorCode::DialogOpen);
    assert_eq!(browser.click("Delete").await.unwrap_err().code(), ErrorCode::DialogOpen);
    assert_eq!(browser.status().await.unwrap().data.dialog.unwrap().message, "Name?");
    browser.handle_dialog(Accept).text("Ada").await.says(Changed, "Hi Ada");

    browser.click("Fail").await.is(Unsettled);
    browser.handle_dialog(Accept).await.says(Failed, "HTTP 500");
    browser.click("Delete").await.is(Unsettled);
    browser.handle_dialog(Dismiss).await.says(Verified, "dismissed");
    browser.click("Delete").expect_text("Gone").await.is(Unsettled);
    browser.handle_dialog(Accept).await.says(Verified, "Gone");
}

#[tokio::test]
async fn goto_gets_out_and_says_what_that_took() {
    let browser = Browser::showing(PAGE).await;
    let next = browser.site.page("/next", "<title>Next</title>").url("/next");
    browser.click("Delete").await.is(Unsettled);
    browser.goto(&next).await.says(Verified, r#""Sure?" was dismissed"#);

    browser.show(PAGE).await;
    browser.click("Edit").await.is(Changed);
    browser.click("Next").await.says(Unsettled, "whether to leave");
    browser.handle_dialog(Dismiss).await.is(Verified);
    browser.goto(&next).dialog(Dismiss).await.says(Failed, "stay");
    assert_eq!(browser.goto(&next).await.is(Verified).dialogs[0].answer, Some(Accept));
}
