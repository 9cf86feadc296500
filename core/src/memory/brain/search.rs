//! Recall by relevance, importance and recency.

use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use rusqlite::{Connection, params};

use super::{Brain, MEMO, memo_of, now};
use crate::error::Result;
use crate::memory::Reading;
use crate::memory::embedding::{Embedder, Vector, likeness};
use crate::memory::site::Site;
use crate::memory::words;
use crate::model::{Memo, MemoKind};

const CANDIDATES: usize = 200;
const SAMPLED_FOR_THE_MEAN: usize = 1000;
const MOST_WORDS: usize = 64;
/// Beside meaning, having every word of the query counts for this much at the most. A few shared ones are mostly chance.
const WEIGHT_OF_WORDS: f64 = 0.1;
/// What is less relevant than this share of the best is left out.
const SHARE_OF_BEST: f64 = 0.3;
const HALF_LIFE_IN_SECONDS: f64 = 30.0 * 24.0 * 3600.0;
const FILTER: &str = "rule IS NULL AND (?2 IS NULL OR site IS NULL OR site = ?2) AND (?3 IS NULL OR kind = ?3)";

/// Which entries a search is among.
#[derive(Default)]
pub(crate) struct Filter {
    /// Entries about no site always count.
    pub site: Option<Site>,
    pub kind: Option<MemoKind>,
    pub most: usize,
}

type Scores = HashMap<i64, f64>;

impl Brain {
    /// An embedder that fails leaves the search to the words, and is told of among the problems.
    pub fn search(
        &self,
        query: &str,
        filter: &Filter,
        embedder: Option<&Embedder>,
        deadline: Instant,
    ) -> Result<Reading> {
        let mut problems = self.catch_up()?;
        let mut meaning = None;
        if let Some(embedder) = embedder {
            match embedder.embed(&[query.into()]).and_then(|it| Ok((it, self.embed(embedder, deadline)?))) {
                Ok((vectors, is_whole)) => {
                    problems.extend((!is_whole).then(|| "some entries have no vector yet: search again".into()));
                    meaning = vectors.into_iter().next().map(|vector| (embedder.model(), vector));
                }
                Err(error) => problems.push(format!("the search was by words only, as {}", error.message)),
            }
        }
        let operator = if meaning.is_some() { " AND " } else { " OR " };
        let mut scores = self.read(|database| by_words(database, query, operator, filter))?;
        if let Some((model, vector)) = meaning {
            scores.values_mut().for_each(|score| *score *= WEIGHT_OF_WORDS);
            self.read(|database| add_meaning(database, &mut scores, model, &vector, filter))?;
        }
        Ok(Reading { memos: self.read(|database| ranked(database, scores, filter.most))?, problems })
    }
}

/// The best has 1.
fn by_words(
    database: &Connection,
    query: &str,
    operator: &str,
    Filter { site, kind, .. }: &Filter,
) -> rusqlite::Result<Scores> {
    // In quotes, no word is an operator. No word has a quote.
    let words: BTreeSet<_> = words::of(query).into_iter().take(MOST_WORDS).map(|word| format!("\"{word}\"")).collect();
    if words.is_empty() {
        return Ok(Scores::new());
    }
    let search = format!(
        "SELECT id, -rank FROM words JOIN entries ON id = words.rowid WHERE words MATCH ?1 AND {FILTER}
        ORDER BY rank LIMIT {CANDIDATES}"
    );
    let wanted = params![
        Vec::from_iter(words).join(operator),
        site.as_ref().map(Site::to_string),
        kind.map(|it| it.to_string())
    ];
    let scores: Scores =
        database.prepare(&search)?.query_map(wanted, |row| row.try_into())?.collect::<Result<_, _>>()?;
    let best = scores.values().copied().fold(f64::MIN_POSITIVE, f64::max);
    Ok(scores.into_iter().map(|(id, score)| (id, score / best)).collect())
}

fn add_meaning(
    database: &Connection,
    scores: &mut Scores,
    model: &str,
    query: &Vector,
    filter: &Filter,
) -> rusqlite::Result<()> {
    let mut all = database
        .prepare(&format!("SELECT id, vector FROM vectors JOIN entries USING (id) WHERE model = ?1 AND {FILTER}"))?;
    let wanted = params![model, filter.site.as_ref().map(Site::to_string), filter.kind.map(|it| it.to_string())];
    let (ids, vectors): (Vec<i64>, Vec<Vec<u8>>) =
        all.query_map(wanted, |row| <(i64, Vec<u8>)>::try_from(row))?.collect::<Result<_, _>>()?;
    let sample: Vec<_> = vectors.iter().step_by(vectors.len() / SAMPLED_FOR_THE_MEAN + 1).cloned().collect();
    let query = query.apart_from(&sample);
    for (id, vector) in ids.into_iter().zip(&vectors) {
        *scores.entry(id).or_default() += likeness(&query.0, vector);
    }
    Ok(())
}

/// Importance and recency only tip the scale between entries that are about as relevant.
fn ranked(database: &Connection, scores: Scores, most: usize) -> rusqlite::Result<Vec<Memo>> {
    let mut scores = Vec::from_iter(scores);
    scores.sort_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
    let least = scores.first().map_or(0.0, |(_, best)| best * SHARE_OF_BEST);
    let mut entry = database.prepare(&format!("SELECT {MEMO}, importance, at FROM entries WHERE id = ?"))?;
    let mut weighed = Vec::new();
    for (id, relevance) in scores.into_iter().take(CANDIDATES.max(most)).take_while(|(_, score)| *score >= least) {
        let weigh = |row: &rusqlite::Row<'_>| {
            let recency = 0.5_f64.powf((now() - row.get::<_, i64>(7)?).max(0) as f64 / HALF_LIFE_IN_SECONDS);
            Ok((relevance * (0.7 + 0.2 * row.get::<_, f64>(6)? + 0.1 * recency), memo_of(row)?))
        };
        weighed.extend(entry.query_map([id], weigh)?.next().transpose()?);
    }
    weighed.sort_by(|one, other| other.0.total_cmp(&one.0));
    Ok(weighed.into_iter().take(most).map(|(_, memo)| memo).collect())
}
