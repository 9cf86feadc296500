//! Whether what a caller expects is so.

use super::requests::{Ending, Sent};
use crate::error::{Error, ErrorCode, Result};
use crate::locate::Locator;
use crate::model::{
    Download, DownloadState, Expect, Expectation, ExpectedRequest, LONGEST_SOUGHT, Query, Selector, Target, quote,
    url_matches,
};
use crate::snapshot::{Page, Request, View, in_every_frame, notation};

/// An empty text would hold on any page, and so pass for proof.
pub(crate) fn validate(expect: &Expect) -> Result<()> {
    for (name, text) in [("text", &expect.text), ("url", &expect.url)] {
        if text.as_ref().is_some_and(|text| text.trim().is_empty()) {
            return Err(Error::invalid(format!("the expected {name} is empty")));
        }
    }
    if expect.text.as_deref().is_some_and(notation::is_surely_copied) {
        return Err(Error::invalid("the expected text is in snapshot notation")
            .with_hint("give the words alone, or expect the element to be `visible`"));
    }
    let request_url = expect.request.as_ref().and_then(|request| request.url.as_ref());
    let mut texts = [&expect.text, &expect.url, &expect.download].into_iter().flatten().chain(request_url);
    match texts.any(|text| text.len() > LONGEST_SOUGHT) {
        true => Err(Error::new(ErrorCode::LimitExceeded, format!("an expectation may have {LONGEST_SOUGHT} bytes"))
            .with_hint("a part of the text will do")),
        false => Ok(()),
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
        let Expect { text, gone, url, visible, .. } = self.expect;
        let mut all = Vec::new();
        if let Some(text) = text {
            all.push(expectation("text", text, self.shows_text(text).await?));
        }
        if let Some(gone) = gone {
            all.push(expectation("gone", &gone.to_string(), self.is_gone(gone).await?));
        }
        if let Some(url) = url {
            all.push(expectation("url", url, self.locator.tab.url().is_some_and(|now| self.is_at(url, &now))));
        }
        if let Some(visible) = visible {
            all.push(expectation("visible", &visible.to_string(), self.locator.shows(visible).await?));
        }
        Ok(all)
    }

    /// Those that are about what an action sent and fetched.
    pub fn of_action(&self, requests: &[Sent], downloads: &[Download]) -> Vec<Expectation> {
        let request = self.expect.request.iter().map(|wanted| {
            let parts = [
                wanted.method.clone(),
                wanted.url.clone(),
                wanted.status.map(|status| format!("with status {status}")),
            ];
            let words = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
            expectation("request", &words, requests.iter().any(|sent| self.is_request(wanted, sent)))
        });
        let download = self.expect.download.iter().map(|name| {
            expectation(
                "download",
                name,
                downloads.iter().any(|file| file.state == DownloadState::Completed && file.name.contains(name)),
            )
        });
        request.chain(download).collect()
    }

    pub(super) fn is_request(&self, wanted: &ExpectedRequest, sent: &Sent) -> bool {
        wanted.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&sent.summary.method))
            && wanted.url.as_ref().is_none_or(|url| self.is_at(url, &sent.url))
            && wanted.status.map_or(sent.ending == Ending::Accepted, |status| sent.summary.status == Some(status))
    }

    fn is_at(&self, pattern: &str, url: &str) -> bool {
        url_matches(pattern, url) && url_matches(&self.locator.masked(pattern), &self.locator.masked(url))
    }

    async fn shows_text(&self, text: &str) -> Result<bool> {
        let shows = async |document| self.locator.shows_text_in(&document, text).await;
        let answers = in_every_frame(self.locator.tab, shows).await?;
        let showing: Vec<_> = answers.into_iter().filter_map(|(document, shown)| shown.then_some(document)).collect();
        if showing.first().is_none_or(|first| first.parent.is_none()) {
            return Ok(!showing.is_empty());
        }
        // A frame does not know whether it shows itself.
        let page = Page::read(self.locator.tab, Request { view: View::Plain, ..Request::default() }).await?;
        Ok(showing.iter().any(|document| page.takes_in(document)))
    }

    /// A row that was copied from a snapshot is in no page's own words.
    async fn shows_written(&self, text: &str) -> Result<bool> {
        if !notation::may_be_copied(text) {
            return Ok(false);
        }
        let wanted = notation::without_refs(text).to_lowercase();
        let page = Page::read(self.locator.tab, Request::default()).await?;
        let secrets = self.locator.refs.secrets.lock();
        Ok(page.lines.iter().any(|line| line.holds(&wanted, &secrets)))
    }

    /// Words may run over several elements, and so be no one element's.
    async fn is_gone(&self, target: &Target) -> Result<bool> {
        match target.query()? {
            Query { selector: Selector::Text(text), exact: false, nth: None, within: None, .. } => {
                Ok(!self.shows_text(&text).await? && !self.shows_written(&text).await?)
            }
            _ => self.locator.is_gone(target).await,
        }
    }
}

fn expectation(kind: &str, wanted: &str, met: bool) -> Expectation {
    Expectation { kind: kind.into(), wanted: wanted.into(), met, already_true: false }
}

/// An expectation and how it stands, as a clause.
pub(crate) fn describe(Expectation { kind, wanted, met, .. }: &Expectation) -> String {
    let either = |yes, no| if *met { yes } else { no };
    match kind.as_str() {
        "text" => format!("{} {}", quote(wanted), either("shows", "does not show")),
        "gone" => format!("{wanted} {}", either("is gone", "is still there")),
        "url" => format!("the address {} {}", either("matches", "does not match"), quote(wanted)),
        "visible" => format!("{wanted} {}", either("is visible", "is not visible")),
        "request" => format!("{} request {wanted} was made", either("the", "no")),
        "download" => format!("{} file with {} in its name was downloaded", either("a", "no"), quote(wanted)),
        _ => format!("it is {} {wanted}", either("true", "not true")),
    }
}
