//! Checks a caller's `expect`.

use regex_lite::{Regex, RegexBuilder};

use crate::browser::Document;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{
    Download, DownloadState, Expect, Expectation, ExpectedRequest, ExpectedValue, LONGEST_SOUGHT, Query, Selector,
    Target, check_count, one_line, quote, url_matches,
};
use crate::page::locate::{FieldState, Locator, Purpose, is_transient};
use crate::page::snapshot::{Page, Request, View, in_every_frame, notation};
use crate::verdict::{Ending, Http, Kept, kept};

const MOST_TEXTS: usize = 50;
/// The size limit of a compiled pattern, which bounds the time of a search.
const PATTERN_BYTES: usize = 100_000;

/// An empty text would hold on any page, and so pass for proof.
pub(crate) fn validate(expect: &Expect) -> Result<()> {
    if !expect.texts.is_empty() {
        check_count("expect", "texts", expect.texts.len(), MOST_TEXTS)?;
    }
    let mut named = expect.all_texts().map(|text| ("text", text)).chain(expect.url.iter().map(|url| ("url", url)));
    if let Some((name, _)) = named.find(|(_, text)| text.trim().is_empty()) {
        return Err(Error::invalid(format!("the expected {name} is empty")));
    }
    if expect.all_texts().any(|text| notation::is_surely_copied(text)) {
        return Err(Error::invalid("the expected text is in snapshot notation")
            .with_hint("give the words alone, or expect the element to be `visible`"));
    }
    let request_url = expect.request.as_ref().and_then(|request| request.url.as_ref());
    let others = [&expect.url, &expect.download, &expect.pattern].into_iter().flatten().chain(request_url);
    if expect.all_texts().chain(others).any(|text| text.len() > LONGEST_SOUGHT) {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("an expectation may have {LONGEST_SOUGHT} bytes"))
            .with_hint("a part of the text will do"));
    }
    expect.pattern.iter().try_for_each(|pattern| compile(pattern).map(drop))
}

fn compile(pattern: &str) -> Result<Regex> {
    let invalid = |why: String| {
        Error::invalid(format!("the expected pattern {why}"))
            .with_hint(r"write a regular expression such as `Order \d+ placed`, with no slashes, look-around or \p{…}")
    };
    match RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).build() {
        Ok(regex) if regex.is_match("") => Err(invalid("matches an empty text, and so any page".into())),
        compiled => compiled.map_err(|error| invalid(format!("cannot be read: {error}"))),
    }
}

/// Checks expectations against a tab.
pub(crate) struct Conditions<'a> {
    pub locator: Locator<'a>,
    pub expect: &'a Expect,
}

impl Conditions<'_> {
    /// Those that are about the page as it is now.
    pub async fn of_page(&self) -> Result<Vec<Expectation>> {
        let Expect { pattern, gone, url, visible, value, .. } = self.expect;
        let mut all = Vec::new();
        for text in self.expect.all_texts() {
            all.push(expectation("text", text, self.shows_text(text).await?));
        }
        if let Some(pattern) = pattern {
            all.push(expectation("pattern", pattern, self.shows_match(&compile(pattern)?).await?));
        }
        if let Some(gone) = gone {
            all.push(expectation("gone", gone.to_string(), self.is_gone(gone).await?));
        }
        if let Some(url) = url {
            all.push(expectation("url", url, self.locator.tab.url().is_some_and(|now| self.is_at(url, &now))));
        }
        if let Some(visible) = visible {
            all.push(expectation("visible", visible.to_string(), self.locator.shows(visible).await?));
        }
        if let Some(value) = value {
            all.push(self.holds(value).await?);
        }
        Ok(all)
    }

    /// Those that are about what an action sent and fetched.
    pub fn of_action(&self, is_request_made: bool, downloads: &[Download]) -> Vec<Expectation> {
        let request = self.expect.request.iter().map(|wanted| {
            let status = wanted.status.map(|status| format!("with status {status}"));
            let parts = [wanted.method.clone(), wanted.url.clone(), status];
            let words = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
            expectation("request", words, is_request_made)
        });
        let has_file =
            |name: &str| downloads.iter().any(|it| it.state == DownloadState::Completed && it.name.contains(name));
        let download = self.expect.download.iter().map(|name| expectation("download", name, has_file(name)));
        request.chain(download).collect()
    }

    /// Whether a text, such as a message's, matches the expected pattern.
    pub(super) fn matches(&self) -> impl Fn(&str) -> bool {
        let pattern = self.expect.pattern.as_deref().and_then(|pattern| compile(pattern).ok());
        move |text| pattern.as_ref().is_some_and(|pattern| pattern.is_match(&one_line(&self.locator.masked(text))))
    }

    /// `url` is the whole address.
    pub(super) fn is_request(&self, wanted: &ExpectedRequest, sent: &Http, url: &str) -> bool {
        wanted.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&sent.summary.method))
            && wanted.url.as_ref().is_none_or(|pattern| self.is_at(pattern, url))
            && wanted.status.map_or(matches!(sent.ending, Ending::Accepted | Ending::Streaming), |status| {
                sent.summary.status == Some(status)
            })
    }

    fn is_at(&self, pattern: &str, url: &str) -> bool {
        url_matches(pattern, url) && url_matches(&self.locator.masked(pattern), &self.locator.masked(url))
    }

    async fn shows_text(&self, text: &str) -> Result<bool> {
        self.any_shows(in_every_frame(self.locator.tab, async |it| self.locator.shows_text_in(&it, text).await).await?)
            .await
    }

    /// Secrets are masked first, or a series of patterns could reveal one.
    async fn shows_match(&self, pattern: &Regex) -> Result<bool> {
        let matches = async |document: Document| {
            let text = self.locator.masked(&document.seen_text().await?);
            Ok(text.lines().any(|line| pattern.is_match(line)))
        };
        self.any_shows(in_every_frame(self.locator.tab, matches).await?).await
    }

    async fn holds(&self, ExpectedValue { target, text }: &ExpectedValue) -> Result<Expectation> {
        let read = async { self.locator.find(target, Purpose::ReadValue).await?.read_back().await };
        let (wanted, met) = match read.await {
            Ok(FieldState { value, secret: true, .. }) => {
                self.locator.refs.secrets.lock().add(text);
                ("the given password".into(), value.as_ref() == Some(text))
            }
            Ok(FieldState { value: Some(held), .. }) if kept(text, &held) != Kept::No => (quote(text), true),
            Ok(FieldState { value, .. }) => {
                (format!("{} (it holds {})", quote(text), quote(&value.unwrap_or_default())), false)
            }
            // The action may yet bring the field, or leave only one of its kind.
            Err(error) if is_transient(&error) || error.code == ErrorCode::Ambiguous => {
                (format!("the given value ({})", error.message), false)
            }
            Err(error) => return Err(error),
        };
        Ok(expectation("value", format!("that {target} holds {wanted}"), met))
    }

    async fn any_shows(&self, answers: Vec<(Document, bool)>) -> Result<bool> {
        let showing: Vec<_> = answers.into_iter().filter_map(|(document, shown)| shown.then_some(document)).collect();
        if showing.first().is_none_or(|first| first.parent.is_none()) {
            return Ok(!showing.is_empty());
        }
        // A frame cannot tell whether its own `<iframe>` is visible.
        let page = Page::read(self.locator.tab, Request { view: View::Plain, ..Request::default() }).await?;
        Ok(showing.iter().any(|document| page.takes_in(document)))
    }

    /// Looks for text that was copied from a snapshot, which the page's own text would never match.
    async fn shows_written(&self, text: &str) -> Result<bool> {
        if !notation::may_be_copied(text) {
            return Ok(false);
        }
        let wanted = notation::without_refs(text).to_lowercase();
        let page = Page::read(self.locator.tab, Request::default()).await?;
        let secrets = self.locator.refs.secrets.lock();
        Ok(page.lines.iter().any(|line| line.holds(&wanted, &secrets)))
    }

    /// Text may span several elements, so it is sought in the page's text and not as one element.
    async fn is_gone(&self, target: &Target) -> Result<bool> {
        match target.query()? {
            Query { selector: Selector::Text(text), exact: false, nth: None, within: None, .. } => {
                Ok(!self.shows_text(&text).await? && !self.shows_written(&text).await?)
            }
            _ => self.locator.is_gone(target).await,
        }
    }
}

pub(crate) fn expectation(kind: &str, wanted: impl Into<String>, met: bool) -> Expectation {
    Expectation { kind: kind.into(), wanted: wanted.into(), met, already_true: false }
}
