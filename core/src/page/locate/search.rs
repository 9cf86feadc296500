//! Searching every frame for what a target describes, and telling whether that is one element.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Element, Fragments, Locator, Purpose, SearchScope, bad_selector, element, listed};
use crate::browser::{Document, Handle, Point, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Healed, Query, Selector, Target, quote};
use crate::page::snapshot::{Identities, RefAssigner, Walked};

const CANDIDATES_LISTED: usize = 8;

page_calls!(Document: fn search(within: Option<Handle>, request: &SearchRequest) -> Walked<Option<FrameMatches>>;);

/// The best matches in one frame.
#[derive(Deserialize, JsonSchema)]
struct FrameMatches {
    rank: u32,
    count: usize,
    fragments: usize,
    shown: bool,
    /// Whether they fit a durable target only with leniency.
    healed: bool,
    /// Whether the words were only a part of theirs.
    loose: bool,
    candidates: Vec<Candidate>,
    identities: Identities,
    /// If they were asked for: the longer texts that the words were found in, each after its hash.
    longer: Vec<(u32, String)>,
}

impl Locator<'_> {
    pub(super) async fn only_match(self, target: &Target, query: &Query, purpose: Purpose) -> Result<Element> {
        let scope = self.scope_of(query).await?;
        let found = self.search(query, scope.as_ref(), purpose).await?;
        let count: usize = found.iter().map(|(_, matches)| matches.count).sum();
        let has_only_fragments = found.iter().all(|(_, matches)| matches.fragments == matches.count);
        let mut candidates = found.iter().flat_map(|(document, FrameMatches { candidates, identities, .. })| {
            candidates.iter().map(move |one| (one, RefAssigner { refs: self.refs, document, identities }))
        });
        if count > 1 && query.nth.is_none() && !has_only_fragments {
            let list: Vec<_> = candidates.take(CANDIDATES_LISTED).map(|(one, stamp)| listed(one, &stamp)).collect();
            let more = if count > list.len() { format!("; and {} more", count - list.len()) } else { String::new() };
            let message = format!("{count} elements match {target}: {}{more}", list.join("; "));
            return Err(Error::new(ErrorCode::Ambiguous, message)
                .with_hint(r#"give one of the refs, or a target such as {"text": "Edit", "within": "e7"}"#));
        }
        if let Some(wanted) = query.of.filter(|wanted| *wanted != count && count > 0) {
            return Err(Error::new(ErrorCode::Stale, format!("{count} elements match {target}, and not {wanted}"))
                .with_hint("only their order tells them apart: take a snapshot"));
        }
        let not_found =
            |why| Error::new(ErrorCode::NotFound, why).with_hint(self.hint_for_miss(target, scope.as_ref()));
        let (candidate, stamp) = candidates.nth(query.nth.unwrap_or(0)).ok_or_else(|| match count {
            0 => not_found(format!("nothing matches {target}")),
            _ => not_found(format!("only {count} elements match {target}")),
        })?;
        if candidate.fragment {
            let nearest = listed(candidate, &stamp);
            return Err(not_found(format!("nothing matches {target} in whole words; the nearest is {nearest}")));
        }
        let healed = || Healed { reference: target.to_string(), now: stamp.apply(&candidate.written) };
        let matched = match scope.and_then(|scope| scope.matched) {
            Some(scope) => Some(format!("{} in {scope}", candidate.mention)),
            None => found.iter().any(|(_, matches)| matches.loose).then(|| candidate.mention.clone()),
        };
        let healed = found.iter().any(|(_, matches)| matches.healed).then(healed);
        Ok(Element { matched, healed, ..element(candidate, &stamp) })
    }

    fn hint_for_miss(self, target: &Target, scope: Option<&Element>) -> String {
        target.syntax_hint().unwrap_or_else(|| match scope {
            Some(Element { mention, .. }) => {
                format!(r#"within is {mention}; for a table's row, give {{"role": "row", "name": "its text"}}"#)
            }
            None if self.tab.url().is_some_and(|url| url == "about:blank") => "the tab is blank: use goto first".into(),
            None => "snapshot or find shows what is there".into(),
        })
    }

    pub(super) async fn count_shown(self, query: &Query, fragments: Fragments) -> Result<usize> {
        let found = self.search(query, self.scope_of(query).await?.as_ref(), Purpose::See).await?;
        let count =
            |it: &FrameMatches| if fragments == Fragments::Counted { it.count } else { it.count - it.fragments };
        Ok(found.iter().filter(|(_, it)| it.shown).map(|(_, it)| count(it)).sum())
    }

    async fn scope_of(self, query: &Query) -> Result<Option<Element>> {
        match &query.within {
            Some(within) => Box::pin(self.find(within, Purpose::See)).await.map(Some),
            None => Ok(None),
        }
    }

    /// The best matches, in each frame that has some.
    async fn search(
        self,
        query: &Query,
        scope: Option<&Element>,
        purpose: Purpose,
    ) -> Result<Vec<(Document, FrameMatches)>> {
        let Some(mut request) = request_for(query, purpose) else { return Ok(Vec::new()) };
        let reach = match (scope, &query.selector) {
            (Some(scope), _) => SearchScope::Inside(scope),
            (None, Selector::Point { .. } | Selector::Durable { .. }) => SearchScope::MainFrame,
            (None, _) => SearchScope::Tab,
        };
        let [css, words] = [&request.css, &request.words].map(|text| text.clone().unwrap_or_default());
        self.check_selector(&css).await?;
        if request.xpath.is_some() {
            self.check_xpath().await?;
        }
        let mut barred = Vec::new();
        loop {
            request.barred = self.knows_vaulted().then(|| barred.clone());
            let answers = self.survey(reach, |document, within| document.search(within, &request)).await?.into_iter();
            let found = answers.map(|(document, matches)| Some((document, matches?))).collect::<Option<Vec<_>>>();
            let mut found =
                found.ok_or_else(|| request.xpath.as_deref().map_or_else(|| bad_selector(&css), bad_xpath))?;
            // If the words matched inside a secret, search again without those texts.
            let (known, longer) = (barred.len(), found.iter().flat_map(|(_, matches)| &matches.longer));
            barred.extend(longer.filter(|(_, text)| self.is_within_secret(&words, text)).map(|(hash, _)| *hash));
            if barred.len() == known {
                let best = found.iter().map(|(_, matches)| matches.rank).max();
                found.retain(|(_, matches)| Some(matches.rank) == best);
                return Ok(found);
            }
        }
    }
}

fn bad_xpath(xpath: &str) -> Error {
    Error::invalid(format!("{} is not an XPath expression that selects nodes", quote(xpath)))
        .with_hint("write it as in xpath=//button[@name='save'], or use a ref or the element's visible name")
}

/// What is sought in one document.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SearchRequest {
    css: Option<String>,
    xpath: Option<String>,
    /// A text of its row, and the header of its column.
    cell: Option<(String, String)>,
    role: Option<String>,
    words: Option<String>,
    under: Option<String>,
    /// Only a durable target has it.
    near: Option<Vec<String>>,
    around: Option<Vec<String>>,
    test_id: Option<String>,
    point: Option<Point>,
    exact: bool,
    purpose: Purpose,
    /// How many candidates to give.
    listed: usize,
    /// The hashes of texts in which the words do not count. Only with these does the answer have `longer`.
    barred: Option<Vec<u32>>,
}

/// `None` for what needs no search.
fn request_for(query: &Query, purpose: Purpose) -> Option<SearchRequest> {
    let listed = query.nth.map_or(CANDIDATES_LISTED, |nth| nth.saturating_add(1));
    let mut request = SearchRequest { exact: query.exact, purpose, listed, ..SearchRequest::default() };
    match &query.selector {
        Selector::Css(css) => request.css = Some(css.clone()),
        Selector::XPath(xpath) => request.xpath = Some(xpath.clone()),
        Selector::Cell { row, column } => request.cell = Some((row.clone(), column.clone())),
        Selector::Text(words) => request.words = Some(words.clone()),
        Selector::Role { role, name } => (request.role, request.words) = (Some(role.clone()), name.clone()),
        Selector::Durable { role, name, under, near, around } => {
            request.around = Some(around.clone());
            (request.role, request.words, request.under, request.near) =
                (Some(role.clone()), Some(name.clone()), under.clone(), Some(near.clone()));
        }
        Selector::TestId(id) => request.test_id = Some(id.clone()),
        Selector::Point { x, y } => request.point = Some(Point { x: *x, y: *y }),
        Selector::Ref(_) | Selector::Mark(_) | Selector::Key(_) => return None,
    }
    Some(request)
}
