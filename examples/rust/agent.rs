//! The loop of an agent: the model reads a snapshot, acts on a ref, and reads the verdict.
//!
//! `cargo run -p surehand-examples --example agent`

use serde_json::{Value, json};
use surehand::{Session, ToolFormat};
use surehand_examples::Site;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let site = Site::start().await?;
    let session = Session::launch().await?;
    session.goto(&site.url).await?;

    // A write that is not known to be everyday waits for a person. This stands in for one who says yes.
    session.on_approval(async |request| {
        println!("{}\n", request.text);
        true
    });

    let tools = session.tools(ToolFormat::Anthropic);
    println!("The model is offered {} tools.\n", tools.len());

    let mut results = Vec::new();
    while let Some((name, arguments)) = decide(&results) {
        // Whatever a model writes, `call` answers it with a text that can go straight back.
        let result = session.call(name, arguments.clone()).await;
        println!("> {name} {arguments}\n{result}\n");
        results.push(result.text);
    }
    if site.stock_of("Pencil").await == Some(13) { Ok(()) } else { Err("the pencils were not restocked".into()) }
}

/// Stands in for a model that was told to restock pencils.
fn decide(results: &[String]) -> Option<(&'static str, Value)> {
    match results {
        [] => Some(("snapshot", json!({}))),
        [snapshot] => {
            let row = snapshot.lines().find(|line| line.contains("Pencil"))?;
            Some(("click", json!({ "target": row.split(['[', ']']).nth(1)? })))
        }
        _ => None,
    }
}
