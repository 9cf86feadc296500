//! Draws secrets as dots while a screenshot or PDF is made.

use super::secret_store::SecretStore;
use crate::browser::{Document, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::page::snapshot::in_every_frame;

page_calls! { Document:
    fn shown_text(has_secrets: bool) -> String;
    fn mask_secrets(places: Vec<[usize; 2]>) -> bool;
    fn unmask_secrets() -> bool;
}

/// Dropping it shows the page as it was.
pub(crate) struct SecretMask(Vec<Document>);

impl SecretMask {
    /// The page is sent only ranges of its own text, so it never learns another page's secrets.
    pub async fn over(store: &SecretStore, tab: &Tab) -> Result<Self> {
        store.learn_tokens(tab, None).await;
        let has_secrets = !store.secrets().is_empty();
        let draw = async |document: Document| {
            let text: String = document.shown_text(has_secrets).await?;
            let places = store.secrets().ranges_in(text.as_bytes());
            let (mut letters, mut units) = (text.char_indices().peekable(), 0);
            let mut in_utf16 = |byte: usize| {
                while let Some((_, letter)) = letters.next_if(|(at, _)| *at < byte) {
                    units += letter.len_utf16();
                }
                units
            };
            let places: Vec<_> = places.into_iter().map(|place| [in_utf16(place.start), in_utf16(place.end)]).collect();
            document.mask_secrets(places).await
        };
        let mut mask = Self(tab.documents()?);
        let drawn = in_every_frame(tab, draw).await?;
        let is_left_out = |document: &&Document| drawn.iter().all(|(it, _)| it.id() != document.id());
        if mask.0.iter().filter(is_left_out).any(|document| store.is_held_by(document)) {
            return Err(unmasked_secret());
        }
        mask.0 = drawn.into_iter().filter_map(|(document, has_any)| has_any.then_some(document)).collect();
        Ok(mask)
    }

    /// Removes the mask. Fails if the page redrew a secret meanwhile, which the screenshot may then show.
    pub async fn lift(mut self) -> Result<()> {
        while let Some(document) = self.0.pop() {
            if !document.unmask_secrets().await? {
                return Err(unmasked_secret());
            }
        }
        Ok(())
    }
}

impl Drop for SecretMask {
    fn drop(&mut self) {
        self.0.iter().for_each(|document| document.unmask_secrets().send());
    }
}

fn unmasked_secret() -> Error {
    Error::new(ErrorCode::Denied, "the page shows a secret that could not be kept out of the picture")
        .with_hint("try again, or take a snapshot")
}
