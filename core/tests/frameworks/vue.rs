//! Vue 3.

use surehand::Verdict;

use crate::app::App;
use crate::app::Should::{DoNothing, Fail, Show};
use crate::support::Judged;

#[tokio::test]
async fn results_are_told_from_redraws() {
    let app = App::new("vue").await;
    let cases = [
        ("Add", Show("cart: 1")),
        ("Dead", DoNothing),
        ("Next", Show("Second step")),
        ("Report", Show("Yearly report")),
    ];
    app.click_each("", &cases).await;
}

#[tokio::test]
async fn what_vue_catches_or_rolls_back_fails_the_click() {
    let app = App::new("vue").await;
    app.click_each("", &[("Broken", Fail("TypeError")), ("Broken later", Fail("TypeError")), ("Like", Fail("500"))])
        .await;
}

#[tokio::test]
async fn bound_fields_keep_or_refuse_a_value() {
    let app = App::new("vue").await;
    app.open("").await;
    let debounced = app.fill("Search", "oak").await.is(Verdict::Verified);
    assert!(debounced.changes.concat().contains("Results for oak"), "{debounced:#?}");
    app.fill("Frozen", "oak").await.is(Verdict::Failed);
}
