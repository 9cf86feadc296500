//! Draws secrets as dots while a screenshot or PDF is made.

use std::ops::Range;

use tokio::sync::OwnedMutexGuard;

use super::secret_store::SecretStore;
use crate::browser::{Document, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::page::snapshot::in_every_frame;
use crate::redact::Secrets;

page_calls! { Document:
    fn shown_text(has_secrets: bool) -> String;
    fn mask_secrets(places: Vec<[usize; 2]>, is_trial: bool) -> bool;
    fn unmask_secrets() -> bool;
}

/// Dropping it shows the page as it was.
pub(crate) struct SecretMask {
    documents: Vec<Document>,
    /// A page has one mask, which a second screenshot must not lift early.
    _sole_use: OwnedMutexGuard<()>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Masking {
    ForAgent,
    /// What the person at the live view has typed stays readable.
    ForPerson,
    /// Only finds out what `ForPerson` would mask, and leaves the page alone.
    Trial,
}

impl SecretMask {
    pub async fn over(store: &SecretStore, tab: &Tab) -> Result<Self> {
        Self::draw(store, tab, Masking::ForAgent).await
    }

    /// The page is sent only ranges of its own text, so it never learns another page's secrets.
    pub(super) async fn draw(store: &SecretStore, tab: &Tab, masking: Masking) -> Result<Self> {
        store.learn_tokens(tab, None).await;
        let sole_use = tab.with(|tab| tab.masking.clone())?.lock_owned().await;
        let for_person = (masking != Masking::ForAgent).then(|| store.secrets().for_person());
        let has_secrets = !for_person.as_ref().map_or_else(|| store.secrets().is_empty(), Secrets::is_empty);
        let draw = async |document: Document| {
            let text: String = document.shown_text(has_secrets).await?;
            let find = |secrets: &Secrets| secrets.ranges_in(text.as_bytes());
            let places = for_person.as_ref().map_or_else(|| find(&store.secrets()), find);
            document.mask_secrets(in_utf16(&text, places), masking == Masking::Trial).await
        };
        let mut mask = Self { documents: tab.documents()?, _sole_use: sole_use };
        let drawn = in_every_frame(tab, draw).await?;
        let is_left_out = |document: &&Document| drawn.iter().all(|(it, _)| it.id() != document.id());
        if mask.documents.iter().filter(is_left_out).any(|document| store.is_held_by(document)) {
            return Err(unmasked_secret());
        }
        mask.documents = drawn.into_iter().filter_map(|(document, has_any)| has_any.then_some(document)).collect();
        Ok(mask)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    /// Removes the mask. Fails if the page redrew a secret meanwhile, which the screenshot may then show.
    pub async fn lift(mut self) -> Result<()> {
        while let Some(document) = self.documents.pop() {
            if !document.unmask_secrets().await? {
                return Err(unmasked_secret());
            }
        }
        Ok(())
    }
}

impl Drop for SecretMask {
    fn drop(&mut self) {
        self.documents.iter().for_each(|document| document.unmask_secrets().send());
    }
}

/// `places` are in bytes, and in order.
fn in_utf16(text: &str, places: Vec<Range<usize>>) -> Vec<[usize; 2]> {
    let (mut letters, mut units) = (text.char_indices().peekable(), 0);
    let mut convert = |byte: usize| {
        while let Some((_, letter)) = letters.next_if(|(at, _)| *at < byte) {
            units += letter.len_utf16();
        }
        units
    };
    places.into_iter().map(|place| [convert(place.start), convert(place.end)]).collect()
}

fn unmasked_secret() -> Error {
    Error::new(ErrorCode::Denied, "the page shows a secret that could not be kept out of the screenshot")
        .with_hint("try again, or take a snapshot")
}
