//! A first click, with proof that it worked.
//!
//! `cargo run -p surehand-examples --example first_click`

use surehand::Session;
use surehand_examples::Site;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let site = Site::start().await?;
    let session = Session::launch().await?;

    // Each call returns once the page has settled, and is an error unless it worked.
    session.goto(&site.url).await?;
    session.fill("New product", "Eraser").await?;
    let outcome = session.click("Add").expect_text("Eraser was added").await?;

    println!("{}", outcome.verify);
    Ok(())
}
