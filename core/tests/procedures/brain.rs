//! Lessons, rules, advice, and recall through an embeddings API.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use serde_json::{Value, json};
use surehand::Verdict::{Observed, Verified};
use surehand::{MemoKind, Session};

use crate::Desk;
use crate::support::{Judged, Site};

async fn recalled(session: &Session, query: &str) -> Vec<String> {
    let found = session.recall().query(query).site("shop.com").strict(true).await.unwrap().data;
    found.problems.into_iter().chain(found.entries.into_iter().map(|memo| memo.text)).collect()
}

#[tokio::test]
async fn recall_is_by_relevance_and_then_importance_within_the_site() {
    let desk = Desk::new().await;
    for (text, importance) in
        [("Export invoices daily", 0.1), ("Export invoices weekly", 0.9), ("The logo links home", 1.0)]
    {
        desk.learn(text).site("www.shop.com").importance(importance).await.is(Verified);
    }
    desk.learn("Export invoices never").site("other.com").await.is(Verified);
    assert_eq!(
        recalled(&desk, "exporting an \"invoice\" NEAR(*").await,
        ["Export invoices weekly", "Export invoices daily"]
    );
    assert_eq!(recalled(&desk, "daily export").await[0], "Export invoices daily");
}

#[tokio::test]
async fn repeated_lessons_become_a_rule_and_their_opposite_does_not_join_it() {
    let desk = Desk::new().await;
    let rule = "Pick the country before the region";
    let learn = async |text: &str| desk.learn(text).site("shop.com").await.unwrap().data.id.unwrap();
    assert_eq!(learn(rule).await, learn(rule).await);
    learn("Never pick the country before the region").await;
    let reversed = learn("Pick the region before the country").await;
    desk.synthesize().await.is(Observed);
    desk.forget().id(reversed).await.is(Verified);
    learn("Always pick the country before the region!").await;
    let rules = desk.synthesize().await.unwrap().data.entries;
    assert_eq!(Vec::from_iter(rules.iter().map(|memo| &*memo.text)), [rule]);
    desk.synthesize().await.is(Observed);

    desk.procedure_save("order").yaml("version: 1\nsteps: [{ op: goto, url: shop.com/cart }]").await.is(Verified);
    desk.learn("An order went through").episode(true).site("shop.com").await.is(Verified);
    let kinds = async || {
        Vec::from_iter(desk.advise().site("shop.com").await.unwrap().data.entries.into_iter().map(|memo| memo.kind))
    };
    assert_eq!(kinds().await, [MemoKind::Procedure, MemoKind::Rule, MemoKind::Lesson, MemoKind::Episode]);
    desk.forget().id(rules[0].id.unwrap()).await.is(Verified);
    assert_eq!(recalled(&desk, "country").await, ["Never pick the country before the region"]);
    let file = std::fs::read(desk.home.path().join("memory/brain.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&file).to_lowercase().contains("alway"));
}

#[tokio::test]
async fn an_embeddings_api_gets_each_text_once_and_its_failure_leaves_the_words() {
    let embedded = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&embedded);
    let embed = async move |headers: HeaderMap, body: String| {
        let request: Value = serde_json::from_str(&body).unwrap();
        let texts = request["input"].as_array().unwrap();
        counter.fetch_add(texts.len(), Ordering::Relaxed);
        let vector = |text: &Value| {
            if ["bill", "Invoice"].iter().any(|it| text.to_string().contains(it)) { [0.9, 0.1] } else { [-0.1, 0.9] }
        };
        let data =
            texts.iter().enumerate().rev().map(|(index, text)| json!({ "index": index, "embedding": vector(text) }));
        let is_sound = headers["authorization"] == "Bearer key-4417-abc" && request["model"] == "small";
        (
            if is_sound { StatusCode::OK } else { StatusCode::UNAUTHORIZED },
            json!({ "data": Vec::from_iter(data) }).to_string(),
        )
    };
    let (desk, api) = (Desk::new().await, Site::with_routes(Router::new().route("/v1/embeddings", post(embed))).await);
    desk.remember().text("Invoices are top right").site("shop.com").await.is(Verified);
    desk.learn("The logo links home").site("shop.com").await.is(Verified);
    let with_key = |key| Session::new(desk.config().embeddings_api(api.url("/v1/"), "small").embeddings_api_key(key));
    for _ in 0..2 {
        assert_eq!(recalled(&with_key("key-4417-abc"), "my bill").await, ["Invoices are top right"]);
    }
    assert_eq!(embedded.load(Ordering::Relaxed), 4);
    let found = recalled(&with_key("key-0000-xyz"), "logo").await;
    assert!(
        found[0].contains("by words only") && found[0].contains("401") && found[1] == "The logo links home",
        "{found:?}"
    );
}
