//! The diff of a list that is drawn anew, for seeded changes to it.

use serde_json::json;
use surehand::Verdict::{Changed, NoEffect};

use crate::support::{Browser, Judged};

crate::about!(Verdicts);

const WORDS: [&str; 8] = ["alder", "birch", "cedar", "elm", "fir", "gum", "hazel", "ivy"];

#[tokio::test]
async fn a_redraw_tells_of_each_item_that_came_and_of_nothing_if_all_is_the_same() {
    let page = "<button onclick=\"list.innerHTML = next.map((word) => '<li>' + word).join('')\">Draw</button><ul id=list></ul>";
    let (browser, mut rng, mut before) = (Browser::showing(page).await, fastrand::Rng::with_seed(11), Vec::new());
    for _ in 0..60 {
        let mut after: Vec<&str> = before.clone();
        for _ in 0..rng.usize(..4) {
            let word = WORDS[rng.usize(..WORDS.len())];
            after.retain(|other| *other != word);
            if rng.bool() {
                after.insert(rng.usize(..=after.len()), word);
            }
        }
        browser.value_of(&format!("window.next = {}", json!(after))).await;
        let changes = browser.click("Draw").await.is(if after == before { NoEffect } else { Changed }).changes;
        let shows = |word: &str| changes.iter().any(|line| line.starts_with(['+', '~']) && line.contains(word));
        for word in WORDS {
            let is_told_rightly = match (before.contains(&word), after.contains(&word)) {
                (false, true) => shows(word),
                (false, false) => !changes.iter().any(|line| line.contains(word)),
                (true, _) => true,
            };
            assert!(is_told_rightly, "{word}, from {before:?} to {after:?}: {changes:?}");
        }
        before = after;
    }
}
