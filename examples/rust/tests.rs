//! What the examples print about the site is true.

use surehand::Session;
use surehand_examples::Site;

#[tokio::test]
async fn a_new_row_among_redrawn_ones_is_the_only_row_that_is_reported() {
    let site = Site::start().await.unwrap();
    let session = Session::launch().await.unwrap();
    session.goto(&site.url).await.unwrap();
    session.fill("New product", "Eraser").await.unwrap();

    let verify = session.click("Add").await.unwrap().verify;

    let rows: Vec<_> = verify.changes.iter().filter(|line| line.contains("row:")).collect();
    assert!(matches!(rows[..], [row] if row.starts_with("+ row: Eraser")), "{verify}");
}
