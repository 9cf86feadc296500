//! How long a search of 10,000 notes takes: by words, and with vectors of 384 dimensions from an API that answers at once.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use axum::Router;
use axum::routing::post;
use serde_json::{Value, json};
use surehand::{Config, Session};

const SITES: usize = 100;
const NOTES_OF_A_SITE: usize = 100;
const SEARCHES: usize = 100;

fn scatter(seed: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    hasher.finish()
}

/// As in any language, a few words are common and most are rare.
fn sentence(seed: impl Hash, words: usize) -> String {
    let word = |nth| format!("w{}", 5000_f64.powf((scatter((&seed, nth)) % 1000) as f64 / 1000.0) as u32);
    (0..words).map(word).collect::<Vec<_>>().join(" ")
}

async fn embed(body: String) -> String {
    let request: Value = serde_json::from_str(&body).unwrap_or_default();
    let vector = |text: &Value| Vec::from_iter((0..384).map(|nth| (scatter((text.as_str(), nth)) % 200) as i32 - 100));
    let texts = request["input"].as_array().into_iter().flatten();
    json!({ "data": Vec::from_iter(texts.map(|text| json!({ "embedding": vector(text) }))) }).to_string()
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let home = tempfile::tempdir()?;
    let folder = home.path().join("memory/sites");
    std::fs::create_dir_all(&folder)?;
    for site in 0..SITES {
        let notes = (0..NOTES_OF_A_SITE).map(|note| format!("- {}\n", sentence((site, note), 14)));
        std::fs::write(folder.join(format!("site{site}.com.md")), notes.collect::<String>())?;
    }
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let api = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().route("/embeddings", post(embed))).into_future());

    let config = Config::default().home(home.path()).timeout(Duration::from_secs(600));
    for (way, config) in [("words", config.clone()), ("words and vectors", config.embeddings_api(api, "scatter"))] {
        let (session, mut times) = (Session::new(config), Vec::new());
        for search in 0..=SEARCHES {
            let began = Instant::now();
            let found = session.recall().query(sentence(search, 6)).await?.data;
            times.push(began.elapsed());
            assert!(found.problems.is_empty() && !found.entries.is_empty(), "{found:?}");
        }
        let first = times.remove(0);
        times.sort();
        println!(
            "{way}: median {:.1?}, slowest {:.1?}; the first, which indexes, {first:.1?}",
            times[SEARCHES / 2],
            times[SEARCHES - 1]
        );
    }
    Ok(())
}
