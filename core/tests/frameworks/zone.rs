//! zone.js.

use crate::app::App;
use crate::app::Should::{DoNothing, Fail, Show};

#[tokio::test]
async fn cause_is_followed_through_a_zone() {
    let app = App::new("zone").await;
    let cases = [
        ("Add", Show("cart: 1")),
        ("Dead", DoNothing),
        ("Timer", Show("Timer done")),
        ("Fetch", Show("Fetch done")),
        ("XHR", Show("XHR done")),
    ];
    app.click_each("", &cases).await;
}

#[tokio::test]
async fn what_a_zone_swallows_fails_the_click() {
    let app = App::new("zone").await;
    app.click_each(
        "",
        &[("Refused", Fail("500")), ("Broken", Fail("TypeError")), ("Broken promise", Fail("TypeError"))],
    )
    .await;
}
