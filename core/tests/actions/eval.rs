//! `eval`.

use serde_json::json;

use crate::support::Browser;

#[tokio::test]
async fn a_function_is_called_each_script_has_its_own_scope_and_values_are_plain() {
    let browser = Browser::showing("<title>Shop</title><p>a").await;
    for (script, value) in [
        ("() => document.title", json!("Shop")),
        ("async function () { return 7 }", json!(7)),
        ("{ a: 1, b: [2] }", json!({ "a": 1, "b": [2] })),
        ("const twice = 1; twice", json!(1)),
        ("const twice = 2; twice // again", json!(2)),
        ("[new Date(0), new Set([1]), new Map([['k', 2]])]", json!(["1970-01-01T00:00:00.000Z", [1], { "k": 2 }])),
        ("document.querySelectorAll('p')", json!(["<p>"])),
    ] {
        assert_eq!(browser.value_of(script).await, value, "{script}");
    }
    let data = json!({ "name": "'); alert(1); ('" });
    assert_eq!(browser.eval("(it) => it").arg(data.clone()).await.unwrap().data.value, data);
    assert!(browser.call("eval", json!({ "script": "'x'.repeat(1e6)" })).await.text.len() < 17_000);
}

#[tokio::test]
async fn a_flood_of_log_entries_is_thinned() {
    let browser = Browser::showing("<script>for (let nth = 1; nth <= 50000; nth++) console.warn(nth)</script>").await;
    let entries = browser.console().await.unwrap().data.entries;
    let numbers: Vec<u32> = entries.iter().map(|entry| entry.text.parse().unwrap()).collect();
    assert!(!numbers.is_empty() && !numbers.contains(&50_000), "{numbers:?}");
}
