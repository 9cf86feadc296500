//! A `Failure` says whether the input was sent, and so whether it is safe to try again.
//!
//! `cargo run -p surehand-examples --example failure`

use surehand::{ErrorCode, Failure, Session, Verdict};
use surehand_examples::Site;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let site = Site::start().await?;
    let session = Session::launch().await?;
    session.goto(&site.url).await?;

    // Every row has such a button, and surehand does not guess.
    let failure = session.click("Restock").await.expect_err("several buttons match");
    assert_eq!(failure.code(), ErrorCode::Ambiguous);
    explain(&failure);

    // This click is made, and the app turns it down.
    session.fill("New product", "Pencil").await?;
    let failure = session.click("Add").await.expect_err("the product exists");
    assert_eq!(failure.verify().verdict, Verdict::Failed);
    explain(&failure);
    Ok(())
}

fn explain(failure: &Failure) {
    let advice = match failure.verify().verdict {
        Verdict::NotDone => "No input was sent, so it is safe to try another way.",
        Verdict::Unsettled => "It may have taken effect: look before repeating it.",
        Verdict::NoEffect => "The input arrived, and nothing came of it.",
        _ => "The page refused it: fix the input before trying again.",
    };
    println!("{failure}\n{advice}\n");
}
