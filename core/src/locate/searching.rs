//! Searching every frame for what a target describes, and telling whether that is one element.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Candidate, Element, Locator, Purpose, Reach, bad_selector, element, listed};
use crate::browser::Document;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Healed, Query, Selector, Target};
use crate::snapshot::{Identities, Stamp};

const CANDIDATES_LISTED: usize = 8;

/// What to make of an element in whose name the words end inside a word, as "Ann" does in "Annabel".
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fragments {
    Ignored,
    Counted,
}

/// The best matches in one frame.
#[derive(Deserialize)]
struct Matches {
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
        let mut candidates = found.iter().flat_map(|(document, Matches { candidates, identities, .. })| {
            candidates.iter().map(move |one| (one, Stamp { refs: self.refs, document, identities }))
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
        let not_found = |why| Error::new(ErrorCode::NotFound, why).with_hint("snapshot or find shows what is there");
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

    pub(super) async fn count_shown(self, query: &Query, fragments: Fragments) -> Result<usize> {
        let found = self.search(query, self.scope_of(query).await?.as_ref(), Purpose::See).await?;
        let count = |it: &Matches| if fragments == Fragments::Counted { it.count } else { it.count - it.fragments };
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
    ) -> Result<Vec<(Document, Matches)>> {
        let Some(mut request) = request_for(query, purpose) else { return Ok(Vec::new()) };
        let reach = match (scope, &query.selector) {
            (Some(scope), _) => Reach::Inside(scope),
            (None, Selector::Point { .. } | Selector::Durable { .. }) => Reach::MainFrame,
            (None, _) => Reach::Tab,
        };
        let [css, words] = ["css", "words"].map(|name| request[name].as_str().unwrap_or_default().to_owned());
        self.check_selector(&css).await?;
        let mut barred = Vec::new();
        loop {
            if self.knows_vaulted() {
                request["barred"] = json!(barred);
            }
            let answers = self.survey::<Option<Matches>>(reach, "search", request.clone()).await?.into_iter();
            let found = answers.map(|(document, matches)| Some((document, matches?))).collect::<Option<Vec<_>>>();
            let mut found = found.ok_or_else(|| bad_selector(&css))?;
            // Words that were found inside a secret are sought again, without the texts that hold it.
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

/// `None` for what needs no search.
fn request_for(query: &Query, purpose: Purpose) -> Option<Value> {
    let mut request = match &query.selector {
        Selector::Css(css) => json!({ "css": css }),
        Selector::Text(words) => json!({ "words": words }),
        Selector::Role { role, name: Some(words) } => json!({ "role": role, "words": words }),
        Selector::Role { role, name: None } => json!({ "role": role }),
        Selector::Durable { role, name, under: None, near } => json!({ "role": role, "words": name, "near": near }),
        Selector::Durable { role, name, under, near } => {
            json!({ "role": role, "words": name, "under": under, "near": near })
        }
        Selector::TestId(id) => json!({ "testId": id }),
        Selector::Point { x, y } => json!({ "point": { "x": x, "y": y } }),
        Selector::Ref(_) | Selector::Mark(_) | Selector::Key(_) => return None,
    };
    request["exact"] = query.exact.into();
    request["purpose"] = json!(purpose);
    request["listed"] = query.nth.map_or(CANDIDATES_LISTED, |nth| nth.saturating_add(1)).into();
    Some(request)
}
