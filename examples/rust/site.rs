//! A small stockroom for the examples to work on, served on loopback.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{get, post};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::Mutex;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/rust.md")]
struct TheSnippetsOfTheDocsRun;

/// How many of a product one restock brings.
const BOX: u32 = 10;

type Stock = Arc<Mutex<BTreeMap<String, u32>>>;

/// The running site. It ends with the runtime.
pub struct Site {
    /// Its address.
    pub url: String,
    stock: Stock,
}

impl Site {
    /// Serves the site on a free port.
    pub async fn start() -> io::Result<Self> {
        let products = [("Notebook", 24), ("Pencil", 3), ("Stapler", 7)];
        let stock = Stock::new(Mutex::new(products.map(|(name, count)| (name.into(), count)).into()));
        let routes = Router::new()
            .route("/", get(Html(include_str!("site.html"))))
            .route("/api/products", get(list).post(add))
            .route("/api/restock", post(restock))
            .route("/api/orders", post(StatusCode::SERVICE_UNAVAILABLE))
            .with_state(stock.clone());
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}/", listener.local_addr()?);
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(Self { url, stock })
    }

    /// How many of a product the server has, whatever the page says.
    pub async fn stock_of(&self, product: &str) -> Option<u32> {
        self.stock.lock().await.get(product).copied()
    }
}

async fn list(State(stock): State<Stock>) -> String {
    json!(*stock.lock().await).to_string()
}

async fn add(State(stock): State<Stock>, product: String) -> StatusCode {
    let mut stock = stock.lock().await;
    if stock.contains_key(&product) {
        return StatusCode::CONFLICT;
    }
    stock.insert(product, 0);
    StatusCode::CREATED
}

async fn restock(State(stock): State<Stock>, product: String) -> StatusCode {
    stock.lock().await.get_mut(&product).map_or(StatusCode::NOT_FOUND, |count| {
        *count += BOX;
        StatusCode::OK
    })
}
