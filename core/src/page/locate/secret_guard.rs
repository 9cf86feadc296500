//! Keeps text searches and selectors from revealing a vault secret one character at a time.

use std::collections::HashMap;

use super::Locator;
use crate::browser::{Document, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{LazyRegex, one_line, pattern};
use crate::page::snapshot::in_every_frame;

/// An attribute's name, and an operator such as `^=`.
static COMPARES_A_PART: LazyRegex = pattern!(r"([^\[\]=]*)[\^$*~|/]=");

page_calls! { Document:
    fn shows(text: &str) -> bool;
    pub fn seen_text() -> String;
    fn reads(seen: &str, text: &str) -> bool;
    pub fn whole_text() -> String;
    fn attribute_texts() -> HashMap<String, String>;
}

impl Locator<'_> {
    /// The text with the vault's secrets masked, so that only all of one can be found in it.
    pub fn masked(self, text: &str) -> String {
        self.refs.secrets.lock().without_vaulted(text)
    }

    pub(super) fn knows_vaulted(self) -> bool {
        self.refs.secrets.lock().knows_vaulted()
    }

    /// Whether the words match the text only inside a vault secret.
    pub(super) fn is_within_secret(self, words: &str, text: &str) -> bool {
        let (masked, words) = (self.masked(text), self.masked(&one_line(words)).to_lowercase());
        masked != text && !masked.to_lowercase().contains(words.trim_end_matches([':', '*', ' ']))
    }

    /// Whether a person could read the text in this document, other than as a part of a secret.
    pub async fn shows_text_in(self, document: &Document, text: &str) -> Result<bool> {
        let shows: bool = document.shows(text).await?;
        if !shows || !self.knows_vaulted() {
            return Ok(shows);
        }
        let seen: String = document.seen_text().await?;
        document.reads(&self.masked(&seen), &self.masked(text)).await
    }

    /// XPath can compare any part of any text or attribute.
    pub(super) async fn check_xpath(self) -> Result<()> {
        if !self.knows_vaulted() {
            return Ok(());
        }
        let texts = in_every_frame(self.tab, async |document: Document| document.whole_text().await).await?;
        match texts.iter().any(|(_, text)| self.refs.secrets.lock().shows_vaulted(text)) {
            true => Err(Error::new(ErrorCode::Denied, "XPath is refused while the page holds a secret")
                .with_hint("use a ref, or the element's visible name")),
            false => Ok(()),
        }
    }

    /// React, for one, copies what a field holds into its `value` attribute.
    pub async fn check_selector(self, css: &str) -> Result<()> {
        if !self.knows_vaulted() || !COMPARES_A_PART.is_match(css) {
            return Ok(());
        }
        let read = async |document: Document| document.attribute_texts().await;
        let (documents, css) = (in_every_frame(self.tab, read).await?, css.to_lowercase());
        let compared: Vec<_> = COMPARES_A_PART.captures_iter(&css).map(|found| found[1].to_owned()).collect();
        // An escape can spell any name, and a comment can stand anywhere.
        let is =
            |written: &String, name: &str| written.contains('\\') || written.split('|').any(|it| it.trim() == name);
        let may_be_named = |name: &str| css.contains("/*") || compared.iter().any(|written| is(written, name));
        let mut attributes = documents.iter().flat_map(|(_, attributes)| attributes);
        match attributes.find(|(name, text)| may_be_named(name) && self.refs.secrets.lock().shows_vaulted(text)) {
            Some((name, _)) => Err(Error::new(ErrorCode::Denied, format!("an attribute {name} holds a secret"))
                .with_hint("compare all of it with =, or name the element in another way")),
            None => Ok(()),
        }
    }
}
