//! React 19.

use surehand::Verdict;

use crate::app::App;
use crate::app::Should::{DoNothing, Fail, NotPass, Show};
use crate::support::Judged;

#[tokio::test]
async fn a_transition_shares_the_scheduler_with_a_ticker() {
    let app = App::new("react").await;
    app.click_each("Transition", &[("Filter", Show("Open order")), ("Dead", DoNothing)]).await;
}

#[tokio::test]
async fn a_redraw_is_no_result_though_it_moves_a_countdown_or_a_clock() {
    let app = App::new("react").await;
    app.click_through("Countdown", &[("Dead", DoNothing); 2]).await;
    app.click_through("Clock", &[("Dead", DoNothing); 2]).await;
}

#[tokio::test]
async fn a_counter_is_no_clock() {
    let app = App::new("react").await;
    app.click_through("Counter", &[("Add", Show("cart: 1")), ("Add", Show("cart: 2"))]).await;
}

#[tokio::test]
async fn a_redraw_takes_no_credit_for_a_feed() {
    let app = App::new("react").await;
    app.click_through("Feed", &[("Dead", NotPass); 2]).await;
}

#[tokio::test]
async fn a_redraw_takes_no_credit_for_news_that_was_waiting_to_be_drawn() {
    let app = App::new("react").await;
    app.click_each("WaitingState", &[("Dead", NotPass)]).await;
    app.click_each("WaitingStore", &[("Dead", NotPass)]).await;
    app.open("AfterPause").await;
    app.wait_for().text("Dead").await.is(Verdict::Verified);
    let verify = app.click("Dead").await.block();
    assert!(!verify.verdict.is_ok(), "{verify}");
}

#[tokio::test]
async fn an_error_that_a_boundary_catches_fails_the_click() {
    let app = App::new("react").await;
    app.click_each("Caught", &[("Sound", Show("4.50")), ("Broken", Fail("TypeError"))]).await;
}

#[tokio::test]
async fn suspense_is_awaited() {
    let app = App::new("react").await;
    let report = Show("Yearly report");
    app.click_each("Suspended", &[("Report", report), ("Report in a transition", report), ("Profile", Show("Ada"))])
        .await;
}

#[tokio::test]
async fn what_replaces_a_placeholder_is_the_result_whoever_draws_either() {
    App::new("react").await.click_each("SharedDrawing", &[("Report", Show("Yearly report"))]).await;
}

#[tokio::test]
async fn what_a_result_uncovers_is_told_though_old_work_shared_the_click() {
    App::new("react").await.click_each("Uncovering", &[("Close", Show("Edit"))]).await;
}

#[tokio::test]
async fn a_form_action_is_judged_by_its_answer() {
    let app = App::new("react").await;
    app.click_each("FormAction", &[("Be Ada", Show("Renamed")), ("Be root", Fail("name is taken"))]).await;
}

#[tokio::test]
async fn controlled_fields_keep_or_refuse_a_value() {
    let app = App::new("react").await;
    app.open("Controlled").await;
    let debounced = app.fill("Name", "oak").await.is(Verdict::Verified);
    assert!(debounced.changes.concat().contains("Results for oak"), "{debounced:#?}");
    app.fill("Code", "12ab").await.is(Verdict::Failed);
    app.fill("Frozen", "oak").await.is(Verdict::Failed);
    app.check("News").await.is(Verdict::Verified);
    app.check("Locked").await.is(Verdict::Failed);
    assert!(!app.click("Locked").await.block().verdict.is_ok());
}
