//! The loop of an agent: read a snapshot, act on a ref in JSON, read the verdict.
//!
//! `cargo run -p surehand-examples --example agent`

use serde_json::{Value, json};
use surehand::Session;
use surehand_examples::Site;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let site = Site::start().await?;
    let session = Session::launch().await?;
    session.goto(&site.url).await?;

    let snapshot = session.snapshot().await?.data.text;
    println!("{snapshot}\n");

    let request = decide(&snapshot).ok_or("the page has no row for pencils")?;
    println!("{request}\n");

    // Whatever a model writes, `request` answers it with an outcome, which can go straight back to the model.
    let outcome = session.request(request).await;
    println!("{}", outcome.verify);
    if outcome.ok { Ok(()) } else { Err(outcome.verify.reason.into()) }
}

/// Stands in for a model that was told to restock pencils. A real one gets its schemas from `surehand::protocol()`.
fn decide(snapshot: &str) -> Option<Value> {
    let row = snapshot.lines().find(|line| line.contains("Pencil"))?;
    let button = row.split(['[', ']']).nth(1)?;
    Some(json!({ "op": "click", "target": button }))
}
