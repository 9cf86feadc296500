//! The page script's cache of searches, held against the browser's own search through seeded changes.

use serde_json::json;

use crate::support::Browser;

crate::about!(Verdicts);

/// Each change is a kind and two elements, which may have left the page. It gives the first round that differs.
const TRIAL: &str = "async (rounds) => {
    const all = Array.from({ length: 24 }, (_, nth) => document.createElement(['div', 'input', 'form'][nth % 3]));
    all[1].name = 'matches', all[4].name = 'querySelector';
    const changes = [
        (one) => document.body.append(one),
        (one, other) => other.contains(one) || one.append(other),
        (one) => one.remove(),
        (one) => one.toggleAttribute('aria-invalid'),
        (one) => one.setAttribute('type', one.getAttribute('type') === 'password' ? 'text' : 'password'),
        () => Promise.resolve(),
    ];
    for (const [nth, round] of rounds.entries()) {
        for (const [kind, one, other] of round) {
            const done = changes[kind](all[one], all[other]);
            if (done instanceof Promise) await done;
        }
        for (const selector of ['form', 'input[type=password]', '[aria-invalid]']) {
            const [cached, fresh] = [cachedQuery(document, selector), document.querySelectorAll(selector)];
            if (cached.length !== fresh.length || cached.some((one, at) => one !== fresh[at])) return `${nth}: ${selector}`;
        }
    }
    return 'the same';
}";

#[tokio::test]
async fn a_cached_search_gives_what_a_fresh_one_does() {
    let module = include_str!("../../js/injected/dom/query-cache.js");
    let browser =
        Browser::showing(&format!("Cache<script type=module>{module}; window.trial = {TRIAL}</script>")).await;
    let mut rng = fastrand::Rng::with_seed(5);
    let rounds = Vec::from_iter((0..2000).map(|nth| {
        let changes = if nth % 100 == 0 { 300 } else { rng.usize(..5) };
        Vec::from_iter((0..changes).map(|_| [rng.usize(..6), rng.usize(..24), rng.usize(..24)]))
    }));
    assert_eq!(browser.value_of(&format!("trial({})", json!(rounds))).await, "the same");
}
