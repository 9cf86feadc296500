//! Radix.

use surehand::Verdict;

use crate::app::App;
use crate::app::Should::{DoNothing, Fail, Show};
use crate::support::Judged;

#[tokio::test]
async fn a_dialog_and_a_menu_open_and_close() {
    let app = App::new("radix").await;
    app.click_through("Widgets", &[("Edit", Show("Your profile")), ("Dead", DoNothing), ("Close", Show("Edit"))]).await;
    assert!(!app.look().await.contains("Your profile"));
    let steps = [("Actions", Show("Archive")), ("Dead", DoNothing), ("Archive", Show("In the archive"))];
    app.click_through("Widgets", &steps).await;
}

#[tokio::test]
async fn a_checkbox_keeps_or_refuses_a_tick() {
    let app = App::new("radix").await;
    app.open("Widgets").await;
    app.check("News").await.is(Verdict::Verified);
    app.check("Locked").await.is(Verdict::Failed);
}

#[tokio::test]
async fn a_select_is_worked_by_clicks_or_in_one_call() {
    let app = App::new("radix").await;
    app.click_through("Widgets", &[("Fruit", Show("Pear")), (r#"option "Pear""#, Show("Pear"))]).await;
    app.open("Widgets").await;
    app.select("Fruit", "Pear").await.says(Verdict::Verified, "Pear");
}

#[tokio::test]
async fn a_toast_is_read_for_its_tone() {
    let app = App::new("radix").await;
    app.click_each("Widgets", &[("Save", Show("Draft saved")), ("Publish", Fail("could not publish"))]).await;
}
