//! The time of a call in Rust, which `cargo xtask bench bindings` sets beside that in Python and Node.

use std::time::Instant;

use surehand::{Result, Session};

const CALLS: usize = 2000;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let session = Session::launch().await?;
    session.goto("data:text/html,<button>Save</button>").await?;
    let status = median_ms(async || session.status().await.map(drop)).await?;
    let describe = median_ms(async || session.describe("Save").await.map(drop)).await?;
    println!("Rust: status {status:.3} ms, describe {describe:.3} ms");
    session.close().await;
    Ok(())
}

async fn median_ms(call: impl AsyncFn() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..CALLS {
        let start = Instant::now();
        call().await?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[CALLS / 2].as_secs_f64() * 1000.0)
}
