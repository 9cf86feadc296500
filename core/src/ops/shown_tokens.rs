//! Learns the tokens that a page shows, so that they are masked as known secrets are, in pictures too.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;
use tokio::time::timeout;

use super::Engine;
use crate::browser::{Document, Tab};
use crate::redact::Suspect;

/// A stuck page does not hold an answer up for longer.
const ASKING_LIMIT: Duration = Duration::from_secs(1);

impl Engine {
    /// Asks the page about the random words in an answer, if it has any. Returns whether one was a token.
    pub(crate) async fn learn_tokens_in(&self, answer: &[&Value], tab: &Tab) -> bool {
        let suspects: Vec<_> = answer.iter().flat_map(|part| self.secrets().suspects_in(part)).collect();
        !suspects.is_empty() && self.learn_tokens(tab, Some(&suspects)).await
    }

    /// Among some words, or else among all that the page shows. Returns whether any is new.
    pub(super) async fn learn_tokens(&self, tab: &Tab, among: Option<&[Suspect]>) -> bool {
        let words = among.map(|suspects| BTreeSet::from_iter(suspects.iter().map(|suspect| &suspect.word)));
        let ask = async |document: &Document| {
            timeout(ASKING_LIMIT, document.ask::<Vec<(String, String)>>("randomWords", &words)).await.ok()?.ok()
        };
        let answers = join_all(tab.documents().unwrap_or_default().iter().map(ask)).await;
        let mut secrets = self.secrets();
        if !answers.is_empty() && answers.iter().all(Option::is_some) {
            secrets.clear(among.unwrap_or_default());
        }
        answers.iter().flatten().flatten().filter(|(before, word)| secrets.learn_shown(before, word)).count() > 0
    }
}
