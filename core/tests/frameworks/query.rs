//! TanStack Query.

use crate::app::App;
use crate::app::Should::{DoNothing, Fail, Show};

#[tokio::test]
async fn a_read_counts_only_if_it_brings_news() {
    let app = App::new("query").await;
    app.click_each("Reads", &[("Details", Show("Made of oak")), ("Refresh", DoNothing)]).await;
}

#[tokio::test]
async fn an_optimistic_write_is_judged_by_its_last_try() {
    let app = App::new("query").await;
    let cases = [
        ("Accepted", Show("Starred")),
        ("Rolled back", Fail("500")),
        ("Retried", Show("Starred")),
        ("Retried in vain", Fail("503")),
    ];
    app.click_each("Writes", &cases).await;
}
