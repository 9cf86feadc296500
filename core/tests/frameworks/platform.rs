//! The browser's own ways of putting work off.

use surehand::Verdict;

use crate::app::App;
use crate::app::Should::{DoNothing, NotPass, Show};
use crate::support::Judged;

#[tokio::test]
async fn a_result_is_awaited_however_it_comes() {
    crate::about!(Browser);
    let app = App::new("platform").await;
    let steps = [
        ("Dead", DoNothing),
        ("XHR", Show("XHR done")),
        ("Worker", Show("Worker done")),
        ("IndexedDB", Show("IndexedDB done")),
        ("Idle", Show("Idle done")),
        ("Import", Show("Yearly report")),
        ("Spinner", Show("Spinner done")),
        ("Animation", Show("Animation done")),
        ("Transition", Show("Transition done")),
    ];
    app.click_through("Later", &steps).await;
}

#[tokio::test]
async fn a_chain_that_rearms_for_ever_is_let_go() {
    let app = App::new("platform").await;
    app.click_each("Endless", &[("Start", Show("Started")), ("Dead", DoNothing)]).await;
}

#[tokio::test]
async fn work_done_by_an_old_loop_is_unsettled_unless_expected() {
    let app = App::new("platform").await;
    app.open("Queue").await;
    app.click("Export").await.says(Verdict::Unsettled, "Export ready");
    app.open("Queue").await;
    app.click("Export").expect_text("Export ready").await.is(Verdict::Verified);
}

#[tokio::test]
async fn what_changes_by_itself_is_no_result() {
    let app = App::new("platform").await;
    for scene in ["SlowClock", "Carousel"] {
        app.click_through(scene, &[("Dead", NotPass), ("Dead", DoNothing)]).await;
    }
}

#[tokio::test]
async fn a_known_feed_that_a_dead_button_redraws_is_no_result() {
    let app = App::new("platform").await;
    app.open("Feed").await;
    app.wait_for().text("Under way").strict(true).await.unwrap();
    let verify = app.click("Dead").await.block();
    assert!(matches!(verify.verdict, Verdict::NoEffect | Verdict::Unsettled), "{verify:#?}");
}
