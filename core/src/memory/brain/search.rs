//! Recall by relevance, importance and recency.

use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use rusqlite::Connection;
use rusqlite::types::FromSql;

use super::{Brain, MEMO_COLUMNS, memo_of, now};
use crate::error::Result;
use crate::memory::Reading;
use crate::memory::embedding::{Embedder, Vector, cosine_similarity};
use crate::memory::site::Site;
use crate::memory::words;
use crate::model::{Memo, MemoKind};

const CANDIDATES: usize = 200;
const SAMPLED_FOR_THE_MEAN: usize = 1000;
const MAX_WORDS: usize = 64;
/// In a semantic search, the most that a keyword match can add. A few shared words are mostly chance.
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
    /// If the embedder fails, it searches by keywords only, and reports that as a problem.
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
        let mut scores = self.read(|database| filter.keyword_scores(database, query, operator))?;
        if let Some((model, vector)) = meaning {
            scores.values_mut().for_each(|score| *score *= WEIGHT_OF_WORDS);
            let semantic = self.read(|database| filter.semantic_scores(database, model, &vector))?;
            semantic.into_iter().for_each(|(id, score)| *scores.entry(id).or_default() += score);
        }
        Ok(Reading { memos: self.read(|database| ranked(database, scores, filter.most))?, problems })
    }
}

impl Filter {
    /// The entries' ids, each with one more column. `sql` has `?1` for `parameter`, and the condition [`FILTER`].
    fn select<T: FromSql>(&self, database: &Connection, sql: &str, parameter: &str) -> rusqlite::Result<Vec<(i64, T)>> {
        let parameters = (parameter, self.site.as_ref().map(Site::to_string), self.kind.map(|it| it.to_string()));
        database.prepare(sql)?.query_map(parameters, |row| row.try_into())?.collect()
    }

    /// Scaled so that the best is 1.
    fn keyword_scores(&self, database: &Connection, query: &str, operator: &str) -> rusqlite::Result<Scores> {
        // In quotes, no word is an operator. No word has a quote.
        let words: BTreeSet<_> = words::of(query).into_iter().take(MAX_WORDS).map(|it| format!("\"{it}\"")).collect();
        if words.is_empty() {
            return Ok(Scores::new());
        }
        let sql = format!(
            "SELECT id, -rank FROM words JOIN entries ON id = words.rowid WHERE words MATCH ?1 AND {FILTER}
            ORDER BY rank LIMIT {CANDIDATES}"
        );
        let scores = self.select::<f64>(database, &sql, &Vec::from_iter(words).join(operator))?;
        let best = scores.iter().map(|(_, score)| *score).fold(f64::MIN_POSITIVE, f64::max);
        Ok(scores.into_iter().map(|(id, score)| (id, score / best)).collect())
    }

    fn semantic_scores(&self, database: &Connection, model: &str, query: &Vector) -> rusqlite::Result<Scores> {
        let sql = format!("SELECT id, vector FROM vectors JOIN entries USING (id) WHERE model = ?1 AND {FILTER}");
        let vectors = self.select::<Vec<u8>>(database, &sql, model)?;
        let sample = vectors.iter().step_by(vectors.len() / SAMPLED_FOR_THE_MEAN + 1).map(|(_, it)| it.clone());
        let query = query.centered(&Vec::from_iter(sample));
        Ok(vectors.iter().map(|(id, vector)| (*id, cosine_similarity(&query.0, vector))).collect())
    }
}

/// Importance and recency only tip the scale between entries that are about as relevant.
fn ranked(database: &Connection, scores: Scores, most: usize) -> rusqlite::Result<Vec<Memo>> {
    let mut scores = Vec::from_iter(scores);
    scores.sort_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
    let least = scores.first().map_or(0.0, |(_, best)| best * SHARE_OF_BEST);
    let mut entry = database.prepare(&format!("SELECT {MEMO_COLUMNS}, importance, at FROM entries WHERE id = ?"))?;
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
